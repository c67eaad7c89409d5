package lower

import (
	"fmt"
	"math"

	"github.com/lux/lux/ir"
)

// varying returns a predicate for the expressions that are not the same
// throughout a launch.
func (l *lowering) varying() func(*ir.Expr) bool {
	return ir.Contains(func(e *ir.Expr) bool {
		return e.Func != nil || e.Type.IsVector() || e.Op == ir.OpVar && e.Var.Role == ir.Local && !l.hostVars[e.Var]
	})
}

// hoistScalars moves all that depends only on parameters and shapes out of a
// kernel, to be computed once for each run.
func hoistScalars(l *lowering, launch *ir.Launch) {
	k, varies := launch.Kernel, l.varying()
	hoisted := map[*ir.Expr]*ir.Expr{}
	k.Body = ir.NewRewriter(func(r *ir.Rewriter, e *ir.Expr) *ir.Expr {
		// On a device, a narrow value is only the last step of a store.
		if varies(e) || k.Device && isNarrow(e.Type) {
			return r.Operands(e)
		}
		if e = l.s.Expr(e); e.Op == ir.OpConst {
			return e
		}
		if hoisted[e] == nil {
			hoisted[e] = l.addScalar(launch, e)
		}
		return hoisted[e]
	}).Stmt(k.Body)
}

func (l *lowering) addScalar(launch *ir.Launch, value *ir.Expr) *ir.Expr {
	if value.Type.IsBool() {
		word := l.addScalar(launch, ir.Cast(ir.Uint32, value))
		return word.Ne(word.K(0))
	}
	v := ir.NewVar(fmt.Sprint("u", len(launch.Scalars)), value.Type, ir.Local)
	if r := l.s.Range(value); value.Type.IsInteger() && r.Fits(ir.Int32) {
		v.Min, v.Max = value.K(r.Min), value.K(r.Max)
	} else if value.Type.IsInteger() && r.Min >= 0 {
		v.Min = value.K(min(r.Min, 1))
	}
	launch.Kernel.Scalars, launch.Scalars = append(launch.Kernel.Scalars, v), append(launch.Scalars, value)
	return v.Expr()
}

// useReciprocals turns a float division into a multiplication, where the
// reciprocal is a constant, is hoisted, or serves several divisions.
func useReciprocals(l *lowering, launch *ir.Launch) {
	k, varies := launch.Kernel, l.varying()
	divisions := map[*ir.Expr]int{}
	for _, e := range ir.Find(ir.OpDiv, ir.Exprs(k.Body)...) {
		divisions[e.Args[1]]++
	}
	k.Body = ir.NewRewriter(func(r *ir.Rewriter, e *ir.Expr) *ir.Expr {
		if e.Op == ir.OpStrict && !dividesExactly(e.Args[0]) {
			return l.s.Expr(e.With(r.Operands(e.Args[0])))
		}
		out := r.Operands(e)
		if e.Op != ir.OpDiv || !e.Type.IsFloat() || !varies(e) || varies(e.Args[1]) && divisions[e.Args[1]] < 2 {
			return l.s.Expr(out)
		}
		if c, ok := e.Args[1].AsFloat(); ok && (math.Abs(c) < 1e-30 || math.Abs(c) > 1e30) {
			return l.s.Expr(out)
		}
		return l.s.Expr(out.Args[0].Mul(e.K(1).Div(out.Args[1])))
	}).Stmt(k.Body)
}

// dividesExactly reports whether e divides by a power of two, whose reciprocal is exact.
func dividesExactly(e *ir.Expr) bool {
	if e.Op != ir.OpDiv {
		return false
	}
	c, ok := e.Args[1].AsFloat()
	fraction, _ := math.Frexp(c)
	return ok && math.Abs(fraction) == 0.5 && math.Abs(math.Logb(c)) < 64
}
