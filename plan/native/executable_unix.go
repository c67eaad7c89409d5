//go:build unix

package native

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// executable copies code to pages that are never writable and executable at once.
func executable(code []byte) (address uintptr, free func(), err error) {
	pages, err := unix.Mmap(-1, 0, len(code), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return 0, nil, err
	}
	free = func() { _ = unix.Munmap(pages) }
	copy(pages, code)
	if err := unix.Mprotect(pages, unix.PROT_READ|unix.PROT_EXEC); err != nil {
		free()
		return 0, nil, err
	}
	return uintptr(unsafe.Pointer(&pages[0])), free, nil
}
