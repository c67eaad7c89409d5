package filter_test

import (
	"math"
	"slices"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/filter"
	"github.com/lux/lux/internal/luxtest"
)

func cutLoops(kind filter.Cut, white float64, level func(g grid) grid) func(grid) grid {
	return func(g grid) grid {
		levels := level(g)
		return g.like(func(x, y, c int) float64 {
			v, l := g.at(x, y, c), levels.at(x, y, c)
			if v > l {
				return []float64{white, 0, l, v, 0}[kind]
			}
			return []float64{0, white, v, 0, v}[kind]
		})
	}
}

func flat(level float64) func(grid) grid {
	return func(g grid) grid { return g.like(func(int, int, int) float64 { return level }) }
}

func TestThreshold(t *testing.T) {
	for kind := range filter.ToZeroInverse + 1 {
		for _, level := range []float64{-0.5, 99.7, 255, math.Inf(1)} {
			matches(t, func(in byteSource) byteFunc { return filter.Threshold(in, level, kind) }, cutLoops(kind, 255, flat(math.Floor(level))), 0)
		}
		matches(t, func(in floatSource) floatFunc { return filter.Threshold(in, 0.25, kind) }, cutLoops(kind, 1, flat(0.25)), 0)
	}
	matches(t, func(in lux.Source[int8]) *lux.Func[int8] {
		return filter.Threshold(in, lux.NewParam[float32]("level", -128.5))
	},
		cutLoops(filter.Binary, 127, flat(-129)), 0, luxtest.CPU)
	in := lux.NewInput[uint8]("in", 2)
	refused(t, filter.Threshold(in, math.NaN()), "the level is NaN")
	refused(t, filter.Threshold(in, 1, filter.Cut(9)), "there is no Cut 9")
	refused(t, filter.Threshold(in, 1, filter.Mirror), "a Border does not apply")
}

// otsuLoops tries each of a channel's values.
func otsuLoops(g grid) grid {
	var levels []float64
	for values := range slices.Chunk(g.values, g.w*g.h) {
		best, most := math.Inf(-1), 0.0
		for _, level := range slices.Compact(slices.Sorted(slices.Values(values))) {
			var n, sum [2]float64
			for _, v := range values {
				side := map[bool]int{true: 1}[v > level]
				n[side], sum[side] = n[side]+1, sum[side]+v
			}
			gap := sum[0]/n[0] - sum[1]/n[1]
			if variance := n[0] * n[1] * gap * gap; variance > most {
				best, most = level, variance
			}
		}
		levels = append(levels, best)
	}
	return g.like(func(_, _, c int) float64 { return levels[c] })
}

func TestOtsu(t *testing.T) {
	matches(t, func(in byteSource) byteFunc { return filter.Otsu(in) }, cutLoops(filter.Binary, 255, otsuLoops), 0, luxtest.CPU, luxtest.Vulkan)

	words, g := noise[int16](t, awkward[1], 1)
	in := lux.NewInput[int16]("in", 2)
	near[int16](t, compute(t, luxtest.CPU, filter.Threshold(in, filter.OtsuLevel(in).At(), filter.ToZero), in.Bind(words)), cutLoops(filter.ToZero, 0, otsuLoops)(g), 0)

	matches(t, func(in floatSource) floatFunc { return filter.Otsu(in) }, func(g grid) grid {
		return cutLoops(filter.Binary, 1, otsuLoops)(g.like(func(x, y, c int) float64 { return math.Round(255 * g.at(x, y, c)) }))
	}, 0)
}

func TestAdaptiveThreshold(t *testing.T) {
	less := func(offset float64, round func(float64) float64) func(grid) grid {
		return func(g grid) grid {
			mean := boxLoops(2, filter.RepeatEdge)(g)
			return g.like(func(x, y, c int) float64 { return round(mean.at(x, y, c)) - offset })
		}
	}
	matches(t, func(in byteSource) byteFunc { return filter.AdaptiveThreshold(in, 2, 9.5) }, cutLoops(filter.Binary, 255, less(9.5, math.Round)), 0, luxtest.CPU)
	matches(t, func(in floatSource) floatFunc {
		return filter.ThresholdBy(in, filter.Box(in, 2), -0.1, filter.Truncate)
	},
		cutLoops(filter.Truncate, 1, less(-0.1, math.Abs)), 1e-6)
}
