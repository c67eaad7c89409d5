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
	// Program builds the pipeline. Each of its outputs must declare its size.
	Program func() lux.Program
	// Mosaic says that the inputs are Bayer mosaics. Such an entry refuses pictures,
	// and any other refuses raw frames. Both take arrays.
	Mosaic bool
	// Framing says how an output of another size than the first input lies on it, so that it keeps the input's alpha.
	Framing media.Framing
	// Metadata, if not nil, sees each input file. It gives the parameters that the
	// file implies, which --set overrides, or the reason to refuse the file.
	Metadata func(*media.File) (Settings, error)
	// Bench says how to measure the pipeline. The zero value suits one that takes
	// pictures and whose results are exact.
	Bench bench.Workload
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

type catalog []Entry

// pick gives the named entries, or all of them for no names.
func (c catalog) pick(names ...string) (picked catalog, err error) {
	if len(names) == 0 {
		return c, nil
	}
	known := namesOf(c, func(e Entry) string { return e.Name })
	for _, name := range names {
		i := slices.Index(known, name)
		if i < 0 {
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
