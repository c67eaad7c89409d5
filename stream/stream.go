// Package stream runs a pipeline on every frame of a video, a camera or any other source:
//
//	src, err := video.Open(ctx, "in.mp4", video.SourceOptions{})
//	dst, err := video.Create("out.mp4", video.SinkOptions{})
//	stats, err := stream.Run(ctx, stream.Config{
//		Program: program,
//		In:      []stream.In{stream.From(src)},
//		Out:     []stream.Out{stream.To(dst)},
//	})
//
// Unpacking and colour conversion are compiled into the program, or run beside one that is generated. Several frames are in flight,
// so reading, transfers, computing and writing overlap, and a frame allocates and compiles nothing.
package stream

import (
	"context"
	"errors"
	"slices"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/media/frame"
)

// A Stream is a compiled program with its sources and sinks. Its methods may be called from many goroutines.
type Stream struct {
	config   Config
	sources  []frame.Source
	sinks    []frame.Sink
	pipeline *lux.Pipeline
	// before and after convert the frames of a generated pipeline.
	before, after []*lux.Pipeline
	params        []lux.ParamInfo
	slots         []*slot
	carried       []*carried
	controls      controls
	meter         meter

	// life is filled by Run and by Close. It is a channel because Close may wait on it for long,
	// and testing/synctest's clock stands still while a goroutine waits for a mutex.
	life    chan struct{}
	closed  bool
	closing context.Context
	cancel  context.CancelFunc
}

// carried is the two buffers of a State, which change places after every frame.
type carried struct {
	lux.State
	output       lux.Untyped
	stored, next *buffer.Untyped
}

// Run is [New] and then [Stream.Run].
func Run(ctx context.Context, c Config) (Stats, error) {
	s, err := New(ctx, c)
	if err != nil {
		return Stats{}, err
	}
	return s.Run(ctx)
}

// New opens the sinks, compiles and allocates. The stream owns the sources and the
// sinks from here on: they are closed when it ends, or if New fails.
func New(ctx context.Context, c Config) (*Stream, error) {
	s := &Stream{config: c, life: make(chan struct{}, 1)}
	s.closing, s.cancel = context.WithCancel(context.Background())
	err := s.takeEnds()
	if err == nil {
		err = s.build(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Stream) takeEnds() (err error) {
	for _, in := range s.config.In {
		s.sources = append(s.sources, in.source)
	}
	for _, out := range s.config.Out {
		s.sinks = append(s.sinks, out.sink)
	}
	switch {
	case len(s.sources) == 0:
		err = errors.New("a stream needs a source; list stream.From of one in Config.In")
	case slices.Contains(s.sources, nil) || slices.Contains(s.sinks, nil):
		err = errors.New("a source or a sink is nil; connect each with stream.From or stream.To")
	case slices.ContainsFunc(s.config.Collect, func(c Collector) bool { return c.use == nil }):
		err = errors.New("a collector has no function; make it with stream.Collect")
	}
	return err
}

func (s *Stream) build(ctx context.Context) (err error) {
	if s.pipeline, err = openApart(s.config); err != nil {
		return err
	}
	a, err := assemble(ctx, s.config, s.sources, s.pipeline)
	defer func() { err = errors.Join(err, a.sizer.close(), a.closeWires()) }()
	if err == nil {
		err = s.compile(a)
	}
	if err != nil {
		return err
	}
	for i, r := range a.carried {
		c := &carried{State: s.config.Program.State[i], output: r.output}
		s.carried = append(s.carried, c)
		if err := c.allocate(&a.sizer, r.like, s.pipeline); err != nil {
			return err
		}
	}
	for len(s.slots) < s.depth() {
		slot := new(slot)
		s.slots = append(s.slots, slot)
		if err := slot.allocate(a, s); err != nil {
			return err
		}
	}
	s.controls.open(slices.Concat(s.slots[0].own, s.appendState(nil, true)))
	return s.Set(s.config.Args...)
}

func (s *Stream) compile(a *assembly) (err error) {
	if a.body == nil {
		s.params = a.sizer.p.Params()
		s.pipeline, err = a.fused.Compile(s.config.Options)
		return err
	}
	s.params = a.Program.Params()
	if s.before, err = a.compileBeside(a.before); err == nil {
		s.after, err = a.compileBeside(a.after)
	}
	return err
}

func (c *carried) allocate(z *sizer, like lux.Untyped, p *lux.Pipeline) (err error) {
	if c.next, err = z.allocate(like); err == nil && uses(p, c.Stored) {
		c.stored, err = z.allocate(like)
	}
	return err
}

func (s *Stream) appendState(args []lux.Arg, fresh bool) []lux.Arg {
	for _, c := range s.carried {
		if args = append(args, c.output.Bind(c.next)); c.stored != nil {
			args = append(args, c.Stored.Bind(c.stored), c.Fresh.Bind(fresh))
		}
	}
	return args
}

func (s *Stream) turnState() {
	for _, c := range s.carried {
		if c.stored != nil {
			c.stored, c.next = c.next, c.stored
		}
	}
}

// Pipeline is the compiled program, for its target and its counts.
func (s *Stream) Pipeline() *lux.Pipeline { return s.pipeline }

// Sources describes the sources, in order.
func (s *Stream) Sources() (list []frame.Info) {
	for _, source := range s.sources {
		list = append(list, source.Info())
	}
	return list
}

// Params lists the parameters that [Stream.Set] takes.
func (s *Stream) Params() []lux.ParamInfo { return s.params }

// Close ends the stream, as cancelling its Run would, and waits for that. It is needed only for a stream
// that never runs. It must not be called from the stream's own sinks and callbacks.
func (s *Stream) Close() error {
	s.cancel()
	s.life <- struct{}{}
	defer func() { <-s.life }()
	return s.release()
}

func (s *Stream) release() (err error) {
	if s.closed {
		return nil
	}
	s.closed = true
	for _, sink := range s.sinks {
		if sink != nil {
			err = errors.Join(err, sink.Close())
		}
	}
	for _, source := range s.sources {
		if source != nil {
			err = errors.Join(err, source.Close())
		}
	}
	err = errors.Join(err, s.pipeline.Close(), s.controls.close())
	for _, p := range slices.Concat(s.before, s.after) {
		err = errors.Join(err, p.Close())
	}
	for _, slot := range s.slots {
		err = errors.Join(err, slot.free())
	}
	for _, c := range s.carried {
		err = errors.Join(err, closeArgs([]lux.Arg{c.Stored.Bind(c.stored), c.output.Bind(c.next)}))
	}
	return err
}
