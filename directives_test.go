package lux_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
)

// A trace holds the program after each pass of the last compile.
type trace map[string]ir.Stmt

func traced(opts lux.Options, s *schedule.Schedule) (lux.Options, trace) {
	passes, check := trace{}, opts.Observe
	opts.Schedule, opts.Observe = s, func(pass string, program ir.Stmt) error {
		passes[pass] = program
		return check(pass, program)
	}
	return opts, passes
}

// shows wants the program after a pass to have all the words, on any target that lowers.
func (passes trace) shows(t *testing.T, pass string, words ...string) {
	t.Helper()
	if len(passes) == 0 {
		return
	}
	for _, w := range words {
		if text := ir.Print(passes[pass]); !strings.Contains(text, w) {
			t.Errorf("after %q there is no %q in:\n%.4000s", pass, w, text)
		}
	}
}

func TestDirectivesTakeEffectAndKeepResults(t *testing.T) {
	type stages struct {
		*schedule.Schedule
		rows, out *lux.Func[int32]
	}
	tiled := func(s stages) *schedule.Stage { return s.Func(s.out).GPUTile(x, y, xi, yi, 8, 4) }
	for name, c := range map[string]struct {
		direct     func(s stages)
		pass, sign string
	}{
		"Guard":        {func(s stages) { s.Func(s.out).Vectorize(x, 4).Tail(x, schedule.Guard) }, "nest", "if (((out.x * 4) + out.v) < 21)"},
		"Predicate":    {func(s stages) { s.Func(s.out).Vectorize(x, 8).Tail(x, schedule.Predicate).Unroll(y, 3) }, lux.LastPass, " where mask"},
		"ShiftInwards": {func(s stages) { s.Func(s.out).Split(x, x, xi, 8).Tail(x, schedule.ShiftInwards) }, "nest", "min((out.x * 8), "},
		// On a GPU these are guards, as two threads would store one point.
		"ShiftInwards of threads": {func(s stages) { tiled(s).Tail(x, schedule.ShiftInwards).Tail(yi, schedule.ShiftInwards) }, "nest", "out.xi"},
		"RoundUp": {func(s stages) {
			tiled(s).Vectorize(xi, 4).Tail(x, schedule.RoundUp).Unroll(y, 2).Tail(y, schedule.RoundUp)
		}, "nest", "min(((out.y * 2) + out.u), "},
		"Rename":   {func(s stages) { s.Func(s.out).Rename(y, z).Parallel(z) }, "nest", "parallel out.z"},
		"GPULanes": {func(s stages) { tiled(s).GPULanes(xi) }, "nest", "gpu_lane out.xi"},
		"Shared":   {func(s stages) { s.Func(s.rows).ComputeAt(s.out, x).StoreIn(schedule.Shared); tiled(s) }, "nest", "in shared"},
		"Register": {func(s stages) { s.Func(s.rows).ComputeAt(s.out, xi).StoreIn(schedule.Register); tiled(s) }, "nest", "in private"},
		"Heap":     {func(s stages) { s.Func(s.rows).ComputeAt(s.out, x).StoreIn(schedule.Heap) }, lux.LastPass, "in scratch"},
		"ReorderStorage": {func(s stages) {
			s.Func(s.rows).ReorderStorage(y, x).AlignStorage(y, 100).Vectorize(x, 4).GPUTile(x, y, xi, yi, 8, 4)
		}, "flatten", "00] of int32"},
		"FoldStorage": {func(s stages) {
			s.Func(s.out).Serial(y)
			s.Func(s.rows).StoreRoot().ComputeAt(s.out, y).FoldStorage(y, 4)
		}, "flatten", "% 4)"},
		"Bound": {func(s stages) { s.Func(s.rows).Bound(x, lux.I(-3), lux.I(100)) }, "nest", "realize rows[[-3, 96]"},
		"Wrapper": {func(s stages) {
			s.Func(s.Wrapper(image, x, y)).ComputeAt(s.out, x).GPUThreads(x, y)
			tiled(s)
		}, "nest", "realize image.wrapper"},
		"Duplicate": {func(s stages) { s.Func(s.Duplicate(s.rows).For(s.out)).ComputeRoot() }, "nest", "realize rows.duplicate"},
		"Async":     {func(s stages) { s.Func(s.rows).Async().Parallel(y); tiled(s) }, "nest", "produce rows in a fork"},
		"Prefetch":  {func(s stages) { s.Func(s.out).Parallel(y).Vectorize(x, 4).Prefetch(image, y, 2) }, lux.LastPass, "prefetch image["},
	} {
		t.Run(name, func(t *testing.T) {
			rows, out := blur()
			s := stages{schedule.New(), rows, out}
			c.direct(s)
			each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
				opts, passes := traced(opts, s.Schedule)
				p := compile(t, opts, out)
				runBlur(t, p, out, 21, 10)
				passes.shows(t, c.pass, c.sign)
				runBlur(t, p, out, 3, 1)
			})
		})
	}
}

