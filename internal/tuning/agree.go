package tuning

import (
	"bytes"
	"math"

	"github.com/lux/lux/internal/gap"
	"github.com/lux/lux/ir"
)

// Rounds reports whether a graph has floats, so that schedules may round differently.
func Rounds(g *ir.Graph) bool {
	hasFloat := ir.Contains(func(e *ir.Expr) bool { return e.Type.IsFloat() })
	for _, u := range g.Units {
		for _, s := range u.Stages {
			for _, e := range s.Exprs() {
				if hasFloat(e) {
					return true
				}
			}
		}
	}
	return false
}

// meanShare is the part of the limit on any one difference that their mean may reach.
const meanShare = 1.0 / 16

// Agree reports whether two dense arrays of one length are the same, but for rounding if there is any.
func Agree(t ir.Type, got, want []byte, rounding bool) bool {
	if same := bytes.Equal(got, want); same || !rounding {
		return same
	}
	var largest, total, scale float64
	n := len(want) / t.Bytes()
	for i := range n {
		right := gap.Bits(t, want, i)
		off := gap.Between(t, gap.Bits(t, got, i), right)
		largest, total = max(largest, off), total+off
		if size := gap.Between(t, right, 0); !math.IsInf(size, 0) {
			scale = max(scale, size)
		}
	}
	limit := limitFor(t, scale)
	return largest <= limit && total/float64(n) <= meanShare*limit
}

// limitFor is the most that rounding may change a value by, where the largest has the given magnitude.
func limitFor(t ir.Type, scale float64) float64 {
	switch {
	case !t.IsFloat():
		return math.Ceil(scale / 256)
	case t.Bits == 16:
		return scale / 64
	}
	return scale / 1024
}
