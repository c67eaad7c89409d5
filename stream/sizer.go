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
}

func (a *assembly) openSizer() (err error) {
	z := &a.sizer
	if z.p, err = (lux.Program{Outputs: a.wanted(), Replace: a.fused.Replace}).Compile(lux.Options{Target: "eval"}); err != nil {
		return err
	}
	standIn := func(u lux.Untyped, extents ...int) {
		b, failure := buffer.NewUntyped(u.Type(), buffer.Options{}, extents...)
		z.standIns, err = append(z.standIns, u.Bind(b)), errors.Join(err, failure)
	}
	for _, in := range a.ins {
		for _, view := range in.views {
			if uses(z.p, view.Of) {
				standIn(view.Of, view.Dims[0].Extent, view.Dims[1].Extent)
			}
		}
	}
	for _, out := range z.p.Outputs() {
		if u, l := out.Untyped(), a.ins[0].layout; !u.IsSized() && (u.Rank() == 2 || u.Rank() == 3) && a.isSent(u) {
			standIn(u, []int{l.Width, l.Height, 3}[:u.Rank()]...)
		}
	}
	z.args = slices.Concat(a.Args, z.standIns)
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

func (z *sizer) image(u lux.Untyped) (planes.Image, error) {
	im := planes.Image{Func: u}
	b, err := z.allocate(u)
	if err != nil {
		return im, err
	}
	for _, dim := range b.Dims() {
		im.Region = append(im.Region, buffer.Range{Min: dim.Min, Extent: dim.Extent})
	}
	return im, b.Close()
}

func (z *sizer) close() error { return errors.Join(z.p.Close(), closeArgs(z.standIns)) }
