package lower

import (
	"math/bits"
	"slices"

	"github.com/lux/lux/ir"
)

// minThird is the fewest lanes that are worth a vector of their own, and minLoopedThird the same if a loop carries them.
const minThird, minLoopedThird = 16, 4

// cutThirds makes a vector of three interleaved channels into three vectors, each a power of two long. LLVM
// takes a vector of any other length apart, lane by lane, wherever it lives across a loop. Thirds also need fewer registers.
func cutThirds(l *lowering, launch *ir.Launch) {
	launch.Kernel.Body = ir.Transform(launch.Kernel.Body, func(s ir.Stmt) ir.Stmt {
		loop, ok := s.(*ir.For)
		if !ok || loop.Kind != ir.Vectorized || loop.Masked || loop.Ordered {
			return s
		}
		lanes := int64(l.fixedExtent(loop))
		if lanes%3 != 0 || bits.OnesCount64(uint64(lanes/3)) != 1 || !isWorthCutting(loop, lanes/3) { //nolint:gosec // It is positive.
			return s
		}
		lane := ir.NewLoopVar(loop.Var.Name, l.s.Interval(ir.Sized(loop.Var.Min, ir.Coord(lanes/3))))
		third := ir.NewLoopVar("third", l.s.Interval(ir.Sized(ir.Coord(0), ir.Coord(3))))
		return loop.Over(lane, &ir.For{Var: third, Kind: ir.Unrolled, Body: l.substitute(loop.Body, loop.Var, lane.Expr().Add(third.Expr().MulK(lanes/3)))})
	})
}

func isWorthCutting(vector *ir.For, third int64) bool {
	if slices.ContainsFunc(ir.All[*ir.For](vector.Body), func(f *ir.For) bool { return f.Kind == ir.Serial }) {
		return third >= minLoopedThird
	}
	return third >= minThird && (!computesFloats(vector) || hasInvariants(vector))
}

// hasInvariants reports whether a vector's body has a table or a parameter, which the loop around it will hold in registers.
func hasInvariants(vector *ir.For) bool {
	held := ir.Contains(func(e *ir.Expr) bool {
		return e.Op == ir.OpLoad && (!ir.Uses(vector.Var)(e) || ir.ReadsMemory()(e.Args[0])) || e.Op == ir.OpVar && e.Var.Role == ir.Param
	})
	return slices.ContainsFunc(ir.Exprs(vector.Body), held)
}

// computesFloats reports whether a vector stores floats. Their arithmetic is slow to finish, so it is quicker whole, with its thirds side by side.
func computesFloats(vector *ir.For) bool {
	return slices.ContainsFunc(ir.All[*ir.Store](vector.Body), func(s *ir.Store) bool { return s.Value.Type.IsFloat() })
}
