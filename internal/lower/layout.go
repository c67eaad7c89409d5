package lower

import (
	"math"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
)

// A layout maps a Func's coordinates to a flat index into some Func's memory.
type layout struct {
	memory        *ir.Func
	mins, strides []*ir.Expr
	// windows holds the size of a folded dimension, and nil for the others.
	windows []*ir.Expr
	// origin is the index of the first element, and last the highest index in use.
	origin, last *ir.Expr
	// global says that the memory is bound to kernels, not allocated inside one.
	global bool
	// overrun, if not 0, says that each row is written in vectors of that many
	// lanes from its start, and is followed by padding that the last may spill into.
	overrun int
}

func (y *layout) index(coords []*ir.Expr) *ir.Expr {
	index := y.origin
	for d, c := range coords {
		c = c.Sub(y.mins[d])
		if y.windows[d] != nil {
			c = c.Mod(y.windows[d])
		}
		index = index.Add(c.Mul(y.strides[d]))
	}
	return index
}

// locate says where in memory a view is.
func (y *layout) locate(view ir.View) ir.View {
	var mins []*ir.Expr
	for _, span := range view.Box {
		mins = append(mins, span.Min)
	}
	view.Func, view.First, view.Strides = y.memory, y.index(mins).Sub(y.origin), y.strides
	return view
}

func (l *lowering) callersLayout(f *ir.Func) *layout {
	y := &layout{memory: f, windows: make([]*ir.Expr, f.Rank()), origin: l.shapes.Expr(f.Origin.Expr()), global: true}
	if l.Device == nil {
		y.origin = ir.Coord(0) // the host is handed the address of the first element
	}
	y.last = y.origin
	for _, dim := range f.Dims {
		stride := l.shapes.Expr(dim.Stride.Expr())
		y.mins, y.strides = append(y.mins, l.shapes.Expr(dim.Min.Expr())), append(y.strides, stride)
		y.last = y.last.Add(l.shapes.Expr(dim.Extent.Expr()).AddK(-1).Mul(stride).Max(ir.Coord(0)))
	}
	return y
}

// rowAlign is the multiple of bytes that a long row is padded to: a cache line,
// and more than any GPU access needs.
const rowAlign = 64

func (l *lowering) denseLayout(s *ir.Realize) (y *layout, size *ir.Expr) {
	rank := len(s.Extents)
	y = &layout{memory: s.Func, origin: ir.Coord(0), mins: make([]*ir.Expr, rank), strides: make([]*ir.Expr, rank), windows: make([]*ir.Expr, rank)}
	size = ir.Coord(1)
	for i := range rank {
		d, align := stored(s, i)
		extent := s.Extents[d]
		if y.mins[d], y.strides[d] = s.Box[d].Min, size; s.Folded[d] {
			y.windows[d] = extent
		}
		if unit := l.rowUnit(s, i); unit > 0 {
			if extent = l.paddedRow(extent, unit); d == 0 {
				y.overrun = l.rowVector(s.Func)
			}
		}
		size = l.s.Expr(l.paddedStride(s, i, l.s.Expr(size.Mul(extent.CeilDiv(align).MulK(align)))))
	}
	y.last = size.AddK(-1).Max(ir.Coord(0))
	return y, size
}

// rowUnit is what the i'th densest dimension of s is padded to a multiple of, as a long row, or else 0.
func (l *lowering) rowUnit(s *ir.Realize, i int) int64 {
	d, _ := stored(s, i)
	if unit := int64(rowAlign / s.Func.Type.Bytes()); i == 0 && len(s.Extents) > 1 && l.s.Range(s.Extents[d]).Max > 4*unit {
		return unit
	}
	return 0
}

// isRowOfPixels reports whether the i'th densest dimension of s is a long row of interleaved channels, which other rows follow.
func (l *lowering) isRowOfPixels(s *ir.Realize, i int) bool {
	const maxChannels = 4
	channels, _ := stored(s, 0)
	d, _ := stored(s, i)
	return i == 1 && len(s.Extents) > 2 && l.s.Range(s.Extents[channels]).Max <= maxChannels && l.s.Range(s.Extents[d]).Max > rowAlign
}

// planeGap is the bytes that keep planes out of each other's cache sets.
const planeGap, page = 5 * rowAlign, 4096

// paddedStride is the stride after the i'th densest dimension of s, given the elements that it must hold.
func (l *lowering) paddedStride(s *ir.Realize, i int, size *ir.Expr) *ir.Expr {
	bytes := int64(s.Func.Type.Bytes())
	if l.isRowOfPixels(s, i) {
		size = size.CeilDiv(rowAlign / bytes).MulK(rowAlign / bytes)
	}
	n, fixed := l.constant(size)
	switch unit := quadWords * wordBytes / bytes; {
	case i == len(s.Extents)-1:
	case fixed && i > 0 && n > 0 && n*bytes%page == 0:
		return size.AddK(planeGap / bytes)
	case !fixed && l.Device != nil:
		// A GPU would otherwise know nothing of any access's alignment.
		if rest, known := l.s.Residue(size, unit); !known || rest != 0 {
			return size.CeilDiv(unit).MulK(unit)
		}
	}
	return size
}

// stored gives the i'th densest dimension of s, and what its extent is padded to a multiple of.
func stored(s *ir.Realize, i int) (d int, align int64) {
	if s.Order == nil {
		return i, 1
	}
	return s.Order[i], int64(max(s.Align[s.Order[i]], 1))
}

func (l *lowering) paddedRow(extent *ir.Expr, unit int64) *ir.Expr {
	extent = extent.CeilDiv(unit).MulK(unit)
	// Rows a multiple of a large power of two apart compete for the same cache sets.
	if n, ok := l.constant(extent); ok && n%(16*unit) == 0 {
		return extent.AddK(unit)
	}
	return extent
}

// rowVector is the number of lanes in which whole rows of f are written, or 0.
func (l *lowering) rowVector(f *ir.Func) int {
	u := l.Graph.Unit(f)
	if u == nil || !u.IsPure() || !l.Schedule.Place(u).Compute.IsRoot() {
		return 0
	}
	nest := l.Schedule.Nest(u.Stages[0])
	for _, step := range nest.Steps {
		if step.Whole == nest.Axes[0] && step.Inner.Kind == ir.Vectorized && step.Tail <= schedule.Predicate {
			return step.Factor
		}
	}
	return 0
}

// checkSize refuses storage that a 32-bit index cannot reach, with the most padding that it could get.
func (l *lowering) checkSize(s *ir.Realize) ir.Stmt {
	limit, size, bytes := ir.Coord(math.MaxInt32), ir.Coord(1), int64(s.Func.Type.Bytes())
	for i := range s.Extents {
		d, align := stored(s, i)
		size = size.Mul(s.Extents[d].AddK(align - 1 + 2*l.rowUnit(s, i))).Min(limit)
		if i == len(s.Extents)-1 {
			break
		}
		gap := size.DivK(page / bytes).Min(ir.Coord(min(i, 1))).MulK(planeGap / bytes)
		if l.Device != nil {
			gap = gap.AddK(quadWords*wordBytes/bytes - 1)
		}
		if l.isRowOfPixels(s, i) {
			gap = gap.AddK((rowAlign + planeGap) / bytes)
		}
		size = size.Add(gap).Min(limit)
	}
	return &ir.Assert{Cond: size.Lt(limit), Fault: ir.TooLarge, Format: literal(s.Func.Name) +
		" needs storage for 2³¹ elements or more; compute it in tiles with ComputeAt, or narrow the coordinates at which it is read"}
}
