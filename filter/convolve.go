package filter

import (
	"math"
	"slices"

	"github.com/lux/lux"
)

// Convolve weighs the window around each pixel by a kernel, which is given as rows. As in OpenCV's
// filter2D, it lies over the picture as it is written, not flipped, and its centre is at half its size,
// rounded down. A kernel that is the product of a row and a column costs what [Separable] does. It takes a [Border].
func Convolve[T Pixel](src lux.Source[T], kernel [][]float64, options ...Option) *lux.Func[T] {
	c, src := begin("Convolve", src, options...)
	border := option(c, RepeatEdge)
	if c.checkTaps("the kernel's height", len(kernel)) && c.checkTaps("the kernel's width", len(kernel[0])) {
		c.check(!slices.ContainsFunc(kernel, func(row []float64) bool { return len(row) != len(kernel[0]) }), "the kernel's rows differ in length")
	}
	weights := slices.Concat(kernel...)
	if !c.finite("the kernel", weights...) || !c.ok() {
		return failed[T](c)
	}
	if across, down, ok := factors(kernel); ok && len(weights) > maxWritten {
		return result(c, "convolution", separable[T](c, "convolution", src, border, across, down))
	}
	return result(c, "convolution", convolution[T](c, extend(src, border), kernel))
}

// Separable is [Convolve] with the kernel that is the product of a row and a column.
func Separable[T Pixel](src lux.Source[T], row, column []float64, options ...Option) *lux.Func[T] {
	c, src := begin("Separable", src, options...)
	border := option(c, RepeatEdge)
	c.checkTaps("the row's length", len(row))
	c.checkTaps("the column's length", len(column))
	if !c.finite("the weights", slices.Concat(row, column)...) || !c.ok() {
		return failed[T](c)
	}
	return result(c, "separable", separable[T](c, "separable", src, border, row, column))
}

func (c *call) checkTaps(what string, n int) bool {
	return c.check(n >= 1 && n <= 2*maxRadius+1, "%s is %d; it must be from 1 to %d", what, n, 2*maxRadius+1)
}

func convolution[R, T Pixel](c *call, src lux.Source[T], kernel [][]float64) lux.Expr[R] {
	weights, w, h := slices.Concat(kernel...), len(kernel[0]), len(kernel)
	term := func(k int) lux.Expr[T] { return tap(c, src, whole(k%w-w/2), whole(k/w-h/2)) }
	switch {
	case len(weights) > maxWritten:
		i, j := lux.Range("i", lux.I(0), whole(w)), lux.Range("j", lux.I(0), whole(h))
		weight := tableOf("kernel", weights).At(j.Mul(whole(w)).Add(i))
		return rounded[R](lux.Sum(weight.Mul(float(tap(c, src, i.Sub(whole(w/2)), j.Sub(whole(h/2))))), i, j))
	case fitsIntegers[T](weights):
		return saturated[R](weigh(weights, func(k int) index { return lux.Cast[int32](term(k)) }))
	}
	return rounded[R](weigh(weights, func(k int) number { return float(term(k)) }))
}

func separable[R, T Pixel](c *call, name string, src lux.Source[T], b Border, across, down []float64) lux.Expr[R] {
	if len(across)*len(down) <= 9 { // which a second stage would only slow
		kernel := make([][]float64, len(down))
		for j, v := range down {
			for _, u := range across {
				kernel[j] = append(kernel[j], u*v)
			}
		}
		return convolution[R](c, extend(src, b), kernel)
	}
	if max(len(across), len(down)) > maxWritten || !fitsIntegers[T](across, down) {
		return rounded[R](twoPasses(c, name, src, b, floats[T](weighted(down)), weighted(across)))
	}
	first := func(tap line[T]) index { return exactly(down)(widened[int32](tap)) }
	return saturated[R](twoPasses(c, name, src, b, first, exactly(across)))
}

// exactly is [weighted] for a few whole weights.
func exactly(weights []float64) func(line[int32]) index {
	return func(tap line[int32]) index {
		return weigh(weights, func(i int) index { return tap(whole(i - len(weights)/2)) })
	}
}

// fitsIntegers reports whether passes with these weights, one after another, are exact in int32. lux then finds how few bits they need.
func fitsIntegers[T Pixel](passes ...[]float64) bool {
	most := float64(white[T]()) + 1
	for _, weights := range passes {
		gain := 0.0
		for _, w := range weights {
			if gain += math.Abs(w); w != math.Trunc(w) {
				return false
			}
		}
		most *= max(gain, 1)
	}
	return !isFloat[T]() && most <= math.MaxInt32
}

// saturated is the pixel nearest to v.
func saturated[R Pixel](v index) lux.Expr[R] {
	if isFloat[R]() {
		return lux.Cast[R](v)
	}
	return lux.SaturatingCast[R](v)
}

// factors gives a row and a column whose product is the kernel, to within the rounding of float32.
func factors(kernel [][]float64) (across, down []float64, ok bool) {
	x, y := 0, 0
	for j, row := range kernel {
		for i, w := range row {
			if math.Abs(w) > math.Abs(kernel[y][x]) {
				x, y = i, j
			}
		}
	}
	for _, row := range kernel {
		down = append(down, row[x]/kernel[y][x])
		for i, w := range row {
			if !(math.Abs(w-down[len(down)-1]*kernel[y][i]) <= 0x1p-22*math.Abs(w)) {
				return nil, nil, false
			}
		}
	}
	return kernel[y], down, true
}
