package lux_test

import (
	"context"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/schedule"
)

func TestUnsetSourcesAreReported(t *testing.T) {
	const words = "is not set; make it with lux.Define, lux.NewInput or lux.NewTable"
	for _, src := range []lux.Source[int32]{
		(*lux.Func[int32])(nil), (*lux.Input[int32])(nil), (*lux.Table[int32])(nil), &lux.Func[int32]{}, &lux.Input[int32]{}, &lux.Table[int32]{},
	} {
		refused(t, over(src.At(x)), words)
		refused(t, over(src.Min(0).Add(src.Extent(src.Rank()))), words)
		refused(t, over(x).SizedLike(src), words)
		refused(t, over(lux.Mirror(src).At()), words)
	}
	refused(t, over(lux.RepeatEdge[int32](nil).At(x)), words)
	refused(t, over(x).SizedLike(nil), words)
	for _, f := range []*lux.Func[int32]{nil, {}} {
		lux.Update("u", nil, f.Cell(x).Add(x), lux.Cell[int32]{}.Set(nil)).Where(nil)
		refused(t, over(f.Sized(nil).SizedLike(line).Spanning(nil, nil).At(x)), words)
	}
}

func TestUnsetOperandsAreReported(t *testing.T) {
	const words = "an operand is not set"
	r := lux.Range("r", lux.I(0), lux.NewParam[int32]("n", 1))
	for _, v := range []lux.Value[int32]{nil, lux.Expr[int32]{}, lux.Var{}, lux.RVar{}, lux.Param[int32]{}, (*lux.Var)(nil), (*lux.Expr[int32])(nil)} {
		refused(t, lux.Define("f", nil, v), words)
		refused(t, over(x.Add(v).Div(v).Shl(v).Gt(v)), words)
		refused(t, over(line.At(v)), words)
		refused(t, over(x).Sized(v), words)
		refused(t, lux.Wrap(over(x).Sized(v)), words)
		refused(t, lux.Constant(line, v), words)
		refused(t, over(lux.Select(x.GtK(0), lux.Clamp(v, v, v), lux.Mux(v, v, lux.Average(v, lux.AbsDiff(v, v))))), words)
		refused(t, over(lux.FromUnit[uint8](lux.ToUnit(lux.SaturatingCast[uint8](v)))), words)
		refused(t, over(lux.Sum(lux.Cast[float32](v), r, lux.Range("q", v, v))), words)
		refused(t, over(lux.Sum(lux.Cast[float32](v), r)), words)
		refused(t, over(lux.NewParamArray[int32]("m", 1).At(v)), words)
	}
	refused(t, lux.Define("f", lux.Vars{{}, {}}, lux.I(0)), "one of f's Vars is not set")
	refused(t, over(lux.Sum(lux.F(1), r, lux.RVar{}.Reversed())), "a range is not set")
	refused(t, over(lux.Param[int32]{}.Within(0, 1)), "a parameter is not set")
	refused(t, over(lux.Param[int32]{Expr: lux.I(1)}.Within(0, 1)), "a parameter is not set")
	refused(t, over(lux.ParamArray[int32]{}.At(x)), "a parameter is not set")
}

func TestWhatIsNoReductionHasNoStep(t *testing.T) {
	for _, e := range []lux.Expr[int32]{{}, x.Expr, over(x).At(x)} {
		if f, step := lux.Reduction(e); f != nil || step.Where(nil) != nil {
			t.Errorf("%v is taken for a reduction", e)
		}
	}
	s := schedule.New()
	s.Update(new(lux.Step).Where(nil)).Unroll(x, 2)
	_, err := lux.Compile(lux.Options{Target: "eval", Schedule: s}, over(x))
	expectError(t, err, "an update that is nil")
}

func TestUnsetArgumentsAreRefused(t *testing.T) {
	f := over(line.At(x))
	p, b := compile(t, evaluator, f), blank[int32](1)
	for _, arg := range []lux.Arg{
		{}, (*lux.Input[int32])(nil).Bind(b), new(lux.Input[int32]).Bind(b), (*lux.Func[int32])(nil).Into(b),
		lux.Param[int32]{}.Bind(1), lux.ParamArray[int32]{}.Bind(1), lux.NewParamArray[int32]("none").Bind(), lux.BufferInfo{}.Bind(b.Untyped()),
	} {
		expectArgError(t, p.Run(t.Context(), arg), "an argument", "is not set; make it with Bind or Into")
	}
	for _, arg := range []lux.Arg{line.Bind(nil), line.Bind(&buffer.Buffer[int32]{}), p.Inputs()[0].Bind(nil), p.Inputs()[0].Bind(&buffer.Untyped{})} {
		expectArgError(t, p.Run(t.Context(), arg, f.Into(b)), "line", "its buffer is nil")
	}
	_, err := lux.ParamInfo{}.Parse("1")
	expectError(t, err, "is not set")

	var unset context.Context
	check(t, p.Run(unset, line.Bind(noisy(blank[int32](1))), f.Into(b)))
	expect(t, b, noise)
}

// A failed Compile gives a nil Pipeline, and a failed Start a nil Job.
func TestUnsetPipelinesAreRefused(t *testing.T) {
	for _, p := range []*lux.Pipeline{nil, {}} {
		job, startErr := p.Start(t.Context())
		_, newErr := p.NewOutputs()
		for _, err := range []error{p.Run(t.Context()), p.Prepare(), startErr, newErr, job.Wait(), new(lux.Job).Wait()} {
			expectError(t, err, "is not set")
		}
		if kind, _ := p.Target(); kind != "" || p.Inputs() != nil || p.Outputs() != nil || p.Params() != nil || p.Stats() != (lux.Stats{}) {
			t.Error("a pipeline that is not set describes something")
		}
		check(t, p.Close())
	}
}
