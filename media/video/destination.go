package video

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/lux/lux/internal/wholefile"
	"github.com/lux/lux/media/frame"
)

// A destination is where a sink writes: a writer, a URL or a path.
type destination struct {
	name      string
	writer    io.Writer
	url, path string
	// device means that the path is not that of a regular file.
	device bool
	draft  *draft
}

// A draft is a file that has a temporary name until it holds something, so that an early failure spoils nothing.
type draft struct{ current, target string }

func (d *destination) isFile() bool { return d.path != "" && !d.device }

// spares refuses a destination that one of the sources reads.
func (d *destination) spares(sources []frame.Source, others []string) error {
	if info, err := os.Stat(d.path); err == nil {
		return spare(sources, others, files{info})
	}
	return spare(sources, others, filesOf(d.writer))
}

func spare(sources []frame.Source, others []string, outputs files) error {
	age := func(info fs.FileInfo) int64 { return info.ModTime().UnixNano() + info.Size() }
	byAge := map[int64]files{} // so that two long sequences are not compared pair by pair
	for _, out := range outputs {
		byAge[age(out)] = append(byAge[age(out)], out)
	}
	check := func(name string, inputs files) error {
		for _, in := range inputs {
			alike := outputs // one file may have grown since it was opened
			if len(inputs) > 1 {
				alike = byAge[age(in)]
			}
			if slices.ContainsFunc(alike, func(out fs.FileInfo) bool { return os.SameFile(in, out) }) {
				return fmt.Errorf("it would replace the input %s; choose another name", name)
			}
		}
		return nil
	}
	var err error
	for _, source := range sources {
		if reader, ok := as[interface{ inputs() files }](source); ok {
			err = cmp.Or(err, check(source.Info().Name, reader.inputs()))
		}
	}
	for _, name := range others {
		err = cmp.Or(err, check(name, statAll([]picture{{path: name}})))
	}
	return err
}

// begin creates the draft.
func (d *destination) begin() (*os.File, error) {
	file, target, err := wholefile.Beside(d.path)
	if err == nil {
		d.draft = &draft{file.Name(), target}
	}
	return file, err
}

// publishEarly names the file while it is being written, so that it is found if this process is killed.
func (d *destination) publishEarly() {
	if d.draft != nil && d.draft.current != d.draft.target && !d.draft.empty() {
		_ = d.draft.rename() // Windows cannot rename an open file, and publish tries again
	}
}

// publish gives the draft its name, or removes it if it is empty.
func (d *destination) publish() (err error) {
	if d.draft == nil || d.draft.current == d.draft.target {
		return nil
	}
	if !d.draft.empty() {
		if err = d.draft.rename(); err == nil {
			return nil
		}
	}
	return cmp.Or(err, os.Remove(d.draft.current))
}

func (d *draft) empty() bool {
	info, err := os.Stat(d.current)
	return err != nil || info.Size() == 0
}

func (d *draft) rename() error {
	err := os.Rename(d.current, d.target)
	if err == nil {
		d.current = d.target
	}
	return err
}
