package bounds

import (
	"math/bits"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/eval"
	"github.com/lux/lux/ir/simplify"
)

// An Analysis holds what is known of one graph whatever its outputs' regions.
type Analysis struct {
	s *simplify.Simplifier
	// values bounds what each Func holds, wherever it is read.
	values map[*ir.Func]ir.Interval
	// floaty marks the Funcs whose integer values are derived from floats.
	floaty map[*ir.Func]bool
	// FromFloats reports whether an integer expression is derived from floats.
	FromFloats func(*ir.Expr) bool
	cells      map[*ir.Stage][]*ir.Expr
}

// Analyze prepares to infer regions in g.
func Analyze(s *simplify.Simplifier, g *ir.Graph) *Analysis {
	a := newAnalysis(s)
	for _, f := range g.Tables {
		a.table(f)
	}
	for _, u := range g.Units {
		if u.IsPure() {
			a.define(u.Stages[0])
		}
	}
	return a
}

func newAnalysis(s *simplify.Simplifier) *Analysis {
	a := &Analysis{s: s, values: map[*ir.Func]ir.Interval{}, floaty: map[*ir.Func]bool{}, cells: map[*ir.Stage][]*ir.Expr{}}
	a.FromFloats = a.fromFloats()
	return a
}

// Scope makes a Scope that knows the bounds of the graph's values.
func (a *Analysis) Scope(vars map[*ir.Var]ir.Interval) *Scope {
	sc := NewScope(a.s, vars)
	sc.values = a.values
	return sc
}

func (a *Analysis) table(f *ir.Func) {
	sc, t := a.Scope(nil), f.Type
	if t.IsBool() {
		return
	}
	extreme := func(op ir.Op) ir.Interval {
		best := ir.Const(t, f.Table[0])
		for _, bits := range f.Table {
			best = ir.Const(t, eval.Fold(ir.New(op, best, ir.Const(t, bits))))
		}
		return sc.Of(best)
	}
	a.values[f] = a.s.Interval(Union(extreme(ir.OpMin), extreme(ir.OpMax)))
}

// define notes the bounds of the values of a Func that has only the stage s.
func (a *Analysis) define(s *ir.Stage) {
	w, anywhere := s.Writes[0], map[*ir.Var]ir.Interval{}
	for _, v := range s.Vars {
		anywhere[v] = ir.Interval{}
	}
	i := a.Scope(anywhere).Of(w.Value)
	if !w.Func.Type.IsFloat() {
		i = a.s.Interval(Intersect(i, typeInterval(w.Func.Type)))
	}
	a.values[w.Func] = i
	a.floaty[w.Func] = i != a.s.Interval(typeInterval(w.Func.Type)) && a.FromFloats(w.Value)
}

// Normalize gives the form of g that is compiled and evaluated. In it every
// coordinate and bound has type Index: the arithmetic that forms them is exact,
// except where it involves data that could make it wrap.
func Normalize(g *ir.Graph) *ir.Graph {
	a := newAnalysis(simplify.New())
	for _, f := range g.Tables {
		a.table(f)
	}
	return g.Map(func(s *ir.Stage) *ir.Stage {
		c := coordinates{a.Scope(nil), map[*ir.Expr]*ir.Expr{}}
		place := func(e *ir.Expr) *ir.Expr { return a.steadied(c.of(e), c.scope) }
		n := s.Map(ir.BottomUp(func(e *ir.Expr) *ir.Expr {
			if e.Op == ir.OpCall {
				return e.With(ir.MapExprs(e.Args, place)...)
			}
			return e
		}).Expr)
		for i, r := range n.Ranges {
			n.Ranges[i].Min, n.Ranges[i].Extent = c.of(r.Min), c.of(r.Extent)
		}
		for i, w := range n.Writes {
			n.Writes[i].Args = ir.MapExprs(w.Args, place)
		}
		if g.Unit(n.Writes[0].Func).IsPure() {
			a.define(n)
		}
		return n
	})
}

// steadied limits a coordinate that a NaN in the data could turn to 0 to the interval that it has
// otherwise. Left to the clamp to its region, the cell that it reads would depend on the schedule.
func (a *Analysis) steadied(e *ir.Expr, scope *Scope) *ir.Expr {
	if !a.FromFloats(e) {
		return e
	}
	mayBeNaN := ir.Contains(func(e *ir.Expr) bool {
		return a.floaty[e.Func] || e.Op == ir.OpCast && e.Type.IsInteger() && e.Args[0].Type.IsFloat() && scope.varies(e) && a.s.FloatRange(e.Args[0]).NaN
	})
	if i := scope.Of(e); mayBeNaN(e) && i.Bounded() {
		return e.Clamp(i.Min, i.Max)
	}
	return e
}

