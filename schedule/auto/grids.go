package auto

import (
	"slices"

	"github.com/lux/lux/schedule"
)

// scatterSteps is how many tiles of a histogram one invocation takes, so that
// its workgroup's own copy of the bins is worth making.
const scatterSteps = 8

// threadAxes gives the first one or two axes that are long enough for invocations. Each runs through those before them.
func (m *model) threadAxes(p *stagePlan, t tile) (long []int) {
	for i := range p.axes {
		if p.countWith(t, i) >= int64(m.class.threads[1]) && !p.isStepped(i) {
			long = append(long, i)
		}
	}
	if len(long) == 0 || long[0] > 0 && (p.countWith(t, 0) > maxChannels || p.axes[0].most > plainTerms) {
		long = append([]int{0}, long...)
	}
	return long[:min(len(long), 2)]
}

func (l *looper) onGPU() {
	long := l.threadAxes(l.stagePlan, l.tile)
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
