//go:build unix

package buffer

import "syscall"

// probeMemory maps and unmaps memory in the way that Go's runtime would.
func probeMemory(bytes int) error {
	memory, err := syscall.Mmap(-1, 0, bytes, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	if err != nil {
		return err
	}
	return syscall.Munmap(memory)
}
