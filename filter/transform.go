package filter

import (
	"math"

	"github.com/lux/lux"
)

// A Transform says where a warp moves each point. It is a [Matrix], or comes from [MatrixOf].
type Transform interface {
	// inverse takes points back. If affine, its last row is not needed.
	inverse(c *call, affine bool) formulas
}

// A Matrix moves x, y to (m[0]·x + m[1]·y + m[2]) / w, (m[3]·x + m[4]·y + m[5]) / w, where
// w is m[6]·x + m[7]·y + m[8]. It is affine if it ends in 0, 0, 1.
type Matrix [9]float64

// Affine is the Matrix with these first two rows.
func Affine(a, b, right, c, d, down float64) Matrix { return Matrix{a, b, right, c, d, down, 0, 0, 1} }

// Rotation turns a picture anticlockwise about x, y and scales it, as OpenCV's getRotationMatrix2D.
func Rotation(x, y, degrees, scale float64) Matrix {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	a, b := scale*cos, scale*sin
	return Affine(a, b, x-a*x-b*y, -b, a, y+b*x-a*y)
}

// cofactor gives the entries whose products, a·b − c·d, are entry i of the inverse times the determinant.
func cofactor(i int) (a, b, c, d int) {
	at := func(row, column int) int { return (i%3+row)%3*3 + (i/3+column)%3 }
	return at(1, 1), at(2, 2), at(1, 2), at(2, 1)
}

const flattens = "the matrix has no inverse, as it flattens the picture"

func (m Matrix) inverse(c *call, affine bool) (back formulas) {
	var adjugate Matrix
	for i := range adjugate {
		p, q, r, s := cofactor(i)
		adjugate[i] = m[p]*m[q] - m[r]*m[s]
	}
	determinant := m[0]*adjugate[0] + m[1]*adjugate[3] + m[2]*adjugate[6]
	_ = c.finite("the matrix", m[:]...) &&
		c.check(!affine || [3]float64(m[6:]) == [3]float64{0, 0, 1}, "the matrix ends in %v, not 0 0 1; use WarpPerspective", m[6:]) &&
		c.check(determinant != 0, flattens)
	for i, v := range adjugate {
		back[i] = literal(v / determinant)
	}
	return back
}

// MatrixOf is a [Matrix] that each run may change. It has nine formulas of parameters, or six if it is affine.
func MatrixOf(entries ...lux.Value[float32]) Transform { return varyingMatrix(entries) }

type varyingMatrix []lux.Value[float32]

func (v varyingMatrix) inverse(c *call, affine bool) (back formulas) {
	m := formulas{lux.F(1), lux.F(0), lux.F(0), lux.F(0), lux.F(1), lux.F(0), lux.F(0), lux.F(0), lux.F(1)}
	if c.check(len(v) == 6 || len(v) == 9 && !affine, "the matrix has %d entries; an affine one has 6, and one for WarpPerspective 6 or 9", len(v)) {
		for i, entry := range v {
			m[i] = float(entry)
		}
	}
	for i := range back {
		p, q, r, s := cofactor(i)
		back[i] = m[p].Mul(m[q]).Sub(m[r].Mul(m[s]))
	}
	determinant := dot(m[:3], []number{back[0], back[3], back[6]})
	c.require(lux.Abs(determinant).GtK(0).And(lux.IsFinite(determinant)), flattens)
	for i := range back {
		back[i] = back[i].Div(determinant)
	}
	return back
}

// formulas are the entries of a matrix.
type formulas [9]number

func (m formulas) row(i int, x, y lux.Var) number {
	return float(x).Mul(m[3*i]).Add(float(y).Mul(m[3*i+1]).Add(m[3*i+2]))
}

func inverseOf(c *call, m Transform, affine bool) formulas {
	if !c.check(m != nil, "the transform is nil") {
		m = Affine(1, 0, 0, 0, 1, 0)
	}
	return m.inverse(c, affine)
}
