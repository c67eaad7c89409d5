package media

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"testing"
)

func TestBadFilesAreRefusedByCause(t *testing.T) {
	hugePNG := append([]byte("\x89PNG\r\n\x1a\n"), pngChunk("IHDR", []byte("\x00\x01\x00\x00\x00\x01\x00\x00\x08\x02\x00\x00\x00"))...)
	for _, c := range []struct {
		data  []byte
		cause string
	}{
		{nil, "the file is empty"},
		{[]byte("Dear diary"), "not a PNG, JPEG"},
		{[]byte("II+\x00\x08\x00\x00\x00"), "BigTIFF is not supported"},
		{hugePNG, "65536x65536 pixels is over the limit of 500 megapixels"},
		{tiffWith(t, ramp[uint8](4, 4, 3), shortField(tagPlanarConfig, 2), nil), "separate planes"},
		{[]byte("P5 99999999999999999999 9 255\n"), "over the limit"},
		{[]byte("P5 0 9 255\n"), "no pixels"},
		{[]byte("P5 1 1 0\n\x00"), "maximum value is 0"},
		{[]byte("P2 2 1 255\n1 x"), "in place of a number"},
		{[]byte("P2 2 2 255\n1 2 3\n"), "truncated"},
		{npyFile("<c8", false, "(1,)", "12345678"), "<c8' is not supported"},
		{npyFile("<f4", false, "(100000, 100000)", ""), "over the limit"},
		{npyFile("<f4", false, "(0, 3)", ""), "no elements"},
		{npyFile("<u2", false, "(2, 3)", "12345"), "needs 12 bytes of data, but there are 5"},
	} {
		refused(t, readError(t, c.data), "input.JPG", c.cause)
	}
}

func TestMissingFilesAndFolders(t *testing.T) {
	path := filepath.Join(t.TempDir(), "absent.png")
	_, err := Read(path, Options{})
	if refused(t, err, "cannot read "+path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%v is not ErrNotExist", err)
	}
	_, err = Read(t.TempDir(), Options{})
	refused(t, err, "it is a folder")
}

func TestTruncatedFilesAreRefused(t *testing.T) {
	for _, name := range []string{"a.png", "a.jpg", "a.tif", "a.ppm", "a.npy"} {
		t.Run(name, func(t *testing.T) {
			whole := contents(t, written(t, name, ramp[uint16](17, 9, 3), WriteOptions{}))
			for length := 8; length < len(whole)-32; length += 23 {
				refused(t, readError(t, whole[:length]), "input.JPG", "truncated")
			}
		})
	}
}

// FuzzPNM calls the parser directly, where no recover hides a panic.
func FuzzPNM(f *testing.F) {
	for _, seed := range []string{"P1 2 1 01", "P3 1 1 9 1 2 3", "P4 9 1\n\xff\x80", "P5 1 1 999 \x01\x02"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := readPNM(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
		if err == nil && file.Buffer.Len() > 8*len(data) {
			t.Errorf("%d bytes gave %v", len(data), file.Buffer)
		}
	})
}
