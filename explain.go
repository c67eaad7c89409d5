package lux

import (
	"errors"
	"time"

	"github.com/lux/lux/engine"
	"github.com/lux/lux/internal/tuning"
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
	k, err := p.engine().Sketch(args)
	if err == nil {
		err = k.Complete()
	}
	switch {
	case err != nil:
		return Explanation{}, err
	case p.target.isEvaluator():
		return Explanation{}, errNoSchedule
	}
	for _, file := range p.tunings.files(p.tuningKey(k.Call)) {
		e, err := p.explain(k.Call, file)
		if err == nil {
			return e, nil
		}
		file.Ignore(err)
	}
	return p.explain(k.Call, tuning.File{})
}

func (p *Pipeline) explain(c *engine.Call, file tuning.File) (Explanation, error) {
	r, err := p.scheduled.choosing(file.Choices).complete(p.signatureFor(c, nil, p.dynamic).Known(), false)
	if err != nil {
		return Explanation{}, err
	}
	return Explanation{r.Source(), r.Predicted(), time.Duration(file.TunedMS * float64(time.Millisecond)), file.Path}, nil
}
