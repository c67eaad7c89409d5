package simplify_test

import (
	"testing"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/simplify"
)

func TestRangesOfCastsFromFloats(t *testing.T) {
	k := func(v float64) *ir.Expr { return ir.Float(ir.Float32, v) }
	pixel := func() *ir.Expr { return ir.Cast(ir.Float32, ir.NewVar("pixel", ir.Uint8, ir.Param).Expr()) }
	data, sigma := ir.NewVar("data", ir.Float32, ir.Param).Expr(), ir.NewVar("sigma", ir.Float32, ir.Param)
	sigma.Min, sigma.Max = k(0.125), k(2)
	lo, hi := ir.Int32.Limits()
	for e, want := range map[*ir.Expr]simplify.Range{
		data.Clamp(k(0), k(1)).Div(sigma.Expr()):                                    {Min: 0, Max: 8},
		pixel().Mul(k(0.299)).Add(pixel().Mul(k(0.587))).Add(pixel().Mul(k(0.114))): {Min: 0, Max: 255},
		pixel().Sub(pixel()):                     {Min: -255, Max: 255},
		pixel().Div(sigma.Expr().Sub(k(1))):      {Min: lo, Max: hi},
		pixel().Mul(data).Min(pixel()).Max(k(3)): {Min: 3, Max: 255},
	} {
		if got := simplify.New().Range(ir.Cast(ir.Int32, e)); got != want {
			t.Errorf("int32(%v) has the range %v, want %v", e, got, want)
		}
	}
}
