package ir

import "fmt"

// Kind is the family of a scalar type.
type Kind uint8

// The families of scalar types.
const (
	KindBool Kind = iota + 1
	KindInt
	KindUint
	KindFloat
	KindBFloat
	// KindIndex is an integer that forms a coordinate or a bound. Its arithmetic
	// is exact rather than wrapping: binding a plan checks that it stays in range.
	KindIndex
)

// Type is a scalar type, or a vector of them.
type Type struct {
	Kind  Kind
	Bits  uint8
	Lanes uint16
}

// The scalar types. A Bool is stored as one byte, 0 or 1.
var (
	Bool     = Type{KindBool, 8, 1}
	Int8     = Type{KindInt, 8, 1}
	Int16    = Type{KindInt, 16, 1}
	Int32    = Type{KindInt, 32, 1}
	Int64    = Type{KindInt, 64, 1}
	Uint8    = Type{KindUint, 8, 1}
	Uint16   = Type{KindUint, 16, 1}
	Uint32   = Type{KindUint, 32, 1}
	Uint64   = Type{KindUint, 64, 1}
	Float16  = Type{KindFloat, 16, 1}
	BFloat16 = Type{KindBFloat, 16, 1}
	Float32  = Type{KindFloat, 32, 1}
	Float64  = Type{KindFloat, 64, 1}
	Index    = Type{KindIndex, 32, 1}
)

// Bytes is the size of one lane in memory.
func (t Type) Bytes() int { return int(t.Bits) / 8 }

// Elem is the type of one lane.
func (t Type) Elem() Type { return t.WithLanes(1) }

// WithLanes is the vector of n values of t's element type.
func (t Type) WithLanes(n int) Type { return Type{t.Kind, t.Bits, uint16(n)} }

// WithKind keeps t's width and lanes.
func (t Type) WithKind(k Kind) Type { return Type{k, t.Bits, t.Lanes} }

// WithBits keeps t's kind and lanes.
func (t Type) WithBits(bits int) Type { return Type{t.Kind, uint8(bits), t.Lanes} }

// IsVector reports whether t has more than one lane.
func (t Type) IsVector() bool { return t.Lanes > 1 }

// IsBool reports whether t's lanes are booleans.
func (t Type) IsBool() bool { return t.Kind == KindBool }

// IsFloat reports whether t's lanes are floating-point numbers.
func (t Type) IsFloat() bool { return t.Kind == KindFloat || t.Kind == KindBFloat }

// IsHalf reports whether t's lanes are 16-bit floats, of either kind.
func (t Type) IsHalf() bool { return t.IsFloat() && t.Bits == 16 }

// IsIndex reports whether t's lanes are exact coordinates.
func (t Type) IsIndex() bool { return t.Kind == KindIndex }

// IsSigned reports whether t's lanes are signed integers or coordinates.
func (t Type) IsSigned() bool { return t.Kind == KindInt || t.Kind == KindIndex }

// IsInteger reports whether t's lanes are integers of any kind.
func (t Type) IsInteger() bool { return t.IsSigned() || t.Kind == KindUint }

// String gives Go's name for the element type, with "xN" added for a vector.
func (t Type) String() string {
	if t.IsVector() {
		return fmt.Sprintf("%vx%d", t.Elem(), t.Lanes)
	}
	switch t.Kind {
	case KindBool:
		return "bool"
	case KindIndex:
		return "index"
	case KindInt:
		return fmt.Sprint("int", t.Bits)
	case KindUint:
		return fmt.Sprint("uint", t.Bits)
	case KindFloat:
		return fmt.Sprint("float", t.Bits)
	case KindBFloat:
		return "bfloat16"
	}
	return "invalid"
}

// MaxCoordinate limits the magnitude of a coordinate, so that the difference of
// two fits 32 bits.
const MaxCoordinate = 1<<30 - 1
