package lux_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/schedule"
)

// lineAt is the place of the caller, as a message quotes it.
func lineAt() string { return strings.TrimSuffix(place(1), ": ") }

func TestRequirementsOfBuffers(t *testing.T) {
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		in, first := lux.NewInput[int32]("in%d", 2), lux.NewParam[int32]("first", 0)
		out := lux.Define("out", lux.Vars{x, y}, in.At(x, y))
		lux.Update("add", nil, out.Cell(x, y).Add(in.Stride(1).Add(out.Buffer().Extent(1))))
		_, dense := in.Buffer().RequireStride(0, lux.I(1)).RequireMin(1, first), lineAt()
		_, even := in.Buffer().Require(in.Extent(0).ModK(2).EqK(0), "100% even", in.Extent(0), in.Extent(1)), place(0)
		_, same := out.Buffer().RequireExtent(0, in.Extent(0)), lineAt()
		for _, opts.Dynamic = range []bool{false, true} {
			p, src, dst := compile(t, opts, out), noisy(blank[int32](4, 6)), blank[int32](4, 3)
			try := func(src, dst *ints, args ...lux.Arg) error {
				return p.Run(t.Context(), append(args, in.Bind(src), out.Into(dst))...)
			}
			check(t, try(src, dst))
			expect(t, dst, func(at ...int) int32 { return noise(at...) + 4 + 3 })
			expectArgError(t, try(buffer.Must(blank[int32](6, 4).Transpose(0, 1)), dst), "in%d", "its stride in dimension 0 is 6, but "+dense+" requires 1")
			expectArgError(t, try(src, dst, first.Bind(-1)), "in%d", "its min in dimension 1 is 0, but "+dense+" requires -1 (first)")
			check(t, try(moved(src, 0, -1), dst, first.Bind(-1)))
			expectArgError(t, try(blank[int32](5, 6), blank[int32](5, 3)), "in%d", even+"100% even: 5, 6")
			expectArgError(t, try(src, blank[int32](2, 3)), "out", "its extent in dimension 0 is 2, but "+same+" requires 4 (in%d.extent0)")
		}
	})
}

func TestRequiredAlignment(t *testing.T) {
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		in := lux.NewInput[int32]("in", 1)
		in.Buffer().RequireAlignment(32)
		out, all := over(in.At(x)), blank[int32](16)
		p := compile(t, opts, out)
		in.Buffer().RequireAlignment(64).RequireExtent(0, lux.I(1)) // after the snapshot
		wrapped := buffer.Must(buffer.WrapBytes(all.Type(), buffer.Must(buffer.HostBytes(64)), 0, all.Dims()...))
		for _, whole := range []*ints{all, buffer.Must(buffer.As[int32](wrapped))} {
			from := func(i int) error {
				return p.Run(t.Context(), in.Bind(buffer.Must(whole.Crop(0, i, 2))), out.Into(moved(blank[int32](2), i)))
			}
			check(t, from(8))
			expectArgError(t, from(2), "in", "must be aligned to 32 bytes, but is aligned to 8")
		}
	})
}

func TestMistakesInRequirements(t *testing.T) {
	with := func(declare func(lux.BufferSpec)) lux.Output {
		in := lux.NewInput[int32]("in", 1)
		declare(in.Buffer())
		return over(in.At(x))
	}
	refused(t, with(func(s lux.BufferSpec) { s.RequireMin(1, lux.I(0)) }), "in has 1 dimensions, counted from 0, so there is no dimension 1")
	refused(t, with(func(s lux.BufferSpec) { s.RequireStride(0, nil) }), "an operand is not set")
	refused(t, with(func(s lux.BufferSpec) { s.RequireExtent(0, x) }), "a requirement of in's buffer may use only constants, parameters and shapes")
	refused(t, with(func(s lux.BufferSpec) { s.Require(line.At(lux.I(0)).GtK(0), "") }), "check values with lux.Require")
	refused(t, with(func(s lux.BufferSpec) { s.RequireAlignment(24) }), "in cannot be aligned to 24 bytes; give a power of two")
	refused(t, with(func(s lux.BufferSpec) { s.Estimate(1, 2) }), "the estimate of in: it has 1 dimensions, but the region has 2")
	refused(t, with(func(s lux.BufferSpec) { s.Estimate(-1) }), "negative extent")
	refused(t, with(func(s lux.BufferSpec) { s.RequireMin(0, lux.Define("f", lux.Vars{x}, x).Buffer().Min(0)) }), "the shape of f's buffer is used, but it is not an output")
	refused(t, over(lux.NewParam[int32]("k", 0).Estimate(9).Within(0, 4)), "the estimate of k: 9 is outside its range, 0 to 4")
	refused(t, over(lux.NewParam[int32]("k", 0).Within(0, 4).Estimate(9)), "the estimate of k: 9 is outside its range, 0 to 4")
	refused(t, over((*lux.Input[int32])(nil).Buffer().RequireAlignment(3).Texture().Estimate().RequireMin(0, nil).Stride(0)), "is not set")
}

