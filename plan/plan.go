package plan

import (
	"slices"
	"sync"

	"github.com/lux/lux/ir"
)

// A Plan is the host's program for a pipeline: checks, conditions and loops around
// allocations and launches of kernels.
type Plan struct {
	// Buffers are the inputs, outputs and tables, in the order of a run's.
	Buffers []*ir.Func
	// Params are in the order of a run's scalars.
	Params []*ir.Var
	Body   ir.Stmt
	// Device is nil if no kernel runs on one.
	Device *Capabilities
	// Compile makes a kernel's code. It may be called from several goroutines.
	Compile func(*ir.Kernel) (*Code, error)
	// Recall, if not nil, gives Compile a whole copy of a kernel that was stored without its body.
	Recall func(*ir.Kernel) (*ir.Kernel, error)

	mu       sync.Mutex
	versions map[*ir.Kernel]map[string]Version
}

// Shaping lists the parameters on which a Binding depends. The others may change
// from one run of it to the next.
func (p *Plan) Shaping() (indices []int) {
	var exprs []*ir.Expr
	ir.WalkStmt(p.Body, func(s ir.Stmt) bool {
		switch task := s.(type) {
		case *ir.Launch:
			withoutScalars := *task
			withoutScalars.Scalars, s = nil, &withoutScalars
		case *ir.Evaluate:
			s = &ir.Evaluate{Views: task.Views}
		}
		exprs = append(exprs, ir.OwnExprs(s)...)
		return true
	})
	used := ir.Find(ir.OpVar, exprs...)
	for i, v := range p.Params {
		if slices.Contains(used, v.Expr()) {
			indices = append(indices, i)
		}
	}
	return indices
}
