package auto

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/lux/lux/ir"
)

const (
	// tiledAxes is how many of a stage's densest axes a tile may span.
	tiledAxes = 4
	// maxChannels is the longest axis that is unrolled whole, and minRows the shortest that is cut into strips.
	maxChannels, minRows = 4, 16
	// maxTrips keeps a tile's inlined loops well under any device's cap on them.
	maxTrips = 30000
)

// A tile is the points that one step of a stage's loops computes together.
type tile struct {
	// vector is the axis that has lanes.
	vector, lanes int
	unroll        [tiledAxes]int
}

var onePoint = tile{lanes: 1, unroll: [tiledAxes]int{1, 1, 1, 1}}

func (t tile) copies(axis int) int {
	if axis >= tiledAxes {
		return 1
	}
	return t.unroll[axis]
}

// woven is how many copies lie between neighbouring lanes, so that their stores can be interleaved.
func (t tile) woven() int {
	n := 1
	for _, copies := range t.unroll[:t.vector+1] {
		n *= copies
	}
	return n
}

// size is the number of points along an axis.
func (t tile) size(axis int) int64 {
	if axis == t.vector {
		return int64(t.copies(axis) * t.lanes)
	}
	return int64(t.copies(axis))
}

// A stagePlan is the model's choices for one stage that has loops.
type stagePlan struct {
	stage *ir.Stage
	// axes are the loops that have no order, densest first. Row is the one that strips advance by, or -1.
	axes []axis
	row  int
	// atomic says that the axes are the stage's ranges. Otherwise those have rangePoints.
	atomic      bool
	rangePoints float64
	// threads is the shape of a workgroup, on a GPU.
	threads [2]int
	// band, if not nil, has the stage as its root or among its units.
	band *band
	member
	priced
}

// A priced tile has its tally, and the time of the whole stage with it.
type priced struct {
	tile tile
	*tally
	cost float64
}

func (m *model) newPlan(s *ir.Stage) *stagePlan {
	p := &stagePlan{stage: s, rangePoints: 1, row: -1, priced: priced{tile: onePoint}}
	if m.GPU {
		p.threads = cmp.Or(m.pinned[s].Threads, m.class.threads)
	}
	order := m.storageOrder(s.Writes[0].Func)
	for i, v := range s.Vars {
		p.axes = append(p.axes, axis{v, m.estimate(m.regionsOf().Stages[s][i])})
	}
	density := func(a axis) int { return slices.Index(order, s.Writes[0].Position(a.v)) }
	slices.SortStableFunc(p.axes, func(a, b axis) int { return density(a) - density(b) })
	p.atomic = len(s.Vars) == 0 && m.isScatter(s)
	for i, r := range m.rangesOf(s) {
		if p.atomic || s.Ranges[i].Independent {
			p.axes = append(p.axes, r)
		} else {
			p.rangePoints *= float64(r.extent)
		}
	}
	for i, a := range p.axes {
		if i > 0 && a.extent >= minRows {
			p.row = i
		}
	}
	return p
}

// walksRows reports whether p is a scan whose steps are neighbours in memory.
func (p *stagePlan) walksRows() bool {
	return !p.atomic && len(p.stage.Ranges) == 1 && p.rangePoints >= minRows && p.stage.Writes[0].Position(p.stage.Ranges[0].Var) == 0
}

// points yields, for each point of a tile, the symbols of the stage's variables. A vector that is one register is one point.
func (p *stagePlan) points(t tile, scalarLanes bool) iter.Seq[[]symbol] {
	vars := variablesOf(p.stage)
	count := func(a axis) int64 {
		if scalarLanes {
			return t.size(slices.Index(p.axes, a))
		}
		return int64(t.copies(slices.Index(p.axes, a)))
	}
	return func(yield func([]symbol) bool) {
		for offsets := range product(p.axes, count) {
			point := make([]symbol, len(vars))
			for i := range vars {
				point[i] = counter(mix(uint64(i), 3), 0, 1, alongRanges, 1)
			}
			for i, a := range p.axes {
				at, step := slices.Index(vars, a.v), float32(1)
				if i == t.vector && !scalarLanes {
					step = float32(count(a))
				}
				if point[at] = counter(point[at].id, a.min+offsets[i], count(a), p.direction(i, t), step); a.exact && a.extent == count(a) {
					point[at] = symbol{off: a.min + offsets[i]}
				}
			}
			if !yield(point) {
				return
			}
		}
	}
}

func (p *stagePlan) direction(axis int, t tile) direction {
	switch {
	case p.isStepped(axis):
		return alongRanges
	case axis == t.vector:
		return alongLanes
	case axis == p.row:
		return alongRows
	}
	return alongOthers
}

func (p *stagePlan) tiles(t tile) float64 {
	n := 1.0
	for i, a := range p.axes {
		n *= math.Ceil(float64(a.extent) / float64(t.size(i)))
	}
	return n
}

// price gives the time of a whole stage with a tile. That may be taken for infinite if it is over limit.
func (m *model) price(p *stagePlan, t tile, limit float64) priced {
	tally := m.try(p, t, limit*m.class.processors/p.tiles(t))
	return priced{t, tally, m.timeOf(p, t, tally)}
}

func (m *model) timeOf(p *stagePlan, t tile, tally *tally) float64 {
	c, tiles := &m.class, p.tiles(t)
	whole := !slices.ContainsFunc(p.axes, func(a axis) bool {
		size := t.size(slices.Index(p.axes, a))
		return size > 1 && (!a.exact || a.extent%size != 0)
	})
	if tally == nil || m.GPU && t != onePoint && tally.loopTrips(t, whole) > maxTrips {
		return math.Inf(1)
	}
	each := max(tally.time+c.tile, c.latency*max(tally.chain, 1)*p.rangePoints)
	each *= (1 + tally.nodes/c.code) * (1 + 2*max(tally.accumulators/c.registers-1, 0)) * m.tailFactor(p, t)
	return tiles*each/min(c.processors, max(tiles/c.occupancy, 1))*p.recomputed() + c.compile*tally.nodes + m.moving(p, t, tally, tiles)
}

// loopTrips counts the iterations of a tile's inlined loops. Lanes share theirs, unless a tail runs them one by one.
func (tally *tally) loopTrips(t tile, whole bool) float64 {
	if whole {
		return tally.trips / float64(t.lanes)
	}
	return 3 * tally.trips
}

// tailFactor allows for the points of an update that a core computes one lane at a time.
func (m *model) tailFactor(p *stagePlan, t tile) float64 {
	if m.GPU || !p.stage.Update || len(p.axes) == 0 {
		return 1
	}
	extent := p.axes[t.vector].extent
	return 1 + float64(extent%t.size(t.vector))/float64(extent)*float64(t.lanes)/2
}

// moving is the time that a stage takes to start, and to move what it reads and writes outside its group.
func (m *model) moving(p *stagePlan, t tile, tally *tally, tiles float64) (time float64) {
	for _, r := range tally.reaches {
		if size := m.bytesOf(r.f); !m.fused[r.f] {
			time += m.class.traffic(min(size, r.loads*tiles*float64(max(t.lanes*r.f.Type.Bytes(), 16))), size)
		}
	}
	if p.inside && !m.GPU {
		return time
	}
	for _, w := range p.stage.Writes {
		size := m.bytesOf(w.Func)
		time += m.class.traffic(1.5*min(size, volume(p.axes)*p.rangePoints*float64(w.Func.Type.Bytes())), size/p.launches())
	}
	return time + m.class.launch*p.launches()
}
