package lux

import (
	"slices"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
)

// A Func has a value at every point of its coordinates, without bound. Only the
// points that an output needs are computed.
type Func[T Scalar] struct {
	f *ir.Func
	// boundary is nil unless a boundary condition made the Func.
	boundary *boundary
}

func (f *Func[T]) array() array {
	if f == nil {
		return array{}
	}
	return array{f.f}
}

// Define makes the Func whose value at vars is value. The name is only for messages.
func Define[T Scalar](name string, vars Vars, value Value[T]) *Func[T] {
	return &Func[T]{f: define(name, vars, node(value))}
}

func define(name string, vars Vars, value *ir.Expr) *ir.Func {
	f := ir.NewFunc(name, value.Type, len(vars), ir.Caller())
	stage, write := &ir.Stage{Name: name, Pos: f.Pos}, ir.Write{Func: f, Value: value}
	for _, v := range vars {
		if v.v == nil {
			v = NewVar("?")
			write.Value = ir.Mistake(f.Type, f.Pos, "one of "+name+"'s Vars is not set; make it with lux.NewVar").With(write.Value)
		}
		stage.Vars, write.Args = append(stage.Vars, v.v), append(write.Args, v.node)
	}
	stage.Writes, f.Stages = []ir.Write{write}, []*ir.Stage{stage}
	return f
}

// At implements [Source].
func (f *Func[T]) At(coords ...Value[int32]) Expr[T] {
	if f != nil {
		coords = f.boundary.bounded(coords)
	}
	return at[T](f.array(), coords)
}

// Rank is the number of coordinates.
func (f *Func[T]) Rank() int { return f.array().rank() }

// Min is the first coordinate of a dimension, as [Func.Sized] or the like declared it.
func (f *Func[T]) Min(dim int) Expr[int32] { return f.array().min(dim) }

// Extent is the number of coordinates of a dimension, as [Func.Sized] or the like declared it.
func (f *Func[T]) Extent(dim int) Expr[int32] { return f.array().extent(dim) }

// Sized declares that f is meant to be read from 0 up to the given extents, and
// returns f. Boundary conditions use that, and so does [Pipeline.NewOutputs].
func (f *Func[T]) Sized(extents ...Value[int32]) *Func[T] {
	return f.Spanning(slices.Repeat([]Value[int32]{I(0)}, len(extents)), extents)
}

// SizedLike gives f the minima and extents of the first dimensions of src, and returns f.
func (f *Func[T]) SizedLike(src Shaped) *Func[T] {
	if isNil(src) {
		src = &Func[T]{}
	}
	var mins, extents []Value[int32]
	for d := range f.Rank() {
		mins, extents = append(mins, src.Min(d)), append(extents, src.Extent(d))
	}
	return f.Spanning(mins, extents)
}

// Spanning is Sized with the first coordinate of each dimension given too.
func (f *Func[T]) Spanning(mins, extents []Value[int32]) *Func[T] {
	stage := f.IRStage()
	if stage == nil {
		return f
	}
	starts, sizes := nodes(mins), nodes(extents)
	var bad Expr[T]
	switch name := f.f.Name; {
	case len(extents) != f.Rank():
		bad = mistake[T]("%s has %d dimensions, but is given a size in %d", name, f.Rank(), len(extents))
	case len(mins) != f.Rank():
		bad = mistake[T]("%s has %d dimensions, but is given minima in %d", name, f.Rank(), len(mins))
	case slices.ContainsFunc(slices.Concat(starts, sizes), ir.Varies()):
		bad = mistake[T]("the size of %s may use only constants, parameters and extents", name)
	default:
		f.f.Starts, f.f.Sizes = starts, sizes
		return f
	}
	// In the definition, it is reported whether or not the size is ever used.
	stage.Writes[0].Value = bad.around(stage.Writes[0].Value).node
	f.f.Starts, f.f.Sizes = f.array().origin(), f.array().origin()
	return f
}

// Into gives the buffer that receives f in one run. Its coordinates say which
// points are computed.
func (f *Func[T]) Into(b *buffer.Buffer[T]) Arg { return bufferArg(f.array().f, b) }

// IRStage implements schedule.Definition.
func (f *Func[T]) IRStage() *ir.Stage {
	if f == nil || f.f == nil {
		return nil
	}
	return f.f.Stages[0]
}

// IRFunc implements schedule.Source.
func (f *Func[T]) IRFunc() *ir.Func { return f.array().f }

// Vars gives those that f was defined with, so that a schedule can name its loops.
func (f *Func[T]) Vars() (vars Vars) {
	if stage := f.IRStage(); stage != nil {
		for _, v := range stage.Vars {
			vars = append(vars, varOf(v))
		}
	}
	return vars
}

// An Output is a Func of any type.
type Output interface {
	Any
	IRStage() *ir.Stage
}
