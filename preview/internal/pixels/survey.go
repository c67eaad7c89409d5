package pixels

import (
	"context"
	"image"
	"math"
	"slices"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
)

// surveySide is the number of samples along each side of a survey.
const surveySide = 256

// A Survey is an even sample of the values of each colour of a picture, where 1 is an integer type's largest.
type Survey [][]float32

// Survey samples a region. It is small enough to fetch from a device for every frame, and is valid until the next.
func (k *Kernels) Survey(ctx context.Context, picture *buffer.Untyped, region image.Rectangle) (Survey, error) {
	const samples = surveySide * surveySide
	survey := make(Survey, min(picture.Channels(), 3))
	k.samples = slices.Grow(k.samples[:0], samples*len(survey))
	values := k.samples[:samples*len(survey)]
	for c := range survey {
		survey[c] = values[c*samples:][:samples]
	}
	corner := region.Min.Sub(Bounds(picture).Min)
	return survey, k.run(ctx, call{
		variety{job: "survey", elem: picture.Type()}, sample, []buffer.Any{picture},
		[]float32{float32(corner.X), float32(corner.Y), float32(region.Dx()) / surveySide, float32(region.Dy()) / surveySide},
		buffer.Must(buffer.Wrap(values, surveySide, surveySide, len(survey))),
	})
}

func sample(v variety) *kernel {
	k, vars := newKernel(4), lux.Vars{lux.NewVar("x"), lux.NewVar("y"), lux.NewVar("c")}
	in := k.input("picture", v.elem, 3)
	at := func(dim int) lux.Expr[int32] {
		offset := lux.Cast[float32](vars[dim]).AddK(0.5).Mul(k.number(2 + dim)).Add(k.number(dim))
		return clamped(in.Min(dim).Add(lux.Cast[int32](offset)), in, dim)
	}
	return k.giving(lux.Define("survey", vars, in.ToUnit().At(at(0), at(1), in.Min(2).Add(vars[2]))))
}

// Range gives the least and the greatest finite values, or Plain if those do not differ.
func (s Survey) Range() Levels {
	low, high := float32(math.MaxFloat32), float32(-math.MaxFloat32)
	for _, values := range s {
		for _, v := range values {
			if -math.MaxFloat32 <= v && v <= math.MaxFloat32 { // false of NaN too
				low, high = min(low, v), max(high, v)
			}
		}
	}
	if high-low < 1e-30 {
		return Plain
	}
	return Levels{low, high}
}

// A Histogram counts, for each colour, the values that show at each pair of the screen's levels.
type Histogram [][128]int

// Histogram counts the values between some levels. Those beyond count at the ends, and NaN as black.
func (s Survey) Histogram(levels Levels) Histogram {
	h := make(Histogram, len(s))
	for c, values := range s {
		for _, v := range values {
			h[c][levels.Level(v)/2]++
		}
	}
	return h
}
