package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/lux/lux"
	"github.com/lux/lux/cli"
	"github.com/lux/lux/cli/bench"
	"github.com/lux/lux/filter"
	"github.com/lux/lux/media"
)

// A stencil applies one of package filter's neighbourhood filters, with the choices that it asks of a form.
type stencil[T filter.Pixel] struct {
	name, group, summary string
	apply                func(f *cli.Form, in lux.Source[T]) lux.Output
}

// stencilEntries take values, such as a threshold, as shares of white, so that they mean the same for every file.
func stencilEntries() (entries []cli.Entry) {
	bytes, words, floats := stencilsOf[uint8](), stencilsOf[uint16](), stencilsOf[float32]()
	for i, s := range bytes {
		e := cli.Entry{
			Name: s.name, Group: s.group, Summary: s.summary, Alpha: s.mixes(),
			Build: cli.ByType(s.build(floats[i]), words[i].build(floats[i]), floats[i].build(floats[i])),
			Bench: bench.Workload{Suite: "filters", Tolerance: bench.Tolerance{Max: 1}},
		}
		if s.name == "pyramid_down" || s.name == "pyramid_up" {
			e.Framing = media.Stretched
		}
		entries = append(entries, e)
	}
	return entries
}

const smoothingGroup, pyramidGroup = "smoothing", "pyramids"

// mixes reports whether s makes a picture of means, so that colours should be weighed by alpha.
func (s stencil[T]) mixes() bool { return s.group == smoothingGroup || s.group == pyramidGroup }

// build takes the same stencil for floats, which a picture with alpha needs.
func (s stencil[T]) build(ofFloats stencil[float32]) func(*cli.Form) lux.Program {
	return func(f *cli.Form) lux.Program {
		in := formInput[T](f)
		switch {
		case !s.mixes() || !hasAlpha(f, in):
			return giving(s.apply(f, in))
		case s.name == "median": // which picks values, and is for bytes alone if it is wide
			return giving(filter.Unpremultiply(s.apply(f, filter.Premultiply(in)).(lux.Source[T])))
		}
		return giving(unweighed[T](ofFloats.apply(f, weighed(in)).(lux.Source[float32])))
	}
}

func stencilsOf[T filter.Pixel]() []stencil[T] {
	return slices.Concat(smoothings[T](), convolutions[T](), morphologies[T](), thresholds[T](), pyramids[T]())
}

// level is a parameter from least to 1, in the units of T's pixels.
func level[T filter.Pixel](name string, fallback, least float32) lux.Expr[float32] {
	return lux.NewParam(name, fallback).Within(least, 1).Mul(whiteOf[T]())
}

func whiteOf[T filter.Pixel]() lux.Expr[float32] { return lux.Cast[float32](lux.FromUnit[T](lux.F(1))) }

func radiusOf(fallback int32) lux.Param[int32] {
	return lux.NewParam("radius", fallback).Within(0, 512)
}

func stencilBorder(f *cli.Form) filter.Border {
	return map[string]filter.Border{
		"repeat": filter.RepeatEdge, "mirror": filter.Mirror, "mirror_interior": filter.MirrorInterior, "wrap": filter.Wrap, "black": filter.Constant(0),
	}[f.OneOf("border", "what lies past the edges", "repeat", "mirror", "mirror_interior", "wrap", "black")]
}

