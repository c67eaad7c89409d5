package luxtest

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
)

// Bits gives a buffer's elements, dimension 0 fastest, as package ir holds values.
func Bits(t testing.TB, b *buffer.Untyped) []uint64 {
	t.Helper()
	dense, err := b.Bytes()
	if err != nil {
		t.Fatal(err)
	}
	size := b.Type().Bytes()
	values := make([]uint64, b.Len())
	for i := range values {
		var word [8]byte
		copy(word[:], dense[i*size:][:size])
		values[i] = b.Type().Wrap(binary.LittleEndian.Uint64(word[:]))
	}
	return values
}

// Floats gives a buffer's elements, of any type, dimension 0 fastest.
func Floats(t testing.TB, b *buffer.Untyped) []float64 {
	t.Helper()
	var values []float64
	for _, bits := range Bits(t, b) {
		switch typ := b.Type(); {
		case typ.IsFloat():
			values = append(values, typ.FloatOf(bits))
		case typ.IsSigned():
			values = append(values, float64(int64(bits)))
		default:
			values = append(values, float64(bits))
		}
	}
	return values
}

// Fill sets all the memory that a buffer spans, gaps included, from next.
func Fill(t testing.TB, b *buffer.Untyped, next func() uint64) {
	t.Helper()
	err := b.BorrowWrite(func(loan buffer.Loan[byte]) error {
		for at, size := 0, b.Type().Bytes(); at < len(loan.Data); at += size {
			copy(loan.Data[at:at+size], binary.LittleEndian.AppendUint64(nil, b.Type().Wrap(next())))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

// Edges lists the values of a type at which operations tend to go wrong. There
// are no denormals, which a device may flush.
func Edges(t ir.Type) (list []uint64) {
	if t.IsFloat() {
		for _, v := range []float64{0, 0.25, 0.5, 1, 1.5, 2, 2.5, 3, 127.5, 128, 255, 255.5, 256, 32768, 65535.5, 1 << 24, 1 << 31, 1 << 32, 1 << 63, 1 << 64, 1e30, math.Inf(1)} {
			list = append(list, t.FloatBits(v), t.FloatBits(-v))
		}
		return append(list, t.FloatBits(math.NaN()))
	}
	lo, _ := t.Limits()
	width := int64(t.Bits)
	for _, v := range []int64{0, 1, 2, 3, 7, 100, width - 1, width, width + 1, lo, lo + 1, 1 << (width - 2), 1<<(width-1) - 1} {
		list = append(list, t.Wrap(uint64(v)), t.Wrap(uint64(-v)))
	}
	return list
}

// Random is an edge value of a type, or any other.
func Random(rng *rand.Rand, t ir.Type) uint64 {
	switch edges := Edges(t); {
	case rng.IntN(2) == 0:
		return edges[rng.IntN(len(edges))]
	case t.IsFloat():
		return t.FloatBits(rng.NormFloat64() * 100)
	}
	return t.Wrap(rng.Uint64() >> (rng.IntN(3) * 28))
}
