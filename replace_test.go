package lux_test

import (
	"slices"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/ir"
)

// shifter reads its input one further on, as far as the edge.
func shifter() (*lux.Input[int32], *lux.Func[int32]) {
	in := lux.NewInput[int32]("in", 1)
	return in, lux.Define("out", lux.Vars{x}, lux.RepeatEdge(in).At(x.AddK(1))).SizedLike(in)
}

// runSized gives the first output, at its declared size.
func runSized[T lux.Scalar](t *testing.T, prog lux.Program, opts lux.Options, args ...lux.Arg) *buffer.Buffer[T] {
	t.Helper()
	p := luxtest.Compile(t, prog, opts)
	outputs, err := p.NewOutputs(args...)
	check(t, err)
	for i, out := range p.Outputs() {
		args = append(args, out.Bind(outputs[i]))
	}
	run(t, p, args...)
	return buffer.Must(buffer.As[T](outputs[0]))
}

func TestAReplacedInputHasTheValuesAndSizeOfItsFunc(t *testing.T) {
	in, out := shifter()
	pairs := lux.NewInput[int32]("pairs", 1)
	sums := lux.Define("sums", lux.Vars{x}, pairs.At(x.MulK(2)).Add(pairs.At(x.MulK(2).AddK(1)))).Sized(pairs.Extent(0).DivK(2))
	prog := lux.Program{Outputs: []lux.Output{out}, Replace: []lux.Replacement{lux.Replace(in, sums)}}
	if got := prog.Inputs(); !slices.Equal(got, []lux.Untyped{pairs.Untyped()}) {
		t.Errorf("the inputs are %v", got)
	}
	src := buffer.Must(buffer.From([]int32{1, 2, 3, 4, 5, 6}))
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		expectValues(t, runSized[int32](t, prog, opts, pairs.Bind(src)), 7, 11, 11)
		expectValues(t, runSized[int32](t, lux.Program{Outputs: prog.Outputs}, opts, in.Bind(src)), 2, 3, 4, 5, 6, 6)
	})
}

func TestAReplacementMayFilterWhatItReplaces(t *testing.T) {
	in, out := shifter()
	halved := lux.Define("halved", lux.Vars{x}, lux.RepeatEdge(in).At(x.MulK(2).AddK(1))).Sized(in.Extent(0).DivK(2))
	prog := lux.Program{Outputs: []lux.Output{out}, Replace: []lux.Replacement{lux.Replace(in, halved)}}
	expectValues(t, runSized[int32](t, prog, luxtest.Options(t, luxtest.CPU), in.Bind(buffer.Must(buffer.From([]int32{1, 2, 3, 4, 5, 6})))), 4, 6, 6)
}

func TestExternStagesReadTheReplacement(t *testing.T) {
	in := lux.NewInput[int32]("in", 1)
	window := lux.Reads(in, lux.Only(x))
	out := lux.Extern("out", lux.Vars{x}, func(call *lux.Call, out *buffer.Buffer[int32]) error { return out.CopyFrom(window.In(call)) }, window).SizedLike(in)
	prog := lux.Program{Outputs: []lux.Output{out}, Replace: []lux.Replacement{lux.Replace(in, lux.Define("ramp", lux.Vars{x}, x.MulK(3)).Sized(lux.I(3)))}}
	expectValues(t, runSized[int32](t, prog, luxtest.Options(t, luxtest.CPU)), 0, 3, 6)
}

func TestAReplacementMeetsTheInputsRequirements(t *testing.T) {
	in, out := shifter()
	in.Buffer().RequireExtent(0, lux.I(3)).RequireStride(0, lux.I(7))
	n := lux.NewParam[int32]("n", 3)
	prog := lux.Program{Outputs: []lux.Output{out}, Replace: []lux.Replacement{lux.Replace(in, lux.Define("ramp", lux.Vars{x}, x).Sized(n))}}
	opts := luxtest.Options(t, luxtest.CPU)
	expectValues(t, runSized[int32](t, prog, opts), 1, 2, 2)
	expectArgError(t, luxtest.Compile(t, prog, opts).Run(t.Context(), n.Bind(4), out.Into(blank[int32](4))), "in", "extent", "3")
}

func TestBadReplacementsAreReported(t *testing.T) {
	in, out := shifter()
	ramp := lux.Define("ramp", lux.Vars{x}, x).Sized(lux.I(3))
	for want, list := range map[string][]lux.Replacement{
		"is not set":        {lux.Replace(in, nil)},
		"cannot replace it": {lux.Replace(in, lux.Define("flat", lux.Vars{x}, lux.F(0)))},
		"needs a size":      {lux.Replace(in, lux.Define("endless", lux.Vars{x}, x))},
		"replaced twice":    {lux.Replace(in, ramp), lux.Replace(in, ramp)},
	} {
		_, err := lux.Program{Outputs: []lux.Output{out}, Replace: list}.Compile(lux.Options{Target: luxtest.Eval})
		expectError(t, err, "replace_test.go", want)
	}
}

func TestUntypedStagesCanBeOutputs(t *testing.T) {
	ramp := lux.Define("ramp", lux.Vars{x}, lux.Cast[uint8](x.MulK(51))).Sized(lux.I(3))
	funcs := lux.Program{Outputs: []lux.Output{lux.Define("out", lux.Vars{x}, ramp.At(x))}}.Funcs()
	if len(funcs) != 2 || funcs[0].Name() != "ramp" || !funcs[0].IsSized() || funcs[1].IsSized() {
		t.Fatalf("the Funcs are %v", funcs)
	}
	wide := funcs[0].ToUnit().Untyped().FromUnit(ir.Uint16)
	expectValues(t, runSized[uint16](t, lux.Program{Outputs: []lux.Output{wide}}, luxtest.Options(t, luxtest.CPU)), 0, 51*257, 102*257)
	_, err := lux.Compile(lux.Options{Target: luxtest.Eval}, lux.Define("out", lux.Vars{x}, lux.As[int8](funcs[0]).At(x)))
	expectError(t, err, "ramp holds uint8, not int8")
}
