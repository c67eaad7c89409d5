package tutorial_test

import (
	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
)

// Lesson 4: sums, histograms and scans.
func Example_reductions() {
	x := lux.NewVar("x")
	in := lux.NewInput[uint8]("in", 2)
	picture := in.Bind(buffer.Must(buffer.Wrap([]uint8{0, 1, 1, 3, 3, 3}, 3, 2)))

	// A Range is a loop, given by its first value and its length.
	rx, ry := lux.Range("rx", in.Min(0), in.Extent(0)), lux.Range("ry", in.Min(1), in.Extent(1))

	// Sum, Minimum, Maximum and ArgMax run over ranges inside a formula.
	columns := lux.Define("columns", lux.Vars{x}, lux.Sum(lux.Cast[int32](in.At(x, ry)), ry)).Sized(in.Extent(0))
	show(buffer.Must(lux.Realize(ctx, lux.Options{}, columns, picture)))

	// An update changes a Func after its first definition, at each point of its ranges.
	// Data may say which cell it writes. Readers see only the final values.
	counts := lux.Define("counts", lux.Vars{x}, lux.I(0)).Sized(lux.I(4))
	lux.Update("count", lux.Over{rx, ry}, counts.Cell(lux.Cast[int32](in.At(rx, ry))).Add(lux.I(1)))
	show(buffer.Must(lux.Realize(ctx, lux.Options{}, counts, picture)))

	// It runs in order, so a step can read what the one before it wrote.
	i := lux.Range("i", lux.I(1), lux.I(3))
	below := lux.Define("below", lux.Vars{x}, counts.At(x)).Sized(lux.I(4))
	lux.Update("accumulate", lux.Over{i}, below.Cell(i).Add(below.At(i.SubK(1))))
	show(buffer.Must(lux.Realize(ctx, lux.Options{}, below, picture)))

	// Output:
	// [3 4 4]
	// [1 2 0 3]
	// [1 3 3 6]
}
