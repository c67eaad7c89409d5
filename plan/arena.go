package plan

import (
	"cmp"
	"slices"
)

// A tenant is a Temp that needs room in an arena from one moment to another, inclusive.
type tenant struct {
	slot        int
	bytes       int
	first, last int
	at          arenaSpot
}

// An arenaSpot is a place in one of an arena's chunks.
type arenaSpot struct{ chunk, offset int }

// planArena places the tenants, so that those alive at the same time share no byte,
// and gives the size of each chunk. Only a tenant larger than limit exceeds it.
func planArena(tenants []tenant, limit int) (chunks []int) {
	slices.SortStableFunc(tenants, func(a, b tenant) int { return cmp.Compare(b.bytes, a.bytes) })
	for i := range tenants {
		t := &tenants[i]
		for t.at.chunk = 0; t.at.chunk < len(chunks); t.at.chunk++ {
			t.at.offset = lowestGap(tenants[:i], t)
			if t.at.offset+t.bytes <= max(limit, chunks[t.at.chunk]) {
				break
			}
		}
		if t.at.chunk == len(chunks) {
			t.at.offset, chunks = 0, append(chunks, 0)
		}
		chunks[t.at.chunk] = max(chunks[t.at.chunk], t.at.offset+t.bytes)
	}
	return chunks
}

// lowestGap gives the first offset in t's chunk at which it fits among the placed tenants.
func lowestGap(placed []tenant, t *tenant) int {
	var neighbours []tenant
	for _, other := range placed {
		if other.at.chunk == t.at.chunk && other.first <= t.last && t.first <= other.last {
			neighbours = append(neighbours, other)
		}
	}
	slices.SortFunc(neighbours, func(a, b tenant) int { return cmp.Compare(a.at.offset, b.at.offset) })
	offset := 0
	for _, other := range neighbours {
		if offset+t.bytes <= other.at.offset {
			break
		}
		offset = max(offset, other.at.offset+other.bytes)
	}
	return offset
}

func padTo(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }
