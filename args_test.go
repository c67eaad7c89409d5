package lux_test

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
)

func TestBadArgumentsAreNamedAndChangeNothing(t *testing.T) {
	gain, pair := lux.NewParam[float32]("gain", 1).Within(0, 4), lux.NewParamArray[int32]("pair", 1, 2)
	inner := lux.Define("inner", lux.Vars{x}, line.At(x.AddK(1)))
	f := lux.Define("f", lux.Vars{x}, inner.At(x).Add(lux.Cast[int32](gain), pair.At(x)))
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		p, src, dst, closed := compile(t, opts, f), blank[int32](9), noisy(blank[int32](8)), blank[int32](9)
		check(t, closed.Close())
		in, out := line.Bind(src), f.Into(dst)
		for _, c := range []struct {
			args        []lux.Arg
			name, words string
			cause       error
		}{
			{[]lux.Arg{out}, "line", "this input has no buffer; pass one with Bind", nil},
			{[]lux.Arg{in}, "f", "this output has no buffer; pass one with Into", nil},
			{[]lux.Arg{in, in, out}, "line", "given twice", nil},
			{[]lux.Arg{in, out, gain.Bind(1), gain.Bind(1)}, "gain", "given twice", nil},
			{[]lux.Arg{lux.NewInput[int32]("line", 1).Bind(src), out}, "line", "by identity, not by name", nil},
			{[]lux.Arg{in, out, lux.NewParam[bool]("other", true).Bind(true)}, "other", "does not use it", nil},
			{[]lux.Arg{in, out, inner.Into(src)}, "inner", "not one of this pipeline's outputs", nil},
			{[]lux.Arg{in, out, gain.Bind(4.5)}, "gain", "4.5 is outside its range, 0", nil},
			{[]lux.Arg{in, out, gain.Bind(float32(math.NaN()))}, "gain", "outside its range", nil},
			{[]lux.Arg{in, out, pair.Bind(1, 2, 3)}, "pair", "it takes 2 values, not 3", nil},
			{[]lux.Arg{in, out, pair.Bind()}, "pair", "it takes 2 values, not 0", nil},
			{[]lux.Arg{line.Bind(blank[int32](8)), out}, "line", "it covers [0..7], but [1..8] is needed", nil},
			{[]lux.Arg{line.Bind(moved(src, 1<<30)), out}, "line", "past the limit", nil},
			{[]lux.Arg{line.Bind(blank[int32](9, 1)), out}, "line", "it has 1 dimensions, but the buffer has 2", buffer.ErrRank},
			{[]lux.Arg{p.Inputs()[0].Bind(blank[bool](9).Untyped()), out}, "line", "it takes int32, but the buffer holds bool", buffer.ErrType},
			{[]lux.Arg{line.Bind(closed), out}, "line", "closed", buffer.ErrClosed},
			{[]lux.Arg{in, f.Into(buffer.Must(dst.ReadOnly()))}, "f", "read-only", buffer.ErrReadOnly},
			{[]lux.Arg{in, f.Into(buffer.Must(buffer.WrapStrided([]int32{0}, 0, buffer.Dim{Extent: 8})))}, "f", "", buffer.ErrReadOnly},
			{[]lux.Arg{line.Bind(moved(dst, 1)), out}, "f", "it shares memory with line", lux.ErrOverlap},
		} {
			err := p.Run(t.Context(), c.args...)
			if expectArgError(t, err, c.name, c.words); c.cause != nil && !errors.Is(err, c.cause) {
				t.Errorf("%v is not caused by: %v", err, c.cause)
			}
			expect(t, dst, noise)
		}
		run(t, p, in, out)
		expectValues(t, dst, 2, 3, 3, 3, 3, 3, 3, 3)
	})
}

func TestATableThatIsTooShortIsRefused(t *testing.T) {
	f := over(lux.NewTable[int32]("table", 1, 2).At(x))
	expectError(t, compile(t, evaluator, f).Run(t.Context(), f.Into(blank[int32](3))), "table: the table is too small: it covers [0..1], but [0..2]")
}

