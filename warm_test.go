package lux_test

import (
	"io"
	"runtime"
	"runtime/pprof"
	"sync"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/schedule"
)

func TestAWarmRunAllocatesNothing(t *testing.T) {
	luxtest.Each(t, luxtest.Compiled, func(t *testing.T, opts lux.Options) {
		gain := lux.NewParam[int32]("gain", 1)
		curve := over(x.Mul(gain))
		out := over(curve.At(x).Add(line.At(x)))
		opts.Schedule = schedule.New()
		opts.Schedule.Func(curve).ComputeRoot().Memoize()
		p, ctx := compile(t, opts, out), t.Context()
		args := []lux.Arg{line.Bind(blank[int32](8)), gain.Bind(2), out.Into(blank[int32](8))}
		// The collector may empty a pool, so only the best run counts.
		least := 1.0
		for i := 0; i < 10 && least > 0; i++ {
			least = testing.AllocsPerRun(1, func() { check(t, p.Run(ctx, args...)) })
		}
		if least > 0 {
			t.Errorf("a run allocates %v times", least)
		}
	})
}

func TestBriefKernelsSurviveTheCollectorAndTheProfiler(t *testing.T) {
	if pprof.StartCPUProfile(io.Discard) == nil { // unless the test itself is being profiled
		defer pprof.StopCPUProfile()
	}
	_, out := blur()
	p, dst := compile(t, lux.Options{Target: luxtest.CPU}, out), blank[int32](512, 512)
	args := []lux.Arg{image.Bind(noisy(blank[int32](512, 512))), out.Into(dst)}
	var collector sync.WaitGroup
	collector.Go(func() {
		for range 20 {
			runtime.GC()
		}
	})
	for range 2000 {
		run(t, p, args...)
	}
	collector.Wait()
	expect(t, dst, blurred(512, 512))
}
