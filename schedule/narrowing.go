package schedule

import "github.com/lux/lux/ir"

// A narrowing does the integer arithmetic of one stage in few bits.
type narrowing struct {
	*narrower
	scope valueScope
	// arithmetic is false if only the twins are to be read.
	arithmetic bool
	// wide gives each expression in its own type.
	wide *ir.Rewriter
	// inLanes reports whether an expression differs between points, rather than only between steps of a range.
	inLanes func(*ir.Expr) bool
	needed  map[*ir.Expr]uint8
	done    map[typed]*ir.Expr
	changed bool
}

type typed struct {
	*ir.Expr
	as ir.Type
}

func (a *arranger) narrowingOf(s *ir.Stage, arithmetic bool) *narrowing {
	n := &narrowing{narrower: a.narrower, scope: a.values.in(s), arithmetic: arithmetic, needed: map[*ir.Expr]uint8{}, done: map[typed]*ir.Expr{}}
	n.inLanes = ir.Contains(func(e *ir.Expr) bool {
		return e.Func != nil || e.Op == ir.OpVar && (e.Var.Role == ir.Pure || e.Var.Role == ir.Ranged && len(s.Vars) == 0)
	})
	n.wide = ir.NewRewriter(n.rewrite)
	return n
}

func isValue(e *ir.Expr) bool { return e.Type.IsInteger() && !e.Type.IsIndex() }

// rewrite moves e into a narrower type where that has all of its value, or all that a cast or a comparison takes of it.
func (n *narrowing) rewrite(r *ir.Rewriter, e *ir.Expr) *ir.Expr {
	switch {
	case !n.arithmetic || e.Op == ir.OpCall || e.Type.IsIndex() || e.Op == ir.OpReport || !n.inLanes(e):
		return n.widening.Expr(e)
	case e.Op.IsCompare() && isValue(e.Args[0]):
		if t := n.holding(e.Args...); t.Bits < e.Args[0].Type.Bits {
			n.changed = true
			return ir.New(e.Op, n.as(t, e.Args[0]), n.as(t, e.Args[1]))
		}
	case !isValue(e):
	case e.Op == ir.OpCast && isValue(e.Args[0]) && max(n.needs(e.Args[0]), e.Type.Bits) < e.Args[0].Type.Bits:
		return n.as(e.Type, e.Args[0])
	case e.Op != ir.OpCast && n.holding(e).Bits < e.Type.Bits:
		return ir.Cast(e.Type, n.as(n.holding(e), e))
	}
	return r.Operands(e)
}

// holding is the narrowest type in which all the expressions can be computed and which holds their values, or else their own.
func (n *narrowing) holding(list ...*ir.Expr) ir.Type {
	r, bits := n.scope.of(list[0]), uint8(0)
	for _, e := range list {
		r, bits = spanning(r, n.scope.of(e)), max(bits, n.needs(e))
	}
	if t := fitting(r, bits); t.Bits != 0 && t.Bits < list[0].Type.Bits {
		return t
	}
	return list[0].Type
}

// A dependence says what an operation's result takes of its operands.
type dependence uint8

const (
	// opaque is an operation that stays in its own type.
	opaque dependence = iota
	// onLowBits is one whose low bits follow from its operands' low bits.
	onLowBits
	// onValues is one that gives the same in any type that holds its operands and its result.
	onValues
)

func (n *narrowing) dependenceOf(e *ir.Expr) dependence {
	switch e.Op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpNot, ir.OpSelect, ir.OpIf:
		return onLowBits
	case ir.OpMin, ir.OpMax, ir.OpAbs, ir.OpDiv, ir.OpMod:
		return onValues
	case ir.OpShl, ir.OpShr:
		if count := n.scope.of(e.Args[1]); count.Min >= 0 && count.Max < 64 {
			return onValues
		}
	}
	return opaque
}

