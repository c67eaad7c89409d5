package vk_test

import (
	"syscall"
	"testing"
	"time"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
)

func processorTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkIdle gives the share of a core that the process uses in the second after a run that kept every core busy.
func BenchmarkIdle(b *testing.B) {
	x, y := lux.NewVar("x"), lux.NewVar("y")
	out := lux.Define("out", lux.Vars{x, y}, lux.Sin(lux.Cast[float32](x.Add(y))))
	for _, target := range []string{"cpu", "vulkan"} {
		b.Run(target, func(b *testing.B) {
			p, dst := buffer.Must(lux.Compile(lux.Options{Target: target}, out)), buffer.Must(buffer.New[float32](1024, 1024))
			defer p.Close()
			var used time.Duration
			for b.Loop() {
				must(b, p.Run(b.Context(), out.Into(dst)))
				before := processorTime(b)
				time.Sleep(time.Second)
				used += processorTime(b) - before
			}
			b.ReportMetric(100*used.Seconds()/float64(b.N), "%core")
		})
	}
}
