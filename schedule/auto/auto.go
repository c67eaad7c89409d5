// Package auto fills in what a schedule leaves open. Its choices are simple ones
// that are always legal, and keep every stage on the GPU if there is one.
package auto

import (
	"slices"
	"strings"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/bounds"
	"github.com/lux/lux/ir/simplify"
	"github.com/lux/lux/schedule"
)

// A Target is what a schedule is completed for.
type Target struct {
	schedule.Machine
	// StorageBuffers is the most that a kernel may use, or 0 for any number.
	StorageBuffers int
	// Known gives what is known of the shapes.
	Known map[*ir.Var]*ir.Expr
	// Compensate keeps long float Sums accurate in the loops that the user gave them, at a price.
	Compensate bool
}

// Complete resolves a schedule for a normalized graph that keeps all that given, which
// may be nil, has fixed. It returns the graph too, as directives may add to that. Only if given
// is empty does it store pure Funcs for speed; otherwise, those that a device's limits call for.
func Complete(g *ir.Graph, given *schedule.Schedule, t Target) (*ir.Graph, *schedule.Resolved, error) {
	g, shapes := g.Specialize(t.Known)
	g, s, err := given.Rewrite(g)
	if err != nil {
		return nil, nil, err
	}
	if t.Compensate {
		g = compensate(g, s)
	}
	p := &planner{Target: t, g: g, s: s, shapes: shapes, simplifier: simplify.New(), lanes: map[*ir.Var]bool{}}
	forSpeed := s.Empty()
	storeForExterns(g, s)
	if err := p.spreadReductions(); err != nil {
		return nil, nil, err
	}
	p.s = spreadHosts(p.g, p.s)
	for _, u := range stored(p.g, p.s, forSpeed, t.StorageBuffers) {
		p.s.Func(schedule.GraphStage{Stage: u.Stages[0]}).ComputeRoot()
	}
	for _, stage := range openStages(p.g, p.s) {
		if !p.s.Hosts(stage.Source) {
			p.loops(stage)
		}
	}
	r, err := p.s.Resolve(p.g)
	return p.g, r, err
}

// A planner completes one schedule.
type planner struct {
	Target
	g          *ir.Graph
	s          *schedule.Schedule
	shapes     *ir.Rewriter
	simplifier *simplify.Simplifier
	// regions, if not nil, are those of g.
	regions *bounds.Regions
	// lanes marks the variables that step through neighbouring terms of a reduction.
	lanes map[*ir.Var]bool
}

// Check reports the mistakes in given. Unlike Complete it reads no formulas, so g may
// have mistakes of its own; but then it cannot check a schedule that rewrites g.
func Check(g *ir.Graph, given *schedule.Schedule) error {
	s := given.Clone()
	if s.Rewrites() {
		return nil
	}
	storeForExterns(g, s)
	_, err := spreadHosts(g, s).Resolve(g)
	return err
}

// storeForExterns stores what Go code reads, unless the user has said otherwise.
func storeForExterns(g *ir.Graph, s *schedule.Schedule) {
	for _, u := range g.Units {
		for _, stage := range u.Stages {
			if stage.Routine == nil {
				continue
			}
			for _, p := range g.Producers(stage) {
				if !s.Mentions(p) {
					s.Func(schedule.GraphStage{Stage: p.Stages[0]}).ComputeRoot()
				}
			}
		}
	}
}

// openStages lists the stages at the root of whose loops s says nothing.
func openStages(g *ir.Graph, s *schedule.Schedule) (open []*ir.Stage) {
	for _, u := range g.Units {
		for _, stage := range u.Stages {
			if !s.Inlines(g, u) && !s.Nested(u) && !s.HasLoops(stage.Source) && stage.Routine == nil && !stage.Undefined {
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
