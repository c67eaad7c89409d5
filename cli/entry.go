package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lux/lux"
	"github.com/lux/lux/cli/bench"
	"github.com/lux/lux/media"
)

// An Entry is a pipeline that the command knows by name.
type Entry struct {
	Name    string
	Summary string
	// Group is the heading under which it is listed, and may be empty.
	Group string
	// Unlisted keeps it out of lists and suggestions, as suits a case that is only for a benchmark's suite.
	Unlisted bool
	// Program builds the pipeline. Each of its outputs must declare its size.
	Program func() lux.Program
	// Build takes the place of Program for a pipeline that depends on the input files'
	// pixel type or rank, or on choices that are no parameters, such as a radius.
	Build func(*Form) lux.Program
	// Mosaic says that the inputs are Bayer mosaics. Such an entry refuses pictures,
	// and any other refuses raw frames. Both take arrays.
	Mosaic bool
	// Framing says how an output of another size than the first input lies on it, so that it keeps the input's alpha.
	Framing media.Framing
	// Alpha says that run gives a picture that has alpha as RGBA, for a pipeline that moves or uses it.
	Alpha bool
	// Metadata, if not nil, sees each input file. It gives the parameters that the
	// file implies, which --set overrides, or the reason to refuse the file.
	Metadata func(*media.File) (Settings, error)
	// Bench says how to measure the pipeline. The zero value suits one that takes
	// pictures and whose results are exact.
	Bench bench.Workload
}

// A built program is an entry's, for some files and settings.
type built struct {
	lux.Program
	choices []choice
	// numbers is what [Form.Numbers] says.
	numbers bool
}

func (e Entry) build(settings Settings, files ...*media.File) (built, error) {
	return e.buildFor(Form{files: files, settings: settings})
}

func (e Entry) buildFor(f Form) (built, error) {
	if e.Build == nil {
		return built{Program: e.Program()}, nil
	}
	program := e.Build(&f)
	return built{program, f.choices, f.numbers}, f.err
}

// ProgramFor builds the entry with no files, and with some of its choices made.
func (e Entry) ProgramFor(choices Settings) (lux.Program, error) {
	b, err := e.build(choices)
	if err == nil {
		_, err = choices.args(nil, b.choices)
	}
	return b.Program, err
}

// key is equal for two programs of one entry only if they are alike.
func (b built) key() string {
	return fmt.Sprintf("%q", namesOf(b.choices, func(c choice) string { return c.name + "=" + c.answer }))
}

// admit refuses a file that the pipeline would misread, and gives the parameters that it implies.
func (e Entry) admit(file *media.File) (Settings, error) {
	switch {
	case e.Mosaic && file.Kind == media.KindPicture:
		return nil, fmt.Errorf("it is a finished picture, but %s takes a sensor's mosaic: a raw file, a dump with --raw, or an .npy array", e.Name)
	case !e.Mosaic && file.Kind == media.KindRaw:
		return nil, fmt.Errorf("it is a raw frame, but %s takes a picture or an .npy array; develop it first", e.Name)
	case e.Metadata == nil:
		return nil, nil
	}
	return e.Metadata(file)
}

// admitAll is admit for the files of one run.
func (e Entry) admitAll(files []*media.File) (all Settings, err error) {
	for _, file := range files {
		implied, err := e.admit(file)
		if err != nil {
			return nil, fmt.Errorf("cannot use %s: %w", file.Path, err)
		}
		all = all.under(implied)
	}
	return all, nil
}

type catalog []Entry

func (c catalog) listed() catalog {
	return slices.DeleteFunc(slices.Clone(c), func(e Entry) bool { return e.Unlisted })
}

// pick gives the named entries, or all that are listed for no names.
func (c catalog) pick(names ...string) (picked catalog, err error) {
	if len(names) == 0 {
		return c.listed(), nil
	}
	for _, name := range names {
		i := slices.IndexFunc(c, func(e Entry) bool { return e.Name == name })
		if i < 0 {
			known := namesOf(c.listed(), func(e Entry) string { return e.Name })
			return nil, fmt.Errorf("there is no pipeline %q; choose from %s", name, strings.Join(known, ", "))
		}
		picked = append(picked, c[i])
	}
	return picked, nil
}

func namesOf[T any](list []T, name func(T) string) (names []string) {
	for _, item := range list {
		names = append(names, name(item))
	}
	return names
}
