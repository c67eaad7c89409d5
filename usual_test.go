package lux_test

import (
	"strings"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
)

func TestUsualWindowsHaveCodeOfTheirOwnAndOthersWaitForNone(t *testing.T) {
	t.Parallel()
	taps, shift := lux.NewParam[int32]("taps", 9).Estimate(3), lux.NewParam[int32]("shift", 0)
	r := lux.Range("r", shift, taps)
	f := lux.Define("f", lux.Vars{x}, lux.Sum(line.At(x.Add(r)), r))
	for points, versions := range map[int]int{1000: 1, 1 << 18: 2} {
		p, in, out := compile(t, luxtest.Options(t, luxtest.CPU), f), noisy(blank[int32](points+20)), blank[int32](points)
		for _, n := range []int{3, 9, 0, 3} {
			run(t, p, line.Bind(in), f.Into(out), taps.Bind(int32(n)), shift.Bind(int32(n%2)))
			expect(t, out, func(at ...int) int32 { return sumOf(at[0]+n%2, n, func(i int) int32 { return noise(i) }) })
		}
		expectCompiles(t, p, 1)
		inside, err := p.Inspect(line.Bind(in), f.Into(out))
		check(t, err)
		if len(inside.Kernels) != versions {
			t.Errorf("%d points have %d kernels, want %d", points, len(inside.Kernels), versions)
		}
	}
}

func TestLargeResultsStreamAtAnyAlignment(t *testing.T) {
	t.Parallel()
	const side = 2112 // two such pictures are past the cache
	f, in := lux.Define("f", lux.Vars{x, y}, image.At(x, y).AddK(1)), noisy(blank[int32](side, side))
	for _, dynamic := range []bool{false, true} {
		opts := luxtest.Options(t, luxtest.CPU)
		opts.Dynamic = dynamic
		// Only some of these rows start a cache line.
		p, out := compile(t, opts, f), buffer.Must(buffer.Wrap(make([]int32, (side-4)*side), side-4, side))
		run(t, p, image.Bind(in), f.Into(out))
		expect(t, out, func(at ...int) int32 { return noise(at...) + 1 })
		inside, err := p.Inspect(image.Bind(in), f.Into(out))
		check(t, err)
		if code := inside.Kernels[0].Assembly; strings.Contains(code, "zmm") && (!strings.Contains(code, "movnt") || !strings.Contains(code, "sfence")) {
			t.Errorf("with Dynamic %v, the stores are not streamed and fenced:\n%s", dynamic, code)
		}
	}
}
