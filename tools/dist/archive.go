package main

import (
	"archive/tar"
	"archive/zip"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/lux/lux/internal/wholefile"
)

// stamp is the time of every file, so that the same files give the same archive.
var stamp = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

type file struct {
	name string
	mode fs.FileMode
	data []byte
}

// A format writes an archive that holds one folder of files.
type format func(w io.Writer, folder string, files []file) error

func writeTarball(w io.Writer, folder string, files []file) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	for _, f := range files {
		if err := archive.WriteHeader(&tar.Header{Name: folder + "/" + f.name, Mode: int64(f.mode), Size: int64(len(f.data)), ModTime: stamp}); err != nil {
			return err
		}
		if _, err := archive.Write(f.data); err != nil {
			return err
		}
	}
	return cmp.Or(archive.Close(), compressed.Close())
}

func writeZip(w io.Writer, folder string, files []file) error {
	archive := zip.NewWriter(w)
	for _, f := range files {
		header := &zip.FileHeader{Name: folder + "/" + f.name, Method: zip.Deflate, Modified: stamp}
		header.SetMode(f.mode)
		member, err := archive.CreateHeader(header)
		if err == nil {
			_, err = member.Write(f.data)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}

// save writes an archive, and beside it a file for sha256sum --check.
func save(path string, write format, folder string, files []file) error {
	hash := sha256.New()
	if err := wholefile.Write(path, func(w io.Writer) error { return write(io.MultiWriter(w, hash), folder, files) }); err != nil {
		return wholefile.Error("write", path, err)
	}
	return os.WriteFile(path+".sha256", fmt.Appendf(nil, "%x  %s\n", hash.Sum(nil), filepath.Base(path)), 0o666) //nolint:gosec // it is for publishing
}
