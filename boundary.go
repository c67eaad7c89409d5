package lux

import (
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/bounds"
	"github.com/lux/lux/ir/simplify"
)

// An axis is one coordinate of a boundary condition, with its source's region.
type axis struct{ x, min, extent *ir.Expr }

func (a axis) max() *ir.Expr     { return a.min.Add(a.extent).AddK(-1) }
func (a axis) clamped() *ir.Expr { return a.x.Clamp(a.min, a.max()) }
func (a axis) inside() *ir.Expr  { return ir.New(ir.OpLikely, a.min.Le(a.x).And(a.x.Le(a.max()))) }

// outside is the coordinate that, outside the region, is offset from its start.
func (a axis) outside(offset *ir.Expr) *ir.Expr {
	return a.inside().Select(a.x, a.min.Add(offset)).Clamp(a.min, a.max())
}

// reflected is outside for a mirror. No reflection lands further in than the first
// would, so that a part of an output needs only a part of the source.
func (a axis) reflected(x *ir.Expr, repeated int64) *ir.Expr {
	about := func(edge *ir.Expr, shift int64) *ir.Expr { return edge.Add(edge.Sub(a.x)).AddK(shift) }
	near := ir.New(ir.OpPromise, x, a.x.Min(about(a.max(), repeated)), a.x.Max(about(a.min, -repeated)))
	return a.inside().Select(a.x, near).Clamp(a.min, a.max())
}

// within gives the coordinate in one period from the region's start that has x's phase.
func (a axis) within(period *ir.Expr) *ir.Expr {
	return a.min.Add(a.x.Mod(period).Sub(a.min).Mod(period)).Clamp(a.min, a.min.Add(period))
}

// A condition says how a source is extended.
type condition struct {
	name string
	// remap gives the coordinate at which the source is read.
	remap func(axis) *ir.Expr
	// near gives a bounded coordinate at which the extension has the same value.
	near func(axis) *ir.Expr
}

// A boundary is the condition that made a Func, with the region of its source.
type boundary struct {
	condition
	// axes are by dimension. One that is not extended is the zero axis.
	axes []axis
}

// bounded replaces the coordinates that data leaves without bounds, as in a warp.
func (b *boundary) bounded(coords []Value[int32]) []Value[int32] {
	if b == nil || len(coords) != len(b.axes) {
		return coords
	}
	coords = slices.Clone(coords)
	fromData, mistaken := ir.ReadsMemory(), ir.Mistaken()
	for d, a := range b.axes {
		if e := node(coords[d]); a.x != nil && fromData(e) && !mistaken(e) {
			if !bounds.NewScope(simplify.New(), nil).Of(bounds.Coordinate(e)).Bounded() {
				// In int32, like any coordinate of the user's, which Compile makes exact.
				coords[d] = Expr[int32]{b.near(axis{e, ir.Cast(ir.Int32, a.min), ir.Cast(ir.Int32, a.extent)})}
			}
		}
	}
	return coords
}

// extend defines src all along some dimensions, or with none, everywhere. Finish, if not nil, has the last word on each value.
func extend[T Scalar](src Source[T], dims []int, c condition, finish func(Expr[T], []axis) Expr[T]) *Func[T] {
	if isNil(src) {
		return nil // which is reported where it is read
	}
	vars := newVars(src.Rank())
	axes, coords := make([]axis, len(vars)), vars.coords()
	for d, v := range vars {
		if len(dims) == 0 || slices.Contains(dims, d) {
			axes[d] = axis{v.v.Expr(), bounds.Coordinate(node(src.Min(d))), bounds.Coordinate(node(src.Extent(d)))}
			coords[d] = Expr[int32]{ir.Cast(ir.Int32, c.remap(axes[d]))}
		}
	}
	value := src.At(coords...)
	if finish != nil {
		value = finish(value, slices.DeleteFunc(slices.Clone(axes), func(a axis) bool { return a.x == nil }))
	}
	for _, d := range dims {
		if d < 0 || d >= len(vars) {
			value = mistake[T]("the source has %d dimensions, counted from 0, so there is no dimension %d to extend", len(vars), d).around(value.node)
		}
	}
	f := Define(c.name, vars, value).SizedLike(src)
	f.boundary = &boundary{c, axes}
	return f
}

// RepeatEdge extends src in every direction with the nearest value of its region.
//
// Like the other boundary conditions, it may be read at any coordinate that comes
// from data, with no [Clamp], and it cannot be updated. If dims are given, only those are extended.
func RepeatEdge[T Scalar](src Source[T], dims ...int) *Func[T] {
	return extend(src, dims, condition{"repeat_edge", axis.clamped, axis.clamped}, nil)
}

// Constant extends src in every direction with one value.
func Constant[T Scalar](src Source[T], outside Value[T], dims ...int) *Func[T] {
	near := func(a axis) *ir.Expr { return a.x.Clamp(a.min.AddK(-1), a.max().AddK(1)) }
	return extend(src, dims, condition{"constant", axis.clamped, near}, func(value Expr[T], axes []axis) Expr[T] {
		inside := ir.True
		for _, a := range axes {
			inside = inside.And(a.inside())
		}
		return Select(Expr[bool]{inside}, value, outside)
	})
}

// Wrap extends src by tiling it: a b c | a b c | a b c.
func Wrap[T Scalar](src Source[T], dims ...int) *Func[T] {
	remap := func(a axis) *ir.Expr { return a.outside(a.x.Sub(a.min).Mod(a.extent)) }
	return extend(src, dims, condition{"wrap", remap, func(a axis) *ir.Expr { return a.within(a.extent) }}, nil)
}

// Mirror extends src by reflecting it, edge included: c b a | a b c | c b a.
func Mirror[T Scalar](src Source[T], dims ...int) *Func[T] {
	return extend(src, dims, mirror("mirror", 1), nil)
}

// MirrorInterior extends src by reflecting it about its edge: c b | a b c | b a.
// It keeps the parity of coordinates, and so the colours of a Bayer mosaic.
func MirrorInterior[T Scalar](src Source[T], dims ...int) *Func[T] {
	return extend(src, dims, mirror("mirror_interior", 0), nil)
}

// mirror is the reflection that repeats the edge the given number of times.
func mirror(name string, repeated int64) condition {
	period := func(a axis) *ir.Expr { return a.extent.MulK(2).AddK(2*repeated - 2) }
	remap := func(a axis) *ir.Expr {
		phase := a.x.Sub(a.min).Mod(period(a))
		return a.reflected(a.min.Add(phase.Min(period(a).Sub(phase).AddK(-repeated))), repeated)
	}
	return condition{name, remap, func(a axis) *ir.Expr { return a.within(period(a)) }}
}
