package aot_test

import (
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lux/lux/aot"
)

func put(t *testing.T, dir, name, content string) {
	must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
}

func TestWriteReplacesAndRemovesOnlyItsOwn(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "folder")
	must(t, aot.Write(dir, "p", aot.Files{"kept": []byte("1\n"), "stale": []byte("2"), "adopted": []byte("3")}))
	must(t, aot.Write(dir, "q", aot.Files{"another's": []byte("4")}))
	put(t, dir, "mine", "5")
	put(t, dir, "adopted", "6")
	put(t, dir, "kept", "1\r\n") // as Git may check it out
	must(t, aot.Write(dir, "p", aot.Files{"kept": []byte("7")}))
	got := filesIn(t, dir)
	delete(got, "p.sum")
	delete(got, "q.sum")
	if diff := cmp.Diff(map[string]string{"kept": "7", "another's": "4", "mine": "5", "adopted": "6"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestWriteChangesNothingIfAFileIsInTheWay(t *testing.T) {
	for _, name := range []string{"a", "z", "p.sum"} {
		dir := t.TempDir()
		must(t, aot.Write(dir, "p", aot.Files{"a": []byte("1"), "b": []byte("2")}))
		put(t, dir, name, "mine")
		before := filesIn(t, dir)
		err := aot.Write(dir, "p", aot.Files{"a": []byte("3"), "c": []byte("4"), "z": []byte("5")})
		if expectError(t, err, name+" is in the way"); !maps.Equal(before, filesIn(t, dir)) {
			t.Errorf("with %s in the way, the folder has changed", name)
		}
	}
}

func TestPackageName(t *testing.T) {
	root := t.TempDir()
	put(t, root, "a.go", "package imaging")
	for dir, want := range map[string]string{".": "imaging", "My-Blur": "myblur", "3d": "lux3dgen", "go": "luxgogen", "main": "luxmaingen"} {
		if got, err := aot.PackageName(filepath.Join(root, dir)); err != nil || got != want {
			t.Errorf("%s gives %q, %v; want %q", dir, got, err, want)
		}
	}
}
