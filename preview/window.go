package preview

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/media"
	"github.com/lux/lux/preview/internal/native"
	"github.com/lux/lux/preview/internal/render"
)

var (
	// ErrNoDisplay is the cause when there is nowhere to open a window.
	ErrNoDisplay = native.ErrNoDisplay
	// ErrClosed is the use of a window that has been closed.
	ErrClosed = errors.New("the window is closed")
)

// A Window shows a picture. All its methods but Run may be called from any goroutine, before Run or during it.
type Window struct {
	options Options
	stages  *render.Stages
	params  []lux.ParamInfo

	// setting orders the changes of parameters.
	setting sync.Mutex

	mu sync.Mutex
	// wake is nil unless the system's window is open.
	wake            func()
	started, closed bool
	// values are the parameters' now, and initial are those that they started at with this file.
	values, initial *render.Params
	// implied are those that the file gave.
	implied  []lux.Arg
	versions int
	file     *media.File
	player   *player
	// content and result wait for the window's thread, where each replaces any older one.
	content *render.Content
	result  *render.Result
	errands []func(*session)

	// presented, if not nil, is called on the window's thread after each frame.
	presented func(*session)
}

// New checks the options and the program. The window appears with Run.
func New(options Options) (*Window, error) {
	stages, err := render.NewStages(options.Program, options.Compile)
	if err != nil {
		return nil, err
	}
	w := &Window{options: options, stages: stages, params: options.Program.Params(), values: &render.Params{}}
	if err = w.checkOptions(); err == nil {
		err = w.Set(options.Args...)
	}
	if err != nil {
		return nil, errors.Join(err, stages.Close())
	}
	if w.initial = w.values; len(options.Program.Outputs) > 0 && len(stages.Inputs()) == 0 {
		w.content = &render.Content{}
	}
	return w, nil
}

func (w *Window) checkOptions() error {
	o := w.options
	if names := w.stages.Names(); o.Stage != "" && !slices.Contains(names, o.Stage) {
		return fmt.Errorf("there is no stage %q; choose from %s", o.Stage, strings.Join(names, ", "))
	}
	if _, err := w.sliders(w.params); err != nil || o.SaveAs == "" {
		return err
	}
	return media.CheckOutput(o.SaveAs)
}

// Show gives the program its inputs, in the order of [lux.Program.Inputs]. With no program, it shows one buffer:
// x, y, and up to four channels. The buffers are copied, on their device if they are there. Show
// never waits for the screen, which takes the newest.
func (w *Window) Show(inputs ...buffer.Any) error {
	c, err := w.copyInputs(inputs)
	if err != nil {
		return err
	}
	return w.offer(c, nil)
}

// Open reads a file for each input, and shows them as Show does.
func (w *Window) Open(paths ...string) error {
	if err := w.checkCount(len(paths)); err != nil {
		return err
	}
	var files []*media.File
	var inputs []buffer.Any
	var implied []lux.Arg
	for i, path := range paths {
		file, err := media.Read(path, w.options.Read)
		if err != nil {
			return err
		}
		args, err := w.admit(file)
		if err != nil {
			return fmt.Errorf("cannot use %s: %w", path, err)
		}
		pixels := file.Buffer
		if wanted := w.stages.Inputs(); wanted != nil {
			if pixels, err = file.As(wanted[i].Type(), wanted[i].Rank()); err != nil {
				return err
			}
		}
		files, inputs, implied = append(files, file), append(inputs, pixels), append(implied, args...)
	}
	c, err := w.copyInputs(inputs)
	if err != nil {
		return err
	}
	c.File, c.Mosaic = files[0], c.Mosaic || files[0].Kind == media.KindRaw
	if c.File.Alpha != nil {
		if c.Alpha, err = c.File.Alpha.Copy(); err != nil {
			c.Close()
			return err
		}
	}
	// What the options set outranks the file.
	return w.offer(c, without(implied, w.options.Args))
}

