package auto

import (
	"math"
	"math/bits"
	"slices"
)

// price gives the time of a whole stage with a tile. That may be taken for infinite if it is over limit.
func (m *model) price(p *stagePlan, t tile, limit float64) priced {
	tally := m.try(p, t, limit*m.class.processors/p.tiles(t))
	return priced{tile: t, tally: tally, cost: m.timeOf(p, t, tally)}
}

func (m *model) timeOf(p *stagePlan, t tile, tally *tally) float64 {
	c, tiles := &m.class, p.tiles(t)
	whole := !slices.ContainsFunc(p.axes, func(a axis) bool {
		size := t.size(slices.Index(p.axes, a))
		return size > 1 && (!a.exact || a.extent%size != 0)
	})
	if tally == nil || m.GPU && t != onePoint && tally.loopTrips(t, whole)*p.tilesEach() > maxTrips {
		return math.Inf(1)
	}
	each := tally.time + c.tile
	if p.prefixes && t == onePoint {
		const doublings = 10 // operations for each vector
		each = (tally.time+doublings*c.op*p.rangePoints)*float64(p.stage.Writes[0].Func.Type.Bytes())/float64(m.VectorBytes) + c.tile
	} else if !p.scansColumns(t) || m.GPU { // in which a core's neighbouring tiles fill the wait
		each = max(each, c.latency*max(tally.chain, 1)*p.rangePoints)
	}
	each *= (1 + max(tally.nodes-c.freeCode, tally.nodes/8)/c.code) * (1 + 2*max(tally.accumulators/c.registers-1, 0)) * m.tailFactor(p, t)
	// A tile that leaves a mosaic's phase open pays for every phase of whatever it goes on to inline.
	each *= 1 + 0.15*float64(bits.OnesCount8(tally.phases))
	return tiles*each/min(c.processors, max(tiles/c.occupancy, 1))*p.recomputed() + m.compiling(tally.nodes, tiles*float64(t.points())) + m.moving(p, t, tally, tiles)
}

// loopTrips counts the iterations of a tile's inlined loops. Lanes share theirs, unless a tail runs them one by one.
func (tally *tally) loopTrips(t tile, whole bool) float64 {
	if whole {
		return tally.trips / float64(t.lanes)
	}
	return 3 * tally.trips
}

// tailFactor allows for the points of an update that a core computes one lane at a time,
// and for the invocations that a GPU runs past the end.
func (m *model) tailFactor(p *stagePlan, t tile) float64 {
	if m.GPU {
		factor := 1.0
		for axis, threads := range m.threadsOf(p, t) {
			tiles := float64(p.countWith(t, axis))
			factor *= math.Ceil(tiles/threads) * threads / tiles
		}
		return factor
	}
	if !p.stage.Update || len(p.axes) == 0 {
		return 1
	}
	extent := p.axes[t.vector].extent
	return 1 + float64(extent%t.size(t.vector))/float64(extent)*float64(t.lanes)/2
}

// streamFactor allows for the planes that a core updates at once, which compete for
// its cache, and for the order in which a software device goes through memory.
func (m *model) streamFactor(p *stagePlan, t tile) float64 {
	if m.GPU {
		return m.hopFactor(p, t)
	}
	planes := 1
	for i, a := range p.axes {
		if p.stage.Update && i != p.channels && a.most <= maxChannels {
			planes *= t.copies(i)
		}
	}
	return 1 + 0.1*float64(planes-1)
}

// hopFactor allows for the accesses that a software device's core does not foresee: those of lanes
// that are more than a cache line apart, and those to many rows at once.
func (m *model) hopFactor(p *stagePlan, t tile) float64 {
	if !m.class.gangs || len(p.axes) == 0 {
		return 1
	}
	const lineBytes = 64
	first := m.threadAxes(p, t)[0]
	across, rows := float64(t.size(first))*volume(p.axes[:first]), 1.0
	for i := first + 1; i < len(p.axes); i++ {
		rows *= float64(t.size(i))
	}
	lines := across * float64(p.stage.Writes[0].Func.Type.Bytes()) / lineBytes
	if p.scansColumns(t) {
		return 1 + max(lines, 1/lines)/2
	}
	return 1 + 0.5*min(max(lines-1, 0), 4) + (rows-1)*0.06
}

// borderShare is the part of p's tiles that run the code for its edges.
func (m *model) borderShare(p *stagePlan, t tile) float64 {
	if len(p.axes) == 0 {
		return 0
	}
	if !m.GPU {
		return min(2*float64(t.size(t.vector))/float64(p.axes[t.vector].whole), 1)
	}
	inner := 1.0
	for axis, threads := range m.threadsOf(p, t) {
		inner *= max(1-2*threads/float64(p.countWith(t, axis)), 0)
	}
	return 1 - inner
}

// fetching is the time to bring from memory what loads of so many bytes read.
func (m *model) fetching(r *reach, bytes float64) float64 {
	size := m.bytesAtOnce(r.f)
	time := m.class.traffic(min(bytes, m.bytesOf(r.f)), size)
	if !m.GPU && size > m.class.cacheBytes && r.planes(m.layoutOf(r.f)) > manyPlanes {
		return 3 * time
	}
	return time
}

// manyPlanes is more streams of memory than a core foresees.
const manyPlanes = 16

// moving is the time that a stage takes to start, and to move what it reads and writes outside its group.
func (m *model) moving(p *stagePlan, t tile, tally *tally, tiles float64) (time float64) {
	for _, r := range tally.reaches {
		if !m.fused[r.f] {
			time += m.fetching(r, r.loads*tiles*float64(max(p.width(t)*r.f.Type.Bytes(), 16)))
		}
	}
	switch time *= m.streamFactor(p, t); {
	case p.visitBytes > nearBytes:
		return time + 2*p.visits*p.visitBytes*m.class.cachedByte
	case p.isNested() && !m.GPU:
		return time
	}
	for _, w := range p.stage.Writes {
		size := m.bytesOf(w.Func)
		time += m.streamFactor(p, t) * m.class.traffic(1.5*min(size, volume(p.axes)*p.rangePoints*float64(w.Func.Type.Bytes())), m.bytesAtOnce(w.Func)/p.launches())
	}
	return time + m.class.launch*p.launches()
}
