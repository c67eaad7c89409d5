package lower

import (
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/plan"
)

// partitionLoops gives a host kernel's inner loops an interior with no clamps or guards.
func partitionLoops(l *lowering, launch *ir.Launch) {
	launch.Kernel.Body = l.partition(launch.Kernel.Body)
}

func (l *lowering) partition(s ir.Stmt) ir.Stmt {
	loop, ok := s.(*ir.For)
	if ok && (loop.Kind == ir.Vectorized || loop.Partitioned) {
		return s
	}
	if !ok || loop.Kind != ir.Serial {
		return ir.MapChildren(s, l.partition)
	}
	in := l.newInterior([]*ir.Var{loop.Var}, worthInLoop(loop))
	fast := in.body(loop.Body, false)
	if !in.found {
		return ir.MapChildren(s, l.partition)
	}
	piece := func(span ir.Interval, body ir.Stmt, value func(*ir.Expr) *ir.Expr) ir.Stmt {
		if l.s.Proves(span.Max.Lt(span.Min)) {
			return nil
		}
		v := ir.NewLoopVar(loop.Var.Name, l.s.Interval(span))
		return l.s.Stmt(loop.Over(v, l.partition(l.substitute(renameLets(body), loop.Var, value(v.Expr())))))
	}
	same := func(i *ir.Expr) *ir.Expr { return i }
	before, inside, after := in.pieces(0)
	if loop.Ordered || l.s.Proves(before.Max.Lt(before.Min).Or(after.Max.Lt(after.Min))) {
		return ir.Seq(piece(before, loop.Body, same), piece(inside, fast, same), piece(after, loop.Body, same))
	}
	// One loop serves both edges, which saves a copy of the slow code.
	gap := after.Min.Sub(before.Max).AddK(-1)
	edges := piece(ir.Interval{Min: before.Min, Max: after.Max.Sub(gap)}, loop.Body,
		func(i *ir.Expr) *ir.Expr { return i.Le(before.Max).Select(i, i.Add(gap)) })
	return ir.Seq(piece(inside, fast, same), edges)
}

// smallBody is the most operations in a loop for which a few scalar ones matter.
const smallBody = 64

// worthInLoop picks the conditions that loop should remove: those that would be
// tested for each lane, or that weigh on a small innermost loop or hide the parity
// of its coordinates; and that no loop further in can remove more precisely.
func worthInLoop(loop *ir.For) func([]innerLoop) bool {
	innermost, copies := true, int64(1)
	ir.WalkStmt(loop.Body, func(s ir.Stmt) bool {
		inner, ok := s.(*ir.For)
		if ok && inner.Kind == ir.Unrolled {
			last, _ := inner.Var.Max.AsInt()
			copies *= last + 1
		}
		innermost = innermost && (!ok || inner.Kind != ir.Serial)
		return true
	})
	operations, halves, moves := int64(0), false, ir.Uses(loop.Var)
	ir.Walk(func(e *ir.Expr) {
		if !e.Type.IsIndex() && len(e.Args) > 0 {
			operations++
		}
		halves = halves || e.Type.IsIndex() && (e.Op == ir.OpDiv || e.Op == ir.OpMod) && moves(e)
	}, ir.Exprs(loop.Body)...)
	return func(uses []innerLoop) bool {
		if slices.ContainsFunc(uses, func(u innerLoop) bool { return u.kind == ir.Serial && !u.inVector }) {
			return false
		}
		return innermost && (halves || operations*copies <= smallBody) ||
			slices.ContainsFunc(uses, func(u innerLoop) bool { return u.kind == ir.Vectorized })
	}
}

// partitionGrids gives each device kernel an interior of workgroups with no clamps or guards.
func partitionGrids(l *lowering, program ir.Stmt) ir.Stmt {
	return ir.Transform(program, func(s ir.Stmt) ir.Stmt {
		launch, ok := s.(*ir.Launch)
		if !ok || !launch.Kernel.Device {
			return s
		}
		k := launch.Kernel
		in := l.newInterior(k.Blocks, func([]innerLoop) bool { return true })
		in.inner = []innerLoop{{v: k.Thread, kind: ir.GPUThread}}
		for _, span := range k.Spans {
			in.inner = append(in.inner, innerLoop{v: span.First}, innerLoop{v: span.Last})
		}
		fast := in.body(k.Body, false)
		switch {
		case !in.found, l.Device.Class == plan.Software && !in.unclamped && l.hasCheapTails(k):
			return s
		case l.Device.RunsBothBranches:
			return splitDispatch(launch, in, l.s.Stmt(fast))
		}
		inside := ir.True
		for i, v := range k.Blocks {
			inside = inside.And(in.spans[i].Min.Le(v.Expr())).And(v.Expr().Le(in.spans[i].Max))
		}
		k.Body = l.s.Stmt(&ir.If{Cond: inside, Then: renameLets(l.s.Stmt(fast)), Else: k.Body})
		return s
	})
}

// hasCheapTails reports whether k's guards cost too little to be worth compiling a second kernel.
// Those within a tile must all become predicates, and with constant sizes few of its words can be partly stored.
func (l *lowering) hasCheapTails(k *ir.Kernel) bool {
	cheap := l.points(k.Blocks).Op == ir.OpConst
	ir.WalkStmt(k.Body, func(s ir.Stmt) bool {
		loop, ok := s.(*ir.For)
		if ok && (loop.Kind == ir.Vectorized || loop.Kind == ir.Unrolled) && !isTile(s) {
			inTile := ir.Uses(loop.Var)
			cheap = cheap && !slices.ContainsFunc(ir.All[*ir.If](s), func(guard *ir.If) bool { return inTile(guard.Cond) })
		}
		return cheap
	})
	return cheap
}

// splitDispatch makes the interior a kernel of its own, for a device that runs
// both sides of every branch.
func splitDispatch(border *ir.Launch, in *interior, fast ir.Stmt) ir.Stmt {
	inner, k := *border, *border.Kernel
	inner.Kernel, inner.Blocks, k.Body = &k, []ir.Box{in.spans}, fast

	box := border.Blocks[0]
	border.Blocks, border.Disjoint = nil, true
	border.Kernel.Name += ir.BorderSuffix
	for i := range slices.Backward(box) {
		before, inside, after := in.pieces(i)
		for _, span := range []ir.Interval{before, after} {
			box[i] = span
			border.Blocks = append(border.Blocks, slices.Clone(box))
		}
		box[i] = inside
	}
	return ir.Seq(&inner, border)
}
