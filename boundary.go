package lux

import (
	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/bounds"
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

// extend defines src everywhere, reading it at the coordinates that remap gives.
func extend[T Scalar](name string, src Source[T], remap func(axis) *ir.Expr, finish func(Expr[T], []axis) Expr[T]) *Func[T] {
	if isNil(src) {
		return Define(name, nil, mistake[T]("%s is given no source", name))
	}
	var vars Vars
	var axes []axis
	var coords []Value[int32]
	for d := range src.Rank() {
		v := NewVar(string(rune("xyc"[min(d, 2)])))
		a := axis{v.v.Expr(), bounds.Coordinate(node(src.Min(d))), bounds.Coordinate(node(src.Extent(d)))}
		vars, axes, coords = append(vars, v), append(axes, a), append(coords, Expr[int32]{ir.Cast(ir.Int32, remap(a))})
	}
	value := src.At(coords...)
	if finish != nil {
		value = finish(value, axes)
	}
	return Define(name, vars, value).SizedLike(src)
}

// RepeatEdge extends src in every direction with the nearest value of its region.
func RepeatEdge[T Scalar](src Source[T]) *Func[T] {
	return extend("repeat_edge", src, axis.clamped, nil)
}

// Constant extends src in every direction with one value.
func Constant[T Scalar](src Source[T], outside Value[T]) *Func[T] {
	return extend("constant", src, axis.clamped, func(value Expr[T], axes []axis) Expr[T] {
		inside := ir.True
		for _, a := range axes {
			inside = inside.And(a.inside())
		}
		return Select(Expr[bool]{inside}, value, outside)
	})
}

// Wrap extends src by tiling it: a b c | a b c | a b c.
func Wrap[T Scalar](src Source[T]) *Func[T] {
	return extend("wrap", src, func(a axis) *ir.Expr { return a.outside(a.x.Sub(a.min).Mod(a.extent)) }, nil)
}

// Mirror extends src by reflecting it, edge included: c b a | a b c | c b a.
func Mirror[T Scalar](src Source[T]) *Func[T] {
	return extend("mirror", src, func(a axis) *ir.Expr { return a.reflected(a.extent.MulK(2), 1) }, nil)
}

// MirrorInterior extends src by reflecting it about its edge: c b | a b c | b a.
// It keeps the parity of coordinates, and so the colours of a Bayer mosaic.
func MirrorInterior[T Scalar](src Source[T]) *Func[T] {
	return extend("mirror_interior", src, func(a axis) *ir.Expr { return a.reflected(a.extent.MulK(2).AddK(-2), 0) }, nil)
}

func (a axis) reflected(period *ir.Expr, repeated int64) *ir.Expr {
	phase := a.x.Sub(a.min).Mod(period)
	return a.outside(phase.Min(period.Sub(phase).AddK(-repeated)))
}
