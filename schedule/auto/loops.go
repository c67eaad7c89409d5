package auto

import (
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
)

const (
	// scatterSteps is how many tiles of a histogram one invocation takes, so that
	// its workgroup's own copy of the bins is worth making.
	scatterSteps = 8
	// A histogram is spread over cores if it has few enough bins for each to copy, and enough points.
	maxCoreBins, minCorePoints = 1 << 14, 1 << 16
	// piece is the tiles of a one-dimensional stage that a core takes at once.
	piece = 256
)

// isScatter reports whether a stage that has only ranges, such as a histogram, is better made atomic.
func (p *planner) isScatter(s *ir.Stage) bool {
	if len(s.Ranges) == 0 || !scatters(s) || schedule.CheckAtomic(s) != nil || s.Ranges[len(s.Ranges)-1].Independent {
		return false
	}
	return p.GPU || p.terms(s) >= minCorePoints && p.size(p.regionsOf().Funcs[s.Writes[0].Func]) <= maxCoreBins
}

// A looper writes the directives of one plan.
type looper struct {
	*model
	*stagePlan
	st *schedule.Stage
	// loops name the axes, and ranges the loops that have an order.
	loops, ranges []schedule.Var
	// order is loops as they are nested.
	order []schedule.Var
}

// direct adds the directives of p to the schedule.
func (m *model) direct(p *stagePlan) {
	l := looper{model: m, stagePlan: p, st: m.s.Func(schedule.GraphStage{Stage: p.stage})}
	for _, v := range variablesOf(p.stage) {
		if !slices.ContainsFunc(p.axes, func(a axis) bool { return a.v == v }) {
			l.ranges = append(l.ranges, schedule.Loop{Var: v})
		}
	}
	for _, a := range p.axes {
		l.loops = append(l.loops, schedule.Loop{Var: a.v})
	}
	if p.atomic {
		l.st.Atomic()
	}
	order := slices.Clone(l.loops)
	if !m.GPU && len(order) > 2 && p.row > 1 && l.count(0) <= 2 {
		order[0], order[1] = order[1], order[0] // a loop of a step or two is cheaper outside
	}
	l.st.Reorder(order...)
	l.order = order
	l.shape(l.st)
	if p.walksRows() {
		l.st.Unroll(l.ranges[0], depth*map[bool]int{false: 1, true: 2}[m.GPU])
	}
	switch {
	case len(l.loops) == 0 && m.GPU:
		l.st.GPUSingleThread()
	case len(l.loops) == 0:
	case m.GPU:
		l.onGPU()
	default:
		l.onCores()
	}
}

// shape gives a stage, which has the same Vars, the tile.
func (l looper) shape(st *schedule.Stage) {
	for i, v := range l.loops {
		if copies := l.tile.copies(i); copies > 1 {
			st.Unroll(v, copies)
		}
	}
	if l.tile.lanes > 1 {
		st.Vectorize(l.loops[l.tile.vector], l.tile.lanes)
	}
}

// count is the number of tiles along an axis.
func (l looper) count(axis int) int64 {
	return (l.axes[axis].extent + l.tile.size(axis) - 1) / l.tile.size(axis)
}

// hostSteps computes the group's members in each step of the root's ranges.
func (l looper) hostSteps() {
	for _, p := range l.group.members {
		l.s.Func(schedule.GraphStage{Stage: p.stage}).ComputeAt(schedule.GraphStage{Stage: l.stage}, l.ranges[0])
	}
}

