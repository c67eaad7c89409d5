package lux_test

import (
	"math"
	"slices"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/schedule"
)

func TestReductionsOfAnyLength(t *testing.T) {
	for _, n := range []lux.Param[int32]{lux.NewParam[int32]("any", 0), lux.NewParam[int32]("few", 0).Within(-5, 100)} {
		r := lux.Range("r", lux.I(2), n)
		v := line.At(x.Add(r)).OrK(1)
		folds := []*lux.Func[int32]{}
		for _, e := range []lux.Expr[int32]{lux.Sum(v, r), lux.Product(v, r), lux.Minimum(v, r), lux.Maximum(v, r)} {
			folds = append(folds, lux.Define("fold", lux.Vars{x}, e))
		}
		t.Run(n.String(), func(t *testing.T) {
			each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
				p := compile(t, opts, folds[0], folds[1], folds[2], folds[3])
				for _, length := range []int{5, 0, -3, 1, 100} {
					args, dsts := []lux.Arg{line.Bind(noisy(blank[int32](120))), n.Bind(int32(length))}, []*buffer.Buffer[int32]{}
					for i, f := range folds {
						dsts = append(dsts, blank[int32](9))
						args = append(args, f.Into(dsts[i]))
					}
					run(t, p, args...)
					for i, dst := range dsts {
						expect(t, dst, func(at ...int) int32 { return foldsOf(at[0]+2, length)[i] })
					}
				}
			})
		})
	}
}

// foldsOf gives the sum, product, minimum and maximum of some odd noise.
func foldsOf(first, n int) [4]int32 {
	f := [4]int32{0, 1, math.MaxInt32, math.MinInt32}
	for i := range n {
		v := noise(first+i) | 1
		f = [4]int32{f[0] + v, f[1] * v, min(f[2], v), max(f[3], v)}
	}
	return f
}

func TestFloatReductionsOfAWholeInput(t *testing.T) {
	in := lux.NewInput[float32]("in", 1)
	r := lux.Range("r", in.Min(0), in.Extent(0))
	v := in.At(r)
	f := lux.Define("f", lux.Vars{x}, lux.Mux(x, lux.Sum(v, r), lux.Minimum(v, r), lux.Maximum(v, r)))
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		p, dst, inf := compile(t, opts, f), blank[float32](3), float32(math.Inf(1))
		for _, n := range []int{0, 1, 1023, 1024, 1025, 5000} {
			src, want := noisy(moved(blank[float32](n), -9)), []float32{0, inf, -inf}
			for _, v := range buffer.Must(src.Values()) {
				want = []float32{want[0] + v, min(want[1], v), max(want[2], v)}
			}
			run(t, p, in.Bind(src), f.Into(dst))
			expectValues(t, dst, want...)
		}
	})
}

func TestNestedReductions(t *testing.T) {
	n := lux.NewParam[int32]("n", 70)
	i, j := lux.Range("i", lux.I(0), n), lux.Range("j", lux.I(1), lux.I(3))
	// The inner sum over i hides the outer i, and the last has no ranges at all.
	rowMax := lux.Maximum(lux.Sum(image.At(i.Add(x), j), i).Add(lux.Sum(j.Add(i), j, i)), j)
	f := lux.Define("f", lux.Vars{x}, rowMax.Add(lux.Sum(i.Add(lux.Sum(i, i)), i), lux.Sum(x)))
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		expect(t, realize(t, opts, f, blank[int32](10), image.Bind(noisy(blank[int32](80, 4)))), func(at ...int) int32 {
			var rows []int32
			for j := 1; j <= 3; j++ {
				rows = append(rows, sumOf(at[0], 70, func(i int) int32 { return noise(i, j) }))
			}
			const triangle = 69 * 70 / 2
			return slices.Max(rows) + (6*70 + 3*triangle) + 71*triangle + int32(at[0])
		})
	})
}

func TestASumCanBeScheduled(t *testing.T) {
	t.Run("int32", scheduledProduct[int32])
	t.Run("float32", scheduledProduct[float32])
}

func scheduledProduct[T lux.Number](t *testing.T) {
	a := lux.NewInput[T]("a", 2)
	k := lux.Range("k", lux.I(0), a.Extent(0))
	sum := lux.Sum(a.At(k, x).Mul(a.At(k, y)), k)
	out := lux.Define("out", lux.Vars{x, y}, sum)
	partial, step := lux.Reduction(sum)
	s := schedule.New()
	s.Func(out).GPUTile(x, y, xi, yi, 8, 4)
	s.Func(partial).ComputeAt(out, x).GPUThreads(x, y)
	s.Update(step).GPUThreads(x, y).Unroll(k, 2)
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		opts.Schedule = s
		expect(t, realize(t, opts, out, blank[T](13, 11), a.Bind(noisy(blank[T](75, 13)))), func(at ...int) T {
			return T(sumOf(0, 75, func(k int) int32 { return noise(k, at[0]) * noise(k, at[1]) }))
		})
	})
}

func TestASumsUpdateCanBeNarrowedOrFollowed(t *testing.T) {
	r := lux.Range("r", lux.I(0), lux.I(5))
	narrowed, followed := lux.Sum(r.Add(x), r), lux.Sum(r.Add(x), r)
	_, step := lux.Reduction(narrowed)
	step.Where(r.ModK(2).EqK(1))
	partial, _ := lux.Reduction(followed)
	lux.Update("scale", nil, partial.Cell(x).Set(partial.At(x).MulK(100)))
	f := lux.Define("f", lux.Vars{x}, narrowed.Add(followed))
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		expectValues(t, realize(t, opts, f, blank[int32](2)), 1004, 1506)
	})
}

// Added one by one, a float32 total of ones stops at 2²⁴.
func TestALongFloatSumDoesNotStall(t *testing.T) {
	w, h := lux.NewParam[int32]("w", 0), lux.NewParam[int32]("h", 0)
	one := lux.NewParam[float32]("one", 1)
	rx, ry := lux.Range("rx", lux.I(0), w), lux.Range("ry", lux.I(0), h)
	f := lux.Define("f", nil, lux.Sum(lux.Select(rx.Add(ry).GeK(0), one, lux.F(0)), rx, ry))
	each(t, luxtest.Compiled, func(t *testing.T, opts lux.Options) {
		p, dst := compile(t, opts, f), blank[float32]()
		for _, size := range [][2]int32{{20_500_000, 1}, {4100, 5000}} {
			run(t, p, f.Into(dst), w.Bind(size[0]), h.Bind(size[1]))
			expectValues(t, dst, 20_500_000)
		}
	})
}

func TestAnEmptyRangeNeedsNoInput(t *testing.T) {
	n := lux.NewParam[int32]("n", 0)
	r := lux.Range("r", lux.I(-7), n)
	f := lux.Define("f", lux.Vars{x}, lux.Sum(image.At(r, x), r).AddK(1))
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		expectValues(t, realize(t, opts, f, blank[int32](2), image.Bind(blank[int32](0, 0))), 1, 1)
	})
}
