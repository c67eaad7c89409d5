package conformance

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
)

// A pattern is a small pipeline that needs more of a device than arithmetic: shared memory,
// barriers, atomics or subgroups. Its results are exact in any order.
type pattern struct {
	name string
	// build gives an output that has a size, and adds to a schedule.
	build func(in picture, s *schedule.Schedule) lux.Any
}

// A picture holds whole numbers from 0 to 255.
type picture struct{ *lux.Input[int32] }

func (in picture) everywhere() (rx, ry lux.RVar) {
	return lux.Range("rx", lux.I(0), in.Extent(0)), lux.Range("ry", lux.I(0), in.Extent(1))
}

func patterns() []suite {
	return []suite{
		pattern{"shared uint8", sharedStencil[uint8]}, pattern{"shared float32", sharedStencil[float32]},
		pattern{"stores uint8", narrowStores[uint8]}, pattern{"stores int16", narrowStores[int16]},
		pattern{"atomics uint8", scatter[uint8]}, pattern{"atomics int32", scatter[int32]},
		pattern{"atomics uint64", scatter[uint64]}, pattern{"atomics float32", scatter[float32]},
		pattern{"subgroups int32", subgroups[int32]}, pattern{"subgroups float32", subgroups[float32]},
		pattern{"scan", scan}, pattern{"texels", texels}, pattern{"dispatches", dispatches}, pattern{"long", longLoopAndGrid},
	}
}

// sharedStencil passes through shared memory twice, with a barrier after each.
func sharedStencil[T lux.Number](in picture, s *schedule.Schedule) lux.Any {
	wide := lux.Define("wide", lux.Vars{x, y}, lux.Cast[T](lux.RepeatEdge(in).At(x, y)))
	rows := lux.Define("rows", lux.Vars{x, y}, wide.At(x.SubK(2), y).Add(wide.At(x.AddK(1), y).MulK(3)))
	out := lux.Define("out", lux.Vars{x, y}, rows.At(x, y.SubK(1)).Sub(rows.At(x, y.AddK(2)))).SizedLike(in)
	s.Func(out).GPUTile(x, y, xi, yi, 16, 8)
	s.Func(wide).ComputeAt(out, x).GPUThreads(x, y)
	s.Func(rows).ComputeAt(out, x).GPUThreads(x, y)
	return out
}

// narrowStores has invocations that write parts of one word.
func narrowStores[T lux.Integer](in picture, s *schedule.Schedule) lux.Any {
	narrow := lux.Define("narrow", lux.Vars{x, y}, lux.Cast[T](in.At(x, y).MulK(129)))
	out := lux.Define("out", lux.Vars{x, y}, narrow.At(x, y).Not()).SizedLike(in)
	s.Func(narrow).GPUTile(x, y, xi, yi, 8, 8)
	s.Func(out).Vectorize(x, 8).GPUTile(x, y, xi, yi, 8, 2)
	return out
}

// scatter has a few bins, which get a copy in shared memory, and many, which do not.
func scatter[T lux.Number](in picture, s *schedule.Schedule) lux.Any {
	rx, ry := in.everywhere()
	few, many := lux.Define("few", lux.Vars{x}, lux.K[T](3)), lux.Define("many", lux.Vars{x}, lux.K[T](3))
	v, far := lux.Cast[T](in.At(rx, ry)), in.At(rx, ry).AndK(255).MulK(117)
	for _, step := range []*lux.Step{
		lux.Update("few", lux.Over{rx, ry}, few.Cell(in.At(rx, ry).AndK(15)).Add(v)),
		lux.Update("many", lux.Over{rx, ry}, many.Cell(far).Add(v)),
		lux.Update("least", lux.Over{rx, ry}, many.Cell(far.AddK(1)).Set(lux.Min(many.At(far.AddK(1)), lux.Cast[T](rx)))),
	} {
		s.Update(step).Atomic().GPUTile(rx, ry, xi, yi, 16, 4)
	}
	return lux.Define("out", lux.Vars{x, y}, lux.Mux(y, few.At(x.AndK(15)), many.At(x.MulK(117)), many.At(x.MulK(117).AddK(1)))).Sized(lux.I(256), lux.I(3))
}

// subgroups has rows that fill subgroups of any size, and rows that share one or leave one short.
func subgroups[T lux.Number](in picture, s *schedule.Schedule) lux.Any {
	rx, _ := in.everywhere()
	v := lux.Cast[T](in.At(rx, y))
	totals := []lux.Expr[T]{lux.Sum(v, rx), lux.Maximum(v.Sub(lux.Cast[T](rx)), rx), lux.Sum(v.AddK(1), rx)}
	for i, shape := range [][2]int{{128, 1}, {32, 4}, {12, 3}} {
		_, step := lux.Reduction(totals[i])
		s.Update(step).Atomic().Split(rx, rx, xi, shape[0]).Split(y, y, yi, shape[1]).Reorder(rx, xi, yi, y).GPUBlocks(y).GPUThreads(yi).GPULanes(xi)
	}
	return lux.Define("out", lux.Vars{x, y}, lux.Mux(x, totals[0], totals[1], totals[2])).Sized(lux.I(3), in.Extent(1))
}

func scan(in picture, s *schedule.Schedule) lux.Any {
	sums, step, along := lux.RunningSum(in, 0)
	s.Update(step).ParallelScan(along, xi, 16)
	return sums
}

