package edges

import (
	"encoding/binary"

	"github.com/lux/lux/buffer"
)

// Bits gives a buffer's elements, dimension 0 fastest, as package ir holds values.
func Bits(b *buffer.Untyped) ([]uint64, error) {
	dense, err := b.Bytes()
	if err != nil {
		return nil, err
	}
	size := b.Type().Bytes()
	values := make([]uint64, b.Len())
	for i := range values {
		var word [8]byte
		copy(word[:], dense[i*size:][:size])
		values[i] = b.Type().Wrap(binary.LittleEndian.Uint64(word[:]))
	}
	return values, nil
}
