package engine

import (
	"fmt"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/plan"
)

// Memory is the size of the device's, in bytes. With no device there is no limit.
func (p *Pipeline) Memory() int64 { return p.memory }

// SpannedBytes is the memory that some buffers take on a device.
func SpannedBytes(shapes []plan.Shape) (bytes int64) {
	for _, s := range shapes {
		bytes += s.Bytes
	}
	return bytes
}

// Mebibytes writes a size for a message.
func Mebibytes(bytes int64) string { return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20)) }

// TooLarge says that the device has less memory than a run needs.
func (p *Pipeline) TooLarge(need int64) error {
	_, name := p.Target()
	return fmt.Errorf("%w: the run needs %s, but %s has %s", buffer.ErrOutOfMemory, Mebibytes(need), name, Mebibytes(p.memory))
}
