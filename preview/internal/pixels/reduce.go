package pixels

import (
	"context"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/schedule"
)

// MaxFactor is the most that Reduce takes.
const MaxFactor = 32

// Reduce makes a copy of a buffer of rank 2 or 3 that is smaller by an even factor, and has the same
// corner. Each value is the mean of a block. In a mosaic, it is that of the block's sites of its own colour.
func (k *Kernels) Reduce(ctx context.Context, b *buffer.Untyped, factor int, mosaic bool) (*buffer.Untyped, error) {
	cell := 1
	if mosaic {
		cell = 2
	}
	extents := b.Extents()
	for d := range 2 {
		extents[d] = (extents[d] + cell*factor - 1) / (cell * factor) * cell
	}
	out, err := buffer.NewUntyped(b.Type(), like(b), extents...)
	if err != nil {
		return nil, err
	}
	return out, k.run(ctx, call{variety{"reduce", b.Type(), b.Rank()}, reduce, []buffer.Any{b}, []float32{float32(factor), float32(cell)}, out})
}

// reduce takes a variety's channels as the rank.
func reduce(v variety) *kernel {
	k, vars := newKernel(2), lux.Vars{lux.NewVar("x"), lux.NewVar("y"), lux.NewVar("c")}[:v.channels]
	in := k.input("picture", v.elem, len(vars))
	factor, cell := lux.Cast[int32](k.number(0)), lux.Cast[int32](k.number(1))
	mean := func(name string, src lux.Source[float32], dim int) *lux.Func[float32] {
		var coords []lux.Value[int32]
		for _, each := range vars {
			coords = append(coords, each)
		}
		offset, tap := vars[dim].Sub(in.Min(dim)), lux.Range("tap", lux.I(0), lux.ClampK(factor.Div(cell), 1, MaxFactor))
		site := offset.And(cell.SubK(1))
		lastCell := in.Extent(dim).SubK(1).Sub(site).And(cell.Neg())
		coords[dim] = clamped(in.Min(dim).Add(lux.Min(offset.Mul(factor).Add(tap.Mul(cell)), lastCell), site), in, dim)
		return lux.Define(name, vars, lux.Sum(src.At(coords...), tap).Mul(k.number(1).Div(k.number(0))))
	}
	out := mean("blocks", mean("columns", in.ToUnit(), 1), 0).Untyped().FromUnit(v.elem)
	// This runs once for a picture, so a kernel that is quick to compile counts for more than one that is quick to run.
	k.program.GPU = func(schedule.Machine) *schedule.Schedule {
		loops, own := schedule.New(), out.IRStage().Vars
		tile(loops.Func(out), schedule.Loop{Var: own[0]}, schedule.Loop{Var: own[1]})
		return loops
	}
	return k.giving(out)
}
