package lux_test

import (
	"math"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/schedule"
)

func TestMistakesInFixedPoint(t *testing.T) {
	b := lux.K[uint8](1)
	refused(t, over(lux.WideningSub[uint16](b, b)), "WideningSub of uint8 and uint8 can give -255, which uint16 cannot hold; name a type that can")
	refused(t, over(lux.WideningMul[int16](b, b)), "WideningMul of uint8 and uint8 can give 65025, which int16 cannot hold")
	refused(t, over(lux.MulShr(b, b, 16)), "MulShr shifts by 16, but a product of uint8 may be shifted by 0 to 15")
	refused(t, over(lux.RoundingMulShr(b, b, -1)), "RoundingMulShr shifts by -1")
	refused(t, over(lux.Strict(lux.Sin[float32](nil).Mod(nil))), "an operand is not set")
}

func TestSaturatingCastsOfFloats(t *testing.T) {
	in := lux.NewTable("in", 1e300, -1e300, 1.75, math.Inf(1), math.NaN())
	luxtest.Each(t, []string{luxtest.Eval, luxtest.CPU}, func(t *testing.T, opts lux.Options) {
		short := lux.SaturatingCast[lux.Float16](in.At(x))
		expectValues(t, realize(t, opts, over(lux.Select(lux.IsNaN(short), lux.F(9), lux.Cast[float32](short))), blank[float32](5)), 65504, -65504, 1.75, 65504, 9)
		expectValues(t, realize(t, opts, over(lux.SaturatingCast[float32](in.At(x))), blank[float32](3)), math.MaxFloat32, -math.MaxFloat32, 1.75)
		expectValues(t, realize(t, opts, over(lux.SaturatingCast[int8](in.At(x))), blank[int8](5)), 127, -128, 1, 127, 0)
	})
}

// The limits of these operations are enough to make them coordinates.
func TestOperationsAsCoordinates(t *testing.T) {
	table, word := lux.NewTable[int32]("table", 10, 11, 12, 13, 14, 15, 16, 17, 18), lux.NewTable[uint8]("word", 0, 7, 255)
	luxtest.Each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		at := func(i lux.Value[int32], want ...int32) {
			t.Helper()
			expectValues(t, realize(t, opts, over(table.At(i)), blank[int32](3)), want...)
		}
		at(lux.Cast[int32](lux.PopCount(word.At(x))), 10, 13, 18)
		at(lux.Cast[int32](lux.LeadingZeros(word.At(x))), 18, 15, 10)
		at(lux.Quo(x.MulK(3).SubK(3), lux.I(2)).AddK(2), 11, 12, 13)
		at(lux.Cast[int32](lux.Sin(lux.Cast[float32](x)).MulK(4).AddK(4)), 14, 17, 17)
	})
}

func TestStrictReductions(t *testing.T) {
	const n = 3000
	r, k := lux.Range("r", lux.I(0), lux.I(n)), lux.Range("k", lux.I(0), lux.I(2))
	term := lux.Cast[float32](r.Add(x)).MulK(0.1).SubK(100)
	least, at := lux.ArgMin(lux.Sum(term.Mul(term), k), r)
	var sum, square float32 = 0, math.MaxFloat32
	var place int32
	for i := range int32(n) {
		v := float32(float32(i)*0.1) - 100
		if sum += v; float32(v*v)*2 < square {
			square, place = float32(v*v)*2, i
		}
	}
	luxtest.Each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		expectValues(t, realize(t, opts, over(lux.Strict(lux.Sum(term, r))), blank[float32](1)), sum)
		expectValues(t, realize(t, opts, over(lux.Strict(least.Add(lux.Cast[float32](at[0])))), blank[float32](1)), square+float32(place))
	})
	count := lux.Sum(r, r)
	before, _ := lux.Reduction(count)
	if after, _ := lux.Reduction(lux.Strict(count)); after.IRStage() != before.IRStage() {
		t.Error("a sum of integers was copied, so a schedule for it would no longer apply")
	}
}

