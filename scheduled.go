package lux

import (
	"errors"
	"maps"

	"github.com/lux/lux/internal/lower"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/simplify"
	"github.com/lux/lux/schedule"
	"github.com/lux/lux/schedule/auto"
)

// A scheduled algorithm is one that is ready to be lowered for any shapes.
type scheduled struct {
	graph   *ir.Graph
	given   *schedule.Schedule
	target  target
	observe func(string, ir.Stmt) error
	// choices override the model's. In a case they are dropped if they name stages that it lacks.
	choices []auto.Choice
	isCase  bool
}

func (s scheduled) choosing(choices []auto.Choice) scheduled {
	s.choices = choices
	return s
}

// with is s for one of its schedule's cases.
func (s scheduled) with(g *ir.Graph, given *schedule.Schedule) scheduled {
	s.graph, s.given, s.isCase = g, given, true
	return s
}

// check reports the mistakes that no shapes would mend.
func (s scheduled) check() error {
	_, unbounded := lower.Lower(lower.Config{Graph: s.graph})
	return errors.Join(unbounded, s.checkSchedule())
}

func (s scheduled) checkSchedule() error {
	_, err := s.complete(nil, false)
	if err != nil {
		return err // the cases would repeat it
	}
	cases, err := s.given.Cases(s.graph)
	for _, c := range cases {
		err = errors.Join(err, s.with(s.graph, c.Schedule).checkSchedule())
	}
	return err
}

func (s scheduled) complete(known map[*ir.Var]*ir.Expr, compensate bool) (*auto.Result, error) {
	t := auto.Target{Machine: s.target.machine(), StorageBuffers: s.target.storageBuffers(), Known: known, Compensate: compensate, Choices: s.choices}
	if t.StorageBuffers > 0 && len(s.graph.Reports()) > 0 {
		t.StorageBuffers-- // for their log
	}
	r, err := auto.Complete(s.graph, s.given, t)
	if errors.Is(err, auto.ErrForeignChoice) && (s.isCase || compensate) {
		return s.choosing(nil).complete(known, compensate)
	}
	return r, err
}

// lower gives the body of a plan for what is known of the shapes. The checks of
// the algorithm as it was written come first, so that no schedule lets more through.
func (s scheduled) lower(known map[*ir.Var]*ir.Expr, checksOnly bool) (ir.Stmt, error) {
	checks, err := lower.Lower(lower.Config{Graph: s.graph, Known: known})
	cases, _ := s.given.Cases(s.graph)
	if err != nil || checksOnly && len(cases) == 0 && !s.given.Rewrites() {
		return checks, err
	}
	body, err := s.lowerCases(cases, known, checksOnly)
	return ir.Seq(checks, body), err
}

// lowerCases branches to the first of the cases that holds, and otherwise to s's own schedule.
func (s scheduled) lowerCases(cases []schedule.Case, known map[*ir.Var]*ir.Expr, checksOnly bool) (ir.Stmt, error) {
	if len(cases) == 0 {
		return s.lowerUsual(known, checksOnly)
	}
	_, shapes := s.graph.With(nil).Specialize(known)
	return branch(simplify.New().Expr(shapes.Expr(cases[0].Cond)), func(holds bool) (ir.Stmt, error) {
		given, rest, facts := s.given, cases[1:], maps.Clone(known)
		if holds {
			given = cases[0].Schedule
			rest, _ = given.Cases(s.graph)
		}
		return s.with(schedule.Assume(s.graph, cases[0].Cond, holds, facts), given).lowerCases(rest, facts, checksOnly)
	})
}

// lowerOne lowers s's own schedule: twice, if only a run can tell whether its Sums are long.
func (s scheduled) lowerOne(known map[*ir.Var]*ir.Expr, checksOnly bool) (ir.Stmt, error) {
	if checksOnly {
		g, _, err := s.given.Rewrite(s.graph)
		if err != nil {
			return nil, err
		}
		return lower.Lower(lower.Config{Graph: g, Known: known})
	}
	return branch(auto.NeedsCompensation(s.graph, s.given, known), func(long bool) (ir.Stmt, error) {
		r, err := s.complete(known, long)
		if err != nil {
			return nil, err
		}
		return lower.Lower(lower.Config{
			Graph: r.Graph, Schedule: r.Schedule, Known: known, Device: s.target.capabilities(), Observe: s.observe, Host: s.target.machine(),
		})
	})
}

// branch tests a simplified condition, and builds only the sides that can be taken.
func branch(cond *ir.Expr, side func(holds bool) (ir.Stmt, error)) (ir.Stmt, error) {
	if holds, settled := cond.AsInt(); settled {
		return side(holds != 0)
	}
	then, err := side(true)
	if err != nil {
		return nil, err
	}
	otherwise, err := side(false)
	return &ir.If{Cond: cond, Then: then, Else: otherwise}, err
}
