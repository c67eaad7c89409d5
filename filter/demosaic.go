package filter

import "github.com/lux/lux"

// A Bayer pattern names the colours of a mosaic's first two pixels in its first two rows.
type Bayer int

// The patterns.
const (
	RGGB Bayer = iota
	GRBG
	GBRG
	BGGR
)

// Demosaic gives the RGB picture of a sensor's mosaic, which has 2 dimensions and at least 2×2 pixels.
// With [Linear], the default, each missing colour is the mean of the nearest pixels that have it.
// With [Cubic] it also follows the detail of the pixel's own colour, by the 5×5 kernels of Malvar, He and Cutler.
func Demosaic[T Pixel](src lux.Source[T], pattern Bayer, options ...Option) *lux.Func[T] {
	c, src := begin("Demosaic", src, options...)
	how := option(c, Linear)
	c.check(how == Linear || how == Cubic, "the interpolation must be Linear or Cubic")
	c.check(pattern >= RGGB && pattern <= BGGR, "the pattern must be RGGB, GRBG, GBRG or BGGR")
	if c.check(src.Rank() == 2, "the source has %d dimensions, but a mosaic has 2", src.Rank()); !c.ok() {
		return failed[T](c)
	}
	c.require(lux.Min(src.Extent(0), src.Extent(1)).GeK(2), "a mosaic needs at least 2×2 pixels, but has", src.Extent(0), src.Extent(1))
	edge := lux.MirrorInterior(src)
	at := func(i, j int32) lux.Expr[T] { return edge.At(c.x.AddK(i), c.y.AddK(j)) }
	guess := correctedGuesses(at)
	if how == Linear {
		guess = linearGuesses(at)
	}
	redColumn := c.x.Sub(src.Min(0)).ModK(2).EqK(int32(pattern) % 2)
	redRow := c.y.Sub(src.Min(1)).ModK(2).EqK(int32(pattern) / 2)
	bySite := func(red, besideRed, besideBlue, blue lux.Expr[T]) lux.Expr[T] {
		return lux.Select(redRow, lux.Select(redColumn, red, besideRed), lux.Select(redColumn, besideBlue, blue))
	}
	own, channel := at(0, 0), lux.NewVar("c")
	rgb := lux.Mux(channel,
		bySite(own, guess.across, guess.down, guess.diagonal),
		bySite(guess.cross, own, own, guess.cross),
		bySite(guess.diagonal, guess.down, guess.across, own))
	mins, extents := []coord{src.Min(0), src.Min(1), lux.I(0)}, []coord{src.Extent(0), src.Extent(1), lux.I(3)}
	return finish(c, lux.Define("demosaiced", lux.Vars{c.x, c.y, channel}, rgb).Spanning(mins, extents))
}

// guesses are those of the colour that a pixel's neighbours have in each direction.
type guesses[T Pixel] struct{ across, down, cross, diagonal lux.Expr[T] }

func linearGuesses[T Pixel](at func(i, j int32) lux.Expr[T]) guesses[T] {
	return guesses[T]{
		meanOf(at(-1, 0), at(1, 0)), meanOf(at(0, -1), at(0, 1)),
		meanOf(at(-1, 0), at(1, 0), at(0, -1), at(0, 1)), meanOf(at(-1, -1), at(1, -1), at(-1, 1), at(1, 1)),
	}
}

// meanOf is exact for integers, and rounds their ties up.
func meanOf[T Pixel](values ...lux.Expr[T]) lux.Expr[T] {
	n := int32(len(values))
	exact, sum := lux.I(n/2), lux.F(0)
	for _, v := range values {
		exact, sum = exact.Add(lux.Cast[int32](v)), sum.Add(float(v))
	}
	if isFloat[T]() {
		return lux.Cast[T](sum.DivK(float32(n)))
	}
	return lux.Cast[T](exact.DivK(n))
}

func correctedGuesses[T Pixel](at func(i, j int32) lux.Expr[T]) guesses[T] {
	pair := func(i, j int32) number { return float(at(i, j)).Add(float(at(-i, -j))) }
	own, corners, far := float(at(0, 0)), pair(1, 1).Add(pair(1, -1)), pair(2, 0).Add(pair(0, 2))
	eighths := func(v number) lux.Expr[T] { return rounded[T](v.MulK(0.125)) }
	along := func(i, j int32) lux.Expr[T] {
		return eighths(own.MulK(5).Add(pair(i, j).MulK(4), pair(2*j, 2*i).MulK(0.5)).Sub(pair(2*i, 2*j), corners))
	}
	return guesses[T]{
		along(1, 0), along(0, 1),
		eighths(own.MulK(4).Add(pair(1, 0).Add(pair(0, 1)).MulK(2)).Sub(far)),
		eighths(own.MulK(6).Add(corners.MulK(2)).Sub(far.MulK(1.5))),
	}
}