// halfStages passes 16-bit floats through every kind of storage.
func halfStages[H lux.Half](t *testing.T, of func(float32) H, value func(H) float32) {
	const width = 37
	in, gain, table := lux.NewInput[H]("in", 1), lux.NewParam("gain", of(1)).Within(of(0), of(4)), lux.NewTable("table", of(0.1), of(-3))
	scaled := lux.Define("scaled", lux.Vars{x}, in.At(x).Mul(gain).AddK(of(0.3)))
	pairs := lux.Define("pairs", lux.Vars{x}, scaled.At(x).Sub(scaled.At(x.AddK(1)), table.At(x.ModK(2))))
	running, last := lux.Define("running", lux.Vars{x}, pairs.At(x)), lux.Define("last", lux.Vars{x}, lux.Nearest[H](0.5))
	twice := lux.Range("twice", lux.I(0), lux.I(2))
	lux.Update("swap", lux.Over{twice}, running.Cell(x).Add(last.At(x)), last.Cell(x).Set(running.At(x)))

	r := func(v float32) float32 { return value(of(v)) }
	var pixels, want []H
	for i := range width + 1 {
		pixels = append(pixels, of(float32(i*i%23)/7))
	}
	step := func(i int) float32 { return r(r(value(pixels[i])*r(1.7)) + r(0.3)) }
	for i := range width {
		v := r(r(step(i)-step(i+1)) - r([]float32{0.1, -3}[i%2]))
		want = append(want, of(r(v+0.5)+v))
	}
	inner := lux.NewVar("inner")
	shared, stored := schedule.New(), schedule.New()
	shared.Func(pairs).ComputeRoot().GPUSplit(x, inner, 16)
	shared.Func(scaled).ComputeAt(pairs, x).GPUThreads(x)
	stored.Func(scaled).ComputeRoot().Vectorize(x, 3).GPUSplit(x, inner, 4)
	luxtest.Each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		for _, opts.Schedule = range []*schedule.Schedule{nil, shared, stored} {
			src := buffer.Must(buffer.Wrap(pixels, width+1))
			expectValues(t, realize(t, opts, running, blank[H](width), in.Bind(src), gain.Bind(of(1.7))), want...)
			if err := src.Close(); err != nil {
				t.Error(err)
			}
		}
		opts.Schedule = nil
		many := lux.Range("many", lux.I(0), lux.I(4096))
		expectValues(t, realize(t, opts, over(lux.Sum(lux.Nearest[H](1), many)), blank[H](1)), of(4096))
	})
}

func TestHalvesInPipelines(t *testing.T) {
	t.Run("float16", func(t *testing.T) { halfStages(t, buffer.NewFloat16, lux.Float16.Float32) })
	t.Run("bfloat16", func(t *testing.T) { halfStages(t, buffer.NewBFloat16, lux.BFloat16.Float32) })
}

// Any two of a value and its neighbours, in each coordinate and in the seed, should fill a square evenly.
func TestRandomValuesAreUniformAndIndependent(t *testing.T) {
	const side, cells = 128, 16
	opts := luxtest.Options(t, luxtest.Eval)
	draw := func(v lux.Expr[float32]) []float64 {
		return luxtest.Floats(t, realize(t, opts, lux.Define("v", lux.Vars{x, y}, v), blank[float32](side, side)).Untyped())
	}
	seed, left, top := lux.K[uint32](0), x.MulK(2), y.MulK(2)
	first := draw(lux.Random[float32](seed, left, top, lux.I(0)))
	for name, other := range map[string]lux.Expr[float32]{
		"x":        lux.Random[float32](seed, left.AddK(1), top, lux.I(0)),
		"y":        lux.Random[float32](seed, left, top.AddK(1), lux.I(0)),
		"channel":  lux.Random[float32](seed, left, top, lux.I(1)),
		"seed":     lux.Random[float32](seed.AddK(1), left, top, lux.I(0)),
		"rank":     lux.Random[float32](seed, left, top, lux.I(0), lux.I(0)),
		"low bits": lux.Cast[float32](lux.Random[uint32](seed, left, top, lux.I(0)).AndK(cells - 1)).DivK(cells),
		"float64":  lux.Cast[float32](lux.Random[float64](seed, left, top, lux.I(0)).MulK(1 << 48).ModK(1)),
		"float16":  lux.Cast[float32](lux.Random[lux.Float16](seed, left, top)),
	} {
		var counts [cells][cells]float64
		for i, v := range draw(other) {
			if v < 0 || v >= 1 {
				t.Fatalf("%s: a value is %v", name, v)
			}
			counts[int(first[i]*cells)][int(v*cells)]++
		}
		const expected, freedom = side * side / (cells * cells), cells*cells - 1
		chiSquared := 0.0
		for _, row := range counts {
			for _, n := range row {
				chiSquared += (n - expected) * (n - expected) / expected
			}
		}
		if math.Abs(chiSquared-freedom) > 4*math.Sqrt(2*freedom) {
			t.Errorf("%s: χ² is %.0f, with %d degrees of freedom", name, chiSquared, freedom)
		}
	}
}

func TestAWidenedIntegerIsOrderedAgainstConstants(t *testing.T) {
	in := lux.NewInput[int32]("in", 1)
	wide := lux.Cast[int64](in.At(x).Add(x))
	order := lux.Select(wide.LtK(-3), lux.I(0), lux.Select(wide.GtK(1), lux.I(2), lux.I(1)))
	out := lux.Define("out", lux.Vars{x}, order.Add(lux.Select(lux.Cast[int64](x).LeK(1), lux.I(10), lux.I(0))))
	each(t, []string{luxtest.Eval, luxtest.CPU, luxtest.Vulkan}, func(t *testing.T, opts lux.Options) {
		src := buffer.Must(buffer.Wrap([]int32{-4, -4, -1, -1}, 4))
		expectValues(t, realize(t, opts, out, blank[int32](4), in.Bind(src)), 10, 11, 1, 2)
	})
}
