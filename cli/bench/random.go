package bench

import (
	"fmt"
	"hash/crc32"
	"math/rand/v2"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
)

// Random makes float32 arrays of values from -1 to 1, with the extents that are
// listed under each input's name, whatever the size. It suits a Fixed workload.
func Random(extents map[string][]int) InputFunc {
	return func(in lux.BufferInfo, _ Size) (*buffer.Untyped, error) {
		shape, ok := extents[in.Name]
		if !ok {
			return nil, fmt.Errorf("bench.Random has no extents for the input %s", in.Name)
		}
		b, err := buffer.New[float32](shape...)
		if err != nil {
			return nil, err
		}
		random := rand.New(rand.NewPCG(1, uint64(crc32.ChecksumIEEE([]byte(in.Name)))))
		return b.Untyped(), b.FillFunc(func([]int) float32 { return 2*random.Float32() - 1 })
	}
}
