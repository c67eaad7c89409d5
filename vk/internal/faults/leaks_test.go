//go:build linux

package faults

import (
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ebitengine/purego"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/schedule"
	"github.com/lux/lux/vk"
)

// A gauge is something that must not grow, beyond its noise.
type gauge struct {
	name  string
	read  func() int
	noise int
}

var gauges = []gauge{
	{"KiB on Go's heap", func() int {
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc >> 10)
	}, 512},
	{"KiB resident", func() int {
		trimCHeap()
		return buffer.Must(strconv.Atoi(strings.Fields(procFile("statm"))[1])) * os.Getpagesize() >> 10
	}, 8 << 10},
	{"KiB on the device", func() int { return vulkan.bytesHeld() >> 10 }, 0},
	{"Vulkan objects", func() (total int) {
		for _, count := range vulkan.census() {
			total += count
		}
		return total
	}, 0},
	{"KiB of generated code", generatedCode, 64},
	{"open files", func() int { return len(buffer.Must(os.ReadDir("/proc/self/fd"))) }, 0},
	{"goroutines", runtime.NumGoroutine, runtime.GOMAXPROCS(0)}, // the crew starts on first need
}

// trimCHeap returns what C code has freed, of which each thread that happens to run it keeps some.
func trimCHeap() {
	var trim func(pad uintptr) int32
	purego.RegisterLibFunc(&trim, purego.RTLD_DEFAULT, "malloc_trim")
	trim(0)
}

func procFile(name string) string { return string(buffer.Must(os.ReadFile("/proc/self/" + name))) }

// generatedCode adds up the mappings that may be executed and belong to no file.
func generatedCode() (kib int) {
	for line := range strings.Lines(procFile("maps")) {
		if fields := strings.Fields(line); len(fields) == 5 && strings.Contains(fields[1], "x") {
			var start, end int
			buffer.Must(fmt.Sscanf(fields[0], "%x-%x", &start, &end))
			kib += (end - start) >> 10
		}
	}
	return kib
}

func readGauges() (values []int) {
	for range 2 { // the second takes what the first one's cleanups let go
		debug.FreeOSMemory()
		time.Sleep(20 * time.Millisecond)
	}
	for _, g := range gauges {
		values = append(values, g.read())
	}
	return values
}

// staysFlat does some work count times. The first quarter fills the caches, and nothing may grow after it.
// What they hold depends on the latest work, so that is repeated before the end.
func staysFlat(t *testing.T, count int, work func(i int)) {
	t.Helper()
	var first []int
	for i := range count {
		if i == count/4 {
			first = readGauges()
		}
		work(i)
	}
	for i := max(0, count/4-64); i < count/4; i++ {
		work(i)
	}
	for i, last := range readGauges() {
		report := t.Logf
		if last > first[i]+gauges[i].noise {
			report = t.Errorf
		}
		report("%s: %d after %d, and %d after %d", gauges[i].name, first[i], count/4, last, count)
	}
}

func length(quick, full int) int {
	if *soak {
		return full
	}
	return quick
}

// eachTarget gives a way to open each target. There is no validation, which keeps records of its own.
func eachTarget(t *testing.T, test func(t *testing.T, open func() (lux.Options, func()))) {
	t.Run("cpu", func(t *testing.T) {
		test(t, func() (lux.Options, func()) { return lux.Options{Target: "cpu", Untuned: true}, func() {} })
	})
	for _, name := range []string{"", "nvidia"} { // the second is staged
		t.Run(strings.TrimSuffix("vulkan@"+name, "@"), func(t *testing.T) {
			defer leavesNothing(t)()
			test(t, func() (lux.Options, func()) {
				device, err := vk.Open(vk.Options{Select: os.Getenv("LUX_TEST_DEVICE"), Profile: vk.Profile(name)})
				check(t, err)
				return lux.Options{Device: device, Untuned: true}, func() { check(t, device.Close()) }
			})
		})
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A blur adds each pixel to those on its right, and then to those below, through an intermediate.
type blur struct {
	*lux.Pipeline
	in  *lux.Input[uint8]
	out *lux.Func[uint8]
}

func compileBlur(t *testing.T, opts lux.Options) blur {
	y, in := lux.NewVar("y"), lux.NewInput[uint8]("in", 2)
	edge := lux.RepeatEdge(in)
	rows := lux.Define("rows", lux.Vars{x, y}, edge.At(x, y).Add(edge.At(x.AddK(1), y)))
	out := lux.Define("out", lux.Vars{x, y}, rows.At(x, y).Add(rows.At(x, y.AddK(1))))
	opts.Schedule = schedule.New()
	opts.Schedule.Func(rows).ComputeRoot()
	p, err := lux.Compile(opts, out)
	check(t, err)
	return blur{p, in, out}
}

// verify runs it from wrapped memory to allocated, and checks the result.
func (b blur) verify(t *testing.T, width, height int) {
	pixels, want := make([]uint8, width*height), make([]uint8, width*height)
	for i := range pixels {
		pixels[i] = uint8(i*7 + width)
	}
	at := func(x, y int) uint8 { return pixels[min(y, height-1)*width+min(x, width-1)] }
	for i := range want {
		x, y := i%width, i/width
		want[i] = at(x, y) + at(x+1, y) + at(x, y+1) + at(x+1, y+1)
	}
	out := buffer.Must(buffer.New[uint8](width, height))
	defer out.Close()
	check(t, b.Run(t.Context(), b.in.Bind(buffer.Must(buffer.Wrap(pixels, width, height))), b.out.Into(out)))
	if got, err := out.Values(); !slices.Equal(got, want) {
		t.Fatalf("the result at %dx%d is wrong (%v)", width, height, err)
	}
}

func TestManySizes(t *testing.T) {
	eachTarget(t, func(t *testing.T, open func() (lux.Options, func())) {
		opts, closeDevice := open()
		defer closeDevice()
		p, sizes := compileBlur(t, opts), rand.New(rand.NewPCG(1, 0)).Perm(320*40)
		defer p.Close()
		staysFlat(t, length(600, 10_000), func(i int) { p.verify(t, 1+sizes[i]%320, 1+sizes[i]/320) })
		if compiles := p.Stats().Compiles; compiles > 5 {
			t.Errorf("%d compiles", compiles)
		} else {
			t.Logf("%d compiles", compiles)
		}
	})
}

// Every tenth cycle opens and closes a device of its own too.
func TestCyclesOfCompileRunAndClose(t *testing.T) {
	eachTarget(t, func(t *testing.T, open func() (lux.Options, func())) {
		opts, closeDevice := open()
		defer closeDevice()
		staysFlat(t, length(12, 1000), func(i int) {
			opts := opts
			if i%10 == 0 {
				var closeOwn func()
				opts, closeOwn = open()
				defer closeOwn()
			}
			p := compileBlur(t, opts)
			p.verify(t, 16+i, 3) // a new size, so that no cache has its code
			check(t, p.Close())
		})
	})
}
