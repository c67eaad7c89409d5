package filter

import "github.com/lux/lux"

const maxBins = 1 << 16

// pixels gives ranges over all of src's x and y.
func pixels(src lux.Shaped) (x, y lux.RVar) {
	return lux.Range("rx", src.Min(0), src.Extent(0)), lux.Range("ry", src.Min(1), src.Extent(1))
}

// perChannel defines a Func of some Vars, which start at 0 and have the given extents, and then of the source's channels.
func perChannel[T lux.Scalar](c *call, name string, vars lux.Vars, value lux.Expr[T], extents ...coord) *lux.Func[T] {
	var mins []coord
	for range extents {
		mins = append(mins, lux.I(0))
	}
	for dim := 2; dim < c.src.Rank(); dim++ {
		vars, mins, extents = append(vars, c.vars[dim]), append(mins, c.src.Min(dim)), append(extents, c.src.Extent(dim))
	}
	return lux.Define(name, vars, value).Spanning(mins, extents)
}

// in gives some coordinates, followed by the channel that is being defined.
func (c *call) in(coords ...coord) []coord { return append(coords, c.here()[2:]...) }

// Histogram counts the pixels in each of 1 to 65,536 bins, which evenly share the values from black to white.
// The end bins take what lies beyond, and the first NaN. The result has the bin in dimension 0, and then any channels.
func Histogram[T Pixel](src lux.Source[T], bins int) *lux.Func[int32] {
	c, src := begin("Histogram", src)
	bins = int(within(c, "the number of bins", countOf(bins), 1, maxBins).k)
	return finish(c, histogram(c, src, bins))
}

func histogram[T Pixel](c *call, src lux.Source[T], bins int) *lux.Func[int32] {
	x, y := pixels(src)
	counts := perChannel(c, "histogram", lux.Vars{lux.NewVar("bin")}, lux.I(0), whole(bins))
	lux.Update("count", lux.Over{x, y}, counts.Cell(c.in(binOf(src.At(c.at(x, y)...), bins))...).Add(lux.I(1)))
	return counts
}

// levels is how many values an integer type has from black to white.
func levels[T Pixel]() int { return int(white[T]()) + 1 }

func binOf[T Pixel](v lux.Expr[T], bins int) index {
	if isFloat[T]() {
		return lux.ClampK(lux.Cast[int32](float(v).MulK(float32(bins))), 0, int32(bins-1))
	}
	level := lux.Max(lux.Cast[int32](v), lux.I(0))
	if bins == levels[T]() {
		return level
	}
	return lux.ClampK(lux.Cast[int32](lux.Cast[uint32](level).MulK(uint32(bins)).DivK(uint32(levels[T]()))), 0, int32(bins-1))
}

// Equalize spreads the values of each channel so that all are about as common, as OpenCV's equalizeHist.
// The darkest becomes black. A channel that has only one value keeps it.
func Equalize[T uint8 | uint16](src lux.Source[T]) *lux.Func[T] {
	c, src := begin("Equalize", src)
	bin, all := lux.NewVar("bin"), lux.Range("bins", lux.I(0), whole(levels[T]()))
	upTo, _, _ := lux.RunningSum(histogram(c, src, levels[T]()), 0)
	area, seen := src.Extent(0).Mul(src.Extent(1)), upTo.At(c.in(all)...)
	darkest := perChannel(c, "darkest", nil, lux.Minimum(lux.Select(seen.GtK(0), seen, area), all)).At(c.in()...)
	spread := float(upTo.At(c.in(bin)...).Sub(darkest)).Mul(lux.F(white[T]()).Div(float(area.Sub(darkest))))
	curve := perChannel(c, "equalizer", lux.Vars{bin}, lux.Select(darkest.Eq(area), lux.Cast[T](bin), rounded[T](spread)), whole(levels[T]()))
	return result(c, "equalized", curve.At(c.in(lux.Cast[int32](src.At(c.here()...)))...))
}

