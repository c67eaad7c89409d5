package filter

import (
	"github.com/lux/lux"
	"github.com/lux/lux/ir"
)

// maxSide bounds the width and the height that a filter is asked for.
const maxSide = 1 << 24

// Aliasing is the kind of [Option] that [Aliased] is.
type Aliasing bool

func (Aliasing) option() string { return "Aliased" }

// Aliased shrinks a picture without widening the kernel, as OpenCV does. That is quicker, but fine patterns turn into false ones.
const Aliased Aliasing = true

// Resize stretches src to a width and a height, from 0, 0. It takes an [Interpolation], and [Aliased].
// To shrink, it widens the kernel so that every pixel counts. Past its edges src repeats them.
func Resize[T Pixel, W, H Count](src lux.Source[T], width W, height H, options ...Option) *lux.Func[T] {
	c, src := begin("Resize", src, options...)
	w, h := sizeOf(c, width, height)
	return resample(c, src, stretchTo(src.Extent(0), w), stretchTo(src.Extent(1), h))
}

// Scale is [Resize] by one factor, from 1/4096 to 4096. The new sides are rounded, and are at least 1.
// The factor is kept exactly, so the far edges may be off by up to half a new pixel.
func Scale[T Pixel, A Amount](src lux.Source[T], factor A, options ...Option) *lux.Func[T] {
	c, src := begin("Scale", src, options...)
	by := within(c, "the factor", amountOf(factor), 1.0/maxRadius, maxRadius)
	along := func(from index) stretch {
		to := lux.Max(lux.Cast[int32](float(from).Mul(by).AddK(0.5)), lux.I(1))
		return stretch{from, to, lux.F(1).Div(by), lux.K(false)}
	}
	return resample(c, src, along(src.Extent(0)), along(src.Extent(1)))
}

// sizeOf checks the size of a result. The formulas that it gives stay in range even in a run that is to be refused.
func sizeOf[W, H Count](c *call, width W, height H) (w, h index) {
	return lux.ClampK(within(c, "the width", countOf(width), 1, maxSide), 1, maxSide),
		lux.ClampK(within(c, "the height", countOf(height), 1, maxSide), 1, maxSide)
}

// A stretch maps one dimension of a result to that of its source. Pixel i of either spans i to i+1.
type stretch struct {
	from, to index
	// step is the source's pixels to each of the result's.
	step number
	// exact says that step is from/to, and that coordinates can hold their product. Positions are then
	// fractions, which never round to the wrong pixel and whose pattern the compiler sees.
	exact lux.Expr[bool]
}

func stretchTo(from, to index) stretch {
	const room = 1 << 27
	return stretch{from, to, float(from).Div(float(to)), from.Le(lux.I(room).Div(to.AddK(4)))}
}

// unlessVarying gives up fractions that depend on parameters: they have no fixed pattern, and cost a division.
func (s stretch) unlessVarying() stretch {
	if ir.Contains(func(e *ir.Expr) bool { return e.Op == ir.OpVar && e.Var.Role == ir.Param })(s.exact.IRExpr()) {
		s.exact = lux.K(false)
	}
	return s
}

// ratio is from and to if the stretch is exact, and else something small.
func (s stretch) ratio() (from, to index) {
	return lux.Select(s.exact, s.from, lux.I(1)), lux.Select(s.exact, s.to, lux.I(1))
}

// locate gives the place in the source of so many halves of the result's pixels, less so
// many halves of the source's: a whole number, and what is left over.
func (s stretch) locate(halves index, less int32) (pixel index, fraction number) {
	from, to := s.ratio()
	above, below := halves.Mul(from).Sub(to.MulK(less)), to.MulK(2)
	place := float(halves).MulK(0.5).Mul(s.step).SubK(float32(less) / 2)
	return lux.Select(s.exact, above.Div(below), lux.Cast[int32](lux.Floor(place))),
		lux.Select(s.exact, float(above.Mod(below)).Div(float(below)), place.Sub(lux.Floor(place)))
}

// span is how many of the source's pixels so many of the result's are as long as, rounded up.
func (s stretch) span(pixels int32) index {
	from, to := s.ratio()
	return lux.Select(s.exact, from.MulK(pixels).Add(to).SubK(1).Div(to), lux.Cast[int32](lux.Ceil(s.step.MulK(float32(pixels)))))
}

// A footprint is the pixels of the source that make one of the result.
type footprint struct {
	first, count index
	// weight is that of the pixel so far past first, up to a common factor. It is 0 outside the footprint.
	weight func(index) number
}

