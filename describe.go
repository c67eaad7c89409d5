package lux

import (
	"slices"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/engine"
	"github.com/lux/lux/ir"
)

// BufferInfo describes an input or an output, for code that does not know its type.
type BufferInfo struct {
	Name string
	Type ir.Type
	Rank int
	// Requirements describes each condition on its shape, such as "its stride in dimension 0 is 1".
	Requirements []string
	// Alignment is 0, and Estimate nil, if none was declared.
	Alignment int
	Estimate  []buffer.Range
	Texture   bool

	f *ir.Func
}

// Bind gives the input or output a buffer for one run, which checks its type.
func (b BufferInfo) Bind(u *buffer.Untyped) Arg { return engine.BufferArg(b.f, u) }

// Buffer describes the buffer, so that a size can stand in for it.
func (b BufferInfo) Buffer() BufferSpec { return BufferSpec{b.f} }

// ParamInfo describes a parameter. Its values are text, as Parse takes them.
type ParamInfo = engine.ParamInfo

func describeBuffers(s *engine.Interface, first, n int) (list []BufferInfo) {
	for i, f := range s.Buffers[first:][:n] {
		spec := s.Specs[first+i]
		list = append(list, BufferInfo{f.Name, f.Type, f.Rank(), slices.Clone(spec.Requirements), spec.Alignment, slices.Clone(spec.Estimate), spec.Texture, f})
	}
	return list
}

// Inputs lists the pipeline's inputs.
func (p *Pipeline) Inputs() []BufferInfo {
	s := p.engine().Interface()
	return describeBuffers(s, 0, s.Inputs)
}

// Outputs lists the pipeline's outputs, in the order in which they were compiled.
func (p *Pipeline) Outputs() []BufferInfo {
	s := p.engine().Interface()
	return describeBuffers(s, s.Inputs, s.Outputs)
}

// Params lists the pipeline's parameters.
func (p *Pipeline) Params() []ParamInfo { return p.engine().Interface().DescribeParams() }

// Params lists the program's parameters, with those that only its State uses.
func (prog Program) Params() []ParamInfo {
	prog.Outputs = slices.Clone(prog.Outputs)
	for _, state := range prog.State {
		prog.Outputs = append(prog.Outputs, state.Next)
	}
	s := engine.Interface{Params: prog.graph().Params}
	for _, v := range s.Params {
		s.Estimates = append(s.Estimates, v.Estimate)
	}
	return s.DescribeParams()
}

// HandleInfo describes a handle. Type is the name of its Go type.
type HandleInfo struct{ Name, Type string }

// Handles lists the pipeline's handles.
func (p *Pipeline) Handles() (list []HandleInfo) {
	for _, v := range p.engine().Interface().Params {
		if v.Handle != "" {
			list = append(list, HandleInfo{v.Name, v.Handle})
		}
	}
	return list
}

// HasEffects reports whether a run may do more than write its outputs: print, or call an extern stage.
func (p *Pipeline) HasEffects() bool {
	if p.graph == nil {
		return p.engine().Interface().Reports
	}
	return slices.ContainsFunc(p.graph.Reports(), (*ir.Expr).Prints) ||
		slices.ContainsFunc(p.graph.Units, func(u *ir.Unit) bool { return u.Stages[0].Routine != nil })
}
