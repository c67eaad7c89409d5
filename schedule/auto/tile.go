package auto

import (
	"iter"
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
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
	// mixed says that the copies of interleaved channels are lanes of the one vector, as they are in memory.
	mixed bool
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
	// channels is the axis that a mixed tile has in its vector, or -1.
	channels int
	// atomic says that the axes start with the stage's ranges. Otherwise those have rangePoints.
	atomic      bool
	rangePoints float64
	// ownsBins says that each invocation counts into its own copy of what it writes.
	ownsBins bool
	// prefixes says that it is a running sum along memory, which lowering gives vectors if the tile has none.
	prefixes bool
	// threads is the shape of a workgroup, on a GPU.
	threads [2]int
	// strip, unless it is 0, is the rows of a strip or the columns of a patch.
	strip int64
	// guests are the units that are computed for each of its patches.
	guests []*ir.Unit
	// patched says that it has the patches of a guest, though it has no steps itself.
	patched bool
	// band, if not nil, has the stage as its root or among its units.
	band *band
	member
	guest
	priced
}

// A priced tile has its tally, and the time of the whole stage with it.
type priced struct {
	tile tile
	*tally
	// searched is the cost when its neighbours were last tried.
	cost, searched float64
}

func (m *model) newPlan(s *ir.Stage) *stagePlan {
	p := &stagePlan{stage: s, rangePoints: 1, row: -1, strip: int64(m.pinned[s].Strip), priced: priced{tile: onePoint}}
	order := m.storageOrder(s.Writes[0].Func)
	for i, v := range s.Vars {
		p.axes = append(p.axes, axis{v, m.estimate(m.regionsOf().Stages[s][i])})
	}
	density := func(a axis) int { return slices.Index(order, s.Writes[0].Position(a.v)) }
	slices.SortStableFunc(p.axes, func(a, b axis) int { return density(a) - density(b) })
	// A GPU would be idle with so few histograms, each counted in order.
	p.atomic = (len(s.Vars) == 0 || m.GPU && volume(p.axes) < m.class.processors*m.class.occupancy) && m.isScatter(s)
	if m.GPU {
		m.shapeWorkgroup(p)
	}
	for i, r := range m.rangesOf(s) {
		switch {
		case p.atomic:
			p.axes = slices.Insert(p.axes, i, r)
		case s.Ranges[i].Independent:
			p.axes = append(p.axes, r)
		default:
			p.rangePoints *= float64(r.extent)
		}
	}
	for i, a := range p.axes {
		// One that is far shorter than the one before is a number of planes.
		if i > 0 && a.extent >= minRows && (p.row < 0 || 8*a.extent >= p.axes[p.row].extent) {
			p.row = i
		}
	}
	p.channels = m.channelsOf(p)
	p.prefixes = !m.GPU && p.walksRows() && m.layoutOf(s.Writes[0].Func)[0].stride == 1 && schedule.IsRunningSum(s)
	return p
}

// channelsOf gives the short axis that lies between the neighbours of another in memory, or -1.
func (m *model) channelsOf(p *stagePlan) int {
	w := p.stage.Writes[0]
	return slices.IndexFunc(p.axes[:min(len(p.axes), tiledAxes)], func(a axis) bool {
		return !m.GPU && a.exact && a.extent > 1 && a.extent <= maxChannels && w.Position(a.v) >= 0 && m.layoutOf(w.Func)[w.Position(a.v)].stride == 1
	})
}

// columns is the densest axis but for interleaved channels.
func (p *stagePlan) columns() int {
	if p.channels == 0 && len(p.axes) > 1 {
		return 1
	}
	return 0
}

// axisOf gives the axis of a variable, or -1.
func (p *stagePlan) axisOf(v *ir.Var) int {
	return slices.IndexFunc(p.axes, func(a axis) bool { return a.v == v })
}

// count is the number of tiles along an axis.
func (p *stagePlan) count(axis int) int64 { return p.countWith(p.tile, axis) }

func (p *stagePlan) countWith(t tile, axis int) int64 {
	return (p.axes[axis].extent + t.size(axis) - 1) / t.size(axis)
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
		if t.mixed && a == p.axes[p.channels] {
			return 1
		}
		return int64(t.copies(slices.Index(p.axes, a)))
	}
	return func(yield func([]symbol) bool) {
		for offsets := range product(p.axes, count) {
			point := make([]symbol, len(vars))
			for i := range vars {
				point[i] = counter(variableID(i), 0, 1, alongRanges, 1)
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
			if t.mixed {
				p.mix(t, &point[slices.Index(vars, p.axes[p.channels].v)], &point[slices.Index(vars, p.axes[t.vector].v)])
			}
			if !yield(point) {
				return
			}
		}
	}
}

// variableID is that of the symbol for one of variablesOf a stage.
func variableID(i int) uint64 { return mix(uint64(i), 3) }

// far is the step of a mixed tile's pixels from lane to lane.
const far = 64

// mix makes the lanes step so that only an index in which the channel is densest, and the pixel next, moves by 1.
func (p *stagePlan) mix(t tile, channel, pixel *symbol) {
	*channel = counter(mix(pixel.id, 4), 0, 1, alongLanes, float32(1-far*t.copies(p.channels)))
	pixel.step[alongLanes] = far
}

// width is the number of lanes in a tile's vector.
func (p *stagePlan) width(t tile) int {
	if t.mixed {
		return t.lanes * t.copies(p.channels)
	}
	return t.lanes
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
	n := p.repeats()
	for i := range p.axes {
		n *= float64(p.countWith(t, i))
	}
	return n
}