func expectNeed(t *testing.T, needs lux.Needs, in *lux.Input[int32], want ...buffer.Range) {
	t.Helper()
	if got := needs.Of(in); !slices.Equal(got, want) {
		t.Errorf("it needs %v, want %v", got, want)
	}
}

func TestBoundsQuery(t *testing.T) {
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		shift := lux.NewParam[int32]("shift", 1)
		out := lux.Define("out", lux.Vars{x, y}, image.At(x.MulK(2), y).Add(image.At(x.MulK(2), y.Add(shift)), lux.RepeatEdge(line).At(x)))
		p, region := compile(t, opts, out), out.Buffer().Region(span(-2, 1<<20), span(5, 1<<20))
		needs := buffer.Must(p.Bounds(region, line.Buffer().Sized(10), shift.Bind(-3)))
		expectNeed(t, needs, image, span(-4, 2<<20-1), span(2, 1<<20+3))
		expectNeed(t, needs, line, span(0, 10))
		expectNeed(t, buffer.Must(p.Bounds(out.Buffer().Sized(0, 4))), image, span(0, 0), span(0, 0))
		if p.Stats().Compiles != 0 {
			t.Error("a query compiled")
		}

		dst, edge := out.Into(moved(blank[int32](3, 2), 1, 1)), lineOf(1)
		needs = buffer.Must(p.Bounds(dst, edge))
		src := buffer.Must(blank[int32](9, 9).CropBox(needs.Of(image)...))
		run(t, p, dst, edge, image.Bind(src))
		expectArgError(t, p.Run(t.Context(), dst, edge, image.Bind(buffer.Must(src.Crop(1, 1, 2)))), "image", "too small")

		for words, args := range map[string][]lux.Arg{
			"line: what is needed of line depends on this input's shape": {region},
			"out: this output has no buffer":                             {edge},
			"out: it is given twice":                                     {region, dst},
			"out: it has 2 dimensions, but the region has 1":             {out.Buffer().Sized(1)},
			"an argument: it is not set":                                 {lux.BufferSpec{}.Sized()},
		} {
			_, err := p.Bounds(args...)
			expectError(t, err, words)
		}
		expectArgError(t, p.Run(t.Context(), region, edge, image.Bind(src)), "out", "only in Bounds and Prepare")
	})
}

func TestPrepareCompilesForEstimates(t *testing.T) {
	each(t, luxtest.Compiled, func(t *testing.T, opts lux.Options) {
		pixels, weights, taps := lux.NewInput[int32]("pixels", 3), lux.NewInput[int32]("weights", 1), lux.NewParam[int32]("taps", 1).Estimate(3)
		pixels.Buffer().Estimate(70, 5, 3).RequireStride(2, lux.I(1)).RequireStride(0, pixels.Extent(2))
		r := lux.Range("r", lux.I(0), taps)
		out := lux.Define("out", lux.Vars{x, y}, lux.Sum(pixels.At(x, y, r).Mul(weights.At(r)), r)).SizedLike(pixels)
		p := compile(t, opts, out)
		check(t, p.Prepare())
		before, dst := p.Stats().Compiles, blank[int32](70, 5)
		run(t, p, pixels.Bind(noisy(buffer.Must(buffer.NewInterleaved[int32](70, 5, 3)))), weights.Bind(noisy(blank[int32](3))), taps.Bind(3), out.Into(dst))
		expect(t, dst, func(at ...int) int32 {
			return sumOf(0, 3, func(c int) int32 { return noise(at[0], at[1], c) * noise(c) })
		})
		if after := p.Stats().Compiles; before != 1 || after != 1 {
			t.Errorf("there was %d compile before the run, and %d after", before, after)
		}
	})
}

func TestPrepareSaysWhichSizeItLacks(t *testing.T) {
	_, out := blur()
	p := compile(t, evaluator, out)
	expectArgError(t, p.Prepare(), "out", "or a size with Buffer().Sized")
	expectArgError(t, p.Prepare(out.Buffer().Sized(4, 4)), "image", "or a size with Buffer().Sized or Buffer().Estimate")
	check(t, p.Prepare(out.Buffer().Sized(4, 4), image.Buffer().Sized(4, 4)))
}

