package hostcodegen

import (
	"math"
	"slices"

	"github.com/lux/lux/ir"
)

var mulHighWords = x86{"sse2.pmulhu.w", "avx2.pmulhu.w", "avx512.pmulhu.w.512"}

// highWords emits e if it is the high halves of 16-bit lanes times a scalar of the run. LLVM finds that
// instruction for constants, but forgets how narrow a factor is once it has moved it out of the loop.
func (f *function) highWords(e *ir.Expr) (value, bool) {
	shift := e.Args[0]
	if e.Type.Elem() != ir.Uint16 || !f.host.has("sse4.1") || shift.Op != ir.OpShr || shift.Type.Elem() != ir.Uint32 || shift.Args[0].Op != ir.OpMul {
		return value{}, false
	}
	factors, by := shift.Args[0].Args, f.ranges.Range(shift.Args[1])
	uniform := func(x *ir.Expr) bool { return x.Op == ir.OpBroadcast && x.Args[0].Op == ir.OpVar }
	wide := func(x *ir.Expr) bool { return f.ranges.Range(x).Max > math.MaxUint16 }
	if by.Min != 16 || by.Max != 16 || !slices.ContainsFunc(factors, uniform) || slices.ContainsFunc(factors, wide) {
		return value{}, false
	}
	a, b := f.expr(ir.Cast(e.Type, factors[0])), f.expr(ir.Cast(e.Type, factors[1]))
	lanes, register := int(e.Type.Lanes), ir.Uint16.WithLanes(f.host.VectorBytes()/2)
	var parts []value
	for from := 0; from < lanes; from += int(register.Lanes) {
		parts = append(parts, f.x86(mulHighWords, register, f.piece(register, a, from, lanes), f.piece(register, b, from, lanes)))
	}
	return f.concat(register, parts, lanes), true
}
