package lux_test

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/schedule"
)

// bounce reflects i into 0…n-1, about points that lie the given half-steps beyond its ends.
func bounce(i, n, beyond int) int {
	for n > 1 && (i < 0 || i >= n) {
		if i < 0 {
			i = -beyond - i
		} else {
			i = 2*(n-1) + beyond - i
		}
	}
	return clamp(i, 0, n-1)
}

// conditions gives, with each boundary condition of image, the index that it reads among n.
var conditions = []struct {
	f     *lux.Func[int32]
	index func(i, n int) int // outside 0…n-1 for the constant
}{
	{lux.RepeatEdge(image), func(i, n int) int { return clamp(i, 0, n-1) }},
	{lux.Constant(image, lux.I(-1)), func(i, _ int) int { return i }},
	{lux.Wrap(image), func(i, n int) int { return (i%n + n) % n }},
	{lux.Mirror(image), func(i, n int) int { return bounce(i%(2*n), n, 1) }},
	{lux.MirrorInterior(image), func(i, n int) int { return bounce(i%max(2*n-2, 1), n, 0) }},
}

// extended is the value of a condition for a noisy source.
func extended(src *buffer.Buffer[int32], index func(i, n int) int, at ...int) int32 {
	at = slices.Clone(at)
	for d, dim := range src.Dims() {
		at[d] = dim.Min + index(at[d]-dim.Min, dim.Extent)
	}
	if !src.Contains(at...) {
		return -1
	}
	return noise(at...)
}

func TestBoundaryConditions(t *testing.T) {
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		for _, c := range conditions {
			p := compile(t, opts, c.f)
			for _, size := range [][2]int{{1, 1}, {7, 2}, {2, 5}} {
				src, dst := noisy(moved(blank[int32](size[:]...), 3, -2)), moved(blank[int32](47, 25), -20, -13)
				run(t, p, image.Bind(src), c.f.Into(dst))
				expect(t, dst, func(at ...int) int32 { return extended(src, c.index, at...) })
			}
		}
	})
}

func TestBoundaryConditionsTakeAnyCoordinateFromData(t *testing.T) {
	places := []int32{math.MinInt32, -1e9, -20, -1, 0, 2, 3, 4, 9, 10, 11, 17, 1e9 + 1, math.MaxInt32}
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		for _, c := range conditions {
			f := lux.Define("f", lux.Vars{x, y}, c.f.At(line.At(x), lux.Cast[int32](lux.Cast[float32](line.At(y)).DivK(2))))
			opts.Dynamic = true
			p := compile(t, opts, f)
			for _, w := range []int{7, 1} {
				src, dst := noisy(moved(blank[int32](w, 3), 3, -2)), moved(blank[int32](len(places), 11), 0, 1)
				run(t, p, image.Bind(src), line.Bind(buffer.Must(buffer.Wrap(places))), f.Into(dst))
				expect(t, dst, func(at ...int) int32 { return extended(src, c.index, int(places[at[0]]), int(places[at[1]])/2) })
			}
		}
	})
}

func TestBoundaryOfASizedFunc(t *testing.T) {
	n := lux.NewParam[int32]("n", 3)
	f := lux.Mirror(lux.Define("f", lux.Vars{x}, x.MulK(10)).Spanning([]lux.Value[int32]{lux.I(1)}, []lux.Value[int32]{n}))
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		p, dst := compile(t, opts, f), blank[int32](6)
		run(t, p, f.Into(dst))
		expectValues(t, dst, 10, 10, 20, 30, 30, 20)
		run(t, p, f.Into(dst), n.Bind(1))
		expectValues(t, dst, 10, 10, 10, 10, 10, 10)
	})
}

