package filter

import "github.com/lux/lux"

// WarpAffine gives a picture of a width and a height, from 0, 0, which shows src moved by m.
// Like the other warps it takes a [Border], and [Nearest], [Linear] or [Cubic]; and it does not blur what it shrinks.
func WarpAffine[T Pixel, W, H Count](src lux.Source[T], m Transform, width W, height H, options ...Option) *lux.Func[T] {
	c, src := begin("WarpAffine", src, options...)
	back := inverseOf(c, m, true)
	w, h := sizeOf(c, width, height)
	return resized(c, "warped", sample(c, src, back.row(0, c.x, c.y), back.row(1, c.x, c.y)), w, h)
}

// WarpPerspective is [WarpAffine] for any Transform.
func WarpPerspective[T Pixel, W, H Count](src lux.Source[T], m Transform, width W, height H, options ...Option) *lux.Func[T] {
	c, src := begin("WarpPerspective", src, options...)
	back := inverseOf(c, m, false)
	w, h := sizeOf(c, width, height)
	scale := lux.F(1).Div(back.row(2, c.x, c.y))
	return resized(c, "warped", sample(c, src, back.row(0, c.x, c.y).Mul(scale), back.row(1, c.x, c.y).Mul(scale)), w, h)
}

// A Lens is a camera's calibration, as OpenCV's calibrateCamera gives it.
type Lens struct {
	// FocalX and FocalY are the focal length, and CentreX and CentreY the optical axis, in pixels.
	FocalX, FocalY, CentreX, CentreY float64
	// K1, K2 and K3 are the radial distortion, and P1 and P2 the tangential.
	K1, K2, P1, P2, K3 float64
}

// Undistort is a warp that straightens what a lens bent. The result has src's region.
func Undistort[T Pixel](src lux.Source[T], l Lens, options ...Option) *lux.Func[T] {
	c, src := begin("Undistort", src, options...)
	if !c.finite("the lens's numbers", l.FocalX, l.FocalY, l.CentreX, l.CentreY, l.K1, l.K2, l.P1, l.P2, l.K3) ||
		!c.check(l.FocalX > 0 && l.FocalY > 0, "the focal lengths are %v and %v; they must be above 0", l.FocalX, l.FocalY) {
		return failed[T](c)
	}
	u, v := float(c.x).Sub(literal(l.CentreX)).Mul(literal(1/l.FocalX)), float(c.y).Sub(literal(l.CentreY)).Mul(literal(1/l.FocalY))
	r2 := u.Mul(u).Add(v.Mul(v))
	// Both tangential terms have a part that scales the radius, and one that does not.
	gain := r2.Mul(literal(l.K3)).Add(literal(l.K2)).Mul(r2).Add(literal(l.K1)).Mul(r2).
		Add(u.Mul(literal(2*l.P2)), v.Mul(literal(2*l.P1)).AddK(1))
	bent := func(t number, p, focal, centre float64) number {
		return t.Mul(gain).Add(r2.Mul(literal(p))).Mul(literal(focal)).Add(literal(centre))
	}
	return result(c, "undistorted", sample(c, src, bent(u, l.P2, l.FocalX, l.CentreX), bent(v, l.P1, l.FocalY, l.CentreY)))
}

// Remap is a warp whose value at each point is that of src at the x and y that two grey pictures have there.
// The result has the region of xs, and src's channels.
func Remap[T Pixel](src lux.Source[T], xs, ys lux.Source[float32], options ...Option) *lux.Func[T] {
	c, src := begin("Remap", src, options...)
	xs, ys = picture(c, "xs", xs), picture(c, "ys", ys)
	if !c.check(xs.Rank() == 2 && ys.Rank() == 2, "xs and ys must have 2 dimensions") {
		return failed[T](c)
	}
	c.requireRegion("ys", ys, "xs's", xs)
	value := sample(c, src, xs.At(c.x, c.y), ys.At(c.x, c.y))
	return spanning(c, "remapped", value, []coord{xs.Min(0), xs.Min(1)}, []coord{xs.Extent(0), xs.Extent(1)})
}

func literal(k float64) number { return lux.F(float32(k)) }

// sample is src at any place, by the call's options. The centres of pixels are at whole numbers.
func sample[T Pixel](c *call, src lux.Source[T], x, y number) lux.Expr[T] {
	how, border := interpolation(c, Cubic, "Nearest, Linear or Cubic"), option(c, RepeatEdge)
	c.check(border != NoBorder, "a warp needs a border, as it may read anywhere")
	if !c.ok() {
		return lux.K(*new(T))
	}
	across, down := placeIn(src, 0, x, how), placeIn(src, 1, y, how)
	edge := extend(src, border)
	inside := blend(how, across, down, func(i, j int32) lux.Expr[T] { return src.At(c.at(across.inner(i), down.inner(j))...) })
	left, top := across.near(border), down.near(border)
	outside := blend(how, across, down, func(i, j int32) lux.Expr[T] { return edge.At(c.at(left.AddK(i), top.AddK(j))...) })
	if border.kind == constant {
		outside = lux.If(across.touches().And(down.touches()), outside, rounded[T](lux.F(border.value)))
	}
	return lux.If(across.fits().And(down.fits()), inside, outside)
}

// A place is the pixels along one dimension that make a sample.
type place struct {
	first index
	count int32
	// fraction is how far the sample is past the last pixel before it.
	fraction    number
	min, extent index
}

func placeIn(src lux.Shaped, dim int, at number, how Interpolation) place {
	at = lux.ClampK(at, -maxSide, maxSide) // which also sends NaN outside
	p := place{first: lux.Cast[int32](lux.Round(at)), count: 1, min: src.Min(dim), extent: src.Extent(dim)}
	if how != Nearest {
		p.first, p.count, p.fraction = lux.Cast[int32](lux.Floor(at)).SubK(how.lobes()-1), 2*how.lobes(), at.Sub(lux.Floor(at))
	}
	return p
}

// inner is the coordinate of a pixel if all of them fit. One clamp serves all, so that they are fetched together.
func (p place) inner(i int32) index {
	return p.start().Add(lux.Min(lux.I(i), p.extent.SubK(1)))
}

func (p place) start() index {
	return lux.Clamp(p.first, p.min, p.min.Add(lux.Max(p.extent.SubK(p.count), lux.I(0))))
}

// near is a first pixel close to the picture, from which a border has the same values.
func (p place) near(b Border) index {
	period := map[borderKind]index{wrap: p.extent, mirror: p.extent.MulK(2), mirrorInterior: lux.Max(p.extent.SubK(1), lux.I(1)).MulK(2)}
	if n, repeats := period[b.kind]; repeats {
		return p.min.Add(p.first.Sub(p.min).Mod(n))
	}
	return lux.Clamp(p.first, p.min.SubK(p.count), p.min.Add(p.extent))
}

func (p place) fits() lux.Expr[bool] { return p.start().Eq(p.first).And(p.extent.GeK(p.count)) }

func (p place) touches() lux.Expr[bool] {
	return p.first.AddK(p.count).Gt(p.min).And(p.first.Lt(p.min.Add(p.extent)))
}

func blend[T Pixel](how Interpolation, across, down place, pixel func(i, j int32) lux.Expr[T]) lux.Expr[T] {
	if how == Nearest {
		return pixel(0, 0)
	}
	var rows []number
	for j := range down.count {
		var row []number
		for i := range across.count {
			row = append(row, float(pixel(i, j)))
		}
		rows = append(rows, how.between(row, across.fraction))
	}
	return rounded[T](how.between(rows, down.fraction))
}
