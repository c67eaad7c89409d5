package plan

import (
	"hash/maphash"
	"math"
	"sync/atomic"
	"time"
)

// briefTime is the longest that a call may be expected to keep Go's scheduler and collector waiting.
const briefTime = 2 * chunkTime

// A pace is the time of one iteration of a host task in its last run. It holds only for the same
// scalars, since one may be the length of a loop. Their hash shares the word, as runs may be concurrent.
type pace struct{ word atomic.Uint64 }

var paceSeed = maphash.MakeSeed()

func scalarsKey(args []byte) uint32 { return uint32(maphash.Bytes(paceSeed, args)) }

func (p *pace) set(key uint32, took time.Duration, iterations int64) {
	p.word.Store(uint64(key)<<32 | uint64(min(int64(took)/iterations+1, math.MaxUint32)))
}

// isBrief reports whether so many iterations are known to take under briefTime.
func (p *pace) isBrief(key uint32, iterations int64) bool {
	word := p.word.Load()
	each := int64(uint32(word))
	return uint32(word>>32) == key && each > 0 && iterations <= int64(briefTime)/each
}
