// Package evaltest makes random expressions, and points at which to evaluate them.
package evaltest

import (
	"math"
	"math/rand/v2"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/eval"
)

// Types lists the scalar types that have values.
var Types = []ir.Type{
	ir.Bool, ir.Int8, ir.Int16, ir.Int32, ir.Int64, ir.Uint8, ir.Uint16, ir.Uint32, ir.Uint64, ir.Float32, ir.Float64,
	ir.Float16, ir.BFloat16, ir.Index,
}

// A Generator makes expressions that share variables and subexpressions.
type Generator struct {
	*rand.Rand
	// Shapes are an origin and a size, and Loops are nested loops over them, outermost first.
	Shapes, Loops []*ir.Var
	// data holds two parameters of each type but Index.
	data  map[ir.Type][]*ir.Var
	made  map[ir.Type][]*ir.Expr
	value func(*rand.Rand, ir.Type) uint64
}

// New makes a Generator whose constants and parameters come from value. If
// specialized, the shapes have constant bounds and may be far from the origin.
func New(seed int, specialized bool, value func(*rand.Rand, ir.Type) uint64) *Generator {
	g := &Generator{
		Rand: rand.New(rand.NewPCG(uint64(seed), 1)), value: value,
		data: map[ir.Type][]*ir.Var{}, made: map[ir.Type][]*ir.Expr{},
	}
	m, n := ir.NewVar("m", ir.Index, ir.Shape), ir.NewVar("n", ir.Index, ir.Shape)
	n.Min = ir.Coord(0)
	if specialized {
		origin := pick(g, 0, -20, 46320, 1<<29)
		m.Min, m.Max, n.Max = ir.Coord(origin), ir.Coord(origin+2), ir.Coord(40)
	}
	x := ir.NewLoopVar("x", ir.Interval{Min: m.Expr(), Max: m.Expr().Add(n.Expr())})
	tile := ir.NewLoopVar("tile", ir.Interval{Min: ir.Coord(0), Max: n.Expr().DivK(8)})
	lane := ir.NewLoopVar("lane", ir.Sized(ir.Coord(0), ir.Coord(8)))
	first := tile.Expr().MulK(8)
	y := ir.NewLoopVar("y", ir.Interval{Min: first, Max: first.AddK(7).Min(n.Expr())})
	g.Shapes, g.Loops = []*ir.Var{m, n}, []*ir.Var{x, tile, lane, y}
	for _, t := range Types[:len(Types)-1] {
		g.data[t] = []*ir.Var{ir.NewVar("a_"+t.String(), t, ir.Param), ir.NewVar("b_"+t.String(), t, ir.Param)}
	}
	return g
}

func pick[T any](g *Generator, list ...T) T { return list[g.IntN(len(list))] }

// Type picks a type, favouring those that form coordinates.
func (g *Generator) Type() ir.Type {
	return pick(g, pick(g, Types...), pick(g, Types...), ir.Index, ir.Int32)
}

// Expr makes an expression of type t.
func (g *Generator) Expr(t ir.Type, depth int) *ir.Expr {
	if len(g.made[t]) > 0 && g.IntN(5) == 0 {
		return pick(g, g.made[t]...)
	}
	if depth <= 0 || g.IntN(12) == 0 {
		return g.leaf(t)
	}
	e := g.node(t, depth-1)
	g.made[t] = append(g.made[t], e)
	return e
}

func (g *Generator) leaf(t ir.Type) *ir.Expr {
	switch {
	case g.IntN(5) == 0:
		return g.constant(t)
	case t.IsIndex() && g.IntN(3) == 0:
		return pick(g, g.Shapes[0].Expr(), g.Shapes[1].Expr(), g.Loops[0].Expr().Sub(g.Shapes[0].Expr()))
	case t.IsIndex():
		return pick(g, g.Loops...).Expr()
	case !t.IsBool() && g.IntN(2) == 0:
		return ir.Cast(t, ir.Cast(ir.Int32, g.leaf(ir.Index)))
	}
	return pick(g, g.data[t]...).Expr()
}

func (g *Generator) constant(t ir.Type) *ir.Expr {
	switch {
	case g.IntN(2) == 0:
		return ir.Int(t, int64(g.IntN(12)-3))
	case t.IsIndex():
		return ir.Coord(pick(g, 2, 4, 8, 16, -8, 100, 1000, 46340, 65536))
	}
	return ir.Const(t, g.value(g.Rand, t))
}

