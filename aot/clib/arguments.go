package clib

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lux/lux/buffer/halide"
	"github.com/lux/lux/engine"
	"github.com/lux/lux/ir"
)

// The kinds of argument, as Halide numbers them.
const (
	scalar = iota
	input
	output
)

// An argument is one of the C function's. With neither a buffer nor a parameter, it is the user's context.
type argument struct {
	name string
	kind int
	typ  ir.Type
	pos  ir.Pos

	buffer *ir.Func
	// index is the buffer's in the Interface.
	index int
	spec  engine.Spec

	param    *ir.Var
	estimate *ir.Expr

	// offset is where its words start among a script's values.
	offset int
}

func (a argument) isContext() bool { return a.buffer == nil && a.param == nil }

func (a argument) dims() []ir.Dim {
	if a.buffer == nil {
		return nil
	}
	return a.buffer.Dims
}

// argumentsOf lists the function's arguments in order. As in Halide, each element of an array is one.
func argumentsOf(takes *engine.Interface, opts Options) ([]argument, error) {
	var list []argument
	for i, f := range takes.Buffers[:takes.Inputs+takes.Outputs] {
		a := argument{name: f.Name, kind: input, typ: f.Type, pos: f.Pos, buffer: f, index: i, spec: takes.Specs[i]}
		if i >= takes.Inputs {
			a.kind = output
		}
		list = append(list, a)
	}
	for i, v := range takes.Params {
		if v.Handle != "" {
			return nil, ir.Errorf(v.Pos, "the handle %s stands for a Go value, which a C library cannot take", v.Name)
		}
		list = append(list, argument{name: v.Name, kind: scalar, typ: v.Type, pos: v.Pos, param: v, estimate: takes.Estimates[i]})
	}
	slices.SortStableFunc(list, byDeclaration)
	if err := reorder(list, opts.Order); err != nil {
		return nil, err
	}
	if opts.UserContext {
		list = slices.Insert(list, 0, argument{name: "__user_context", typ: ir.Uint64})
	}
	offset := 0
	for i, a := range list {
		if a.element() >= 0 {
			list[i].name = fmt.Sprint(a.name, "_", a.element())
		}
		list[i].offset, offset = offset, offset+1+3*len(a.dims())
	}
	return list, nil
}

// element is the argument's place in its array, or -1.
func (a argument) element() int {
	if a.param == nil {
		return -1
	}
	return slices.Index(a.param.Array, a.param)
}

// byDeclaration does not go by the order in which the algorithm uses its arguments, which any edit could change.
func byDeclaration(a, b argument) int {
	switch {
	case a.kind == output && b.kind == output:
		return 0
	case a.kind == output || b.kind == output:
		return a.kind - b.kind
	}
	return cmp.Or(cmp.Compare(filepath.Base(a.pos.File), filepath.Base(b.pos.File)), a.pos.Line-b.pos.Line,
		cmp.Compare(a.name, b.name), a.element()-b.element())
}

// reorder sorts the list as the user has asked, if at all.
func reorder(list []argument, order []string) error {
	if len(order) == 0 {
		return nil
	}
	var names []string
	for _, a := range list {
		if a.element() > 0 {
			continue
		}
		if slices.Contains(names, a.name) {
			return ir.Errorf(a.pos, "two arguments are named %q, so they cannot be put in order by name; rename one", a.name)
		}
		names = append(names, a.name)
	}
	if !slices.Equal(slices.Sorted(slices.Values(order)), slices.Sorted(slices.Values(names))) {
		return fmt.Errorf("the order of the arguments is %s, but it must name each of these once: %s", strings.Join(order, ","), strings.Join(names, ","))
	}
	slices.SortStableFunc(list, func(a, b argument) int { return slices.Index(order, a.name) - slices.Index(order, b.name) })
	return nil
}

// halideType gives the code and the bits of the argument's halide_type_t.
func (a argument) halideType() (code, bits uint8) {
	const handle = 3
	if a.isContext() {
		return handle, 64
	}
	t := halide.TypeOf(a.typ)
	return t.Code, t.Bits
}
