package lux_test

import (
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/schedule"
)

// refusing gives the schedule to fill, and a function that wants it to have one mistake,
// on the caller's line, and then empties it.
func refusing(t *testing.T, outputs ...lux.Output) (*schedule.Schedule, func(directives any, words string)) {
	s := schedule.New()
	return s, func(_ any, words string) {
		t.Helper()
		_, err := lux.Compile(lux.Options{Target: luxtest.Eval, Schedule: s}, outputs...)
		expectOnly(t, err, place(1), words)
		*s = schedule.Schedule{}
	}
}

func TestMistakesInLoopsAndStorage(t *testing.T) {
	rows, out := blur()
	r, stranger := lux.Range("r", lux.I(0), lux.I(4)), lux.NewParam[int32]("stranger", 0)
	blank := lux.Undefined[int32]("blank", lux.Vars{x})
	fill := lux.Update("fill", lux.Over{r}, blank.Cell(x).Set(r))
	s, illegal := refusing(t, out, lux.Define("other", lux.Vars{x}, blank.At(x)))

	illegal(s.Func(out).Rename(x, y), "Rename of out: y already names another of its loops; use a new Var")
	illegal(s.Func(out).Rename(z, xi), "Rename of out: out has no loop z")
	illegal(s.Func(out).Tail(x, schedule.Guard), "Tail of out: x does not come from a split; split it first")
	illegal(s.Func(out).Unroll(x, 2).Tail(x, 9), "there is no tail 9; use Guard, Predicate, ShiftInwards or RoundUp")
	illegal(s.Update(fill).Unroll(x, 2).Tail(x, schedule.RoundUp), "Tail of fill: that tail computes some points twice, which would change an update's result; use Guard")
	illegal(s.Func(out).GPUTile(x, y, xi, yi, 4, 4).GPULanes(yi), "out's loop yi is given to GPULanes, but the thread loop xi is inside it; reorder them")
	illegal(s.Func(blank).Parallel(x), "Parallel of blank: the first definition of blank is undefined, so it has no loops; direct its updates")

	illegal(s.Func(out).Unroll(x, 2).Tail(x, schedule.Guard).Tail(x, schedule.RoundUp), "the split that made x has another tail already; keep one of the two")
	illegal(s.Func(out).GPUTile(x, y, xi, yi, 1<<16, 1<<16), "out has over 1048576 threads in a workgroup; use smaller tiles")
	illegal(s.Func(out).GPUTile(x, y, xi, yi, 4, 4).GPUSingleThread(), "GPUSingleThread of out: it has GPU loops of its own or around it; remove this")
	illegal(s.Func(rows).ComputeAt(out, x).StoreAt(out, y).StoreRoot(), "StoreRoot of rows: it is already stored elsewhere")
	illegal(s.Func(s.Wrapper(image, x, y)).ComputeAt(out, x).ComputeRoot(), "ComputeRoot of image.wrapper: it is already computed elsewhere")
	illegal(s.Func(rows).StoreIn(schedule.Heap).StoreIn(schedule.Texture), "an earlier directive has settled that; keep one of the two")
	illegal(s.Func(rows).AlignStorage(x, 1<<20), "AlignStorage of rows: 1048576 is over the limit of 4096; pad to less")
	illegal(s.Func(out).Parallel(x).Prefetch(image, y, 1), "out's loop y is outside the parallel loops, on no core in particular")

	illegal(s.Func(rows).Bound(z, lux.I(0), lux.I(1)), "Bound of rows: z is not one of the Vars that define it")
	illegal(s.Func(rows).Bound(x, nil, lux.I(1)), "Bound of rows: an expression is not set; give it a value")
	illegal(s.Func(rows).Bound(x, lux.F(0), lux.I(1)), "its type must be int32, not float32; convert it with lux.Cast")
	illegal(s.Func(rows).Bound(x, y, lux.I(1)), "it may use only constants, parameters and the shapes of buffers")
	illegal(s.Func(rows).Bound(x, stranger, lux.I(1)), "it uses stranger, which the algorithm does not")
	illegal(s.Func(rows).Bound(x, image.Min(7), lux.I(1)), "Bound of rows: image has 2 dimensions, counted from 0, so there is no dimension 7")
	illegal(s.Func(rows).Bound(x, lux.I(0), lux.I(1)).Bound(x, lux.I(0), lux.I(2)), "x has a bound already; keep one of the two")
	illegal(s.Func(rows).Bound(x, lux.I(0), lux.I(1)).Inline(), "Bound of rows: an inlined Func has no loops and no storage; remove this, or the Inline")
	illegal(s.Update(fill).Bound(x, lux.I(0), lux.I(1)), "Bound of fill: an update has no storage of its own; direct blank instead")

	illegal(s.Func(out).ReorderStorage(y, x), "ReorderStorage of out: an output is stored in the buffer that a run gives it")
	illegal(s.Func(rows).ReorderStorage(x, x), "x is listed twice; list it once")
	illegal(s.Func(rows).AlignStorage(x, 0), "AlignStorage of rows: the factor for x is 0; it must be from 1")
	illegal(s.Func(rows).FoldStorage(y, 3), "FoldStorage of rows: only a sliding window is folded; store a Func")
	illegal(s.Update(fill).StoreIn(schedule.Heap), "StoreIn of fill: an update is computed and stored with its Func; direct blank instead")
	illegal(s.Func(rows).StoreIn(9), "there is no memory 9")
	illegal(s.Func(rows).StoreIn(schedule.Stack), "that memory belongs to one thread, and the root is not inside just one; store it inside the parallel loops")
	illegal(s.Func(rows).StoreIn(schedule.Shared), "shared memory belongs to a workgroup, and the root is not inside just one")
	tiles := func() *schedule.Stage { s.Func(out).GPUTile(x, y, xi, yi, 4, 4); return s.Func(rows) }
	illegal(tiles().ComputeAt(out, x).StoreIn(schedule.Register), "out's loop x is not inside just one")
	illegal(tiles().ComputeAt(out, xi).StoreIn(schedule.Shared), "store it at a GPU block, outside the threads")
	illegal(tiles().ComputeAt(out, x).StoreIn(schedule.Heap), "is inside a GPU kernel, which has no heap")
	illegal(tiles().ComputeAt(out, x).StoreIn(schedule.Texture), "a texture is stored at the root, not at out's loop x; use ComputeRoot")
	illegal(tiles().ComputeAt(out, x).Async(), "Async of rows: it is computed at out's loop x, inside another stage; use ComputeRoot")
	illegal(s.Func(rows).Memoize(), "Memoize of rows: it depends on the values of image, which may change at any time")
	illegal(s.Func(out).Memoize(), "an output is written by every run; memoize a Func that it reads")

	illegal(s.Func(out).Prefetch(nil, y, 1), "Prefetch of out: its source is not set")
	illegal(s.Func(out).Prefetch(image, y, 0), "the distance is 0; it must be from 1 to 1024")
	illegal(s.Func(out).Prefetch(line, y, 1), "line is not read inside out's loop y; name what is")
	illegal(s.Func(out).Prefetch(rows, y, 1), "rows is not in memory before out's loop y reads it; compute it further out")

	illegal(s.Specialize(nil), "Specialize: an expression is not set")
	illegal(s.Specialize(lux.I(1)), "Specialize: its type must be bool, not int32")
	illegal(s.Specialize(image.At(lux.I(0), lux.I(0)).GtK(0)), "Specialize: it may use only constants, parameters and the shapes of buffers")
	illegal(s.Specialize(image.Min(0).GtK(0)).Func(out).Parallel(z), "Parallel of out: out has no loop z")

	illegal(s.Wrapper(nil), "Wrapper: its source is not set")
	illegal(s.Wrapper(image, x), "Wrapper of image: it has 2 dimensions, but is given 1 Vars; give one for each")
	illegal(s.Wrapper(image, x, x), "x is listed twice; give each dimension a Var of its own")
	illegal(s.Wrapper(image, x, nil), "Wrapper of image: a Var is not set")
	illegal(s.Wrapper(line, x), "Wrapper of line: nothing in this pipeline reads it; remove this")
	illegal(s.Wrapper(image, x, y).For(out), "out does not read it directly; name the Func that does")
	illegal(s.Duplicate(rows).For(nil), "Duplicate of rows: one of its readers is not part of this pipeline")
	illegal(s.Duplicate(image), "an input or a table has no definition to duplicate; use Wrapper")
}

