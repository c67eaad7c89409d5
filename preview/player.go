package preview

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/stopped"
	"github.com/lux/lux/media/frame"
	"github.com/lux/lux/preview/internal/pixels"
	"github.com/lux/lux/preview/internal/render"
	"github.com/lux/lux/preview/internal/ui"
	"github.com/lux/lux/stream"
)

const (
	// shortestShowing is the least time between the frames that are copied for the window, while a stream races to another sink.
	shortestShowing = 4 * time.Millisecond
	// longestLag is how late a frame may be before the clock is set anew, rather than have those after it hurry.
	longestLag = 100 * time.Millisecond
)

// A player runs a stream, with the window as one of its sinks.
type player struct {
	window *Window
	stream *stream.Stream
	name   string
	// constant has a copy of each input that no source feeds, and nil for the others.
	constant      []*buffer.Untyped
	mosaic, paced bool
	// copies has a pool for each buffer that is collected.
	copies []pixels.Pool
	// wantsInputs says that the window may need to compute for itself. Number is that of the last frame.
	wantsInputs atomic.Bool
	number      atomic.Int64

	stopping context.Context
	stop     context.CancelFunc
	// done is closed, with err set, when the stream has ended. It is nil until that starts.
	done chan struct{}
	err  error

	// The stream's goroutine keeps the moment at which the source's clock read 0, and that of the last frame shown.
	epoch, shownAt time.Time
	// The window's thread keeps the counts at which the rates were last worked out, and those.
	counted   stream.Stats
	rates     string
	wasPaused bool
}

// Attach is [stream.New] for the window's program and options, with the window as one more sink. Run then runs the stream, and
// the window's controls steer it. A file that goes to no other sink plays at its own rate.
func (w *Window) Attach(ctx context.Context, c stream.Config) (*stream.Stream, error) {
	w.setting.Lock()
	defer w.setting.Unlock()
	p := &player{window: w}
	p.stopping, p.stop = context.WithCancel(context.Background())
	if len(w.options.Program.Outputs) == 0 {
		return nil, errors.New("a stream runs the window's program; give one as Options.Program")
	}
	c.Program, c.Options = w.options.Program, w.options.Compile
	given := without(c.Args, w.Args())
	c.Args = slices.Concat(given, w.Args())
	collected, err := p.collected(c)
	if p.copies = make([]pixels.Pool, len(collected)); err == nil {
		c.Collect = append(slices.Clone(c.Collect), stream.CollectAll(p.take, collected...))
		p.stream, err = stream.New(ctx, c)
	}
	if err != nil {
		return nil, errors.Join(err, p.close())
	}
	p.describe(p.stream.Sources(), len(c.Out) > 0)
	if err := w.adopt(p, given); err != nil {
		return nil, errors.Join(err, p.close())
	}
	return p.stream, nil
}

func (w *Window) adopt(p *player, args []lux.Arg) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.started || w.player != nil {
		return errors.New("a window takes one stream, before it runs")
	}
	w.player, w.values = p, w.changed(w.values.Args, slices.DeleteFunc(args, func(arg lux.Arg) bool {
		return !slices.ContainsFunc(w.params, func(p lux.ParamInfo) bool { return p.Takes(arg) })
	}))
	w.initial = w.values
	return nil
}

// collected lists the output and the inputs that are fed, and copies the other inputs.
func (p *player) collected(c stream.Config) (list []lux.Any, err error) {
	list = []lux.Any{c.Program.Outputs[0].Untyped()}
	for _, in := range p.window.stages.Inputs() {
		var constant *buffer.Untyped
		if i := slices.IndexFunc(c.Args, in.Bind(nil).Overrides); i < 0 {
			list = append(list, in)
		} else if _, b := c.Args[i].Buffer(); b != nil {
			if constant, err = b.Copy(); err != nil {
				return nil, err
			}
		}
		p.constant = append(p.constant, constant)
	}
	return list, nil
}

func (p *player) describe(sources []frame.Info, hasSinks bool) {
	first := sources[0]
	if p.name = p.window.title(); first.Name != "" {
		p.name = filepath.Base(first.Name)
	}
	p.mosaic = p.window.options.Mosaic || first.Format.Packing().Model == frame.ModelMosaic
	p.paced = !hasSinks && !slices.ContainsFunc(sources, func(info frame.Info) bool { return info.Live })
}

