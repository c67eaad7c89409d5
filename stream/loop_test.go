package stream_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/media/frame"
	"github.com/lux/lux/stream"
)

// Tests of timing run in a synctest bubble, whose clock moves only when all are waiting.
const period = 10 * time.Millisecond

func upTo(n int) (list []byte) {
	for i := range n {
		list = append(list, byte(i))
	}
	return list
}

// paced is a live source whose n'th frame is captured n periods after the offset.
func paced(frames int, offset time.Duration) *source {
	s, start := counting(frames), time.Now().Add(offset)
	s.info.Live, s.info.Rate = true, frame.Ratio{Num: int(time.Second / period), Den: 1}
	count := s.fill
	s.fill = func(ctx context.Context, n int, data []byte) (time.Time, error) {
		captured := start.Add(time.Duration(n) * period)
		time.Sleep(time.Until(captured))
		_, err := count(ctx, n, data)
		return captured, err
	}
	return s
}

func sleeping(d time.Duration) func(frame.Stamp, []lux.Arg) []lux.Arg {
	return func(frame.Stamp, []lux.Arg) []lux.Arg {
		time.Sleep(d)
		return nil
	}
}

func TestAFileKeepsEveryFrameInOrder(t *testing.T) {
	luxtest.Each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		in, out := counting(40), &sink{}
		stats := run(t, config(copier[uint8](2), opts, in, out))
		expectBytes(t, out.firsts(), upTo(40)...)
		for i, stamp := range out.stamps {
			if stamp.Number != i || stamp.Time != time.Duration(i)*time.Second {
				t.Errorf("frame %d has the stamp %+v", i, stamp)
			}
		}
		if stats.Frames != 40 || stats.Dropped != 0 || in.closes != 1 || out.closes != 1 {
			t.Errorf("%+v, with %d and %d closes", stats, in.closes, out.closes)
		}
	})
}

func TestStagesOverlap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const frames = 50
		in := counting(frames)
		in.fill = func(context.Context, int, []byte) (time.Time, error) {
			time.Sleep(period)
			return time.Time{}, nil
		}
		c := config(copier[uint8](2), onEval, in, &sink{write: func(context.Context, []byte, frame.Stamp) error {
			time.Sleep(period)
			return nil
		}})
		c.PerFrame = sleeping(period)
		stats := run(t, c)
		if stats.Elapsed != (frames+2)*period || stats.Read != frames*period || stats.Compute != stats.Read || stats.Write != stats.Read {
			t.Errorf("%+v", stats)
		}
		if off := (stats.Median - 2*period).Abs(); off > 2*period/100 || stats.P99 != stats.Median {
			t.Errorf("the latencies are %v and %v", stats.Median, stats.P99)
		}
	})
}

func TestALiveSourceGivesItsNewestFrame(t *testing.T) {
	for name, slow := range map[string]struct{ compute, write time.Duration }{
		"pipeline": {2*period + 1, 0}, "very slow pipeline": {37 * period / 2, 0}, "sink": {0, 2*period + 1},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				const frames = 200
				last := -1
				c := config(copier[uint8](2), onEval, paced(frames, 0), &sink{write: func(_ context.Context, data []byte, stamp frame.Stamp) error {
					if stamp.Number <= last || int(data[0]) != stamp.Number {
						t.Errorf("frame %d, which shows %d, follows %d", stamp.Number, data[0], last)
					}
					last = stamp.Number
					time.Sleep(slow.write)
					return nil
				}})
				c.PerFrame = func(stamp frame.Stamp, list []lux.Arg) []lux.Arg {
					if age := time.Since(stamp.Captured); age > period && stamp.Number < frames-1 {
						t.Errorf("frame %d is %v old", stamp.Number, age)
					}
					return sleeping(slow.compute)(stamp, list)
				}
				if stats := run(t, c); stats.Frames+stats.Dropped != frames || stats.Dropped < frames*2/5 || last != frames-1 {
					t.Errorf("%+v, ending with frame %d", stats, last)
				}
			})
		})
	}
}

// pairing shows a frame of each of two sources, in alternate columns.
func pairing(first, second frame.Source, out frame.Sink) stream.Config {
	left, right := lux.NewInput[uint8]("left", 2), lux.NewInput[uint8]("right", 2)
	both := lux.Define("both", xy, lux.Select(x.ModK(2).EqK(0), left.At(x, y), right.At(x, y)))
	return stream.Config{Program: program(both), Options: onEval, In: []stream.In{stream.From(first), stream.From(second)}, Out: []stream.Out{stream.To(out)}}
}

func TestLiveSourcesArePairedByCapture(t *testing.T) {
	for _, lead := range []int{7, -7} {
		synctest.Test(t, func(t *testing.T) {
			out := &sink{}
			stats := run(t, pairing(paced(50, 0), paced(50, -time.Duration(lead)*period+period/5), out))
			for _, data := range out.frames {
				if int(data[1])-int(data[0]) != lead {
					t.Errorf("with a lead of %d, frame %d goes with %d", lead, data[0], data[1])
				}
			}
			if stats.Frames+stats.Dropped != 50 || stats.Dropped < 7 {
				t.Errorf("%+v", stats)
			}
		})
	}
}

