package main

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/cli"
	"github.com/lux/lux/cli/bench"
	"github.com/lux/lux/samples/unsharp"
	"github.com/lux/lux/vk"
)

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// repeated fills a size with copies of a small picture, which is quicker than making a large one.
func repeated(piece *buffer.Untyped, size bench.Size) *buffer.Untyped {
	whole := buffer.Must(buffer.NewUntyped(piece.Type(), buffer.Options{}, append([]int{size.Width, size.Height}, piece.Extents()[2:]...)...))
	for y := 0; y < size.Height; y += piece.Height() {
		for x := 0; x < size.Width; x += piece.Width() {
			buffer.Must(whole, whole.CopyFrom(buffer.Must(piece.WithMin(x, y))))
		}
	}
	return whole
}

// largeArgs binds inputs of a size, and outputs for them.
func largeArgs(b *testing.B, p *lux.Pipeline, w bench.Workload, size bench.Size) (args []lux.Arg, buffers []*buffer.Untyped) {
	pieces, err := w.Inputs(p, bench.Size{Width: 1024, Height: 512})
	must(b, err)
	for i, in := range p.Inputs() {
		buffers = append(buffers, repeated(pieces[i], size))
		args = append(args, in.Bind(buffers[i]))
	}
	for i, out := range buffer.Must(p.NewOutputs(args...)) {
		args, buffers = append(args, p.Outputs()[i].Bind(out)), append(buffers, out)
	}
	return args, buffers
}

// resident reads one of the process's memory figures, in bytes.
func resident(field string) float64 {
	kibibytes := regexp.MustCompile(field + `:\s*(\d+)`).FindSubmatch(buffer.Must(os.ReadFile("/proc/self/status")))[1]
	return 1024 * buffer.Must(strconv.ParseFloat(string(kibibytes), 64))
}

// cold is larger than the processor's caches, so writing it empties them.
var cold []byte

// perPixel gives the best time of three runs, and the peak of the memory that the buffers and the runs added.
func perPixel(b *testing.B, e cli.Entry, target string, size bench.Size) (nanoseconds, bytes float64) {
	opts := lux.Options{Target: target, Untuned: true}
	if target == "vulkan" {
		device := buffer.Must(vk.Open(vk.Options{})) // with no spare memory from the runs before
		defer device.Close()
		opts.Device = device
	}
	p := buffer.Must(e.Program().Unscheduled().Compile(opts))
	args, buffers := largeArgs(b, p, e.Bench, size)
	must(b, p.Prepare(args...))
	debug.FreeOSMemory()
	must(b, os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)) // forgets the peak
	before, best := resident("VmRSS"), math.Inf(1)
	for _, in := range buffers[:len(p.Inputs())] {
		before -= float64(in.ByteSpan())
	}
	for range 3 {
		clear(cold)
		start := time.Now()
		must(b, p.Run(b.Context(), args...))
		best = min(best, float64(time.Since(start)))
	}
	peak := resident("VmHWM") - before
	must(b, p.Close())
	for _, each := range buffers {
		must(b, each.Close())
	}
	pixels := float64(size.Width * size.Height)
	return best / pixels, peak / pixels
}

var quickOnVulkan = []string{"blur", "unsharp", "harris", "isp", "hist", "camera", "canny", "clahe"}

// BenchmarkScaling gives the time and the memory of a pixel at 80 megapixels, over those at 8.
// MALLOC_MMAP_THRESHOLD_ must be set, or glibc keeps what a driver has freed, and the next case seems to need less.
func BenchmarkScaling(b *testing.B) {
	cold = make([]byte, 256<<20)
	clear(cold)
	for _, target := range []string{"cpu", "vulkan"} {
		for _, e := range sampleEntries() {
			if e.Bench.Fixed || target == "vulkan" && !slices.Contains(quickOnVulkan, e.Name) {
				continue
			}
			b.Run(fmt.Sprint(target, "/", e.Name), func(b *testing.B) {
				smallTime, smallBytes := perPixel(b, e, target, bench.Size{Width: 3456, Height: 2304})
				largeTime, largeBytes := perPixel(b, e, target, bench.Size{Width: 10944, Height: 7296})
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(smallTime, "small-ns/pixel")
				b.ReportMetric(largeTime, "ns/pixel")
				b.ReportMetric(largeBytes, "B/pixel")
				b.ReportMetric(largeTime/smallTime, "×time")
				b.ReportMetric(largeBytes/smallBytes, "×memory")
				if largeBytes > 1.3*smallBytes {
					b.Errorf("a pixel takes %.1f bytes, and %.1f in the small image", largeBytes, smallBytes)
				}
			})
		}
	}
}

// BenchmarkLargerThanTheDevice sharpens 400 megapixels in 256 MiB, and checks every value against the CPU's. The host needs 11 GB.
func BenchmarkLargerThanTheDevice(b *testing.B) {
	const side, rows = 20000, 500
	sample := unsharp.New()
	p := buffer.Must(bench.Auto.Compile(sample.Program, "vulkan@pi@256MiB"))
	args, buffers := largeArgs(b, p, bench.Workload{}, bench.Size{Width: side, Height: side})
	for b.Loop() {
		must(b, p.Run(b.Context(), args...))
	}
	b.ReportMetric(float64(p.Stats().Tiles)/float64(b.N), "tiles")
	reference, band := buffer.Must(bench.Auto.Compile(sample.Program, "cpu")), buffer.Must(buffer.New[float32](side, rows, 3))
	got, want := make([]float32, band.Len()), make([]float32, band.Len())
	for y := 0; y < side; y += rows {
		must(b, reference.Run(b.Context(), args[0], sample.Out.Into(buffer.Must(band.WithMin(0, y)))))
		must(b, band.CopyTo(want))
		must(b, buffer.Must(buffer.As[float32](buffer.Must(buffers[1].Crop(1, y, rows)))).CopyTo(got))
		for i, v := range want {
			if d := got[i] - v; !(max(d, -d) <= 1e-5) {
				b.Fatalf("in the rows from %d, value %d is %v, not %v", y, i, got[i], v)
			}
		}
	}
}