func TestMetadataListsWhatWasDeclared(t *testing.T) {
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		in, gain := lux.NewInput[int32]("in", 1), lux.NewParam[int32]("gain", 1).Estimate(2).Within(0, 4)
		in.Buffer().RequireAlignment(16).Texture().EstimateRegion(span(-1, 9)).Require(in.Extent(0).GtK(1), "it is long")
		out := over(in.At(x).Mul(gain))
		out.Buffer().RequireExtent(0, in.Extent(0))
		p := compile(t, opts, out)
		if i := p.Inputs()[0]; i.Alignment != 16 || !i.Texture || !slices.Equal(i.Estimate, []buffer.Range{span(-1, 9)}) || !slices.Equal(i.Requirements, []string{"it is long"}) {
			t.Errorf("the input is %+v", i)
		}
		if o := p.Outputs()[0]; o.Alignment != 0 || o.Texture || o.Estimate != nil || !slices.Equal(o.Requirements, []string{"its extent in dimension 0 is in.extent0"}) {
			t.Errorf("the output is %+v", o)
		}
		if k := p.Params()[0]; k.Default != "1" || k.Estimate != "2" || k.Max != "4" {
			t.Errorf("the parameter is %+v", k)
		}
	})
}

func TestAHalfParameterParsesOnlyWhatItHolds(t *testing.T) {
	k := compile(t, evaluator, over(lux.NewParam("k", buffer.NewFloat16(1)))).Params()[0]
	_, err := k.Parse("65504")
	check(t, err)
	_, err = k.Parse("65520")
	expectArgError(t, err, "k", `"65520" is not a valid float16: value out of range`)
}

func TestNewOutputsAreAsRequired(t *testing.T) {
	w, h := image.Extent(0), image.Extent(1)
	cases := map[string]func(out *lux.Func[int32], s lux.BufferSpec){
		"[{0 5 3} {0 4 15} {0 3 1}]": func(out *lux.Func[int32], s lux.BufferSpec) {
			out.Sized(w, h, lux.I(3)).Buffer().RequireStride(2, lux.I(1)).RequireStride(0, s.Extent(2))
		},
		"[{0 5 4} {0 4 24} {0 3 1}]": func(out *lux.Func[int32], s lux.BufferSpec) {
			out.Sized(w, h, lux.I(3)).Buffer().RequireStride(2, lux.I(1)).RequireStride(0, lux.I(4)).RequireStride(1, s.Stride(0).Mul(w.AddK(1)))
		},
		"[{0 5 1} {0 4 -8} {0 2 100}]": func(out *lux.Func[int32], _ lux.BufferSpec) {
			out.Sized(w, h, lux.I(2)).Buffer().RequireStride(1, lux.I(-8)).RequireStride(2, lux.I(100)).RequireStride(0, lux.I(1))
		},
		"[{0 5 8} {0 4 2} {0 2 40}]": func(out *lux.Func[int32], _ lux.BufferSpec) {
			out.Sized(w, h, lux.I(2)).Buffer().RequireStride(0, lux.I(8)).RequireStride(1, lux.I(2)).RequireAlignment(4096)
		},
		"[{0 4 1} {-1 4 4} {0 2 16}]": func(out *lux.Func[int32], s lux.BufferSpec) {
			out.Sized(w, h, h).Buffer().RequireExtent(0, s.Extent(0).DivK(2).MulK(2)).RequireMin(1, lux.I(-1)).RequireExtent(2, h.DivK(2))
		},
	}
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		for want, declare := range cases {
			out := lux.Define("out", lux.Vars{x, y, z}, x.Add(y.MulK(10), z.MulK(100)))
			declare(out, out.Buffer())
			p, src := compile(t, opts, out), image.Bind(blank[int32](5, 4))
			check(t, p.Prepare(src))
			dst := buffer.Must(buffer.As[int32](buffer.Must(p.NewOutputs(src))[0]))
			run(t, p, src, out.Into(dst))
			expect(t, dst, func(at ...int) int32 { return int32(at[0] + 10*at[1] + 100*at[2]) })
			if got := fmt.Sprint(dst.Dims()); got != want || p.Stats().Compiles != 1 {
				t.Errorf("the output is %s after %d compiles, want %s after 1", got, p.Stats().Compiles, want)
			}
		}
	})
}

