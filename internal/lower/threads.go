package lower

import (
	"slices"

	"github.com/lux/lux/ir"
)

// fallbackThreads is the size of a workgroup whose loops have no constant bound.
const fallbackThreads = 128

func asThreadLoop(s ir.Stmt) (*ir.For, bool) {
	loop, ok := s.(*ir.For)
	return loop, ok && loop.Kind.IsThread()
}

func hasThreads(s ir.Stmt) bool {
	return slices.ContainsFunc(ir.All[*ir.For](s), func(loop *ir.For) bool { return loop.Kind.IsThread() })
}

// mapThreads spreads every nest of thread loops over one line of invocations, so
// that stages with different tile shapes all keep the workgroup full. What is
// allocated outside those loops is shared, with barriers between its users.
func mapThreads(l *lowering, launch *ir.Launch) {
	k := launch.Kernel
	k.Lanes = slices.ContainsFunc(ir.All[*ir.For](k.Body), func(loop *ir.For) bool { return loop.Kind == ir.GPULane })
	k.Threads = l.workgroupSize(k.Body)
	k.Thread = ir.NewLoopVar(k.Name+".thread", ir.Interval{Min: ir.Coord(0), Max: ir.Coord(k.Threads - 1)})
	k.Body = l.s.Stmt(l.blockLevel(k, k.Body, false))
}

// threadAxes lists a run of thread loops, innermost first, each widened to a
// constant extent if it has such a bound. The body has the guards that this needs.
func (l *lowering) threadAxes(loop *ir.For) (axes []*ir.Var, body ir.Stmt) {
	var s ir.Stmt = loop
	cond, widened := ir.True, map[*ir.Expr]*ir.Expr{}
	for hasThreads(s) {
		if guard, ok := s.(*ir.If); ok {
			cond, s = cond.And(guard.Cond), guard.Then
			continue
		}
		loop, _ = asThreadLoop(s)
		v := loop.Var
		if most := l.s.Range(v.Max).Max; most < smallExtent {
			v = ir.NewLoopVar(v.Name, ir.Interval{Min: v.Min, Max: ir.Coord(max(most, 0))})
			cond, widened[loop.Var.Expr()] = cond.And(v.Expr().Le(loop.Var.Max)), v.Expr()
		}
		axes, s = append([]*ir.Var{v}, axes...), loop.Body
	}
	return axes, l.s.Substituted(&ir.If{Cond: cond, Then: s}, widened)
}

func (l *lowering) workgroupSize(body ir.Stmt) int {
	most := int64(1)
	ir.WalkStmt(body, func(s ir.Stmt) bool {
		loop, ok := asThreadLoop(s)
		if ok {
			axes, _ := l.threadAxes(loop)
			n, known := l.constant(l.points(axes))
			if !known {
				n = fallbackThreads
			}
			most = max(most, n)
		}
		return !ok
	})
	limit := int64(l.Device.MaxThreads)
	rounds := (most + limit - 1) / limit
	return int((most + rounds - 1) / rounds)
}

// blockLevel rewrites a statement that the whole workgroup runs together.
func (l *lowering) blockLevel(k *ir.Kernel, s ir.Stmt, sharing bool) ir.Stmt {
	if loop, ok := asThreadLoop(s); ok {
		axes, body := l.threadAxes(loop)
		points, size := l.points(axes), int64(k.Threads)
		round := ir.NewLoopVar(k.Name+".round", l.s.Interval(ir.Sized(ir.Coord(0), points.CeilDiv(size))))
		i := round.Expr().MulK(size).Add(k.Thread.Expr())
		return &ir.For{Var: round, Body: &ir.If{Cond: i.Lt(points), Then: l.unflatten(body, axes, i)}}
	}
	if !hasThreads(s) {
		return &ir.If{Cond: k.Thread.Expr().Eq(ir.Coord(0)), Then: s}
	}
	if a, ok := s.(*ir.Allocate); ok {
		return &ir.Allocate{Func: a.Func, Size: a.Size, Memory: ir.Shared, Body: l.blockLevel(k, a.Body, true)}
	}
	_, isBlock := s.(ir.Block)
	_, isLoop := s.(*ir.For)
	out := ir.MapChildren(s, func(c ir.Stmt) ir.Stmt {
		c = l.blockLevel(k, c, sharing)
		if (isBlock || isLoop) && (sharing || usesShared(c)) {
			return ir.Seq(c, ir.Barrier{})
		}
		return c
	})
	// What follows a block, if anything does, brings its own barrier.
	if list := ir.Flat(out); isBlock && len(list) > 1 {
		if _, ok := list[len(list)-1].(ir.Barrier); ok {
			return ir.Seq(list[:len(list)-1]...)
		}
	}
	return out
}

func usesShared(s ir.Stmt) bool {
	return slices.ContainsFunc(ir.All[*ir.Allocate](s), func(a *ir.Allocate) bool { return a.Memory == ir.Shared })
}
