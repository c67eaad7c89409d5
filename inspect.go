package lux

import (
	"errors"
	"sync"

	"github.com/lux/lux/hostcodegen"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/spirv"
)

// An Inspection is each form that a pipeline takes on its way to a target. Its texts are for
// people to read, and may change from one version to the next.
type Inspection struct {
	Explanation
	Stages []Stage
	// Loops is the loop nests that the schedule gives, without their formulas.
	Loops string
	// Passes are in order. They come again for each case that only a run can choose.
	Passes  []Pass
	Kernels []Kernel
}

// A Pass is a step of lowering, with the text of the program after it.
type Pass struct{ Name, IR string }

// A Kernel is a finished loop nest. It has SPIRV if it runs on a Vulkan device, and otherwise Assembly.
type Kernel struct {
	Name, IR string
	// Threads is the size of a device's workgroup.
	Threads  int
	SPIRV    []uint32
	Assembly string
}

// Inspect compiles the pipeline afresh for the shapes of args, which are as for [Pipeline.Prepare], and
// keeps every step. It neither reads nor writes the buffers, and later runs do not use its code.
func (p *Pipeline) Inspect(args ...Arg) (Inspection, error) {
	s, err := p.settle(args)
	if err != nil {
		return Inspection{}, err
	}
	in := Inspection{Explanation: s.explanation(), Stages: stagesOf(s.result)}
	watched := p.scheduled.choosing(s.file.Choices)
	watched.observe = func(pass string, program ir.Stmt) error {
		if len(in.Passes) == 0 || pass == in.Passes[0].Name {
			in.Loops += ir.Outline(program)
		}
		in.Passes = append(in.Passes, Pass{pass, ir.Print(program)})
		return nil
	}
	body, err := watched.lower(s.known, false)
	if err != nil {
		return Inspection{}, err
	}
	launches := ir.All[*ir.Launch](body)
	in.Kernels = make([]Kernel, len(launches))
	errs := make([]error, len(launches))
	var all sync.WaitGroup
	for i, l := range launches {
		all.Go(func() { in.Kernels[i], errs[i] = p.target.inspect(l) })
	}
	all.Wait()
	return in, errors.Join(errs...)
}

func (t target) inspect(l *ir.Launch) (Kernel, error) {
	k := Kernel{Name: l.Kernel.Name, IR: ir.Print(l)}
	if l.Kernel.Device {
		k.Threads, k.SPIRV = l.Kernel.Threads, spirv.Emit(l.Kernel, *t.on.Device).SPIRV
		return k, nil
	}
	host, err := t.host, error(nil)
	if host == nil {
		host, err = hostcodegen.Open()
	}
	if err == nil {
		k.Assembly, err = host.Assembly(l.Kernel)
	}
	return k, err
}
