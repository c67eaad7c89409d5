package filter

import (
	"math"

	"github.com/lux/lux"
)

const (
	// maxRadius bounds every window, and with it the coordinates that a filter forms.
	maxRadius = 4096
	// maxWritten is the most taps that are written out. More are a loop, so that compiling stays quick.
	maxWritten = 49
)

// Radius is an [Option] that sets the size of a window which has a default.
type Radius int

func (Radius) option() string { return "a Radius" }

// reach is the caller's Radius, or else so many standard deviations, rounded up.
func reach(c *call, sigma quantity[float32], deviations float32) quantity[int32] {
	const unset = math.MinInt
	switch given := option(c, Radius(unset)); {
	case given != unset:
		return within(c, "the radius", countOf(int(given)), 0, maxRadius)
	case sigma.fixed:
		return countOf(int(math.Ceil(sigma.k * float64(deviations))))
	}
	return countOf(lux.ClampK(lux.Cast[int32](lux.Ceil(sigma.MulK(deviations))), 0, maxRadius))
}

// around is the range from -radius to radius.
func around(name string, radius quantity[int32]) lux.RVar {
	return lux.Range(name, radius.Neg(), radius.MulK(2).AddK(1))
}

// A line gives the values along a row or a column, by their distance from the point that is being defined.
type line[T lux.Scalar] func(offset coord) lux.Expr[T]

func row[T lux.Scalar](c *call, src lux.Source[T]) line[T] {
	return func(i coord) lux.Expr[T] { return src.At(c.at(c.x.Add(i), c.y)...) }
}

func column[T lux.Scalar](c *call, src lux.Source[T]) line[T] {
	return func(j coord) lux.Expr[T] { return src.At(c.at(c.x, c.y.Add(j))...) }
}

// tap is src at a distance from the point that is being defined.
func tap[T lux.Scalar](c *call, src lux.Source[T], i, j coord) lux.Expr[T] {
	return src.At(c.at(c.x.Add(i), c.y.Add(j))...)
}

func widened[W, T lux.Scalar](tap line[T]) line[W] {
	return func(i coord) lux.Expr[W] { return lux.Cast[W](tap(i)) }
}

// floats lets a pass over floats take pixels.
func floats[T lux.Scalar](pass func(line[float32]) number) func(line[T]) number {
	return func(tap line[T]) number { return pass(widened[float32](tap)) }
}

// twoPasses reduces each column of a window, and then the row of those results.
func twoPasses[T, M, R lux.Number | lux.Half](c *call, name string, src lux.Source[T], b Border, down func(line[T]) lux.Expr[M], across func(line[M]) lux.Expr[R]) lux.Expr[R] {
	if b.kind == constant || b.kind == noBorder {
		return across(row(c, define(c, name+"_down", down(column(c, extend(src, b))))))
	}
	// A column outside equals one inside, so only the second pass has ends to its rows.
	columns := define(c, name+"_down", down(column(c, extend(src, b, 1)))).SizedLike(src)
	return across(row(c, extend(columns, b, 0)))
}

// weighted is the pass that applies weights, of which the one at half their number is at the centre.
func weighted(weights []float64) func(line[float32]) number {
	first := -(len(weights) / 2)
	if len(weights) <= maxWritten {
		return func(tap line[float32]) number {
			return weigh(weights, func(i int) number { return tap(whole(first + i)) })
		}
	}
	table := tableOf("weights", weights)
	return func(tap line[float32]) number {
		i := lux.Range("i", lux.I(0), whole(len(weights)))
		return lux.Sum(table.At(i).Mul(tap(i.Add(whole(first)))), i)
	}
}

// weigh writes out a weighted sum. Terms whose weights are equal or opposite share one multiplication.
func weigh[W int32 | float32](weights []float64, term func(i int) lux.Expr[W]) lux.Expr[W] {
	sum, done := lux.K[W](0), map[float64]bool{0: true}
	for i, w := range weights {
		if done[math.Abs(w)] {
			continue
		}
		alike := term(i)
		for j := i + 1; j < len(weights); j++ {
			switch weights[j] {
			case w:
				alike = alike.Add(term(j))
			case -w:
				alike = alike.Sub(term(j))
			}
		}
		sum, done[math.Abs(w)] = sum.Add(alike.MulK(W(w))), true
	}
	return sum
}

func tableOf(name string, values []float64) *lux.Table[float32] {
	narrow := make([]float32, len(values))
	for i, v := range values {
		narrow[i] = float32(v)
	}
	return lux.NewTable(name, narrow...)
}
