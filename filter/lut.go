package filter

import (
	"reflect"

	"github.com/lux/lux"
)

// table checks that a lookup table has one of two ranks.
func table[T lux.Scalar](c *call, t lux.Source[T], rank, other int, shape string) bool {
	v := reflect.ValueOf(t)
	return c.check(v.IsValid() && (v.Kind() != reflect.Pointer || !v.IsNil()), "the table is nil") &&
		c.check(t.Rank() == rank || t.Rank() == other, "the table has %d dimensions; it needs %s", t.Rank(), shape)
}

// entry reads a table of one dimension, or of two if each channel has its own, counting from 0.
func entry[T lux.Scalar](c *call, t lux.Source[T], i index) lux.Expr[T] {
	if t.Rank() == 1 {
		return t.At(t.Min(0).Add(i))
	}
	return t.At(t.Min(0).Add(i), t.Min(1).Add(c.channel()))
}

const oneDimensional = "the entries, and perhaps channels"

// LUT replaces each value by the entry that it numbers in a table. That has the entries in dimension 0, and
// channels in 1 if each has its own. A value past its end takes the last entry.
func LUT[T uint8 | uint16, U Pixel](src lux.Source[T], entries lux.Source[U]) *lux.Func[U] {
	c, src := begin("LUT", src)
	if !table(c, entries, 1, 2, oneDimensional) {
		return failed[U](c)
	}
	return result(c, "looked_up", entry(c, entries, lux.Min(lux.Cast[int32](src.At(c.here()...)), entries.Extent(0).SubK(1))))
}

// A knot is where a value lies among the evenly spaced entries of a table.
type knot struct {
	// step is 1, or 0 if there is only one entry.
	below, step index
	fraction    number
}

func knotOf[T Pixel](v number, entries index) knot {
	last := entries.SubK(1)
	at := lux.Clamp(v.Mul(float(last).DivK(white[T]())), lux.F(0), float(last))
	step := lux.Min(last, lux.I(1))
	below := lux.Clamp(lux.Cast[int32](at), lux.I(0), last.Sub(step))
	return knot{below, step, at.Sub(float(below))}
}

// Curve is a [LUT] for any type, whose entries are spread evenly from black to white and are joined by lines.
// They are from 0 for black to 1 for white, whatever the type.
func Curve[T Pixel](src lux.Source[T], entries lux.Source[float32]) *lux.Func[T] {
	c, src := begin("Curve", src)
	if !table(c, entries, 1, 2, oneDimensional) {
		return failed[T](c)
	}
	k := knotOf[T](float(src.At(c.here()...)), entries.Extent(0))
	return result(c, "curved", rounded[T](lux.Lerp(entry(c, entries, k.below), entry(c, entries, k.below.Add(k.step)), k.fraction).MulK(white[T]())))
}

// LUT3D is [Curve] for whole colours. The table has the three new channels in dimension 0, then red, green and
// blue: the order of a .cube file. It is interpolated in tetrahedra, so that greys depend only on its greys.
func LUT3D[T Pixel](src lux.Source[T], cube lux.Source[float32]) *lux.Func[T] {
	c, src := begin("LUT3D", src)
	if !table(c, cube, 4, 4, "channels, red, green and blue") {
		return failed[T](c)
	}
	c.require(cube.Extent(0).EqK(3), "the table must have 3 channels in its first dimension, but has", cube.Extent(0))
	return recolour(c, "graded", src, func(rgb []number) (graded []number) {
		var knots [3]knot
		for i, v := range rgb {
			knots[i] = knotOf[T](v, cube.Extent(i+1))
		}
		r, g, b := knots[0].fraction, knots[1].fraction, knots[2].fraction
		most, least := lux.Max(r, g, b), lux.Min(r, g, b)
		// The path from the darkest corner to the lightest takes the largest fraction first. Ties have no weight.
		corner := func(channel int32, passed number) number {
			at := []coord{cube.Min(0).AddK(channel)}
			for i, k := range knots {
				at = append(at, cube.Min(i+1).Add(k.below, lux.Select(k.fraction.Gt(passed), k.step, lux.I(0))))
			}
			return cube.At(at...)
		}
		middle := lux.Max(lux.Min(r, g), lux.Min(lux.Max(r, g), b))
		weights := []number{lux.F(1).Sub(most), most.Sub(middle), middle.Sub(least), least}
		for channel := range int32(3) {
			corners := []number{corner(channel, lux.F(2)), corner(channel, middle), corner(channel, least), corner(channel, lux.F(-1))}
			graded = append(graded, dot(corners, weights).MulK(white[T]()))
		}
		return graded
	})
}
