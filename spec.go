package lux

import (
	"fmt"
	"slices"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/engine"
	"github.com/lux/lux/ir"
)

// A BufferSpec describes the buffer that each run gives an input or an output. A run
// that breaks one of its requirements is refused with an [ArgError]. They may use
// constants, parameters and the shapes of the pipeline's buffers.
type BufferSpec struct{ f *ir.Func }

// Buffer describes the input's buffer.
func (in *Input[T]) Buffer() BufferSpec { return BufferSpec(arrayOf(in)) }

// Buffer describes f's buffer, in the pipelines of which it is an output.
func (f *Func[T]) Buffer() BufferSpec { return BufferSpec(f.array()) }

// Stride is the distance, in elements, between neighbours along a dimension of each run's buffer.
func (in *Input[T]) Stride(dim int) Expr[int32] { return in.Buffer().Stride(dim) }

// Min is the first coordinate of a dimension.
func (s BufferSpec) Min(dim int) Expr[int32] { return s.field("min", dim) }

// Extent is the number of coordinates of a dimension.
func (s BufferSpec) Extent(dim int) Expr[int32] { return s.field("extent", dim) }

// Stride is the distance, in elements, between neighbours along a dimension.
func (s BufferSpec) Stride(dim int) Expr[int32] { return s.field("stride", dim) }

func (s BufferSpec) field(name string, dim int) Expr[int32] {
	if bad, ok := array(s).checkDim(dim); !ok {
		return bad
	}
	d := s.f.Dims[dim]
	v := map[string]*ir.Var{"min": d.Min, "extent": d.Extent, "stride": d.Stride}[name]
	return Expr[int32]{ir.Cast(ir.Int32, v.Expr())}
}

// RequireMin fixes the first coordinate of a dimension, and returns s.
func (s BufferSpec) RequireMin(dim int, value Value[int32]) BufferSpec {
	return s.fix("min", dim, value)
}

// RequireExtent fixes the number of coordinates of a dimension, and returns s.
func (s BufferSpec) RequireExtent(dim int, value Value[int32]) BufferSpec {
	return s.fix("extent", dim, value)
}

// RequireStride fixes the stride of a dimension, and returns s.
func (s BufferSpec) RequireStride(dim int, value Value[int32]) BufferSpec {
	return s.fix("stride", dim, value)
}

func (s BufferSpec) fix(name string, dim int, value Value[int32]) BufferSpec {
	field := s.field(name, dim).node
	if field.Op == ir.OpMistake {
		return s.add(ir.Constraint{Value: field})
	}
	return s.add(ir.Constraint{Field: ir.BareVar(field), Value: node(value), Text: fmt.Sprintf("its %s in dimension %d", name, dim)})
}

// Require adds any other condition, such as that a width is even, and returns s.
// The error has the message and the values shown.
func (s BufferSpec) Require(cond Value[bool], message string, shown ...Value[int32]) BufferSpec {
	return s.add(ir.Constraint{Value: node(cond), Text: message, Shown: nodes(shown)})
}

// Require refuses a run in which cond is false, in any pipeline that uses f, and returns f.
// It is [BufferSpec.Require] for a Func that need not be an output, such as a filter's result.
func (f *Func[T]) Require(cond Value[bool], message string, shown ...Value[int32]) *Func[T] {
	if g := f.IRFunc(); g != nil {
		g.Preconditions = append(g.Preconditions, declared(ir.Constraint{Value: node(cond), Text: message, Shown: nodes(shown)}, g, g.Name))
	}
	return f
}

func (s BufferSpec) add(c ir.Constraint) BufferSpec {
	if s.f != nil {
		s.f.Spec.Constraints = append(s.f.Spec.Constraints, declared(c, s.f, s.f.Name+"'s buffer"))
	}
	return s
}

// declared is c as the user's requirement of f, which a mistake's message calls subject.
func declared(c ir.Constraint, f *ir.Func, subject string) ir.Constraint {
	if slices.ContainsFunc(append([]*ir.Expr{c.Value}, c.Shown...), ir.Varies()) {
		c = ir.Constraint{Value: mistake[bool]("a requirement of %s may use only constants, parameters and shapes; check values with lux.Require", subject).node}
	}
	c.About, c.Pos = f.Name, ir.Caller()
	return c
}

func (s BufferSpec) refuse(format string, args ...any) BufferSpec {
	return s.add(ir.Constraint{Value: mistake[bool](format, args...).node})
}

// RequireAlignment wants the host address of the first element to be a multiple of
// bytes, and returns s. Memory that lux allocates starts at a multiple of 128.
func (s BufferSpec) RequireAlignment(bytes int) BufferSpec {
	switch {
	case s.f == nil:
	case bytes < 1 || bytes&(bytes-1) != 0:
		return s.refuse("%s cannot be aligned to %d bytes; give a power of two", s.f.Name, bytes)
	default:
		s.f.Spec.Alignment = max(s.f.Spec.Alignment, bytes)
	}
	return s
}

// Texture asks that a GPU's kernels read the buffer through its texture units, and returns s.
func (s BufferSpec) Texture() BufferSpec {
	if s.f != nil {
		s.f.Texture = true
	}
	return s
}

// Estimate gives a typical size, for which [Pipeline.Prepare] compiles if it has no buffer, and returns s.
func (s BufferSpec) Estimate(extents ...int) BufferSpec {
	return s.EstimateRegion(fromZero(extents)...)
}

// EstimateRegion is Estimate with the first coordinate of each dimension given too.
func (s BufferSpec) EstimateRegion(region ...buffer.Range) BufferSpec {
	if s.f == nil {
		return s
	}
	if err := engine.CheckRegion(s.f, region); err != nil {
		return s.refuse("the estimate of %s: %v", s.f.Name, err)
	}
	s.f.Spec.Estimate = make([]ir.ArrayDim, len(region))
	for d, r := range region {
		s.f.Spec.Estimate[d] = ir.ArrayDim{Min: r.Min, Extent: r.Extent}
	}
	return s
}

// Sized stands in for a buffer of the given size, in [Pipeline.Bounds] and [Pipeline.Prepare].
func (s BufferSpec) Sized(extents ...int) Arg { return s.Region(fromZero(extents)...) }

// Region is Sized with the first coordinate of each dimension given too.
func (s BufferSpec) Region(region ...buffer.Range) Arg {
	return engine.RegionArg(s.f, region)
}

func fromZero(extents []int) (region []buffer.Range) {
	for _, n := range extents {
		region = append(region, buffer.Range{Extent: n})
	}
	return region
}
