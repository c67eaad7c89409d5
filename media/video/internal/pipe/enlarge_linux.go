package pipe

import (
	"os"

	"golang.org/x/sys/unix"
)

// Enlarge lets a pipe hold about size bytes, if the system allows, so that its ends take turns less often.
func Enlarge(file *os.File, size int) {
	if now, err := control(file, unix.F_GETPIPE_SZ, 0); err == nil && now < size {
		_, _ = control(file, unix.F_SETPIPE_SZ, min(size, Largest))
	}
}
