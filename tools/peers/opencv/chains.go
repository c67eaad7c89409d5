package opencv

import (
	"github.com/lux/lux"
	"github.com/lux/lux/cli/bench"
	"github.com/lux/lux/filter"
)

// chainCases are several filters each. A filter of bytes may round a level the other way from OpenCV's, and the
// filters after it multiply that: a Sobel magnitude by 11, the sharpening by 9, and a threshold without limit.
func chainCases() []bench.Subject {
	mostly := bench.Tolerance{Max: 255, Share: 0.99}
	return []bench.Subject{
		of("edges_u8c3", colour, bench.Tolerance{Max: 23, Near: 4, Share: 0.95}, edges),
		of("unsharp_u8c3", colour, bench.Tolerance{Max: 6, Near: 1, Share: 0.95}, unsharp),
		of("document_u8c3", colour, mostly, document),
		ofProgram("motion_u8", mostly, bench.Moved("second", 3, 1), motion),
		of("thumbnail_u8c3", colour, within(9), thumbnail),
		of("denoise_u8c3", colour, within(9), denoise),
		of("corners_f32", grey, bench.Tolerance{Relative: 1e-4}, corners),
		of("clarity_f32c3", colour, within(1e-5), clarity),
		// OpenCV's main modules have no guided filter, so there it is a chain of box filters.
		of("guided17_f32", grey, within(1e-4), func(in lux.Source[float32]) *lux.Func[float32] { return filter.Guided(in, in, 8, 0.01) }),
	}
}

func edges(src lux.Source[uint8]) *lux.Func[uint8] {
	smooth := gaussian(filter.Grey(src), 1.2, 2)
	return filter.Magnitude[uint8](filter.Sobel[int16](smooth))
}

func unsharp(src lux.Source[uint8]) *lux.Func[uint8] {
	return filter.Gamma(filter.Blend(gaussian(src, 1, 3), src, 1.8), 0.8)
}

func document(src lux.Source[uint8]) *lux.Func[uint8] {
	ink := filter.AdaptiveThreshold(filter.Median(filter.Grey(src), 1), 7, 5)
	return filter.Close(ink, filter.Rectangle(1, 1))
}

func motion() lux.Output {
	x, y := lux.NewVar("x"), lux.NewVar("y")
	first, second := lux.NewInput[uint8]("first", grey), lux.NewInput[uint8]("second", grey)
	change := lux.Define("change", lux.Vars{x, y}, lux.AbsDiff(first.At(x, y), second.At(x, y))).SizedLike(first)
	return filter.Dilate(filter.Threshold(gaussian(change, 1.2, 2), 20), filter.Ellipse(2, 2))
}

func thumbnail(src lux.Source[uint8]) *lux.Func[uint8] {
	return filter.Convolve(resize[uint8](7, 10, filter.Linear)(filter.PyramidDown(src)), sharpen)
}

func denoise(src lux.Source[uint8]) *lux.Func[uint8] {
	return filter.Convolve(bilateral(filter.Median(src, 1), 255), sharpen)
}

// corners is the greatest Harris response near each pixel.
func corners(src lux.Source[float32]) *lux.Func[float32] {
	x, y := lux.NewVar("x"), lux.NewVar("y")
	dx, dy := filter.Sobel[float32](gaussian(src, 1.2, 2))
	mean := func(a, b *lux.Func[float32]) lux.Expr[float32] {
		return filter.Box(lux.Define("product", lux.Vars{x, y}, a.At(x, y).Mul(b.At(x, y)).DivK(16)).SizedLike(src), 1).At(x, y)
	}
	xx, yy, xy := mean(dx, dx), mean(dy, dy), mean(dx, dy)
	response := xx.Mul(yy).Sub(xy.Mul(xy), xx.Add(yy).Mul(xx.Add(yy)).MulK(0.04))
	return filter.Dilate(lux.Define("response", lux.Vars{x, y}, response).SizedLike(src), filter.Rectangle(1, 1))
}

func clarity(src lux.Source[float32]) *lux.Func[float32] {
	return filter.ColourMatrix(filter.Blend(gaussian(src, 2, 6), src, 1.5), vivid)
}
