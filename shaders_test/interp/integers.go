package interp

import (
	"math"
	"math/bits"
)

func binary(f func(a, b uint64) uint64, spread func(s *site, a, b, c value) uint64) operation {
	return operation{compute: func(_ *site, a, b, _ uint64) uint64 { return f(a, b) }, spread: spread}
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

var (
	bitAnd = binary(func(a, b uint64) uint64 { return a & b }, func(_ *site, a, b, _ value) uint64 { return a.most()&b.most() ^ a.least()&b.least() })
	bitOr  = binary(func(a, b uint64) uint64 { return a | b }, func(_ *site, a, b, _ value) uint64 { return (a.most() | b.most()) ^ (a.least() | b.least()) })
	bitXor = binary(func(a, b uint64) uint64 { return a ^ b }, inPlace)
	bitNot = binary(func(a, _ uint64) uint64 { return ^a }, inPlace)
)

// Signed division and remainder are left out on purpose: drivers disagree on them.
var integerOps = map[uint32]operation{
	opIAdd: binary(func(a, b uint64) uint64 { return a + b }, func(_ *site, a, b, _ value) uint64 {
		return a.unknown | b.unknown | ((a.least() + b.least()) ^ (a.most() + b.most()))
	}),
	opISub: binary(func(a, b uint64) uint64 { return a - b }, func(_ *site, a, b, _ value) uint64 {
		return a.unknown | b.unknown | ((a.least() - b.most()) ^ (a.most() - b.least()))
	}),
	opIMul: binary(func(a, b uint64) uint64 { return a * b }, throughProduct),
	opUDiv: binary(quotient, nil),

	opBitwiseAnd: bitAnd, opBitwiseOr: bitOr, opBitwiseXor: bitXor, opNot: bitNot,
	opLogicalAnd: bitAnd, opLogicalOr: bitOr, opLogicalNotEqual: bitXor, opLogicalNot: bitNot,
	opBitCount: binary(func(a, _ uint64) uint64 { return uint64(bits.OnesCount64(a)) }, nil),

	opShiftLeftLogical:     shift(func(_ width, a, n uint64) uint64 { return a << n }),
	opShiftRightLogical:    shift(func(_ width, a, n uint64) uint64 { return a >> n }),
	opShiftRightArithmetic: shift(func(w width, a, n uint64) uint64 { return uint64(w.signed(a) >> n) }),

	opIEqual:         binary(func(a, b uint64) uint64 { return bit(a == b) }, throughEquality),
	opINotEqual:      binary(func(a, b uint64) uint64 { return bit(a != b) }, throughEquality),
	opULessThan:      comparison(false, func(a, b uint64) bool { return a < b }),
	opSLessThan:      comparison(true, func(a, b uint64) bool { return a < b }),
	opULessThanEqual: comparison(false, func(a, b uint64) bool { return a <= b }),
	opSLessThanEqual: comparison(true, func(a, b uint64) bool { return a <= b }),

	opUConvert: binary(func(a, _ uint64) uint64 { return a }, inPlace),
	opSConvert: {
		compute: func(s *site, a, _, _ uint64) uint64 { return uint64(s.from.signed(a)) },
		spread:  func(s *site, a, _, _ value) uint64 { return uint64(s.from.signed(a.unknown)) },
	},
	opSelect: {compute: func(_ *site, cond, a, b uint64) uint64 { return [2]uint64{b, a}[cond] }, spread: throughSelect},
}

var integerFunctions = map[uint32]operation{
	glslUMin: extreme(false, func(a, b uint64) bool { return a <= b }),
	glslSMin: extreme(true, func(a, b uint64) bool { return a <= b }),
	glslUMax: extreme(false, func(a, b uint64) bool { return a >= b }),
	glslSMax: extreme(true, func(a, b uint64) bool { return a >= b }),
	glslSAbs: {compute: func(s *site, a, _, _ uint64) uint64 { return uint64(max(s.from.signed(a), -s.from.signed(a))) }},

	glslFindUMsb: binary(func(a, _ uint64) uint64 { return uint64(bits.Len64(a) - 1) }, nil),
}

func quotient(a, b uint64) uint64 {
	if b == 0 {
		Undefined.trap("%d is divided by zero", a)
	}
	return a / b
}

// highProduct is the second member of what OpUMulExtended or OpSMulExtended gives.
func highProduct(signed bool) operation {
	return operation{compute: func(s *site, a, b, _ uint64) uint64 {
		hi, lo := bits.Mul64(a, b)
		hi = hi<<(64-s.from) | lo>>s.from
		if signed {
			hi -= a*bit(b >= s.from.sign()) + b*bit(a >= s.from.sign())
		}
		return hi
	}}
}

func shift(by func(w width, a, n uint64) uint64) operation {
	return operation{
		compute: func(s *site, a, n, _ uint64) uint64 { return by(s.from, a, n) },
		spread: func(s *site, a, n, _ value) uint64 {
			if n.unknown != 0 {
				return math.MaxUint64
			}
			return by(s.from, a.unknown, n.bits)
		},
		undefined: func(s *site, _, n uint64) bool { return n >= uint64(s.from) }, when: "shifts by the width or more",
	}
}

// ordered gives v with the sign flipped if it has one, so that it compares as unsigned.
func (s *site) ordered(signed bool, v value) value {
	v.bits ^= s.from.sign() * bit(signed)
	return v
}

func comparison(signed bool, holds func(a, b uint64) bool) operation {
	return operation{
		compute: func(s *site, a, b, _ uint64) uint64 {
			flip := s.from.sign() * bit(signed)
			return bit(holds(a^flip, b^flip))
		},
		spread: func(s *site, a, b, _ value) uint64 {
			a, b = s.ordered(signed, a), s.ordered(signed, b)
			return bit(holds(a.least(), b.most()) != holds(a.most(), b.least()))
		},
	}
}

// extreme picks whichever operand wins.
func extreme(signed bool, wins func(a, b uint64) bool) operation {
	first, second := comparison(signed, wins), comparison(signed, func(a, b uint64) bool { return wins(b, a) })
	return operation{
		compute: func(s *site, a, b, _ uint64) uint64 { return [2]uint64{b, a}[first.compute(s, a, b, 0)] },
		spread: func(s *site, a, b, _ value) uint64 {
			switch {
			case first.compute(s, a.bits, b.bits, 0) == 1 && first.spread(s, a, b, value{}) == 0:
				return a.unknown
			case second.compute(s, a.bits, b.bits, 0) == 1 && second.spread(s, a, b, value{}) == 0:
				return b.unknown
			}
			return either(a, b)
		},
	}
}

func inPlace(_ *site, a, b, _ value) uint64 { return a.unknown | b.unknown }

// either gives the unknown bits of a value that may be a or b.
func either(a, b value) uint64 { return a.unknown | b.unknown | (a.bits ^ b.bits) }

func throughSelect(_ *site, cond, a, b value) uint64 {
	if cond.unknown != 0 {
		return either(a, b)
	}
	return [2]uint64{b.unknown, a.unknown}[cond.bits]
}

func throughEquality(_ *site, a, b, _ value) uint64 {
	return bit((a.bits^b.bits)&^(a.unknown|b.unknown) == 0)
}

// throughProduct knows the low bits that no unknown one reaches, and the high ones that stay clear.
func throughProduct(_ *site, a, b, _ value) uint64 {
	low := min(bits.TrailingZeros64(a.unknown)+bits.TrailingZeros64(b.most()), bits.TrailingZeros64(b.unknown)+bits.TrailingZeros64(a.most()))
	unknown := uint64(math.MaxUint64) << low
	if hi, most := bits.Mul64(a.most(), b.most()); hi == 0 {
		unknown &= 1<<bits.Len64(most) - 1
	}
	return unknown
}
