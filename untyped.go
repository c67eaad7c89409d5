package lux

import (
	"fmt"
	"slices"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/engine"
	"github.com/lux/lux/ir"
)

// Untyped is a Func or an input whose element type is known only at run time,
// for tools that work on anyone's program. It is comparable.
type Untyped struct{ f *ir.Func }

// Any is a Func or an input of any type, or an [Untyped].
type Any interface{ Untyped() Untyped }

// Untyped gives f without its static type.
func (f *Func[T]) Untyped() Untyped { return Untyped(f.array()) }

// Untyped gives the input without its static type.
func (in *Input[T]) Untyped() Untyped { return Untyped(arrayOf(in)) }

// Untyped gives the input or output that b describes.
func (b BufferInfo) Untyped() Untyped { return Untyped{b.f} }

// UntypedOf gives the input or output that an argument is for. It is the zero Untyped for a parameter.
func UntypedOf(arg Arg) Untyped {
	f, _ := arg.Buffer()
	return Untyped{f}
}

// NewUntypedInput is [NewInput] for a type that is chosen at run time.
func NewUntypedInput(name string, t ir.Type, rank int) Untyped {
	return Untyped{newInput(name, t, rank)}
}

// Untyped gives u.
func (u Untyped) Untyped() Untyped { return u }

func untypedOf(source Any) Untyped {
	if isNil(source) {
		return Untyped{}
	}
	return source.Untyped()
}

// Name is the one that u was given.
func (u Untyped) Name() string {
	if u.f == nil {
		return ""
	}
	return u.f.Name
}

// Type is the type of the elements.
func (u Untyped) Type() ir.Type {
	if u.f == nil {
		return ir.Type{}
	}
	return u.f.Type
}

// Rank is the number of coordinates.
func (u Untyped) Rank() int { return array(u).rank() }

// Min is the first coordinate of a dimension.
func (u Untyped) Min(dim int) Expr[int32] { return array(u).min(dim) }

// Extent is the number of coordinates of a dimension.
func (u Untyped) Extent(dim int) Expr[int32] { return array(u).extent(dim) }

// IsSized reports whether u is an input, or a Func that [Pipeline.NewOutputs] can allocate for.
func (u Untyped) IsSized() bool { return u.f != nil && len(declaredRegion(u.f)) == u.Rank() }

// Bind gives the input or output a buffer for one run, which checks its type.
func (u Untyped) Bind(b *buffer.Untyped) Arg { return engine.BufferArg(u.f, b) }

// Buffer describes the buffer, so that a size can stand in for it.
func (u Untyped) Buffer() BufferSpec { return BufferSpec(u) }

// IRStage lets u, if it is a Func, be an output and be scheduled.
func (u Untyped) IRStage() *ir.Stage {
	if u.f == nil || u.f.Stages == nil {
		return nil
	}
	return u.f.Stages[0]
}

// As gives u as a source of its own type. Reading it as another is a mistake that Compile reports.
func As[T Scalar](u Untyped) Source[T] {
	if u.f != nil && u.f.Type != typeOf[T]() {
		return Define(u.f.Name, newVars(u.Rank()), mistake[T]("%s holds %v, not %v", u.f.Name, u.f.Type, typeOf[T]()))
	}
	if u.f != nil && u.f.IsInput() {
		return &Input[T]{u.f}
	}
	return &Func[T]{f: u.f}
}

// converted is u, of the same size, with each value changed.
func (u Untyped) converted(name string, convert func(*ir.Expr) *ir.Expr) Untyped {
	if u.f == nil {
		return u
	}
	vars := newVars(u.Rank())
	f := define(name, vars, convert(ir.Call(u.f, nodes(vars.coords())...)))
	f.Starts, f.Sizes = u.f.Starts, u.f.Sizes
	return Untyped{f}
}

// ToUnit is the function [ToUnit] at every point. True is 1.
func (u Untyped) ToUnit() *Func[float32] {
	return &Func[float32]{f: u.converted(u.Name()+" in 0…1", toUnit).f}
}

// FromUnit is the function [FromUnit] at every point of u, which holds float32.
func (u Untyped) FromUnit(t ir.Type) Untyped {
	unit := Untyped{stored(As[float32](u)).f}
	return unit.converted(fmt.Sprint(u.Name(), " as ", t), func(e *ir.Expr) *ir.Expr { return fromUnit(t, e) })
}

// Cast is the function [Cast] at every point.
func (u Untyped) Cast(t ir.Type) Untyped {
	return u.converted(fmt.Sprint(u.Name(), " as ", t), func(e *ir.Expr) *ir.Expr { return ir.Cast(t, e) })
}

func (prog Program) graph() *ir.Graph {
	if prog.sealed != nil {
		return prog.sealedGraph()
	}
	funcs, _ := outputFuncs(prog.Outputs)
	replacements, _ := prog.replacements()
	g, _ := ir.NewGraphWith(replacements, funcs...) // Compile reports the mistakes
	return g
}

// Inputs lists the inputs as the compiled pipeline will.
func (prog Program) Inputs() (list []Untyped) {
	for _, f := range prog.graph().Inputs {
		list = append(list, Untyped{f})
	}
	return list
}

// Funcs lists every Func that the outputs depend on, and the outputs, producers first. Names may repeat.
func (prog Program) Funcs() (list []Untyped) {
	for _, u := range prog.graph().Units {
		for _, f := range u.Funcs {
			list = append(list, Untyped{f})
		}
	}
	return slices.DeleteFunc(list, func(u Untyped) bool { return u.f.Reduction })
}
