package plan

import (
	"errors"
	"fmt"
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

	mu    sync.Mutex
	codes map[codeKey]func() (*Code, error)
}

// A codeKey tells apart the versions of a kernel whose buffers take different
// numbers of bindings.
type codeKey struct {
	kernel *ir.Kernel
	parts  string
}

// Precompile compiles all the kernels side by side, so that Bind need not.
func (p *Plan) Precompile() error {
	launches := ir.All[*ir.Launch](p.Body)
	errs := make([]error, len(launches))
	var wg sync.WaitGroup
	for i, l := range launches {
		wg.Go(func() { _, errs[i] = p.code(l.Kernel, l.Kernel.Buffers) })
	}
	wg.Wait()
	return errors.Join(errs...)
}

func (p *Plan) code(k *ir.Kernel, buffers []ir.KernelBuffer) (*Code, error) {
	key := codeKey{kernel: k}
	for _, b := range buffers {
		key.parts += fmt.Sprint(b.Parts, b.Texture, " ")
	}
	p.mu.Lock()
	if p.codes == nil {
		p.codes = map[codeKey]func() (*Code, error){}
	}
	if p.codes[key] == nil {
		version := *k
		version.Buffers = buffers
		p.codes[key] = sync.OnceValues(func() (*Code, error) { return p.Compile(&version) })
	}
	compile := p.codes[key]
	p.mu.Unlock()
	return compile()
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