func TestTablesAndParamArrays(t *testing.T) {
	values := []int16{-300, 7, 32767, -32768, 0}
	table, flags := lux.NewTable("table", values...), lux.NewTable("flags", true, false, true)
	scale := lux.NewParamArray[int32]("scale", 1, 2, 3)
	entry := lux.Cast[int32](table.At(line.At(x).ModK(5))).Mul(scale.At(x.SubK(2)))
	f := lux.Define("f", lux.Vars{x}, lux.Select(flags.At(x.ModK(3)), entry, entry.Neg()))
	want := func(scale ...int32) func(...int) int32 {
		return func(at ...int) int32 {
			return int32(values[noise(at...)%5]) * scale[clamp(at[0]-2, 0, 2)] * []int32{1, -1, 1}[at[0]%3]
		}
	}
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		p, src, dst := compile(t, opts, f), line.Bind(noisy(blank[int32](50))), blank[int32](50)
		run(t, p, src, f.Into(dst), scale.Bind(-4, 5, 6))
		expect(t, dst, want(-4, 5, 6))
		run(t, p, src, f.Into(dst))
		expect(t, dst, want(1, 2, 3))
	})
}

func TestCoordinatesFromData(t *testing.T) {
	bytes := lux.NewInput[uint8]("bytes", 1)
	curve := lux.Define("curve", lux.Vars{x}, x.Mul(x))
	byType, byClamp := curve.At(lux.Cast[int32](bytes.At(x))), line.At(lux.ClampK(line.At(x), 3, 30))
	f := lux.Define("f", lux.Vars{x}, byType.Add(byClamp))
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		dst := realize(t, opts, f, blank[int32](99), bytes.Bind(noisy(blank[uint8](99))), line.Bind(noisy(blank[int32](99))))
		expect(t, dst, func(at ...int) int32 { v := noise(at...); return v*v + noise(clamp(int(v), 3, 30)) })
	})
}

func TestCoordinatesFromFloats(t *testing.T) {
	scale := lux.NewParam[float32]("scale", 1)
	f := lux.Define("f", lux.Vars{x}, line.At(lux.Cast[int32](lux.Floor(lux.Cast[float32](x).Mul(scale)))))
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		p, src, dst := compile(t, opts, f), line.Bind(noisy(moved(blank[int32](149), -49))), blank[int32](50)
		for _, quarters := range []int{1, 3, 8, -4, 0} {
			run(t, p, src, f.Into(dst), scale.Bind(float32(quarters)/4))
			expect(t, dst, func(at ...int) int32 { return noise(at[0] * quarters >> 2) })
		}
		expectArgError(t, p.Run(t.Context(), src, f.Into(dst), scale.Bind(3)), "line", "[0..147] is needed")
	})
}

func TestAPartNeedsNoMoreThanTheWhole(t *testing.T) {
	// Each is known to be small over the whole output, but not over a tile that runs past its end.
	back := lux.I(20).Sub(x)
	for name, at := range map[string]lux.Expr[int32]{"mask": back.AndK(4095), "cast": lux.Cast[int32](lux.Cast[uint16](back))} {
		f := lux.Define("f", lux.Vars{x}, x.MulK(3))
		out, s := lux.Define("out", lux.Vars{x}, f.At(at)), schedule.New()
		s.Func(out).GPUSplit(x, xi, 8)
		s.Func(f).ComputeAt(out, xi)
		t.Run(name, func(t *testing.T) {
			each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
				opts.Schedule = s
				expect(t, realize(t, opts, out, blank[int32](21)), func(at ...int) int32 { return int32(60 - 3*at[0]) })
			})
		})
	}
}

func TestKnownSizesNarrowARegionOnEveryTarget(t *testing.T) {
	out := over(line.At(lux.I(20).Sub(x).AndK(4095)))
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		dst := realize(t, opts, out, blank[int32](21), line.Bind(noisy(blank[int32](21))))
		expect(t, dst, func(at ...int) int32 { return noise(20 - at[0]) })
	})
}

