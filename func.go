package lux

import (
	"slices"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
)

// A Source has a value at each point of some coordinates: an [Input], a [Func]
// or a [Table]. Filters take Sources, so that they chain.
type Source[T Scalar] interface {
	At(coords ...Value[int32]) Expr[T]
	Rank() int
	// Min and Extent give the region that the source is meant to be read in.
	Min(dim int) Expr[int32]
	Extent(dim int) Expr[int32]
}

// array is what all Sources share.
type array[T Scalar] struct{ f *ir.Func }

// Rank is the number of coordinates.
func (a array[T]) Rank() int {
	if a.f == nil {
		return 0
	}
	return a.f.Rank()
}

// At is the value at the given coordinates. Those may be computed from data, if
// they are bounded: by their type, or by [Clamp].
func (a array[T]) At(coords ...Value[int32]) Expr[T] {
	switch {
	case a.f == nil:
		return mistake[T]("a Func or an input is not set; make it with lux.Define or lux.NewInput")
	case len(coords) != a.Rank():
		return mistake[T]("%s has %d dimensions, but is given %d coordinates", a.f.Name, a.Rank(), len(coords))
	}
	return Expr[T]{ir.Call(a.f, nodes(coords)...)}
}

// Min is the first coordinate of a dimension.
func (a array[T]) Min(dim int) Expr[int32] {
	return a.shape(dim, func(f *ir.Func) []*ir.Expr { return f.Starts })
}

// Extent is the number of coordinates of a dimension.
func (a array[T]) Extent(dim int) Expr[int32] {
	return a.shape(dim, func(f *ir.Func) []*ir.Expr { return f.Sizes })
}

func (a array[T]) shape(dim int, field func(*ir.Func) []*ir.Expr) Expr[int32] {
	switch {
	case dim < 0 || dim >= a.Rank():
		return mistake[int32]("there is no dimension %d in a source with %d", dim, a.Rank())
	case field(a.f) == nil:
		return mistake[int32]("%s has no size; declare one with Sized or SizedLike", a.f.Name)
	}
	return Expr[int32]{field(a.f)[dim]}
}

// An Input is a buffer that each run supplies.
type Input[T Scalar] struct{ array[T] }

// NewInput declares an input with the given number of dimensions.
func NewInput[T Scalar](name string, rank int) *Input[T] {
	if rank < 0 || rank > buffer.MaxRank {
		bad := mistake[T]("input %s has %d dimensions; it may have 0 to %d", name, rank, buffer.MaxRank)
		return &Input[T]{Define(name, make(Vars, min(max(rank, 0), 2*buffer.MaxRank)), bad).array}
	}
	f := ir.NewFunc(name, typeOf[T](), rank, ir.Caller())
	for _, dim := range f.Dims {
		f.Starts, f.Sizes = append(f.Starts, ir.Cast(ir.Int32, dim.Min.Expr())), append(f.Sizes, ir.Cast(ir.Int32, dim.Extent.Expr()))
	}
	return &Input[T]{array[T]{f}}
}

// Bind supplies the input for one run.
func (in *Input[T]) Bind(b *buffer.Buffer[T]) Arg { return bufferArg(in.f, b) }

// A Table is a one-dimensional array of constants.
type Table[T Scalar] struct{ array[T] }

// NewTable copies values into a table, whose coordinates start at 0.
func NewTable[T Scalar](name string, values ...T) *Table[T] {
	if len(values) == 0 {
		return &Table[T]{Define(name, Vars{NewVar("i")}, mistake[T]("table %s has no values", name)).array}
	}
	f := ir.NewFunc(name, typeOf[T](), 1, ir.Caller())
	f.Starts, f.Sizes = []*ir.Expr{I(0).node}, []*ir.Expr{I(int32(len(values))).node}
	for _, v := range values {
		f.Table = append(f.Table, bitsOf(v))
	}
	return &Table[T]{array[T]{f}}
}

// A Func has a value at every point of its coordinates, without bound. Only the
// points that an output needs are computed.
type Func[T Scalar] struct{ array[T] }

// Define makes the Func whose value at vars is value. The name is only for messages.
func Define[T Scalar](name string, vars Vars, value Value[T]) *Func[T] {
	f := ir.NewFunc(name, typeOf[T](), len(vars), ir.Caller())
	stage, write := &ir.Stage{Name: name, Pos: f.Pos}, ir.Write{Func: f, Value: node(value)}
	for _, v := range vars {
		if v.v == nil {
			v = NewVar("?")
			if write.Value.Op != ir.OpMistake {
				write.Value = mistake[T]("one of %s's Vars is not set; make it with lux.NewVar", name).node
			}
		}
		stage.Vars, write.Args = append(stage.Vars, v.v), append(write.Args, v.node)
	}
	stage.Writes, f.Stages = []ir.Write{write}, []*ir.Stage{stage}
	return &Func[T]{array[T]{f}}
}

// Sized declares that f is meant to be read from 0 up to the given extents, and
// returns f. Boundary conditions use that, and so does [Pipeline.NewOutputs].
func (f *Func[T]) Sized(extents ...Value[int32]) *Func[T] {
	return f.Spanning(slices.Repeat([]Value[int32]{I(0)}, len(extents)), extents)
}

// A Shaped has a region. Every Source is one.
type Shaped interface {
	Rank() int
	Min(dim int) Expr[int32]
	Extent(dim int) Expr[int32]
}

// SizedLike gives f the minima and extents of the first dimensions of src, and returns f.
func (f *Func[T]) SizedLike(src Shaped) *Func[T] {
	var mins, extents []Value[int32]
	for d := 0; d < f.Rank() && !isNil(src); d++ {
		mins, extents = append(mins, src.Min(d)), append(extents, src.Extent(d))
	}
	return f.Spanning(mins, extents)
}

// Spanning is Sized with the first coordinate of each dimension given too.
func (f *Func[T]) Spanning(mins, extents []Value[int32]) *Func[T] {
	if f.f == nil {
		return f
	}
	f.f.Starts, f.f.Sizes = nodes(mins), nodes(extents)
	var bad Expr[int32]
	if len(extents) != f.Rank() || len(mins) != f.Rank() {
		bad = mistake[int32]("%s has %d dimensions, but is given a size in %d", f.f.Name, f.Rank(), len(extents))
	} else if slices.ContainsFunc(slices.Concat(f.f.Starts, f.f.Sizes), ir.Varies()) {
		bad = mistake[int32]("the size of %s may use only constants, parameters and extents", f.f.Name)
	}
	if bad.node != nil {
		f.f.Sizes = slices.Repeat([]*ir.Expr{bad.node}, max(f.Rank(), 1))
		f.f.Starts = f.f.Sizes
	}
	return f
}

// Into gives the buffer that receives f in one run. Its coordinates say which
// points are computed.
func (f *Func[T]) Into(b *buffer.Buffer[T]) Arg { return bufferArg(f.f, b) }

// IRStage implements schedule.Definition.
func (f *Func[T]) IRStage() *ir.Stage {
	if f == nil || f.f == nil {
		return nil
	}
	return f.f.Stages[0]
}

// An Output is a Func of any type.
type Output interface {
	IRStage() *ir.Stage
	isOutput()
}

func (*Func[T]) isOutput() {}
