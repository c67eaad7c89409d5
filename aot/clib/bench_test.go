//go:build unix

package clib_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"
	"unsafe"

	"github.com/lux/lux"
	"github.com/lux/lux/aot/clib"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/filter"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/samples/bilateralgrid"
	"github.com/lux/lux/samples/blur"
	"github.com/lux/lux/samples/harris"
	"github.com/lux/lux/samples/hist"
	"github.com/lux/lux/samples/isp"
	"github.com/lux/lux/samples/locallaplacian"
	"github.com/lux/lux/samples/unsharp"
)

// BenchmarkAgainstDynamic times a C library and Options.Dynamic in turns, on the same buffers.
// It reports the best burst of each, and their ratio.
func BenchmarkAgainstDynamic(b *testing.B) {
	in := lux.NewInput[uint8]("in", 3)
	curve := make([]uint8, 256)
	_, _ = rand.NewChaCha8([32]byte{}).Read(curve)
	lookUp, scale := programOf(filter.LUT(in, lux.NewTable("curve", curve...))), programOf(filter.Scale(in, 0.7))
	for _, w := range []struct {
		name    string
		program lux.Program
		// step is the distance between pixels, in the buffers of rank 3.
		step int
	}{
		{"blur", blur.New().Program, 1}, {"bilateral_grid", bilateralgrid.New().Program, 1}, {"isp", isp.New().Program, 1},
		{"harris", harris.New().Program, 1}, {"local_laplacian", locallaplacian.New().Program, 1},
		{"unsharp", unsharp.New().Program, 1}, {"unsharp_interleaved", unsharp.New().Program, 3},
		{"hist", hist.New().Program, 1}, {"hist_interleaved", hist.New().Program, 3},
		{"lut", lookUp, 1}, {"scale", scale, 1}, {"scale_interleaved", scale, 3},
	} {
		b.Run(w.name+"/manual", func(b *testing.B) { compare(b, w.program, w.step) })
		b.Run(w.name+"/auto", func(b *testing.B) { compare(b, w.program.Unscheduled(), w.step) })
	}
}

func compare(b *testing.B, program lux.Program, step int) {
	p := luxtest.Compile(b, program, lux.Options{Target: "cpu", Dynamic: true, Untuned: true})
	lowering, err := program.Lower(lux.Machine{VectorBytes: 16})
	must(b, err)
	opts := clib.Options{Levels: quick.Levels, Layouts: []plan.Layout{{Inputs: step, Outputs: step}}, Order: []string{p.Inputs()[0].Name, p.Outputs()[0].Name}}
	var defaults []operand
	for _, v := range lowering.Interface.Params {
		opts.Order, defaults = slices.Compact(append(opts.Order, v.Name)), append(defaults, operand{bits: v.Default.Bits})
	}
	l := load(b, program, opts)
	l.threads(int32(runtime.GOMAXPROCS(0)))
	for _, size := range [][2]int{{640, 480}, {1536, 2560}} {
		b.Run(fmt.Sprint(size[0], "x", size[1]), func(b *testing.B) {
			args, operands := buffersFor(b, p, step, size[0], size[1])
			operands = append(operands, defaults...)
			must(b, l.call(operands...))
			got := luxtest.Floats(b, operands[1].buffer)
			must(b, p.Run(b.Context(), args...))
			agree(b, got, luxtest.Floats(b, operands[1].buffer))
			race(b, p, args, l, operands)
		})
	}
}

// agree allows for rounding, as the two schedules may differ.
func agree(b *testing.B, got, want []float64) {
	var difference, size float64
	for i, v := range want {
		difference, size = difference+math.Abs(got[i]-v), size+math.Abs(v)
	}
	if !(difference <= 1e-5*size) {
		b.Fatalf("the results differ by %g of their size", difference/size)
	}
}

func race(b *testing.B, p *lux.Pipeline, args []lux.Arg, l loaded, operands []operand) {
	var inGo, inC []time.Duration
	for b.Loop() {
		inGo = burst(inGo, func() { must(b, p.Run(b.Context(), args...)) })
		must(b, with(operands, nil, func(argv []unsafe.Pointer) error {
			inC = burst(inC, func() {
				if l.argv(&argv[0]) != 0 {
					b.Fatal(lastMessage)
				}
			})
			return nil
		}))
	}
	best := func(times []time.Duration) float64 { return float64(slices.Min(times)) / float64(time.Millisecond) }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(best(inC), "C-ms")
	b.ReportMetric(best(inGo), "Go-ms")
	b.ReportMetric(best(inC)/best(inGo), "C/Go")
}

// burst adds the median time of a few runs, which start after the other side's threads have gone to sleep.
func burst(medians []time.Duration, run func()) []time.Duration {
	time.Sleep(2 * time.Millisecond)
	var times [5]time.Duration
	for i := range times {
		start := time.Now()
		run()
		times[i] = time.Since(start)
	}
	slices.Sort(times[:])
	return append(medians, times[len(times)/2])
}

// buffersFor gives a pipeline of one input and one output a noisy image.
func buffersFor(b *testing.B, p *lux.Pipeline, step, width, height int) (args []lux.Arg, operands []operand) {
	add := func(info lux.BufferInfo, extents ...int) *buffer.Untyped {
		var options buffer.Options
		if step > 1 && info.Rank == 3 {
			options.Order = []int{2, 0, 1}
		}
		u := buffer.Must(buffer.NewUntyped(info.Type, options, extents[:info.Rank]...))
		args, operands = append(args, info.Bind(u)), append(operands, operand{buffer: u})
		return u
	}
	in, random := add(p.Inputs()[0], width, height, 3), rand.New(rand.NewPCG(5, 6))
	luxtest.Fill(b, in, func() uint64 {
		if in.Type().IsFloat() {
			return uint64(math.Float32bits(random.Float32()))
		}
		return random.Uint64N(1024)
	})
	outputs, err := p.NewOutputs(args...)
	must(b, err)
	add(p.Outputs()[0], outputs[0].Extents()...)
	return args, operands
}
