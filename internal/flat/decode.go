package flat

import (
	"encoding/binary"
	"errors"
	"math"
	"reflect"

	"github.com/lux/lux/ir"
)

// maxDepth is far past any real value, and keeps a false one within the stack.
const maxDepth = 1 << 20

// ErrMalformed is the decoding of bytes that Append did not write for that type.
var ErrMalformed = errors.New("it is malformed")

// After a failure, a decoder reads only zeros, and so soon ends.
type decoder struct {
	*Format
	in       []byte
	failed   bool
	depth    int
	strings  []string
	pointers map[reflect.Type]*[]reflect.Value
	// room is how many more elements slices may have: each takes at least a byte.
	room int
}

// Decode fills in the zero value that v points to. The result shares no memory with data.
func (f *Format) Decode(data []byte, v any) error {
	d := decoder{Format: f, in: data, room: len(data), pointers: map[reflect.Type]*[]reflect.Value{}}
	if d.value(reflect.ValueOf(v).Elem()); d.failed || len(d.in) > 0 {
		return ErrMalformed
	}
	return nil
}

func (d *decoder) check(ok bool) bool {
	if !ok {
		d.failed, d.in = true, nil
	}
	return ok
}

func (d *decoder) uint() uint64 {
	n, size := binary.Uvarint(d.in)
	if !d.check(size > 0) {
		return 0
	}
	d.in = d.in[size:]
	return n
}

func (d *decoder) int() int64 {
	n := d.uint()
	return int64(n>>1) ^ -int64(n&1)
}

func (d *decoder) bytes(n uint64) (taken []byte) {
	if d.check(n <= uint64(len(d.in))) {
		taken, d.in = d.in[:n], d.in[n:]
	}
	return taken
}

func (d *decoder) value(v reflect.Value) {
	d.depth++
	d.check(d.depth < maxDepth)
	switch kind := v.Kind(); {
	case kind == reflect.Pointer:
		d.pointer(v)
	case kind == reflect.Struct:
		d.structure(v)
	case kind == reflect.Uint64:
		v.SetUint(uint64(d.int()))
	case v.CanUint():
		v.SetUint(d.uint())
	case v.CanInt():
		v.SetInt(d.int())
	case kind == reflect.Float64:
		v.SetFloat(math.Float64frombits(d.uint()))
	case kind == reflect.Bool:
		v.SetBool(d.uint() != 0)
	case kind == reflect.String:
		v.SetString(d.string())
	case kind == reflect.Array:
		d.elements(v)
	case kind == reflect.Slice:
		d.slice(v)
	default:
		d.statement(v)
	}
	d.depth--
}

func (d *decoder) slice(v reflect.Value) {
	n := d.uint()
	if n == 0 || !d.check(n-1 <= uint64(d.room)) {
		return
	}
	length := int(n - 1)
	if d.room -= length; length == 0 {
		v.Set(reflect.MakeSlice(v.Type(), 0, 0))
		return
	}
	v.Grow(length)
	v.SetLen(length)
	v.SetCap(length)
	d.elements(v)
}

func (d *decoder) elements(v reflect.Value) {
	if v.Type() == bytesType {
		copy(v.Bytes(), d.bytes(uint64(v.Len())))
		return
	}
	for i := range v.Len() {
		d.value(v.Index(i))
	}
}

func (d *decoder) string() string {
	n := d.uint()
	if n%2 == 0 {
		d.strings = append(d.strings, string(d.bytes(n/2)))
		return d.strings[len(d.strings)-1]
	}
	if !d.check(n/2 < uint64(len(d.strings))) {
		return ""
	}
	return d.strings[n/2]
}

func (d *decoder) structure(v reflect.Value) {
	present := d.uint()
	for _, f := range d.fields(v.Type()) {
		if present&1 != 0 {
			field := v.Field(f.index)
			if !field.CanSet() { // it is not exported
				field = reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem()
			}
			if f.hollow {
				field.Set(reflect.MakeSlice(field.Type(), 0, 0))
			} else {
				d.value(field)
			}
		}
		present >>= 1
	}
	d.check(present == 0)
}

func (d *decoder) pointer(v reflect.Value) {
	t := v.Type()
	seen := d.pointers[t]
	if seen == nil {
		seen = new([]reflect.Value)
		d.pointers[t] = seen
	}
	switch tag := d.uint(); tag {
	case nilPointer:
	case newPointer:
		p := reflect.New(t.Elem())
		*seen = append(*seen, p)
		v.Set(p)
		d.value(p.Elem())
	case varPointer:
		var owner *ir.Var
		if d.value(reflect.ValueOf(&owner).Elem()); d.check(t == exprType && owner != nil) {
			v.Set(reflect.ValueOf(owner.Expr()))
		}
	default:
		if back := tag - firstReference; d.check(back < uint64(len(*seen))) {
			v.Set((*seen)[len(*seen)-1-int(back)])
		}
	}
}

func (d *decoder) statement(v reflect.Value) {
	if n := d.uint(); n > 0 && d.check(n <= uint64(len(statements))) {
		s := reflect.New(reflect.TypeOf(statements[n-1])).Elem()
		d.value(s)
		v.Set(s)
	}
}
