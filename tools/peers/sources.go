package peers

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Patterns, not the folder: that would leave out __main__.py, or with "all:" take in __pycache__.
//
//go:embed requirements.txt torch-requirements.txt luxpeers/*.py luxpeers/*/*.py luxpeers/*/*.c
var embedded embed.FS

// unpack writes the sources to a folder named after their content, and returns it.
// Different builds of lux can therefore share one root, also at the same time.
func unpack(root string) (string, error) {
	digest, err := contentDigest(embedded)
	if err != nil {
		return "", err
	}
	folder := filepath.Join(root, "sources", digest)
	if exists(folder) {
		return folder, nil
	}
	if err := os.MkdirAll(filepath.Dir(folder), 0o750); err != nil {
		return "", err
	}
	partial, err := os.MkdirTemp(filepath.Dir(folder), "partial")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(partial) }()
	if err := os.CopyFS(partial, embedded); err != nil {
		return "", err
	}
	if err := os.Rename(partial, folder); err != nil && !exists(folder) {
		return "", err
	}
	return folder, nil
}

func contentDigest(files fs.FS) (string, error) {
	var all []byte
	err := fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(files, path)
		all = fmt.Appendf(all, "%s %d\n%s", path, len(content), content)
		return err
	})
	sum := sha256.Sum256(all)
	return fmt.Sprintf("%x", sum[:8]), err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
