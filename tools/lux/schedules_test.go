package main

import (
	"flag"
	"fmt"
	"testing"
	"time"

	"github.com/lux/lux/cli/bench"
	"github.com/lux/lux/cli/device"
)

var tuned = flag.String("tuned", "", "the `folder` of tuning files whose schedules BenchmarkSchedules times, in place of the automatic ones")

// BenchmarkSchedules gives the share of each hand schedule's speed that lux's own has.
func BenchmarkSchedules(b *testing.B) {
	ours := bench.Auto
	if *tuned != "" {
		ours = bench.Tuned
		b.Setenv("LUX_TUNED", *tuned)
	}
	for _, target := range []string{"cpu", "vulkan"} {
		for _, size := range []bench.Size{{Width: 640, Height: 480}, {Width: 1536, Height: 2560}, {Width: 3840, Height: 2160}} {
			for _, e := range sampleEntries() {
				if e.Program().CPU == nil {
					continue
				}
				b.Run(fmt.Sprintf("%s/%dx%d/%s", target, size.Width, size.Height, e.Name), func(b *testing.B) {
					subject, opts := bench.Subject{Name: e.Name, Program: e.Program, Workload: e.Bench}, bench.Options{Size: size, Budget: 400 * time.Millisecond}
					times, err := bench.Schedules(b.Context(), subject, device.Device{Target: target}, opts, bench.Manual, ours)
					if err != nil {
						b.Fatal(err)
					}
					b.ReportMetric(0, "ns/op")
					b.ReportMetric(times[0].MS, "hand-ms")
					b.ReportMetric(times[1].MS, "ms")
					b.ReportMetric(100*times[0].MS/times[1].MS, "%")
				})
			}
		}
	}
}
