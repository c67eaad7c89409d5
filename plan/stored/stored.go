// Package stored keeps compiled plans as bytes, for generated code and for the disk cache. It knows no compiler.
//
// [Of] and [Encode] store a plan; [Decode] and [Plan.Load] make it runnable again.
package stored

import (
	"errors"
	"fmt"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/plan"
)

// ErrNoCode is the binding of buffers so large that a kernel needs a version which
// was not stored. It comes in a [plan.SizeError].
var ErrNoCode = errors.New("the stored plan has no code for buffers of this size")

// A Plan is a [plan.Plan] as data, with the shapes that it accepts and the code of its kernels.
type Plan struct {
	Signature plan.Signature
	Buffers   []*ir.Func
	Params    []*ir.Var
	Body      ir.Stmt
	Device    *plan.Capabilities
	// Kernels are in the order of their first launches.
	Kernels []Kernel
}

// A Kernel is a [plan.Version] with the fields of its [plan.Code].
type Kernel struct {
	Kernel  *ir.Kernel
	Buffers []ir.KernelBuffer
	SPIRV   []uint32
	Texels  uint64
	Object  []byte
}

// Of compiles p's kernels, and takes those along with any other versions that p has compiled.
func Of(p *plan.Plan, signature plan.Signature) (*Plan, error) {
	if err := p.Precompile(); err != nil {
		return nil, err
	}
	s := &Plan{Signature: signature, Buffers: p.Buffers, Params: p.Params, Body: p.Body, Device: p.Device}
	for _, v := range p.Versions() {
		code, err := v.Code()
		if err != nil {
			return nil, err
		}
		s.Kernels = append(s.Kernels, Kernel{v.Kernel, v.Buffers, code.SPIRV, code.Texels, code.Object})
	}
	return s, nil
}

// A Linker makes callable the host kernel that is a Plan's Kernels[i]. It may be called from several goroutines.
type Linker func(i int, k Kernel) (plan.HostFunc, error)

// Load gives a plan that can be bound, and that calls link when it first needs each host kernel. The
// Routines of extern stages must have their Run again: list them beside the Plan, in what is encoded.
// It must not be called from several goroutines.
func (s *Plan) Load(link Linker) (*plan.Plan, error) {
	for _, e := range ir.All[*ir.Evaluate](s.Body) {
		if err := restore(e.Routine); err != nil {
			return nil, err
		}
	}
	p := &plan.Plan{Buffers: s.Buffers, Params: s.Params, Body: s.Body, Device: s.Device, Compile: refuse}
	for i, k := range s.Kernels {
		p.Supply(k.Kernel, k.Buffers, func() (code *plan.Code, err error) {
			code = &plan.Code{Name: k.Kernel.Name, SPIRV: k.SPIRV, Texels: k.Texels, Object: k.Object}
			if !k.Kernel.Device {
				code.Host, err = link(i, k)
			}
			return code, err
		})
	}
	return p, nil
}

func refuse(k *ir.Kernel) (*plan.Code, error) {
	return nil, plan.SizeError{Err: fmt.Errorf("%s: %w", k.Name, ErrNoCode)}
}

func restore(r *ir.Routine) error {
	switch {
	case r == nil, r.Run != nil:
		return nil
	case r.Log == nil:
		return ir.Errorf(r.Pos, "%s is an extern stage, whose Go code cannot be stored", r.Name)
	}
	if err := restore(r.Log.Guards); err != nil {
		return err
	}
	plan.Tend(r)
	return nil
}
