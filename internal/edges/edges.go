// Package edges lists the values at which operations tend to go wrong.
package edges

import (
	"math"
	"math/rand/v2"

	"github.com/lux/lux/ir"
)

// Of lists the edge values of a type. There are no denormals, which a device may flush.
func Of(t ir.Type) (list []uint64) {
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
	switch list := Of(t); {
	case rng.IntN(2) == 0:
		return list[rng.IntN(len(list))]
	case t.IsFloat():
		return t.FloatBits(rng.NormFloat64() * 100)
	}
	return t.Wrap(rng.Uint64() >> (rng.IntN(3) * 28))
}
