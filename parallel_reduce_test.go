package lux_test

import (
	"math"
	"testing"
	"unsafe"

	"github.com/google/go-cmp/cmp"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/schedule"
	"github.com/lux/lux/vk"
	"github.com/lux/lux/vk/vktest"
)

// weakDevice has 64-bit types, but no atomics for them or for floats, and no subgroup arithmetic.
func weakDevice(t *testing.T) lux.Options {
	return lux.Options{Observe: func(_ string, s ir.Stmt) error { return ir.CheckStmt(s) }, Device: vktest.Open(t, vk.Options{
		Restrict: func(c *plan.Capabilities) { c.Atomics64, c.AtomicFloatAdd, c.SubgroupArithmetic = false, false, false },
	})}
}

func wholeImage() (rx, ry lux.RVar) {
	return lux.Range("rx", image.Min(0), image.Extent(0)), lux.Range("ry", image.Min(1), image.Extent(1))
}

// agree wants the outputs to be what the evaluator gives.
func agree(t *testing.T, opts lux.Options, src *buffer.Buffer[int32], outputs ...lux.Output) *lux.Pipeline {
	t.Helper()
	var results [2][][]uint64
	p := compile(t, opts, outputs...)
	for i, p := range []*lux.Pipeline{compile(t, evaluator, outputs...), p} {
		dsts, err := p.NewOutputs(image.Bind(src))
		check(t, err)
		args := []lux.Arg{image.Bind(src)}
		for j, dst := range dsts {
			args = append(args, p.Outputs()[j].Bind(dst))
		}
		run(t, p, args...)
		for _, dst := range dsts {
			results[i] = append(results[i], luxtest.Bits(t, dst))
		}
	}
	if diff := cmp.Diff(results[0], results[1]); diff != "" {
		t.Error(diff)
	}
	return p
}

func TestAtomicsOfEveryType(t *testing.T) {
	t.Run("int8", atomicScatter[int8])
	t.Run("uint16", atomicScatter[uint16])
	t.Run("int32", atomicScatter[int32])
	t.Run("uint64", atomicScatter[uint64])
	t.Run("float32", atomicScatter[float32])
	t.Run("float64", atomicScatter[float64])
}

// atomicScatter has few bins, which get private copies; many, which do not; and one.
func atomicScatter[T lux.Number](t *testing.T) {
	rx, ry := wholeImage()
	v, s := lux.Cast[T](image.At(ry.ModK(5), rx.ModK(7)).ModK(100)), schedule.New()
	sign := lux.Cast[T](image.At(rx, ry).AndK(2).SubK(1))
	var outputs []lux.Output
	for _, bins := range []int32{1, 5, 30000} {
		at := image.At(rx, ry).MulK(117).ModK(bins)
		f := lux.Define("f", lux.Vars{x, y}, lux.K[T](3)).Sized(lux.I(bins), lux.I(4))
		for row, combine := range []func(old lux.Expr[T]) lux.Expr[T]{
			func(old lux.Expr[T]) lux.Expr[T] { return old.Add(v).SubK(1) },
			func(old lux.Expr[T]) lux.Expr[T] { return sign.Mul(old) },
			func(old lux.Expr[T]) lux.Expr[T] { return lux.Min(old, v) },
			func(old lux.Expr[T]) lux.Expr[T] { return lux.Max(v, old) },
		}[:map[int32]int{1: 4, 5: 2, 30000: 1}[bins]] {
			cell := []lux.Value[int32]{at, lux.I(int32(row))}
			step := lux.Update("scatter", lux.Over{rx, ry}, f.Cell(cell...).Set(combine(f.At(cell...)))).Where(rx.Add(ry).ModK(9).NeK(0))
			s.Update(step).Atomic().Vectorize(rx, 2).GPUTile(rx, ry, xi, yi, 16, 4).GPULanes(xi)
		}
		outputs = append(outputs, f)
	}
	test := func(t *testing.T, opts lux.Options) {
		opts.Schedule = s
		agree(t, opts, noisy(blank[int32](75, 41)), outputs...)
	}
	targets := luxtest.Compiled
	if buffer.TypeOf[T]().Bits == 64 {
		targets = []string{luxtest.CPU, luxtest.Vulkan}
		t.Run("weak", func(t *testing.T) { test(t, weakDevice(t)) })
	}
	each(t, targets, test)
}

