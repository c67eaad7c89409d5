package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/cli"
	"github.com/lux/lux/cli/bench"
	"github.com/lux/lux/filter"
	"github.com/lux/lux/media"
)

// pixelEntries are the filters for geometry, colour and statistics.
func pixelEntries() []cli.Entry {
	return slices.Concat(inGroup("geometry", geometryEntries()), inGroup("colour", colourEntries()), inGroup("contrast and statistics", countingEntries()))
}

func inGroup(group string, entries []cli.Entry) []cli.Entry {
	for i := range entries {
		e := &entries[i]
		e.Group, e.Bench.Suite, e.Bench.Tolerance = group, "filters", bench.Tolerance{Relative: 1.0 / 128}
	}
	return entries
}

func giving(outputs ...lux.Output) lux.Program { return lux.Program{Outputs: outputs} }

// picturesFirst makes the pictures the first files, of which the very first sets the type of the pixels.
// Files go in the order in which a formula names them.
func picturesFirst[T lux.Scalar](out *lux.Func[T], pictures ...*lux.Input[T]) lux.Program {
	value := out.At(pointOf(out.Vars())...)
	for _, in := range slices.Backward(pictures) {
		var corner []lux.Value[int32]
		for d := range in.Rank() {
			corner = append(corner, in.Min(d))
		}
		value = lux.Select(lux.K(false), in.At(corner...), value)
	}
	return giving(lux.Define("out", out.Vars(), value).SizedLike(out))
}

// formInput is the input named in, which is grey or colour as the form says.
func formInput[T lux.Scalar](f *cli.Form) *lux.Input[T] { return lux.NewInput[T]("in", f.Rank()) }

func colourInput[T lux.Scalar]() *lux.Input[T] { return lux.NewInput[T]("in", 3) }

// pickOne asks for one of some names, of which the first is the default, and gives the value in its place.
func pickOne[V any](f *cli.Form, name, help, names string, values ...V) V {
	words := strings.Fields(names)
	return values[slices.Index(words, f.OneOf(name, help, words[0], words[1:]...))]
}

func colourEntries() []cli.Entry {
	return []cli.Entry{{
		Name: "grey", Summary: "the brightness of a colour image", Build: cli.ByType(toGrey[uint8], toGrey[uint16], toGrey[float32]),
	}, {
		Name: "to_colour_space", Summary: "convert RGB to YCbCr, HSV, XYZ, Lab or linear light",
		Build: cli.ByType(toSpace[uint8], toSpace[uint16], toSpace[float32]),
	}, {
		Name: "from_colour_space", Summary: "convert one of those back to RGB",
		Build: cli.ByType(fromSpace[uint8], fromSpace[uint16], fromSpace[float32]),
	}, {
		Name: "colour_matrix", Summary: "mix the channels by a 3×3 matrix",
		Build: cli.ByType(colourMatrix[uint8], colourMatrix[uint16], colourMatrix[float32]),
	}, {
		Name: "gamma", Summary: "raise each value to a power", Build: cli.ByType(gamma[uint8], gamma[uint16], gamma[float32]),
	}, {
		Name: "curve", Summary: "map values through evenly spaced points", Build: cli.ByType(curve[uint8], curve[uint16], curve[float32]),
	}, {
		Name: "lut", Summary: "replace each value by its entry in an .npy table of the image's type",
		Build: cli.ByType(lut[uint8], lut[uint16], nil), Bench: bench.Workload{Input: withTable},
	}, {
		Name: "lut3d", Summary: "grade colours by an .npy table of float32, with the axes blue, green, red, channel",
		Build: cli.ByType(lut3D[uint8], lut3D[uint16], lut3D[float32]), Bench: bench.Workload{Input: withTable},
	}, {
		Name: "tone_map", Summary: "bring an .npy array of linear light of any brightness to sRGB", Build: toneMap,
	}, {
		Name: "over", Summary: "lay the second image, by its alpha, on the first", Alpha: true,
		Build: cli.ByType(over[uint8], over[uint16], over[float32]),
	}, {
		Name: "blend", Summary: "fade from one image to another", Alpha: true,
		Build: cli.ByType(blend[uint8], blend[uint16], blend[float32]),
	}, {
		Name: "blend_by", Summary: "take the first image where a third is black, and the second where it is white", Alpha: true,
		Build: cli.ByType(blendBy[uint8], blendBy[uint16], blendBy[float32]),
	}, {
		Name: "premultiply", Summary: "multiply the colours by alpha", Alpha: true,
		Build: cli.ByType(premultiply[uint8], premultiply[uint16], premultiply[float32]),
	}, {
		Name: "unpremultiply", Summary: "divide the colours by alpha", Alpha: true,
		Build: cli.ByType(unpremultiply[uint8], unpremultiply[uint16], unpremultiply[float32]),
	}, {
		Name: "demosaic", Summary: "give a sensor's mosaic all three colours, and nothing else; camera develops it", Mosaic: true,
		Build: cli.ByType(demosaic[uint8], demosaic[uint16], demosaic[float32]), Metadata: bayerPattern,
	}}
}

