package lower

import (
	"slices"

	"github.com/lux/lux/ir"
)

func isGrid(loop *ir.For) bool { return loop.Kind == ir.Parallel || loop.Kind == ir.GPUBlock }

// extractKernels cuts the program at its outermost parallel loops.
func extractKernels(l *lowering, s ir.Stmt) ir.Stmt {
	recurse := func(c ir.Stmt) ir.Stmt { return extractKernels(l, c) }
	hasGrid := func() bool { return slices.ContainsFunc(ir.All[*ir.For](s), isGrid) }
	switch s := s.(type) {
	case ir.Block, *ir.Assert, *ir.Produce, *ir.Evaluate:
		return ir.MapChildren(s, recurse)
	case *ir.If:
		if hasGrid() {
			return ir.MapChildren(s, recurse)
		}
	case *ir.Allocate:
		if s.Memory == ir.Heap || hasGrid() {
			l.layouts[s.Func].global = true
			return &ir.Allocate{Func: s.Func, Size: s.Size, Memory: ir.Heap, Body: recurse(s.Body)}
		}
	case *ir.For:
		if grid, body := gridOf(s); len(grid) > 0 {
			return l.launch(grid, body)
		}
		if hasGrid() {
			l.hostVars[s.Var] = true
			return ir.MapChildren(s, recurse)
		}
	}
	return l.launch(nil, s)
}

// gridOf finds the perfect nest of independent loops, outermost first, that
// starts at loop and ends with a parallel one. Guards between them move inside.
func gridOf(loop *ir.For) (grid []*ir.For, body ir.Stmt) {
	var loops []*ir.For
	var vars []*ir.Var
	cond := ir.True
	for s := ir.Stmt(loop); ; {
		guard, inside := unguarded(s)
		next, ok := inside.(*ir.For)
		if !ok || next.Ordered || next.Kind.IsThread() || next.Kind == ir.Vectorized {
			return grid, body
		}
		if outer := ir.Uses(vars...); outer(next.Var.Min) || outer(next.Var.Max) {
			return grid, body
		}
		loops, vars, cond, s = append(loops, next), append(vars, next.Var), cond.And(guard), next.Body
		if isGrid(next) {
			grid, body = loops, &ir.If{Cond: cond, Then: s}
		}
	}
}

func (l *lowering) launch(grid []*ir.For, body ir.Stmt) ir.Stmt {
	written := ir.Written(body)
	if len(written) == 0 {
		return ir.Block{}
	}
	f := written[len(written)-1]
	k := &ir.Kernel{Name: f.Name, Pos: f.Pos, Body: body}
	k.Device = l.Device != nil && len(grid) > 0 && grid[len(grid)-1].Kind == ir.GPUBlock && l.deviceHasTypes(body)
	if k.Device && l.lacksAtomics(body) {
		k.Body, grid = inOneInvocation(grid, body), nil
	}
	var axes []*ir.Var // innermost first
	for _, loop := range slices.Backward(grid) {
		if !l.s.Proves(loop.Var.Min.Eq(loop.Var.Max)) {
			axes = append(axes, loop.Var)
		}
	}
	check := l.s.Stmt(checkCount(k.Name, l.points(axes)))
	if k.Device {
		return ir.Seq(check, l.dispatch(k, axes))
	}
	return ir.Seq(check, l.call(k, axes))
}

func (l *lowering) deviceHasTypes(body ir.Stmt) bool {
	lacks := ir.Contains(func(e *ir.Expr) bool {
		// The formulas for these functions take a float's bits apart.
		integer := e.Type.IsInteger() || e.Op.IsMaths()
		return e.Type.Bits == 64 && (e.Type.IsFloat() && !l.Device.Float64 || integer && !l.Device.Int64)
	})
	return !slices.ContainsFunc(ir.Exprs(body), lacks)
}

// points is the number of points in the box that the axes span.
func (l *lowering) points(axes []*ir.Var) *ir.Expr { return l.volume(boxOf(axes)) }

func (l *lowering) volume(box ir.Box) *ir.Expr {
	n := ir.Coord(1)
	for _, span := range box {
		n = n.Mul(span.Extent().Max(ir.Coord(0)))
	}
	return l.s.Expr(n)
}

func boxOf(axes []*ir.Var) ir.Box {
	box := ir.Box{}
	for _, v := range axes {
		box = append(box, v.Span())
	}
	return box
}

// unflatten replaces the axes, innermost first, by the parts of one index over them all.
func (l *lowering) unflatten(body ir.Stmt, axes []*ir.Var, index *ir.Expr) ir.Stmt {
	values := map[*ir.Expr]*ir.Expr{}
	for i, v := range axes {
		part, extent := index, v.Span().Extent()
		if i < len(axes)-1 {
			part, index = index.Mod(extent), index.Div(extent)
		}
		values[v.Expr()] = v.Min.Add(part)
	}
	return l.s.Substituted(body, values)
}

// maxBlockAxes is the number of dimensions in a Vulkan dispatch.
const maxBlockAxes = 3

func (l *lowering) dispatch(k *ir.Kernel, axes []*ir.Var) *ir.Launch {
	if len(axes) > maxBlockAxes {
		rest := axes[maxBlockAxes-1:]
		fused := ir.NewLoopVar(k.Name+".blocks", l.s.Interval(ir.Sized(ir.Coord(0), l.points(rest))))
		k.Body = l.unflatten(k.Body, rest, fused.Expr())
		axes = append(axes[:maxBlockAxes-1], fused)
	}
	k.Blocks, k.Body = axes, l.s.Stmt(k.Body)
	return &ir.Launch{Kernel: k, Blocks: []ir.Box{boxOf(axes)}}
}

func (l *lowering) call(k *ir.Kernel, axes []*ir.Var) *ir.Launch {
	launch := &ir.Launch{Kernel: k}
	i := addSpan(launch, k.Name+".i", l.s.Interval(ir.Sized(ir.Coord(0), l.points(axes))))
	// Once every core has work, the parallel loops further in gain nothing.
	body := ir.Transform(k.Body, func(s ir.Stmt) ir.Stmt {
		if loop, ok := s.(*ir.For); ok && (isGrid(loop) || loop.Kind.IsThread()) {
			return &ir.For{Var: loop.Var, Ordered: loop.Ordered, Body: loop.Body}
		}
		return s
	})
	k.Body = &ir.For{Var: i, Body: l.unflatten(body, axes, i.Expr())}
	return launch
}

// addSpan lets each call of a kernel run a part of whole. It returns a variable
// that ranges over that part.
func addSpan(launch *ir.Launch, name string, whole ir.Interval) *ir.Var {
	span := ir.Span{First: ir.NewLoopVar(name+".first", whole), Last: ir.NewLoopVar(name+".last", whole)}
	launch.Kernel.Spans, launch.Spans = append(launch.Kernel.Spans, span), append(launch.Spans, whole)
	return ir.NewLoopVar(name, ir.Interval{Min: span.First.Expr(), Max: span.Last.Expr()})
}
