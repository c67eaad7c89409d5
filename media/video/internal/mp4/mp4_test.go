package mp4

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// FuzzBoxes holds the edits to the file that they are given: a trim leaves a start of it, and a matrix does not change its size.
func FuzzBoxes(f *testing.F) {
	f.Add([]byte("\x00\x00\x00\x08ftyp\x00\x00\x00\x09mdat1\x00\x00\x00\x20mdat2"))
	f.Add([]byte("\x00\x00\x00\x01mdat\xff\xff\xff\xff\xff\xff\xff\xff"))
	f.Add([]byte("\x00\x00\x00\x6cmoov\x00\x00\x00\x64trak\x00\x00\x00\x5ctkhd" + strings.Repeat("\x00", 84)))
	f.Add([]byte("\x00\x00\x00\x18moov\x00\x00\x00\x10trak\x7f\x00\x00\x00tkhd"))
	path := filepath.Join(f.TempDir(), "clip.mp4")
	edited := func(t *testing.T, data []byte, edit func(*os.File) error) []byte {
		file, err := os.Create(path)
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		if _, err := file.Write(data); err != nil {
			t.Fatal(err)
		}
		_ = edit(file) // it may refuse
		if size, _ := file.Seek(0, io.SeekEnd); size > int64(len(data)) {
			t.Fatalf("the file grew to %d bytes", size)
		}
		after, _ := os.ReadFile(path)
		return after
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if NeedsSeeking(data) && !bytes.Contains(data, []byte("mdat")) {
			t.Error("a file with no frames needs seeking")
		}
		if !bytes.HasPrefix(data, edited(t, data, Trim)) {
			t.Error("trimming changed what it kept")
		}
		if after := edited(t, data, func(file *os.File) error { return SetMatrix(file, [9]int32{1}) }); len(after) != len(data) {
			t.Errorf("a matrix left %d of %d bytes", len(after), len(data))
		}
	})
}
