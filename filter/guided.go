package filter

import (
	"math"

	"github.com/lux/lux"
)

// Guided smooths src but keeps the edges of guide, by the filter of He, Sun and Tang. The guide may be
// src itself. It has src's region, and is grey or has a channel for each of src's. Epsilon, which is
// above 0, is the variance below which a window is smoothed: 100 suits bytes, and 0.01 values up to 1.
// It takes a [Border].
func Guided[T, G Pixel, C Count, A Amount](src lux.Source[T], guide lux.Source[G], radius C, epsilon A, options ...Option) *lux.Func[T] {
	c, src := begin("Guided", src, options...)
	guide = matching(c, "the guide", guide)
	r, border := within(c, "the radius", countOf(radius), 0, maxRadius), option(c, RepeatEdge)
	damping := within(c, "epsilon", amountOf(epsilon), 1e-30, math.MaxFloat32)
	if !c.ok() {
		return failed[T](c)
	}
	// A constant border is that of the pictures, from which all else follows.
	if border.kind == constant {
		src, guide, border = extend(src, border), extend(guide, border), NoBorder
	}
	mean := func(of *call, name string, v number) number {
		terms := define(of, name+"_terms", v)
		if border.kind != noBorder {
			terms.SizedLike(of.src)
		}
		return define(of, name, boxMean(of, name, terms, r, border)).At(of.here()...)
	}
	grey := &call{src: guide, x: c.x, y: c.y, vars: c.vars[:guide.Rank()]}
	g, v := float(guide.At(grey.here()...)), float(src.At(c.here()...))

	// Each window fits the line a·g + b, and a pixel takes the mean of the lines that cover it.
	meanG := mean(grey, "guide_mean", g)
	variance := mean(grey, "guide_square", g.Mul(g)).Sub(meanG.Mul(meanG))
	meanV, covariance := meanG, variance
	if any(src) != any(guide) {
		meanV = mean(c, "guided_mean", v)
		covariance = mean(c, "guided_product", g.Mul(v)).Sub(meanG.Mul(meanV))
	}
	// Rounding can take a flat window's variance below 0.
	a := define(c, "guided_slope", covariance.Div(lux.Abs(variance).Add(damping))).At(c.here()...)
	b := meanV.Sub(a.Mul(meanG))
	return result(c, "guided", rounded[T](mean(c, "guided_a", a).Mul(g).Add(mean(c, "guided_b", b))))
}
