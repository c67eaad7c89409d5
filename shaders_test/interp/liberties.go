package interp

import "math"

// Liberties are what Vulkan allows a device to do with floats. With none, all is as in IEEE 754.
type Liberties struct {
	// Inexact gives a quotient an error of up to 2.5 units in the last place, and takes a square root
	// as the reciprocal of an inverse one that is off by 2. Where the device offers to round
	// to nearest and a shader does not ask for that, all else rounds toward zero.
	Inexact bool
	// Fuse lets most sums take a product unrounded, unless either has NoContraction.
	Fuse bool
	// Flush makes denormal operands and results zero, and so the reciprocal of a very large divisor.
	Flush bool
}

// arithmetic is how one shader's floats behave.
type arithmetic struct {
	Liberties
	seed      uint64
	truncates [65]bool // by width
}

func (w width) leastNormal() float64 {
	if w == 32 {
		return 0x1p-126
	}
	return 0x1p-1022
}

func (w width) exponent() uint64 {
	if w == 32 {
		return 0xff << 23
	}
	return 0x7ff << 52
}

func (f *arithmetic) flushed(w width, bits uint64) uint64 {
	if f.Flush && bits&w.exponent() == 0 {
		return bits & w.sign()
	}
	return bits
}

// rounded gives the bits of hi + lo.
func (f *arithmetic) rounded(w width, hi, lo float64) uint64 {
	bits := w.nearest(hi)
	if r := w.float(bits); f.truncates[w] && r != 0 && math.Copysign(1, r)*(r-hi-lo) > 0 {
		bits--
	}
	return f.flushed(w, bits)
}

func (f *arithmetic) quotient(w width, a, b float64) uint64 {
	if f.Flush && math.Abs(b) > 1/w.leastNormal() {
		return w.nearest(a * math.Copysign(0, b))
	}
	return f.approximate(w, a/b, 2.5, math.Float64bits(b))
}

func (f *arithmetic) root(w width, a float64) uint64 {
	if !f.Inexact {
		return w.nearest(math.Sqrt(a))
	}
	if w == 64 { // there is no wider type for the steps, so their errors are added
		return f.approximate(w, math.Sqrt(a), 4.5, 0)
	}
	return f.quotient(w, 1, w.float(f.approximate(w, 1/math.Sqrt(a), 2, 0)))
}

// approximate gives the bits of a float within some units in the last place of v: most often the
// furthest, on either side. The same operands give the same result, as on any device.
func (f *arithmetic) approximate(w width, v, ulps float64, salt uint64) uint64 {
	bits, size := w.nearest(v), math.Abs(v)
	if !f.Inexact || !(w.leastNormal() <= size && !math.IsInf(w.float(bits), 0)) {
		return f.flushed(w, bits)
	}
	// The unit is the least gap between two floats that have v between them.
	above := w.nearest(size)
	if w.float(above) < size {
		above++
	}
	if math.IsInf(w.float(above), 0) {
		above--
	}
	unit := w.float(above) - w.float(above-1)
	if w == 64 {
		ulps -= 0.5 // v is rounded already
	}
	if step := [...]int64{-1, 1, -1, 1, 0}[mix(f.seed, math.Float64bits(v), salt)%5]; step != 0 {
		for next := bits + uint64(step); math.Abs(w.float(next)-v) <= ulps*unit; next += uint64(step) {
			bits = next
		}
	}
	return f.flushed(w, bits)
}