// Coordinate converts an int32 expression of parameters and extents to an exact one.
func Coordinate(e *ir.Expr) *ir.Expr {
	return coordinates{NewScope(simplify.New(), nil), map[*ir.Expr]*ir.Expr{}}.of(e)
}

type coordinates struct {
	scope *Scope
	done  map[*ir.Expr]*ir.Expr
}

func (c coordinates) of(e *ir.Expr) *ir.Expr {
	if c.done[e] == nil {
		c.done[e] = c.convert(e)
	}
	return c.done[e]
}

func (c coordinates) convert(e *ir.Expr) *ir.Expr {
	switch e.Op {
	case ir.OpConst:
		return ir.Const(ir.Index, e.Bits)
	case ir.OpCast:
		if e.Args[0].Type.IsIndex() {
			return e.Args[0]
		}
	case ir.OpSelect, ir.OpIf:
		return ir.New(e.Op, e.Args[0], c.of(e.Args[1]), c.of(e.Args[2]))
	case ir.OpReport:
		exact := *e.With(append([]*ir.Expr{c.of(e.Args[0])}, e.Args[1:]...)...)
		exact.Type = ir.Index
		return &exact
	case ir.OpPromise:
		return ir.New(e.Op, ir.MapExprs(e.Args, c.of)...)
	case ir.OpAbs:
		x := c.of(e.Args[0])
		// The zero tells intervals what the other two operands only imply.
		return c.unlessWrapping(e, x.Max(x.K(0).Sub(x)).Max(x.K(0)))
	case ir.OpMin, ir.OpMax, ir.OpMod:
		return ir.New(e.Op, c.of(e.Args[0]), c.of(e.Args[1]))
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpDiv:
		return c.unlessWrapping(e, ir.New(e.Op, c.of(e.Args[0]), c.of(e.Args[1])))
	case ir.OpAnd, ir.OpOr, ir.OpXor:
		mask, ok := e.Args[1].AsInt()
		keepsHighBits := ok && (mask < 0) == (e.Op == ir.OpAnd) && max(mask, -mask) <= maxMask
		if keepsHighBits && !c.scope.varies(e) && isSum(e.Args[0]) {
			return lowBits(e.Op, c.of(e.Args[0]), mask)
		}
	case ir.OpShl, ir.OpShr:
		if n := c.scope.s.Range(e.Args[1]); n.Min >= 0 && n.Max < 30 {
			op := map[ir.Op]ir.Op{ir.OpShl: ir.OpMul, ir.OpShr: ir.OpDiv}[e.Op]
			return c.unlessWrapping(e, ir.New(op, c.of(e.Args[0]), c.scope.s.Expr(ir.Cast(ir.Index, e.K(1).Shl(e.Args[1])))))
		}
	}
	return ir.Cast(ir.Index, c.throughFloats(e))
}

// maxMask is the largest mask that is taken to pick a place within a cell of pixels.
const maxMask = 255

// isSum tells a plain coordinate from a hash, whose arithmetic is meant to wrap.
func isSum(e *ir.Expr) bool {
	return !ir.Contains(func(e *ir.Expr) bool { return e.Op.IsBinary() && e.Op != ir.OpAdd && e.Op != ir.OpSub })(e)
}

// lowBits applies a small mask, as in the neighbour x^1, by splitting x into its
// cell and its place in that, so that the result is known to stay near x.
func lowBits(op ir.Op, x *ir.Expr, mask int64) *ir.Expr {
	size := int64(1) << bits.Len64(uint64(max(mask, ^mask)))
	cell, within := x.DivK(size).MulK(size), ir.Cast(ir.Int32, x.ModK(size))
	place := ir.Cast(ir.Index, ir.New(op, within, within.K(mask&(size-1))))
	return cell.Add(place)
}

// throughFloats makes exact the coordinates that e converts to floats, as a resize does.
func (c coordinates) throughFloats(e *ir.Expr) *ir.Expr {
	return ir.NewRewriter(func(r *ir.Rewriter, e *ir.Expr) *ir.Expr {
		switch {
		case e.Op == ir.OpCall:
			return e
		case e.Op == ir.OpCast && e.Type.IsFloat() && e.Args[0].Type == ir.Int32:
			return e.With(ir.Cast(ir.Int32, c.of(e.Args[0])))
		}
		return r.Operands(e)
	}).Expr(e)
}

// unlessWrapping is exact, the coordinate form of e, unless data alone can take
// it out of range.
func (c coordinates) unlessWrapping(e, exact *ir.Expr) *ir.Expr {
	if !c.scope.varies(e) {
		return exact
	}
	i := c.scope.Of(exact)
	if i.Bounded() {
		_, lo := c.scope.s.Offset(i.Min)
		_, hi := c.scope.s.Offset(i.Max)
		if max(-lo, hi) < ir.MaxCoordinate/2 {
			return exact
		}
	}
	return ir.Cast(ir.Index, e)
}