func TestFilesArePairedInOrder(t *testing.T) {
	out, longer := &sink{}, counting(9)
	longer.info.Name = "longer"
	_, err := stream.Run(t.Context(), pairing(counting(6), longer, out))
	expectError(t, err, "counter ended after 6 frames, but longer has more")
	for i, data := range out.frames {
		expectBytes(t, data[:2], byte(i), byte(i))
	}
	if stats := run(t, pairing(counting(6), counting(6), &sink{})); len(out.frames) != 6 || stats.Frames != 6 {
		t.Errorf("%d frames, and then %d", len(out.frames), stats.Frames)
	}
}

func TestAFailureKeepsTheFramesBeforeIt(t *testing.T) {
	const good = 11
	broken := errors.New("broken")
	for name, spoil := range map[string]func(*stream.Config, *source, *sink){
		"source": func(_ *stream.Config, in *source, _ *sink) {
			count := in.fill
			in.fill = func(ctx context.Context, n int, data []byte) (time.Time, error) {
				if n == good {
					return time.Time{}, fmt.Errorf("broken: %w", io.EOF)
				}
				return count(ctx, n, data)
			}
		},
		"pipeline": func(c *stream.Config, _ *source, _ *sink) {
			v := lux.NewInput[uint8]("in", 2).At(x, y)
			c.Program = program(lux.Define("out", xy, lux.Require(v.LtK(good), v, "broken")))
		},
		"collector": func(c *stream.Config, _ *source, _ *sink) {
			c.Collect = []stream.Collector{stream.CollectAll(func(stamp frame.Stamp, _ []*buffer.Untyped) error {
				return map[int]error{good - 1: broken}[stamp.Number]
			})}
		},
	} {
		synctest.Test(t, func(t *testing.T) { // which also finds goroutines that are left
			in, out := counting(0), &sink{}
			c := config(copier[uint8](2), onEval, in, out)
			spoil(&c, in, out)
			_, err := stream.Run(t.Context(), c)
			expectError(t, err, "broken")
			if !slices.Equal(out.firsts(), upTo(good)) || in.closes != 1 || out.closes != 1 || errors.Is(err, context.Canceled) {
				t.Errorf("%s: %v, after %v and %d and %d closes", name, err, out.firsts(), in.closes, out.closes)
			}
		})
	}
}

func TestCancellingEndsASilentSourceAndAStuckSink(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		silent := counting(0)
		silent.fill = func(ctx context.Context, _ int, _ []byte) (time.Time, error) {
			<-ctx.Done()
			return time.Time{}, ctx.Err()
		}
		stuck := &sink{write: func(ctx context.Context, _ []byte, _ frame.Stamp) error {
			<-ctx.Done()
			return ctx.Err()
		}}
		for in, out := range map[*source]*sink{silent: {}, counting(0): stuck} {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			stats, err := stream.Run(ctx, config(copier[uint8](2), onEval, in, out))
			if cancel(); !errors.Is(err, context.DeadlineExceeded) || stats.Elapsed > 5*time.Second || out.closes != 1 {
				t.Errorf("%v after %v, with %d closes", err, stats.Elapsed, out.closes)
			}
		}
	})
}

func TestPauseStepAndClose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := config(copier[uint8](2), onEval, counting(0), &sink{})
		c.PerFrame = sleeping(period)
		s := open(t, c)
		s.Pause(true)
		ended := make(chan error)
		go func() {
			_, err := s.Run(t.Context())
			ended <- err
		}()
		for want := range 3 {
			time.Sleep(time.Hour)
			if stats := s.Stats(); stats.Frames != want || stats.Elapsed != time.Duration(want)*period {
				t.Errorf("%d frames in %v after %d steps", stats.Frames, stats.Elapsed, want)
			}
			s.Step()
		}
		synctest.Wait() // Close finds a frame under way
		check(t, s.Close())
		if err := <-ended; !errors.Is(err, context.Canceled) {
			t.Error(err)
		}
		if _, err := s.Run(t.Context()); !errors.Is(err, lux.ErrClosed) {
			t.Error(err)
		}
	})
}

func heapInUse() int64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

func TestALongStreamNeedsNoMoreMemoryOrCode(t *testing.T) {
	const frames, settled = 100_000, 100
	for _, target := range []string{luxtest.CPU, luxtest.Vulkan} {
		prog, gain := accumulator()
		var s *stream.Stream
		var heap []int64
		var counts []lux.Stats
		c := config(prog, lux.Options{Target: target}, counting(0), &sink{write: func(_ context.Context, _ []byte, stamp frame.Stamp) error {
			if stamp.Number == settled || stamp.Number == frames-1 {
				heap, counts = append(heap, heapInUse()), append(counts, s.Pipeline().Stats())
			}
			return nil
		}})
		c.Frames = frames
		c.PerFrame = func(stamp frame.Stamp, list []lux.Arg) []lux.Arg { return append(list, gain.Bind(uint8(stamp.Number))) }
		s = open(t, c)
		compiles := s.Pipeline().Stats().Compiles
		stats, err := s.Run(t.Context())
		check(t, err)
		if grown := heap[1] - heap[0]; stats.Frames != frames || grown > 64<<10 {
			t.Errorf("%s: the heap grew by %d bytes over %d frames", target, grown, stats.Frames)
		}
		if early, late := counts[0], counts[1]; compiles != 1 || late.Compiles != 1 || late.DeviceAllocations != early.DeviceAllocations || late.Recordings != early.Recordings {
			t.Errorf("%s: the counts went from %+v to %+v", target, early, late)
		}
	}
}
