package interp

import (
	"math"
	"math/bits"
)

// A width is the number of bits in a scalar. A boolean has one.
type width uint8

func (w width) mask() uint64 { return math.MaxUint64 >> (64 - w) }

func (w width) sign() uint64 { return 1 << (w - 1) }

func (w width) bytes() int { return (int(w) + 7) / 8 }

func (w width) signed(v uint64) int64 { return int64(v) << (64 - w) >> (64 - w) }

// A value is a scalar, some of whose bits may be unknown: Vulkan allows them to be anything.
//
// Kernels load whole words around the bytes that they want, and their spare lanes compute
// on padding. So an unknown bit is no fault until it decides something that lasts. Meanwhile it
// has some value in bits, with which undefined behaviour and accesses out of range are trapped.
type value struct {
	bits uint64
	doubt
}

// A doubt marks the unknown bits of a value, and says how they came about.
type doubt struct {
	unknown uint64
	cause   *string
}

func (v value) least() uint64 { return v.bits &^ v.unknown }

func (v value) most() uint64 { return v.bits | v.unknown }

// A lane is the index of an invocation in its workgroup.
type lane = int32

// A register holds one scalar for each lane.
type register struct {
	bits   []uint64
	doubts []doubt // nil while all is known
}

func (r *register) get(l lane) value {
	if r.doubts == nil {
		return value{bits: r.bits[l]}
	}
	return value{r.bits[l], r.doubts[l]}
}

func (r *register) set(l lane, v value) {
	if r.bits[l] = v.bits; r.doubts == nil {
		if v.unknown == 0 {
			return
		}
		r.doubts = make([]doubt, len(r.bits))
	}
	r.doubts[l] = v.doubt
}

// An operation makes a scalar from up to three.
type operation struct {
	compute func(s *site, a, b, c uint64) uint64
	// spread gives the unknown bits of the result, if an operand has any. The default is all.
	spread func(s *site, a, b, c value) uint64
	// undefined, if not nil, picks out the operands that give an undefined value, and when describes them.
	undefined func(s *site, a, b uint64) bool
	when      string
}

// A site is one use of an operation.
type site struct {
	operation
	from, to width // of the first operand and of the result
	floats   *arithmetic
	cause    string // of its undefined values
}

func (s *site) apply(a, b, c value) value {
	v := value{bits: s.compute(s, a.bits, b.bits, c.bits) & s.to.mask()}
	if s.undefined != nil && s.undefined(s, a.bits, b.bits) {
		v.doubt = doubt{s.to.mask(), &s.cause}
	} else if a.unknown|b.unknown|c.unknown != 0 {
		v.doubt = s.doubt(a, b, c)
	}
	return v
}

func (s *site) doubt(a, b, c value) doubt {
	d := doubt{unknown: s.to.mask()}
	if s.spread != nil {
		d.unknown &= s.spread(s, a, b, c)
	}
	for _, operand := range [...]value{c, b, a} {
		if operand.unknown != 0 {
			d.cause = operand.cause
		}
	}
	return d
}

// mix makes a well-spread number of several.
func mix(seed uint64, more ...uint64) uint64 {
	for _, v := range more {
		hi, lo := bits.Mul64(seed^v^0xa0761d6478bd642f, 0x9e3779b97f4a7c15)
		seed = hi ^ lo
	}
	return seed
}
