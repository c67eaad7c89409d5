package lux_test

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/schedule"
)

type ints = buffer.Buffer[int32]

// runMixed is run for a pipeline that has stages on the host.
func runMixed(t *testing.T, p *lux.Pipeline, args ...lux.Arg) {
	t.Helper()
	check(t, p.Run(t.Context(), args...))
}

func expectRegion(t *testing.T, b buffer.Any, want ...buffer.Range) {
	t.Helper()
	var got []buffer.Range
	for _, d := range b.Untyped().Dims() {
		got = append(got, buffer.Range{Min: d.Min, Extent: d.Extent})
	}
	if !slices.Equal(got, want) {
		t.Errorf("the buffer covers %v, want %v", got, want)
	}
}

func span(first, extent int) buffer.Range { return buffer.Range{Min: first, Extent: extent} }

// sortedRows is an extern stage that sorts each row of src.
func sortedRows(src lux.Source[int32]) *lux.Func[int32] {
	rows := lux.Reads(src, lux.Whole(src, 0), lux.Only(y))
	return lux.Extern("sorted", lux.Vars{x, y}, func(call *lux.Call, out *ints) error {
		in := rows.In(call)
		for i := range in.Height() {
			row := buffer.Must(buffer.Must(in.Slice(1, in.Min(1)+i)).Values())
			slices.Sort(row)
			err := buffer.Must(out.Slice(1, in.Min(1)+i)).FillFunc(func(at []int) int32 { return row[at[0]-in.Min(0)] })
			if err != nil {
				return err
			}
		}
		return nil
	}, rows)
}

func TestAnExternStageBetweenKernels(t *testing.T) {
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		sorted := sortedRows(lux.Define("doubled", lux.Vars{x, y}, image.At(x, y).MulK(2)).SizedLike(image))
		out := lux.Define("out", lux.Vars{x, y}, sorted.At(x, y).Add(sorted.At(x.AddK(1), y.AddK(1))))
		p := compile(t, opts, out)
		for i, w := range []int{70, 9, 70} {
			ranked := func(x, y int) int32 {
				var row []int32
				for c := range w {
					row = append(row, 2*noise(c-3, y))
				}
				slices.Sort(row)
				return row[x+3]
			}
			dst := moved(blank[int32](5, 4), -2, 1)
			runMixed(t, p, image.Bind(noisy(moved(blank[int32](w, 6), -3, 0))), out.Into(dst))
			expect(t, dst, func(at ...int) int32 { return ranked(at[0], at[1]) + ranked(at[0]+1, at[1]+1) })
			if kind, _ := p.Target(); kind == "vulkan" && p.Stats().HostStages != int64(i+1) {
				t.Errorf("%d runs had %d stages on the host", i+1, p.Stats().HostStages)
			}
		}
	})
}

func TestAnExternStageIsLentTheCallersBuffers(t *testing.T) {
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		near, far := lux.Reads(line, lux.Around(x, 1)), lux.Reads(line, lux.Only(x.AddK(5)))
		third := lux.Reads(lux.NewTable[uint8]("table", 1, 2, 3), lux.Only(lux.I(2)))
		var kept *ints
		out := lux.Extern("out", lux.Vars{x}, func(call *lux.Call, out *ints) error {
			expectRegion(t, near.In(call), span(0, 5))
			expectRegion(t, far.In(call), span(6, 3))
			if kept = far.In(call); !errors.Is(kept.Fill(0), buffer.ErrReadOnly) {
				t.Error("a source can be written")
			}
			return out.FillFunc(func(at []int) int32 {
				return buffer.Must(near.In(call).At(at[0]-1)) + buffer.Must(kept.At(at[0]+5))*int32(buffer.Must(third.In(call).At(2)))
			})
		}, near, far, third)
		backwards := buffer.Must(buffer.WrapStrided([]int32{8, 7, 6, 5, 4, 3, 2, 1, 0}, 8, buffer.Dim{Extent: 9, Stride: -1}))
		memory := make([]int32, 6)
		runMixed(t, compile(t, opts, out), line.Bind(backwards), out.Into(buffer.Must(buffer.WrapStrided(memory, 0, buffer.Dim{Min: 1, Extent: 3, Stride: 2}))))
		if !slices.Equal(memory, []int32{18, 0, 22, 0, 26, 0}) {
			t.Errorf("the output's memory holds %v", memory)
		}
		if _, err := kept.At(6); !errors.Is(err, buffer.ErrClosed) {
			t.Errorf("reading a buffer after its call gave %v", err)
		}
	})
}

