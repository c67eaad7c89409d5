package auto

import (
	"cmp"
	"iter"
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
)

// scatterSteps is how many tiles of a histogram one invocation takes, so that
// its workgroup's own copy of the bins is worth making; ownSteps is for a copy of its own.
const scatterSteps, ownSteps = 8, 128

// tilesEach is how many one invocation takes in turn.
func (p *stagePlan) tilesEach() float64 {
	switch {
	case p.ownsBins:
		return ownSteps
	case p.atomic:
		return scatterSteps
	}
	return 1
}

// shapeWorkgroup gives p its threads. Where it has one, lowering gathers them.
func (m *model) shapeWorkgroup(p *stagePlan) {
	w, threads := p.stage.Writes[0], m.class.threads
	// Other atomics may be loops, too many of which would pass the device's cap.
	counts := len(p.stage.Writes) == 1 && w.Value.Op == ir.OpAdd && w.Func.Type.IsInteger() && w.Func.Type.Bits == 32
	p.ownsBins = m.class.gangs && p.atomic && counts && m.size(m.regionsOf().Funcs[w.Func]) <= schedule.MaxOwnBins
	if p.ownsBins || m.class.gangs && !p.atomic {
		threads = [2]int{1, 1}
	}
	p.threads = cmp.Or(m.pinned[p.stage].Threads, threads)
}

// threadAxes gives the first one or two axes that are long enough for invocations. Each runs through those before them.
func (m *model) threadAxes(p *stagePlan, t tile) (long []int) {
	for i := range p.axes {
		if p.countWith(t, i) >= int64(m.class.threads[1]) && !p.isStepped(i) {
			long = append(long, i)
		}
	}
	if len(p.axes) == 0 {
		return nil
	}
	if len(long) == 0 || long[0] > 0 && (p.countWith(t, 0) > maxChannels || p.axes[0].most > plainTerms) {
		long = append([]int{0}, long...)
	}
	return long[:min(len(long), 2)]
}

// threadsOf yields each of those axes with the invocations that a workgroup has along it.
func (m *model) threadsOf(p *stagePlan, t tile) iter.Seq2[int, float64] {
	return func(yield func(int, float64) bool) {
		switch axes := m.threadAxes(p, t); len(axes) {
		case 1:
			yield(axes[0], float64(p.threads[0]*p.threads[1]))
		case 2:
			_ = yield(axes[0], float64(p.threads[0])) && yield(axes[1], float64(p.threads[1]))
		}
	}
}

func (l *looper) onGPU() {
	long := l.threadAxes(l.stagePlan, l.tile)
	x, xi, yi, size := l.loops[long[0]], schedule.NewLoop("xi"), schedule.NewLoop("yi"), l.threads
	if l.atomic {
		last, step := l.loops[len(l.stage.Ranges)-1], schedule.NewLoop("step")
		l.st.Split(last, last, step, int(l.tilesEach())).Reorder(append([]schedule.Var{step}, l.loops...)...)
		if !l.ownsBins {
			size[0] = max(size[0], 32)
		}
	}
	var bands []schedule.Var
	if l.band != nil && l.band.root == l.stagePlan {
		bands = append(bands, l.cutBands())
	}
	threads := []schedule.Var{xi}
	if len(long) == 1 || size[1] == 1 {
		l.st.Split(x, x, xi, size[0]*size[1])
	} else {
		threads = append(threads, yi)
		l.st.Split(x, x, xi, size[0]).Split(l.loops[long[1]], l.loops[long[1]], yi, size[1])
	}
	blocks := l.loops[long[0]:]
	l.st.Reorder(slices.Concat(threads, blocks, bands)...).GPUThreads(threads...).GPUBlocks(blocks...)
	if long[0] == 0 {
		l.innermost = xi
	}
	if l.hasMembers() {
		l.st.Reorder(slices.Concat(l.loops[:long[0]], threads, blocks, l.ranges)...)
		for _, p := range l.group.members {
			l.s.Func(p.definition()).ComputeAt(l.definition(), l.ranges[0])
		}
	}
}
