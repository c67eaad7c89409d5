package samples_test

import (
	"math"
	"slices"
)

// This file has the unscheduled samples as plain loops in float64, with no separated sums.

// A plane is a grey image, defined everywhere.
type plane func(x, y int) float64

// remembered computes each point once.
func remembered(p plane) plane {
	known := map[[2]int]float64{}
	return func(x, y int) float64 {
		v, ok := known[[2]int{x, y}]
		if !ok {
			v = p(x, y)
			known[[2]int{x, y}] = v
		}
		return v
	}
}

// plane is one channel of an image, with its edge repeated.
func (a array) plane(channel ...int) plane {
	return func(x, y int) float64 {
		return a.at(append([]int{clamp(x, a.extents[0]), clamp(y, a.extents[1])}, channel...)...)
	}
}

func clamp(i, extent int) int { return min(max(i, 0), extent-1) }

func windowSum(p plane, x, y, radius int) (sum float64) {
	for j := -radius; j <= radius; j++ {
		for i := -radius; i <= radius; i++ {
			sum += p(x+i, y+j)
		}
	}
	return sum
}

func windowMean(p plane, radius int) plane {
	return remembered(func(x, y int) float64 { return windowSum(p, x, y, radius) / float64((2*radius+1)*(2*radius+1)) })
}

func times(a, b plane) plane {
	return remembered(func(x, y int) float64 { return a(x, y) * b(x, y) })
}

// An answer is the extents of an output, and its value at each point.
type answer struct {
	extents []int
	at      func(at []int) float64
}

func (p plane) sizedLike(in array) answer {
	return answer{in.extents, func(at []int) float64 { return p(at[0], at[1]) }}
}

func guidedFilterLoops(in []array, params map[string]float64) answer {
	v, radius := in[0].plane(), int(params["radius"])
	mean, meanSquare := windowMean(v, radius), windowMean(times(v, v), radius)
	a := func(x, y int) float64 {
		variance := meanSquare(x, y) - mean(x, y)*mean(x, y)
		return variance / (variance + params["epsilon"])
	}
	meanA, meanB := windowMean(a, radius), windowMean(func(x, y int) float64 { return (1 - a(x, y)) * mean(x, y) }, radius)
	return plane(func(x, y int) float64 { return meanA(x, y)*v(x, y) + meanB(x, y) }).sizedLike(in[0])
}

func lanczosResizeLoops(in []array, params map[string]float64) answer {
	scale := params["scale"]
	sinc := func(t float64) float64 {
		if t == 0 {
			return 1
		}
		return math.Sin(math.Pi*t) / (math.Pi * t)
	}
	taps := func(to int) map[int]float64 {
		weights, centre := map[int]float64{}, (float64(to)+0.5)/scale
		for from := int(centre) - 50; from <= int(centre)+50; from++ {
			if t := (float64(from) + 0.5 - centre) * min(scale, 1); math.Abs(t) < 3 {
				weights[from] = sinc(t) * sinc(t/3)
			}
		}
		return weights
	}
	resized := func(dim int) int { return max(int(math.Round(float64(in[0].extents[dim])*scale)), 1) }
	return answer{[]int{resized(0), resized(1), 3}, func(at []int) float64 {
		var sum, total float64
		v, across := in[0].plane(at[2]), taps(at[0])
		for y, wy := range taps(at[1]) {
			for x, wx := range across {
				sum, total = sum+wx*wy*v(x, y), total+wx*wy
			}
		}
		return min(max(sum/total, 0), 1)
	}}
}

// convolved weighs a square by the product of two lists of weights.
func convolved(p plane, across, down []float64) plane {
	return remembered(func(x, y int) (sum float64) {
		for j, wy := range down {
			for i, wx := range across {
				sum += wx * wy * p(x+i-len(across)/2, y+j-len(down)/2)
			}
		}
		return sum
	})
}

