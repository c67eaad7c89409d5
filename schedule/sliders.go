package schedule

import (
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/simplify"
)

// Coordinates are taken apart as they were written. The simplifier's forms have the same
// values, but not always the same intervals, on which regions depend.

// An addend is one term of a coordinate.
type addend struct {
	*ir.Expr
	negative bool
}

// maxAddends stops a coordinate that reuses its parts from being multiplied out.
const maxAddends = 16

// addendsOf splits a coordinate into the terms that move, the others, and a constant.
func addendsOf(e *ir.Expr, moves func(*ir.Expr) bool) (moving, still []addend, k int64) {
	steps := 0
	var add func(addend)
	add = func(a addend) {
		switch steps++; {
		case (a.Op == ir.OpAdd || a.Op == ir.OpSub) && steps < 2*maxAddends:
			add(addend{a.Args[0], a.negative})
			add(addend{a.Args[1], a.negative != (a.Op == ir.OpSub)})
		case a.Op == ir.OpConst && a.negative:
			k -= int64(a.Bits)
		case a.Op == ir.OpConst:
			k += int64(a.Bits)
		case moves(a.Expr):
			moving = append(moving, a)
		default:
			still = append(still, a)
		}
	}
	add(addend{e, false})
	return moving, still, k
}

// plus is e with the addends and k added.
func plus(e *ir.Expr, addends []addend, k int64) *ir.Expr {
	for _, a := range addends {
		e = ir.New(map[bool]ir.Op{false: ir.OpAdd, true: ir.OpSub}[a.negative], e, a.Expr)
	}
	if k == 0 {
		return e
	}
	return e.AddK(k)
}

// A slider is a coordinate such as y+j or 2*y, by which a stencil moves along the Var y.
type slider struct {
	y       *ir.Var
	addends []addend
	// offset is the constant that went with it where it was found.
	offset int64
	moves  func(*ir.Expr) bool
}

// sliderOf finds, in an interned expression, the first coordinate that has y, all the others, and no data.
func sliderOf(e *ir.Expr, y *ir.Var, others ...*ir.Var) (s slider, ok bool) {
	vars := append([]*ir.Var{y}, others...)
	s = slider{y: y, moves: ir.Uses(vars...)}
	for _, call := range ir.Find(ir.OpCall, e) {
		for _, arg := range call.Args {
			if !s.moves(arg) || len(usedOf(vars, arg)) < len(vars) {
				continue
			}
			s.addends, _, s.offset = addendsOf(arg, s.moves)
			// A clamp is left around it.
			for len(s.addends) == 1 && (s.addends[0].Op == ir.OpMin || s.addends[0].Op == ir.OpMax) && !s.moves(s.addends[0].Args[1]) {
				s.addends, _, s.offset = addendsOf(s.addends[0].Args[0], s.moves)
			}
			return s, !ir.ReadsMemory()(s.at(0))
		}
	}
	return s, false
}

// at is the coordinate with an offset.
func (s slider) at(offset int64) *ir.Expr {
	if s.addends[0].negative {
		return plus(ir.Coord(offset), s.addends, 0)
	}
	return plus(s.addends[0].Expr, s.addends[1:], offset)
}

func (s slider) has(addends []addend) bool {
	count := func(list []addend, a addend) int {
		return len(slices.DeleteFunc(slices.Clone(list), func(o addend) bool { return o != a }))
	}
	return len(addends) == len(s.addends) && !slices.ContainsFunc(addends, func(a addend) bool { return count(addends, a) != count(s.addends, a) })
}

// absorb writes e with y in the place of s.at(s.offset). It gives nil if e moves in any other way.
func (s slider) absorb(e *ir.Expr) *ir.Expr {
	ok := true
	e = ir.NewRewriter(func(r *ir.Rewriter, e *ir.Expr) *ir.Expr {
		if !s.moves(e) {
			return e
		}
		if e.Type.IsIndex() {
			if moving, still, k := addendsOf(e, s.moves); s.has(moving) {
				return plus(s.y.Expr(), still, k-s.offset)
			}
		}
		ok = ok && e.Op != ir.OpVar
		return r.Operands(e)
	}).Expr(e)
	if !ok {
		return nil
	}
	return e
}

// read moves a call that is at its own point to s.at(offset).
func (s slider) read(call *ir.Expr, offset int64) *ir.Expr {
	return ir.Substitute(s.y, s.at(offset)).Expr(call)
}

// stride is how far s moves for each step of y, or 0 if that is not a constant.
func (s slider) stride() int64 {
	coef, _, ok := simplify.New().Affine(s.at(0), s.y)
	if !ok {
		return 0
	}
	return max(coef, -coef)
}

// isWorthKeeping reports whether e is more than one read of memory with a little arithmetic.
func isWorthKeeping(e *ir.Expr) bool {
	calls := len(ir.Find(ir.OpCall, e))
	return calls > 1 || calls == 1 && Cost(e) >= costly
}
