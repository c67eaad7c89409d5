// Package wholefile writes files whole or not at all.
package wholefile

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Regular refuses a folder, a device or a pipe.
func Regular(info fs.FileInfo) error {
	switch {
	case info.IsDir():
		return errors.New("it is a folder")
	case !info.Mode().IsRegular():
		return errors.New("it is not a regular file")
	}
	return nil
}

// destination follows links to the file that writing to path replaces. existing is nil if there is none.
func destination(path string) (target string, existing fs.FileInfo, err error) {
	dir, _ := filepath.Split(path)
	if _, err := os.Stat(dir + "."); errors.Is(err, fs.ErrNotExist) {
		return "", nil, fmt.Errorf("the folder %s does not exist", filepath.Clean(dir))
	}
	existing, err = os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return path, nil, nil
	case err != nil:
		return "", nil, err
	}
	if err := Regular(existing); err != nil {
		return "", nil, err
	}
	if existing.Mode().Perm()&0o222 == 0 { // which renaming would ignore
		return "", nil, errors.New("it is read-only")
	}
	target, err = filepath.EvalSymlinks(path)
	return target, existing, err
}

// Beside creates a temporary file next to path's, for the caller to rename to target or remove.
func Beside(path string) (temp *os.File, target string, err error) {
	target, existing, err := destination(path)
	if err != nil {
		return nil, "", err
	}
	// os.CreateTemp would make the file private, whatever the user's umask.
	dir, _ := filepath.Split(target)
	temp, err = os.OpenFile(dir+".lux-"+rand.Text(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err == nil && existing != nil {
		_ = temp.Chmod(existing.Mode().Perm()) // not every file system has permissions
	}
	return temp, target, err
}

// beside calls use with such a file, and removes it unless use has renamed it.
func beside(path string, use func(temp *os.File, target string) error) error {
	temp, target, err := Beside(path)
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	defer temp.Close()
	return use(temp, target)
}

// Check finds out, before any work is done, whether path can be written, and is none of the inputs. It changes nothing.
func Check(path string, inputs ...string) error {
	existing, _ := os.Stat(path) // nil is the same file as nothing
	for _, input := range inputs {
		if info, err := os.Stat(input); err == nil && os.SameFile(existing, info) {
			return fmt.Errorf("it would replace the input %s; choose another name", input)
		}
	}
	return beside(path, func(*os.File, string) error { return nil })
}

// Write makes path hold all that write produces, or leaves it as it was.
func Write(path string, write func(io.Writer) error) error {
	return beside(path, func(temp *os.File, target string) error {
		buffered := bufio.NewWriterSize(temp, 1<<18)
		if err := write(buffered); err != nil {
			return err
		}
		// Without the Sync, a power cut could leave the new name on an empty file.
		if err := cmp.Or(buffered.Flush(), temp.Sync(), temp.Close()); err != nil {
			return err
		}
		return os.Rename(temp.Name(), target)
	})
}

// Error names the file once, leaving out the system call and any temporary name. It keeps nil.
func Error(verb, path string, err error) error {
	switch err.(type) { //nolint:errorlint // only the outermost error is to be unwrapped
	case nil:
		return nil
	case *fs.PathError, *os.LinkError:
		err = errors.Unwrap(err)
	}
	return fmt.Errorf("cannot %s %s: %w", verb, path, err)
}
