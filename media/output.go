package media

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// CheckOutput reports, before any work is done, why path cannot be an output: its extension is not
// supported, its folder is missing, or it is one of the inputs, under any name.
func CheckOutput(path string, inputs ...string) error {
	if _, err := formatFor(path); err != nil {
		return fileError("write", path, err)
	}
	_, existing, err := destination(path)
	if err != nil {
		return fileError("write", path, err)
	}
	for _, input := range inputs {
		if info, err := os.Stat(input); err == nil && os.SameFile(existing, info) {
			return fileError("write", path, fmt.Errorf("it would replace the input %s; choose another name", input))
		}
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
	if err := checkRegular(existing); err != nil {
		return "", nil, err
	}
	target, err = filepath.EvalSymlinks(path)
	return target, existing, err
}

// replace makes path hold all that write produces, or leaves it as it was.
func replace(path string, write func(io.Writer) error) error {
	target, existing, err := destination(path)
	if err != nil {
		return err
	}
	// os.CreateTemp would make the file private, whatever the user's umask.
	dir, _ := filepath.Split(target)
	temp, err := os.OpenFile(dir+".lux-"+rand.Text(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	defer temp.Close()
	if existing != nil {
		_ = temp.Chmod(existing.Mode().Perm()) // not every file system has permissions
	}
	buffered := bufio.NewWriterSize(temp, 1<<18)
	if err := write(buffered); err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	if err := temp.Close(); err != nil {
		return err
	}
	return os.Rename(temp.Name(), target)
}