// numbers lists e's operands, but for a condition.
func numbers(e *ir.Expr) []*ir.Expr {
	if e.Op == ir.OpSelect || e.Op == ir.OpIf {
		return e.Args[1:]
	}
	return e.Args
}

// needs is the fewest bits in which the low bits of an integer can be computed with no wider vector on the way.
func (n *narrowing) needs(e *ir.Expr) uint8 {
	if n.needed[e] == 0 {
		n.needed[e] = max(min(n.bitsFor(e), e.Type.Bits), 8)
	}
	return n.needed[e]
}

func (n *narrowing) bitsFor(e *ir.Expr) (bits uint8) {
	switch {
	case !n.inLanes(e), e.Op == ir.OpCast && e.Args[0].Type.IsBool():
		return 0
	case n.twins[e.Func] != nil:
		return n.twins[e.Func].Type.Bits
	case e.Op == ir.OpCast && isValue(e.Args[0]):
		return n.holding(e.Args[0]).Bits
	case n.dependenceOf(e) == opaque:
		return e.Type.Bits
	case n.dependenceOf(e) == onValues:
		return n.working(e).Bits
	case e.Op == ir.OpMul:
		bits = 16 // processors multiply no bytes
	}
	for _, operand := range numbers(e) {
		bits = max(bits, n.needs(operand))
	}
	return bits
}

// working is the type in which an operation that depends on values is done.
func (n *narrowing) working(e *ir.Expr) ir.Type {
	t := n.holding(e.Args...)
	bits := t.Bits
	if e.Op != ir.OpMin && e.Op != ir.OpMax && e.Op != ir.OpAbs {
		bits = max(bits, 16) // nor do they shift or divide them
	}
	r := n.scope.of(e)
	for _, operand := range e.Args {
		r = spanning(r, n.scope.of(operand))
	}
	if t = fitting(r, bits); t.Bits != 0 && t.Bits < e.Type.Bits {
		return t
	}
	return e.Type
}

// as is the integer e cast to t, computed in as few bits as it can be.
func (n *narrowing) as(t ir.Type, e *ir.Expr) *ir.Expr {
	key := typed{e, t}
	if n.done[key] == nil {
		n.done[key] = ir.Cast(t, n.compute(t, e))
	}
	return n.done[key]
}

// compute gives a value, of any type, that is the same as e once both are cast to t.
func (n *narrowing) compute(t ir.Type, e *ir.Expr) *ir.Expr {
	if e.Op == ir.OpConst {
		return ir.Const(t, e.Bits)
	}
	if twin := n.twins[e.Func]; twin != nil {
		return ir.Call(twin, ir.MapExprs(e.Args, n.widening.Expr)...)
	}
	if !n.arithmetic || !n.inLanes(e) {
		return n.wide.Expr(e)
	}
	in, own := t.WithBits(int(max(t.Bits, n.needs(e)))), n.holding(e)
	switch {
	case e.Op == ir.OpCast && e.Args[0].Type.IsBool():
		return ir.Cast(t, n.wide.Expr(e.Args[0]))
	case e.Op == ir.OpCast && isValue(e.Args[0]) && t.Bits <= e.Type.Bits:
		return n.as(t, e.Args[0])
	case own != t && own.Bits <= in.Bits && own != e.Type:
		return n.as(own, e) // so that all its uses share it
	case in.Bits >= e.Type.Bits || e.Op == ir.OpCast:
		return n.wide.Expr(e)
	case n.dependenceOf(e) == onValues:
		in = n.working(e)
	}
	operands := []*ir.Expr{}
	if len(numbers(e)) < len(e.Args) {
		operands = append(operands, n.wide.Expr(e.Args[0]))
	}
	for _, operand := range numbers(e) {
		operands = append(operands, n.as(in, operand))
	}
	if n.changed = true; e.Op == ir.OpAbs && !in.IsSigned() {
		return operands[0]
	}
	return ir.New(e.Op, operands...)
}
