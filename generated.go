package lux

import (
	"cmp"
	"errors"
	"slices"

	"github.com/lux/lux/engine"
	"github.com/lux/lux/engine/generated"
	"github.com/lux/lux/hostcodegen"
	"github.com/lux/lux/ir"
)

// FromGenerated gives the program that a package from lux gen holds, for a stream, a window or a command.
// It compiles to that code on every target, with no LLVM. As it has no definitions, it cannot be changed or built on.
func FromGenerated(code *generated.Code) (Program, error) {
	contents, err := code.Contents()
	if err != nil {
		return Program{}, err
	}
	prog := Program{Generated: code, sealed: contents.Plain, Outputs: outputsOf(contents.Plain)}
	for i, s := range contents.States {
		next := outputsOf(contents.Carrying)[len(prog.Outputs)+i].Untyped()
		prog.State = append(prog.State, State{Next: next, Stored: Untyped{s.Stored}, Fresh: Param[bool]{Expr[bool]{s.Fresh.Expr()}}})
	}
	return prog, nil
}

func outputsOf(u *generated.Unit) (outputs []Output) {
	for _, f := range u.Interface.Buffers[u.Interface.Inputs:][:u.Interface.Outputs] {
		outputs = append(outputs, Untyped{f})
	}
	return outputs
}

// Carrying is the program for a stream's later frames. It recalls each State from its Stored, unless
// that is Fresh, and has one more output for each, which is the State's Next.
func (prog Program) Carrying() Program {
	if len(prog.State) == 0 {
		return prog
	}
	states := prog.State
	prog.Outputs, prog.Replace, prog.State = slices.Clone(prog.Outputs), slices.Clone(prog.Replace), nil
	for _, s := range states {
		if prog.sealed != nil {
			prog.Outputs = append(prog.Outputs, s.Next)
			continue
		}
		// It is a copy, since Next may be an output already, and an output has one buffer.
		prog.Outputs, prog.Replace = append(prog.Outputs, s.Next.Cast(s.Next.Type())), append(prog.Replace, s.Recall)
	}
	if contents, err := prog.Generated.Contents(); prog.sealed != nil && err == nil {
		prog.sealed = cmp.Or(contents.Carrying, prog.sealed)
	}
	return prog
}

// IsGenerated reports whether p runs code that lux gen wrote.
func (p *Pipeline) IsGenerated() bool { return p.engine() != nil && p.graph == nil }

var errGenerated = errors.New("the pipeline is generated code, which has no definitions or schedule; compile it from its source, with LLVM or for vulkan")

// sealedGraph has only what the program takes and gives.
func (prog Program) sealedGraph() *ir.Graph {
	takes := prog.sealed.Interface
	g := &ir.Graph{Inputs: takes.Buffers[:takes.Inputs], Params: takes.Params}
	if len(prog.State) > 0 {
		g.Params = slices.DeleteFunc(slices.Clone(prog.Carrying().sealed.Interface.Params), func(v *ir.Var) bool {
			return slices.ContainsFunc(prog.State, func(s State) bool { return paramOf(s.Fresh.node) == v })
		})
	}
	return g
}

// openSealed compiles a program from FromGenerated.
func (prog Program) openSealed(opts Options) (*Pipeline, error) {
	same := func(a, b Output) bool { return untypedOf(a) == b.Untyped() }
	if !slices.EqualFunc(prog.Outputs, outputsOf(prog.sealed), same) || len(prog.Replace) > 0 || prog.CPU != nil || prog.GPU != nil || opts.Schedule != nil {
		return nil, ir.Errorf(ir.Caller(), "a generated program runs only as it is; to give it other outputs, replacements or a schedule, use its source")
	}
	return openUnit(prog.sealed, prog.sealed.Interface, opts)
}

// openStandIn gives the generated code for a program that has its source too. That is
// nil unless there is such code, and the program would run on the CPU but for the lack of LLVM.
func (prog Program) openStandIn(opts Options) (*Pipeline, error) {
	if _, noLLVM := hostcodegen.Open(); noLLVM == nil || opts.Schedule != nil {
		return nil, nil
	}
	s, takes, err := prog.Unscheduled().snapshot(target{}, opts)
	if err != nil {
		return nil, nil //nolint:nilerr // Compile goes on to report every mistake
	}
	unit, err := prog.Generated.Find(s.graph)
	if unit == nil || !unit.PrefersCPU(opts.Target, opts.Device) {
		return nil, err
	}
	return openUnit(unit, takes, opts)
}

func openUnit(unit *generated.Unit, takes *engine.Interface, opts Options) (*Pipeline, error) {
	core, err := unit.Open(takes, generated.Options{Target: opts.Target, Device: opts.Device, Print: opts.Print})
	if err != nil {
		return nil, err
	}
	return &Pipeline{core: core, takes: takes}, nil
}