func TestAHistogramIsPrivateToEachWorkgroupOrCore(t *testing.T) {
	rx, ry := wholeImage()
	bins := lux.Define("bins", lux.Vars{x}, lux.F(0)).Sized(lux.I(256))
	lux.Update("count", lux.Over{rx, ry}, bins.Cell(image.At(rx, ry).AndK(255)).Add(lux.F(0.5)))
	each(t, luxtest.Compiled, func(t *testing.T, opts lux.Options) {
		opts, passes := traced(opts, nil)
		agree(t, opts, noisy(blank[int32](700, 300)), bins)
		passes.shows(t, lux.LastPass, "allocate bins.private[256] of float32 in "+map[bool]string{true: "shared", false: "private"}[opts.Device != nil])
	})
}

func TestASubgroupCombinesBeforeItWrites(t *testing.T) {
	rx := lux.Range("rx", lux.I(0), image.Extent(0))
	total := lux.Sum(image.At(rx, y), rx)
	rows := lux.Define("rows", lux.Vars{y}, total).Sized(image.Extent(1))
	_, step := lux.Reduction(total)
	s := schedule.New()
	// With 12 lanes to a row, some subgroups have two rows.
	s.Update(step).Atomic().Split(rx, rx, xi, 12).Split(y, y, yi, 3).Reorder(rx, xi, yi, y).GPUBlocks(y).GPUThreads(yi).GPULanes(xi)
	each(t, luxtest.Compiled, func(t *testing.T, opts lux.Options) {
		opts, passes := traced(opts, s)
		agree(t, opts, noisy(blank[int32](500, 10)), rows)
		if opts.Device != nil && opts.Device.Capabilities().SubgroupArithmetic {
			passes.shows(t, lux.LastPass, "= subgroup+(")
		}
	})
}

func TestRFactor(t *testing.T) {
	rx, ry := wholeImage()
	back := rx.Reversed()
	bins := lux.Define("bins", lux.Vars{x}, lux.I(7)).Sized(lux.I(20))
	count := lux.Update("count", lux.Over{rx, ry}, bins.Cell(image.At(rx, ry).ModK(17)).Add(ry)).Where(rx.NeK(3))
	columns := lux.Define("columns", lux.Vars{x}, lux.I(0)).SizedLike(image)
	mask := lux.Update("mask", lux.Over{rx, ry}, columns.Cell(rx).Set(columns.At(rx).Xor(image.At(rx, ry))))
	best, place := lux.Define("best", nil, lux.I(1000)), lux.Define("place", nil, lux.I(-1))
	seek := lux.Update("seek", lux.Over{back, ry}, best.Cell().Set(image.At(rx, ry)), place.Cell().Set(rx.Add(ry.MulK(100)))).Where(image.At(rx, ry).Lt(best.At()))

	s := schedule.New()
	rows := s.Update(count).RFactor(ry)
	s.Func(rows).GPUBlocks(ry)
	s.Update(rows.Update()).GPUSplit(ry, yi, 4)
	lanes := s.Update(mask).Split(ry, ry, yi, 3).RFactor(rx, yi)
	s.Update(lanes.Update()).Vectorize(rx, 4).GPUSplit(rx, xi, 8)
	blocks := s.Update(seek).Split(back, z, xi, 7).RFactor(z, ry)
	s.Update(seek).RFactor(ry)
	s.Update(blocks.Update()).GPUTile(z, ry, x, y, 4, 4)
	each(t, luxtest.Compiled, func(t *testing.T, opts lux.Options) {
		opts, passes := traced(opts, s)
		agree(t, opts, noisy(moved(blank[int32](45, 31), -4, 2)), bins, columns, place)
		passes.shows(t, "nest", "realize count.partial", "vectorized mask.partial.v", "gpu_thread seek.partial.x")
	})
}