func TestMistakesInSharingLoops(t *testing.T) {
	feed, a := lux.Define("feed", lux.Vars{x, y}, x.Add(y)), lux.Define("a", lux.Vars{x, y}, x)
	b, c := lux.Define("b", lux.Vars{x, y}, feed.At(x, y)), lux.Define("c", lux.Vars{x, y}, y)
	out := lux.Define("out", lux.Vars{x, y}, a.At(x, y).Add(b.At(x, y), c.At(x, y)))
	s, illegal := refusing(t, out)
	illegal(s.Func(a).ComputeWith(nil, y), "ComputeWith of a: the other stage is not part of this pipeline")
	illegal(s.Func(a).ComputeWith(b, y), "b is not computed at the root too; give both the same place")
	illegal(s.Func(a).ComputeWith(a, y), "a is already computed with it; remove this")
	s.Func(b).ComputeRoot()
	illegal(s.Func(a).ComputeWith(b, y).ComputeWith(b, x), "it is already computed with b; keep one of the two")
	s.Func(b).Parallel(y)
	illegal(s.Func(a).ComputeWith(b, y), "down to y its loops are [serial], but those of b are [parallel]; schedule the two alike")
	s.Func(b).GPUBlocks(x, y)
	illegal(s.Func(a).GPUBlocks(x, y).ComputeWith(b, y), "y is between gpu_block loops; use the innermost of them")
	s.Func(out).Serial(y)
	illegal(s.Func(a).ComputeWith(out, y), "it and out cannot run together, as one needs what follows from the other; remove this")
	s.Func(b).Serial(y).Async()
	illegal(s.Func(a).ComputeWith(b, y), "b is Async or memoized, so it runs apart")
	s.Func(b).Serial(y)
	s.Func(feed).ComputeAt(b, y)
	illegal(s.Func(a).ComputeWith(b, x), "feed is placed at b's loop y, between the shared loops; move it to the innermost of them")
	s.Func(out).Serial(y)
	s.Func(c).StoreRoot().ComputeAt(out, y)
	s.Func(b).ComputeAt(out, y)
	illegal(s.Func(a).ComputeAt(out, y).ComputeWith(b, x), "c slides along out's loop y, where stages then cannot share loops")
	s.Func(b).Serial(y)
	s.Func(a).ComputeWith(b, y)
	illegal(s.Func(c).ComputeWith(b, x), "ComputeWith of c: a shares another number of the same loops; name the same loop for both")
}

