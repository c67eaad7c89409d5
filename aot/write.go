package aot

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lux/lux/internal/wholefile"
)

// A record maps the files that were written to the hashes that they may have.
type record map[string][]string

// hashOf is not changed by the line ends that Git may give a text file.
func hashOf(content []byte) string {
	return fmt.Sprintf("%x", sha256.Sum256(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))))
}

// Write puts files in a folder, each whole, and lists them in the file stem.sum there. It replaces or removes only what an earlier
// Write with that stem left, unchanged. If any other file is in the way, it changes nothing.
func Write(dir, stem string, files Files) error {
	listing := filepath.Join(dir, stem+".sum")
	old, err := readRecord(listing)
	if err != nil {
		return err
	}
	now, either := record{}, maps.Clone(old)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		now[name] = []string{hashOf(files[name])}
		either[name] = slices.Concat(old[name], now[name])
		if _, err := either.check(dir, name); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return wholefile.Error("make", dir, err)
	}
	// While the files change, both their old and their new contents are on record.
	if err := update(listing, either.text()); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(either)) {
		if content, wanted := files[name]; wanted {
			err = update(filepath.Join(dir, name), content)
		} else if ours, _ := old.check(dir, name); ours {
			err = os.Remove(filepath.Join(dir, name))
		}
		if err != nil {
			return err
		}
	}
	return update(listing, now.text())
}

// check reports whether a file is there as it is on record, and refuses one that is otherwise.
func (r record) check(dir, name string) (ours bool, err error) {
	path := filepath.Join(dir, name)
	content, err := readFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case err != nil:
		return false, wholefile.Error("write", path, err)
	case !slices.Contains(r[name], hashOf(content)):
		return false, inTheWay(path)
	}
	return true, nil
}

func inTheWay(path string) error {
	return fmt.Errorf("%s is in the way, and is not as lux gen left it; move it, or choose another folder", path)
}

// readFile would not wait on a pipe.
func readFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if err == nil {
		err = wholefile.Regular(info)
	}
	if err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// update leaves a file alone if it is right, so that nothing is rebuilt.
func update(path string, content []byte) error {
	if old, err := readFile(path); err == nil && bytes.Equal(old, content) {
		return nil
	}
	return wholefile.Error("write", path, wholefile.Write(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	}))
}

const recordHeading = "# The files that lux gen wrote here, and may replace. DO NOT EDIT."

func (r record) text() []byte {
	text := []byte(recordHeading + "\n")
	for _, name := range slices.Sorted(maps.Keys(r)) {
		for _, hash := range slices.Compact(slices.Clone(r[name])) {
			text = fmt.Appendf(text, "%s  %s\n", hash, name)
		}
	}
	return text
}

func readRecord(path string) (record, error) {
	r := record{}
	text, err := readFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return r, nil
	case err != nil:
		return nil, wholefile.Error("read", path, err)
	case !bytes.HasPrefix(text, []byte(recordHeading)):
		return nil, inTheWay(path)
	}
	for line := range strings.Lines(string(text)) {
		if hash, name, ok := strings.Cut(strings.TrimSpace(line), "  "); ok && filepath.IsLocal(name) {
			r[name] = append(r[name], hash)
		}
	}
	return r, nil
}
