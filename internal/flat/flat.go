// Package flat turns values that hold IR into bytes, and back.
//
// It follows types by reflection, so it forgets no field, exported or not. What two pointers
// share stays shared, and cycles are allowed. The same value always gives the same bytes.
// A func is left out. A map can be hashed, but not decoded.
package flat

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/lux/lux/ir"
)

// A Format says what is left out. Its methods may be called from many goroutines.
type Format struct {
	// Omit names fields, as in "ir.Kernel.Body". Of a slice, only whether it is nil is kept.
	Omit []string
	// OneWay says that the bytes are only compared, which allows maps with integers or pointers for keys.
	// Pointers that have not appeared before their map come in no fixed order. A func must be named in Omit,
	// since values that differ only in it would pass for the same.
	OneWay bool

	structs sync.Map // from reflect.Type to []field
}

// statements lists what an interface may hold.
var statements = []ir.Stmt{
	ir.Block{}, &ir.Let{}, &ir.For{}, &ir.If{}, &ir.Provide{}, &ir.Store{}, &ir.Realize{}, &ir.Allocate{}, &ir.Assert{},
	&ir.Exchange{}, &ir.Combine{}, &ir.Append{}, &ir.Prefetch{}, &ir.Produce{}, &ir.Evaluate{}, ir.Barrier{}, &ir.Launch{},
}

var (
	exprType  = reflect.TypeFor[*ir.Expr]()
	posType   = reflect.TypeFor[ir.Pos]()
	bytesType = reflect.TypeFor[[]byte]()
	stmtType  = reflect.TypeFor[ir.Stmt]()
)

// The tags of a pointer. A later one refers back to a value of the same type.
const (
	nilPointer = iota
	newPointer
	// varPointer is an expression that lives within its variable.
	varPointer
	firstReference
)

type field struct {
	index int
	// hollow marks a slice whose elements are left out.
	hollow bool
}

// fields lists what is kept of a struct.
func (f *Format) fields(t reflect.Type) []field {
	if known, ok := f.structs.Load(t); ok {
		list, _ := known.([]field)
		return list
	}
	var list []field
	for i := range t.NumField() {
		kind, omitted := t.Field(i).Type.Kind(), slices.Contains(f.Omit, t.String()+"."+t.Field(i).Name)
		if (kind != reflect.Func || f.OneWay) && (!omitted || kind == reflect.Slice) {
			list = append(list, field{i, omitted})
		}
	}
	f.structs.Store(t, list)
	return list
}

// Layout describes all that is kept of a type, with a line for each struct in it. Bytes can be
// decoded only as a type with the same layout. It fails if there is a part that has no flat form.
func (f *Format) Layout(t reflect.Type) (string, error) {
	var text strings.Builder
	seen := map[reflect.Type]bool{}
	for queue := []reflect.Type{t}; len(queue) > 0; queue = queue[1:] {
		t := queue[0]
		if seen[t] {
			continue
		}
		seen[t] = true
		switch kind := t.Kind(); {
		case kind == reflect.Pointer, kind == reflect.Slice, kind == reflect.Array:
			queue = append(queue, t.Elem())
		case kind == reflect.Struct && t.NumField() <= 64:
			queue = append(queue, f.describe(&text, t)...)
		case kind == reflect.Map && f.OneWay && (t.Key().Kind() == reflect.Int || t.Key().Kind() == reflect.Pointer):
			queue = append(queue, t.Key(), t.Elem())
		case t == stmtType:
			for _, s := range statements {
				queue = append(queue, reflect.TypeOf(s))
			}
		case kind != reflect.String && kind != reflect.Float64 && kind > reflect.Uint64:
			return "", fmt.Errorf("a %v has no flat form", t)
		}
	}
	return text.String(), nil
}

func (f *Format) describe(text *strings.Builder, t reflect.Type) (parts []reflect.Type) {
	text.WriteString(t.String() + ":")
	for _, kept := range f.fields(t) {
		field := t.Field(kept.index)
		if kept.hollow {
			text.WriteString(" " + field.Name + ";")
			continue
		}
		text.WriteString(" " + field.Name + " " + field.Type.String() + ";")
		parts = append(parts, field.Type)
	}
	text.WriteString("\n")
	return parts
}