func cannyLoops(in []array, params map[string]float64) answer {
	binomial, slope, spread := []float64{1, 4, 6, 4, 1}, []float64{-1, 0, 1}, []float64{1, 2, 1}
	blurred := convolved(in[0].plane(), binomial, binomial)
	smooth := func(x, y int) float64 { return math.Round(blurred(x, y) / 256) }
	gx, gy := convolved(smooth, slope, spread), convolved(smooth, spread, slope)
	magnitude := func(x, y int) float64 { return math.Sqrt(gx(x, y)*gx(x, y) + gy(x, y)*gy(x, y)) }
	return plane(func(x, y int) float64 {
		eighths := int(math.Round(math.Atan2(gy(x, y), gx(x, y)) / (math.Pi / 4)))
		step := [][2]int{{1, 0}, {1, 1}, {0, 1}, {-1, 1}}[(eighths+4)%4]
		switch m := magnitude(x, y); {
		case m <= magnitude(x-step[0], y-step[1]) || m < magnitude(x+step[0], y+step[1]):
			return 0
		case m > params["high"]:
			return 255
		case m > params["low"]:
			return 128
		}
		return 0
	}).sizedLike(in[0])
}

func stereoLoops(in []array, params map[string]float64) answer {
	left, right := in[0].plane(), in[1].plane()
	return plane(func(x, y int) float64 {
		costs := make([]float64, 32)
		for d := range costs {
			costs[d] = windowSum(func(x, y int) float64 { return math.Abs(left(x, y) - right(x-d, y)) }, x, y, 4)
		}
		return params["gain"] * float64(slices.Index(costs, slices.Min(costs)))
	}).sizedLike(in[0])
}

func lucasKanadeLoops(in []array, params map[string]float64) answer {
	first, second := in[0].plane(), in[1].plane()
	both := func(x, y int) float64 { return first(x, y) + second(x, y) }
	ix := func(x, y int) float64 { return (both(x+1, y) - both(x-1, y)) / 4 }
	iy := func(x, y int) float64 { return (both(x, y+1) - both(x, y-1)) / 4 }
	it := func(x, y int) float64 { return second(x, y) - first(x, y) }
	return answer{[]int{in[0].extents[0], in[0].extents[1], 2}, func(at []int) float64 {
		mean := func(a, b plane) float64 {
			return windowSum(func(x, y int) float64 { return a(x, y) * b(x, y) }, at[0], at[1], 3) / 49
		}
		// By elimination.
		xx, xy, yy := mean(ix, ix)+params["damping"], mean(ix, iy), mean(iy, iy)+params["damping"]
		v := (xy/xx*mean(ix, it) - mean(iy, it)) / (yy - xy/xx*xy)
		return []float64{(-mean(ix, it) - xy*v) / xx, v}[at[2]]
	}}
}

// equalizing is the curve of one tile.
func equalizing(v plane, left, top, width, height int, limit float64) (curve [256]float64) {
	var shares [256]float64
	for i := range width * height {
		shares[int(v(left+i%width, top+i/width))] += 1 / float64(width*height)
	}
	var excess, sum float64
	for b, share := range shares {
		shares[b] = min(share, limit/256)
		excess += share - shares[b]
	}
	for b, share := range shares {
		sum += share + excess/256
		curve[b] = 255 * sum
	}
	return curve
}

func claheLoops(in []array, params map[string]float64) answer {
	v, width, height := in[0].plane(), (in[0].extents[0]+7)/8, (in[0].extents[1]+7)/8
	var curves [64][256]float64
	for tile := range curves {
		curves[tile] = equalizing(v, tile%8*width, tile/8*height, width, height, params["limit"])
	}
	// A tile's weight falls from its centre to its neighbours'.
	weight := func(pixel, side, tile int) float64 {
		place := min(max((float64(pixel)+0.5)/float64(side), 0.5), 7.5)
		return max(1-math.Abs(place-float64(tile)-0.5), 0)
	}
	return plane(func(x, y int) (sum float64) {
		for tile := range curves {
			sum += weight(x, width, tile%8) * weight(y, height, tile/8) * curves[tile][int(v(x, y))]
		}
		return math.Round(sum)
	}).sizedLike(in[0])
}
