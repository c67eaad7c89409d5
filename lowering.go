package lux

import (
	"github.com/lux/lux/engine"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/plan"
)

// A Machine is what scheduling and lowering know of a target, which need not be at hand.
type Machine struct {
	// VectorBytes is the width of the processor's vectors. With a Device it is 16.
	VectorBytes int
	// PermuteBytes is the narrowest lane that it picks from a vector by a run-time index, or 0 if there is none.
	PermuteBytes int
	// Cores is how many of the processor's a schedule should keep busy, or 0 if only a run will know.
	Cores int
	// Device, if not nil, describes the Vulkan device that runs the kernels.
	Device *plan.Capabilities
}

// A Lowering makes a program's plans for a [Machine], so that their code can be generated ahead of time.
type Lowering struct {
	// Interface is what the plans take.
	Interface *engine.Interface
	scheduled scheduled
}

// Lower checks the program as Compile does, with its own schedule for a machine. It opens no device and loads no library.
func (prog Program) Lower(m Machine) (*Lowering, error) {
	s, takes, err := prog.check(target{on: m}, Options{})
	if err != nil {
		return nil, err
	}
	return &Lowering{takes, s}, nil
}

// Plan gives the plan for a signature of Interface.Planned, such as one of [plan.Layouts]. It has no Compile.
func (l *Lowering) Plan(signature plan.Signature) (*plan.Plan, error) {
	body, err := l.scheduled.lower(signature.Known(), false)
	if err != nil {
		return nil, err
	}
	return &plan.Plan{Buffers: l.Interface.Planned, Params: l.scheduled.graph.Params, Body: body, Device: l.scheduled.target.on.Device}, nil
}

// Graph is the algorithm that the plans are of.
func (l *Lowering) Graph() *ir.Graph { return l.scheduled.graph }

// Needs gives the region that is read of each input, or nil, in terms of the parameters and the buffers' shapes.
func (l *Lowering) Needs() ([]ir.Box, error) { return l.scheduled.inputRegions(nil, nil) }