// CLAHE equalizes each of across×down tiles, 1 to 64 each way and for uint16 at most 256 in all, and blends their curves, as OpenCV's does.
// No value counts for more than limit times the mean, which bounds the contrast; 0 means no limit.
// Tiles are all of one size, so the last may take in the picture's mirror image.
func CLAHE[T uint8 | uint16, A Amount](src lux.Source[T], limit A, across, down int) *lux.Func[T] {
	c, src := begin("CLAHE", src)
	most := within(c, "the limit", amountOf(limit), 0, maxBins)
	columns, rows := tilingOf(c, 0, across), tilingOf(c, 1, down)
	const mostBins = 1 << 24 // each of which takes up to 20 bytes
	if !c.ok() || !c.check(across*down <= mostBins/levels[T](), "there are %d tiles; with 16 bits there may be %d", across*down, mostBins/levels[T]()) {
		return failed[T](c)
	}
	bins, bin, tx, ty := int32(levels[T]()), lux.NewVar("bin"), lux.NewVar("tx"), lux.NewVar("ty")
	perTile := func(name string, value index) *lux.Func[int32] {
		return perChannel(c, name, lux.Vars{bin, tx, ty}, value, lux.I(bins), lux.I(columns.count), lux.I(rows.count))
	}
	i, j := lux.Range("rx", src.Min(0), columns.side), lux.Range("ry", src.Min(1), rows.side)
	seen := lux.MirrorInterior(src).At(c.at(tx.Mul(columns.side).Add(i), ty.Mul(rows.side).Add(j))...)
	counts := perTile("tile_histogram", lux.I(0))
	lux.Update("count", lux.Over{i, j}, counts.Cell(c.in(lux.Cast[int32](seen), tx, ty)...).Add(lux.I(1)))

	area := columns.side.Mul(rows.side)
	ceiling := lux.Select(most.GtK(0), lux.Max(lux.Cast[int32](most.Mul(float(area)).DivK(float32(bins))), lux.I(1)), area)
	upTo, _, _ := lux.RunningSum(perTile("clipped", lux.Min(counts.At(c.in(bin, tx, ty)...), ceiling)), 0)
	// What was clipped is shared among all bins, and what is left of that goes to evenly spaced ones.
	excess := area.Sub(upTo.At(c.in(lux.I(bins-1), tx, ty)...))
	left := excess.ModK(bins)
	shared := excess.DivK(bins).Mul(bin.AddK(1)).Add(lux.Min(bin.Div(lux.I(bins).Div(left)).AddK(1), left))
	level := rounded[T](float(upTo.At(c.in(bin, tx, ty)...).Add(shared)).Mul(lux.F(white[T]()).Div(float(area))))

	// Each entry holds the curves of the tiles around a corner, so that a pixel fetches all four at once.
	curves := perChannel(c, "tile_curve", lux.Vars{bin, tx, ty}, level, lux.I(bins), lux.I(columns.count), lux.I(rows.count))
	k := lux.NewVar("corner")
	around := perChannel(c, "corner_curves", lux.Vars{k, bin, tx, ty},
		curves.At(c.in(bin, columns.beside(tx, k.ModK(2)), rows.beside(ty, k.DivK(2)))...), lux.I(4), lux.I(bins), lux.I(columns.count+1), lux.I(rows.count+1))
	cx, rightward := columns.corner(c.x.Sub(src.Min(0)))
	cy, downward := rows.corner(c.y.Sub(src.Min(1)))
	at := func(k int32) number {
		return float(around.At(c.in(lux.I(k), lux.Cast[int32](src.At(c.here()...)), cx, cy)...))
	}
	return result(c, "clahe", rounded[T](lux.Lerp(lux.Lerp(at(0), at(1), rightward), lux.Lerp(at(2), at(3), rightward), downward)))
}

// A tiling cuts one dimension into count tiles.
type tiling struct {
	count int32
	side  index
}

func tilingOf(c *call, dim, tiles int) tiling {
	count := int32(within(c, "the number of tiles", countOf(tiles), 1, 64).k)
	return tiling{count, c.src.Extent(dim).AddK(count - 1).DivK(count)}
}

// beside is the tile before a corner, or for 1 the one after.
func (t tiling) beside(corner lux.Var, after index) index {
	return lux.ClampK(corner.Add(after).SubK(1), 0, t.count-1)
}

// corner gives the one that is nearest to a pixel, and the share of the tile after it.
func (t tiling) corner(pixel index) (index, number) {
	at := float(pixel).Mul(lux.F(1).Div(float(t.side))).AddK(0.5)
	corner := lux.ClampK(lux.Cast[int32](lux.ClampK(at, 0, float32(t.count))), 0, t.count)
	return corner, at.Sub(float(corner))
}