// admit gives the parameters that a file implies.
func (w *Window) admit(file *media.File) (args []lux.Arg, err error) {
	var settings map[string]string
	if w.options.Metadata != nil {
		if settings, err = w.options.Metadata(file); err != nil {
			return nil, err
		}
	}
	if w.options.Mosaic && file.Kind == media.KindPicture {
		return nil, errors.New("it is a finished picture, not a sensor's mosaic")
	}
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		param, err := find(w.params, name)
		if err != nil {
			return nil, err
		}
		arg, err := param.Parse(settings[name])
		if args = append(args, arg); err != nil {
			return nil, err
		}
	}
	return args, nil
}

func (w *Window) checkCount(given int) error {
	wanted := len(w.stages.Inputs())
	if len(w.options.Program.Outputs) == 0 {
		wanted = 1
	}
	if given != wanted {
		return fmt.Errorf("%s takes %d input(s), not %d", w.title(), wanted, given)
	}
	return nil
}

func (w *Window) copyInputs(inputs []buffer.Any) (*render.Content, error) {
	if err := w.checkCount(len(inputs)); err != nil {
		return nil, err
	}
	c := &render.Content{Mosaic: w.options.Mosaic, Framing: w.options.Framing}
	for i, in := range inputs {
		b, err := w.copyInput(i, in)
		if err != nil {
			c.Close()
			return nil, err
		}
		c.Inputs = append(c.Inputs, b)
	}
	return c, nil
}

func (w *Window) copyInput(i int, in buffer.Any) (*buffer.Untyped, error) {
	if in == nil || in.Untyped() == nil {
		return nil, fmt.Errorf("input %d is nil", i)
	}
	b := in.Untyped()
	if wanted := w.stages.Inputs(); wanted != nil && (b.Type() != wanted[i].Type() || b.Rank() != wanted[i].Rank()) {
		return nil, &lux.ArgError{Name: wanted[i].Name(), Err: fmt.Errorf("it takes %v with %d dimensions, not %v", wanted[i].Type(), wanted[i].Rank(), b)}
	}
	return b.Copy()
}

// offer hands over new content, together with the parameters that it starts at.
func (w *Window) offer(c *render.Content, implied []lux.Arg) error {
	w.setting.Lock()
	defer w.setting.Unlock()
	err := w.tell(func() {
		w.content.Close()
		if w.content, w.file = c, c.File; c.File != nil { // the last file's values say nothing of this one
			w.values, w.initial = w.changed(without(w.values.Args, w.implied), implied), w.changed(without(w.initial.Args, w.implied), implied)
			w.implied = implied
		}
	})
	if err != nil {
		c.Close()
	}
	return err
}

// tell makes a change for the window's thread to see.
func (w *Window) tell(change func()) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return ErrClosed
	}
	if change(); w.wake != nil {
		w.wake()
	}
	return nil
}

// later has the window's thread do something, unless the window closes first.
func (w *Window) later(errand func(*session)) {
	_ = w.tell(func() { w.errands = append(w.errands, errand) })
}

// File is the first of those that were last opened, or nil after Show.
func (w *Window) File() *media.File {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.file
}

// Redraw has the overlay drawn again. That follows of itself from an event that OnEvent has used.
func (w *Window) Redraw() { w.later(func(s *session) { s.dirty = true }) }

// Notify shows a message for a few seconds.
func (w *Window) Notify(message string) { w.later(func(s *session) { s.notify(message, nil) }) }

// Close makes Run return. A window that is never run needs it, to free what it holds.
func (w *Window) Close() error {
	w.mu.Lock()
	running := w.started
	w.started = true
	w.mu.Unlock()
	if running {
		w.later(func(s *session) { s.quit = true })
		return nil
	}
	return w.release()
}

func (w *Window) release() (err error) {
	w.mu.Lock()
	w.closed = true
	w.content.Close()
	w.result.Close()
	player := w.player
	w.mu.Unlock()
	if player != nil {
		err = player.close()
	}
	return errors.Join(err, w.stages.Close())
}

func (w *Window) title() string {
	if w.options.Title != "" {
		return w.options.Title
	}
	return "lux"
}

// nameOf is that of a file as a heading, or "" for nil.
func nameOf(file *media.File) string {
	if file == nil {
		return ""
	}
	return strings.ToValidUTF8(filepath.Base(file.Path), "?")
}
