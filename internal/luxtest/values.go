package luxtest

import (
	"encoding/binary"
	"testing"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/gap"
)

// Bits gives a buffer's elements, dimension 0 fastest, as package ir holds values.
func Bits(t testing.TB, b *buffer.Untyped) []uint64 {
	t.Helper()
	values, err := gap.Elements(b)
	if err != nil {
		t.Fatal(err)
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
