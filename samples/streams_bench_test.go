package samples_test

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/media"
	"github.com/lux/lux/media/frame"
	"github.com/lux/lux/samples/camera"
	"github.com/lux/lux/samples/temporaldenoise"
	"github.com/lux/lux/samples/unsharp"
	"github.com/lux/lux/stream"
)

// A reel is frames in memory, which it copies from as a source and to as a sink.
type reel struct {
	layout frame.Layout
	frames [][]byte
	// next counts up to length, going round the frames.
	next, length int
}

func (r *reel) Info() frame.Info { return frame.Info{Layout: r.layout} }
func (r *reel) Close() error     { return nil }

func (r *reel) turn() []byte {
	r.next++
	return r.frames[(r.next-1)%len(r.frames)]
}

func (r *reel) Read(_ context.Context, data []byte) (frame.Stamp, error) {
	if r.next == r.length {
		return frame.Stamp{}, io.EOF
	}
	copy(data, r.turn())
	return frame.Stamp{}, nil
}

func (r *reel) Open(context.Context, frame.Info, []frame.Source) (frame.Layout, error) {
	return r.layout, nil
}

func (r *reel) Write(_ context.Context, data []byte, _ frame.Stamp) error {
	copy(r.turn(), data)
	return nil
}

func noisyReel(l frame.Layout, frames int) *reel {
	r, rng := &reel{layout: l, length: frames}, rand.NewChaCha8([32]byte{})
	for range frames {
		data := make([]byte, l.Bytes())
		_, _ = rng.Read(data)
		r.frames = append(r.frames, data)
	}
	return r
}

// BenchmarkStream passes frames from memory to memory, with a copy at each end. Its time leaves out the first frames.
func BenchmarkStream(b *testing.B) {
	cam, bayer := camera.New(), frame.Bayer(media.Pattern{}, 16)
	automatic := []lux.Arg{cam.AutoExposure.Bind(true), cam.AutoBalance.Bind(true)}
	for _, test := range []struct {
		name     string
		program  lux.Program
		from, to frame.Format
		args     []lux.Arg
	}{
		{"camera", cam.Program, bayer, frame.RGB, nil},
		{"camera", cam.Program, bayer, frame.BGRA, nil},
		{"camera", cam.Program, bayer, frame.NV12, nil},
		{"camera", cam.Program, frame.MIPI(media.Pattern{}, 10), frame.RGB, nil},
		{"camera", cam.Program, frame.MIPI(media.Pattern{}, 12), frame.RGB, nil},
		{"camera_automatic", cam.Program, bayer, frame.RGB, automatic},
		{"unsharp", unsharp.New().Program, frame.I420, frame.I420, nil},
		{"unsharp", unsharp.New().Program, frame.YUYV, frame.NV12, nil},
		{"unsharp", unsharp.New().Program, frame.P010, frame.P010, nil},
		{"unsharp", unsharp.New().Program, frame.RGB, frame.RGB, nil},
		{"temporal_denoise", temporaldenoise.New().Program, frame.NV12, frame.NV12, nil},
	} {
		for _, target := range []string{luxtest.CPU, luxtest.Vulkan} {
			for _, size := range [][2]int{{1920, 1080}, {3840, 2160}} {
				b.Run(fmt.Sprintf("%s/%s/%dp/%s-%s", test.name, target, size[1], test.from, test.to), func(b *testing.B) {
					from, to := frame.Layout{Format: test.from, Width: size[0], Height: size[1]}, frame.Layout{Format: test.to, Width: size[0], Height: size[1]}
					timeStream(b, stream.Config{Program: test.program.Unscheduled(), Options: lux.Options{Target: target, Untuned: true}, Args: test.args}, from, to)
				})
			}
		}
	}
}

func timeStream(b *testing.B, c stream.Config, from, to frame.Layout) {
	const warmUp, kept = 8, 8
	source := noisyReel(from, kept)
	source.length = warmUp + b.N
	c.In, c.Out = []stream.In{stream.From(source)}, []stream.Out{stream.To(noisyReel(to, kept))}
	c.Collect = []stream.Collector{stream.CollectAll(func(stamp frame.Stamp, _ []*buffer.Untyped) error {
		switch stamp.Number + 1 {
		case warmUp:
			b.ResetTimer()
		case source.length:
			b.StopTimer()
		}
		return nil
	})}
	b.ReportAllocs()
	if _, err := stream.Run(b.Context(), c); err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "frames/s")
}

// A metronome is a live source whose frames are captured a period apart.
type metronome struct {
	*reel
	period time.Duration
	start  time.Time
}

func (m *metronome) Info() frame.Info { return frame.Info{Layout: m.layout, Live: true} }

func (m *metronome) Read(ctx context.Context, data []byte) (frame.Stamp, error) {
	if m.next == 0 {
		m.start = time.Now()
	}
	captured := m.start.Add(time.Duration(m.next) * m.period)
	time.Sleep(time.Until(captured))
	_, err := m.reel.Read(ctx, data)
	return frame.Stamp{Captured: captured}, err
}

// BenchmarkLiveAge paces a source at twice the rate of camera on 4K frames. It reports
// how old, in the source's periods, the oldest frame was when its run started.
func BenchmarkLiveAge(b *testing.B) {
	from, to := frame.Layout{Format: frame.Bayer(media.Pattern{}, 16), Width: 3840, Height: 2160}, frame.Layout{Format: frame.NV12, Width: 3840, Height: 2160}
	for _, target := range []string{luxtest.CPU, luxtest.Vulkan} {
		b.Run(target, func(b *testing.B) {
			var oldest time.Duration
			run := func(source frame.Source) stream.Stats {
				oldest = 0
				stats, err := stream.Run(b.Context(), stream.Config{
					Program: camera.New().Unscheduled(), Options: lux.Options{Target: target, Untuned: true},
					In: []stream.In{stream.From(source)}, Out: []stream.Out{stream.To(noisyReel(to, 2))},
					PerFrame: func(stamp frame.Stamp, list []lux.Arg) []lux.Arg {
						oldest = max(oldest, time.Since(stamp.Captured))
						return list
					},
				})
				if err != nil {
					b.Fatal(err)
				}
				return stats
			}
			frames := noisyReel(from, 2)
			frames.length = 30
			live := &metronome{reel: frames, period: run(frames).Compute / 30 / 2}
			frames.next, frames.length = 0, b.N
			stats := run(live)
			b.ReportMetric(float64(oldest)/float64(live.period), "periods")
			b.ReportMetric(100*float64(stats.Dropped)/float64(b.N), "%dropped")
		})
	}
}