func TestOutputsOfDifferentSizesThatReadEachOther(t *testing.T) {
	first := lux.Define("first", lux.Vars{x}, line.At(x).MulK(2))
	second := lux.Define("second", lux.Vars{x, y}, first.At(x.Add(y)).AddK(1))
	odd := lux.Define("odd", lux.Vars{x}, x.ModK(2).EqK(1))
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		p, src := compile(t, opts, second, first, odd), line.Bind(noisy(blank[int32](60)))
		// The reader needs all of first's buffer, then more, then less.
		for _, n := range []int{22, 5, 60} {
			a, b, c := blank[int32](n), blank[int32](20, 3), blank[bool](3)
			run(t, p, src, first.Into(a), second.Into(b), odd.Into(c))
			expect(t, a, func(at ...int) int32 { return 2 * noise(at...) })
			expect(t, b, func(at ...int) int32 { return 2*noise(at[0]+at[1]) + 1 })
			expectValues(t, c, false, true, false)
		}
	})
}

func TestAFilterUsedTwice(t *testing.T) {
	filter := func(src lux.Source[int32]) *lux.Func[int32] {
		x, edge := lux.NewVar("x"), lux.RepeatEdge(src)
		return lux.Define("f", lux.Vars{x}, edge.At(x.SubK(1)).Add(edge.At(x))).SizedLike(src)
	}
	f := filter(filter(line))
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		expectValues(t, realize(t, opts, f, blank[int32](4), line.Bind(buffer.Must(buffer.Wrap([]int32{1, 10, 100, 1000})))), 4, 13, 121, 1210)
	})
}

func TestCompileTakesASnapshot(t *testing.T) {
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		values, r := []int32{1, 2, 3}, lux.Range("r", lux.I(0), lux.I(3))
		table := lux.NewTable("table", values...)
		inner := lux.Define("inner", lux.Vars{x}, lux.Sum(table.At(r), r).Add(x))
		f := lux.Define("f", lux.Vars{x}, inner.At(x)).Sized(lux.I(3))
		step := lux.Update("twice", lux.Over{r}, f.Cell(r).Add(f.At(r)))
		opts.Schedule = schedule.New()
		p := compile(t, opts, f)

		clear(values)
		step.Where(lux.K(false))
		lux.Update("later", nil, inner.Cell(x).Set(lux.I(0)), f.Cell(x).Set(lux.I(0)))
		f.Sized(lux.I(1))
		opts.Schedule.Func(f).Split(y, y, yi, 0)

		dst := buffer.Must(buffer.As[int32](buffer.Must(p.NewOutputs())[0]))
		run(t, p, f.Into(dst))
		expectValues(t, dst, 12, 14, 16)
	})
}

func TestOddNames(t *testing.T) {
	names := []string{"100%d %s %", "\"quoted\" \\ 'too'", "two\nlines;\x00\xff", "", "höhe 高"}
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		for _, name := range names {
			v, in, k := lux.NewVar(name), lux.NewInput[int32](name, 1), lux.NewParam[int32](name, 1)
			r := lux.Range(name, lux.I(0), k)
			f := lux.Define(name, lux.Vars{v}, lux.Sum(in.At(v.Add(r)), r).Add(in.At(v.MulK(2).ModK(2))))
			p, src, dst := compile(t, opts, f), in.Bind(noisy(blank[int32](4))), blank[int32](4)
			run(t, p, src, f.Into(dst))
			expect(t, dst, func(at ...int) int32 { return noise(at...) + noise(0) })
			expectArgError(t, p.Run(t.Context(), src, f.Into(dst), k.Bind(2)), cmp.Or(name, "an input"), "[0..4] is needed")
			expectError(t, p.Run(t.Context(), src, f.Into(moved(dst, 1e9))), name+" computes coordinates from 0 to 2000000006")
		}
	})
}

