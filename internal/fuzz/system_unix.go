//go:build unix

package fuzz

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// guarded gives memory that starts, or else ends, at a page which cannot be touched.
func guarded(size int, atStart bool) (memory []byte, release func() error, err error) {
	page := os.Getpagesize()
	room := (size + page - 1) / page * page
	all, err := unix.Mmap(-1, 0, room+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		return nil, nil, err
	}
	memory, release = all[page:][:room], func() error { return unix.Munmap(all) }
	if err := unix.Mprotect(memory, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		return nil, nil, errors.Join(err, release())
	}
	if !atStart {
		memory = memory[room-size:]
	}
	return memory[:size:size], release, nil
}

// clock is the processor time that this process has used.
func clock() time.Duration {
	var usage unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_SELF, &usage) // it cannot fail for these arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
