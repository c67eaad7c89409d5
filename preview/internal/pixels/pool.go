package pixels

import (
	"cmp"
	"slices"
	"sync"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
)

// A Pool gives new buffers the host memory of those whose last view has been closed, as a device's heap does with its own.
// It never has more blocks than were once in use together. The zero value is ready, for any goroutine.
type Pool struct {
	mu   sync.Mutex
	idle [][]byte
}

// Alloc is that of [buffer.Allocator].
func (p *Pool) Alloc(bytes int) ([]byte, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.idle) > 0 {
		block := p.idle[0]
		if p.idle = slices.Delete(p.idle, 0, 1); len(block) >= bytes {
			return block, nil
		}
	}
	return buffer.HostBytes(bytes)
}

// Free is that of [buffer.Allocator].
func (p *Pool) Free(block []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, block)
}

// beside is the allocator for a pipeline's results. On a device they need no host memory.
func (p *Pool) beside(pipeline *lux.Pipeline) buffer.Allocator {
	if pipeline.Device() != nil {
		return nil
	}
	return p
}

// Copy is [buffer.Untyped.Copy] for a result of a pipeline.
func (p *Pool) Copy(b *buffer.Untyped, from *lux.Pipeline) (*buffer.Untyped, error) {
	options := like(b)
	options.Allocator = p.beside(from)
	out, err := buffer.NewUntyped(b.Type(), options, b.Extents()...)
	if err != nil {
		return nil, err
	}
	if err := out.CopyFrom(b); err != nil {
		out.Close()
		return nil, err
	}
	return out, nil
}

// like gives a new buffer the corner and the order of storage of b, so that a pipeline runs on it with the code that it has.
func like(b *buffer.Untyped) (options buffer.Options) {
	for d := range b.Rank() {
		options.Mins, options.Order = append(options.Mins, b.Min(d)), append(options.Order, d)
	}
	slices.SortStableFunc(options.Order, func(i, j int) int { return cmp.Compare(b.Stride(i), b.Stride(j)) })
	return options
}