func (g *Generator) node(t ir.Type, depth int) *ir.Expr {
	switch kind := g.IntN(12); {
	case kind == 0:
		return g.Expr(ir.Bool, depth).Select(g.Expr(t, depth), g.Expr(t, depth))
	case t.IsIndex() && kind == 1:
		return ir.Cast(t, g.Expr(ir.Int32, depth))
	case t.IsIndex():
		return g.apply(pick(g, ir.OpAdd, ir.OpAdd, ir.OpSub, ir.OpSub, ir.OpMul, ir.OpMul, ir.OpDiv, ir.OpMod, ir.OpMin, ir.OpMax), t, depth)
	case t.IsBool() && kind < 8:
		return g.apply(pick(g, ir.OpEq, ir.OpNe, ir.OpLt, ir.OpLe), pick(g, ir.Index, pick(g, Types[1:]...)), depth)
	case kind < 4:
		return g.cast(t, depth)
	case kind == 4 && !t.IsBool():
		return g.Expr(t, depth).Clamp(g.constant(t), g.constant(t))
	}
	for {
		// Pow is left out, as a rule may give it another rounding, and the functions after Log are rare.
		op := ir.OpAdd + ir.Op(g.IntN(int(ir.OpLog-ir.OpAdd)+1))
		if op == ir.OpLog && g.IntN(2) == 0 {
			op += ir.Op(g.IntN(int(ir.OpFastInverseSqrt-ir.OpLog) + 1))
		}
		if !op.IsCompare() && op != ir.OpPow && ir.Accepts(op, t) {
			return g.apply(op, t, depth)
		}
	}
}

func (g *Generator) cast(t ir.Type, depth int) *ir.Expr {
	from := g.Type()
	switch {
	case from.IsIndex():
		return ir.Cast(t, ir.Cast(ir.Int32, g.Expr(from, depth)))
	case from.Bits == t.Bits && from.IsInteger() && t.IsInteger() && g.IntN(2) == 0:
		return ir.Reinterpret(t, g.Expr(from, depth))
	}
	return ir.Cast(t, g.Expr(from, depth))
}

func (g *Generator) apply(op ir.Op, t ir.Type, depth int) *ir.Expr {
	switch {
	case op.IsUnary():
		return ir.New(op, g.Expr(t, depth))
	case g.IntN(5) < 2:
		return ir.New(op, g.Expr(t, depth), g.constant(t))
	}
	return ir.New(op, g.Expr(t, depth), g.Expr(t, depth))
}

// Point gives every variable a value within its bounds. It is nil if a coordinate
// in e is then out of range, as it is in no run.
func (g *Generator) Point(e *ir.Expr) *eval.Env {
	env := eval.NewEnv()
	for _, v := range append(g.Shapes, g.Loops...) {
		lo, hi := int64(-50), int64(50)
		if v.Min != nil {
			lo = env.Int(v.Min)
		}
		if v.Max != nil {
			hi = env.Int(v.Max)
		}
		env.Set(v, uint64(pick(g, lo, hi, lo+g.Int64N(hi-lo+1), lo+g.Int64N(hi-lo+1))))
	}
	for _, t := range Types {
		for _, v := range g.data[t] {
			env.Set(v, g.value(g.Rand, t))
		}
	}
	if ir.Contains(func(e *ir.Expr) bool {
		return e.Type.IsIndex() && e.Op != ir.OpCast && max(env.Int(e), -env.Int(e)) > ir.MaxCoordinate
	})(e) {
		return nil
	}
	return env
}

// Points lists up to n results of Point.
func (g *Generator) Points(e *ir.Expr, n int) (list []*eval.Env) {
	for range n {
		if env := g.Point(e); env != nil {
			list = append(list, env)
		}
	}
	return list
}

// Describe prints the values of e's variables.
func Describe(env *eval.Env, e *ir.Expr) (text string) {
	for _, v := range ir.Find(ir.OpVar, e) {
		text += " " + v.Var.Name + "=" + v.Type.Format(env.Bits(v))
	}
	return text
}

// Same reports whether two values of type t are equal, or both NaN.
func Same(t ir.Type, a, b uint64) bool {
	x, y := t.FloatOf(a), t.FloatOf(b)
	return a == b || t.IsFloat() && (x == y || math.IsNaN(x) && math.IsNaN(y))
}
