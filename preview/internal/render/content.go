package render

import (
	"context"
	"slices"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/media"
	"github.com/lux/lux/preview/internal/pixels"
)

// Content is what a program works on. It owns its buffers.
type Content struct {
	// Inputs are in the order of the program's. With no program, the first is the picture.
	Inputs []*buffer.Untyped
	// Output, if not nil, is the program's first output, as a stream has already computed it.
	// Inputs may then be nil, and nothing else can be shown.
	Output *buffer.Untyped
	// Mosaic says that the inputs are Bayer mosaics.
	Mosaic bool
	// File is where the first input came from, or nil.
	File *media.File
	// Alpha is that file's, or nil. Framing says how an output of another size lies on the first input.
	Alpha   *buffer.Untyped
	Framing media.Framing

	// arrived is the version of the parameters at the time when the content came.
	arrived int
	reduced map[int][]*buffer.Untyped
}

// Close frees the buffers. It does nothing to nil.
func (c *Content) Close() {
	if c == nil {
		return
	}
	closeAll(c.Output, c.Alpha)
	closeAll(c.Inputs...)
	for _, list := range c.reduced {
		closeAll(list...)
	}
}

// share gives the same content, to be closed separately.
func (c *Content) share() *Content {
	if c == nil {
		return nil
	}
	alias := func(b *buffer.Untyped) *buffer.Untyped {
		if b != nil {
			b, _ = b.Alias() // it is open
		}
		return b
	}
	shared := &Content{Output: alias(c.Output), File: c.File, Framing: c.Framing, arrived: c.arrived}
	for _, in := range c.Inputs {
		shared.Inputs = append(shared.Inputs, alias(in))
	}
	return shared
}

// limit cuts a request down to the Output, if there is nothing else.
func (c *Content) limit(r Request) Request {
	if c != nil && c.Output != nil && c.Inputs == nil {
		r.Stage, r.Split, r.Stretch, r.Playing = 0, false, r.Stretch && r.Stage == 0, true
	}
	return r
}

func closeAll(list ...*buffer.Untyped) {
	for _, b := range list {
		if b != nil {
			b.Close()
		}
	}
}

func isPicture(b *buffer.Untyped) bool { return b.Rank() == 2 || b.Rank() == 3 && b.Channels() <= 4 }

// hasPicture reports whether the first input can be shown, and reduced.
func (c *Content) hasPicture() bool { return len(c.Inputs) > 0 && isPicture(c.Inputs[0]) }

// reduce gives the inputs, with each picture of the first's size made smaller. The copies are kept.
func (c *Content) reduce(ctx context.Context, k *pixels.Kernels, factor int) ([]*buffer.Untyped, error) {
	if list := c.reduced[factor]; list != nil {
		return list, nil
	}
	list := slices.Clone(c.Inputs)
	for i, in := range c.Inputs {
		var err error
		if isPicture(in) && pixels.Bounds(in) == pixels.Bounds(c.Inputs[0]) {
			list[i], err = k.Reduce(ctx, in, factor, c.Mosaic)
		} else {
			list[i], err = in.Alias()
		}
		if err != nil {
			closeAll(list[:i]...)
			return nil, err
		}
	}
	if c.reduced == nil {
		c.reduced = map[int][]*buffer.Untyped{}
	}
	c.reduced[factor] = list
	return list, nil
}