func TestAnExternStageTakesParametersAndHandles(t *testing.T) {
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		gain, offsets := lux.NewParam[float64]("gain", 0.5), lux.NewParamArray[int8]("offsets", -1, -2)
		names, width := lux.NewHandle("names", map[int]string{0: "a"}), line.Extent(0).AddK(1)
		out := lux.Extern("out", nil, func(call *lux.Call, out *buffer.Buffer[float64]) error {
			return out.Fill(gain.In(call) + float64(offsets.In(call)[1]) + float64(10*len(names.In(call)[0])) + float64(100*width.In(call)))
		}, gain, offsets, names, width)
		p, dst := compile(t, opts, out), blank[float64]()
		args := []lux.Arg{line.Bind(blank[int32](2)), out.Into(dst)}
		runMixed(t, p, append(args, gain.Bind(0.25), offsets.Bind(0, 4), names.Bind(map[int]string{0: "abc"}))...)
		expectValues(t, dst, 334.25)
		runMixed(t, p, args...)
		expectValues(t, dst, 308.5)
		if len(p.Params()) != 2 || !slices.Equal(p.Handles(), []lux.HandleInfo{{Name: "names", Type: "map[int]string"}}) {
			t.Errorf("it lists %v and %v", p.Params(), p.Handles())
		}
		expectArgError(t, p.Run(t.Context(), append(args, lux.NewHandle("other", 0).Bind(1))...), "other", "does not use it")
	})
}

func TestAnExternStageWithTwoResults(t *testing.T) {
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		calls := 0
		squares, odd := lux.Extern2("pair", lux.Vars{x}, func(_ *lux.Call, squares *ints, odd *buffer.Buffer[bool]) error {
			calls++
			return errors.Join(
				squares.FillFunc(func(at []int) int32 { return int32(at[0] * at[0]) }),
				odd.FillFunc(func(at []int) bool { return at[0]%2 != 0 }))
		})
		out := over(lux.Select(odd.At(x.AddK(10)), x, x.Neg()))
		a, b := blank[int32](3), blank[int32](4)
		runMixed(t, compile(t, opts, squares, out), squares.Into(a), out.Into(b))
		expectValues(t, a, 0, 1, 4)
		expectValues(t, b, 0, 1, -2, 3)
		runMixed(t, compile(t, opts, out), out.Into(b))
		if expectValues(t, b, 0, 1, -2, 3); calls != 2 {
			t.Errorf("two runs made %d calls", calls)
		}
	})
}

func TestAnExternStageCanBeUpdatedAndInspected(t *testing.T) {
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		ones := lux.Extern("ones", lux.Vars{x}, func(_ *lux.Call, out *ints) error { return out.Fill(1) })
		r := lux.Range("r", lux.I(1), lux.I(5))
		lux.Update("scan", lux.Over{r}, ones.Cell(r).Add(ones.At(r.SubK(1))))
		out := lux.RepeatEdge(lux.Inspect("look", ones.Sized(lux.I(3)), func(_ *lux.Call, values *ints) error {
			expectValues(t, values, 1, 2, 3)
			return nil
		}))
		dst := blank[int32](5)
		runMixed(t, compile(t, opts, out), out.Into(dst))
		expectValues(t, dst, 1, 2, 3, 3, 3)
	})
}

// negated is a Source of the user's own.
type negated struct{ lux.Source[int32] }

func (n negated) At(coords ...lux.Value[int32]) lux.Expr[int32] { return n.Source.At(coords...).Neg() }

