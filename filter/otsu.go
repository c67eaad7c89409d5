package filter

import (
	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
)

// OtsuLevel is the level that best parts the pixels into dark and bright, by Otsu's method: the lowest that
// gives the two the greatest variance between them. The result has src's dimensions after x and y, so that
// of a grey picture is read as At(). Floats are counted at 256 levels from 0 to 1.
func OtsuLevel[T Pixel](src lux.Source[T]) *lux.Func[float32] {
	c, src := begin("OtsuLevel", src)
	return finish(c, otsuLevel(c, src))
}

func otsuLevel[T Pixel](c *call, src lux.Source[T]) *lux.Func[float32] {
	rx, ry := pixels(src)
	v := src.At(c.at(rx, ry)...)
	if isFloat[T]() {
		// The level lies at the top of its bin.
		best := bestSplit[float32](c, lux.Cast[int32](lux.FromUnit[uint8](float(v))), 0, 255, lux.Over{rx, ry})
		return perChannel(c, "otsu_level", nil, float(best).AddK(0.5).DivK(255))
	}
	least, most := buffer.TypeOf[T]().Limits()
	split := bestSplit[float32]
	if most > 255 {
		split = bestSplit[float64] // as neighbouring levels then differ by less than a float32 shows
	}
	return perChannel(c, "otsu_level", nil, float(split(c, lux.Cast[int32](v), int(least), int(most), lux.Over{rx, ry})))
}

// bestSplit counts the bins, from first to last, of all pixels, and gives the last bin of the dark ones.
func bestSplit[W lux.Float](c *call, bin index, first, last int, over lux.Over) index {
	level := lux.NewVar("level")
	vars := append(lux.Vars{level}, c.vars[2:]...)
	counts := lux.Define("otsu_counts", vars, lux.I(0))
	lux.Update("otsu_count", over, counts.Cell(c.in(bin)...).Add(lux.I(1)))

	l, k := lux.Range("level", whole(first), whole(last-first+1)), lux.Range("level", whole(first), whole(last-first+1))
	dark, moment := lux.Define("otsu_dark", vars, lux.I(0)), lux.Define("otsu_moment", vars, lux.K[W](0))
	n := counts.At(c.in(l)...)
	lux.Update("otsu_sums", lux.Over{l},
		dark.Cell(c.in(l)...).Set(dark.At(c.in(l.SubK(1))...).Add(n)),
		moment.Cell(c.in(l)...).Set(moment.At(c.in(l.SubK(1))...).Add(lux.Cast[W](n).Mul(lux.Cast[W](l)))))

	below, all := dark.At(c.in(k)...), dark.At(c.in(whole(last))...)
	n0, n1 := lux.Cast[W](below), lux.Cast[W](all.Sub(below))
	gap := moment.At(c.in(k)...).Div(n0).Sub(moment.At(c.in(whole(last))...).Sub(moment.At(c.in(k)...)).Div(n1))
	_, best := lux.ArgMax(lux.Select(below.GtK(0).And(below.Lt(all)), n0.Mul(n1, gap, gap), lux.K[W](0)), k)
	return best[0]
}
