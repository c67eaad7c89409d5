package filter_test

import (
	"math"
	"slices"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/filter"
	"github.com/lux/lux/internal/luxtest"
)

func (g grid) plane(c int) []float64 { return g.values[c*g.w*g.h:][:g.w*g.h] }

// asGrid gives a Func of at most two dimensions just two.
func asGrid[T lux.Scalar](f *lux.Func[T]) *lux.Func[T] {
	x, y := lux.NewVar("x"), lux.NewVar("y")
	at, extents := []lux.Value[int32]{x, y}[:f.Rank()], []lux.Value[int32]{lux.I(1), lux.I(1)}
	for d := range at {
		extents[d] = f.Extent(d)
	}
	return lux.Define("grid", lux.Vars{x, y}, fromOrigin(f).At(at...)).Sized(extents...)
}

func checkHistogram[T uint8 | int16 | uint16 | float32](t *testing.T, bins int, span float64, targets ...string) {
	t.Helper()
	matches(t, func(in lux.Source[T]) *lux.Func[int32] { return asGrid(filter.Histogram(in, bins)) }, func(g grid) grid {
		return gridOf(bins, max(g.channels, 1), 0, func(bin, c, _ int) (count float64) {
			for _, v := range g.plane(c) {
				if max(int(v*float64(bins)/span), 0) == bin {
					count++
				}
			}
			return count
		})
	}, 0, targets...)
}

func TestHistogram(t *testing.T) {
	checkHistogram[uint8](t, 256, 256, luxtest.CPU, luxtest.Vulkan)
	checkHistogram[uint16](t, 7, 65536)
	checkHistogram[int16](t, 10, 32768)
	checkHistogram[float32](t, 16, 1)
	refused(t, filter.Histogram(lux.NewInput[uint8]("in", 2), 0), "the number of bins is 0")
}

func TestEqualize(t *testing.T) {
	matches(t, filter.Equalize[uint8], func(g grid) grid {
		return g.like(func(x, y, c int) float64 {
			var between, all float64
			least := slices.Min(g.plane(c))
			for _, v := range g.plane(c) {
				if v > least {
					all, between = all+1, between+max(min(g.at(x, y, c)-v+1, 1), 0)
				}
			}
			if all == 0 {
				return least
			}
			return 255 * between / all
		})
	}, 0.501, luxtest.CPU)
}

// tileCurve follows OpenCV's account of CLAHE.
func tileCurve(g grid, limit float64, left, top, w, h, c int) (curve [256]float64) {
	var counts [256]int
	for i := range w * h {
		counts[int(g.beyond(filter.MirrorInterior, left+i%w, top+i/w, c))]++
	}
	excess, ceiling, sum := 0, max(int(limit*float64(w*h)/256), 1), 0
	for i, n := range counts {
		if limit > 0 && n > ceiling {
			excess, counts[i] = excess+n-ceiling, ceiling
		}
	}
	for i := range excess % 256 {
		counts[i*(256/(excess%256))]++
	}
	for i, n := range counts {
		sum += n + excess/256
		curve[i] = math.RoundToEven(float64(float32(sum) * (255 / float32(w*h))))
	}
	return curve
}

func TestCLAHE(t *testing.T) {
	const across, down = 3, 2
	for limit, targets := range map[float64][]string{0: nil, 1.5: {luxtest.CPU}} {
		matches(t, func(in lux.Source[uint8]) *lux.Func[uint8] { return filter.CLAHE(in, limit, across, down) }, func(g grid) grid {
			w, h := (g.w+across-1)/across, (g.h+down-1)/down
			curves := map[[3]int][256]float64{}
			return g.like(func(x, y, c int) (sum float64) {
				u, v := min(max(float64(x)/float64(w)-0.5, 0), across-1), min(max(float64(y)/float64(h)-0.5, 0), down-1)
				for i := range across * down {
					key := [3]int{i % across, i / across, c}
					if _, ok := curves[key]; !ok {
						curves[key] = tileCurve(g, limit, key[0]*w, key[1]*h, w, h, c)
					}
					sum += kernelOf(filter.Linear, u-float64(key[0])) * kernelOf(filter.Linear, v-float64(key[1])) * curves[key][int(g.at(x, y, c))]
				}
				return sum
			})
		}, 0.501, targets...)
	}
	refused(t, filter.CLAHE(lux.NewInput[uint8]("in", 2), 2, 0, 8), "the number of tiles is 0")
	refused(t, filter.CLAHE(lux.NewInput[uint16]("in", 2), 2, 16, 17), "with 16 bits there may be 256")
}

func meanAndDeviation(values []float64) (mean, deviation float64) {
	for _, v := range values {
		mean += v / float64(len(values))
	}
	for _, v := range values {
		deviation += (v - mean) * (v - mean) / float64(len(values))
	}
	return mean, math.Sqrt(deviation)
}

// allStatistics has a row for each channel.
func allStatistics[T filter.Pixel](in lux.Source[T]) *lux.Func[float32] {
	s, i, c := filter.Measure(in), lux.NewVar("i"), lux.NewVar("c")
	first := lux.I(0)
	least, most, mean := asGrid(s.Min), asGrid(s.Max), asGrid(s.Mean)
	value := lux.Mux(i, lux.Cast[float32](least.At(c, first)), lux.Cast[float32](most.At(c, first)), mean.At(c, first), asGrid(s.Deviation).At(c, first))
	return lux.Define("all", lux.Vars{i, c}, value).Sized(lux.I(4), mean.Extent(0))
}

func statisticsLoops(g grid) grid {
	return gridOf(4, max(g.channels, 1), 0, func(i, c, _ int) float64 {
		mean, deviation := meanAndDeviation(g.plane(c))
		return []float64{slices.Min(g.plane(c)), slices.Max(g.plane(c)), mean, deviation}[i]
	})
}

func TestMeasure(t *testing.T) {
	matches(t, allStatistics[uint8], statisticsLoops, 2e-4, luxtest.CPU, luxtest.Vulkan)
	matches(t, allStatistics[float32], statisticsLoops, 1e-6)
}

func TestDeviationOfALargeAndNearlyFlatPicture(t *testing.T) {
	const w, h = 1501, 1003
	x, y := lux.NewVar("x"), lux.NewVar("y")
	flat := lux.Define("flat", lux.Vars{x, y}, lux.Cast[uint16](x.Add(y).ModK(3).AddK(60000))).Sized(lux.I(w), lux.I(h))
	want := statisticsLoops(gridOf(w, h, 0, func(x, y, _ int) float64 { return float64((x+y)%3 + 60000) }))
	got := compute(t, luxtest.CPU, allStatistics(flat))
	for i, v := range want.values {
		if math.Abs(got.values[i]-v) > 1e-5*v {
			t.Errorf("statistic %d is %v, want %v", i, got.values[i], v)
		}
	}
}

func TestNormalize(t *testing.T) {
	matches(t, filter.Normalize[uint8], func(g grid) grid {
		return g.like(func(x, y, c int) float64 {
			least := slices.Min(g.plane(c))
			return 255 * (g.at(x, y, c) - least) / max(slices.Max(g.plane(c))-least, 1)
		})
	}, 0.501)
}
