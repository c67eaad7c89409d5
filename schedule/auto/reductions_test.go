package auto_test

import (
	"strings"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/schedule/auto"
)

func TestBriefStagesStayOnOneCore(t *testing.T) {
	out := define("out", in.At(x, y).AddK(1))
	expectIn(t, completeFor(t, out, nil, auto.Target{Machine: cpu}, []int{32, 32}).Source(), "!Parallel")
	expect(t, out, nil, cpu, "Parallel")
}

func TestCoresFoldWholeVectorsOfEveryTotal(t *testing.T) {
	rx, ry := lux.Range("rx", lux.I(0), in.Extent(0)), lux.Range("ry", lux.I(0), in.Extent(1))
	sum, squares, v := lux.Define("sum", nil, lux.F(0)), lux.Define("squares", nil, lux.F(0)), in.At(rx, ry)
	lux.Update("moments", lux.Over{rx, ry}, sum.Cell().Add(v), squares.Cell().Add(v.Mul(v)))
	r := complete(t, lux.Define("out", nil, sum.At().Add(squares.At())), nil, auto.Target{Machine: cpu})
	if n := strings.Count(r.Source(), "RFactor(rxi, ry)"); n != 2 {
		t.Errorf("%d levels keep the lanes, not 2:\n%s", n, r.Source())
	}
}

func TestUsesOfACostlyValueShareItsTable(t *testing.T) {
	bytes := lux.NewInput[uint8]("bytes", 2)
	light := lux.Pow(lux.ToUnit(bytes.At(x, y)), lux.F(2.4))
	out := define("out", light.MulK(0.3).Add(in.At(x, y)).Mul(light.MulK(0.6).Add(in.At(y, x))))
	expect(t, out, nil, cpu, "parts.Stage(0)", "!parts.Stage(1)")
}
