package media

import (
	"fmt"
	"os"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/wholefile"
)

// CheckOutput reports, before any work is done, why path cannot be an output: its extension is not
// supported, it cannot be written, or it is one of the inputs, under any name.
func CheckOutput(path string, inputs ...string) error {
	if _, err := formatFor(path); err != nil {
		return wholefile.Error("write", path, err)
	}
	existing, _ := os.Stat(path) // nil is the same file as nothing
	for _, input := range inputs {
		if info, err := os.Stat(input); err == nil && os.SameFile(existing, info) {
			return wholefile.Error("write", path, fmt.Errorf("it would replace the input %s; choose another name", input))
		}
	}
	return wholefile.Error("write", path, wholefile.Check(path))
}

// CheckShape reports, before buf is computed, why the format that path names cannot hold its type or extents.
func CheckShape(path string, buf *buffer.Untyped) error {
	_, err := formatOf(path, buf)
	return wholefile.Error("write", path, err)
}
