// Package plain restates a plan's expressions and conditions for those who run it outside Go.
package plain

import (
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/eval"
	"github.com/lux/lux/plan"
)

// Node is a rule for an [ir.Rewriter]. It makes coordinates int64, drops hints, and folds constants.
// Variables and loads stay as they are.
func Node(r *ir.Rewriter, e *ir.Expr) *ir.Expr {
	t, args := e.Type, ir.MapExprs(e.Args, r.Expr)
	if t.IsIndex() {
		t = ir.Int64
	}
	switch {
	case e.Op == ir.OpConst:
		return ir.Const(t, e.Bits)
	case e.Op == ir.OpVar, e.Op == ir.OpLoad:
		return e
	case e.Op == ir.OpLikely, e.Op == ir.OpStrict, e.Op == ir.OpPromise:
		return args[0]
	case e.Op == ir.OpCast && e.Type.IsIndex() && args[0].Type.IsFloat():
		return Cast(t, Cast(ir.Int32, args[0]))
	case e.Op == ir.OpCast:
		return Cast(t, args[0])
	case e.Op == ir.OpReinterpret && (e.Type.IsIndex() || e.Args[0].Type.IsIndex()):
		return FromWord(t, ToWord(args[0]))
	case e.Op == ir.OpReinterpret:
		return folded(ir.Reinterpret(t, args[0]))
	case e.Op == ir.OpIf:
		return folded(ir.New(ir.OpSelect, args...))
	}
	return folded(ir.New(e.Op, args...))
}

// folded is e, or its value if its operands are constants.
func folded(e *ir.Expr) *ir.Expr {
	if len(e.Args) == 0 || !e.Op.IsLanewise() || slices.ContainsFunc(e.Args, func(a *ir.Expr) bool { return a.Op != ir.OpConst }) {
		return e
	}
	return ir.Const(e.Type, eval.Fold(e))
}

// Cast is [ir.Cast], which gives a constant for a constant.
func Cast(t ir.Type, e *ir.Expr) *ir.Expr { return folded(ir.Cast(t, e)) }

// ToWord gives a value's bits as an int64, as a kernel's scalars hold them.
func ToWord(e *ir.Expr) *ir.Expr {
	if e.Type.IsFloat() {
		e = folded(ir.Reinterpret(e.Type.WithKind(ir.KindUint), e))
	}
	return Cast(ir.Int64, e)
}

// FromWord undoes ToWord.
func FromWord(t ir.Type, bits *ir.Expr) *ir.Expr {
	if t.IsFloat() {
		return folded(ir.Reinterpret(t, Cast(t.WithKind(ir.KindUint), bits)))
	}
	return Cast(t, bits)
}

// Accepts is the condition that a signature accepts the shapes of some of its buffers.
func Accepts(signature plan.Signature, buffers []*ir.Func) *ir.Expr {
	cond, known := ir.True, signature.Known()
	for _, f := range buffers {
		fields := []*ir.Var{f.Origin}
		for _, dim := range f.Dims {
			fields = append(fields, dim.Min, dim.Extent, dim.Stride)
		}
		for _, v := range fields {
			if known[v] != nil {
				cond = cond.And(v.Expr().Eq(known[v]))
			}
		}
	}
	return cond
}

// HasPoints is the condition that a box is not empty.
func HasPoints(box ir.Box) *ir.Expr {
	some := ir.True
	for _, span := range box {
		some = some.And(span.Min.Le(span.Max))
	}
	return some
}

// Wanted is the condition that some output is not empty.
func Wanted(outputs []*ir.Func) *ir.Expr {
	some := ir.False
	for _, f := range outputs {
		some = some.Or(HasPoints(f.Extents()))
	}
	return some
}

// SettleTable gives the shape variables of a table their values in r.
func SettleTable(r *ir.Rewriter, f *ir.Func) {
	dim := f.Dims[0]
	for v, value := range map[*ir.Var]int{f.Origin: 0, dim.Min: 0, dim.Extent: len(f.Table), dim.Stride: 1} {
		r.Replace(v.Expr(), ir.Int(ir.Int64, int64(value)))
	}
}

// TableBytes gives a table's values as memory holds them, followed by some zeros.
func TableBytes(f *ir.Func, spare int) []byte {
	var data []byte
	for _, bits := range f.Table {
		for i := range f.Type.Bytes() {
			data = append(data, byte(bits>>(8*i)))
		}
	}
	return append(data, make([]byte, spare)...)
}

// Refusal says why a statement of a plan can be run only by Go, if so. What names the thing that is being generated.
func Refusal(s ir.Stmt, what string) error {
	if call, ok := s.(*ir.Evaluate); ok && (call.Routine.Log == nil || call.Routine.Log.Guards != nil) {
		r := call.Routine
		return ir.Errorf(r.Pos, "%s is an extern stage, which is Go code, so %s cannot run it; generate what precedes and follows it apart", r.Name, what)
	}
	return nil
}

// LogParts gives the layout of the log that a routine tends.
func LogParts(duty *ir.LogDuty) (failures, prints plan.Part) {
	log := plan.NewLog(duty.Reports)
	failures, _ = log.Site(ir.Report(true, ir.Pos{}, "", ir.True, ir.True))
	prints, _ = log.Site(ir.Report(false, ir.Pos{}, "", ir.True, ir.True))
	return failures, prints
}
