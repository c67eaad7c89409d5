package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func readTarball(data []byte) (files []file) {
	archive := tar.NewReader(must(gzip.NewReader(bytes.NewReader(data))))
	for header, err := archive.Next(); err != io.EOF; header, err = archive.Next() {
		files = append(files, file{must(header, err).Name, header.FileInfo().Mode(), must(io.ReadAll(archive))})
	}
	return files
}

func readZip(data []byte) (files []file) {
	for _, f := range must(zip.NewReader(bytes.NewReader(data), int64(len(data)))).File {
		files = append(files, file{f.Name, f.Mode(), must(io.ReadAll(must(f.Open())))})
	}
	return files
}

func TestAnArchiveHoldsItsFilesInAFolder(t *testing.T) {
	for name, test := range map[string]struct {
		write format
		read  func([]byte) []file
	}{"a.tar.gz": {writeTarball, readTarball}, "a.zip": {writeZip, readZip}} {
		path := filepath.Join(t.TempDir(), name)
		if err := save(path, test.write, "a", []file{{"lux", 0o755, []byte("code")}, {"README.txt", 0o644, []byte("words")}}); err != nil {
			t.Fatal(err)
		}
		data := must(os.ReadFile(path))
		want := []file{{"a/lux", 0o755, []byte("code")}, {"a/README.txt", 0o644, []byte("words")}}
		if diff := cmp.Diff(want, test.read(data), cmp.AllowUnexported(file{})); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
		if sum := string(must(os.ReadFile(path + ".sha256"))); sum != fmt.Sprintf("%x  %s\n", sha256.Sum256(data), name) {
			t.Errorf("the checksum is %q", sum)
		}
	}
}

func TestTheTextSaysWhetherThereIsAWindow(t *testing.T) {
	for _, system := range []string{"linux", "darwin", "windows"} {
		for window, words := range map[bool]string{true: "with the window", false: "without the window"} {
			text := string(must(target{release{version: "v1", window: window}, system, "amd64"}.readme()))
			if !strings.HasPrefix(text, "lux v1 for "+system+"/amd64, "+words+"\n") || !strings.Contains(text, "\n    camera\n") {
				t.Errorf("the text is:\n%s", text)
			}
		}
	}
}

func TestAVersionCannotLeaveTheFolder(t *testing.T) {
	for _, version := range []string{"../v1", "v1/x", "v1 -X a.b=c"} {
		if err := (release{version: version}).build(); err == nil || !strings.Contains(err.Error(), "cannot be part of a file's name") {
			t.Errorf("%q gives %v", version, err)
		}
	}
}
