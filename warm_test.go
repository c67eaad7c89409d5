package lux_test

import (
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/schedule"
)

// Each native call allocates its list of arguments: one for a kernel, and three for a submission.
func TestAWarmRunAllocatesOnlyForNativeCalls(t *testing.T) {
	luxtest.Each(t, luxtest.Compiled, func(t *testing.T, opts lux.Options) {
		gain := lux.NewParam[int32]("gain", 1)
		curve := over(x.Mul(gain))
		out, calls := over(curve.At(x).Add(line.At(x))), 1.0
		if opts.Schedule = schedule.New(); opts.Device != nil {
			calls = 3
		}
		opts.Schedule.Func(curve).ComputeRoot().Memoize()
		p, ctx := compile(t, opts, out), t.Context()
		args := []lux.Arg{line.Bind(blank[int32](8)), gain.Bind(2), out.Into(blank[int32](8))}
		// The collector may empty a pool, so only the best run counts.
		least := calls + 1
		for i := 0; i < 10 && least > calls; i++ {
			least = testing.AllocsPerRun(1, func() { check(t, p.Run(ctx, args...)) })
		}
		if least > calls {
			t.Errorf("a run allocates %v times, for %v native calls", least, calls)
		}
	})
}