func TestAnExternStageReadsAnySource(t *testing.T) {
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		out := lux.RepeatEdge(lux.Inspect("look", negated{line}, func(*lux.Call, *ints) error { return nil }))
		dst := blank[int32](3)
		runMixed(t, compile(t, opts, out), lineOf(1, 2), out.Into(dst))
		expectValues(t, dst, -1, -2, -2)
	})
}

func TestAnExternStageFailsTheRunCleanly(t *testing.T) {
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		do, unlisted := lux.NewHandle[func(*lux.Call) error]("do", func(*lux.Call) error { return nil }), lux.NewParam[int32]("k", 0)
		ones, at := lux.Extern("ones", lux.Vars{x}, func(c *lux.Call, out *ints) error { return errors.Join(out.Fill(1), do.In(c)(c)) }, do), place(0)
		out, dst := over(ones.At(x).Add(x)), blank[int32](3)
		p := compile(t, opts, out)
		with := func(ctx context.Context, f func(*lux.Call) error) error { return p.Run(ctx, do.Bind(f), out.Into(dst)) }

		ctx, cancel := context.WithCancel(t.Context())
		err := with(ctx, func(c *lux.Call) error { cancel(); return c.Context().Err() })
		if expectOnly(t, err, at, "ones: context canceled"); !errors.Is(err, context.Canceled) {
			t.Errorf("%v has lost its cause", err)
		}
		expectOnly(t, with(t.Context(), func(*lux.Call) error { panic("100%d") }), at, "ones: panic at "+place(0)+"100%d")
		expectOnly(t, with(t.Context(), func(c *lux.Call) error { unlisted.In(c); return nil }), at, "k is not among what this stage uses; list it")
		if err := with(t.Context(), func(*lux.Call) error { panic(buffer.ErrShape) }); !errors.Is(err, buffer.ErrShape) {
			t.Errorf("%v has lost its cause", err)
		}
		exited := buffer.Must(p.Start(t.Context(), do.Bind(func(*lux.Call) error { runtime.Goexit(); return nil }), out.Into(dst)))
		expectError(t, exited.Wait(), "a stage ended its goroutine")
		late := func(c *lux.Call) error { c.OnSuccess(func() error { return errors.New("too late") }); return nil }
		expectOnly(t, with(t.Context(), late), at, "ones: too late")
		if _, err := dst.Values(); !errors.Is(err, buffer.ErrUnfinished) {
			t.Errorf("reading the output of a failed run gave %v", err)
		}
		runMixed(t, p, out.Into(dst))
		expectValues(t, dst, 1, 2, 3)
	})
}

func TestAnExternStageCanRunAPipeline(t *testing.T) {
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		doubled := over(line.At(x).MulK(2))
		inner, values := compile(t, opts, doubled), lux.Reads(line, lux.Only(x))
		out := lux.Extern("out", lux.Vars{x}, func(call *lux.Call, out *ints) error {
			return inner.Run(call.Context(), line.Bind(values.In(call)), doubled.Into(out))
		}, values)
		dst := buffer.Must(buffer.Wrap(make([]int32, 3)))
		runMixed(t, compile(t, opts, out), line.Bind(buffer.Must(buffer.Wrap([]int32{1, 2, 3}))), out.Into(dst))
		expectValues(t, dst, 2, 4, 6)
	})
}

func TestAsyncExternStagesMeet(t *testing.T) {
	each(t, luxtest.Compiled, func(t *testing.T, opts lux.Options) {
		var both sync.WaitGroup
		both.Add(2)
		meet := func(_ *lux.Call, out *ints) error {
			both.Done()
			both.Wait()
			return out.Fill(2)
		}
		a, b := lux.Extern("a", lux.Vars{x}, meet), lux.Extern("b", lux.Vars{x}, meet)
		out, dst := over(a.At(x).Mul(x).Add(b.At(x))), blank[int32](3)
		opts.Schedule = schedule.New()
		opts.Schedule.Func(a).Async()
		runMixed(t, compile(t, opts, out), out.Into(dst))
		expectValues(t, dst, 2, 4, 6)
	})
}

