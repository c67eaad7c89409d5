package lux_test

import (
	"testing"

	"github.com/lux/lux"
)

func TestTheEvaluatorRoundsASumOnce(t *testing.T) {
	// Added in float32, every term after the first would be lost.
	r := lux.Range("r", lux.I(0), lux.I(1001))
	term := lux.Select(r.EqK(0), lux.F(1<<25), lux.F(1)).Mul(lux.Cast[float32](x.AddK(1)))
	for _, width := range []int{1, 2, 300} {
		got := realize(t, evaluator, over(lux.Sum(term, r)), blank[float32](width))
		expect(t, got, func(at ...int) float32 { return float32((1<<25 + 1000) * (at[0] + 1)) })
	}
}
