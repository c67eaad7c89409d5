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
	case ir.Block, *ir.Assert:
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
		if guard, ok := s.(*ir.If); ok && guard.Else == nil {
			cond, s = cond.And(guard.Cond), guard.Then
			continue
		}
		next, ok := s.(*ir.For)
		if !ok || next.Ordered || next.Kind == ir.GPUThread || next.Kind == ir.Vectorized {
			return grid, body
		}
		if outer := ir.Uses(vars...); outer(next.Var.Min) || outer(next.Var.Max) {
			return grid, body
		}
		loops, vars, s = append(loops, next), append(vars, next.Var), next.Body
		if isGrid(next) {
			grid, body = loops, &ir.If{Cond: cond, Then: s}
		}
	}
}

func (l *lowering) launch(grid []*ir.For, body ir.Stmt) ir.Stmt {
	stores := ir.All[*ir.Store](body)
	if len(stores) == 0 {
		return ir.Block{}
	}
	f := stores[len(stores)-1].Func
	k := &ir.Kernel{Name: f.Name, Pos: f.Pos, Body: body}
	k.Device = l.Device != nil && len(grid) > 0 && grid[len(grid)-1].Kind == ir.GPUBlock && l.deviceHasTypes(body)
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
		integer := e.Type.IsInteger() || e.Op == ir.OpExp || e.Op == ir.OpLog || e.Op == ir.OpPow
		return e.Type.Bits == 64 && (e.Type.IsFloat() && !l.Device.Float64 || integer && !l.Device.Int64)
	})
	return !slices.ContainsFunc(ir.Exprs(body), lacks)
}

// points is the number of points in the box that the axes span.
func (l *lowering) points(axes []*ir.Var) *ir.Expr {
	n := ir.Coord(1)
	for _, v := range axes {
		n = n.Mul(v.Span().Extent().Max(ir.Coord(0)))
	}
	return l.s.Expr(n)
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
	box := ir.Box{}
	for _, v := range axes {
		box = append(box, v.Span())
	}
	return &ir.Launch{Kernel: k, Blocks: []ir.Box{box}}
}

func (l *lowering) call(k *ir.Kernel, axes []*ir.Var) *ir.Launch {
	launch := &ir.Launch{Kernel: k}
	i := addSpan(launch, k.Name+".i", l.s.Interval(ir.Sized(ir.Coord(0), l.points(axes))))
	// Once every core has work, the parallel loops further in gain nothing.
	body := ir.Transform(k.Body, func(s ir.Stmt) ir.Stmt {
		if loop, ok := s.(*ir.For); ok && (isGrid(loop) || loop.Kind == ir.GPUThread) {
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

// listBuffers records the memory that a kernel reaches from outside.
func listBuffers(l *lowering, launch *ir.Launch) {
	k := launch.Kernel
	use := func(f *ir.Func) *ir.KernelBuffer {
		if !l.layouts[f].global {
			return &ir.KernelBuffer{}
		}
		i := slices.IndexFunc(k.Buffers, func(b ir.KernelBuffer) bool { return b.Func == f })
		if i < 0 {
			i, k.Buffers = len(k.Buffers), append(k.Buffers, ir.KernelBuffer{Func: f, Parts: 1})
		}
		return &k.Buffers[i]
	}
	for _, load := range ir.Find(ir.OpLoad, ir.Exprs(k.Body)...) {
		use(load.Func).Read = true
	}
	for _, store := range ir.All[*ir.Store](k.Body) {
		buf := use(store.Func)
		buf.Write, buf.Read = true, buf.Read || store.Atomic != ir.Plain
	}
}