func TestTexturesAreUsedWhileTheyFit(t *testing.T) {
	rows, out := blur()
	s := schedule.New()
	s.Func(rows).StoreIn(schedule.Texture)
	opts, passes := traced(luxtest.Options(t, luxtest.Minimum), s)
	opts.Dynamic = true
	p := compile(t, opts, out)
	runBlur(t, p, out, 32, 9)
	runBlur(t, p, out, 1024, 300) // past the profile's 1 MiB
	launches := ir.All[*ir.Launch](passes[lux.LastPass])
	for _, buf := range launches[len(launches)-1].Kernel.Buffers {
		if buf.Texture != (buf.Func.Name == "rows") {
			t.Errorf("Texture of %s is %v", buf.Func.Name, buf.Texture)
		}
	}
}

func TestStagesCanShareLoops(t *testing.T) {
	edge, r := lux.RepeatEdge(image), lux.Range("r", lux.I(0), lux.I(3))
	a, b := lux.Define("a", lux.Vars{x, y}, edge.At(x, y).AddK(1)), lux.Define("b", lux.Vars{x, y}, edge.At(x, y).MulK(2))
	feed := lux.Define("feed", lux.Vars{x, y}, x.Add(y))
	stepA, stepB := lux.Update("a+", lux.Over{r}, a.Cell(x, y).Add(r)), lux.Update("b+", lux.Over{r}, b.Cell(x, y).Add(feed.At(x, y)))
	out := lux.Define("out", lux.Vars{x, y}, a.At(x, y).Sub(b.At(x.AddK(1), y.MulK(2))))
	for name, loops := range map[string]func(*schedule.Stage) schedule.Var{
		"rows":    func(st *schedule.Stage) schedule.Var { st.Vectorize(x, 4).Parallel(y); return y },
		"points":  func(st *schedule.Stage) schedule.Var { st.Serial(y); return x },
		"blocks":  func(st *schedule.Stage) schedule.Var { st.GPUTile(x, y, xi, yi, 8, 4); return x },
		"threads": func(st *schedule.Stage) schedule.Var { st.GPUTile(x, y, xi, yi, 8, 4); return xi },
	} {
		s := schedule.New()
		s.Func(feed).ComputeRoot()
		for _, pair := range [][2]schedule.Definition{{a, b}, {stepB, stepA}} {
			loops(s.Func(pair[0]))
			s.Func(pair[0]).ComputeWith(pair[1], loops(s.Func(pair[1])))
		}
		t.Run(name, func(t *testing.T) {
			each(t, luxtest.Compiled, func(t *testing.T, opts lux.Options) {
				opts, passes := traced(opts, s)
				dst := blank[int32](19, 7)
				check(t, compile(t, opts, out).Run(t.Context(), image.Bind(noisy(blank[int32](30, 20))), out.Into(dst)))
				expect(t, dst, func(at ...int) int32 {
					return noise(at...) + 4 - 2*noise(at[0]+1, 2*at[1]) - 3*int32(at[0]+1+2*at[1])
				})
				if kernels := len(ir.All[*ir.Launch](passes["kernels"])); kernels != 4 {
					t.Errorf("there are %d kernels, want feed, two shared ones and out", kernels)
				}
			})
		})
	}
}

func TestADuplicateHasUpdatesOfItsOwn(t *testing.T) {
	sums, step, _ := lux.RunningSum(image, 1)
	near, far := lux.Define("near", lux.Vars{x, y}, sums.At(x, y)), lux.Define("far", lux.Vars{x, y}, sums.At(x, y.AddK(2)))
	out := lux.Define("out", lux.Vars{x, y}, far.At(x, y).Sub(near.At(x, y)))
	s := schedule.New()
	second := s.Duplicate(sums).For(far)
	s.Update(second.Of(step)).GPUSplit(sums.Vars()[0], xi, 5)
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		opts, passes := traced(opts, s)
		expect(t, realize(t, opts, out, blank[int32](9, 4), image.Bind(noisy(blank[int32](9, 6)))), func(at ...int) int32 {
			return noise(at[0], at[1]+1) + noise(at[0], at[1]+2)
		})
		passes.shows(t, "nest", "gpu_thread running_sum.duplicate.xi in [0, 4]", "realize running_sum[")
	})
}

