package lux

import (
	"errors"

	"github.com/lux/lux/internal/lower"
	"github.com/lux/lux/ir"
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

// check reports the mistakes that no shapes would mend.
func (s scheduled) check() error {
	_, unbounded := lower.Lower(lower.Config{Graph: s.graph})
	_, illegal := s.resolve()
	return errors.Join(unbounded, illegal)
}

func (s scheduled) resolve() (*schedule.Resolved, error) {
	return auto.Complete(s.graph, s.given, s.target.machine(), s.target.storageBuffers()).Resolve(s.graph)
}

// lower gives the body of a plan for what is known of the shapes.
func (s scheduled) lower(known map[*ir.Var]*ir.Expr, checksOnly bool) (ir.Stmt, error) {
	cfg := lower.Config{Graph: s.graph, Known: known, Device: s.target.capabilities(), Observe: s.observe}
	if !checksOnly {
		cfg.Schedule, _ = s.resolve()
	}
	return lower.Lower(cfg)
}
