package formula

import "github.com/lux/lux/ir"

const (
	// A Float16's fields are this many bits shorter than a float32's, and its exponent's bias this much less.
	float16Shift, float16Rebias = 13, (127 - 15) << 23
	float16Sign                 = 0x8000
)

// FromHalf is the float32 that the uint16 bits encode in the 16-bit float type t.
func FromHalf(t ir.Type, bits *ir.Expr) *ir.Expr {
	word := ir.Cast(ir.Int32, bits)
	if t.Kind == ir.KindBFloat {
		return ir.Reinterpret(ir.Float32, shl(word, 16))
	}
	size := and(word, float16Sign-1)
	// A denormal is converted as an integer, so that no device flushes it.
	denormal := ir.Cast(ir.Float32, size)
	denormal = ir.Reinterpret(ir.Int32, denormal.Mul(ir.Float(denormal.Type, 0x1p-24)))
	rebias := size.Lt(size.K(int64(t.Infinity()))).Select(size.K(float16Rebias), size.K(2*float16Rebias))
	wide := size.Lt(size.K(1<<t.Mantissa())).Select(denormal, shl(size, float16Shift).Add(rebias))
	return ir.Reinterpret(ir.Float32, wide.Or(shl(and(word, float16Sign), 16)))
}

// ToHalf is the uint16 that encodes the value of the 16-bit float type t that is nearest to the float32 x.
func ToHalf(t ir.Type, x *ir.Expr) *ir.Expr {
	f := formatOf(x)
	size := ir.Reinterpret(f.signed, x).And(ir.Int(f.signed, 1<<31-1))
	var short *ir.Expr
	if t.Kind == ir.KindBFloat {
		short = shrToEven(size, 16)
	} else {
		// Floats near a half are as far apart as Float16's denormals, so the addition rounds to those.
		denormal := ir.Reinterpret(f.signed, ir.Strict(abs(x).Add(f.k(0.5)))).AddK(-int64(f.t.FloatBits(0.5)))
		normal := shrToEven(size.AddK(-float16Rebias), float16Shift).Min(size.K(int64(t.Infinity())))
		short = size.Lt(size.K(float16Rebias+1<<23)).Select(denormal, normal)
	}
	quiet := size.K(int64(t.Infinity()) | 1<<(t.Mantissa()-1))
	short = size.K(int64(f.t.Infinity())).Lt(size).Select(quiet, short)
	return ir.Cast(ir.Uint16, short.Or(and(shr(ir.Reinterpret(f.signed, x), 16), float16Sign)))
}

func shrToEven(x *ir.Expr, n int64) *ir.Expr {
	return shr(x.AddK(1<<(n-1)-1).Add(and(shr(x, n), 1)), n)
}

// ForHalf converts x to a float32 that rounds to the same value of the 16-bit float type t
// as x does: if it is not exact, its last digit is odd, so that it is never a tie.
func ForHalf(t ir.Type, x *ir.Expr) *ir.Expr {
	switch {
	case x.Type.Elem() == ir.Float64:
		near := ir.Cast(ir.Float32, x)
		bits, back := ir.Reinterpret(ir.Uint32, near), ir.Cast(ir.Float64, near)
		return ir.Reinterpret(ir.Float32, bits.Sub(one(abs(x).Lt(abs(back)), bits)).Or(one(back.Ne(x), bits)))
	case x.Type.IsIndex():
		return ForHalf(t, ir.Cast(ir.Int32, x))
	case x.Type.IsInteger() && x.Type.Bits > 16 && t.Kind == ir.KindBFloat: // Float16 overflows first
		size := ir.Cast(x.Type.WithKind(ir.KindUint), abs(x))
		lost := size.K(1).Shl(ir.New(ir.OpBitLen, shr(size, 23))).AddK(-1)
		mask := ir.Cast(x.Type, lost)
		x = x.Or(x.And(mask).Add(mask)).And(mask.Not())
	}
	return ir.Cast(ir.Float32, x)
}
