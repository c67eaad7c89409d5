package opencv

import (
	"math"
	"slices"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/cli/bench"
	"github.com/lux/lux/filter"
)

// pixelCases are geometry, colour and statistics.
func pixelCases() []bench.Subject {
	return slices.Concat(resizeCases(), warpCases(), colourCases(), countingCases())
}

// resize scales both sides by a fraction.
func resize[T filter.Pixel](above, below int32, how filter.Interpolation) func(lux.Source[T]) *lux.Func[T] {
	return func(src lux.Source[T]) *lux.Func[T] {
		return filter.Resize(src, src.Extent(0).MulK(above).DivK(below), src.Extent(1).MulK(above).DivK(below), how, filter.Aliased)
	}
}

func resizeCases() []bench.Subject {
	// OpenCV has 11 bits for the weights of integers, and float32 for positions.
	return []bench.Subject{
		of("resize_nearest_u8c3", colour, exact, resize[uint8](4, 5, filter.Nearest)),
		of("resize_linear_u8c3", colour, within(1), resize[uint8](7, 10, filter.Linear)),
		of("resize_linear_f32c1", grey, within(2e-4), resize[float32](7, 10, filter.Linear)),
		of("enlarge_linear_u8c1", grey, within(1), resize[uint8](3, 2, filter.Linear)),
		of("resize_cubic_u8c3", colour, within(1), resize[uint8](7, 10, filter.Cubic)),
		of("resize_lanczos_u8c3", colour, within(1), resize[uint8](7, 10, filter.Lanczos4)),
		of("resize_area_u8c3", colour, within(1), resize[uint8](3, 10, filter.Area)),
		of("halve_area_u8c3", colour, within(1), resize[uint8](1, 2, filter.Area)),
	}
}

var black = filter.Constant(0)

func affine[T filter.Pixel](how filter.Interpolation) func(lux.Source[T]) *lux.Func[T] {
	return func(src lux.Source[T]) *lux.Func[T] {
		return filter.WarpAffine(src, filter.Rotation(320, 240, 10, 1.1), src.Extent(0), src.Extent(1), how, black)
	}
}

// ripple is a map for Remap, along x for the input named xs, and else along y.
func ripple(in lux.BufferInfo, size bench.Size) (*buffer.Untyped, error) {
	if in.Name == "in" {
		return bench.Photo(in, size)
	}
	places, err := buffer.New[float32](size.Width, size.Height)
	if err != nil {
		return nil, err
	}
	dim := slices.Index([]string{"xs", "ys"}, in.Name)
	return places.Untyped(), places.FillFunc(func(at []int) float32 {
		return float32(at[dim]) + float32(math.Abs(float64(at[1-dim]%200-100))-50)/7
	})
}

func warpCases() []bench.Subject {
	// Both have float32 positions, but round them differently: by up to 1/2000 of a pixel at 4K.
	nearly := bench.Tolerance{Max: 255, Share: 0.999}
	return []bench.Subject{
		of("affine_nearest_u8c3", colour, nearly, affine[uint8](filter.Nearest)),
		of("affine_u8c1", grey, within(1), affine[uint8](filter.Linear)),
		of("affine_u8c3", colour, within(1), affine[uint8](filter.Linear)),
		of("affine_f32c3", colour, within(1e-3), affine[float32](filter.Linear)),
		of("affine_cubic_u8c3", colour, within(1), affine[uint8](filter.Cubic)),
		of("perspective_u8c3", colour, within(1), func(src lux.Source[uint8]) *lux.Func[uint8] {
			return filter.WarpPerspective(src, filter.Matrix{1.1, 0.05, -10, 0.02, 1.15, -20, 2e-5, 3e-5, 1}, src.Extent(0), src.Extent(1), black)
		}),
		of("undistort_u8c3", colour, within(1), func(src lux.Source[uint8]) *lux.Func[uint8] {
			return filter.Undistort(src, filter.Lens{FocalX: 4000, FocalY: 4000, CentreX: 320, CentreY: 240, K1: -0.2, K2: 0.05, P1: 0.001, P2: 0.002}, black)
		}),
		ofProgram("remap_u8c3", within(1), ripple, func() lux.Output {
			return filter.Remap(lux.NewInput[uint8]("in", colour), lux.NewInput[float32]("xs", grey), lux.NewInput[float32]("ys", grey), black)
		}),
	}
}

// plain is a filter without its options.
func plain[T filter.Pixel](apply func(lux.Source[T], ...filter.Option) *lux.Func[T]) func(lux.Source[T]) *lux.Func[T] {
	return func(src lux.Source[T]) *lux.Func[T] { return apply(src) }
}

// withAlpha is the photograph, with its green as alpha too.
func withAlpha(in lux.BufferInfo, size bench.Size) (*buffer.Untyped, error) {
	rgb, err := bench.Photo(in, size)
	if err != nil {
		return nil, err
	}
	defer rgb.Close()
	planes, err := rgb.Bytes()
	if err != nil {
		return nil, err
	}
	area := size.Width * size.Height
	rgba, err := buffer.From(append(planes, planes[area:2*area]...), size.Width, size.Height, 4)
	return rgba.Untyped(), err
}