func TestArgMinAndArgMaxFindTheFirst(t *testing.T) {
	in := lux.NewInput[float32]("in", 2)
	rx, ry := lux.Range("rx", in.Min(0), in.Extent(0)), lux.Range("ry", in.Min(1), in.Extent(1))
	least, low := lux.ArgMin(in.At(rx, ry), rx, ry)
	_, high := lux.ArgMax(in.At(rx, ry), rx.Reversed(), ry)
	out := lux.Define("out", lux.Vars{x}, lux.Mux(x, lux.Cast[int32](least), low[0], low[1], high[0], high[1]))
	nan := float32(math.NaN())
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		p, dst := compile(t, opts, out), blank[int32](5)
		for _, size := range [][2]int{{5, 4}, {300, 200}} {
			src := moved(blank[float32](size[0], size[1]), -1, 0)
			check(t, src.Fill(nan))
			run(t, p, in.Bind(src), out.Into(dst))
			expectValues(t, dst, math.MaxInt32, -1, 0, int32(size[0]-2), 0)
			check(t, src.FillFunc(func(at []int) float32 {
				return [4]float32{nan, 5, -3, 9}[(at[0]+1)%2*(1+min(at[1], 2))]
			}))
			run(t, p, in.Bind(src), out.Into(dst))
			expectValues(t, dst, -3, 0, 1, int32(size[0]/2*2-2), 2)
		}
	})
}

func TestArgMinAtEachPoint(t *testing.T) {
	for _, n := range []int{4, 100} { // written out, and as a loop
		r := lux.Range("r", lux.I(0), lux.I(int32(n)))
		cost, at := lux.ArgMin(line.At(x.Add(r)).DivK(16), r)
		out := lux.Define("out", lux.Vars{x}, cost.MulK(1000).Add(at[0]))
		luxtest.Each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
			expect(t, realize(t, opts, out, blank[int32](37), line.Bind(noisy(blank[int32](140)))), func(at ...int) int32 {
				best := int32(math.MaxInt32)
				for i := range n {
					best = min(best, noise(at[0]+i)/16*1000+int32(i))
				}
				return best
			})
		})
	}
}

func TestParallelScan(t *testing.T) {
	sums, forwards, along := lux.RunningSum(image, 0)
	rx, _ := wholeImage()
	peaks := lux.Define("peaks", lux.Vars{x, y}, lux.RepeatEdge(image).At(x, y).Sub(x)).SizedLike(image)
	backwards := lux.Update("backwards", lux.Over{rx.Reversed()}, peaks.Cell(rx, y).Set(lux.Max(peaks.At(rx, y), peaks.At(rx.AddK(1), y))))
	s := schedule.New()
	s.Update(forwards).ParallelScan(along, z, 16)
	s.Update(backwards).ParallelScan(rx, z, 7).Vectorize(z, 2).GPUTile(z, y, xi, yi, 4, 2)
	each(t, luxtest.Compiled, func(t *testing.T, opts lux.Options) {
		opts, passes := traced(opts, s)
		for _, width := range []int{1, 100} {
			agree(t, opts, noisy(moved(blank[int32](width, 3), -5, 0)), sums, peaks)
		}
		passes.shows(t, "nest", "backwards.carry(", "gpu_block backwards.z")
	})
}

func TestALongScanIsParallelOnAGPU(t *testing.T) {
	sums, _, _ := lux.RunningSum(image, 0)
	each(t, onDevice, func(t *testing.T, opts lux.Options) {
		opts, passes := traced(opts, nil)
		agree(t, opts, noisy(blank[int32](300_000, 2)), sums)
		passes.shows(t, "nest", "running_sum.carries.carry(")
	})
}