func texels(in picture, s *schedule.Schedule) lux.Any {
	in.Buffer().Texture()
	edge := lux.RepeatEdge(in)
	out := lux.Define("out", lux.Vars{x, y}, edge.At(x.SubK(1), y).Sub(edge.At(in.At(x, y), y))).SizedLike(in)
	s.Func(out).Vectorize(x, 4).GPUTile(x, y, xi, yi, 8, 4)
	return out
}

// dispatches has stages that each read what other workgroups wrote, in memory that later ones reuse.
// The last reads more buffers than some devices can bind.
func dispatches(in picture, s *schedule.Schedule) lux.Any {
	var last lux.Source[int32] = in
	total := lux.I(0)
	for i := range 12 {
		next := lux.Define(fmt.Sprint("stage", i), lux.Vars{x, y}, last.At(in.Extent(0).SubK(1).Sub(x), y).MulK(3).Add(x)).SizedLike(in)
		s.Func(next).GPUTile(x, y, xi, yi, 16, 4)
		if last = next; i >= 3 {
			total = total.Xor(next.At(x, y))
		}
	}
	return lux.Define("out", lux.Vars{x, y}, total).SizedLike(in)
}

// longLoopAndGrid has more iterations than lavapipe will run, and more workgroups than fit along an axis.
func longLoopAndGrid(in picture, s *schedule.Schedule) lux.Any {
	r := lux.Range("r", lux.I(0), lux.I(70000))
	terms := lux.Define("terms", lux.Vars{x}, in.At(x.AndK(63), lux.I(0)).Add(x))
	hash := lux.Define("hash", lux.Vars{x}, x)
	step := lux.Update("step", lux.Over{r}, hash.Cell(x).Set(hash.At(x).MulK(31).Xor(terms.At(r))))
	s.Func(terms).GPUBlocks(x)
	s.Update(step).GPUSplit(x, xi, 4)
	return hash.Sized(lux.I(4))
}

// cases run a pattern on rows of whole 16-byte groups, and on odd ones that lie within a larger buffer.
func (p pattern) cases() []Case {
	on := func(name string, width, height, margin int) Case {
		return Case{p.name + "/" + name, func(ctx context.Context, opts lux.Options) ([]string, error) {
			return nil, p.compare(ctx, opts, width, height, margin)
		}}
	}
	return []Case{on("aligned", 256, 64, 0), on("odd", 301, 37, 1)}
}

// compare runs twice, so that anything left from the first run shows.
func (p pattern) compare(ctx context.Context, opts lux.Options, width, height, margin int) error {
	in := picture{lux.NewInput[int32]("in", 2)}
	opts.Schedule = schedule.New()
	out := p.build(in, opts.Schedule).Untyped()
	if lacks(opts, out.Type()) {
		return ErrLacking
	}
	tried, err := lux.Compile(opts, out)
	if err != nil {
		return err
	}
	defer tried.Close()
	evaluator, err := lux.Compile(lux.Options{Target: "eval"}, out)
	if err != nil {
		return err
	}
	defer evaluator.Close()
	src, rng := buffer.Must(buffer.New[int32](width, height)), rand.New(rand.NewPCG(5, 6))
	defer src.Close()
	for range 2 {
		if err := src.FillFunc(func([]int) int32 { return rng.Int32N(256) }); err != nil {
			return err
		}
		want, row, err := framed(ctx, evaluator, in.Bind(src), margin)
		if err != nil {
			return fmt.Errorf("the evaluator: %w", err)
		}
		got, _, err := framed(ctx, tried, in.Bind(src), margin)
		if err != nil {
			return err
		}
		if err := firstDifference(out.Type(), got, want, row, margin); err != nil {
			return err
		}
	}
	return nil
}

// framed gives the output with a margin at each end of its rows, which the run must leave as it is.
func framed(ctx context.Context, p *lux.Pipeline, input lux.Arg, margin int) (bits []uint64, row int, err error) {
	sized, err := p.NewOutputs(input)
	if err != nil {
		return nil, 0, err
	}
	defer sized[0].Close()
	extents, mins := sized[0].Extents(), make([]int, sized[0].Rank())
	extents[0], mins[0] = extents[0]+2*margin, -margin
	whole := buffer.Must(buffer.NewUntyped(sized[0].Type(), buffer.Options{Mins: mins}, extents...))
	defer whole.Close()
	if err := whole.BorrowWrite(func(loan buffer.Loan[byte]) error {
		copy(loan.Data, slices.Repeat([]byte{0x3c}, len(loan.Data)))
		return nil
	}); err != nil {
		return nil, 0, err
	}
	inside := buffer.Must(whole.Crop(0, 0, sized[0].Extent(0)))
	defer inside.Close()
	bits, err = runForBits(ctx, p, []lux.Arg{input, p.Outputs()[0].Bind(inside)}, []*buffer.Untyped{whole})
	return bits, extents[0], err
}

func firstDifference(t ir.Type, got, want []uint64, row, margin int) error {
	for i := range want {
		if got[i] != want[i] {
			return fmt.Errorf("the value at %d, %d is %s, want %s", i%row-margin, i/row, t.Format(got[i]), t.Format(want[i]))
		}
	}
	return nil
}
