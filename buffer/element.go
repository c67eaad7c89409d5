package buffer

import (
	"math"
	"reflect"
	"strconv"
	"unsafe"

	"github.com/x448/float16"

	"github.com/lux/lux/ir"
)

// Element is the set of types that a buffer can hold.
type Element interface {
	bool | int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 |
		Float16 | BFloat16 | float32 | float64
}

// TypeOf gives the IR's name for T.
func TypeOf[T Element]() ir.Type {
	var zero T
	kind := ir.KindUint
	switch any(zero).(type) {
	case bool:
		kind = ir.KindBool
	case int8, int16, int32, int64:
		kind = ir.KindInt
	case Float16, float32, float64:
		kind = ir.KindFloat
	case BFloat16:
		kind = ir.KindBFloat
	}
	return ir.Type{Kind: kind, Bits: uint8(8 * unsafe.Sizeof(zero)), Lanes: 1}
}

// Bits gives a value as the IR holds it.
func Bits[T Element](k T) uint64 {
	switch v := reflect.ValueOf(k); {
	case v.Kind() == reflect.Struct:
		return v.Field(0).Uint()
	case v.CanInt():
		return uint64(v.Int())
	case v.CanUint():
		return v.Uint()
	case v.CanFloat():
		return TypeOf[T]().FloatBits(v.Float())
	case v.Bool():
		return 1
	}
	return 0
}

func isElement(t ir.Type) bool {
	switch t {
	case ir.Bool, ir.Int8, ir.Int16, ir.Int32, ir.Int64, ir.Uint8, ir.Uint16, ir.Uint32, ir.Uint64,
		ir.Float16, ir.BFloat16, ir.Float32, ir.Float64:
		return true
	}
	return false
}

func sizeOf[T Element]() int {
	var zero T
	return int(unsafe.Sizeof(zero))
}

func bytesOf[T Element](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*sizeOf[T]())
}

func valuesOf[T Element](memory []byte) []T {
	if len(memory) == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&memory[0])), len(memory)/sizeOf[T]())
}

func addressOf(memory []byte) int { return int(uintptr(unsafe.Pointer(unsafe.SliceData(memory)))) }

// Float16 is an IEEE 754 half-precision number. It is a struct so that an integer
// constant cannot be mistaken for one.
type Float16 struct{ bits uint16 }

// NewFloat16 rounds f to the nearest Float16, ties to even.
func NewFloat16(f float32) Float16 { return Float16{float16.Fromfloat32(f).Bits()} }

// Float16FromBits gives the number with the given encoding.
func Float16FromBits(bits uint16) Float16 { return Float16{bits} }

// Bits is h's encoding.
func (h Float16) Bits() uint16 { return h.bits }

// Float32 is h's exact value.
func (h Float16) Float32() float32 { return float16.Frombits(h.bits).Float32() }

// String formats h's value.
func (h Float16) String() string { return formatFloat(h.Float32()) }

// BFloat16 is the upper half of a float32: the same range with 8 bits of precision.
type BFloat16 struct{ bits uint16 }

// NewBFloat16 rounds f to the nearest BFloat16, ties to even.
func NewBFloat16(f float32) BFloat16 {
	bits := math.Float32bits(f)
	if math.IsNaN(float64(f)) {
		const quiet = 0x40 // rounding or truncating could turn a NaN into an infinity
		return BFloat16{uint16(bits>>16) | quiet}
	}
	return BFloat16{uint16((bits + 0x7fff + bits>>16&1) >> 16)}
}

// BFloat16FromBits gives the number with the given encoding.
func BFloat16FromBits(bits uint16) BFloat16 { return BFloat16{bits} }

// Bits is h's encoding.
func (h BFloat16) Bits() uint16 { return h.bits }

// Float32 is h's exact value.
func (h BFloat16) Float32() float32 { return math.Float32frombits(uint32(h.bits) << 16) }

// String formats h's value.
func (h BFloat16) String() string { return formatFloat(h.Float32()) }

func formatFloat(f float32) string { return strconv.FormatFloat(float64(f), 'g', -1, 32) }
