package preview

import (
	"cmp"
	"context"
	"errors"
	"image"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lux/lux/preview/internal/native"
	"github.com/lux/lux/preview/internal/pixels"
	"github.com/lux/lux/preview/internal/render"
	"github.com/lux/lux/preview/internal/ui"
)

// A session is an open window. It belongs to the window's thread.
type session struct {
	*Window
	native native.Window
	screen *screen
	worker *render.Worker
	ui     ui.UI

	// asked is the last request, and shown the last answer that had a picture, or nil.
	asked render.Request
	shown *render.Result
	// backdrop is the last layer that had all of the picture.
	backdrop pixels.Layer
	// drawn is how the controls were last drawn. Dirty says that something else has changed since.
	drawn ui.State
	dirty bool
	// retry says that the last frame was not taken.
	retry bool
	// probed is the pixel of shown that the readout is for.
	probed probe
	// timing is that of shown.
	timing string

	noticeEnds time.Time
	// stepping lets the next content through a pause, and held says that the tool has the mouse.
	stepping, held bool
	opened         chan struct{}
	saves          sync.WaitGroup
	// saving is the last save, until it ends. Contents counts those that the worker was given.
	saving   saving
	contents int
	// unsaved is what went wrong with saves that ended after the window had closed. It is guarded by mu.
	unsaved error
	quit    bool
	failure error
}

// CheckDisplay gives the error that Run would for want of a display, so that a tool can
// find out before it does any work. It must be called on the main goroutine, before Run.
func CheckDisplay() error { return native.Check() }

// Run opens the window, and returns when the user or Close has closed it, when ctx is cancelled, or when
// its stream ends. It finishes any save first. It must be called on the main goroutine, and only once.
func (w *Window) Run(ctx context.Context) (err error) {
	w.mu.Lock()
	again := w.started
	w.started = true
	w.mu.Unlock()
	if again {
		return errors.New("a window runs once, and not after Close")
	}
	defer func() { err = errors.Join(err, w.release()) }()

	s, o := &session{Window: w}, w.options
	size := image.Pt(cmp.Or(max(o.Width, 0), 1280), cmp.Or(max(o.Height, 0), 800))
	if s.native, err = native.Open(w.title(), size, s.handle); err != nil {
		return err
	}
	defer s.native.Close()
	if s.screen, err = openScreen(s.native, cmp.Or(o.Presenter, w.stages.Pipeline().Device()), w.stages.Beside()); err != nil {
		return err
	}
	s.begin(ctx)
	defer func() { err = errors.Join(err, s.end()) }()
	defer context.AfterFunc(ctx, func() { w.later(func(s *session) { s.quit = true }) })()
	for s.update(); !s.quit; s.update() {
		s.native.Wait(s.patience())
	}
	return cmp.Or(s.failure, ctx.Err())
}

func (s *session) begin(ctx context.Context) {
	u, params := &s.ui, s.stages.Pipeline().Params()
	if s.player != nil {
		params = s.player.stream.Params()
	}
	u.Sliders, _ = s.sliders(params) // New has checked the names
	u.Stages, u.CanSplit, u.Set, u.Do = s.stages.Names(), len(s.options.Program.Outputs) > 0, s.slide, s.command
	u.Choose(max(slices.Index(u.Stages, s.options.Stage), 0))
	u.Title, u.Hint = s.title(), "Drop a file here to open it"
	kind, device := s.stages.Pipeline().Target()
	if u.Device = kind; kind == "vulkan" {
		u.Device, _, _ = strings.Cut(device, " (")
	}
	for _, name := range slices.Sorted(maps.Keys(s.options.Keys)) {
		u.MoreKeys = append(u.MoreKeys, ui.Key{Name: name, Does: s.options.Keys[name]})
	}
	s.worker = render.Start(s.stages, s.deliver)
	_ = s.tell(func() { s.wake = s.native.Wake })
	if s.player != nil {
		u.Hint = "Waiting for the first frame…"
		s.player.start(ctx)
	}
}

// deliver is called on the worker's goroutine.
func (w *Window) deliver(r *render.Result) {
	_ = w.tell(func() { w.result, r = r, w.result })
	r.Close() // whichever will never be shown
}

func (s *session) end() error {
	_ = s.tell(func() { s.wake, s.closed = nil, true })
	err := s.worker.Close()
	s.saves.Wait()
	s.shown.Close()
	s.backdrop.Close()
	return errors.Join(err, s.unsaved, s.screen.close())
}

// patience is how long to wait for events, or 0 for as long as it takes.
func (s *session) patience() time.Duration {
	const retryTime = 50 * time.Millisecond
	switch {
	case s.retry:
		return retryTime
	case s.ui.Notice != "":
		return max(time.Until(s.noticeEnds), time.Millisecond)
	}
	return 0
}

// notify shows a message or, if it is not nil, an error.
func (s *session) notify(message string, err error) {
	lasts := 4 * time.Second
	if err != nil {
		message, lasts = err.Error(), 12*time.Second
	}
	s.ui.Notice, s.ui.Grave, s.noticeEnds = message, err != nil, time.Now().Add(lasts)
}