// flipped is the photograph, but upside down for any input that is not named in.
func flipped(in lux.BufferInfo, size bench.Size) (*buffer.Untyped, error) {
	upright, err := bench.Photo(in, size)
	if err != nil || in.Name == "in" {
		return upright, err
	}
	defer upright.Close()
	return upright.Flip(1)
}

var vivid = [9]float64{1.2, -0.15, -0.05, -0.1, 1.15, -0.05, -0.1, -0.15, 1.25}

func colourCases() []bench.Subject {
	squares := make([]uint8, 256)
	for i := range squares {
		squares[i] = uint8(i * i / 255)
	}
	// The hue of red may be just over 0 or just under a turn.
	hues := bench.Tolerance{Max: 255, Near: 1, Share: 0.999}
	return []bench.Subject{
		of("grey_u8c3", colour, within(1), plain(filter.Grey[uint8])),
		of("grey_f32c3", colour, within(1e-6), plain(filter.Grey[float32])),
		of("to_ycbcr_u8c3", colour, within(1), plain(filter.ToYCbCr[uint8])),
		of("from_ycbcr_u8c3", colour, within(1), plain(filter.FromYCbCr[uint8])),
		of("to_hsv_u8c3", colour, hues, filter.ToHSV[uint8]),
		of("from_hsv_f32c3", colour, within(1e-5), filter.FromHSV[float32]),
		of("to_xyz_f32c3", colour, within(1e-6), filter.ToXYZ[float32]),
		of("from_xyz_f32c3", colour, within(1e-5), filter.FromXYZ[float32]),
		of("colour_matrix_u8c3", colour, within(1), func(src lux.Source[uint8]) *lux.Func[uint8] { return filter.ColourMatrix(src, vivid) }),
		// OpenCV's Lab is in fixed point, with tables for the curves.
		of("to_lab_u8c3", colour, within(2), filter.ToLab[uint8]),
		of("from_lab_u8c3", colour, within(2), filter.FromLab[uint8]),
		of("lut_u8c3", colour, exact, func(src lux.Source[uint8]) *lux.Func[uint8] {
			return filter.LUT(src, lux.NewTable("squares", squares...))
		}),
		of("gamma_f32c1", grey, within(1e-6), func(src lux.Source[float32]) *lux.Func[float32] { return filter.Gamma(src, 0.45) }),
		ofProgram("premultiply_u8c4", within(1), withAlpha, func() lux.Output { return filter.Premultiply(lux.NewInput[uint8]("in", colour)) }),
		ofProgram("unpremultiply_u8c4", within(1), withAlpha, func() lux.Output { return filter.Unpremultiply(lux.NewInput[uint8]("in", colour)) }),
		ofProgram("blend_u8c3", within(1), flipped, func() lux.Output {
			return filter.Blend(lux.NewInput[uint8]("in", colour), lux.NewInput[uint8]("other", colour), 0.3)
		}),
		// OpenCV copies its edges from the pixels next to them, which are 0.7% of the small picture.
		of("demosaic_u8c1", grey, bench.Tolerance{Max: 255, Near: 1, Share: 0.99}, func(src lux.Source[uint8]) *lux.Func[uint8] { return filter.Demosaic(src, filter.RGGB) }),
	}
}

// pair puts two statistics of each channel side by side.
func pair[T lux.Scalar](first, second *lux.Func[T]) *lux.Func[T] {
	i, c := lux.NewVar("i"), lux.NewVar("c")
	at, channels := []lux.Value[int32]{c}[:first.Rank()], lux.I(1)
	if len(at) > 0 {
		channels = first.Extent(0)
	}
	return lux.Define("pair", lux.Vars{c, i}, lux.Mux(i, first.At(at...), second.At(at...))).Sized(channels, lux.I(2))
}

func countingCases() []bench.Subject {
	return []bench.Subject{
		of("histogram_u8c1", grey, exact, func(src lux.Source[uint8]) *lux.Func[int32] { return filter.Histogram(src, 256) }),
		of("equalize_u8c1", grey, within(1), filter.Equalize[uint8]),
		of("clahe_u8c1", grey, within(1), func(src lux.Source[uint8]) *lux.Func[uint8] { return filter.CLAHE(src, 3, 8, 8) }),
		of("mean_deviation_u8c3", colour, bench.Tolerance{Relative: 1e-5}, func(src lux.Source[uint8]) *lux.Func[float32] {
			s := filter.Measure(src)
			return pair(s.Mean, s.Deviation)
		}),
		of("min_max_f32c1", grey, exact, func(src lux.Source[float32]) *lux.Func[float32] {
			s := filter.Measure(src)
			return pair(s.Min, s.Max)
		}),
		of("normalize_u8c1", grey, within(1), filter.Normalize[uint8]),
	}
}
