package auto

import (
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
)

const (
	// scatterSteps is how many points of a histogram one invocation takes, so that
	// its workgroup's own copy of the bins is worth making.
	scatterSteps = 16
	// A histogram is spread over cores if it has few enough bins for each to copy, and enough points.
	maxCoreBins, minCorePoints = 1 << 14, 1 << 16
)

// loops gives an open stage its default loops.
func (p *planner) loops(s *ir.Stage) {
	st, axes := p.s.Func(schedule.GraphStage{Stage: s}), p.axes(s)
	switch {
	case len(axes) == 0 && p.isScatter(s):
		scatterLoops(st.Atomic(), s, p.GPU)
	case len(axes) == 0 && p.GPU:
		st.GPUSingleThread()
	case len(axes) == 0:
	case p.GPU:
		if st.Reorder(axes...); !s.Update {
			st.Vectorize(axes[0], min(p.width(s, 16), 8))
		}
		gpuGrid(st, axes)
	default:
		cpuGrid(st.Reorder(axes...).Vectorize(axes[0], p.width(s, p.VectorBytes)), axes, 256)
	}
}

// axes names a stage's loops that have no order, the one that is densest in memory first.
func (p *planner) axes(s *ir.Stage) (axes []schedule.Var) {
	rank := func(v *ir.Var) int {
		if p.lanes[v] {
			return -1
		}
		return s.Writes[0].Position(v)
	}
	vars := slices.SortedStableFunc(slices.Values(s.Vars), func(a, b *ir.Var) int { return rank(a) - rank(b) })
	for _, r := range s.Ranges {
		if r.Independent {
			vars = append(vars, r.Var)
		}
	}
	return loopsOf(vars)
}

func loopsOf(vars []*ir.Var) (loops []schedule.Var) {
	for _, v := range vars {
		loops = append(loops, schedule.Loop{Var: v})
	}
	return loops
}

// width is how many points fill the given bytes of what s writes. It is 1 if no
// pure variable runs along the rows.
func (p *planner) width(s *ir.Stage, bytes int) int {
	w := s.Writes[0]
	if !slices.ContainsFunc(s.Vars, func(v *ir.Var) bool { return w.Position(v) == 0 || p.lanes[v] }) {
		return 1
	}
	return min(bytes/w.Func.Type.Bytes(), 16)
}

func gpuGrid(st *schedule.Stage, axes []schedule.Var) {
	xi, yi := schedule.NewLoop("xi"), schedule.NewLoop("yi")
	if len(axes) == 1 {
		st.GPUSplit(axes[0], xi, 64)
	} else {
		st.GPUTile(axes[0], axes[1], xi, yi, 16, 8).GPUBlocks(axes[2:]...)
	}
}

// cpuGrid gives cores whole rows, or else pieces of the one row.
func cpuGrid(st *schedule.Stage, axes []schedule.Var, piece int) {
	if len(axes) == 1 {
		st.Split(axes[0], axes[0], schedule.NewLoop("xi"), piece).Parallel(axes[0])
	} else {
		st.Parallel(axes[1:]...)
	}
}

// isScatter reports whether a stage that has only ranges, such as a histogram, is better made atomic.
func (p *planner) isScatter(s *ir.Stage) bool {
	if len(s.Ranges) == 0 || !scatters(s) || schedule.CheckAtomic(s) != nil {
		return false
	}
	return p.GPU || p.terms(s) >= minCorePoints && p.size(p.regionsOf().Funcs[s.Writes[0].Func]) <= maxCoreBins
}

func scatterLoops(st *schedule.Stage, s *ir.Stage, gpu bool) {
	var axes []schedule.Var
	for _, r := range s.Ranges {
		axes = append(axes, schedule.Loop{Var: r.Var})
	}
	if !gpu {
		cpuGrid(st, axes, minCorePoints/16)
		return
	}
	last, step := axes[len(axes)-1], schedule.NewLoop("step")
	st.Split(last, last, step, scatterSteps).Reorder(append([]schedule.Var{step}, axes...)...)
	gpuGrid(st, axes)
}
