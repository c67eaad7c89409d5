package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/moby/sys/atomicwriter"
)

const fileMode = 0o644

// checkWritable finds out now, not after the work, whether a file can be made or replaced.
func checkWritable(path string) error {
	w, err := atomicwriter.New(followLinks(path), fileMode)
	if err == nil {
		err = w.Close() // with nothing written, this leaves the file alone
	}
	return writeError(path, err)
}

// saveJSON writes the file whole or not at all.
func saveJSON[T any](path string, value T) error {
	var text bytes.Buffer
	err := writeJSON(&text, value)
	if err == nil {
		err = atomicwriter.WriteFile(followLinks(path), text.Bytes(), fileMode)
	}
	return writeError(path, err)
}

func writeJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

func followLinks(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

func writeError(path string, err error) error {
	if err == nil {
		return nil
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err // the name in it is a temporary one
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
