package lux

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
)

// A Use is something that an extern stage's code needs: a [Window], a [Handle], a
// [Param], a [ParamArray], or any expression of parameters and extents.
type Use interface{ uses() uses }

type uses struct {
	windows []*corners
	scalars []*ir.Expr
}

// corners are two reads, at the opposite ends of a region.
type corners struct{ first, last *ir.Expr }

func usesOf(stage string, list []Use) (all uses) {
	for i, use := range list {
		if isNil(use) {
			use = mistake[bool]("use %d of extern stage %s is nil; make it with lux.Reads, or pass a parameter", i, stage)
		}
		all.windows, all.scalars = append(all.windows, use.uses().windows...), append(all.scalars, use.uses().scalars...)
	}
	varies := ir.Varies()
	for i, e := range all.scalars {
		if varies(e) && e.Op != ir.OpMistake {
			all.scalars[i] = mistake[bool]("extern stage %s uses %v, which differs from point to point; make it a Func, and list lux.Reads of that", stage, e).node
		}
	}
	return all
}

// operands are those of the stage's OpExtern.
func (u uses) operands() (list []*ir.Expr) {
	for _, w := range u.windows {
		list = append(list, w.first, w.last)
	}
	return append(list, u.scalars...)
}

// A Span is one or more consecutive coordinates of a dimension.
type Span struct{ Min, Extent Value[int32] }

// Only is the span of one coordinate.
func Only(c Value[int32]) Span { return Span{c, I(1)} }

// Around is the span from c-radius to c+radius.
func Around(c Value[int32], radius int32) Span {
	return Span{Expr[int32]{node(c)}.SubK(radius), I(2*radius + 1)}
}

// Whole is the span of a dimension of src.
func Whole(src Shaped, dim int) Span {
	if isNil(src) {
		src = &Func[bool]{}
	}
	return Span{src.Min(dim), src.Extent(dim)}
}

// A Window is the part of a source that an extern stage reads.
type Window[T Scalar] struct{ *corners }

// Reads declares what one point of an extern stage needs of src: a span of each
// dimension, in terms of the stage's Vars, parameters and extents.
func Reads[T Scalar](src Source[T], spans ...Span) Window[T] {
	var first, last []Value[int32]
	for _, s := range spans {
		start := Expr[int32]{node(s.Min)}
		first, last = append(first, start), append(last, start.Add(Expr[int32]{node(s.Extent)}.SubK(1)))
	}
	a := stored(src)
	w := Window[T]{&corners{at[T](a, first).node, at[T](a, last).node}}
	if ir.HasReport()(w.last) {
		w.last = mistake[T]("a span is only bounded, never evaluated, so it cannot check or print; use lux.Clamp").around(w.last).node
	}
	return w
}

// stored gives the array that has src's values, which for a Source of the user's own is a new Func.
func stored[T Scalar](src Source[T]) array {
	switch src := src.(type) {
	case nil:
		return array{}
	case *Input[T]:
		return arrayOf(src)
	case *Table[T]:
		return arrayOf(src)
	case *Func[T]:
		return src.array()
	}
	if isNil(src) {
		return array{}
	}
	vars := newVars(src.Rank())
	f := Define("a source", vars, src.At(vars.coords()...))
	// A source need not have a size, and it is no mistake until that is used.
	for d := range vars {
		f.f.Starts, f.f.Sizes = append(f.f.Starts, node(src.Min(d))), append(f.f.Sizes, node(src.Extent(d)))
	}
	if slices.ContainsFunc(slices.Concat(f.f.Starts, f.f.Sizes), ir.Mistaken()) {
		f.f.Starts, f.f.Sizes = nil, nil
	}
	return f.array()
}

func (w Window[T]) uses() uses {
	if w.corners == nil {
		return mistake[bool]("a window is not set; make it with lux.Reads").uses()
	}
	return uses{windows: []*corners{w.corners}}
}

// In gives the values, in an extern stage that lists w. The buffer is read-only,
// and covers what all the points of the stage's region need.
func (w Window[T]) In(call *Call) *buffer.Buffer[T] {
	i := slices.Index(call.uses.windows, w.corners)
	if i < 0 {
		panic(fmt.Sprintf(unlisted, "this window"))
	}
	return bufferIn[T](call, call.results+i)
}

func (e Expr[T]) uses() uses { return uses{scalars: []*ir.Expr{node(e)}} }

// In gives the value, in an extern stage that lists e.
func (e Expr[T]) In(call *Call) T {
	bits := call.scalar(node(e))
	return *(*T)(unsafe.Pointer(&bits)) // every processor that lux runs on is little-endian
}

func (a ParamArray[T]) uses() uses {
	if len(a.elements) == 0 {
		return mistake[T](unsetParam).uses()
	}
	return uses{scalars: nodes(a.elements)}
}

// In gives the elements, in an extern stage that lists a.
func (a ParamArray[T]) In(call *Call) (values []T) {
	for _, element := range a.elements {
		values = append(values, element.value().In(call))
	}
	return values
}