func (l looper) onCores() {
	switch {
	case l.inside:
	case l.product(l.stagePlan) != nil:
		l.productOnCores(l.product(l.stagePlan))
	case l.hasMembers() && l.stage.Update:
		l.inPatches()
	case l.hasMembers():
		l.inStrips()
	case len(l.ranges) > 0 && scatters(l.stage) && l.tile.vector == 0 && l.count(0) > 1 && l.stage.Writes[0].Position(l.axes[0].v) == 0:
		// A scan down columns takes a stretch of each row at a time, rather than a vector.
		within := schedule.NewLoop("within")
		l.st.Split(l.loops[0], l.loops[0], within, max(patchWidth/l.tile.lanes, 1)).Reorder(append([]schedule.Var{within}, l.ranges...)...).Parallel(l.loops...)
	case len(l.loops) == 1 && l.rangePoints == 1:
		l.st.Split(l.loops[0], l.loops[0], schedule.NewLoop("within"), piece).Parallel(l.loops[0])
	case l.row < 0:
		l.st.Parallel(l.loops...)
	default:
		l.st.Reorder(l.rowLast()...).Parallel(l.loops[l.row])
	}
}

// rowLast lists the loops with that over rows outermost.
func (l looper) rowLast() []schedule.Var {
	return append(slices.Delete(slices.Clone(l.order), l.row, l.row+1), l.loops[l.row])
}

func (l looper) inStrips() {
	root, row, strip := schedule.GraphStage{Stage: l.stage}, l.loops[l.row], schedule.NewLoop("strip")
	step := l.group.step()
	if l.st.Reorder(l.rowLast()...); step > l.tile.size(l.row) {
		l.st.Split(row, row, schedule.NewLoop("within"), int(step/l.tile.size(l.row)))
	}
	l.st.Split(row, strip, row, int(max(l.group.strip/step, 1))).Parallel(strip)
	for _, p := range l.group.members {
		l.s.Func(schedule.GraphStage{Stage: p.stage}).StoreAt(root, strip).ComputeAt(root, row)
	}
}

func (l looper) inPatches() {
	across, row, xi, yi := l.loops[l.tile.vector], l.loops[l.row], schedule.NewLoop("xi"), schedule.NewLoop("yi")
	l.st.Split(across, across, xi, int(max(patchWidth/l.tile.size(l.tile.vector), 1))).Split(row, row, yi, int(patchHeight/l.tile.size(l.row)))
	l.st.Reorder(slices.Concat([]schedule.Var{xi, yi}, l.ranges, l.loops)...).Parallel(l.loops...)
	l.hostSteps()
}

// onGPU gives invocations the first two axes that are long enough. Each runs through those before them.
func (l looper) onGPU() {
	var long []int
	for i := range l.axes {
		if l.count(i) >= int64(l.class.threads[1]) && !l.isStepped(i) {
			long = append(long, i)
		}
	}
	if len(long) == 0 || long[0] > 0 && l.count(0) > maxChannels || l.axes[0].most > plainTerms && long[0] > 0 {
		long = append([]int{0}, long...)
	}
	x, xi, yi, size := l.loops[long[0]], schedule.NewLoop("xi"), schedule.NewLoop("yi"), l.threads
	if l.atomic {
		last, step := l.loops[len(l.loops)-1], schedule.NewLoop("step")
		l.st.Split(last, last, step, scatterSteps).Reorder(append([]schedule.Var{step}, l.loops...)...)
		size[0] = max(size[0], 32)
	}
	var bands []schedule.Var
	if l.band != nil && l.band.root == l.stagePlan {
		bands = append(bands, l.cutBands())
	}
	threads := []schedule.Var{xi}
	if len(long) == 1 {
		l.st.Split(x, x, xi, size[0]*size[1])
	} else {
		threads = append(threads, yi)
		l.st.Split(x, x, xi, size[0]).Split(l.loops[long[1]], l.loops[long[1]], yi, size[1])
	}
	blocks := l.loops[long[0]:]
	l.st.Reorder(slices.Concat(threads, blocks, bands)...).GPUThreads(threads...).GPUBlocks(blocks...)
	if l.hasMembers() {
		l.st.Reorder(slices.Concat(l.loops[:long[0]], threads, blocks, l.ranges)...)
		l.hostSteps()
	} else if u := l.product(l.stagePlan); u != nil {
		l.sumAt(u, append(slices.Clone(l.loops[:long[0]]), xi)[0])
	}
}