func TestRanksZeroAndFive(t *testing.T) {
	one, five := lux.NewInput[uint8]("one", 0), lux.NewInput[uint8]("five", 5)
	scalar := lux.Define("scalar", nil, lux.RepeatEdge(one).At().AddK(1))
	f := lux.Define("f", lux.Vars{x, y, z, xi, yi}, five.At(yi, xi, z, y, x).Add(scalar.At()))
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		a, b := blank[uint8](), blank[uint8](19, 2, 3, 5, 4)
		run(t, compile(t, opts, scalar, f), one.Bind(buffer.Scalar[uint8](6)), five.Bind(noisy(blank[uint8](4, 5, 3, 2, 19))), scalar.Into(a), f.Into(b))
		expectValues(t, a, 7)
		expect(t, b, func(at ...int) uint8 { return uint8(noise(at[4], at[3], at[2], at[1], at[0]) + 7) })
	})
}

func TestEmptyOutputsNeedNothing(t *testing.T) {
	_, out := blur()
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		p := compile(t, opts, out)
		for _, size := range [][]int{{0, 0}, {0, 5}, {5, 0}} {
			run(t, p, image.Bind(blank[int32](size...)), out.Into(blank[int32](size...)))
			run(t, p, image.Bind(blank[int32](3, 3)), out.Into(blank[int32](size...)))
		}
		if stats := p.Stats(); stats.Compiles != 0 || stats.Dispatches != 0 || stats.Runs != 6 {
			t.Errorf("the stats are %+v, want 6 runs and no work", stats)
		}
		expectArgError(t, p.Run(t.Context(), image.Bind(blank[int32](0, 3)), out.Into(blank[int32](3, 3))), "image", "too small")
	})
}

func TestOneEmptyOutputAmongOthers(t *testing.T) {
	a, b := lux.Define("a", lux.Vars{x}, line.At(x)), lux.Define("b", lux.Vars{x}, line.At(x).Add(line.At(x.AddK(1))))
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		p, src, dst := compile(t, opts, a, b), line.Bind(noisy(blank[int32](9))), blank[int32](9)
		run(t, p, src, a.Into(dst), b.Into(blank[int32](0)))
		expect(t, dst, noise)
	})
}

func TestFarMinima(t *testing.T) {
	edge := lux.Mirror(image)
	f := lux.Define("f", lux.Vars{x, y}, edge.At(x.AddK(1), y).Add(x).Sub(y))
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		p := compile(t, opts, f)
		for _, mins := range [][]int{{1e9, -1e9}, {-7, 3}, {-1e9, 1e9}} {
			dst := moved(blank[int32](37, 11), mins...)
			run(t, p, image.Bind(noisy(moved(blank[int32](37, 11), mins...))), f.Into(dst))
			expect(t, dst, func(at ...int) int32 { return noise(min(at[0]+1, mins[0]+36), at[1]) + int32(at[0]-at[1]) })
		}
	})
}

func TestAnyStrides(t *testing.T) {
	in := lux.NewInput[uint8]("in", 2)
	f := lux.Define("f", lux.Vars{x, y}, in.At(x, y).Add(in.At(x.AddK(1), y)))
	const w, h, middle = 21, 6, 1000
	memory := buffer.Must(noisy(blank[uint8](2 * middle)).Values())
	view := func(values []uint8, w int, strides [2]int) *buffer.Buffer[uint8] {
		return buffer.Must(buffer.WrapStrided(values, middle, buffer.Dim{Extent: w, Stride: strides[0]}, buffer.Dim{Extent: h, Stride: strides[1]}))
	}
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		p := compile(t, opts, f)
		for _, s := range [][2][2]int{{{-1, 30}, {1, -25}}, {{0, 1}, {-1, -21}}, {{1, 0}, {h, 1}}, {{0, 0}, {-3, 100}}} {
			from, to, got := s[0], s[1], slices.Clone(memory)
			run(t, p, in.Bind(view(memory, w+1, from)), f.Into(view(got, w, to)))
			want := slices.Clone(memory)
			for i := range w * h {
				at := middle + i%w*from[0] + i/w*from[1]
				want[middle+i%w*to[0]+i/w*to[1]] = memory[at] + memory[at+from[0]]
			}
			if !slices.Equal(got, want) {
				t.Errorf("strides %v to %v give wrong values, or change the gaps", from, to)
			}
		}
	})
}
