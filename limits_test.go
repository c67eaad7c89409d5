package lux_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/schedule"
)

var minimum = []string{luxtest.Minimum}

// pastBinding is a number of int32 that one storage binding of the minimum profile cannot hold.
const pastBinding = 128<<20/4 + 1001

func TestBuffersPastTheBindingRange(t *testing.T) {
	middle := lux.Define("middle", lux.Vars{x}, line.At(lux.I(pastBinding-1).Sub(x)).MulK(3))
	f := over(middle.At(x).Sub(middle.At(x.DivK(2))))
	src := make([]int32, pastBinding)
	for i := range src {
		src[i] = int32(i * 7)
	}
	each(t, onDevice, func(t *testing.T, opts lux.Options) {
		opts.Schedule = schedule.New()
		opts.Schedule.Func(middle).ComputeRoot()
		dst := make([]int32, pastBinding)
		realize(t, opts, f, buffer.Must(buffer.Wrap(dst)), line.Bind(buffer.Must(buffer.Wrap(src))))
		for i, got := range dst {
			if want := 3 * (src[pastBinding-1-i] - src[pastBinding-1-i/2]); got != want {
				t.Fatalf("element %d is %d, want %d", i, got, want)
			}
		}
	})
}

func TestGridsPastTheWorkgroupLimit(t *testing.T) {
	f := lux.Define("f", lux.Vars{x, y, z}, x.Add(y.MulK(3), z.MulK(5)))
	each(t, minimum, func(t *testing.T, opts lux.Options) {
		opts.Schedule = schedule.New()
		opts.Schedule.Func(f).GPUBlocks(x, y, z)
		p := compile(t, opts, f)
		for _, size := range [][]int{{70000, 2, 1}, {2, 70000, 1}, {1, 2, 131071}} {
			dst, before := blank[int32](size...), p.Stats().Dispatches
			run(t, p, f.Into(dst))
			expect(t, dst, func(at ...int) int32 { return int32(at[0] + 3*at[1] + 5*at[2]) })
			if p.Stats().Dispatches-before < 2 {
				t.Errorf("a grid of %v took one dispatch", size)
			}
		}
	})
}

func TestSerialHistogramOfAMegapixel(t *testing.T) {
	in := lux.NewInput[uint8]("in", 2)
	rx, ry := lux.Range("rx", in.Min(0), in.Extent(0)), lux.Range("ry", in.Min(1), in.Extent(1))
	hist := over(lux.I(0))
	bin := lux.Cast[int32](in.At(rx, ry))
	// This is no plain count, so that the order of the pixels shows.
	lux.Update("count", lux.Over{rx, ry}, hist.Cell(bin).Set(hist.At(bin).MulK(3).Add(rx, ry)))
	each(t, onDevice, func(t *testing.T, opts lux.Options) {
		p := compile(t, opts, hist)
		for _, size := range [][]int{{1024, 1024}, {150000, 3}} {
			dst, want := blank[int32](256), make([]int32, 256)
			for i := range size[0] * size[1] {
				bin := &want[noise(i%size[0], i/size[0])]
				*bin = *bin*3 + int32(i%size[0]+i/size[0])
			}
			run(t, p, in.Bind(noisy(blank[uint8](size...))), hist.Into(dst))
			expectValues(t, dst, want...)
		}
	})
}

func TestLongScans(t *testing.T) {
	const n = 200_000
	r := lux.Range("r", lux.I(0), lux.I(n-1))
	f := lux.Define("f", lux.Vars{x, y}, x.Add(y))
	lux.Update("forwards", lux.Over{r}, f.Cell(r.AddK(1), y).Add(f.At(r, y)))
	lux.Update("backwards", lux.Over{r.Reversed()}, f.Cell(r, y).Add(f.At(r.AddK(1), y)))
	var want []int32
	for j := range int32(3) {
		row := []int32{j}
		for i := range int32(n - 1) {
			row = append(row, row[i]+i+1+j)
		}
		for i := n - 2; i >= 0; i-- {
			row[i] += row[i+1]
		}
		want = append(want, row...)
	}
	each(t, onDevice, func(t *testing.T, opts lux.Options) {
		expectValues(t, realize(t, opts, f, blank[int32](n, 3)), want...)
	})
}

// rowSum adds n values of line, from x on.
func rowSum(n lux.Value[int32]) lux.Expr[int32] {
	r := lux.Range("r", lux.I(0), n)
	return lux.Sum(line.At(x.Add(r)), r)
}

