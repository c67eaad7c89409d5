package lux

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/lux/lux/engine"
	"github.com/lux/lux/internal/tuning"
	"github.com/lux/lux/schedule/auto"
)

// TuneOptions says how long to tune, and where to keep the winner.
type TuneOptions struct {
	// Tuning goes on until both Budget is spent and MinCandidates have been tried, or
	// until none is left. If both are zero, they are a minute and 30.
	Budget        time.Duration
	MinCandidates int
	// Dir is the folder for the file. By default it is LUX_TUNED, or else lux/tuned under
	// [os.UserConfigDir]; but for a pipeline that is Untuned, no file is written.
	Dir string
	// Progress, if not nil, is called between candidates.
	Progress func(Tuning)
}

const defaultBudget, defaultCandidates = time.Minute, 30

// A Tuning is what [Pipeline.Tune] has found.
type Tuning struct {
	// Candidates counts the schedules that were tried, the untuned one included. Of those,
	// the Refused could not be compiled or run, and the Wrong gave another result.
	Candidates, Refused, Wrong int
	// Untuned and Best are the times of a run.
	Untuned, Best time.Duration
	// Done goes from 0 to 1 as the limits are used up.
	Done float64
	// File holds the best schedule. It is empty if none was written.
	File string
}

// Tune measures other ways to fill in what the pipeline's schedule leaves open, for the shapes and values of
// args. From then on the pipeline runs those shapes in the quickest way, as does any later one that finds the file.
//
// Every input needs a buffer. Outputs lend only their shapes, and those that declare a size may be left out.
// If ctx ends, Tune keeps the best so far, and returns it along with ctx's error.
func (p *Pipeline) Tune(ctx context.Context, opts TuneOptions, args ...Arg) (Tuning, error) {
	t := &tuner{TuneOptions: opts, start: time.Now()}
	k, err := p.sketchToTune(args)
	if err != nil {
		return Tuning{}, err
	}
	if err := t.settleOptions(p.tunings.ignored); err != nil {
		return Tuning{}, err
	}
	trials, err := p.newTrials(k, args)
	if err != nil {
		return Tuning{}, p.core.Report(err)
	}
	defer trials.close()
	t.best.Key = p.tuningKey(k.Call)
	search := &tuning.Search{Subject: trials, Earlier: t.earlier(p), Next: t.next, Keep: t.keep}
	err = search.Run(cmp.Or(ctx, context.Background()))
	if t.kept {
		p.adopt(t.best)
	}
	return t.report(search.Standing), p.core.Report(err)
}

func (p *Pipeline) sketchToTune(args []Arg) (*engine.Sketch, error) {
	k, err := p.engine().Sketch(args)
	switch {
	case err != nil:
		return nil, err
	case p.IsGenerated():
		return nil, errGenerated
	case p.target.isEvaluator():
		return nil, errNoSchedule
	case p.dynamic:
		return nil, errors.New("a schedule is tuned for exact shapes, but this pipeline is Dynamic; compile it without that option")
	}
	if i := slices.Index(k.Buffers[:p.takes.Inputs], nil); i >= 0 {
		return nil, argErrorf(p.takes.Buffers[i].Name, engine.NoInput)
	}
	if err := k.Complete(); err != nil {
		return nil, err
	}
	if p.takes.WantsNothing(k.Call) {
		return nil, errors.New("the outputs are empty, so there is nothing to tune")
	}
	return k, p.core.Report(p.checkCall(k.Call, p.exactSignature(k.Call)))
}

// adopt makes a winner the schedule for its key.
func (p *Pipeline) adopt(winner tuning.File) {
	p.compiling.Lock()
	defer p.compiling.Unlock()
	t, prefix := &p.tunings, winner.Prefix()
	p.dropTuned(func(v *tunedVariant) bool { return v.file.Prefix() == prefix })
	winners := maps.Clone(*t.winners.Load())
	winners[prefix], t.placements[prefix] = winner, 0
	t.winners.Store(&winners)
	for _, v := range p.loadVariants() {
		v.Forget(p.core.Executor()) // or runs would go on finding them
	}
}

// A tuner holds one search to its limits, and saves its winners.
type tuner struct {
	TuneOptions
	start time.Time
	best  tuning.File
	kept  bool
	// outdone are the files that the next one replaces.
	outdone []tuning.File
}

func (t *tuner) settleOptions(untuned bool) (err error) {
	switch {
	case t.Budget < 0 || t.MinCandidates < 0:
		return fmt.Errorf("a Budget of %v and %d MinCandidates: neither may be negative", t.Budget, t.MinCandidates)
	case t.Budget == 0 && t.MinCandidates == 0:
		t.Budget, t.MinCandidates = defaultBudget, defaultCandidates
	}
	if t.Dir == "" && !untuned {
		t.Dir, err = tuning.UserDir()
	}
	if t.Dir == "" {
		return err
	}
	t.Dir = filepath.Clean(t.Dir)
	return tuning.Prepare(t.Dir)
}

// earlier lists the winners so far, wherever the pipeline reads or the tuner writes them.
func (t *tuner) earlier(p *Pipeline) (list [][]auto.Choice) {
	folders := slices.Clone(p.tunings.folders)
	if t.Dir != "" {
		folders = append(folders, tuning.OnDisk(t.Dir))
	}
	t.outdone = folders.Find(t.best.Key)
	for _, file := range t.outdone {
		list = append(list, file.Choices)
	}
	if winner, ok := (*p.tunings.winners.Load())[t.best.Prefix()]; ok {
		list = append(list, winner.Choices)
	}
	return list
}

func (t *tuner) report(s tuning.Standing) Tuning {
	done := 1.0
	if t.Budget > 0 {
		done = min(done, time.Since(t.start).Seconds()/t.Budget.Seconds())
	}
	if t.MinCandidates > 0 {
		done = min(done, float64(s.Candidates)/float64(t.MinCandidates))
	}
	return Tuning{s.Candidates, s.Refused, s.Wrong, s.Untuned, s.Best, done, t.best.Path}
}

func (t *tuner) next(s tuning.Standing) bool {
	report := t.report(s)
	if t.Progress != nil {
		t.Progress(report)
	}
	return report.Done < 1
}

// keep saves at once, so that even a process that is killed loses nothing.
func (t *tuner) keep(choices []auto.Choice, s tuning.Standing) error {
	milliseconds := func(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
	t.best.Choices, t.best.UntunedMS, t.best.TunedMS, t.kept = choices, milliseconds(s.Untuned), milliseconds(s.Best), true
	if t.Dir == "" {
		return nil
	}
	saved, err := tuning.Save(t.Dir, t.best.Record, t.outdone)
	if err == nil {
		t.best, t.outdone = saved, []tuning.File{saved}
	}
	return err
}