func TestSpecializedSchedulesNeverWaitForACompile(t *testing.T) {
	taps, negate := lux.NewParam[int32]("taps", 3).Within(0, 9), lux.NewParam("negate", false)
	r := lux.Range("r", lux.I(0), taps)
	sum := lux.Sum(line.At(x.Add(r)), r)
	out := lux.Define("out", lux.Vars{x}, lux.Select(negate, sum.Neg(), sum))
	s := schedule.New()
	s.Func(out).GPUSplit(x, xi, 8)
	three := s.Specialize(taps.EqK(3))
	three.Func(out).Vectorize(xi, 4)
	three.Specialize(negate)
	s.Specialize(line.Extent(0).GtK(1000))
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		opts, passes := traced(opts, s)
		var loops []bool
		observe := opts.Observe
		opts.Observe = func(pass string, program ir.Stmt) error {
			if pass == "nest" {
				loops = append(loops, strings.Contains(ir.Print(program), "sum.r"))
			}
			return observe(pass, program)
		}
		p, src, dst := compile(t, opts, out), noisy(blank[int32](40)), blank[int32](30)
		for _, n := range []int{3, 5, 3} {
			for sign, on := range map[int32]bool{1: false, -1: true} {
				run(t, p, line.Bind(src), taps.Bind(int32(n)), negate.Bind(on), out.Into(dst))
				expect(t, dst, func(at ...int) int32 { return sign * sumOf(at[0], n, func(i int) int32 { return noise(i) }) })
			}
		}
		if want := []bool{false, false, true}; p.Stats().Compiles != 1 || len(passes) > 0 && !slices.Equal(loops, want) {
			t.Errorf("%d compiles, whose versions have loops over r: %v, want 1 and %v", p.Stats().Compiles, loops, want)
		}
	})
}

func TestAMemoIsComputedOnlyWhenItsParametersChange(t *testing.T) {
	gain, offset := lux.NewParam[int32]("gain", 2), lux.NewParam[int32]("offset", 0)
	curve := lux.Define("curve", lux.Vars{x}, x.Mul(gain))
	out := lux.Define("out", lux.Vars{x}, curve.At(line.At(x).AndK(255)).Add(offset))
	s := schedule.New()
	s.Func(curve).Memoize()
	each(t, luxtest.Compiled, func(t *testing.T, opts lux.Options) {
		opts.Schedule = s
		p, src, dst := compile(t, opts, out), noisy(blank[int32](64)), blank[int32](64)
		var kernels []int64
		for _, v := range [][2]int32{{2, 0}, {2, 5}, {3, 5}} {
			before := p.Stats()
			run(t, p, line.Bind(src), gain.Bind(v[0]), offset.Bind(v[1]), out.Into(dst))
			expect(t, dst, func(at ...int) int32 { return noise(at...)*v[0] + v[1] })
			kernels = append(kernels, p.Stats().HostStages+p.Stats().Dispatches-before.HostStages-before.Dispatches)
		}
		if kernels[1] >= kernels[0] || kernels[2] != kernels[0] {
			t.Errorf("the runs took %v kernels; only the second should skip the curve", kernels)
		}
	})
}

func TestRunsThatDirectivesCannotServeAreRefused(t *testing.T) {
	rows, out := blur()
	refuses := func(st *schedule.Stage, s *schedule.Schedule, target, words string) {
		t.Helper()
		p := compile(t, lux.Options{Target: target, Schedule: s}, out)
		expectOnly(t, p.Run(t.Context(), image.Bind(blank[int32](300, 80)), out.Into(blank[int32](300, 80))), place(1), words)
	}
	for _, target := range []string{luxtest.Eval, luxtest.CPU} {
		s := schedule.New()
		refuses(s.Func(rows).Bound(y, lux.I(0), lux.I(90)), s, target, "Bound of rows: y is fixed to 0..89, but this run needs -1..80; change the bound")
		s = schedule.New()
		refuses(s.Func(out).Bound(x, lux.I(0), image.Extent(0).AddK(1)), s, target, "Bound of out: x is fixed to 0..300, but this run needs 0..299")
	}
	sliding := func() (*schedule.Schedule, *schedule.Stage) {
		s := schedule.New()
		s.Func(out).Serial(y)
		return s, s.Func(rows).StoreRoot().ComputeAt(out, y)
	}
	s, st := sliding()
	refuses(st.FoldStorage(y, 2), s, luxtest.CPU, "FoldStorage of rows: its readers need a window of 3, not 2; fold it by that or more")
	s, st = sliding()
	refuses(st.FoldStorage(x, 8), s, luxtest.CPU, "FoldStorage of rows: it does not slide along dimension 0")
	s = schedule.New()
	s.Func(out).Split(y, y, yi, 64)
	refuses(s.Func(rows).ComputeAt(out, y).StoreIn(schedule.Stack), s, luxtest.CPU, "StoreIn of rows: its size there has no constant bound of 65536 bytes or less")
}