func lumaChoice(f *cli.Form) filter.Luma {
	return pickOne(f, "luma", "the colours' shares of brightness", "bt601 bt709 bt2020", filter.BT601, filter.BT709, filter.BT2020)
}

func toGrey[T filter.Pixel](f *cli.Form) lux.Program {
	return giving(filter.Grey(colourInput[T](), lumaChoice(f)))
}

const spaces = "ycbcr hsv xyz lab linear"

func toSpace[T filter.Pixel](f *cli.Form) lux.Program {
	in := colourInput[T]()
	return giving(pickOne[lux.Output](f, "space", "that of the output", spaces,
		filter.ToYCbCr(in, lumaChoice(f)), filter.ToHSV(in), filter.ToXYZ(in), filter.ToLab(in), filter.ToLinear(in)))
}

func fromSpace[T filter.Pixel](f *cli.Form) lux.Program {
	in := colourInput[T]()
	light := in.Untyped().ToUnit()
	return giving(pickOne(f, "space", "that of the input", spaces,
		filter.FromYCbCr(in, lumaChoice(f)), filter.FromHSV(in), filter.FromXYZ(in), filter.FromLab(in), filter.FromLinear[T](light)))
}

func colourMatrix[T filter.Pixel](f *cli.Form) lux.Program {
	sepia := []float64{0.393, 0.769, 0.189, 0.349, 0.686, 0.168, 0.272, 0.534, 0.131}
	m := f.Floats("matrix", sepia, "its three rows; the default is sepia")
	if len(m) != len(sepia) {
		f.Refuse(fmt.Errorf("the matrix has %d numbers, not 9", len(m)))
		m = sepia
	}
	return giving(filter.ColourMatrix(colourInput[T](), [9]float64(m)))
}

func gamma[T filter.Pixel](f *cli.Form) lux.Program {
	return giving(filter.Gamma(formInput[T](f), lux.NewParam[float32]("exponent", 0.8).Within(1.0/64, 64)))
}

func curve[T filter.Pixel](f *cli.Form) lux.Program {
	var points []float32
	for _, v := range f.Floats("points", []float64{0, 0.2, 0.5, 0.8, 1}, "the new values, from 0 to 1, of evenly spaced ones from black to white") {
		points = append(points, float32(v))
	}
	return giving(filter.Curve(formInput[T](f), lux.NewTable("points", points...)))
}

func lut[T uint8 | uint16](f *cli.Form) lux.Program {
	return giving(filter.LUT(formInput[T](f), lux.NewInput[T]("table", 1)))
}

func lut3D[T filter.Pixel](*cli.Form) lux.Program {
	return giving(filter.LUT3D(colourInput[T](), lux.NewInput[float32]("table", 4)))
}

// withTable gives a row of the photograph as a table of one dimension, and random values as one of four.
func withTable(in lux.BufferInfo, size bench.Size) (*buffer.Untyped, error) {
	switch in.Rank {
	case 4:
		return bench.Random(map[string][]int{in.Name: {3, 17, 17, 17}})(in, size)
	case 1:
		in.Rank = 2
		row, err := bench.Photo(in, bench.Size{Width: 256, Height: 1})
		if err != nil {
			return nil, err
		}
		defer row.Close()
		return row.Slice(1, 0)
	}
	return bench.Photo(in, size)
}

func toneMap(f *cli.Form) lux.Program {
	curve := pickOne(f, "curve", "how highlights are brought into range", "filmic reinhard", filter.Filmic, filter.Reinhard)
	return giving(filter.FromLinear[float32](filter.ToneMap(formInput[float32](f), lux.NewParam[float32]("stops", 0).Within(-64, 64), curve)))
}

func over[T filter.Pixel](*cli.Form) lux.Program {
	const far = 1 << 20
	bottom, top := colourInput[T](), lux.NewInput[T]("top", 3)
	left, down := lux.NewParam[int32]("x", 0).Within(-far, far), lux.NewParam[int32]("y", 0).Within(-far, far)
	x, y, c := lux.NewVar("x"), lux.NewVar("y"), lux.NewVar("c")
	placed := lux.Define("placed", lux.Vars{x, y, c}, withAlpha(top).At(x.Sub(left), y.Sub(down), c)).
		Spanning([]lux.Value[int32]{left, down, lux.I(0)}, []lux.Value[int32]{top.Extent(0), top.Extent(1), lux.I(4)})
	return picturesFirst(filter.Over(placed, bottom), bottom)
}

