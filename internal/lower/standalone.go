package lower

import (
	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/simplify"
)

// Standalone readies for a back end a host kernel that was written by hand, with scalars only.
// Each operation in it must depend on a load or on a local variable, as nothing is hoisted.
func Standalone(k *ir.Kernel) {
	l, launch := &lowering{s: simplify.New()}, &ir.Launch{Kernel: k}
	for _, expand := range []func(*lowering, *ir.Launch){expandHalves, expandCasts, expandMaths, expandDivision} {
		expand(l, launch)
	}
}
