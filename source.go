package lux

import (
	"cmp"
	"slices"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
)

// A Source has a value at each point of some coordinates: an [Input], a [Func]
// or a [Table]. Filters take Sources, so that they chain.
type Source[T Scalar] interface {
	// At is the value at the given coordinates. Those may be computed from data, if
	// they are bounded: by their type, or by [Clamp].
	At(coords ...Value[int32]) Expr[T]
	Shaped
}

// A Shaped has a region, in which it is meant to be read. Every Source is one.
type Shaped interface {
	// Rank is the number of coordinates.
	Rank() int
	// Min is the first coordinate of a dimension.
	Min(dim int) Expr[int32]
	// Extent is the number of coordinates of a dimension.
	Extent(dim int) Expr[int32]
}

// array is what all Sources share. They forward to it rather than embed it, since
// a promoted method panics on a nil pointer.
type array struct{ f *ir.Func }

func arrayOf[S ~struct{ f *ir.Func }](source *S) array {
	if source == nil {
		return array{}
	}
	return array(*source)
}

const unsetSource = "a Func, an input or a table is not set; make it with lux.Define, lux.NewInput or lux.NewTable"

func (a array) rank() int {
	if a.f == nil {
		return 0
	}
	return a.f.Rank()
}

// origin is the coordinates 0, 0, and so on.
func (a array) origin() []*ir.Expr { return slices.Repeat([]*ir.Expr{I(0).node}, a.rank()) }

func at[T Scalar](a array, coords []Value[int32]) Expr[T] {
	args := nodes(coords)
	switch {
	case a.f == nil:
		return mistake[T](unsetSource).around(args...)
	case len(coords) != a.rank():
		return mistake[T]("%s has %d dimensions, but is given %d coordinates", a.f.Name, a.rank(), len(coords)).
			around(append(args, ir.Call(a.f, a.origin()...))...)
	}
	return Expr[T]{ir.Call(a.f, args...)}
}

// checkDim gives the mistake, if there is no such dimension.
func (a array) checkDim(dim int) (bad Expr[int32], ok bool) {
	switch {
	case a.f == nil:
		return mistake[int32](unsetSource), false
	case dim < 0 || dim >= a.rank():
		return mistake[int32]("%s has %d dimensions, counted from 0, so there is no dimension %d", a.f.Name, a.rank(), dim), false
	}
	return bad, true
}

func (a array) span(dim int) (first, extent Expr[int32]) {
	bad, ok := a.checkDim(dim)
	switch {
	case !ok:
	case a.f.Sizes == nil:
		bad = mistake[int32]("%s has no size; declare one with Sized or SizedLike", a.f.Name)
	default:
		return Expr[int32]{a.f.Starts[dim]}, Expr[int32]{a.f.Sizes[dim]}
	}
	return bad, bad
}

func (a array) min(dim int) Expr[int32] {
	first, _ := a.span(dim)
	return first
}

func (a array) extent(dim int) Expr[int32] {
	_, extent := a.span(dim)
	return extent
}

// An Input is a buffer that each run supplies.
type Input[T Scalar] struct{ f *ir.Func }

// NewInput declares an input with the given number of dimensions.
func NewInput[T Scalar](name string, rank int) *Input[T] {
	if rank < 0 || rank > buffer.MaxRank {
		bad := mistake[T]("input %s has %d dimensions; it may have 0 to %d", name, rank, buffer.MaxRank)
		return &Input[T]{Define(name, newVars(min(max(rank, 0), 2*buffer.MaxRank)), bad).f}
	}
	return &Input[T]{newInput(cmp.Or(name, "an input"), typeOf[T](), rank)}
}

func newInput(name string, t ir.Type, rank int) *ir.Func {
	f := ir.NewFunc(name, t, rank, ir.Caller())
	for _, dim := range f.Dims {
		f.Starts, f.Sizes = append(f.Starts, ir.Cast(ir.Int32, dim.Min.Expr())), append(f.Sizes, ir.Cast(ir.Int32, dim.Extent.Expr()))
	}
	return f
}

// At implements [Source].
func (in *Input[T]) At(coords ...Value[int32]) Expr[T] { return at[T](arrayOf(in), coords) }

// Rank is the number of coordinates.
func (in *Input[T]) Rank() int { return arrayOf(in).rank() }

// Min is the first coordinate of a dimension of each run's buffer.
func (in *Input[T]) Min(dim int) Expr[int32] { return arrayOf(in).min(dim) }

// Extent is the number of coordinates of a dimension of each run's buffer.
func (in *Input[T]) Extent(dim int) Expr[int32] { return arrayOf(in).extent(dim) }

// Bind supplies the input for one run.
func (in *Input[T]) Bind(b *buffer.Buffer[T]) Arg { return bufferArg(arrayOf(in).f, b) }

// IRFunc lets a schedule name the input.
func (in *Input[T]) IRFunc() *ir.Func { return arrayOf(in).f }

// A Table is a one-dimensional array of constants.
type Table[T Scalar] struct{ f *ir.Func }

// NewTable copies values into a table, whose coordinates start at 0.
func NewTable[T Scalar](name string, values ...T) *Table[T] {
	if len(values) == 0 {
		return &Table[T]{Define(name, newVars(1), mistake[T]("table %s has no values", name)).f}
	}
	f := ir.NewFunc(cmp.Or(name, "a table"), typeOf[T](), 1, ir.Caller())
	f.Starts, f.Sizes = []*ir.Expr{I(0).node}, []*ir.Expr{I(int32(len(values))).node}
	for _, v := range values {
		f.Table = append(f.Table, buffer.Bits(v))
	}
	return &Table[T]{f}
}

// At implements [Source].
func (t *Table[T]) At(coords ...Value[int32]) Expr[T] { return at[T](arrayOf(t), coords) }

// Rank is 1.
func (t *Table[T]) Rank() int { return arrayOf(t).rank() }

// Min is 0.
func (t *Table[T]) Min(dim int) Expr[int32] { return arrayOf(t).min(dim) }

// Extent is the number of values.
func (t *Table[T]) Extent(dim int) Expr[int32] { return arrayOf(t).extent(dim) }

// IRFunc lets a schedule name the table.
func (t *Table[T]) IRFunc() *ir.Func { return arrayOf(t).f }
