package tutorial_test

import (
	"fmt"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/schedule"
)

// A boxBlur is a 3×3 mean in two passes. It keeps its parts, for schedules to name.
type boxBlur struct {
	x, y      lux.Var
	in        *lux.Input[uint8]
	rows, out *lux.Func[uint16]
}

func newBoxBlur() boxBlur {
	x, y, in := lux.NewVar("x"), lux.NewVar("y"), lux.NewInput[uint8]("in", 2)
	wide := lux.Define("wide", lux.Vars{x, y}, lux.Cast[uint16](lux.RepeatEdge(in).At(x, y)))
	rows := lux.Define("rows", lux.Vars{x, y}, wide.At(x.SubK(1), y).Add(wide.At(x, y), wide.At(x.AddK(1), y)))
	out := lux.Define("out", lux.Vars{x, y}, rows.At(x, y.SubK(1)).Add(rows.At(x, y), rows.At(x, y.AddK(1))).DivK(9))
	return boxBlur{x, y, in, rows, out.SizedLike(in)}
}

// agrees reports whether a schedule gives what the evaluator does, at a size that no tile divides.
func (b boxBlur) agrees(target string, s *schedule.Schedule) bool {
	picture := b.in.Bind(ramp(101, 77))
	return same(buffer.Must(lux.Realize(ctx, lux.Options{Target: target, Schedule: s}, b.out, picture)),
		buffer.Must(lux.Realize(ctx, lux.Options{Target: "eval"}, b.out, picture)))
}

// Lesson 8: a schedule says how to loop. lux has written one for you so far; here you take over, on the processor.
func Example_cpuSchedules() {
	b := newBoxBlur()

	// One stage after the other. No sum is made twice, but all of rows goes out to memory and back.
	//
	//	for y { for x { rows[y][x] = … } }
	//	for y { for x { out[y][x] = … } }
	stored := schedule.New()
	stored.Func(b.rows).ComputeRoot()

	// All in one loop. Nothing is stored, but each value of rows is computed three times.
	//
	//	for y { for x { out[y][x] = (rowsAt(x, y-1) + rowsAt(x, y) + rowsAt(x, y+1)) / 9 } }
	inlined := schedule.New()
	inlined.Func(b.rows).Inline()

	// The best of both, on all cores and 16 pixels at a time. Each strip keeps only its last few lines of rows.
	//
	//	for strip, in parallel {
	//		var rows [4]line
	//		for y in the strip's 32 {
	//			for x by 16 { rows[(y+1)%4][x:x+16] = … }
	//			for x by 16 { out[y][x:x+16] = … }
	//		}
	//	}
	strip := lux.NewVar("strip")
	sliding := schedule.New()
	sliding.Func(b.out).Split(b.y, strip, b.y, 32).Parallel(strip).Vectorize(b.x, 16)
	sliding.Func(b.rows).StoreAt(b.out, strip).ComputeAt(b.out, b.y).Vectorize(b.x, 16)

	// A schedule changes the speed, never the result or the sizes that work.
	fmt.Println(b.agrees("cpu", stored), b.agrees("cpu", inlined), b.agrees("cpu", sliding))

	// Output: true true true
}
