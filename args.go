package lux

import (
	"errors"
	"fmt"
	"slices"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/plan"
)

// An Arg gives one input, output or parameter its value for a run. Bind and Into make them.
type Arg struct {
	f      *ir.Func
	buffer *buffer.Untyped
	// region, if not nil, stands in for a buffer.
	region []buffer.Range

	param *ir.Var
	bits  uint64
	array []uint64
	// handle points to the value of a Handle.
	handle any
}

// Overrides reports whether a and b are for the same input, output or parameter.
func (a Arg) Overrides(b Arg) bool { return a.f == b.f && a.param == b.param }

// Buffer gives the input or output that a is for, and its buffer. That is nil for a parameter.
func (a Arg) Buffer() (Untyped, *buffer.Untyped) { return Untyped{a.f}, a.buffer }

func (a Arg) isRegion() bool { return a.region != nil }

func bufferArg[T Scalar](f *ir.Func, b *buffer.Buffer[T]) Arg {
	if b == nil {
		return Arg{f: f}
	}
	return Arg{f: f, buffer: b.Untyped()}
}

// An ArgError says which argument a run was refused for: one that is missing,
// unknown, out of range, too small or of the wrong kind. Nothing has been changed.
type ArgError struct {
	Name string
	Err  error
}

func (e *ArgError) Error() string { return e.Name + ": " + e.Err.Error() }

// Unwrap gives the cause.
func (e *ArgError) Unwrap() error { return e.Err }

func argErrorf(name, format string, args ...any) error {
	return &ArgError{name, fmt.Errorf(format, args...)}
}

// A call is the arguments of one run, in the order that plans take them.
type call struct {
	buffers []*buffer.Untyped
	shapes  []plan.Shape
	scalars []uint64
	set     []bool // of each scalar
}

// A signature is what a pipeline takes.
type signature struct {
	// buffers are the inputs, then the outputs as the user knows them, then the tables.
	buffers         []*ir.Func
	inputs, outputs int
	tables          []*buffer.Untyped
	params          []*ir.Var
	// specs, of the inputs and outputs, and the params' estimates are as they were at Compile.
	specs     []spec
	estimates []*ir.Expr
}

type spec struct {
	ir.Spec
	texture bool
}

func (s *signature) newCall() *call {
	return &call{
		make([]*buffer.Untyped, len(s.buffers)), make([]plan.Shape, len(s.buffers)),
		make([]uint64, len(s.params)), make([]bool, len(s.params)),
	}
}

// fill checks args and puts them in c. The first wanted buffers must be among them.
func (s *signature) fill(c *call, args []Arg, wanted int) error {
	clear(c.set)
	copy(c.buffers[s.inputs+s.outputs:], s.tables)
	for i, v := range s.params {
		c.scalars[i] = v.Default.Bits
	}
	for _, arg := range args {
		if err := s.take(c, arg); err != nil {
			return err
		}
	}
	for i, b := range c.buffers {
		switch {
		case b != nil:
			c.shapes[i] = plan.ShapeOf(b)
		case i >= wanted:
		case i < s.inputs:
			return argErrorf(s.buffers[i].Name, noInput)
		default:
			return argErrorf(s.buffers[i].Name, noOutput)
		}
	}
	return nil
}

// wantsNothing reports whether all of a call's outputs are empty.
func (s *signature) wantsNothing(c *call) bool {
	return !slices.ContainsFunc(c.shapes[s.inputs:][:s.outputs], func(s plan.Shape) bool { return !s.IsEmpty() })
}

const (
	notOurs    = "this pipeline does not use it (they are told apart by identity, not by name)"
	noInput    = "this input has no buffer; pass one with Bind"
	noOutput   = "this output has no buffer; pass one with Into"
	givenTwice = "it is given twice"
)

// indexOf finds an input or an output among the buffers.
func (s *signature) indexOf(f *ir.Func) (int, error) {
	switch i := slices.Index(s.buffers, f); {
	case f == nil:
		return 0, &ArgError{"an argument", errors.New("it is not set; make it with Bind or Into")}
	case i >= 0:
		return i, nil
	case f.IsInput():
		return 0, argErrorf(f.Name, notOurs)
	}
	return 0, argErrorf(f.Name, "it is not one of this pipeline's outputs; list it in Compile")
}

func (s *signature) take(c *call, arg Arg) error {
	if arg.param != nil {
		return s.takeParam(c, arg)
	}
	f, b := arg.f, arg.buffer
	i, err := s.indexOf(f)
	switch {
	case err != nil:
		return err
	case arg.isRegion():
		return argErrorf(f.Name, "a size stands in for its buffer only in Bounds and Prepare; pass one with Bind or Into")
	case b == nil || b.Type() == ir.Type{}:
		return argErrorf(f.Name, "its buffer is nil or not set; make it with buffer.New or buffer.Wrap")
	case c.buffers[i] != nil:
		return argErrorf(f.Name, givenTwice)
	case b.Type() != f.Type:
		return argErrorf(f.Name, "it takes %v, but the buffer holds %v: %w", f.Type, b.Type(), buffer.ErrType)
	case b.Rank() != f.Rank():
		return argErrorf(f.Name, "it has %d dimensions, but the buffer has %d: %w", f.Rank(), b.Rank(), buffer.ErrRank)
	}
	if want := s.specs[i].Alignment; want > 0 && b.Alignment() < want {
		way := "pass a Copy of the buffer"
		if want > usualAlignment {
			way = "wrap aligned memory, or allocate it with an Allocator"
		}
		return argErrorf(f.Name, "its first element must be aligned to %d bytes, but is aligned to %d; %s", want, b.Alignment(), way)
	}
	c.buffers[i] = b
	return nil
}

func (s *signature) takeParam(c *call, arg Arg) error {
	v := arg.param
	i := slices.Index(s.params, v)
	switch {
	case i < 0:
		return argErrorf(v.Name, notOurs)
	case c.set[i]:
		return argErrorf(v.Name, givenTwice)
	case len(arg.array) != len(v.Array):
		return argErrorf(v.Name, "it takes %d values, not %d", len(v.Array), len(arg.array))
	}
	if err := checkRange(v, arg.bits); err != nil {
		return &ArgError{v.Name, err}
	}
	c.scalars[i], c.set[i] = arg.bits, true
	for j, element := range v.Array {
		c.scalars[slices.Index(s.params, element)] = arg.array[j]
	}
	return nil
}