func smoothings[T filter.Pixel]() []stencil[T] {
	const group = smoothingGroup
	return []stencil[T]{
		{"gaussian", group, "blur by a Gaussian", func(f *cli.Form, in lux.Source[T]) lux.Output {
			return filter.Gaussian(in, lux.NewParam[float32]("sigma", 2).Within(0, 256), stencilBorder(f))
		}},
		{"box", group, "the mean of a square around each pixel", func(f *cli.Form, in lux.Source[T]) lux.Output {
			return filter.Box(in, radiusOf(2), stencilBorder(f))
		}},
		{"median", group, "the median of a square around each pixel", func(f *cli.Form, in lux.Source[T]) lux.Output {
			radius := f.Int("radius", 1, 0, 512, "past 3, the type must be uint8")
			if _, bytes := any(in).(lux.Source[uint8]); radius > 3 && !bytes {
				f.Refuse(fmt.Errorf("a radius of %d needs pixels of 8 bits; add --set type=uint8", radius))
			}
			return filter.Median(in, radius, stencilBorder(f))
		}},
		{"bilateral", group, "smooth, but not across differences in value", func(f *cli.Form, in lux.Source[T]) lux.Output {
			return filter.Bilateral(in, lux.NewParam[float32]("sigma_space", 2).Within(0.1, 20), level[T]("sigma_value", 0.1, 1e-4), stencilBorder(f))
		}},
		{"guided", group, "smooth but keep edges, at any radius", func(f *cli.Form, in lux.Source[T]) lux.Output {
			return filter.Guided(in, in, radiusOf(8), level[T]("epsilon", 0.01, 1e-6).Mul(whiteOf[T]()), stencilBorder(f))
		}},
	}
}

func convolutions[T filter.Pixel]() []stencil[T] {
	const group = "convolution"
	return []stencil[T]{
		{"convolve", group, "weigh each window by a kernel", func(f *cli.Form, in lux.Source[T]) lux.Output {
			weights := f.Floats("kernel", []float64{0, -1, 0, -1, 5, -1, 0, -1, 0}, "row after row")
			width := f.Int("width", 0, 0, 8193, "the kernel's; 0 if it is square")
			if width == 0 {
				width = int(math.Sqrt(float64(len(weights))))
				if width*width != len(weights) {
					f.Refuse(fmt.Errorf("%d weights are not a square; set the kernel's width", len(weights)))
				}
			} else if len(weights)%width != 0 {
				f.Refuse(fmt.Errorf("%d weights are not whole rows of %d", len(weights), width))
			}
			return filter.Convolve(in, slices.Collect(slices.Chunk(weights, width)), stencilBorder(f))
		}},
		{"separable", group, "weigh each window by a row and a column", func(f *cli.Form, in lux.Source[T]) lux.Output {
			soft := []float64{0.25, 0.5, 0.25}
			return filter.Separable(in, f.Floats("row", soft, "the weights along x"), f.Floats("column", soft, "the weights along y"), stencilBorder(f))
		}},
		{"sobel", group, "the strength of edges, or the signed slope along x or y as floats", func(f *cli.Form, in lux.Source[T]) lux.Output {
			radius, border := filter.Radius(f.Int("radius", 1, 1, 15, "of the window")), stencilBorder(f)
			if part := f.OneOf("part", "what to give", "magnitude", "x", "y"); part != "magnitude" {
				f.Numbers()
				dx, dy := filter.Sobel[float32](inUnits(in), radius, border)
				return map[string]lux.Output{"x": dx, "y": dy}[part]
			}
			return filter.Magnitude[T](filter.Sobel[float32](in, radius, border))
		}},
		{"laplacian", group, "the sum of the second derivatives, as signed floats", func(f *cli.Form, in lux.Source[T]) lux.Output {
			f.Numbers()
			return filter.Laplacian[float32](inUnits(in), filter.Radius(f.Int("radius", 0, 0, 15, "0 takes four neighbours")), stencilBorder(f))
		}},
		{"integral", group, "the sums above and to the left of each point, for an array file", func(f *cli.Form, in lux.Source[T]) lux.Output {
			f.Numbers()
			return filter.Integral[float64](in)
		}},
	}
}

// inUnits has 1 for white, as a file of floats does.
func inUnits[T filter.Pixel](in lux.Source[T]) lux.Source[float32] {
	vars := lux.Vars{lux.NewVar("x"), lux.NewVar("y"), lux.NewVar("c")}[:in.Rank()]
	return lux.Define("in_units", vars, lux.ToUnit(in.At(pointOf(vars)...))).SizedLike(in)
}

