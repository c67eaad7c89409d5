package main

import (
	"context"
	"errors"
	"io"
	"os"
	"testing"
	"time"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/media/frame"
	"github.com/lux/lux/media/video"
	"github.com/lux/lux/samples/unsharp"
	"github.com/lux/lux/stream"
)

var clip = frame.Info{Layout: frame.Layout{Format: frame.I420, Width: 1920, Height: 1080}, Frames: 120}

// BenchmarkThroughFiles times unsharp from file to file, and each of its parts alone: reading, computing and writing.
// It reports milliseconds for each frame, and the whole over the sum of the parts.
func BenchmarkThroughFiles(b *testing.B) {
	for _, target := range []string{"cpu", "vulkan"} {
		for _, kind := range []string{"yuv", "mp4"} {
			b.Run(target+"/"+kind, func(b *testing.B) {
				b.Chdir(b.TempDir())
				r := fileRace{b: b, target: target, in: "in." + kind, out: "out." + kind}
				r.prepare()
				var read, compute, write, whole time.Duration
				for b.Loop() {
					read, compute, write, whole = read+r.read(), compute+r.compute(), write+r.write(), whole+r.whole()
				}
				for name, total := range map[string]time.Duration{"read": read, "compute": compute, "write": write, "whole": whole} {
					b.ReportMetric(total.Seconds()*1000/float64(b.N*clip.Frames), name+"-ms")
				}
				b.ReportMetric(whole.Seconds()/(read+compute+write).Seconds(), "whole/parts")
				b.ReportMetric(0, "ns/op")
			})
		}
	}
}

type fileRace struct {
	b               *testing.B
	target, in, out string
	// results are the pipeline's frames, so that the encoder alone has the same work.
	results [][]byte
}

func (r *fileRace) check(err error) {
	if err != nil {
		r.b.Fatal(err)
	}
}

func (r *fileRace) open() frame.Source {
	return buffer.Must(video.Open(r.b.Context(), r.in, video.SourceOptions{Layout: clip.Layout}))
}

func (r *fileRace) create(name string) frame.Sink {
	os.Remove(name)
	return buffer.Must(video.Create(name, video.SinkOptions{}))
}

func (r *fileRace) stream(source frame.Source, sink frame.Sink) stream.Stats {
	stats, err := stream.Run(r.b.Context(), stream.Config{
		Program: unsharp.New().Unscheduled(), Options: lux.Options{Target: r.target},
		In: []stream.In{stream.From(source)}, Out: []stream.Out{stream.To(sink)},
	})
	r.check(err)
	return stats
}

func (r *fileRace) prepare() {
	r.stream(buffer.Must(video.Pattern(video.SourceOptions{Layout: clip.Layout, Frames: clip.Frames})), r.create(r.in))
	r.stream(r.open(), video.Consume("", func(_ frame.Layout, data []byte, _ frame.Stamp) error {
		r.results = append(r.results, append([]byte(nil), data...))
		return nil
	}))
}

func (r *fileRace) whole() time.Duration { return r.stream(r.open(), r.create(r.out)).Elapsed }

func (r *fileRace) read() time.Duration {
	source, data := r.open(), make([]byte, clip.Bytes())
	defer source.Close()
	for start := time.Now(); ; {
		_, err := source.Read(r.b.Context(), data)
		if errors.Is(err, io.EOF) {
			return time.Since(start)
		}
		r.check(err)
	}
}

// compute reads nothing, once every frame in flight has been filled, and writes nothing.
func (r *fileRace) compute() time.Duration {
	const inFlight = 8
	source := video.Generate(clip, func(_ context.Context, n int, data []byte) error {
		if n < inFlight {
			copy(data, r.results[n])
		}
		return nil
	})
	return r.stream(source, video.Consume("", func(frame.Layout, []byte, frame.Stamp) error { return nil })).Elapsed
}

func (r *fileRace) write() time.Duration {
	sink, offer := r.create(r.out), clip
	offer.Rate = frame.Ratio{Num: 30, Den: 1}
	buffer.Must(sink.Open(r.b.Context(), offer, nil))
	start := time.Now()
	for n, data := range r.results {
		r.check(sink.Write(r.b.Context(), data, frame.Stamp{Time: offer.Rate.Times(n)}))
	}
	r.check(sink.Close())
	return time.Since(start)
}
