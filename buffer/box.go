package buffer

import (
	"slices"

	"github.com/lux/lux/buffer/strided"
)

// A grid is the coordinate system of an allocation that lux laid out. However a
// view was cropped, sliced, flipped or transposed, it is a box in this grid, so
// residency can be exact without ever listing bytes.
type grid struct {
	size  int // bytes in an element
	all   strided.Region
	whole box
	axes  []strided.Axis // densest first, without those of extent 1
	// The first rowRank axes make up a row, which with its padding takes pitch bytes.
	rowRank, pitch int
}

func newGrid(l layout, size int) grid {
	g := grid{size: size, all: strided.Region{Run: l.bytes}, whole: make(box, 0, len(l.dims)), axes: make([]strided.Axis, 0, len(l.dims))}
	for i, dim := range l.order {
		d := l.dims[dim]
		if i > 0 && i == l.rowRank {
			g.rowRank, g.pitch = len(g.axes), d.Stride*size
		}
		if d.Extent != 1 {
			g.axes = append(g.axes, strided.Axis{Extent: d.Extent, Stride: d.Stride * size})
			g.whole = append(g.whole, interval{0, d.Extent})
		}
	}
	return g
}

// box gives the elements of a view that is not empty, using room for the result.
func (g *grid) box(v *view, room *[MaxRank]interval) box {
	if v.low == 0 && v.high == g.all.Run {
		return g.whole
	}
	// The view's lowest and highest elements are opposite corners.
	low, high := v.low, v.high-g.size
	for i, a := range slices.Backward(g.axes) {
		room[i] = interval{low / a.Stride, high/a.Stride + 1}
		low, high = low%a.Stride, high%a.Stride
	}
	return room[:len(g.axes)]
}

func (g *grid) isWhole(b box) bool {
	return len(b) == 0 || &b[0] == &g.whole[0] || slices.Equal(b, g.whole)
}

// region gives the bytes of a box. Whole rows include their padding, which lets
// them move as one run.
func (g *grid) region(b box) *strided.Region {
	if g.isWhole(b) {
		return &g.all
	}
	first, run, inner := 0, g.size, 0
	if g.pitch > 0 && slices.Equal(b[:g.rowRank], g.whole[:g.rowRank]) {
		run, inner = g.pitch, g.rowRank
	}
	var axes []strided.Axis
	for i := inner; i < len(b); i++ {
		first += b[i].low * g.axes[i].Stride
		axes = append(axes, strided.Axis{Extent: b[i].high - b[i].low, Stride: g.axes[i].Stride})
	}
	return new(strided.NewRegion(first, run, axes))
}

// An interval is the positions from low up to, but not including, high.
type interval struct{ low, high int }

// A box has an interval for each axis of a grid.
type box []interval

func (b box) meets(other box) bool {
	for i, in := range b {
		if in.low >= other[i].high || other[i].low >= in.high {
			return false
		}
	}
	return true
}

func (b box) within(other box) bool {
	return slices.EqualFunc(b, other, func(in, out interval) bool { return in.low >= out.low && in.high <= out.high })
}

func (b box) intersect(other box) box {
	if b.within(other) {
		return b
	}
	both := make(box, len(b))
	for i, in := range b {
		both[i] = interval{max(in.low, other[i].low), min(in.high, other[i].high)}
	}
	return both
}

func (b box) hull(other box) box {
	either := make(box, len(b))
	for i, in := range b {
		either[i] = interval{min(in.low, other[i].low), max(in.high, other[i].high)}
	}
	return either
}

// adjoins reports whether two disjoint boxes together form a box.
func (b box) adjoins(other box) bool {
	differing := 0
	for i, in := range b {
		if in == other[i] {
			continue
		}
		if differing++; differing > 1 || in.high != other[i].low && in.low != other[i].high {
			return false
		}
	}
	return true
}

// without cuts what is left of b outside a hole that meets it into boxes. It cuts
// the sparsest axis first, which keeps their runs long.
func (b box) without(hole box) []box {
	var parts []box
	rest := slices.Clone(b)
	for i, in := range slices.Backward(b) {
		for _, side := range [2]interval{{in.low, hole[i].low}, {hole[i].high, in.high}} {
			if side.low < side.high {
				rest[i] = side
				parts = append(parts, slices.Clone(rest))
			}
		}
		rest[i] = interval{max(in.low, hole[i].low), min(in.high, hole[i].high)}
	}
	return parts
}
