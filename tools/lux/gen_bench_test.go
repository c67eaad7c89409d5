//go:build unix

package main

import (
	"slices"
	"testing"
	"time"

	"github.com/lux/lux"
	"github.com/lux/lux/aot"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/cli"
	"github.com/lux/lux/cli/bench"
	"github.com/lux/lux/internal/aottest"
	"github.com/lux/lux/internal/luxtest"
)

// BenchmarkGenerated times generated code and Options.Dynamic by turns, on the workloads' own inputs, and reports the least time of each.
func BenchmarkGenerated(b *testing.B) {
	for _, target := range []string{"cpu", "vulkan"} {
		for _, e := range slices.Concat(scheduledEntries(), unscheduledEntries()) {
			b.Run(target+"/"+e.Name+"/own", func(b *testing.B) { compareGenerated(b, e, target, e.Bench.Interleaved, 3) })
			if e.Name == "unsharp" || e.Name == "hist" {
				b.Run(target+"/"+e.Name+"/rgb", func(b *testing.B) { compareGenerated(b, e, target, true, 3) })
				b.Run(target+"/"+e.Name+"/rgba", func(b *testing.B) { compareGenerated(b, e, target, true, 4) })
			}
		}
	}
}

func compareGenerated(b *testing.B, e cli.Entry, target string, interleaved bool, step int) {
	opts, source := aottest.Least(), e.Program().Unscheduled()
	if opts.Layouts = []string{"planar"}; interleaved {
		opts.Layouts = append(opts.Layouts, map[int]string{3: "rgb", 4: "rgba"}[step])
	}
	var size bench.Size
	if target == "vulkan" {
		size = bench.Size{Width: 1920, Height: 1080} // no stage passes lavapipe's binding range, which would send a run to the CPU
		device, kinds := luxtest.Compile(b, source, lux.Options{Target: target}).Device().Capabilities(), aot.DeviceKinds()
		opts.Vulkan = kinds[slices.IndexFunc(kinds, func(kind string) bool { return device.Runs(aot.Device(kind)) }):][:1]
	}
	var runs [2]func() time.Duration
	for i, program := range []lux.Program{aottest.Program(b, opts, aot.Pipeline{Name: e.Name, Program: source}), source} {
		p := luxtest.Compile(b, program, lux.Options{Target: target, Dynamic: true})
		inputs, err := e.Bench.Inputs(p, size)
		var args []lux.Arg
		bind := func(infos []lux.BufferInfo, buffers []*buffer.Untyped) {
			for j, values := range buffers {
				if interleaved && values.Rank() == 3 {
					values = withStep(b, values, step)
				}
				args = append(args, infos[j].Bind(values))
			}
		}
		bind(p.Inputs(), inputs)
		outputs, failure := p.NewOutputs(args...)
		if bind(p.Outputs(), outputs); err != nil || failure != nil {
			b.Fatal(err, failure)
		}
		runs[i] = func() time.Duration {
			start := time.Now()
			if err := p.Run(b.Context(), args...); err != nil || target == "vulkan" && p.Stats().HostStages > 0 {
				b.Fatal(err, p.Stats())
			}
			return time.Since(start)
		}
	}
	least := [2]time.Duration{runs[0](), runs[1]()}
	for b.Loop() {
		for i, run := range runs {
			least[i] = min(least[i], run())
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(least[0].Seconds()*1e3, "generated-ms")
	b.ReportMetric(least[1].Seconds()*1e3, "dynamic-ms")
	b.ReportMetric(least[0].Seconds()/least[1].Seconds(), "ratio")
}

// withStep copies a picture to memory in which its pixels are so many elements apart.
func withStep(b *testing.B, values *buffer.Untyped, step int) *buffer.Untyped {
	options := buffer.Options{Order: []int{2, 0, 1}, Strides: []int{step, 0, 1}, Mins: []int{values.Min(0), values.Min(1), values.Min(2)}}
	copied, err := buffer.NewUntyped(values.Type(), options, values.Extents()...)
	if err == nil {
		err = copied.CopyFrom(values)
	}
	if err != nil {
		b.Fatal(err)
	}
	return copied
}
