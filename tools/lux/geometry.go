package main

import (
	"fmt"
	"math"

	"github.com/lux/lux"
	"github.com/lux/lux/cli"
	"github.com/lux/lux/filter"
	"github.com/lux/lux/media"
)

func geometryEntries() []cli.Entry {
	return []cli.Entry{{
		Name: "resize", Summary: "resize to a width, a height or both, or else by scale", Framing: media.Stretched, Alpha: true,
		Build: cli.ByType(resize[uint8], resize[uint16], resize[float32]),
	}, {
		Name: "rotate", Summary: "turn anticlockwise about the centre, and zoom", Alpha: true,
		Build: cli.ByType(rotate[uint8], rotate[uint16], rotate[float32]),
	}, {
		Name: "warp", Summary: "move by an affine or a perspective matrix", Alpha: true,
		Build: cli.ByType(warp[uint8], warp[uint16], warp[float32]),
	}, {
		Name: "undistort", Summary: "straighten what a lens bent", Alpha: true,
		Build: cli.ByType(undistort[uint8], undistort[uint16], undistort[float32]),
	}, {
		Name: "remap", Summary: "take each pixel from the place that two .npy arrays of float32 give", Alpha: true,
		Build: cli.ByType(remap[uint8], remap[uint16], remap[float32]),
	}}
}

type side = lux.Expr[int32]

// askedSize is a width and a height, either of which is 0 unless it is set.
func askedSize() (width, height side) {
	const longest = 1 << 20
	return lux.NewParam[int32]("width", 0).Within(0, longest).Expr, lux.NewParam[int32]("height", 0).Within(0, longest).Expr
}

func orElse(asked, otherwise side) side { return lux.Select(asked.GtK(0), asked, otherwise) }

func resize[T filter.Pixel](f *cli.Form) lux.Program {
	in := formInput[T](f)
	how := pickOne(f, "method", "each is widened to shrink", "cubic nearest linear lanczos3 lanczos4 area",
		filter.Cubic, filter.Nearest, filter.Linear, filter.Lanczos3, filter.Lanczos4, filter.Area)
	width, height := askedSize()
	scale := lux.NewParam[float32]("scale", 0.5).Within(1.0/4096, 4096).Expr
	for dim, asked := range []side{width, height} {
		scale = lux.Select(asked.GtK(0), lux.Cast[float32](asked).Div(lux.Cast[float32](in.Extent(dim))), scale)
	}
	scaled := func(dim int) side {
		return lux.Max(lux.Cast[int32](lux.Cast[float32](in.Extent(dim)).Mul(scale).AddK(0.5)), lux.I(1))
	}
	width, height = orElse(width, scaled(0)), orElse(height, scaled(1))
	return giving(moved(f, in, filter.Resize(in, width, height, how), func(src lux.Source[float32]) *lux.Func[float32] {
		return filter.Resize(src, width, height, how)
	}))
}

func warpChoices(f *cli.Form) []filter.Option {
	return []filter.Option{
		pickOne(f, "method", "how values between pixels are found", "linear nearest cubic", filter.Linear, filter.Nearest, filter.Cubic),
		pickOne(f, "border", "what lies past the edges; zero is black, or transparent if there is alpha", "zero repeat mirror wrap",
			filter.Constant(0), filter.RepeatEdge, filter.Mirror, filter.Wrap),
	}
}

func rotate[T filter.Pixel](f *cli.Form) lux.Program {
	in := formInput[T](f)
	width, height := askedSize()
	width, height = orElse(width, in.Extent(0)), orElse(height, in.Extent(1))
	angle := lux.NewParam[float32]("degrees", 10).Within(-360, 360).MulK(math.Pi / 180)
	zoom := lux.NewParam[float32]("zoom", 1).Within(1.0/256, 256)
	a, b := lux.Cos(angle).Mul(zoom), lux.Sin(angle).Mul(zoom)
	middle := func(extent side) lux.Expr[float32] { return lux.Cast[float32](extent.SubK(1)).MulK(0.5) }
	x, y := middle(in.Extent(0)), middle(in.Extent(1))
	m := filter.MatrixOf(a, b, middle(width).Sub(a.Mul(x), b.Mul(y)), b.Neg(), a, middle(height).Add(b.Mul(x)).Sub(a.Mul(y)))
	how := warpChoices(f)
	return giving(moved(f, in, filter.WarpAffine(in, m, width, height, how...), func(src lux.Source[float32]) *lux.Func[float32] {
		return filter.WarpAffine(src, m, width, height, how...)
	}))
}

func warp[T filter.Pixel](f *cli.Form) lux.Program {
	in, m := formInput[T](f), filter.Affine(1, 0.1, 0, 0, 1, 0)
	entries := f.Floats("matrix", m[:6], "its two or three rows, which take a place in the input to one in the output")
	if len(entries) != 6 && len(entries) != 9 {
		f.Refuse(fmt.Errorf("the matrix has %d numbers, not 6 or 9", len(entries)))
	}
	copy(m[:], entries)
	width, height := askedSize()
	width, height = orElse(width, in.Extent(0)), orElse(height, in.Extent(1))
	how := warpChoices(f)
	return giving(moved(f, in, filter.WarpPerspective(in, m, width, height, how...), func(src lux.Source[float32]) *lux.Func[float32] {
		return filter.WarpPerspective(src, m, width, height, how...)
	}))
}

func undistort[T filter.Pixel](f *cli.Form) lux.Program {
	camera := f.Floats("camera", []float64{1000, 1000, 640, 360}, "the focal length along x and y, then the optical axis, in pixels")
	bend := f.Floats("distortion", []float64{-0.05}, "k1, k2, p1, p2, k3, as from OpenCV; those left out are 0")
	if len(camera) != 4 || len(bend) > 5 {
		f.Refuse(fmt.Errorf("camera takes 4 numbers and distortion at most 5, not %d and %d", len(camera), len(bend)))
	}
	var v [9]float64
	copy(v[:4], camera)
	copy(v[4:], bend)
	lens := filter.Lens{FocalX: v[0], FocalY: v[1], CentreX: v[2], CentreY: v[3], K1: v[4], K2: v[5], P1: v[6], P2: v[7], K3: v[8]}
	in, how := formInput[T](f), warpChoices(f)
	return giving(moved(f, in, filter.Undistort(in, lens, how...), func(src lux.Source[float32]) *lux.Func[float32] {
		return filter.Undistort(src, lens, how...)
	}))
}

func remap[T filter.Pixel](f *cli.Form) lux.Program {
	in, xs, ys, how := formInput[T](f), lux.NewInput[float32]("xs", 2), lux.NewInput[float32]("ys", 2), warpChoices(f)
	return picturesFirst(moved(f, in, filter.Remap(in, xs, ys, how...), func(src lux.Source[float32]) *lux.Func[float32] {
		return filter.Remap(src, xs, ys, how...)
	}), in)
}
