package buffer

import (
	"math/rand/v2"
	"testing"
)

func TestResidencyAgreesWithAMapOfElements(t *testing.T) {
	const side = 5
	random := rand.New(rand.NewPCG(3, 3))
	anyInterval := func() interval {
		low := random.IntN(side)
		return interval{low, low + 1 + random.IntN(side-low)}
	}
	for range 300 {
		var r residency
		var want [side * side * side]places
		r.reset(box{{0, side}, {0, side}, {0, side}}, nowhere)
		for range 12 {
			b, to := box{anyInterval(), anyInterval(), anyInterval()}, places(random.IntN(3))
			r.set(b, to)
			for i := range want {
				x, y, z := i%side, i/side%side, i/side/side
				point := box{{x, x + 1}, {y, y + 1}, {z, z + 1}}
				if point.meets(b) {
					want[i] = to
				}
				if found := r.lacking(point, maxReplicas, nil); len(found) != 1 || found[0].places != want[i] {
					t.Fatalf("%v is in %v, want once at %v", point, found, want[i])
				}
			}
		}
	}
}
