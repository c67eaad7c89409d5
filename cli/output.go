package cli

import (
	"encoding/json"
	"io"

	"github.com/lux/lux/internal/wholefile"
)

// saveJSON writes the file whole or not at all.
func saveJSON[T any](path string, value T) error {
	return wholefile.Error("write", path, wholefile.Write(path, func(w io.Writer) error { return writeJSON(w, value) }))
}

func writeJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
