package stream

import (
	"errors"
	"slices"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/filter/planes"
)

// A sizer knows the shape of all that a stream computes. It is the
// program of a first frame, which never runs, so its buffers get no memory.
type sizer struct {
	p              *lux.Pipeline
	args, standIns []lux.Arg
	// borrowed says that p is the generated code that does run.
	borrowed bool
}

func (a *assembly) openSizer() (err error) {
	z := &a.sizer
	if z.p, err = (lux.Program{Outputs: a.wanted(), Replace: a.fused.Replace}).Compile(lux.Options{Target: "eval"}); err != nil {
		return err
	}
	for _, in := range a.ins {
		for _, view := range in.views {
			if uses(z.p, view.Of) {
				err = errors.Join(err, z.standIn(view.Of, view.Dims[0].Extent, view.Dims[1].Extent))
			}
		}
	}
	return errors.Join(err, a.sizeOutputs())
}

// sizeOutputs gives the first source's size to those that are sent and declare none.
func (a *assembly) sizeOutputs() (err error) {
	z := &a.sizer
	for _, out := range z.p.Outputs() {
		if u, l := out.Untyped(), a.ins[0].layout; !u.IsSized() && (u.Rank() == 2 || u.Rank() == 3) && a.isSent(u) {
			err = errors.Join(err, z.standIn(u, []int{l.Width, l.Height, 3}[:u.Rank()]...))
		}
	}
	z.args = slices.Concat(a.Args, z.standIns)
	return err
}

func (z *sizer) standIn(u lux.Untyped, extents ...int) error {
	b, err := buffer.NewUntyped(u.Type(), buffer.Options{}, extents...)
	z.standIns = append(z.standIns, u.Bind(b))
	return err
}

// uses reports whether p has an input. A grey pipeline, for one, reads no chroma.
func uses(p *lux.Pipeline, input lux.Untyped) bool {
	return slices.ContainsFunc(p.Inputs(), func(in lux.BufferInfo) bool { return in.Untyped() == input })
}

// allocate gives a buffer for one of the outputs.
func (z *sizer) allocate(u lux.Untyped) (kept *buffer.Untyped, err error) {
	all, err := z.p.NewOutputs(z.args...)
	for i, b := range all {
		if z.p.Outputs()[i].Untyped() == u {
			kept = b
		} else {
			err = errors.Join(err, b.Close())
		}
	}
	return kept, err
}

// image gives what a sink reads for one of the outputs.
func (a *assembly) image(u lux.Untyped) (planes.Image, error) {
	if a.body != nil {
		return a.find(u).tap(), nil
	}
	b, err := a.sizer.allocate(u)
	if err != nil {
		return planes.Image{}, err
	}
	return imageOf(u, b), b.Close()
}

func imageOf(u lux.Untyped, b *buffer.Untyped) planes.Image {
	im := planes.Image{Func: u}
	for _, dim := range b.Dims() {
		im.Region = append(im.Region, buffer.Range{Min: dim.Min, Extent: dim.Extent})
	}
	return im
}

func (z *sizer) close() error {
	if z.borrowed {
		return closeArgs(z.standIns)
	}
	return errors.Join(z.p.Close(), closeArgs(z.standIns))
}