// Equal terms are the worst case, as their rounding errors all have one sign.
func TestASumOfAHundredMillionFloats(t *testing.T) {
	in := lux.NewInput[float32]("in", 2)
	rx, ry := lux.Range("rx", lux.I(0), in.Extent(0)), lux.Range("ry", lux.I(0), in.Extent(1))
	total := lux.Define("total", nil, lux.Sum(in.At(rx, ry), rx, ry))
	const side = 10_000
	row, want := make([]float32, side), 0.0
	for i := range row {
		row[i] = 0.1 + float32(i/5000)*float32(noise(i))/1000
		want += side * float64(row[i])
	}
	// Every row is the same memory.
	src := buffer.Must(buffer.As[float32](buffer.Must(buffer.WrapBytes(ir.Float32, unsafe.Slice((*byte)(unsafe.Pointer(&row[0])), 4*side), 0,
		buffer.Dim{Extent: side, Stride: 1}, buffer.Dim{Extent: side}))))
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		got := buffer.Must(realize(t, opts, total, blank[float32](), in.Bind(src)).Values())[0]
		if relative := math.Abs(float64(got)/want - 1); !(relative < 1e-5) {
			t.Errorf("the sum is %v, want %v: an error of %g", got, want, relative)
		}
	})
}

func TestALongSumInTheUsersLoopsDoesNotStall(t *testing.T) {
	n, term := lux.NewParam[int32]("n", 0), lux.NewParam[float32]("term", 0)
	r := lux.Range("r", lux.I(0), n)
	sum := lux.Sum(lux.Select(r.EqK(0), lux.F(1<<24), term), r)
	out := lux.Define("out", nil, sum)
	_, step := lux.Reduction(sum)
	s := schedule.New()
	s.Update(step).Unroll(r, 4).GPUSingleThread()
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		opts.Schedule = s
		p, dst, inf := compile(t, opts, out), blank[float32](), float32(math.Inf(1))
		for _, c := range [][3]float32{{100_001, 0.5, 1<<24 + 50_000}, {100_001, inf, inf}, {9, 2, 1<<24 + 16}} {
			run(t, p, n.Bind(int32(c[0])), term.Bind(c[1]), out.Into(dst))
			expectValues(t, dst, c[2])
		}
	})
}

func TestFoldsThatAreWrittenWithSelect(t *testing.T) {
	rx, ry := wholeImage()
	v, s := image.At(rx, ry), schedule.New()
	bins := lux.Define("bins", lux.Vars{x}, lux.I(100)).Sized(lux.I(8))
	old := bins.At(rx.ModK(8))
	count := lux.Update("count", lux.Over{rx, ry}, bins.Cell(rx.ModK(8)).Set(lux.Select(v.GtK(99), old, old.AddK(1))))
	s.Update(s.Update(count).RFactor(ry).Update()).GPUBlocks(ry)
	s.Update(count).GPUSplit(x, xi, 4)
	raise := lux.Update("raise", lux.Over{rx, ry}, bins.Cell(rx.ModK(8)).Set(lux.Select(old.Lt(v.DivK(2)), v.DivK(2), old)))
	s.Update(raise).Atomic().GPUTile(rx, ry, xi, yi, 8, 8)
	each(t, luxtest.Compiled, func(t *testing.T, opts lux.Options) {
		opts.Schedule = s
		agree(t, opts, noisy(blank[int32](37, 11)), bins)
	})
}

func TestASubgroupOfNaNsChangesNoMinimum(t *testing.T) {
	rx, ry := wholeImage()
	least := lux.Define("least", lux.Vars{x}, lux.F(float32(math.NaN()))).Sized(lux.I(2))
	nan := lux.Sqrt(lux.Cast[float32](image.At(rx, ry)).Neg().SubK(1))
	step := lux.Update("lower", lux.Over{rx, ry}, least.Cell(ry.ModK(2)).Set(lux.Min(least.At(ry.ModK(2)), nan)))
	out, s := lux.Define("out", lux.Vars{x}, lux.IsNaN(least.At(x))).SizedLike(least), schedule.New()
	s.Update(step).Atomic().GPUSplit(rx, xi, 32).GPUBlocks(ry).GPULanes(xi)
	each(t, onDevice, func(t *testing.T, opts lux.Options) {
		opts.Schedule = s
		agree(t, opts, noisy(blank[int32](64, 4)), out)
	})
}