func TestSizesFollowFromRequirements(t *testing.T) {
	pixels := lux.NewInput[int32]("pixels", 2)
	pixels.Buffer().RequireExtent(1, lux.I(3)).RequireMin(0, lux.I(0))
	half, whole := over(x), over(pixels.At(x.AddK(2), lux.I(0))).Sized(lux.I(6))
	half.Buffer().RequireExtent(0, whole.Buffer().Extent(0).DivK(2))
	p := compile(t, evaluator, half, whole)
	check(t, p.Prepare())
	expectRegion(t, buffer.Must(p.NewOutputs(pixels.Bind(blank[int32](8, 3))))[0], span(0, 3))

	crowded := lux.Define("crowded", lux.Vars{x, y}, x).Sized(lux.I(4), lux.I(4))
	crowded.Buffer().RequireStride(0, lux.I(1)).RequireStride(1, lux.I(3))
	_, err := compile(t, evaluator, crowded).NewOutputs()
	expectArgError(t, err, "crowded", "dimension 1 has the stride 3, but the denser ones take 4 elements")
}

func TestBoundsCountsWhatAScheduleBounds(t *testing.T) {
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		f := over(line.At(x).MulK(2))
		out, dst := over(f.At(x)), blank[int32](3)
		opts.Schedule = schedule.New()
		opts.Schedule.Func(f).ComputeRoot().Bound(x, lux.I(-1), lux.I(8))
		p := compile(t, opts, out)
		expectNeed(t, buffer.Must(p.Bounds(out.Into(dst))), line, span(-1, 8))
		check(t, p.Prepare(out.Into(dst)))
		run(t, p, line.Bind(moved(blank[int32](8), -1)), out.Into(dst))
	})
}

func TestEarlierSizesNeverMakeARunIllegal(t *testing.T) {
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		out := over(line.At(x.Mod(lux.NewParam[int32]("n", 3).Within(0, 4))))
		for _, opts.Dynamic = range []bool{false, true} {
			p, dst := compile(t, opts, out), blank[int32](1)
			run(t, p, lineOf(1, 2, 3), out.Into(blank[int32](5)))
			run(t, p, lineOf(1, 2, 3, 4), out.Into(blank[int32](6)))
			expectNeed(t, buffer.Must(p.Bounds(out.Into(dst))), line, span(0, 1))
			run(t, p, lineOf(7), out.Into(dst))
			compiles := p.Stats().Compiles
			run(t, p, lineOf(8), out.Into(dst))
			expectArgError(t, p.Run(t.Context(), lineOf(8), out.Into(blank[int32](5))), "line", "too small")
			if expectValues(t, dst, 8); p.Stats().Compiles != compiles {
				t.Error("a known shape, or a run that was refused, compiled")
			}
		}
	})
}

func TestTruncatedCoordinatesNeedOnlyWhatTheyReach(t *testing.T) {
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		quo, rem := over(line.At(lux.Quo(x, lux.I(2)))), over(line.At(lux.Rem(x, lux.I(3))))
		expectValues(t, realize(t, opts, quo, blank[int32](6), lineOf(1, 2, 3)), 1, 1, 2, 2, 3, 3)
		expectValues(t, realize(t, opts, rem, blank[int32](6), lineOf(1, 2, 3)), 1, 2, 3, 1, 2, 3)
		src := line.Bind(moved(buffer.Must(buffer.From([]int32{1, 2, 3})), -1))
		expectValues(t, realize(t, opts, quo, moved(blank[int32](7), -3), src), 1, 1, 2, 2, 2, 3, 3)
	})
}

func TestARunWritesPartOfABufferWithGaps(t *testing.T) {
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		out := lux.Define("out", lux.Vars{x, y}, image.At(x, y).Neg())
		p := compile(t, opts, out)
		for _, strides := range [][]int{{3, 0}, {2, 150}} {
			gapped := func() *ints {
				return noisy(buffer.Must(buffer.NewWith[int32](buffer.Options{Strides: strides}, 70, 4)))
			}
			dst := gapped()
			run(t, p, image.Bind(gapped()), out.Into(buffer.Must(dst.CropBox(span(1, 3), span(0, 2)))))
			run(t, p, image.Bind(gapped()), out.Into(buffer.Must(dst.Crop(1, 3, 1))))
			expect(t, dst, func(at ...int) int32 {
				if at[1] == 3 || at[0] >= 1 && at[0] < 4 && at[1] < 2 {
					return -noise(at...)
				}
				return noise(at...)
			})
		}
	})
}
