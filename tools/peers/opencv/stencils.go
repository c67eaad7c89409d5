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
		}, borderCases())
}

// sigma is a parameter, as OpenCV too learns of one only when it is called.
func sigma(name string, value float64) lux.Param[float32] { return lux.NewParam(name, float32(value)) }

func gaussian[T filter.Pixel](src lux.Source[T], spread float64, radius filter.Radius, options ...filter.Option) *lux.Func[T] {
	return filter.Gaussian(src, sigma("sigma", spread), append(options, radius)...)
}

func bilateral[T filter.Pixel](src lux.Source[T], white float64) *lux.Func[T] {
	return filter.Bilateral(src, sigma("sigma_space", 2), sigma("sigma_value", white/10), filter.Radius(2))
}

// borderCases have those other than RepeatEdge. OpenCV's stencils cannot wrap, so it is given a picture that has been padded.
func borderCases() (cases []bench.Subject) {
	borders := []filter.Border{filter.Mirror, filter.MirrorInterior, filter.Wrap}
	for i, name := range []string{"mirror", "mirror_interior", "wrap"} {
		cases = append(cases, of("gaussian5_"+name+"_u8c3", colour, within(1), func(in lux.Source[uint8]) *lux.Func[uint8] { return gaussian(in, 1.2, 2, borders[i]) }))
	}
	return cases
}

// wordCases are for 16 bits, which OpenCV's bilateral filter does not take.
func wordCases() []bench.Subject {
	stencils := slices.DeleteFunc(stencilsOf[uint16, float32]("u16", grey, 65535, 1), func(c bench.Subject) bool { return c.Name == "bilateral5_u16" })
	// OpenCV's weights have 15 bits for grey.
	return append(stencils, of("grey_u16c3", colour, within(3), plain(filter.Grey[uint16])), of("resize_cubic_u16c3", colour, within(4), resize[uint16](7, 10, filter.Cubic)))
}

// stencilsOf gives the cases for pixels of type T, whose derivatives have type D. Results that are rounded may differ by step.
func stencilsOf[T, D filter.Pixel](suffix string, rank int, white, step float64) []bench.Subject {
	same := func(name string, tolerance bench.Tolerance, apply func(lux.Source[T]) *lux.Func[T]) bench.Subject {
		return of(name+"_"+suffix, rank, tolerance, apply)
	}
	// OpenCV's pyrUp mirrors at the left and the top, and repeats at the right and the bottom.
	butEdges := bench.Tolerance{Max: white, Share: 0.99, Near: step}
	return []bench.Subject{
		same("gaussian5", within(step), func(in lux.Source[T]) *lux.Func[T] { return gaussian(in, 1.2, 2) }),
		same("gaussian19", within(2*step), func(in lux.Source[T]) *lux.Func[T] { return gaussian(in, 3, 9) }),
		same("box3", within(step), func(in lux.Source[T]) *lux.Func[T] { return filter.Box(in, 1) }),
		same("box31", within(step), func(in lux.Source[T]) *lux.Func[T] { return filter.Box(in, 15) }),
		same("median3", exact, func(in lux.Source[T]) *lux.Func[T] { return filter.Median(in, 1) }),
		same("median5", exact, func(in lux.Source[T]) *lux.Func[T] { return filter.Median(in, 2) }),
		same("bilateral5", within(max(step, 1e-3)), func(in lux.Source[T]) *lux.Func[T] { return bilateral(in, white) }),
		same("sharpen3", within(step), func(in lux.Source[T]) *lux.Func[T] { return filter.Convolve(in, sharpen) }),
		same("convolve5", within(step), func(in lux.Source[T]) *lux.Func[T] { return filter.Convolve(in, tilted()) }),
		same("separable5x3", within(step), func(in lux.Source[T]) *lux.Func[T] {
			return filter.Separable(in, []float64{0.125, 0.25, 0.375, 0.1875, 0.0625}, []float64{0.5, 0.375, 0.125})
		}),
		of("sobel_"+suffix, rank, within(1e-5), func(in lux.Source[T]) *lux.Func[D] { dx, _ := filter.Sobel[D](in); return dx }),
		of("laplacian_"+suffix, rank, within(1e-5), func(in lux.Source[T]) *lux.Func[D] { return filter.Laplacian[D](in) }),
		same("erode3", exact, func(in lux.Source[T]) *lux.Func[T] { return filter.Erode(in, filter.Rectangle(1, 1)) }),
		same("dilate15", exact, func(in lux.Source[T]) *lux.Func[T] { return filter.Dilate(in, filter.Rectangle(7, 7)) }),
		same("open_ellipse7", exact, func(in lux.Source[T]) *lux.Func[T] { return filter.Open(in, filter.Ellipse(3, 3)) }),
		same("gradient_cross5", exact, func(in lux.Source[T]) *lux.Func[T] { return filter.MorphGradient(in, filter.Cross(2, 2)) }),
		same("pyramid_down", within(step), func(in lux.Source[T]) *lux.Func[T] { return filter.PyramidDown(in) }),
		same("pyramid_up", butEdges, func(in lux.Source[T]) *lux.Func[T] { return filter.PyramidUp(in) }),
		same("threshold", exact, func(in lux.Source[T]) *lux.Func[T] { return filter.Threshold(in, white/2) }),
	}
}
