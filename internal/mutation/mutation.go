// Package mutation plants bugs in lux's source, for the tests that show that other tests can fail.
package mutation

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lux/lux/internal/fixtures"
)

// An Edit is a bug: one change to one file, which is named from the root of the module.
type Edit struct{ File, Right, Wrong string }

// Overlay gives the flag with which the go command builds as if the edit had been made.
func (e Edit) Overlay(t testing.TB) string {
	t.Helper()
	path := filepath.Join(fixtures.ModuleRoot(t), e.File)
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if n := strings.Count(string(source), e.Right); n != 1 {
		t.Fatalf("%s has %q %d times, not once; plant this bug in another way", e.File, e.Right, n)
	}
	return Replace(t, path, strings.Replace(string(source), e.Right, e.Wrong, 1))
}

// Replace gives the flag with which the go command builds as if the file at path held the text.
func Replace(t testing.TB, path, text string) string {
	t.Helper()
	file, overlay := filepath.Join(t.TempDir(), "file.go"), filepath.Join(t.TempDir(), "overlay.json")
	listing, _ := json.Marshal(map[string]map[string]string{"Replace": {path: file}})
	for name, content := range map[string][]byte{file: []byte(text), overlay: listing} {
		if err := os.WriteFile(name, content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return "-overlay=" + overlay
}
