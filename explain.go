package lux

import (
	"errors"
	"time"

	"github.com/lux/lux/engine"
	"github.com/lux/lux/internal/tuning"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule/auto"
)

// An Explanation is the part of a schedule that lux chose.
type Explanation struct {
	// Source is a Go function that adds it to a schedule, with the reason and the predicted time for each stage.
	Source string
	// Predicted is the time that those stages should take together.
	Predicted time.Duration
	// Measured is the time of a run when it was tuned, and File is where that is kept. Both are zero if it was not.
	Measured time.Duration
	File     string
}

var errNoSchedule = errors.New("the evaluator follows no schedule; compile for cpu or vulkan")

// Explain says how lux completes the pipeline's schedule for the shapes of args, which are
// as for [Pipeline.Prepare]. It compiles nothing, and neither reads nor writes the buffers.
func (p *Pipeline) Explain(args ...Arg) (Explanation, error) {
	s, err := p.settle(args)
	if err != nil {
		return Explanation{}, err
	}
	return s.explanation(), nil
}

// A settled schedule is the one that a first run follows, with the tuning file that has a say in it, if any.
type settled struct {
	call   *engine.Call
	known  map[*ir.Var]*ir.Expr
	file   tuning.File
	result *auto.Result
}

func (p *Pipeline) settle(args []Arg) (s settled, err error) {
	k, err := p.engine().Sketch(args)
	if err == nil {
		err = k.Complete()
	}
	switch {
	case err != nil:
		return s, err
	case p.IsGenerated():
		return s, errGenerated
	case p.target.isEvaluator():
		return s, errNoSchedule
	}
	s.call, s.known = k.Call, p.signatureFor(k.Call, nil, p.dynamic).Known()
	usual, _ := p.scheduled.withUsual(s.known)
	for _, file := range p.tunings.files(p.tuningKey(k.Call)) {
		if s.result, err = p.scheduled.choosing(file.Choices).complete(usual, false); err == nil {
			s.file = file
			return s, nil
		}
		file.Ignore(err)
	}
	s.result, err = p.scheduled.choosing(nil).complete(usual, false)
	return s, err
}

func (s settled) explanation() Explanation {
	return Explanation{s.result.Source(), s.result.Predicted(), time.Duration(s.file.TunedMS * float64(time.Millisecond)), s.file.Path}
}
