// Package auto fills in what a schedule leaves open. Its choices are simple ones
// that are always legal, and keep every stage on the GPU if there is one.
package auto

import (
	"slices"
	"strings"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
)

// Complete returns a schedule for g that keeps all that given, which may be nil,
// has fixed. Only if that is empty does it store pure Funcs for speed; otherwise
// it stores those that a device's limits call for. StorageBuffers is the most that
// a kernel may use, or 0 for any number.
func Complete(g *ir.Graph, given *schedule.Schedule, m schedule.Machine, storageBuffers int) *schedule.Schedule {
	s := spreadHosts(g, given.Clone())
	for _, u := range stored(g, s, storageBuffers) {
		s.Func(schedule.GraphStage{Stage: u.Stages[0]}).ComputeRoot()
	}
	for _, stage := range openStages(g, s) {
		switch st := s.Func(schedule.GraphStage{Stage: stage}); {
		case s.Hosts(stage.Source):
		case m.GPU:
			gpuLoops(st, stage)
		default:
			cpuLoops(st, stage, m)
		}
	}
	return s
}

// Check reports the mistakes in given. Unlike Complete it reads no formulas, so g
// may have mistakes of its own.
func Check(g *ir.Graph, given *schedule.Schedule) error {
	_, err := spreadHosts(g, given.Clone()).Resolve(g)
	return err
}

// openStages lists the stages at the root of whose loops s says nothing.
func openStages(g *ir.Graph, s *schedule.Schedule) (open []*ir.Stage) {
	for _, u := range g.Units {
		for _, stage := range u.Stages {
			if !s.Inlines(g, u) && !s.Nested(u) && !s.HasLoops(stage.Source) {
				open = append(open, stage)
			}
		}
	}
	return open
}

// spreadHosts deals with the open stages at whose loops the user computes a Func.
// They cannot be tiled, so the outermost loop becomes parallel, or a grid if GPU
// threads need one, or stays serial if what is inside allows neither. That is the
// same on every target, so that all accept the same schedules.
func spreadHosts(g *ir.Graph, s *schedule.Schedule) *schedule.Schedule {
	spreads := []func(*schedule.Stage, ...schedule.Var) *schedule.Stage{(*schedule.Stage).Parallel, (*schedule.Stage).GPUBlocks}
	for _, stage := range openStages(g, s) {
		if len(stage.Vars) == 0 || !s.Hosts(stage.Source) {
			continue
		}
		for _, spread := range spreads {
			tried := s.Clone()
			spread(tried.Func(schedule.GraphStage{Stage: stage}), schedule.Loop{Var: stage.Vars[len(stage.Vars)-1]})
			if noWorse(g, tried, s) {
				s = tried
				break
			}
		}
	}
	return s
}

// noWorse reports whether every mistake in the schedule after was there before.
func noWorse(g *ir.Graph, after, before *schedule.Schedule) bool {
	complaints := func(s *schedule.Schedule) []string {
		if _, err := s.Resolve(g); err != nil {
			return strings.Split(err.Error(), "\n")
		}
		return nil
	}
	old := complaints(before)
	return !slices.ContainsFunc(complaints(after), func(c string) bool { return !slices.Contains(old, c) })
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

func gpuLoops(st *schedule.Stage, s *ir.Stage) {
	pure := axes(s)
	// A histogram has no other loops to spread, and one thread would take seconds.
	if len(pure) == 0 && schedule.CheckAtomic(s) == nil {
		st.Atomic()
		for _, r := range s.Ranges {
			pure = append(pure, schedule.Loop{Var: r.Var})
		}
	}
	if len(pure) == 0 {
		st.GPUSingleThread()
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
