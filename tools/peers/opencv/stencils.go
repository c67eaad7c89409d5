package opencv

import (
	"slices"

	"github.com/lux/lux"
	"github.com/lux/lux/cli/bench"
	"github.com/lux/lux/filter"
)

var sharpen = [][]float64{{0, -1, 0}, {-1, 5, -1}, {0, -1, 0}}

// tilted is a 5×5 kernel that is not separable, and has no two weights alike.
func tilted() (kernel [][]float64) {
	for j := range 5 {
		kernel = append(kernel, nil)
		for i := range 5 {
			kernel[j] = append(kernel[j], float64(1+i+5*j)/325)
		}
	}
	return kernel
}

// stencilCases are the neighbourhood filters. OpenCV rounds a Gaussian's weights for bytes to 8 bits, which can cost it a level.
func stencilCases() []bench.Subject {
	return slices.Concat(
		stencilsOf[uint8, int16]("u8", grey, 255, 1), stencilsOf[uint8, int16]("u8c3", colour, 255, 1), stencilsOf[float32, float32]("f32c3", colour, 1, 1e-5),
		[]bench.Subject{
			of("median15_u8", grey, exact, func(in lux.Source[uint8]) *lux.Func[uint8] { return filter.Median(in, 7) }),
			of("otsu_u8", grey, exact, func(in lux.Source[uint8]) *lux.Func[uint8] { return filter.Otsu(in) }),
			// OpenCV's means can be a level out.
			of("adaptive15_u8", grey, bench.Tolerance{Max: 255, Share: 0.999}, func(in lux.Source[uint8]) *lux.Func[uint8] { return filter.AdaptiveThreshold(in, 7, 5) }),
			of("integral_u8", grey, exact, filter.Integral[int32, uint8]),
			of("guided17_f32", grey, within(1e-4), func(in lux.Source[float32]) *lux.Func[float32] { return filter.Guided(in, in, 8, 0.01) }),
		})
}

// stencilsOf gives the cases for pixels of type T, whose derivatives have type D. Results that are rounded may differ by step.
func stencilsOf[T, D filter.Pixel](suffix string, rank int, white, step float64) []bench.Subject {
	same := func(name string, tolerance bench.Tolerance, apply func(lux.Source[T]) *lux.Func[T]) bench.Subject {
		return of(name+"_"+suffix, rank, tolerance, apply)
	}
	// OpenCV's pyrUp mirrors at the left and the top, and repeats at the right and the bottom.
	butEdges := bench.Tolerance{Max: white, Share: 0.99, Near: step}
	return []bench.Subject{
		same("gaussian5", within(step), func(in lux.Source[T]) *lux.Func[T] { return filter.Gaussian(in, 1.2, filter.Radius(2)) }),
		same("gaussian19", within(2*step), func(in lux.Source[T]) *lux.Func[T] { return filter.Gaussian(in, 3) }),
		same("box3", within(step), func(in lux.Source[T]) *lux.Func[T] { return filter.Box(in, 1) }),
		same("box31", within(step), func(in lux.Source[T]) *lux.Func[T] { return filter.Box(in, 15) }),
		same("median3", exact, func(in lux.Source[T]) *lux.Func[T] { return filter.Median(in, 1) }),
		same("median5", exact, func(in lux.Source[T]) *lux.Func[T] { return filter.Median(in, 2) }),
		same("bilateral5", within(max(step, 1e-3)), func(in lux.Source[T]) *lux.Func[T] { return filter.Bilateral(in, 2, white/10, filter.Radius(2)) }),
		same("sharpen3", within(step), func(in lux.Source[T]) *lux.Func[T] { return filter.Convolve(in, sharpen) }),
		same("convolve5", within(step), func(in lux.Source[T]) *lux.Func[T] { return filter.Convolve(in, tilted()) }),
		of("sobel_"+suffix, rank, within(1e-5), func(in lux.Source[T]) *lux.Func[D] { dx, _ := filter.Sobel[D](in); return dx }),
		of("laplacian_"+suffix, rank, within(1e-5), func(in lux.Source[T]) *lux.Func[D] { return filter.Laplacian[D](in) }),
		same("erode3", exact, func(in lux.Source[T]) *lux.Func[T] { return filter.Erode(in, filter.Rectangle(1, 1)) }),
		same("dilate15", exact, func(in lux.Source[T]) *lux.Func[T] { return filter.Dilate(in, filter.Rectangle(7, 7)) }),
		same("open_ellipse7", exact, func(in lux.Source[T]) *lux.Func[T] { return filter.Open(in, filter.Ellipse(3, 3)) }),
		same("pyramid_down", within(step), func(in lux.Source[T]) *lux.Func[T] { return filter.PyramidDown(in) }),
		same("pyramid_up", butEdges, func(in lux.Source[T]) *lux.Func[T] { return filter.PyramidUp(in) }),
		same("threshold", exact, func(in lux.Source[T]) *lux.Func[T] { return filter.Threshold(in, white/2) }),
	}
}