func TestMistakesInParallelReductions(t *testing.T) {
	rx, ry := lux.Range("rx", lux.I(0), lux.I(4)), lux.Range("ry", lux.I(0), lux.I(4))
	total := lux.Sum(rx.Mul(ry), rx, ry)
	least, _ := lux.ArgMin(rx.Mul(ry), rx, ry)
	_, sum := lux.Reduction(total)
	_, seek := lux.Reduction(least)
	f, g, half := over(x), lux.Define("g", lux.Vars{x}, x), over(lux.Cast[lux.Float16](x))
	update := func(writes ...lux.Write) *lux.Step { return lux.Update("u", lux.Over{rx}, writes...) }
	twice, apart := update(f.Cell(rx).Add(rx), f.Cell(rx).Add(rx)), update(f.Cell(rx).Add(rx), g.Cell(rx.AddK(1)).Add(rx))
	tied, last := update(f.Cell(lux.I(0)).Add(g.At(rx))), update(f.Cell(lux.I(0)).Set(rx))
	scan, rounding := update(f.Cell(rx).Add(f.At(rx.SubK(1)))), update(half.Cell(x).Add(lux.Cast[lux.Float16](rx)))
	flip, drop := update(f.Cell(x).Set(rx.Sub(f.At(x)))), update(f.Cell(x).Set(rx.Sub(x)))
	strict := lux.Strict(lux.Sum(lux.Cast[float32](rx), rx))
	_, inOrder := lux.Reduction(strict)
	s, illegal := refusing(t, lux.Define("out", lux.Vars{x}, total.Add(least, lux.Cast[int32](strict), f.At(x), lux.Cast[int32](half.At(x)))))

	illegal(s.Update(seek).Atomic(), "Atomic of argmin: it keeps the first least or greatest value by a test, which no one write can do; use RFactor")
	illegal(s.Update(inOrder).Atomic().Parallel(rx), "Atomic of sum: it is Strict, which forbids another order")
	illegal(s.Update(twice).Atomic(), "it writes f twice; use an update for each write")
	illegal(s.Update(scan).Atomic(), "it reads f while writing it, so its result depends on the order of its points; keep its ranges serial")
	illegal(s.Update(flip).Atomic(), "its write to f does not combine the cell with one value")
	illegal(s.Update(drop).Atomic(), "its write to f does not combine the cell with one value")
	illegal(s.Update(rounding).Atomic(), "f holds float16, which cannot be updated atomically; use float32")
	illegal(s.Update(last).RFactor(rx), "RFactor of u: its write to f does not combine the cell with one value")
	illegal(s.Func(f).RFactor(x), "RFactor of f: it is not an update")
	illegal(s.Update(sum).RFactor(), "it keeps only ranges, and at least one")
	illegal(s.Update(sum).RFactor(z), "RFactor of sum: sum has no loop z")
	illegal(s.Update(sum).RFactor(nil), "RFactor of sum: a Var is not set")
	illegal(s.Update(sum).Unroll(rx, 2).RFactor(ry), "Unroll of sum: only Split may change a range before RFactor; move this after it")
	illegal(s.Update(sum).Split(rx, rx, ry, 2).RFactor(ry), "Split of sum: ry already names another of its loops")
	illegal(s.Update(seek).RFactor(rx), "which of two equal values is found depends on their order, so rx cannot be kept without ry, which is outside it; keep the outermost ranges")
	illegal(s.Update(apart).RFactor(rx), "it writes f and g at different coordinates; use an update for each")
	illegal(s.Update(tied).RFactor(rx), "it reads g, which another update ties to its own Funcs")
	illegal(s.Update(sum).ParallelScan(rx, z, 2), "ParallelScan of sum: it takes an update with one range, one write and no Where")
	illegal(s.Update(last).ParallelScan(rx, z, 2), "it does not set the cell at rx by combining the one before it with a value")
	illegal(s.Update(scan).ParallelScan(ry, z, 2), "its range is rx, not ry")
	illegal(s.Update(scan).ParallelScan(rx, rx, 2), "rx already names another of its loops")
	illegal(s.Update(scan).ParallelScan(rx, z, -1), "the factor for rx is -1")
}