func TestCloseWaitsForExternStagesThatOverlap(t *testing.T) {
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		const runs = 3
		entered, leave, n := make(chan bool), make(chan bool), lux.NewHandle[int32]("n", 0)
		filled := lux.Extern("filled", lux.Vars{x}, func(call *lux.Call, out *ints) error {
			entered <- true
			<-leave
			return out.Fill(n.In(call))
		}, n)
		out := over(lux.Require(filled.At(x).NeK(1), filled.At(x).Add(x), "one"))
		p := compile(t, opts, out)
		var all sync.WaitGroup
		for i := range int32(runs) {
			all.Go(func() {
				dst := blank[int32](2)
				if err := p.Run(t.Context(), n.Bind(i), out.Into(dst)); i == 1 {
					expectError(t, err, "one")
				} else if got, _ := dst.Values(); err != nil || !slices.Equal(got, []int32{i, i + 1}) {
					t.Errorf("run %d gave %v, %v", i, got, err)
				}
			})
			<-entered
		}
		closing := plan.Go(p.Close)
		for !errors.Is(p.Prepare(), lux.ErrClosed) {
			runtime.Gosched()
		}
		close(leave)
		all.Wait()
		check(t, closing.Wait())
	})
}

func TestMistakesInExternStages(t *testing.T) {
	nothing := func(*lux.Call, *ints) error { return nil }
	refused(t, lux.Extern[int32]("e", nil, nil), "extern stage e has a nil function")
	refused(t, lux.Inspect("e", line, nil), "extern stage e has a nil function")
	refused(t, lux.Inspect("e", nil, nothing), "is not set; make it with lux.Define")
	refused(t, lux.Extern("e", nil, nothing, nil), "use 0 of extern stage e is nil")
	refused(t, lux.Extern("e", nil, nothing, lux.Window[int32]{}), "a window is not set; make it with lux.Reads")
	refused(t, lux.Extern("e", nil, nothing, lux.Handle[string]{}), "a handle is not set; make it with lux.NewHandle")
	refused(t, lux.Extern("e", nil, nothing, lux.Param[int32]{}), "an operand is not set")
	refused(t, lux.Extern("e", lux.Vars{{}}, nothing), "one of e's Vars is not set")
	refused(t, lux.Extern("e", lux.Vars{x}, nothing, line.At(x)), "which differs from point to point; make it a Func")
	refused(t, lux.Extern("e", lux.Vars{x}, nothing, lux.Reads(image, lux.Only(x))), "image has 2 dimensions, but is given 1")
	refused(t, lux.Extern("e", lux.Vars{x}, nothing, lux.Reads(line, lux.Span{})), "an operand is not set")
	refused(t, lux.Extern("e", lux.Vars{x}, nothing, lux.Reads(line, lux.Only(y))), "e: uses y, which is not one of its Vars")
}

func TestAMemoCrossesToAnExternStage(t *testing.T) {
	each(t, onDevice, func(t *testing.T, opts lux.Options) {
		gain := lux.NewParam[int32]("gain", 0)
		curve := lux.Define("curve", lux.Vars{x}, x.Mul(gain))
		seen := lux.Inspect("seen", curve, func(*lux.Call, *ints) error { return nil })
		beside := lux.Define("beside", lux.Vars{x}, line.At(x).AddK(1))
		out, dst := over(seen.At(x).Add(curve.At(x), beside.At(x))), blank[int32](3)
		opts.Schedule = schedule.New()
		opts.Schedule.Func(curve).ComputeRoot().GPUSplit(x, xi, 8).Memoize()
		opts.Schedule.Func(beside).ComputeRoot().GPUSplit(x, xi, 8)
		p := compile(t, opts, out)
		for i, c := range []struct {
			gain       int32
			dispatches int64
		}{{1, 3}, {1, 2}, {5, 3}, {5, 2}} {
			before := p.Stats().Dispatches
			runMixed(t, p, gain.Bind(c.gain), lineOf(int32(i), 0, 0), out.Into(dst))
			if expectValues(t, dst, int32(i)+1, 2*c.gain+1, 4*c.gain+1); p.Stats().Dispatches-before != c.dispatches {
				t.Errorf("run %d took %d dispatches, want %d", i, p.Stats().Dispatches-before, c.dispatches)
			}
		}
	})
}