// In 32 bits each of these would wrap around to a coordinate that the input has.
func TestCoordinatesThatOverflowAreRefused(t *testing.T) {
	k := lux.NewParam[int32]("k", 1)
	r := lux.Range("r", lux.I(0), k.Mul(k))
	edge := lux.RepeatEdge(line)
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		for _, value := range []lux.Expr[int32]{
			line.At(x.Mul(k, k)), edge.At(x.Mul(k, k)), line.At(x.Mul(k, k).Div(k.Mul(k))), edge.At(x.Mul(k, k, k, k, k)), lux.Sum(line.At(x), r),
		} {
			f := over(value)
			p, src, dst := compile(t, opts, f), line.Bind(noisy(blank[int32](4))), blank[int32](4)
			expectError(t, p.Run(t.Context(), src, f.Into(dst), k.Bind(1<<16)), "_test.go:", "computes coordinates", "past the limit")
			run(t, p, src, f.Into(dst))
			expect(t, dst, noise)
		}
	})
}

func TestPipelinesDescribeThemselves(t *testing.T) {
	gain, pair := lux.NewParam[int8]("gain", -1).Within(-4, 4), lux.NewParamArray[float32]("pair", 0.5, 2)
	on := lux.NewParam("on", false)
	f := over(lux.Select(on, lux.Cast[float32](line.At(x).Add(lux.Cast[int32](gain))).Mul(pair.At(x)), lux.F(0)))
	p := compile(t, evaluator, f)
	var text string
	for _, b := range append(p.Inputs(), p.Outputs()...) {
		text += fmt.Sprintln(b.Name, b.Type, b.Rank)
	}
	params := map[string]lux.ParamInfo{}
	for _, v := range p.Params() {
		params[v.Name], text = v, text+fmt.Sprintf("%s %v %d %s [%s %s]\n", v.Name, v.Type, v.Len, v.Default, v.Min, v.Max)
		_, err := v.Parse(v.Default)
		check(t, err)
	}
	if want := "line int32 1\nf float32 1\non bool 0 false [ ]\ngain int8 0 -1 [-4 4]\npair float32 2 0.5,2 [ ]\n"; text != want {
		t.Errorf("the description is\n%swant\n%s", text, want)
	}
	parse := func(name, text string) lux.Arg { return buffer.Must(params[name].Parse(text)) }
	dst := blank[float32](2)
	run(t, p, line.Bind(blank[int32](2)), f.Into(dst), parse("on", "true"), parse("gain", "-3"), parse("pair", "1.5, 4"))
	expectValues(t, dst, -4.5, -12)
	for _, c := range [][3]string{{"gain", "5", "outside its range"}, {"gain", "300", "is not a valid int8"}, {"on", "", "is not a valid bool"}, {"pair", "1", "takes 2"}} {
		_, err := params[c[0]].Parse(c[1])
		expectArgError(t, err, c[0], c[2])
	}
}

func TestNewOutputs(t *testing.T) {
	border := lux.NewParam[int32]("border", 1)
	same, less := lux.RepeatEdge(image), over(x).Sized(image.Extent(0).Sub(border))
	p := compile(t, evaluator, same, less)
	shapes := func(args ...lux.Arg) (string, error) {
		list, err := p.NewOutputs(args...)
		return fmt.Sprint(list), err
	}
	src := image.Bind(moved(blank[int32](5, 2), -1, 7))
	if got := buffer.Must(shapes(src, border.Bind(2))); got != "[int32[-1..3, 7..8] int32[0..2]]" {
		t.Errorf("the outputs are %s", got)
	}
	if got := buffer.Must(p.NewOutputs(image.Bind(blank[int32](3, 0)))); got[0].Len() != 0 {
		t.Errorf("an empty input gives %v", got)
	}
	_, err := shapes(src, border.Bind(5))
	expectArgError(t, err, "f", "the input is too small", "an extent of 0 in dimension 0")
	_, err = shapes()
	expectArgError(t, err, "image", "has no buffer")
	_, err = compile(t, evaluator, over(x)).NewOutputs()
	expectArgError(t, err, "f", "it has no size; declare one with Sized")
}

func TestAParameterFindsItsValueAmongArguments(t *testing.T) {
	gain, twin, pair := lux.NewParam[float32]("gain", 1), lux.NewParam[float32]("twin", 2), lux.NewParamArray[float32]("pair", 3, 4)
	x := lux.NewVar("x")
	params := lux.Program{Outputs: []lux.Output{lux.Define("out", lux.Vars{x}, gain.Add(twin, pair.At(x)))}}.Params()
	args := []lux.Arg{gain.Bind(5), pair.Bind(-1, 0.1), gain.Bind(1.0 / 3)}
	want := map[string]string{"gain": "0.33333334", "twin": "2", "pair": "-1,0.1"}
	for _, p := range params {
		if got := p.In(args); got != want[p.Name] || p.Takes(args[0]) != (p.Name == "gain") {
			t.Errorf("%s is %s", p.Name, got)
		}
	}
}
