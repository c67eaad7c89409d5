package lower

import (
	"math"
	"slices"

	"github.com/lux/lux/ir"
)

// A workgroup of many invocations spreads the price of starting it, but each core should have several.
// openGang is for a grid of unknown size.
const maxGang, minGangs, openGang = 128, 16, 64

// gangBlocks gives a software device full workgroups for a kernel whose blocks are one invocation each.
// The blocks of all its boxes are laid end to end in the order of memory, so that a core reads whole rows
// in turn, which it foresees, and a border of any shape takes one dispatch.
func gangBlocks(l *lowering, launch *ir.Launch) {
	k := launch.Kernel
	if !l.Device.RunsBothBranches || k.Threads > 1 || len(k.Blocks) == 0 || k.Lanes || usesShared(k.Body) {
		return
	}
	boxes := slices.DeleteFunc(slices.Clone(launch.Blocks), func(box ir.Box) bool { return l.volume(box).IsInt(0) })
	if len(boxes) == 0 {
		return
	}
	ends := []*ir.Expr{ir.Coord(0)}
	for i, box := range boxes {
		ends = append(ends, l.s.Expr(ends[i].Add(l.volume(box))))
	}
	count := ends[len(boxes)]
	size := l.gangSize(count)
	group := ir.NewLoopVar(k.Name+".gang", l.s.Interval(ir.Sized(ir.Coord(0), count.CeilDiv(size))))
	k.Threads, k.Thread = int(size), ir.NewLoopVar(k.Thread.Name, l.s.Interval(ir.Sized(ir.Coord(0), ir.Coord(size))))
	i := l.s.Expr(group.Expr().MulK(size).Add(k.Thread.Expr()))
	if k.Body = l.placeBlock(k.Blocks, boxes, ends, i, k.Body); !l.s.Proves(i.Lt(count)) {
		k.Body = &ir.If{Cond: l.s.Expr(i.Lt(count)), Then: k.Body}
	}
	k.Blocks, launch.Blocks = []*ir.Var{group}, []ir.Box{{group.Span()}}
}

func (l *lowering) gangSize(count *ir.Expr) int64 {
	size, lanes := int64(openGang), int64(max(l.Device.SubgroupSize, 1))
	if n, known := count.AsInt(); known {
		size = min(max(n/minGangs/lanes, 1)*lanes, maxGang)
	}
	return min(size, int64(l.Device.MaxThreads))
}

// placeBlock is body with vars at the i'th point of the boxes, each of which has its first at that of starts.
func (l *lowering) placeBlock(vars []*ir.Var, boxes []ir.Box, starts []*ir.Expr, i *ir.Expr, body ir.Stmt) ir.Stmt {
	ofBox := func(value func(b int) *ir.Expr) *ir.Expr {
		picked := value(0)
		for b := 1; b < len(boxes); b++ {
			picked = starts[b].Le(i).Select(value(b), picked)
		}
		return l.s.Expr(picked)
	}
	rest := ir.Cast(ir.Uint32, i.Sub(ofBox(func(b int) *ir.Expr { return starts[b] })))
	for d, v := range vars {
		extent := func(b int) *ir.Expr { return ir.Cast(ir.Uint32, boxes[b][d].Extent().Max(ir.Coord(1))) }
		part := rest
		if d < len(vars)-1 {
			rest, part = divideBy(rest, ofBox(extent), ofBox(func(b int) *ir.Expr { return rest.K(math.MaxUint32).Div(extent(b)) }))
		}
		first := ofBox(func(b int) *ir.Expr { return boxes[b][d].Min })
		body = &ir.Let{Var: v, Value: l.s.Expr(first.Add(ir.Cast(ir.Index, ir.Cast(ir.Int32, part)))), Body: body}
	}
	return body
}

// divideBy divides a, which is under 2³¹, given the greatest uint32 over b. A processor has no division of vectors.
func divideBy(a, b, reciprocal *ir.Expr) (quotient, remainder *ir.Expr) {
	q := ir.New(ir.OpMulHigh, a, reciprocal) // at most 1 too low
	r := a.Sub(q.Mul(b))
	return b.Le(r).Select(q.AddK(1), q), b.Le(r).Select(r.Sub(b), r)
}
