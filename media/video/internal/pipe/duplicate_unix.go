//go:build unix

package pipe

import (
	"cmp"
	"os"

	"golang.org/x/sys/unix"
)

// duplicate gives a twin that does not block, so that Go polls it. The two share that mode until restore.
func duplicate(file *os.File) (twin *os.File, restore func(), err error) {
	flags, err := control(file, unix.F_GETFL, 0)
	if err != nil {
		return nil, nil, err
	}
	fd, err := control(file, unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	_, _ = control(file, unix.F_SETFL, flags|unix.O_NONBLOCK) // without it, the twin still works
	return os.NewFile(uintptr(fd), file.Name()), func() { _, _ = control(file, unix.F_SETFL, flags) }, nil
}

func control(file *os.File, command, argument int) (result int, err error) {
	raw, err := file.SyscallConn()
	if err != nil {
		return 0, err
	}
	closed := raw.Control(func(fd uintptr) { result, err = unix.FcntlInt(fd, command, argument) })
	return result, cmp.Or(closed, err)
}
