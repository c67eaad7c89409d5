package conformance

import (
	"math/bits"

	"github.com/lux/lux"
	"github.com/lux/lux/ir"
)

// threefry is the generator as its authors lay it out.
func threefry(rounds int, key, counter [2]uint32) [2]uint32 {
	keys := [3]uint32{key[0], key[1], key[0] ^ key[1] ^ 0x1BD11BDA}
	a, b := counter[0]+keys[0], counter[1]+keys[1]
	for round := 1; round <= rounds; round++ {
		a += b
		b = bits.RotateLeft32(b, [8]int{13, 15, 26, 6, 17, 29, 16, 24}[(round-1)%8]) ^ a
		if round%4 == 0 {
			a, b = a+keys[round/4%3], b+keys[(round/4+1)%3]+uint32(round/4)
		}
	}
	return [2]uint32{a, b}
}

func randomNumbers() []suite {
	c := newConversions[uint32]()
	c.narrow.params = c.narrow.params[:4]
	c.wide.params = c.narrow.params
	seed, at := c.narrow.p, []lux.Value[int32]{lux.Cast[int32](c.narrow.a), x, lux.I(-2)}
	c.wide.define("Threefry", lux.Random[uint64](lux.K[uint32](5), at[0], lux.I(-1)), func(a, _ uint64) uint64 {
		words := threefry(13, [2]uint32{5, 2}, [2]uint32{uint32(a), 1<<32 - 1})
		return uint64(words[0])<<32 | uint64(words[1])
	})
	c.narrow.define("no coordinates", lux.Random[uint32](c.narrow.a), func(a, _ uint64) uint64 {
		return ir.Uint32.Wrap(uint64(threefry(13, [2]uint32{uint32(a), 0}, [2]uint32{})[0]))
	})
	record(c, "Random", lux.Random[int8](seed, at...), 0)
	record(c, "Random", lux.Random[uint16](seed, at...), 0)
	record(c, "Random", lux.Random[int64](seed, at...), 0)
	record(c, "Random", lux.Random[float32](seed, at...), 0)
	record(c, "Random", lux.Random[float64](seed, at...), 0)
	record(c, "Random", lux.Random[lux.Float16](seed, at...), 0)
	record(c, "Random", lux.Random[lux.BFloat16](seed, at...), 0)
	return c.suites()
}
