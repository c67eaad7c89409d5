package lux

// Each of these is the method of the same name with a Go constant for its operand.

// AddK is e + k.
func (e Expr[T]) AddK(k T) Expr[T] { return e.Add(K(k)) }

// SubK is e - k.
func (e Expr[T]) SubK(k T) Expr[T] { return e.Sub(K(k)) }

// MulK is e * k.
func (e Expr[T]) MulK(k T) Expr[T] { return e.Mul(K(k)) }

// DivK is e / k.
func (e Expr[T]) DivK(k T) Expr[T] { return e.Div(K(k)) }

// ModK is e % k.
func (e Expr[T]) ModK(k T) Expr[T] { return e.Mod(K(k)) }

// AndK is e & k.
func (e Expr[T]) AndK(k T) Expr[T] { return e.And(K(k)) }

// OrK is e | k.
func (e Expr[T]) OrK(k T) Expr[T] { return e.Or(K(k)) }

// XorK is e ^ k.
func (e Expr[T]) XorK(k T) Expr[T] { return e.Xor(K(k)) }

// ShlK is e << k.
func (e Expr[T]) ShlK(k T) Expr[T] { return e.Shl(K(k)) }

// ShrK is e >> k.
func (e Expr[T]) ShrK(k T) Expr[T] { return e.Shr(K(k)) }

// EqK is e == k.
func (e Expr[T]) EqK(k T) Expr[bool] { return e.Eq(K(k)) }

// NeK is e != k.
func (e Expr[T]) NeK(k T) Expr[bool] { return e.Ne(K(k)) }

// LtK is e < k.
func (e Expr[T]) LtK(k T) Expr[bool] { return e.Lt(K(k)) }

// LeK is e <= k.
func (e Expr[T]) LeK(k T) Expr[bool] { return e.Le(K(k)) }

// GtK is e > k.
func (e Expr[T]) GtK(k T) Expr[bool] { return e.Gt(K(k)) }

// GeK is e >= k.
func (e Expr[T]) GeK(k T) Expr[bool] { return e.Ge(K(k)) }
