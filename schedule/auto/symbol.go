package auto

import (
	"math/bits"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/eval"
)

// A direction is one way in which a stage's point can change.
type direction uint8

const (
	// alongLanes is the variable that is vectorized, and alongRows the one that strips advance by.
	alongLanes direction = iota
	alongRows
	// alongRanges is the stage's own ranges, and alongTerms those of the reductions that it inlines.
	alongRanges
	alongTerms
	alongOthers
	directions
)

// A symbol is what the model knows of a value: that it is some unknown, plus an offset.
// Equal symbols are equal values, which a kernel computes once.
type symbol struct {
	// id numbers the unknown, which is a multiple of unit. A constant's is 0.
	id        uint64
	unit, off int64
	// step is how far it moves for each step in a direction, unless wild has that direction's bit.
	step [directions]float32
	wild uint8
	// steps has a bit for each step that is not 0.
	steps uint8
	// travel is how far the loops of inlined reductions take it.
	travel float32
	// bent says that it turns back at an edge, as a mirror's coordinate does.
	bent bool
	// clamped says that an edge stops it as it moves along the lanes.
	clamped bool
	// known is false until it has been evaluated.
	known bool
}

func constant(k int64) symbol { return symbol{off: k} }

// counter is a loop's variable: first, plus a multiple of unit.
func counter(id uint64, first, unit int64, d direction, step float32) symbol {
	s := symbol{id: id, unit: unit, off: first}
	s.step[d], s.steps = step, 1<<d
	return s
}

func mix(a, b uint64) uint64 {
	h := (a ^ b*0xD6E8FEB86659FD93) * 0x9E3779B97F4A7C15
	return h ^ h>>29 | 1
}

func (s *symbol) hash() uint64 { return mix(s.id, uint64(s.off)) }

// moves has a bit for each direction in which s changes.
func (s *symbol) moves() uint8 { return s.wild | s.steps }

func (s *symbol) movesAlong(d direction) bool { return s.moves()&(1<<d) != 0 }

// opaque is some function, told apart by id, of the operands.
func opaque(id uint64, operands ...symbol) symbol {
	s := symbol{id: mix(id, 0), unit: 1}
	for i := range operands {
		s.id, s.wild = mix(s.id, operands[i].hash()), s.wild|operands[i].moves()
	}
	return s
}

func (s symbol) plus(o symbol) symbol {
	s.id, s.unit, s.off = s.id+o.id, ir.GCD(s.unit, o.unit), s.off+o.off
	s.wild, s.bent, s.clamped = s.wild|o.wild, s.bent || o.bent, s.clamped || o.clamped
	s.travel += o.travel
	for left := o.steps; left != 0; left &= left - 1 {
		d := bits.TrailingZeros8(left)
		if s.step[d], s.steps = s.step[d]+o.step[d], s.steps|1<<d; s.step[d] == 0 {
			s.steps &^= 1 << d
		}
	}
	return s
}

func (s symbol) times(k int64) symbol {
	if k == 0 {
		return constant(0)
	}
	s.id, s.unit, s.off = s.id*uint64(k), s.unit*max(k, -k), s.off*k
	s.travel *= float32(max(k, -k))
	for d := range s.step {
		s.step[d] *= float32(k)
	}
	return s
}

// over divides by a positive constant.
func (s symbol) over(k int64) symbol {
	if s.id == 0 {
		return constant(eval.Div(s.off, k))
	}
	if s.unit%k == 0 {
		s.id, s.unit = mix(s.id, uint64(k)), s.unit/k
	} else {
		s.id, s.unit = mix(mix(s.id, uint64(k)), uint64(eval.Mod(s.off, k))), 1
	}
	s.off, s.travel = eval.Div(s.off, k), s.travel/float32(k)
	for d := range s.step {
		s.step[d] /= float32(k)
	}
	return s
}

// exactly applies an operation on coordinates, as it is in the interior of an image, if that costs nothing.
func exactly(op ir.Op, a, b symbol) (symbol, bool) {
	switch {
	case op == ir.OpAdd:
		return a.plus(b), true
	case op == ir.OpSub:
		return a.plus(b.times(-1)), true
	case op == ir.OpMul && b.id == 0:
		return a.times(b.off), true
	case op == ir.OpDiv && b.id == 0 && b.off > 0:
		return a.over(b.off), true
	case op == ir.OpMod && b.id == 0 && b.off > 0 && a.unit%b.off == 0:
		return constant(eval.Mod(a.off, b.off)), true
	case op != ir.OpMin && op != ir.OpMax:
	case a.wild == 0 && a.moves() != 0 && b.moves() == 0:
		a.clamped = a.movesAlong(alongLanes)
		return a, true
	case b.wild == 0 && b.moves() != 0 && a.moves() == 0:
		return exactly(op, b, a)
	}
	return symbol{}, false
}
