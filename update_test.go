package lux_test

import (
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/internal/luxtest"
)

func TestScans(t *testing.T) {
	copyOf := func(name string) *lux.Func[int32] { return lux.Define(name, lux.Vars{x, y}, image.At(x, y)) }
	right, up := copyOf("right"), copyOf("up")
	rx, ry := lux.Range("rx", lux.I(1), image.Extent(0).SubK(1)), lux.Range("ry", lux.I(0), image.Extent(1).SubK(1))
	lux.Update("rightwards", lux.Over{rx}, right.Cell(rx, y).Add(right.At(rx.SubK(1), y)))
	lux.Update("upwards", lux.Over{ry.Reversed()}, up.Cell(x, ry).Add(up.At(x, ry.AddK(1))))
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		p := compile(t, opts, right, up)
		// Each output is the whole scan, then a part of it, then a scan of no steps.
		for _, size := range [][4]int{{37, 21, 37, 21}, {37, 21, 5, 4}, {1, 1, 1, 1}} {
			a, b := blank[int32](size[2:]...), blank[int32](size[2:]...)
			run(t, p, image.Bind(noisy(blank[int32](size[:2]...))), right.Into(a), up.Into(b))
			expect(t, a, func(at ...int) int32 { return sumOf(0, at[0]+1, func(i int) int32 { return noise(i, at[1]) }) })
			expect(t, b, func(at ...int) int32 {
				return sumOf(at[1], size[1]-at[1], func(j int) int32 { return noise(at[0], j) })
			})
		}
	})
}

func TestRangesRunInnermostFirst(t *testing.T) {
	a, b := lux.Range("a", lux.I(1), lux.I(2)), lux.Range("b", lux.I(0), lux.I(3))
	f := lux.Define("f", nil, lux.I(0))
	lux.Update("digits", lux.Over{a, b.Reversed()}, f.Cell().Set(f.At().MulK(10).Add(b.MulK(2), a)))
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		expectValues(t, realize(t, opts, f, blank[int32]()), 563412)
	})
}

func TestWhere(t *testing.T) {
	r := lux.Range("r", line.Min(0), line.Extent(0))
	hist := lux.Define("hist", lux.Vars{x}, lux.I(0))
	lux.Update("count", lux.Over{r}, hist.Cell(line.At(r).ModK(8)).Add(lux.I(1))).Where(line.At(r).GtK(100)).Where(r.ModK(3).NeK(0))
	want := make([]int32, 8)
	for i := range 500 {
		if noise(i) > 100 && i%3 != 0 {
			want[noise(i)%8]++
		}
	}
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		expectValues(t, realize(t, opts, hist, blank[int32](8), line.Bind(noisy(blank[int32](500)))), want...)
	})
}

func TestReadsComeBeforeWrites(t *testing.T) {
	a, b := lux.Define("a", lux.Vars{x}, x), lux.Define("b", lux.Vars{x}, x.AddK(10))
	r := lux.Range("r", lux.I(0), lux.I(2))
	lux.Update("swap", nil, a.Cell(x).Set(b.At(x)), b.Cell(x).Set(a.At(x)))
	lux.Update("reverse", lux.Over{r}, a.Cell(r).Set(a.At(lux.I(3).Sub(r))), a.Cell(lux.I(3).Sub(r)).Set(a.At(r)))
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		first, second := blank[int32](5), blank[int32](3)
		run(t, compile(t, opts, a, b), a.Into(first), b.Into(second))
		expectValues(t, first, 13, 12, 11, 10, 14)
		expectValues(t, second, 0, 1, 2)
		expectValues(t, realize(t, opts, b, blank[int32](2)), 0, 1)
	})
}

func TestAScatterToTwoFuncsFindsEachCellAnew(t *testing.T) {
	r := lux.Range("r", lux.I(0), lux.I(20))
	count, sum := lux.Define("count", lux.Vars{x}, lux.I(0)), lux.Define("sum", lux.Vars{x}, lux.I(0))
	// The clamp makes the first iteration a copy of the body with no loop around it.
	bin := lux.RepeatEdge(line).At(r.SubK(1)).ModK(4)
	lux.Update("scatter", lux.Over{r}, count.Cell(bin).Add(lux.I(1)), sum.Cell(bin).Add(r))
	out := lux.Define("out", lux.Vars{x}, count.At(x.SubK(1)).Add(sum.At(x).MulK(100)))
	want := make([]int32, 5)
	for i := range 20 {
		at := noise(max(i-1, 0)) % 4
		want[at+1]++
		want[at] += 100 * int32(i)
	}
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		expectValues(t, realize(t, opts, out, blank[int32](5), line.Bind(noisy(blank[int32](20)))), want...)
	})
}

func TestArgmin(t *testing.T) {
	least, where := lux.Define("least", lux.Vars{y}, lux.I(256)), lux.Define("where", lux.Vars{y}, lux.K[uint8](0))
	r := lux.Range("r", lux.I(0), image.Extent(0))
	lux.Update("search", lux.Over{r}, least.Cell(y).Set(image.At(r, y)), where.Cell(y).Set(lux.Cast[uint8](r))).Where(image.At(r, y).Lt(least.At(y)))
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		expect(t, realize(t, opts, where, blank[uint8](70), image.Bind(noisy(blank[int32](200, 70)))), func(at ...int) uint8 {
			best := 0
			for i := range 200 {
				if noise(i, at[0]) < noise(best, at[0]) {
					best = i
				}
			}
			return uint8(best)
		})
	})
}

func TestReadersSeeTheFinalValue(t *testing.T) {
	f := lux.Define("f", lux.Vars{x}, x)
	reader := lux.Define("reader", lux.Vars{x}, f.At(x).AddK(100))
	lux.Update("patch", nil, f.Cell(lux.I(1)).Set(lux.I(7)))
	lux.Update("outside", nil, f.Cell(lux.I(50)).Set(f.At(lux.I(-50))))
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		expectValues(t, realize(t, opts, reader, blank[int32](3)), 100, 107, 102)
	})
}