func (s stretch) footprint(at index, how Interpolation, aliased Aliasing) footprint {
	if how == Area {
		first, left := s.locate(at.MulK(2), 0)
		_, to := s.ratio()
		aligned := s.exact.And(s.from.Mod(to).EqK(0))
		return footprint{first, s.span(1).Add(lux.Select(aligned, lux.I(0), lux.I(1))), func(k index) number {
			return lux.Max(lux.Min(float(k).AddK(1), left.Add(s.step)).Sub(lux.Max(float(k), left)), lux.F(0))
		}}
	}
	lobes := how.lobes()
	first, past := s.locate(at.MulK(2).AddK(1), 1)
	first, past = first.SubK(lobes-1), past.AddK(float32(lobes-1))
	if aliased {
		return footprint{first, lux.I(2 * lobes), func(k index) number { return how.weight(float(k).Sub(past)) }}
	}
	shrinks := s.step.GtK(1)
	wideFirst, widePast := s.locate(at.MulK(2).AddK(1-2*lobes), -1)
	first, past = lux.Select(shrinks, wideFirst, first), lux.Select(shrinks, widePast.Add(s.step.MulK(float32(lobes))).SubK(1), past)
	return footprint{first, lux.Max(s.span(2*lobes), lux.I(2*lobes)), func(k index) number {
		return how.weight(float(k).Sub(past).Div(lux.Max(s.step, lux.F(1))))
	}}
}

// taps gives the range, the pixel and the weight of each term at a coordinate of the result. What
// lies past an edge gives its weight to the pixel there, so the terms are always neighbours.
func (s stretch) taps(name string, at lux.Var, f footprint) (tap lux.RVar, pixel index, weight number) {
	k, all := lux.NewVar("k"), lux.Range("all_"+name, lux.I(0), f.count)
	count := lux.Min(f.count, s.from)
	start := lux.Clamp(f.first, lux.I(0), s.from.Sub(count))
	folded, total := lux.Define("folded_"+name, lux.Vars{at, k}, lux.F(0)), lux.Define("total_"+name, lux.Vars{at}, lux.F(0))
	term, each := lux.Clamp(f.first.Sub(start).Add(all), lux.I(0), count.SubK(1)), f.weight(all.Expr)
	lux.Update("weigh_"+name, lux.Over{all}, folded.Cell(at, term).Add(each), total.Cell(at).Add(each))
	weights := lux.Define("weights_"+name, lux.Vars{at, k}, folded.At(at, k).Div(total.At(at)))
	tap = lux.Range("tap_"+name, lux.I(0), count)
	return tap, start.Add(tap), weights.At(at, tap)
}

func resample[T Pixel](c *call, src lux.Source[T], across, down stretch) *lux.Func[T] {
	how, aliased := interpolation(c, Area, "one of this package's"), option(c, Aliasing(false))
	if !c.ok() {
		return failed[T](c)
	}
	if how == Nearest {
		nearest := func(s stretch, at lux.Var, dim int) index {
			pixel, _ := s.locate(at.MulK(2).AddK(1), 0)
			return src.Min(dim).Add(lux.Clamp(pixel, lux.I(0), s.from.SubK(1)))
		}
		return resized(c, "resized", src.At(c.at(nearest(across, c.x, 0), nearest(down, c.y, 1))...), across.to, down.to)
	}
	across, down = across.unlessVarying(), down.unlessVarying()
	i, column, along := across.taps("x", c.x, across.footprint(c.x.Expr, how, aliased))
	j, row, under := down.taps("y", c.y, down.footprint(c.y.Expr, how, aliased))
	rows := define(c, "resized_rows", lux.Sum(under.Mul(float(src.At(c.at(c.x, src.Min(1).Add(row))...))), j))
	value := lux.Sum(along.Mul(rows.At(c.at(src.Min(0).Add(column), c.y)...)), i)
	return resized(c, "resized", rounded[T](value), across.to, down.to)
}

// resized finishes the call with a stage that starts at 0, 0 and has the source's channels.
func resized[T lux.Scalar](c *call, name string, value lux.Expr[T], width, height index) *lux.Func[T] {
	return spanning(c, name, value, []coord{lux.I(0), lux.I(0)}, []coord{width, height})
}

// spanning finishes the call with a stage that has the given x and y, and the source's channels.
func spanning[T lux.Scalar](c *call, name string, value lux.Expr[T], mins, extents []coord) *lux.Func[T] {
	return withChannels(c, define(c, name, value), mins, extents)
}

// withChannels finishes a result that has the source's channels, and a region of its own in x and y.
func withChannels[T lux.Scalar](c *call, f *lux.Func[T], mins, extents []coord) *lux.Func[T] {
	for dim := 2; dim < c.src.Rank(); dim++ {
		mins, extents = append(mins, c.src.Min(dim)), append(extents, c.src.Extent(dim))
	}
	return finish(c, f.Spanning(mins, extents))
}
