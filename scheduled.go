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
}

// with is s for one of its schedule's cases.
func (s scheduled) with(g *ir.Graph, given *schedule.Schedule) scheduled {
	s.graph, s.given = g, given
	return s
}

// check reports the mistakes that no shapes would mend.
func (s scheduled) check() error {
	_, unbounded := lower.Lower(lower.Config{Graph: s.graph})
	return errors.Join(unbounded, s.checkSchedule())
}

func (s scheduled) checkSchedule() error {
	_, _, err := s.complete(nil)
	if err != nil {
		return err // the cases would repeat it
	}
	cases, err := s.given.Cases(s.graph)
	for _, c := range cases {
		err = errors.Join(err, s.with(s.graph, c.Schedule).checkSchedule())
	}
	return err
}

func (s scheduled) complete(known map[*ir.Var]*ir.Expr) (*ir.Graph, *schedule.Resolved, error) {
	t := auto.Target{Machine: s.target.machine(), StorageBuffers: s.target.storageBuffers(), Known: known}
	if t.StorageBuffers > 0 && len(s.graph.Reports()) > 0 {
		t.StorageBuffers-- // for their log
	}
	return auto.Complete(s.graph, s.given, t)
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
		return s.lowerOne(known, checksOnly)
	}
	_, shapes := s.graph.With(nil).Specialize(known)
	branch := &ir.If{Cond: simplify.New().Expr(shapes.Expr(cases[0].Cond)), Then: ir.Block{}}
	side := func(holds bool, given *schedule.Schedule, rest []schedule.Case) (ir.Stmt, error) {
		if branch.Cond.IsInt(map[bool]int64{false: 1}[holds]) {
			return ir.Block{}, nil
		}
		facts := maps.Clone(known)
		return s.with(schedule.Assume(s.graph, cases[0].Cond, holds, facts), given).lowerCases(rest, facts, checksOnly)
	}
	nested, _ := cases[0].Schedule.Cases(s.graph)
	var err error
	if branch.Then, err = side(true, cases[0].Schedule, nested); err == nil {
		branch.Else, err = side(false, s.given, cases[1:])
	}
	return branch, err
}

func (s scheduled) lowerOne(known map[*ir.Var]*ir.Expr, checksOnly bool) (_ ir.Stmt, err error) {
	cfg := lower.Config{Known: known, Device: s.target.capabilities(), Observe: s.observe}
	if checksOnly {
		cfg.Graph, _, err = s.given.Rewrite(s.graph)
	} else {
		cfg.Graph, cfg.Schedule, err = s.complete(known)
	}
	if err != nil {
		return nil, err
	}
	return lower.Lower(cfg)
}
