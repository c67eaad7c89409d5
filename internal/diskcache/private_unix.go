//go:build unix

package diskcache

import (
	"errors"
	"os"
	"syscall"
)

func owned(info os.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid()
}

// borrowedHome reports whether root has another user's home, as sudo may leave it.
// Folders that it made there would lock that user out.
func borrowedHome() bool {
	info, err := os.Stat(os.Getenv("HOME"))
	return os.Geteuid() == 0 && err == nil && !owned(info)
}

// private refuses a file or a folder that anyone but the user and root could change.
func private(file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if !owned(info) {
		return errors.New("it belongs to another user")
	}
	if info.Mode().Perm()&0o022 != 0 {
		return errors.New("others may write to it")
	}
	return nil
}
