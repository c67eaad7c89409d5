// Package gap measures how far apart two values of an element type are.
package gap

import (
	"encoding/binary"
	"math"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
)

// Bits gives the i'th of some dense elements in the IR's canonical form.
func Bits(t ir.Type, elements []byte, i int) uint64 {
	var word [8]byte
	copy(word[:], elements[i*t.Bytes():][:t.Bytes()])
	return t.Wrap(binary.LittleEndian.Uint64(word[:]))
}

// Elements gives all of a buffer's in that form, dimension 0 fastest.
func Elements(b *buffer.Untyped) ([]uint64, error) {
	dense, err := b.Bytes()
	bits := make([]uint64, len(dense)/b.Type().Bytes())
	for i := range bits {
		bits[i] = Bits(b.Type(), dense, i)
	}
	return bits, err
}

// Between is infinite between a NaN and a number, and 0 between two NaNs.
func Between(t ir.Type, a, b uint64) float64 {
	switch {
	case t.IsSigned():
		return float64(uint64(max(int64(a), int64(b)) - min(int64(a), int64(b))))
	case !t.IsFloat():
		return float64(max(a, b) - min(a, b))
	}
	switch x, y := floatOf(t, a), floatOf(t, b); {
	case x == y || math.IsNaN(x) && math.IsNaN(y):
		return 0
	case math.IsNaN(x - y):
		return math.Inf(1)
	default:
		return math.Abs(x - y)
	}
}

func floatOf(t ir.Type, bits uint64) float64 {
	switch t {
	case ir.Float16:
		return float64(buffer.Float16FromBits(uint16(bits)).Float32())
	case ir.BFloat16:
		return float64(buffer.BFloat16FromBits(uint16(bits)).Float32())
	}
	return t.FloatOf(bits)
}
