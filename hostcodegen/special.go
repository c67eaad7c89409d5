package hostcodegen

import (
	"slices"
	"strings"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/formula"
)

// estimates names x86's approximations, by their number of lanes.
var estimates = map[ir.Op]map[uint16]string{
	ir.OpFastInverse:     {4: "x86.sse.rcp.ps", 8: "x86.avx.rcp.ps.256"},
	ir.OpFastInverseSqrt: {4: "x86.sse.rsqrt.ps", 8: "x86.avx.rsqrt.ps.256"},
}

// estimate emits a fast reciprocal, or that of a square root.
func (f *function) estimate(e *ir.Expr) value {
	const widest = 8
	t := e.Type
	switch name := estimates[e.Op][t.Lanes]; {
	case t.Bits != 32 || !f.host.has("avx"):
	case name != "":
		return f.intrinsic(typeOf(t), name, f.expr(e.Args[0]))
	case t.Lanes%widest == 0:
		var parts []*ir.Expr
		for lanes := range slices.Chunk(upTo(int(t.Lanes)), widest) {
			parts = append(parts, ir.New(e.Op, ir.Shuffle(e.Args[0], lanes...)))
		}
		return f.expr(ir.Concat(parts...))
	}
	return f.expr(formula.Maths(e))
}

// convertHalf converts between Float16 and float32. Where the processor cannot,
// LLVM would call a library.
func (f *function) convertHalf(e *ir.Expr) value {
	x, t := e.Args[0], typeOf(e.Type)
	half := strings.Replace(typeOf(ir.Uint16.WithLanes(int(e.Type.Lanes))), "i16", "half", 1)
	switch native := f.host.has("f16c") || f.host.arch == "arm64"; {
	case native && e.Type.IsHalf():
		return f.inst(t, "bitcast %v to %s", f.inst(half, "fptrunc %v to %s", f.expr(x), half), t)
	case native:
		return f.inst(t, "fpext %v to %s", f.inst(half, "bitcast %v to %s", f.expr(x), half), t)
	case e.Type.IsHalf():
		return f.expr(formula.ToHalf(e.Type, x))
	}
	return f.expr(formula.FromHalf(x.Type, ir.Reinterpret(ir.Uint16, x)))
}