func TestABoundOnAFuncThatOnlyItsUpdateReads(t *testing.T) {
	r := lux.Range("r", lux.I(0), lux.I(8))
	least, at := lux.ArgMin(image.At(x.Add(r), lux.I(0)), r)
	f, _ := lux.Reduction(least)
	opts := luxtest.Options(t, luxtest.CPU)
	opts.Schedule = schedule.New()
	opts.Schedule.Func(f).Bound(x, lux.I(0), lux.I(4))
	agree(t, opts, noisy(blank[int32](20, 1)), lux.Define("out", lux.Vars{x}, at[0]).Sized(lux.I(3)))
}

func TestACoordinateFromNaNReadsOneCellUnderAnySchedule(t *testing.T) {
	lut := lux.Define("lut", lux.Vars{x}, x.MulK(10))
	nan := lux.Sqrt(lux.Cast[float32](image.At(x, y)).Neg().SubK(1))
	out := lux.Define("out", lux.Vars{x, y}, lut.At(lux.Cast[int32](lux.Sin(nan).MulK(2).Add(lux.Cast[float32](x.AddK(10)))))).SizedLike(image)
	opts := luxtest.Options(t, luxtest.CPU)
	opts.Schedule = schedule.New()
	opts.Schedule.Func(lut).ComputeAt(out, x)
	agree(t, opts, noisy(blank[int32](9, 2)), out)
}

func TestADuplicateHasTheUpdatesThatCameAfterIt(t *testing.T) {
	r := lux.Range("r", lux.I(0), lux.I(3))
	sum := lux.Sum(image.At(x.Add(r), lux.I(0)), r)
	f, _ := lux.Reduction(sum)
	out, opts := lux.Define("out", lux.Vars{x}, sum).Sized(lux.I(5)), luxtest.Options(t, luxtest.CPU)
	opts.Schedule = schedule.New()
	opts.Schedule.Duplicate(f).For(out)
	lux.Update("more", nil, f.Cell(x).Add(lux.I(1)))
	agree(t, opts, noisy(blank[int32](9, 1)), out)
}

func TestACaseCanMoveAFuncAndTestTheOutput(t *testing.T) {
	rows, out := blur()
	s := schedule.New()
	s.Func(rows).ComputeRoot()
	s.Func(out).Split(x, x, xi, 8).Tail(xi, schedule.Predicate).Vectorize(xi, 8)
	s.Specialize(out.Buffer().Extent(0).GtK(10)).Func(rows).ComputeAt(out, y)
	opts, passes := traced(luxtest.Options(t, luxtest.CPU), s)
	runBlur(t, compile(t, opts, out), out, 21, 4)
	passes.shows(t, lux.LastPass, " where mask", "in private")
}

func TestATileStoresOnlyWhatItReads(t *testing.T) {
	radius := lux.NewParam[int32]("radius", 1)
	rows, _ := blur()
	r := lux.Range("r", lux.I(0), radius)
	out := lux.Define("out", lux.Vars{x, y}, lux.Sum(rows.At(x.Add(r), y), r)).SizedLike(image)
	s := schedule.New()
	s.Func(out).Split(x, x, xi, 8).Fuse(x, y, z).Split(z, z, yi, 3).Parallel(z)
	s.Func(rows).ComputeAt(out, z)
	opts, passes := traced(luxtest.Options(t, luxtest.CPU), s)
	agree(t, opts, noisy(blank[int32](40, 500)), out)
	passes.shows(t, "nest", "/ 5)")

	s = schedule.New()
	s.Func(out).Split(x, x, xi, 8).Parallel(y)
	s.Func(rows).ComputeAt(out, x)
	opts, passes = traced(opts, s)
	agree(t, opts, noisy(blank[int32](40, 5)), out)
	passes.shows(t, "flatten", "index(radius) + 7")
}
