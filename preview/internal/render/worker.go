// Package render computes what a window shows of a program, away from the window's thread.
package render

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"sync"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/media"
	"github.com/lux/lux/preview/internal/pixels"
	"github.com/lux/lux/preview/internal/view"
)

// Params are values of a program's parameters. Other values have another Version.
type Params struct {
	Args    []lux.Arg
	Version int
}

// A Request says what to show. Only the newest is answered.
type Request struct {
	// View's picture is replaced by the stage's.
	View  view.View
	Stage int
	// Initial makes the "before" of a program whose input is no picture to look at.
	Params, Initial *Params
	Split, Stretch  bool
	// Dragging says that another request is about to follow, so a draft will do for now.
	Dragging bool
	// Playing says that another content is about to follow, so this one's Output will do.
	Playing bool
}

// A Result answers a request. It owns its layers and values.
type Result struct {
	Request Request
	// Err, if not nil, says why there is nothing else.
	Err error
	// Picture is the region of the whole stage.
	Picture       image.Rectangle
	Before, After Shot
	// Values are After's, as a picture, if it is exact, and Originals are Before's.
	Values, Originals *buffer.Untyped
	// Original is the region of Before's stage that is laid over the Picture.
	Original image.Rectangle
}

// Close frees the layers and the values. It does nothing to nil.
func (r *Result) Close() {
	if r != nil {
		r.Before.Layer.Close()
		r.After.Layer.Close()
		closeAll(r.Values, r.Originals)
	}
}

// An Export gets all of the stage that is shown, which it must close, and the way to write that.
type Export func(values *buffer.Untyped, how media.WriteOptions, err error)

// An order is an export, with what was shown at the time.
type order struct {
	to      Export
	request Request
	content *Content
}

// A Worker answers requests on a goroutine of its own. Its methods may be called from any.
type Worker struct {
	stages  *Stages
	kernels *pixels.Kernels
	deliver func(*Result)
	news    chan struct{}
	stop    context.CancelFunc
	done    chan struct{}

	mu      sync.Mutex
	request Request
	next    *Content
	exports []order
	// interrupt stops slow work for a new request, and interruptAll for new content too. Either may be nil.
	interrupt, interruptAll context.CancelFunc

	// content changes under mu.
	content       *Content
	before, after track
	// owed says that the tracks have changed since the last exact result.
	owed bool
}

// Start begins a worker, which calls deliver with each result.
func Start(stages *Stages, deliver func(*Result)) *Worker {
	k := pixels.New(stages.Beside())
	w := &Worker{
		stages: stages, kernels: k, deliver: deliver, news: make(chan struct{}, 1), done: make(chan struct{}),
		before: track{kernels: k}, after: track{kernels: k},
	}
	var ctx context.Context
	ctx, w.stop = context.WithCancel(context.Background())
	go w.work(ctx)
	return w
}

// Post replaces the request and, unless it is nil, the content, which the worker then owns.
func (w *Worker) Post(r Request, c *Content) {
	w.tell(func() {
		if r != w.request && w.interrupt != nil {
			w.interrupt()
		}
		if w.request = r; c != nil {
			w.next.Close()
			if w.next, c.arrived = c, r.Params.Version; w.interruptAll != nil {
				w.interruptAll()
			}
		}
	})
}

// Export computes the whole of what was last asked for, at full size, whatever is asked for in the meantime.
func (w *Worker) Export(to Export) {
	w.tell(func() {
		c := cmp.Or(w.next, w.content)
		w.exports = append(w.exports, order{to, c.limit(w.request), c.share()})
	})
}

func (w *Worker) tell(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
	select {
	case w.news <- struct{}{}:
	default:
	}
}

// Close finishes the exports, and frees all but the stages.
func (w *Worker) Close() error {
	w.stop()
	<-w.done
	w.before.forget()
	w.after.forget()
	w.content.Close()
	return w.kernels.Close()
}

func (w *Worker) work(ctx context.Context) {
	defer close(w.done)
	for open := true; open; {
		select {
		case <-w.news:
		case <-ctx.Done():
			open = false
		}
		r, fresh, exports := w.take()
		for _, o := range exports {
			w.export(context.WithoutCancel(ctx), o)
		}
		if w.content == nil || r.View.Area.Empty() || ctx.Err() != nil {
			continue
		}
		if err := guard(func() error { return w.answer(ctx, r, fresh) }); err != nil && ctx.Err() == nil {
			w.after.forget() // so that going back to the last good request is answered
			w.deliver(&Result{Request: r, Err: err})
		}
	}
}

// guard keeps a fault in compiling one stage from taking the window, and the user's settings, with it.
func guard(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	return work()
}

func (w *Worker) take() (r Request, fresh bool, exports []order) {
	w.mu.Lock()
	defer w.mu.Unlock()
	select {
	case <-w.news:
	default:
	}
	if fresh = w.next != nil; fresh {
		w.before.forget()
		w.after.forget()
		w.content.Close()
		w.content, w.next = w.next, nil
	}
	exports, w.exports = w.exports, nil
	return w.content.limit(w.request), fresh, exports
}
