package buffer

import (
	"fmt"

	"github.com/lux/lux/internal/pages"
)

const (
	hostAlign = 128
	// Go ends the process when the system refuses it memory, so from this size on
	// the system is asked first.
	probeBytes = 64 << 20
)

func checkHostMemory(bytes int) error {
	if bytes < probeBytes {
		return nil
	}
	if err := probeMemory(bytes); err != nil {
		return fmt.Errorf("%w: the host cannot provide %d bytes: %w", ErrOutOfMemory, bytes, err)
	}
	return nil
}

// HostBytes allocates zeroed Go memory, aligned to 128 bytes. Unlike make, it
// reports a size that the system refuses, as [ErrOutOfMemory].
func HostBytes(bytes int) ([]byte, error) {
	if bytes < 0 || bytes > maxSize {
		return nil, fmt.Errorf("%w: %d bytes", ErrShape, bytes)
	}
	if err := checkHostMemory(bytes); err != nil {
		return nil, err
	}
	memory := alignedBytes(bytes)
	pages.PreferHuge(memory)
	return memory, nil
}

func alignedBytes(bytes int) []byte {
	memory := make([]byte, bytes+hostAlign)
	skip := -addressOf(memory) & (hostAlign - 1)
	return memory[skip : skip+bytes : skip+bytes]
}
