package lux

import (
	"errors"
	"time"

	"github.com/lux/lux/plan"
)

// An Explanation is the part of a schedule that lux chose.
type Explanation struct {
	// Source is Go statements that add it to a schedule s, with the reason and the predicted
	// time for each stage. They take the outputs' [schedule.NamesOf] as n.
	Source string
	// Predicted is the time that those stages should take together.
	Predicted time.Duration
}

// Explain says how lux completes the pipeline's schedule for the shapes of args. It
// compiles nothing, and neither reads nor writes the buffers.
func (p *Pipeline) Explain(args ...Arg) (Explanation, error) {
	if err := p.usable(); err != nil {
		return Explanation{}, err
	}
	if p.target.isEvaluator() {
		return Explanation{}, errors.New("the evaluator follows no schedule; compile for cpu or vulkan")
	}
	c := p.takes.newCall()
	if err := p.takes.fill(c, args, len(p.takes.buffers)); err != nil {
		return Explanation{}, err
	}
	r, err := p.scheduled.complete(plan.Specialize(p.planBuffers(), c.shapes, nil, p.target.device != nil, p.dynamic).Known(), false)
	if err != nil {
		return Explanation{}, err
	}
	return Explanation{r.Source(), r.Predicted()}, nil
}
