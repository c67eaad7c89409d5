//go:build cgo && linux

package preview

import (
	"image"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/lux/lux"
	"github.com/lux/lux/internal/dng"
	"github.com/lux/lux/internal/xvfb"
	"github.com/lux/lux/samples/camera"
)

func writeRaw(b *testing.B, width, height int) string {
	frame := dng.Frame{
		Width: width, Height: height, Samples: make([]uint16, width*height), Pattern: "RGGB", White: 16383,
		Neutral: [3]float64{0.5, 1, 0.7}, XYZToCamera: [9]float64{0: 1, 4: 1, 8: 1},
	}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range frame.Samples {
		frame.Samples[i] = uint16(i%width/2 + i/width/2 + random.IntN(512))
	}
	path := filepath.Join(b.TempDir(), "frame.dng")
	if err := os.WriteFile(path, frame.Encode(), 0o600); err != nil {
		b.Fatal(err)
	}
	return path
}

// BenchmarkSlider drags the raw developer's exposure on a 45-megapixel frame, in a window of 1280×800. An answer
// is the time from just before the pointer's event is sent until a frame with the new value's picture is presented.
// Every third move comes after a rest, while the exact picture is being computed.
func BenchmarkSlider(b *testing.B) {
	path := writeRaw(b, 8256, 5504)
	for _, zoom := range []struct{ name, key string }{{"fitted", "0"}, {"actual", "1"}} {
		b.Run(zoom.name, func(b *testing.B) {
			r := &rig{t: b, display: xvfb.Start(b), ended: make(chan struct{})}
			var err error
			r.Window, err = New(Options{
				Program: camera.New().Program, Compile: lux.Options{Target: "cpu"}, Mosaic: true, Metadata: camera.Settings,
				Sliders: []string{"exposure", "denoise", "sharpen", "black", "white"},
			})
			r.must(err)
			r.must(r.Open(path))
			answers, version := make(chan time.Time, 1), 0
			r.presented = func(s *session) {
				if r.frames.Add(1); s.shown != nil && s.shown.Request.Params.Version != version {
					version = s.shown.Request.Params.Version
					answers <- time.Now()
				}
			}
			r.run()
			<-answers
			r.user.Type(zoom.key)
			exact := func(s *session) bool {
				return s.shown.After.Reduction == 1 && s.shown.Request.Params == s.asked.Params && (zoom.key == "0" || s.shown.Request.View.Zoom == 1)
			}
			r.until("the exact picture", exact)

			knob, times := r.along(0.5), []time.Duration{}
			r.user.Move(knob)
			r.user.Press(xvfb.Left)
			for i := 0; b.Loop(); i++ {
				if i%3 == 2 {
					time.Sleep(time.Duration(260+i%7*15) * time.Millisecond)
				}
				start := time.Now()
				r.user.Move(knob.Add(image.Pt(1+i%30, 0)))
				times = append(times, (<-answers).Sub(start))
			}
			start := time.Now()
			r.user.Release(xvfb.Left)
			r.until("the exact picture", exact)
			b.ReportMetric(time.Since(start).Seconds()*1000, "refine-ms")
			slices.Sort(times)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
			b.ReportMetric(times[len(times)-1].Seconds()*1000, "worst-ms")
		})
	}
}
