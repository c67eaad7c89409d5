package ir

import "math"

// These methods let the compiler's own formulas read from left to right.

// Add is e + b.
func (e *Expr) Add(b *Expr) *Expr { return New(OpAdd, e, b) }

// Sub is e - b.
func (e *Expr) Sub(b *Expr) *Expr { return New(OpSub, e, b) }

// Mul is e * b.
func (e *Expr) Mul(b *Expr) *Expr { return New(OpMul, e, b) }

// Div is e / b.
func (e *Expr) Div(b *Expr) *Expr { return New(OpDiv, e, b) }

// Mod is e % b.
func (e *Expr) Mod(b *Expr) *Expr { return New(OpMod, e, b) }

// Min is the lesser of e and b.
func (e *Expr) Min(b *Expr) *Expr { return New(OpMin, e, b) }

// Max is the greater of e and b.
func (e *Expr) Max(b *Expr) *Expr { return New(OpMax, e, b) }

// Clamp limits e to lo...hi.
func (e *Expr) Clamp(lo, hi *Expr) *Expr { return e.Max(lo).Min(hi) }

// And is e & b, for integers or booleans.
func (e *Expr) And(b *Expr) *Expr { return New(OpAnd, e, b) }

// Or is e | b, for integers or booleans.
func (e *Expr) Or(b *Expr) *Expr { return New(OpOr, e, b) }

// Xor is e ^ b.
func (e *Expr) Xor(b *Expr) *Expr { return New(OpXor, e, b) }

// Shl is e << b.
func (e *Expr) Shl(b *Expr) *Expr { return New(OpShl, e, b) }

// Shr is e >> b.
func (e *Expr) Shr(b *Expr) *Expr { return New(OpShr, e, b) }

// Not inverts every bit of e.
func (e *Expr) Not() *Expr { return New(OpNot, e) }

// Eq is e == b.
func (e *Expr) Eq(b *Expr) *Expr { return New(OpEq, e, b) }

// Ne is e != b.
func (e *Expr) Ne(b *Expr) *Expr { return New(OpNe, e, b) }

// Lt is e < b.
func (e *Expr) Lt(b *Expr) *Expr { return New(OpLt, e, b) }

// Le is e <= b.
func (e *Expr) Le(b *Expr) *Expr { return New(OpLe, e, b) }

// Select is a where e holds and b elsewhere. Both are evaluated.
func (e *Expr) Select(a, b *Expr) *Expr { return New(OpSelect, e, a, b) }

// Identity is the value of type t that changes nothing when op combines it with another.
func Identity(op Op, t Type) *Expr {
	switch {
	case op == OpMul:
		return Int(t, 1)
	case op == OpAnd:
		return Int(t, -1)
	case op != OpMin && op != OpMax:
		return Int(t, 0)
	case t.IsFloat():
		return Float(t, math.NaN()) // which loses to any number
	case op == OpMin:
		return Greatest(t)
	}
	return Least(t)
}

// Least is the lowest value of type t, which for a float is infinite.
func Least(t Type) *Expr {
	if t.IsFloat() {
		return Float(t, math.Inf(-1))
	}
	lo, _ := t.Limits()
	return Int(t, lo)
}

// Greatest is the highest value of type t, which for a float is infinite.
func Greatest(t Type) *Expr {
	if t.IsFloat() {
		return Float(t, math.Inf(1))
	}
	lo, _ := t.Limits()
	return Int(t, lo-1) // wraps round
}

// At is the value of r's variable in its i'th iteration.
func (r Range) At(i *Expr) *Expr {
	if r.Reversed {
		return Sized(r.Min, r.Extent).Max.Sub(i)
	}
	return r.Min.Add(i)
}

// K is the constant v of e's type.
func (e *Expr) K(v int64) *Expr { return Int(e.Type, v) }

// AddK is e + v.
func (e *Expr) AddK(v int64) *Expr { return e.Add(e.K(v)) }

// MulK is e * v.
func (e *Expr) MulK(v int64) *Expr { return e.Mul(e.K(v)) }

// DivK is e / v.
func (e *Expr) DivK(v int64) *Expr { return e.Div(e.K(v)) }

// ModK is e % v.
func (e *Expr) ModK(v int64) *Expr { return e.Mod(e.K(v)) }

// CeilDiv is e / v rounded up, for positive v.
func (e *Expr) CeilDiv(v int64) *Expr { return e.AddK(v - 1).DivK(v) }
