package plan

import (
	"encoding/binary"
	"slices"
	"sync/atomic"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/eval"
)

// An argBlock holds the scalars of all a binding's tasks.
type argBlock struct {
	// fixed is the block with every value that is the same for all runs.
	fixed   []byte
	varying []varyingArg
}

// A varyingArg depends on parameters, and on nothing else.
type varyingArg struct {
	offset int
	value  *ir.Expr
}

// add makes room for one task's scalars.
func (a *argBlock) add(values []*ir.Expr, env *eval.Env) (offset, size int) {
	offset, size = padTo(len(a.fixed), BindingAlign), padTo(max(len(values), 1)*ir.ScalarBytes, quadBytes)
	a.fixed = append(a.fixed, make([]byte, offset+size-len(a.fixed))...)
	varies := ir.Contains(func(e *ir.Expr) bool { return e.Op == ir.OpVar && e.Var.Role == ir.Param })
	settle := ir.NewRewriter(func(r *ir.Rewriter, e *ir.Expr) *ir.Expr {
		if varies(e) {
			return r.Operands(e)
		}
		return ir.Const(e.Type, env.Bits(e))
	})
	for i, e := range values {
		if at := offset + i*ir.ScalarBytes; varies(e) {
			a.varying = append(a.varying, varyingArg{at, settle.Expr(e)})
		} else {
			binary.LittleEndian.PutUint64(a.fixed[at:], env.Bits(e))
		}
	}
	return offset, size
}

// writer returns a Binding's WriteArgs. It evaluates nothing while the parameters stay the same.
func (a argBlock) writer(params []*ir.Var) func([]byte, []uint64) {
	type filled struct {
		scalars []uint64
		block   []byte
	}
	var last atomic.Pointer[filled]
	return func(block []byte, scalars []uint64) {
		f := last.Load()
		if f == nil || !slices.Equal(f.scalars, scalars) {
			f = &filled{slices.Clone(scalars), slices.Clone(a.fixed)}
			env := eval.NewEnv()
			for i, v := range params {
				env.Set(v, scalars[i])
			}
			for _, arg := range a.varying {
				binary.LittleEndian.PutUint64(f.block[arg.offset:], env.Bits(arg.value))
			}
			last.Store(f)
		}
		copy(block, f.block)
	}
}
