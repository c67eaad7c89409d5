package interp

import "math"

func (w width) float(bits uint64) float64 {
	if w == 32 {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// nearest gives the bits of the float that is nearest to v.
func (w width) nearest(v float64) uint64 {
	if w == 32 {
		return uint64(math.Float32bits(float32(v)))
	}
	return math.Float64bits(v)
}

// operand is a float as an instruction takes it.
func (s *site) operand(bits uint64) float64 { return s.from.float(s.floats.flushed(s.from, bits)) }

// rounding is an operation whose true result is hi + lo, where hi is that result in a float64.
func rounding(f func(a, b, c float64) (hi, lo float64)) operation {
	return operation{compute: func(s *site, a, b, c uint64) uint64 {
		hi, lo := f(s.operand(a), s.operand(b), s.operand(c))
		return s.floats.rounded(s.to, hi, lo)
	}}
}

func exact(f func(a, b float64) float64) operation {
	return rounding(func(a, b, _ float64) (hi, lo float64) { return f(a, b), 0 })
}

func exactOfOne(f func(float64) float64) operation {
	return exact(func(a, _ float64) float64 { return f(a) })
}

func floatComparison(holds func(a, b float64) bool) operation {
	return operation{compute: func(s *site, a, b, _ uint64) uint64 { return bit(holds(s.operand(a), s.operand(b))) }}
}

func sum(a, b float64) (hi, lo float64) {
	hi = a + b
	part := hi - a
	return hi, (a - (hi - part)) + (b - part)
}

func product(a, b, _ float64) (hi, lo float64) {
	hi = float64(a * b)
	return hi, math.FMA(a, b, -hi)
}

var floatOps = map[uint32]operation{
	opFAdd: rounding(func(a, b, _ float64) (hi, lo float64) { return sum(a, b) }),
	opFSub: rounding(func(a, b, _ float64) (hi, lo float64) { return sum(a, -b) }),
	opFMul: rounding(product),
	opFDiv: {compute: func(s *site, a, b, _ uint64) uint64 { return s.floats.quotient(s.to, s.operand(a), s.operand(b)) }},

	opFNegate:  exactOfOne(func(a float64) float64 { return -a }),
	opFConvert: exactOfOne(func(a float64) float64 { return a }),

	opFOrdEqual:         floatComparison(func(a, b float64) bool { return a == b }),
	opFUnordNotEqual:    floatComparison(func(a, b float64) bool { return a != b }),
	opFOrdLessThan:      floatComparison(func(a, b float64) bool { return a < b }),
	opFOrdLessThanEqual: floatComparison(func(a, b float64) bool { return a <= b }),

	opConvertSToF: {compute: func(s *site, a, _, _ uint64) uint64 { return fromInteger(s, s.from.signed(a)) }},
	opConvertUToF: {compute: func(s *site, a, _, _ uint64) uint64 { return fromInteger(s, a) }},
	opConvertFToS: {compute: func(s *site, a, _, _ uint64) uint64 {
		limit := math.Ldexp(1, int(s.to)-1)
		return uint64(int64(wholeWithin(s.operand(a), -limit, limit)))
	}},
	opConvertFToU: {compute: func(s *site, a, _, _ uint64) uint64 {
		return uint64(wholeWithin(s.operand(a), 0, math.Ldexp(1, int(s.to))))
	}},
}

var floatFunctions = map[uint32]operation{
	glslFAbs: exactOfOne(math.Abs), glslFloor: exactOfOne(math.Floor), glslCeil: exactOfOne(math.Ceil),
	glslTrunc: exactOfOne(math.Trunc), glslRoundEven: exactOfOne(math.RoundToEven),
	glslNMin: exact(ignoringNaN(math.Min)), glslNMax: exact(ignoringNaN(math.Max)),
	glslSqrt: {
		compute:   func(s *site, a, _, _ uint64) uint64 { return s.floats.root(s.to, s.operand(a)) },
		undefined: func(s *site, a, _ uint64) bool { return s.operand(a) < 0 }, when: "takes the square root of a negative number",
	},
}

// fused is a sum of a product and another term, each with a sign, that rounds only once.
func fused(productSign, termSign float64) operation {
	return rounding(func(a, b, c float64) (hi, lo float64) { return math.FMA(productSign*a, b, termSign*c), 0 })
}

func ignoringNaN(pick func(a, b float64) float64) func(a, b float64) float64 {
	return func(a, b float64) float64 {
		switch {
		case math.IsNaN(a):
			return b
		case math.IsNaN(b):
			return a
		}
		return pick(a, b)
	}
}

func fromInteger[T int64 | uint64](s *site, v T) uint64 {
	if s.to == 64 {
		hi, lo := sum(float64(v>>32<<32), float64(v&math.MaxUint32))
		return s.floats.rounded(s.to, hi, lo)
	}
	hi := float64(float32(v)) // by way of a float64, it would round twice
	return s.floats.rounded(s.to, hi, float64(v)-hi)
}

func wholeWithin(v, least, end float64) float64 {
	whole := math.Trunc(v)
	if !(least <= whole && whole < end) {
		Undefined.trap("%v does not fit the integer type that it is converted to", v)
	}
	return whole
}
