package lux_test

import (
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
)

// flipped is line with n exclusive ors, in one expression.
func flipped(n int) lux.Expr[int32] {
	v, one := line.At(x), lux.I(1)
	for range n {
		v = v.Xor(one)
	}
	return v
}

func staged(n int) *lux.Func[int32] {
	f := over(line.At(x))
	for range n - 1 {
		f = over(f.At(x).XorK(1))
	}
	return f
}

func ranked(n int) *lux.Func[int32] {
	vars, at := lux.Vars{x}, []lux.Value[int32]{x}
	for range n - 1 {
		vars, at = append(vars, lux.NewVar("w")), append(at, lux.I(0))
	}
	return over(lux.Define("wide", vars, line.At(x)).At(at...))
}

func TestAlgorithmsJustWithinTheLimitsRun(t *testing.T) {
	// Each flips a bit an even number of times.
	for _, f := range []*lux.Func[int32]{over(flipped(ir.MaxDepth - 4)), staged(ir.MaxStages - 1), ranked(ir.MaxLoops)} {
		expect(t, realize(t, evaluator, f, blank[int32](3), line.Bind(noisy(blank[int32](3)))), noise)
	}
}

func TestALongKernelIsCutIntoBlocksAndStillRight(t *testing.T) {
	v := line.At(x)
	for i := range int32(1500) {
		v = v.MulK(69069).XorK(i)
	}
	in, f := line.Bind(noisy(blank[int32](40))), over(v)
	want := realize(t, evaluator, f, blank[int32](40), in)
	expect(t, realize(t, lux.Options{Target: "cpu"}, f, blank[int32](40), in), func(at ...int) int32 { return buffer.Must(want.At(at...)) })
}

func TestAlgorithmsPastALimitAreRefused(t *testing.T) {
	updated, large := over(lux.I(0)), lux.I(0)
	for range ir.MaxStages {
		lux.Update("u", nil, updated.Cell(x).Add(lux.I(1)))
	}
	for range ir.MaxOperations / 1000 {
		large = large.Add(flipped(1000))
	}
	for cause, outputs := range map[string][]*lux.Func[int32]{
		"over 16384 operations deep": {over(flipped(ir.MaxDepth)), over(lux.Sum(flipped(100_000), lux.Range("r", lux.I(0), lux.I(2))))},
		"over 4096 stages":           {staged(ir.MaxStages + 1), updated},
		"over 262144 operations":     {over(large)},
		"a stage has at most 64":     {ranked(ir.MaxLoops + 1)},
	} {
		for _, out := range outputs {
			_, err := lux.Compile(evaluator, out)
			expectError(t, err, "_test.go:", cause)
		}
	}
}

func TestUnrollingMultipliesThroughStages(t *testing.T) {
	r, inner, outer := lux.Range("r", lux.I(0), lux.I(64)), over(line.At(x)), over(lux.I(0))
	add := lux.Update("add", lux.Over{r}, outer.Cell(x).Add(inner.At(x.Add(r))))
	s := schedule.New()
	s.Update(add).Reorder(x, r).Unroll(r, 64)
	s.Func(inner).ComputeAt(add, x).Unroll(x, 64)
	_, err := lux.Compile(lux.Options{Target: evaluator.Target, Schedule: s}, outer)
	expectError(t, err, "size_test.go:", "is unrolled over 1024 times, with the loops that it is computed in")
}

func TestInliningThatMultipliesIsRefused(t *testing.T) {
	f, s := over(line.At(x.ModK(8))), schedule.New()
	for range 25 {
		s.Func(f).Inline()
		f = over(f.At(x.MulK(2)).Mul(f.At(x.MulK(2).AddK(1))))
	}
	err := compile(t, lux.Options{Target: luxtest.CPU, Schedule: s}, f).Prepare(line.Bind(blank[int32](8)), f.Into(blank[int32](1)))
	expectError(t, err, "_test.go:", "over 16384 points of the Funcs that are inlined")
}
