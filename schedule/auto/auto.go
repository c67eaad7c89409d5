// Package auto fills in what a schedule leaves open. Its choices are simple ones
// that are always legal, and keep every stage on the GPU if there is one.
package auto

import (
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
)

// Complete returns a schedule for g that keeps all that given, which may be nil,
// has fixed. Only if that is empty does it choose which pure Funcs to store.
func Complete(g *ir.Graph, given *schedule.Schedule, m schedule.Machine) *schedule.Schedule {
	s := given.Clone()
	for _, u := range stored(g, s) {
		s.Func(schedule.GraphStage{Stage: u.Stages[0]}).ComputeRoot()
	}
	for _, u := range g.Units {
		if s.Inlines(g, u) || s.Nested(u) {
			continue
		}
		for _, stage := range u.Stages {
			if s.HasLoops(stage.Source) {
				continue
			}
			if m.GPU {
				gpuLoops(s.Func(schedule.GraphStage{Stage: stage}), stage, s.Hosts(stage.Source))
			} else if !s.Hosts(stage.Source) {
				cpuLoops(s.Func(schedule.GraphStage{Stage: stage}), stage, m)
			}
		}
	}
	return s
}

// axes names a stage's pure loops, the one that is densest in memory first.
func axes(s *ir.Stage) (pure []schedule.Var) {
	vars := slices.Clone(s.Vars)
	slices.SortFunc(vars, func(a, b *ir.Var) int { return s.Writes[0].Position(a) - s.Writes[0].Position(b) })
	for _, v := range vars {
		pure = append(pure, schedule.Loop{Var: v})
	}
	return pure
}

// lanes is how many points fill the given bytes of what s writes. It is 1 if no
// pure variable runs along the rows.
func lanes(s *ir.Stage, bytes int) int {
	w := s.Writes[0]
	if !slices.ContainsFunc(s.Vars, func(v *ir.Var) bool { return w.Position(v) == 0 }) {
		return 1
	}
	return min(bytes/w.Func.Type.Bytes(), 16)
}

// gpuLoops leaves the loops as they are named, if the user computes a Func at one.
func gpuLoops(st *schedule.Stage, s *ir.Stage, keepLoops bool) {
	pure := axes(s)
	if len(pure) == 0 {
		st.GPUSingleThread()
		return
	}
	if keepLoops {
		st.GPUBlocks(schedule.Loop{Var: s.Vars[len(s.Vars)-1]})
		return
	}
	xi, yi := schedule.NewLoop("xi"), schedule.NewLoop("yi")
	st.Reorder(pure...)
	if !s.Update {
		st.Vectorize(pure[0], min(lanes(s, 16), 8))
	}
	if len(pure) == 1 {
		st.GPUSplit(pure[0], xi, 64)
	} else {
		st.GPUTile(pure[0], pure[1], xi, yi, 16, 8).GPUBlocks(pure[2:]...)
	}
}

func cpuLoops(st *schedule.Stage, s *ir.Stage, m schedule.Machine) {
	pure := axes(s)
	if len(pure) == 0 {
		return
	}
	st.Reorder(pure...).Vectorize(pure[0], lanes(s, m.VectorBytes))
	if len(pure) == 1 {
		st.Split(pure[0], pure[0], schedule.NewLoop("xi"), 256).Parallel(pure[0])
	} else {
		st.Parallel(pure[1:]...)
	}
}