func TestLongSumsUnderTheDefaultSchedule(t *testing.T) {
	many, outer, once := lux.I(0), lux.Range("outer", lux.I(0), lux.I(300)), lux.Range("once", lux.I(0), lux.I(1))
	for range 3 {
		many = many.Add(rowSum(lux.I(4000)))
	}
	updated := over(lux.I(0))
	lux.Update("u", lux.Over{once}, updated.Cell(x).Add(many))
	cases := map[string]struct {
		f        *lux.Func[int32]
		n, times int
	}{
		"constant":         {over(rowSum(lux.I(100_000))), 100_000, 1},
		"by parameter":     {over(rowSum(lux.NewParam[int32]("n", 100_000))), 100_000, 1},
		"nested":           {over(lux.Sum(rowSum(lux.I(300)), outer)), 300, 300},
		"several":          {over(many), 4000, 3},
		"within an update": {updated, 4000, 3},
	}
	each(t, onDevice, func(t *testing.T, opts lux.Options) {
		src := line.Bind(noisy(blank[int32](100_010)))
		for name, c := range cases {
			t.Run(name, func(t *testing.T) {
				expect(t, realize(t, opts, c.f, blank[int32](10), src), func(at ...int) int32 {
					return int32(c.times) * sumOf(at[0], c.n, func(i int) int32 { return noise(i) })
				})
			})
		}
	})
}

func TestALoopThatCannotBeCutIsNeverWrong(t *testing.T) {
	sum := rowSum(lux.I(100_000))
	partial, _ := lux.Reduction(sum)
	f := over(sum)
	each(t, onDevice, func(t *testing.T, opts lux.Options) {
		opts.Schedule = schedule.New()
		opts.Schedule.Func(f).GPUSplit(x, xi, 8)
		opts.Schedule.Func(partial).ComputeAt(f, xi)
		dst := noisy(blank[int32](10))
		err := compile(t, opts, f).Run(t.Context(), line.Bind(noisy(blank[int32](100_010))), f.Into(dst))
		if opts.Device.Capabilities().MaxLoopTrips == 0 {
			check(t, err)
			expect(t, dst, func(at ...int) int32 { return sumOf(at[0], 100_000, func(i int) int32 { return noise(i) }) })
			return
		}
		expectError(t, err, "_test.go:", "each invocation of f would loop about", "compute its long reductions at the root")
		expect(t, dst, noise)
	})
}

func TestMoreThreadsThanTheDeviceHas(t *testing.T) {
	rows, out := blur()
	each(t, onDevice, func(t *testing.T, opts lux.Options) {
		opts.Schedule = schedule.New()
		opts.Schedule.Func(out).GPUTile(x, y, xi, yi, 64, 47)
		opts.Schedule.Func(rows).ComputeAt(out, x).GPUThreads(x, y)
		runBlur(t, compile(t, opts, out), out, 150, 100)
	})
}

func TestTooMuchSharedMemory(t *testing.T) {
	rows, out := blur()
	each(t, minimum, func(t *testing.T, opts lux.Options) {
		opts.Schedule = schedule.New()
		opts.Schedule.Func(out).GPUTile(x, y, xi, yi, 128, 64)
		opts.Schedule.Func(rows).ComputeAt(out, x).GPUThreads(x, y)
		err := compile(t, opts, out).Prepare(image.Bind(blank[int32](300, 300)), out.Into(blank[int32](300, 300)))
		expectError(t, err, "_test.go:", "bytes of shared memory, but the device has 16384; use smaller tiles")
	})
}

func TestSharedRowsWorkAtEverySizeThatFits(t *testing.T) {
	rows, out := blur()
	each(t, minimum, func(t *testing.T, opts lux.Options) {
		opts.Schedule = schedule.New()
		opts.Schedule.Func(out).GPUBlocks(y).GPUThreads(x)
		opts.Schedule.Func(rows).ComputeAt(out, y).GPUThreads(x)
		p := compile(t, opts, out)
		for w := range 14 { // more than a pipeline keeps code for
			runBlur(t, p, out, 20+w, 3)
		}
	})
}

// inputs makes n inputs, bound to noise.
func inputs(n int) (reads []lux.Value[int32], args []lux.Arg) {
	for i := range n {
		in := lux.NewInput[int32](fmt.Sprint("in", i), 1)
		reads, args = append(reads, in.At(x)), append(args, in.Bind(noisy(blank[int32](20))))
	}
	return reads, args
}

