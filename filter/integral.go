package filter

import (
	"slices"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
)

// Integral is the sum of all pixels above and to the left of each point, in a type that you name:
// Integral[int32](src). As in OpenCV it is one wider and taller than src, and its first row and column
// are 0, so that the sum from x0, y0 up to but not including x1, y1 is
//
//	At(x1, y1) - At(x0, y1) - At(x1, y0) + At(x0, y0)
//
// Integers wrap, which leaves that right as long as it fits the type. Floats need float64 but for small pictures.
// It is [lux.Undefined] to the left and the right of its region, so clamp x to that.
func Integral[S int32 | uint32 | int64 | uint64 | float32 | float64, T Pixel](src lux.Source[T]) *lux.Func[S] {
	c, src := begin("Integral", src)
	if !c.check(isFloat[S]() || !isFloat[T](), "the sums of floats must be floats") || !c.ok() {
		return failed[S](c)
	}
	var column func(x index) lux.Expr[S]
	if buffer.TypeOf[T]().Bytes() == 1 {
		column = above[S, int16](c, src, 2)
	} else {
		column = above[S, S](c, src, 4)
	}
	sums, i := lux.Undefined[S]("integral", c.vars), lux.Range("i", src.Min(0).AddK(1), src.Extent(0))
	lux.Update("integral_left", nil, sums.Cell(c.at(src.Min(0), c.y)...).Set(lux.K[S](0)))
	lux.Update("integral_rows", lux.Over{i}, sums.Cell(c.at(i, c.y)...).Set(sums.At(c.at(i.SubK(1), c.y)...).Add(column(i.SubK(1)))))
	return withChannels(c, sums, []coord{src.Min(0), src.Min(1)}, []coord{src.Extent(0).AddK(1), src.Extent(1).AddK(1)})
}

// bandRows is the height of the bands in which columns are summed. So many bytes add up within an int16.
const bandRows = 32

// above gives the sum of a column's pixels above the row that is being defined. Each band is summed apart, in type B,
// so that cores hand each other only the bands' totals. Those sums are stored for each step of so many rows.
func above[S, B lux.Number, T Pixel](c *call, src lux.Source[T], rows int32) func(x index) lux.Expr[S] {
	steps, height := bandRows/rows, src.Extent(1)
	pixel := func(x coord, step index, k int32) lux.Expr[B] {
		return lux.Cast[B](src.At(c.at(x, src.Min(1).Add(lux.Min(step.MulK(rows).AddK(k), height.SubK(1))))...))
	}
	at := func(x, step, band coord) []coord { return slices.Insert(c.at(x, band), 1, step) }

	within, s := lux.Undefined[B]("integral_steps", slices.Insert(slices.Clone(c.vars), 1, lux.NewVar("step"))), lux.Range("s", lux.I(0), lux.I(steps))
	lux.Update("integral_first_step", nil, within.Cell(at(c.x, lux.I(0), c.y)...).Set(lux.K[B](0)))
	total := within.At(at(c.x, s, c.y)...)
	for k := range rows {
		total = total.Add(pixel(c.x, c.y.MulK(steps).Add(s), k))
	}
	lux.Update("integral_step", lux.Over{s}, within.Cell(at(c.x, s.AddK(1), c.y)...).Set(total))

	before, b := lux.Undefined[S]("integral_bands", c.vars), lux.Range("b", lux.I(0), height.DivK(bandRows))
	lux.Update("integral_first_band", nil, before.Cell(c.at(c.x, lux.I(0))...).Set(lux.K[S](0)))
	lux.Update("integral_band", lux.Over{b},
		before.Cell(c.at(c.x, b.AddK(1))...).Set(before.At(c.at(c.x, b)...).Add(lux.Cast[S](within.At(at(c.x, lux.I(steps), b)...)))))

	y := lux.Clamp(c.y.Sub(src.Min(1)), lux.I(0), height)
	return func(x index) lux.Expr[S] {
		sum := within.At(at(x, y.DivK(rows).ModK(steps), y.DivK(bandRows))...)
		for k := range rows - 1 {
			sum = sum.Add(lux.Select(y.ModK(rows).GtK(k), pixel(x, y.DivK(rows), k), lux.K[B](0)))
		}
		return before.At(c.at(x, y.DivK(bandRows))...).Add(lux.Cast[S](sum))
	}
}
