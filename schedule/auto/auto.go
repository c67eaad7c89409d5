// Package auto fills in what a schedule leaves open. An analytic model of each kind of
// machine guides its choices, which are always legal and keep every stage on the GPU if there is one.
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
	// Known gives what is known of the shapes. If it is nil, given is only checked.
	Known map[*ir.Var]*ir.Expr
	// Compensate keeps long float Sums accurate in the loops that the user gave them, at a price.
	Compensate bool
	// Choices override the model's.
	Choices []Choice
}

// A Result is a complete schedule.
type Result struct {
	// Graph has the definitions that directives added.
	Graph    *ir.Graph
	Schedule *schedule.Resolved

	model   *model
	written *ir.Graph
	given   *schedule.Schedule
}

// Complete resolves a schedule for a normalized graph that keeps all that given, which may be nil, has fixed.
func Complete(written *ir.Graph, given *schedule.Schedule, t Target) (*Result, error) {
	// Formulas are rewritten before the shapes are known, so that a directive applies to all shapes or none.
	g, given, err := given.Rearrange(written)
	if err != nil {
		return nil, err
	}
	g, rewrites := rearrange(g, given, t)
	g, shapes := g.Specialize(t.Known)
	g, s, err := given.Rewrite(g)
	if err != nil {
		return nil, err
	}
	if t.Compensate {
		g = compensate(g, s)
	}
	p := &planner{Target: t, g: g, s: s, shapes: shapes, simplifier: simplify.New(), lanes: map[*ir.Var]bool{}, reasons: map[*ir.Unit]string{}, rewrites: rewrites}
	storeForExterns(g, s)
	if err := p.spreadReductions(); err != nil {
		return nil, err
	}
	if err := p.wrapCrowded(); err != nil {
		return nil, err
	}
	p.s = spreadHosts(p.g, p.s)
	r := &Result{Graph: p.g, written: written, given: given}
	if t.Known == nil {
		r.Schedule, err = p.s.Resolve(r.Graph)
		return r, err
	}
	r.model = p.newModel()
	r.model.memoize(given)
	if r.Graph, s, err = r.model.choose(); err != nil {
		return nil, err
	}
	r.Schedule, err = s.ResolveCompleted(r.Graph)
	return r, err
}

// A planner completes one schedule.
type planner struct {
	Target
	g          *ir.Graph
	s          *schedule.Schedule
	shapes     *ir.Rewriter
	simplifier *simplify.Simplifier
	// regions, if not nil, are those of g.
	regions  *bounds.Regions
	analysis *bounds.Analysis
	// lanes marks the variables that step through neighbouring terms of a reduction.
	lanes map[*ir.Var]bool
	// rewrites are the schedules that have changed g, and reasons say why units are where no model put them.
	rewrites []*schedule.Schedule
	reasons  map[*ir.Unit]string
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
			if !s.Inlines(g, u) && isOpen(s, u, stage) {
				open = append(open, stage)
			}
		}
	}
	return open
}

// isOpen reports whether s says nothing of the loops that a stage of u has if it is stored.
func isOpen(s *schedule.Schedule, u *ir.Unit, stage *ir.Stage) bool {
	return !s.Nested(u) && !s.HasLoops(stage.Source) && stage.Routine == nil && !stage.Undefined
}

// spreadHosts deals with the open stages at whose loops the user computes a Func.
// They cannot be tiled, so the outermost loop becomes parallel, or a grid if GPU
// threads need one, or stays serial if what is inside allows neither. That is the
// same on every target, so that all accept the same schedules.
func spreadHosts(g *ir.Graph, s *schedule.Schedule) *schedule.Schedule {
	spreads := []func(*schedule.Stage, ...schedule.Var) *schedule.Stage{(*schedule.Stage).Parallel, (*schedule.Stage).GPUBlocks}
	// Halving the list finds the few that are unlike the others in few tries.
	var spreadAll func(stages []*ir.Stage)
	spreadAll = func(stages []*ir.Stage) {
		for _, spread := range spreads {
			tried := s.Clone()
			for _, stage := range stages {
				spread(tried.Func(schedule.GraphStage{Stage: stage}), schedule.Loop{Var: stage.Vars[len(stage.Vars)-1]})
			}
			if noWorse(g, tried, s) {
				s = tried
				return
			}
			if len(stages) > 1 {
				break // a grid is only for a stage that needs one
			}
		}
		if len(stages) > 1 {
			spreadAll(stages[:len(stages)/2])
			spreadAll(stages[len(stages)/2:])
		}
	}
	if hosts := slices.DeleteFunc(openStages(g, s), func(stage *ir.Stage) bool { return len(stage.Vars) == 0 || !s.Hosts(stage.Source) }); len(hosts) > 0 {
		spreadAll(hosts)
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