func blend[T filter.Pixel](f *cli.Form) lux.Program {
	amount := lux.NewParam[float32]("amount", 0.5).Within(-16, 16)
	return faded(f, func(a, b lux.Source[T]) *lux.Func[T] { return filter.Blend(a, b, amount) },
		func(a, b lux.Source[float32]) *lux.Func[float32] { return filter.Blend(a, b, amount) })
}

func blendBy[T filter.Pixel](f *cli.Form) lux.Program {
	mask := lux.NewInput[T]("mask", 2)
	return faded(f, func(a, b lux.Source[T]) *lux.Func[T] { return filter.BlendBy(a, b, mask) },
		func(a, b lux.Source[float32]) *lux.Func[float32] { return filter.BlendBy(a, b, mask) })
}

func premultiply[T filter.Pixel](*cli.Form) lux.Program {
	return giving(filter.Premultiply(withAlpha(colourInput[T]())))
}

func unpremultiply[T filter.Pixel](*cli.Form) lux.Program {
	return giving(filter.Unpremultiply(withAlpha(colourInput[T]())))
}

func demosaic[T filter.Pixel](f *cli.Form) lux.Program {
	pattern := pickOne(f, "pattern", "a raw file gives its own", "RGGB GRBG GBRG BGGR", filter.RGGB, filter.GRBG, filter.GBRG, filter.BGGR)
	how := pickOne(f, "method", "cubic is sharper", "linear cubic", filter.Linear, filter.Cubic)
	return giving(filter.Demosaic(lux.NewInput[T]("in", 2), pattern, how))
}

func bayerPattern(file *media.File) (cli.Settings, error) {
	if file.Raw == nil {
		return cli.Settings{}, nil
	}
	return cli.Settings{"pattern": file.Raw.Pattern.String()}, nil
}

func countingEntries() []cli.Entry {
	whole := bench.Workload{Patch: bench.Whole(), Size: bench.Size{Width: 1024, Height: 768}}
	return []cli.Entry{{
		Name: "equalize", Summary: "spread the values of each channel evenly", Build: cli.ByType(equalize[uint8], equalize[uint16], nil), Bench: whole,
	}, {
		Name: "equalize_tiles", Summary: "CLAHE as in OpenCV: equalize tiles of each channel, with a limit on contrast",
		Build: cli.ByType(equalizeTiles[uint8], equalizeTiles[uint16], nil), Bench: whole,
	}, {
		Name: "normalize", Summary: "stretch each channel from black to white",
		Build: cli.ByType(normalize[uint8], normalize[uint16], normalize[float32]), Bench: whole,
	}, {
		Name: "histogram", Summary: "count the values of each channel, into an .npy array",
		Build: cli.ByType(histogram[uint8], histogram[uint16], histogram[float32]), Bench: whole,
	}, {
		Name: "statistics", Summary: "each channel's least, greatest and mean value and standard deviation, into an .npy array",
		Build: cli.ByType(statistics[uint8], statistics[uint16], statistics[float32]), Bench: whole,
	}}
}

func equalize[T uint8 | uint16](f *cli.Form) lux.Program {
	return giving(filter.Equalize(formInput[T](f)))
}

func equalizeTiles[T uint8 | uint16](f *cli.Form) lux.Program {
	tiles := f.Int("tiles", 8, 1, 64, "how many there are along each side")
	return giving(filter.CLAHE(formInput[T](f), lux.NewParam[float32]("limit", 3).Within(0, 65536), tiles, tiles))
}

func normalize[T filter.Pixel](f *cli.Form) lux.Program {
	return giving(filter.Normalize(formInput[T](f)))
}

func histogram[T filter.Pixel](f *cli.Form) lux.Program {
	f.Numbers()
	return giving(filter.Histogram(formInput[T](f), f.Int("bins", 256, 1, 65536, "they share the values from black to white")))
}

func statistics[T filter.Pixel](f *cli.Form) lux.Program {
	f.Numbers()
	in := formInput[T](f)
	s, vars, extents := filter.Measure(in), lux.Vars{lux.NewVar("statistic")}, []lux.Value[int32]{lux.I(4)}
	var c []lux.Value[int32]
	if in.Rank() == 3 {
		vars, extents = append(vars, lux.NewVar("c")), append(extents, in.Extent(2))
		c = append(c, vars[1].Add(in.Min(2)))
	}
	value := lux.Mux(vars[0], lux.Cast[float32](s.Min.At(c...)), lux.Cast[float32](s.Max.At(c...)), s.Mean.At(c...), s.Deviation.At(c...))
	return giving(lux.Define("statistics", vars, value).Sized(extents...))
}
