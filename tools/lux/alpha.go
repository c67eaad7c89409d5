package main

import (
	"github.com/lux/lux"
	"github.com/lux/lux/cli"
	"github.com/lux/lux/filter"
)

// hasAlpha reports whether in is to be taken for RGBA.
func hasAlpha[T filter.Pixel](f *cli.Form, in lux.Source[T]) bool { return f.Alpha() && in.Rank() == 3 }

// withAlpha has four channels. It is opaque if in has three.
func withAlpha[T filter.Pixel](in lux.Source[T]) *lux.Func[T] {
	x, y, c := lux.NewVar("x"), lux.NewVar("y"), lux.NewVar("c")
	last := in.Extent(2).SubK(1)
	return lux.Define("rgba", lux.Vars{x, y, c}, lux.Select(c.Gt(last), lux.FromUnit[T](lux.F(1)), in.At(x, y, lux.Min(c, last)))).
		Sized(in.Extent(0), in.Extent(1), lux.I(4))
}

// weighed is an RGBA picture in which each colour counts as much as it shows. When such pixels
// are mixed, neither a hidden colour nor a black border stains an outline.
func weighed[T filter.Pixel](in lux.Source[T]) *lux.Func[float32] {
	const faint = 1.0 / (1 << 18) // which rounds to no alpha, but keeps the colours where all are hidden
	x, y, c := lux.NewVar("x"), lux.NewVar("y"), lux.NewVar("c")
	v := lux.ToUnit(in.At(x, y, c))
	return filter.Premultiply(lux.Define("seen", lux.Vars{x, y, c}, lux.Select(c.EqK(3), lux.Max(v, lux.F(faint)), v)).SizedLike(in))
}

// unweighed undoes weighed.
func unweighed[T filter.Pixel](mixed lux.Source[float32]) *lux.Func[T] {
	x, y, c := lux.NewVar("x"), lux.NewVar("y"), lux.NewVar("c")
	straight := filter.Unpremultiply(mixed)
	return lux.Define("mixed", lux.Vars{x, y, c}, lux.FromUnit[T](straight.At(x, y, c))).SizedLike(straight)
}

// moved applies a filter that mixes neighbours. With alpha, that takes the filter's instance for floats.
func moved[T filter.Pixel](f *cli.Form, in lux.Source[T], plain *lux.Func[T], ofFloats func(lux.Source[float32]) *lux.Func[float32]) *lux.Func[T] {
	if !hasAlpha(f, in) {
		return plain
	}
	return unweighed[T](ofFloats(weighed(in)))
}

// faded is the same for a filter that mixes in with the input named other. Either may be opaque.
func faded[T filter.Pixel](f *cli.Form, plain func(a, b lux.Source[T]) *lux.Func[T], ofFloats func(a, b lux.Source[float32]) *lux.Func[float32]) lux.Program {
	in := formInput[T](f)
	other := lux.NewInput[T]("other", in.Rank())
	if !hasAlpha(f, in) {
		return picturesFirst(plain(in, other), in, other)
	}
	return picturesFirst(unweighed[T](ofFloats(weighed(withAlpha(in)), weighed(withAlpha(other)))), in, other)
}
