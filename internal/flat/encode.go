package flat

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"slices"
	"unsafe"

	"github.com/lux/lux/ir"
)

type encoder struct {
	*Format
	out     []byte
	file    func(string) string
	strings map[string]int
	// pointers numbers the values of each type, in the order in which they appear.
	pointers map[reflect.Type]map[unsafe.Pointer]int
}

// Append adds the flat form of what v points to, whose type must have a Layout.
// If file is not nil, it rewrites the file of each position.
func (f *Format) Append(out []byte, v any, file func(string) string) []byte {
	e := encoder{f, out, file, map[string]int{}, map[reflect.Type]map[unsafe.Pointer]int{}}
	e.value(reflect.ValueOf(v).Elem())
	return e.out
}

func (e *encoder) uint(n uint64) { e.out = binary.AppendUvarint(e.out, n) }

func (e *encoder) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case kind == reflect.Pointer:
		e.pointer(v)
	case kind == reflect.Struct:
		e.structure(v)
	case kind == reflect.Uint64:
		e.out = binary.AppendVarint(e.out, int64(v.Uint())) // as constants are often negative
	case v.CanUint():
		e.uint(v.Uint())
	case v.CanInt():
		e.out = binary.AppendVarint(e.out, v.Int())
	case kind == reflect.Float64:
		e.uint(math.Float64bits(v.Float()))
	case kind == reflect.Bool && v.Bool():
		e.uint(1)
	case kind == reflect.String:
		e.string(v.String())
	case kind == reflect.Array:
		e.elements(v)
	case kind == reflect.Bool, v.IsNil():
		e.uint(0)
	case kind == reflect.Slice:
		e.uint(uint64(v.Len()) + 1)
		e.elements(v)
	case kind == reflect.Map:
		e.entries(v)
	default:
		e.statement(v.Elem())
	}
}

func (e *encoder) entries(v reflect.Value) {
	rank := func(key reflect.Value) int64 {
		if key.CanInt() {
			return key.Int()
		}
		return int64(e.pointers[key.Type()][key.UnsafePointer()])
	}
	keys := v.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int { return cmp.Compare(rank(a), rank(b)) })
	e.uint(uint64(len(keys)) + 1)
	for _, key := range keys {
		e.value(key)
		e.value(v.MapIndex(key))
	}
}

func (e *encoder) elements(v reflect.Value) {
	if v.Type() == bytesType {
		e.out = append(e.out, v.Bytes()...)
		return
	}
	for i := range v.Len() {
		e.value(v.Index(i))
	}
}

// string gives a length, doubled, and the text; or else an odd number for an earlier string.
func (e *encoder) string(s string) {
	if n, ok := e.strings[s]; ok {
		e.uint(uint64(2*n + 1))
		return
	}
	e.strings[s] = len(e.strings)
	e.uint(uint64(2 * len(s)))
	e.out = append(e.out, s...)
}

// structure gives a bit for each field that is not zero, and then those fields.
func (e *encoder) structure(v reflect.Value) {
	if e.file != nil && v.Type() == posType && !v.IsZero() {
		v = reflect.ValueOf(ir.Pos{File: e.file(v.Field(0).String()), Line: int(v.Field(1).Int())})
	}
	fields := e.fields(v.Type())
	var present uint64
	for i, f := range fields {
		if !v.Field(f.index).IsZero() {
			present |= 1 << i
		}
	}
	e.uint(present)
	for i, f := range fields {
		if present>>i&1 != 0 && !f.hollow {
			e.value(v.Field(f.index))
		}
	}
}

func (e *encoder) pointer(v reflect.Value) {
	if v.IsNil() {
		e.uint(nilPointer)
		return
	}
	t, address := v.Type(), v.UnsafePointer()
	if t == exprType {
		if x := (*ir.Expr)(address); x.Var != nil && x.Var.Expr() == x {
			e.uint(varPointer)
			e.pointer(reflect.ValueOf(x.Var))
			return
		}
	}
	seen := e.pointers[t]
	if n, ok := seen[address]; ok {
		e.uint(uint64(firstReference + len(seen) - 1 - n)) // the recent are the likeliest, and the shortest
		return
	}
	if seen == nil {
		seen = map[unsafe.Pointer]int{}
		e.pointers[t] = seen
	}
	seen[address] = len(seen)
	e.uint(newPointer)
	e.value(v.Elem())
}

func (e *encoder) statement(v reflect.Value) {
	i := slices.IndexFunc(statements, func(s ir.Stmt) bool { return reflect.TypeOf(s) == v.Type() })
	if i < 0 {
		panic(fmt.Sprintf("flat: %v is not among the statements", v.Type()))
	}
	e.uint(uint64(i) + 1)
	e.value(v)
}
