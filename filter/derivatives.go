package filter

import "github.com/lux/lux"

// maxDerivativeRadius is that of OpenCV's widest Sobel filter.
const maxDerivativeRadius = 15

// Sobel gives the slopes of src along x and y, as values of a type that you name: Sobel[int16](src).
// They are not scaled, so in the default 3×3 window a ramp of one level a pixel gives 8. It takes
// a [Radius] up to 15, and a [Border]. A result that nothing reads costs nothing.
func Sobel[R, T Pixel](src lux.Source[T], options ...Option) (dx, dy *lux.Func[R]) {
	c, src := begin("Sobel", src, options...)
	radius := int(within(c, "the radius", countOf(int(option(c, Radius(1)))), 1, maxDerivativeRadius).k)
	border := option(c, RepeatEdge)
	if !c.ok() {
		bad := failed[R](c)
		return bad, bad
	}
	smooth, slope := derivative(radius, 0), derivative(radius, 1)
	return result(c, "sobel_x", separable[R](c, "sobel_x", src, border, slope, smooth)),
		result(c, "sobel_y", separable[R](c, "sobel_y", src, border, smooth, slope))
}

// Laplacian is the sum of the second derivatives of src, as values of a type that you name: Laplacian[int16](src).
// By default that is four neighbours, less four times the centre. With a [Radius], up to 15, the
// derivatives are smoothed as those of [Sobel] are. It also takes a [Border].
func Laplacian[R, T Pixel](src lux.Source[T], options ...Option) *lux.Func[R] {
	c, src := begin("Laplacian", src, options...)
	radius := int(within(c, "the radius", countOf(int(option(c, Radius(0)))), 0, maxDerivativeRadius).k)
	border := option(c, RepeatEdge)
	switch {
	case !c.ok():
		return failed[R](c)
	case radius == 0:
		return result(c, "laplacian", convolution[R](c, extend(src, border), [][]float64{{0, 1, 0}, {1, -4, 1}, {0, 1, 0}}))
	}
	smooth, bend := derivative(radius, 0), derivative(radius, 2)
	xx, yy := separable[float32](c, "laplacian_x", src, border, bend, smooth), separable[float32](c, "laplacian_y", src, border, smooth, bend)
	return result(c, "laplacian", rounded[R](xx.Add(yy)))
}

// derivative gives binomial weights, differenced so many times.
func derivative(radius, order int) []float64 {
	weights := []float64{1}
	for step := range 2 * radius {
		sign := 1.0
		if step < order {
			sign = -1
		}
		weights = append(weights, 0)
		for i := len(weights) - 1; i > 0; i-- {
			weights[i] = weights[i-1] + sign*weights[i]
		}
		weights[0] *= sign
	}
	return weights
}

// Magnitude is the length of the vector dx, dy, as values of a type that you name: Magnitude[uint8](Sobel[int16](src)).
func Magnitude[R, T Pixel](dx, dy lux.Source[T]) *lux.Func[R] {
	c, dx := begin("Magnitude", dx)
	if dy = matching(c, "dy", dy); !c.ok() {
		return failed[R](c)
	}
	u, v := float(dx.At(c.here()...)), float(dy.At(c.here()[:dy.Rank()]...))
	return result(c, "magnitude", rounded[R](lux.Sqrt(u.Mul(u).Add(v.Mul(v)))))
}
