package engine

import (
	"errors"
	"slices"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/plan"
)

// A Call is the arguments of one run, in the order that plans take them.
type Call struct {
	Buffers []*buffer.Untyped
	Shapes  []plan.Shape
	Scalars []uint64
	set     []bool // of each scalar
}

func (s *Interface) newCall() *Call {
	return &Call{
		make([]*buffer.Untyped, len(s.Buffers)), make([]plan.Shape, len(s.Buffers)),
		make([]uint64, len(s.Params)), make([]bool, len(s.Params)),
	}
}

// fill checks args and puts them in c. The first wanted buffers must be among them.
func (p *Pipeline) fill(c *Call, args []Arg, wanted int) error {
	s := p.takes
	clear(c.set)
	copy(c.Buffers[s.Inputs+s.Outputs:], p.tables)
	for i, v := range s.Params {
		c.Scalars[i] = v.Default.Bits
	}
	for _, arg := range args {
		if err := s.take(c, arg); err != nil {
			return err
		}
	}
	for i, b := range c.Buffers {
		switch {
		case b != nil:
			c.Shapes[i] = plan.ShapeOf(b)
		case i >= wanted:
		case i < s.Inputs:
			return argErrorf(s.Buffers[i].Name, NoInput)
		default:
			return argErrorf(s.Buffers[i].Name, noOutput)
		}
	}
	return nil
}

// WantsNothing reports whether all of a call's outputs are empty.
func (s *Interface) WantsNothing(c *Call) bool {
	return !slices.ContainsFunc(c.Shapes[s.Inputs:][:s.Outputs], func(s plan.Shape) bool { return !s.IsEmpty() })
}

// NoInput is the message for an input that was left out.
const NoInput = "this input has no buffer; pass one with Bind"

const (
	notOurs    = "this pipeline does not use it (they are told apart by identity, not by name)"
	noOutput   = "this output has no buffer; pass one with Into"
	givenTwice = "it is given twice"
)

// indexOf finds an input or an output among the buffers.
func (s *Interface) indexOf(f *ir.Func) (int, error) {
	switch i := slices.Index(s.Buffers, f); {
	case f == nil:
		return 0, &ArgError{"an argument", errors.New("it is not set; make it with Bind or Into")}
	case i >= 0:
		return i, nil
	case f.IsInput():
		return 0, argErrorf(f.Name, notOurs)
	}
	return 0, argErrorf(f.Name, "it is not one of this pipeline's outputs; list it in Compile")
}

func (s *Interface) take(c *Call, arg Arg) error {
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
	case c.Buffers[i] != nil:
		return argErrorf(f.Name, givenTwice)
	case b.Type() != f.Type:
		return argErrorf(f.Name, "it takes %v, but the buffer holds %v: %w", f.Type, b.Type(), buffer.ErrType)
	case b.Rank() != f.Rank():
		return argErrorf(f.Name, "it has %d dimensions, but the buffer has %d: %w", f.Rank(), b.Rank(), buffer.ErrRank)
	}
	if want := s.Specs[i].Alignment; want > 0 && b.Alignment() < want {
		way := "pass a Copy of the buffer"
		if want > usualAlignment {
			way = "wrap aligned memory, or allocate it with an Allocator"
		}
		return argErrorf(f.Name, "its first element must be aligned to %d bytes, but is aligned to %d; %s", want, b.Alignment(), way)
	}
	c.Buffers[i] = b
	return nil
}

func (s *Interface) takeParam(c *Call, arg Arg) error {
	v := arg.param
	i := slices.Index(s.Params, v)
	switch {
	case i < 0:
		return argErrorf(v.Name, notOurs)
	case c.set[i]:
		return argErrorf(v.Name, givenTwice)
	case len(arg.array) != len(v.Array):
		return argErrorf(v.Name, "it takes %d values, not %d", len(v.Array), len(arg.array))
	}
	if err := CheckRange(v, arg.bits); err != nil {
		return &ArgError{v.Name, err}
	}
	c.Scalars[i], c.set[i] = arg.bits, true
	for j, element := range v.Array {
		c.Scalars[slices.Index(s.Params, element)] = arg.array[j]
	}
	return nil
}
