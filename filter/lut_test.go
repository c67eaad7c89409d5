package filter_test

import (
	"slices"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/filter"
	"github.com/lux/lux/internal/luxtest"
)

func TestLUT(t *testing.T) {
	var entries []uint8
	for i := range 256 {
		entries = append(entries, uint8(i*i/7))
	}
	for _, n := range []int{256, 100} {
		matches(t, func(in lux.Source[uint8]) *lux.Func[uint8] {
			return filter.LUT(in, lux.NewTable("table", entries[:n]...))
		}, func(g grid) grid {
			return g.like(func(x, y, c int) float64 { return float64(entries[min(int(g.at(x, y, c)), n-1)]) })
		}, 0, luxtest.CPU)
	}
	i, c := lux.NewVar("i"), lux.NewVar("c")
	each := lux.Define("table", lux.Vars{i, c}, lux.Cast[float32](i.Mul(c))).Spanning([]lux.Value[int32]{lux.I(1), lux.I(2)}, []lux.Value[int32]{lux.I(256), lux.I(3)})
	matches(t, func(in lux.Source[uint8]) *lux.Func[float32] { return filter.LUT(in, each) }, func(g grid) grid {
		return g.like(func(x, y, c int) float64 { return (g.at(x, y, c) + 1) * float64(c+2) })
	}, 0)
	refused(t, filter.LUT[uint8, uint8](lux.NewInput[uint8]("in", 2), nil), "the table is nil")
}

func TestCurve(t *testing.T) {
	matches(t, func(in lux.Source[uint16]) *lux.Func[uint16] {
		return filter.Curve(in, lux.NewTable[float32]("knots", 0, 0.75, 1))
	}, func(g grid) grid {
		return g.like(func(x, y, c int) float64 { return min(1.5*g.at(x, y, c), 0.5*(g.at(x, y, c)+65535)) })
	}, 0.51)
	matches(t, func(in lux.Source[float32]) *lux.Func[float32] {
		return filter.Curve(in, lux.NewTable[float32]("knot", 0.5))
	}, func(g grid) grid {
		return g.like(func(_, _, _ int) float64 { return 0.5 })
	}, 0)
}

func TestLUT3D(t *testing.T) {
	sides := [3]int{5, 4, 2}
	entry := func(c int, at [3]int) float64 { return float64((7*c+at[0]*at[0]+3*at[1]*at[0]+5*at[2])%11) / 10 }
	c, r, g, b := lux.NewVar("c"), lux.NewVar("r"), lux.NewVar("g"), lux.NewVar("b")
	cube := lux.Define("cube", lux.Vars{c, r, g, b}, lux.Cast[float32](c.MulK(7).Add(r.Mul(r), g.Mul(r).MulK(3), b.MulK(5)).ModK(11)).DivK(10)).
		Sized(lux.I(3), lux.I(5), lux.I(4), lux.I(2))
	recolours(t, func(in lux.Source[uint8]) *lux.Func[uint8] { return filter.LUT3D(in, cube) }, func(p []float64) (graded [3]float64) {
		var at [3]int
		var left [3]float64
		for i, side := range sides {
			place := p[i] / 255 * float64(side-1)
			at[i] = min(int(place), side-2)
			left[i] = place - float64(at[i])
		}
		for before := 1.0; before > 0; {
			share := slices.Max(left[:])
			for c := range graded {
				graded[c] += 255 * (before - share) * entry(c, at)
			}
			next := slices.Index(left[:], share)
			at[next], left[next], before = at[next]+1, 0, share
		}
		return graded
	}, 0.501, luxtest.CPU)
	refused(t, filter.LUT3D(lux.NewInput[uint8]("in", 3), lux.NewTable[float32]("flat", 1)), "the table has 1 dimensions")
}