func pointOf(vars lux.Vars) (point []lux.Value[int32]) {
	for _, v := range vars {
		point = append(point, v)
	}
	return point
}

func morphologies[T filter.Pixel]() []stencil[T] {
	of := func(name, summary string, apply func(lux.Source[T], filter.Element, ...filter.Option) *lux.Func[T]) stencil[T] {
		return stencil[T]{name, "morphology", summary, func(f *cli.Form, in lux.Source[T]) lux.Output {
			shapes := map[string]func(rx, ry int) filter.Element{"rectangle": filter.Rectangle, "cross": filter.Cross, "ellipse": filter.Ellipse}
			shape, rx := shapes[f.OneOf("shape", "of the window", "rectangle", "cross", "ellipse")], f.Int("radius", 1, 0, 512, "of the window")
			return apply(in, shape(rx, f.Int("radius_y", rx, 0, 512, "if it is not the radius")), stencilBorder(f))
		}}
	}
	return []stencil[T]{
		of("erode", "the least value around each pixel", filter.Erode[T]),
		of("dilate", "the greatest value around each pixel", filter.Dilate[T]),
		of("open", "remove bright specks", filter.Open[T]),
		of("close", "fill dark specks", filter.Close[T]),
		of("morph_gradient", "outline shapes", filter.MorphGradient[T]),
	}
}

func thresholds[T filter.Pixel]() []stencil[T] {
	const group = "thresholds"
	cut := func(f *cli.Form) filter.Cut {
		names := []string{"binary", "binary_inverse", "truncate", "to_zero", "to_zero_inverse"}
		return filter.Cut(slices.Index(names, f.OneOf("cut", "what each side of the level becomes", names[0], names[1:]...)))
	}
	return []stencil[T]{
		{"threshold", group, "compare each pixel with a level", func(f *cli.Form, in lux.Source[T]) lux.Output {
			return filter.Threshold(in, level[T]("level", 0.5, 0), cut(f))
		}},
		{"threshold_by", group, "compare each pixel with that of a second image", func(f *cli.Form, in lux.Source[T]) lux.Output {
			return filter.ThresholdBy(in, lux.NewInput[T]("levels", in.Rank()), level[T]("offset", 0, -1), cut(f))
		}},
		{"otsu", group, "threshold at the level that best parts dark from bright", func(f *cli.Form, in lux.Source[T]) lux.Output {
			return filter.Otsu(in, cut(f))
		}},
		{"adaptive_threshold", group, "compare each pixel with the mean around it", func(f *cli.Form, in lux.Source[T]) lux.Output {
			return filter.AdaptiveThreshold(in, radiusOf(7), level[T]("offset", 0.02, -1), cut(f), stencilBorder(f))
		}},
	}
}

func pyramids[T filter.Pixel]() []stencil[T] {
	const group = pyramidGroup
	return []stencil[T]{
		{"pyramid_down", group, "halve, once or more: a level of the Gaussian pyramid", func(f *cli.Form, in lux.Source[T]) lux.Output {
			times := f.Int("times", 1, 1, 16, "how often")
			return filter.GaussianPyramid(in, times+1, stencilBorder(f))[times]
		}},
		{"pyramid_up", group, "double", func(f *cli.Form, in lux.Source[T]) lux.Output { return filter.PyramidUp(in, stencilBorder(f)) }},
		{"pyramid_detail", group, "scale the finest levels of the Laplacian pyramid, and collapse it", func(f *cli.Form, in lux.Source[T]) lux.Output {
			border, gain := stencilBorder(f), lux.NewParam[float32]("gain", 2).Within(0, 8)
			levels := filter.LaplacianPyramid(in, f.Int("levels", 3, 1, 16, "how many are scaled")+1, border)
			for i, detail := range levels[:len(levels)-1] {
				levels[i] = lux.Define("scaled", detail.Vars(), detail.At(pointOf(detail.Vars())...).Mul(gain)).SizedLike(detail)
			}
			return filter.Collapse[T](levels, border)
		}},
	}
}
