package plan

import (
	"math/rand/v2"
	"testing"
)

func TestLiveTenantsNeverShareBytes(t *testing.T) {
	const limit = 40
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		tenants := make([]tenant, random.IntN(12))
		for i := range tenants {
			first := random.IntN(10)
			tenants[i] = tenant{bytes: 1 + random.IntN(50), first: first, last: first + random.IntN(4)}
		}
		chunks := planArena(tenants, limit)
		largest := make([]int, len(chunks))
		for i, a := range tenants {
			largest[a.at.chunk] = max(largest[a.at.chunk], a.bytes)
			if end := a.at.offset + a.bytes; end > chunks[a.at.chunk] || end > max(limit, largest[a.at.chunk]) {
				t.Fatalf("%+v does not fit %v", a, chunks)
			}
			for _, b := range tenants[:i] {
				if a.at.chunk == b.at.chunk && a.first <= b.last && b.first <= a.last &&
					a.at.offset < b.at.offset+b.bytes && b.at.offset < a.at.offset+a.bytes {
					t.Fatalf("%+v overlaps %+v", a, b)
				}
			}
		}
	}
}
