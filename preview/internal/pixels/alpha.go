package pixels

import (
	"context"
	"image"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/preview/internal/view"
)

// An Alpha is a plane of straight alpha, laid on a picture whose place p is the plane's p×Scale + Offset.
type Alpha struct {
	Plane         *buffer.Untyped
	Scale, Offset view.Point
}

// WithAlpha gives a region of a grey or RGB picture four channels.
func (k *Kernels) WithAlpha(ctx context.Context, picture *buffer.Untyped, region image.Rectangle, a Alpha) (*buffer.Untyped, error) {
	out, err := buffer.NewUntyped(picture.Type(), buffer.Options{Mins: []int{region.Min.X, region.Min.Y, 0}}, region.Dx(), region.Dy(), 4)
	if err != nil {
		return nil, err
	}
	build := func(v variety) *kernel {
		k, vars := newKernel(4), lux.Vars{lux.NewVar("x"), lux.NewVar("y"), lux.NewVar("c")}
		in, plane := k.input("picture", v.elem, 3), k.input("alpha", a.Plane.Type(), 2)
		at := func(dim int) lux.Expr[int32] {
			return clamped(lux.Cast[int32](lux.Cast[float32](vars[dim]).AddK(0.5).Mul(k.number(dim)).Add(k.number(2+dim))), plane, dim)
		}
		colour := in.ToUnit().At(vars[0], vars[1], clamped(in.Min(2).Add(vars[2]), in, 2))
		return k.giving(lux.Define("rgba", vars, lux.Select(vars[2].LtK(3), colour, plane.ToUnit().At(at(0), at(1)))).Untyped().FromUnit(v.elem))
	}
	return out, k.run(ctx, call{
		variety{job: "alpha of " + a.Plane.Type().String(), elem: picture.Type()}, build, []buffer.Any{picture, a.Plane},
		[]float32{float32(a.Scale.X), float32(a.Scale.Y), float32(a.Offset.X), float32(a.Offset.Y)}, out,
	})
}