func TestAStageMayUseMoreBuffersThanAKernelBinds(t *testing.T) {
	reads, args := inputs(11)
	table := lux.NewTable[int32]("table", 0, 1)
	f := over(table.At(x.ModK(2)).Add(reads...))
	r := lux.Range("r", lux.I(0), lux.I(3))
	summed := over(lux.Sum(r.Add(reads...), r))
	var outputs []lux.Output
	var writes []lux.Write
	for i := range 6 {
		out := over(lux.I(int32(i)))
		outputs, writes = append(outputs, out), append(writes, out.Cell(x).Add(r.Add(reads...)))
	}
	lux.Update("all", lux.Over{r}, writes...)
	each(t, minimum, func(t *testing.T, opts lux.Options) {
		expect(t, realize(t, opts, f, blank[int32](20), args...), func(at ...int) int32 { return 11*noise(at...) + int32(at[0]%2) })
		expect(t, realize(t, opts, summed, blank[int32](20), args...), func(at ...int) int32 { return 33*noise(at...) + 3 })
		all := slices.Clone(args)
		for _, out := range outputs {
			all = append(all, out.Untyped().Bind(blank[int32](20).Untyped()))
		}
		run(t, compile(t, opts, outputs...), all...)
		for i, arg := range all[len(args):] {
			_, dst := arg.Buffer()
			expect(t, buffer.Must(buffer.As[int32](dst)), func(at ...int) int32 { return 33*noise(at...) + 3 + int32(i) })
		}
	})
}

func TestTheDefaultStagesFuncsToSaveBuffers(t *testing.T) {
	reads, args := inputs(9)
	f := over(lux.I(0))
	for pair := range slices.Chunk(reads, 2) {
		f = over(f.At(x).Add(pair...))
	}
	each(t, minimum, func(t *testing.T, opts lux.Options) {
		expect(t, realize(t, opts, f, blank[int32](20), args...), func(at ...int) int32 { return 9 * noise(at...) })
	})
}

// costly is enough work that the default schedule would rather store it than repeat it.
func costly(v lux.Expr[int32], k int32) lux.Expr[int32] {
	for range 15 {
		v = v.Mul(v).AddK(k)
	}
	return v
}

func costlyValue(v, k int32) int32 {
	for range 15 {
		v = v*v + k
	}
	return v
}

func TestTheDefaultInlinesFuncsToSaveBuffers(t *testing.T) {
	sum := lux.I(0)
	for k := range int32(6) {
		g := over(costly(line.At(x), k))
		sum = sum.Add(g.At(x), g.At(x.AddK(1)))
	}
	each(t, minimum, func(t *testing.T, opts lux.Options) {
		expect(t, realize(t, opts, over(sum), blank[int32](20), line.Bind(noisy(blank[int32](21)))), func(at ...int) int32 {
			return sumOf(0, 12, func(i int) int32 { return costlyValue(noise(at[0]+i%2), int32(i/2)) })
		})
	})
}

func TestTheDefaultDoesNotStoreWhatIsReadSparsely(t *testing.T) {
	g := lux.Define("g", lux.Vars{x, y}, costly(x.Add(y), 1))
	f := over(g.At(x, x).Add(g.At(x, x.AddK(1))))
	each(t, luxtest.Compiled, func(t *testing.T, opts lux.Options) {
		expect(t, realize(t, opts, f, blank[int32](50_000)), func(at ...int) int32 {
			return costlyValue(int32(2*at[0]), 1) + costlyValue(int32(2*at[0]+1), 1)
		})
	})
	err := compile(t, evaluator, f).Run(t.Context(), f.Into(blank[int32](50_000)))
	expectError(t, err, "limits_test.go:", "the evaluator stores every Func, and g is needed at 2³¹ points or more")
}

func TestAnIntermediateFarLargerThanTheImageGivesTheSameInBands(t *testing.T) {
	const width, height, depth = 256, 600, 64
	k, dy := lux.Range("k", lux.I(0), lux.I(depth)), lux.Range("dy", lux.I(-4), lux.I(9))
	cost := x.MulK(31).Add(y.MulK(17), z).Div(z.AddK(1)).Mod(z.AddK(90))
	volume := lux.Define("volume", lux.Vars{x, y, z}, cost)
	out := lux.Define("out", lux.Vars{x, y}, lux.Sum(volume.At(x, y.Add(dy), k).Mul(k.Add(dy)), k, dy))
	opts, passes := traced(luxtest.Options(t, luxtest.Vulkan), nil)
	got := realize(t, opts, out, blank[int32](width, height))
	passes.shows(t, "nest", "out.band")
	want := realize(t, luxtest.Options(t, luxtest.CPU), out, blank[int32](width, height))
	values, err := want.Values()
	check(t, err)
	expectValues(t, got, values...)
}
