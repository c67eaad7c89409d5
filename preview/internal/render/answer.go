package render

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/media"
)

// restTime is how long a drag must pause before its draft is refined.
const restTime = 250 * time.Millisecond

// answer delivers a draft where that is much quicker, and then the exact picture unless a newer request comes first.
func (w *Worker) answer(ctx context.Context, r Request, fresh bool) error {
	tracks, err := w.aim(r)
	w.owed = w.owed || slices.ContainsFunc(tracks, func(t *track) bool { return !t.isExact() })
	if err != nil || !w.owed {
		return err
	}
	drafted, slow := false, false
	for _, t := range tracks {
		drafted = t.draft(ctx) || drafted
		slow = slow || !t.isExact() && t.cost() > budget
	}
	if drafted {
		for _, t := range tracks {
			if t.shot.Reduction == 0 {
				err = errors.Join(err, t.refine(ctx))
			}
		}
		if err != nil {
			return err
		}
		w.deliver(w.result(r))
		if r.Dragging && w.hasNewsWithin(ctx, restTime) {
			return nil
		}
	}
	// New content is always shown somehow, or a stream could starve its own picture.
	refining, release := w.interruptible(ctx, slow && (drafted || !fresh), drafted)
	defer release()
	for _, t := range tracks {
		if err := t.refine(refining); refining.Err() != nil {
			return nil // the newer request is next
		} else if err != nil {
			return err
		}
	}
	w.deliver(w.result(r))
	if w.owed = false; len(w.news) == 0 {
		w.after.anticipate(ctx)
	}
	return nil
}

// aim points the tracks that a request needs at it.
func (w *Worker) aim(r Request) ([]*track, error) {
	if err := w.after.follow(w.shown(w.content, r)); err != nil {
		return nil, err
	}
	v := r.View.Showing(r.View.Area, w.after.source.whole.rect())
	if w.after.aim(v, r.Stretch); !r.Split {
		w.before.forget()
		return []*track{&w.after}, nil
	}
	if err := w.before.follow(w.original(r)); err != nil {
		return nil, err
	}
	w.before.aim(v, false)
	return []*track{&w.after, &w.before}, nil
}

func (w *Worker) shown(c *Content, r Request) (subject, source) {
	if r.Stage == 0 && c.Output != nil && (r.Playing || r.Params.Version == c.arrived) {
		s, src := w.subject(c, 0, &Params{})
		s.given, src.given = true, c.Output
		return s, src
	}
	return w.subject(c, r.Stage, r.Params)
}

// original is the "before" of the split.
func (w *Worker) original(r Request) (subject, source) {
	c := w.content
	if !c.hasPicture() || c.Mosaic {
		return w.subject(c, 0, r.Initial)
	}
	s, src := w.subject(c, slices.IndexFunc(w.stages.list, func(st *stage) bool { return st.input == 0 }), &Params{})
	if after := w.after.source; after.framing == media.Centred {
		s.middle = after.whole.rect().Size()
		src.middle, src.framing = s.middle, media.Centred
	}
	return s, src
}

func (w *Worker) subject(c *Content, stage int, p *Params) (subject, source) {
	src := source{stages: w.stages, stage: w.stages.list[stage], inputs: c.Inputs, params: p.Args}
	if stage == 0 {
		src.framing = c.Framing
	}
	return subject{content: c, stage: src.stage, version: p.Version}, src
}

// hasNewsWithin waits for some, and leaves it to be taken.
func (w *Worker) hasNewsWithin(ctx context.Context, wait time.Duration) bool {
	select {
	case <-w.news:
		w.tell(func() {})
		return true
	case <-ctx.Done():
		return true
	case <-time.After(wait):
		return false
	}
}

func (w *Worker) interruptible(ctx context.Context, byRequest, byContent bool) (_ context.Context, release func()) {
	ctx, cancel := context.WithCancel(ctx)
	w.mu.Lock()
	defer w.mu.Unlock()
	if byRequest {
		if w.interrupt = cancel; len(w.news) > 0 {
			cancel()
		}
	}
	if byContent {
		w.interruptAll = cancel
	}
	return ctx, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.interrupt, w.interruptAll = nil, nil
		cancel()
	}
}

func (w *Worker) result(r Request) *Result {
	result := &Result{Request: r, Picture: w.after.view.Picture, Before: w.before.shot, After: w.after.shot}
	result.Before.Layer, result.After.Layer = result.Before.Layer.Share(), result.After.Layer.Share()
	result.Values, result.Originals, result.Original = w.after.picture(), w.before.picture(), w.before.source.whole.rect()
	return result
}

func (w *Worker) export(ctx context.Context, o order) {
	defer o.content.Close()
	if o.content == nil {
		o.to(nil, media.WriteOptions{}, errors.New("there is no picture yet"))
		return
	}
	var values *buffer.Untyped
	_, src := w.shown(o.content, o.request)
	err := guard(func() (err error) {
		if err = src.measure(); err == nil {
			values, _, err = src.compute(ctx, src.whole.rect())
		}
		return err
	})
	o.to(values, media.WriteOptions{Source: o.content.File, Framing: src.framing}, err)
}
