//go:build !unix

package fuzz

import (
	"time"

	"github.com/lux/lux/buffer"
)

// guarded gives plain memory on a system with no mmap.
func guarded(size int, _ bool) (memory []byte, release func() error, err error) {
	memory, err = buffer.HostBytes(size)
	return memory, func() error { return nil }, err
}

var started = time.Now()

// clock stands in for the processor time that this process has used.
func clock() time.Duration { return time.Since(started) }