// start runs the stream. Its end closes the window, unless the user has paused to look.
func (p *player) start(ctx context.Context) {
	p.done = make(chan struct{})
	unhook := context.AfterFunc(ctx, p.stop)
	go func() {
		defer close(p.done)
		defer unhook()
		if _, p.err = p.stream.Run(p.stopping); p.stopping.Err() != nil {
			p.err = stopped.Besides(p.err)
		}
		p.window.later(func(s *session) {
			s.quit = s.quit || !s.ui.Paused || p.err != nil
			s.notify("The stream has ended", nil)
		})
	}()
}

func (p *player) hasEnded() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

func (p *player) close() (err error) {
	if p.stop(); p.done != nil {
		<-p.done
	}
	if p.stream != nil {
		err = p.stream.Close()
	}
	(&render.Content{Inputs: p.constant}).Close()
	return errors.Join(p.err, err)
}

// set passes parameters on. Once the stream has ended, they are only for the frame that is left in the window.
func (p *player) set(args []lux.Arg) error {
	if err := p.stream.Set(args...); !errors.Is(err, lux.ErrClosed) && !errors.Is(err, buffer.ErrClosed) {
		return err
	}
	return nil
}

func (p *player) command(c ui.Command, paused bool) {
	switch {
	case c == ui.Forget:
		p.stream.Reset()
	case paused:
		// Even a pause takes one more frame: one with its inputs, for the sliders to work on.
		p.wantsInputs.Store(true)
		p.stream.Step()
	case p.hasEnded():
		p.window.later(func(s *session) { s.quit = true })
	default:
		p.stream.Pause(false)
	}
}

// take is the stream's collector.
func (p *player) take(stamp frame.Stamp, values []*buffer.Untyped) error {
	if p.paced {
		p.await(stamp)
	}
	withInputs := p.wantsInputs.Load()
	if !withInputs && time.Since(p.shownAt) < shortestShowing {
		return nil
	}
	p.shownAt = time.Now()
	p.number.Store(int64(stamp.Number))
	c, err := p.copy(values, withInputs)
	if err != nil {
		c.Close()
		return err
	}
	_ = p.window.offer(c, nil) // a window that has closed is about to stop the stream
	return nil
}

func (p *player) copy(values []*buffer.Untyped, withInputs bool) (c *render.Content, err error) {
	c = &render.Content{Mosaic: p.mosaic, Framing: p.window.options.Framing}
	taken := 0
	next := func() (*buffer.Untyped, error) {
		taken++
		return p.copies[taken-1].Copy(values[taken-1], p.window.stages.Pipeline())
	}
	if c.Output, err = next(); err != nil || !withInputs {
		return c, err
	}
	for _, in := range p.constant {
		if in != nil {
			in, err = in.Alias()
		} else {
			in, err = next()
		}
		if c.Inputs = append(c.Inputs, in); err != nil {
			break
		}
	}
	return c, err
}

// await returns when a frame is due.
func (p *player) await(stamp frame.Stamp) {
	wait := time.Until(p.epoch.Add(stamp.Time))
	if p.epoch.IsZero() || wait < -longestLag {
		p.epoch = time.Now().Add(-stamp.Time)
		return
	}
	select {
	case <-time.After(wait):
	case <-p.stopping.Done():
	}
}

// timing describes the last half second or so.
func (p *player) timing(paused bool) string {
	now := p.stream.Stats()
	if paused || p.wasPaused {
		p.counted, p.rates = now, ""
	}
	p.wasPaused = paused
	if frames, elapsed := now.Frames-p.counted.Frames, now.Elapsed-p.counted.Elapsed; frames > 0 && elapsed >= time.Second/2 {
		p.rates = fmt.Sprintf("  ·  %.1f fps  ·  %s", float64(frames)/elapsed.Seconds(), milliseconds((now.Compute-p.counted.Compute)/time.Duration(frames)))
		if p.counted = now; now.Dropped > 0 {
			p.rates += fmt.Sprintf("  ·  %d dropped", now.Dropped)
		}
	}
	return fmt.Sprint("frame ", p.number.Load(), p.rates)
}