func TestMistakesAroundExternsAndUpdates(t *testing.T) {
	r, feed := lux.Range("r", lux.I(0), lux.I(4)), lux.Define("feed", lux.Vars{x}, x)
	outside := lux.Extern("outside", lux.Vars{x}, func(*lux.Call, *buffer.Buffer[int32]) error { return nil }, lux.Reads(feed, lux.Only(x)))
	after, late := lux.Define("after", lux.Vars{x}, outside.At(x)), lux.Define("late", lux.Vars{x}, x)
	sum := lux.Define("sum", lux.Vars{x}, after.At(x))
	lux.Update("add", lux.Over{r}, sum.Cell(x).Add(late.At(r)))
	out := lux.Define("out", lux.Vars{x}, sum.At(x))
	s, illegal := refusing(t, out)
	illegal(s.Func(outside).Parallel(x), "Parallel of outside: outside is an extern stage, whose loops are its own; remove this")
	illegal(s.Func(outside).ComputeAt(out, x), "an extern stage is computed and stored at the root; remove this")
	illegal(s.Func(feed).Inline(), "feed is inlined, but the extern stage outside reads it from memory; use ComputeRoot")
	illegal(s.Func(after).Memoize(), "it depends on outside, which calls Go or reports, as it must in every run")
	illegal(s.Func(late).ComputeAt(sum, x), "but add reads it outside that loop; compute it further out, or at a loop of add, if only that reads it")
}

func TestUnsetSchedulesDoNotPanic(t *testing.T) {
	rows, out := blur()
	var s *schedule.Schedule
	var st *schedule.Stage
	var c *schedule.Copy
	s.Specialize(nil).Func(out).Vectorize(x, 4)
	s.Func(st.Parallel(x).RFactor(x).Update()).Prefetch(c.For(out), x, 1).ComputeWith(c.Of(rows), x)
	s.Func(s.Wrapper(image).For(rows)).ComputeRoot()
	runBlur(t, compile(t, lux.Options{Target: luxtest.Eval, Schedule: s}, out), out, 3, 3)

	given, illegal := refusing(t, out)
	illegal(given.Func(schedule.Partial{}.Update()), "the schedule names a Func or an update that is nil")
	illegal(given.Func(&schedule.Copy{}), "the schedule names a Func or an update that is nil")
}
