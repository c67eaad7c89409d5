package media

import (
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/wholefile"
)

// CheckOutput reports, before any work is done, why path cannot be an output: its extension is not
// supported, it cannot be written, or it is one of the inputs, under any name.
func CheckOutput(path string, inputs ...string) error {
	if _, err := formatFor(path); err != nil {
		return wholefile.Error("write", path, err)
	}
	return wholefile.Error("write", path, wholefile.Check(path, inputs...))
}

// CheckShape reports, before buf is computed, why the format that path names cannot hold its type or extents.
func CheckShape(path string, buf *buffer.Untyped) error {
	_, err := formatOf(path, buf)
	return wholefile.Error("write", path, err)
}
