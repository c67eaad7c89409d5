package lower

import (
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
)

const (
	// maxCoreCells is the most cells that a core copies, to stay in its caches.
	maxCoreCells = 1 << 14
	// A copy pays if it takes this many writes for each of its cells. A host
	// kernel's are those of all its calls, each of which has a copy.
	deviceReuse, hostReuse = 2, 64
)

// privatize sends atomic writes that keep meeting in a few cells to a copy of those
// cells, which is combined with the original at the end. Each call on the host gets
// a copy; on a device, each workgroup, and each invocation if it has one cell, or a few on a software device.
func privatize(l *lowering, launch *ir.Launch) {
	k := launch.Kernel
	funcs := l.atomicOnly(k.Body)
	if !k.Device {
		for _, f := range funcs {
			if c := l.copyOf(f, k.Body, nil, maxCoreCells); c != nil && c.writes >= hostReuse*c.cells && !l.runsAlone(launch) {
				k.Body = c.around(ir.Scratch, ir.Seq(c.clear(ir.Serial), c.body, c.flush(ir.Serial)))
			}
		}
		return
	}
	own := int64(1)
	if l.Device.RunsBothBranches {
		own = schedule.MaxOwnBins
	}
	room := int64(l.Device.MaxSharedBytes / 2 / max(len(funcs), 1))
	if usesShared(k.Body) {
		room = 0 // the schedule may have counted on all of it
	}
	for _, f := range funcs {
		if c := l.copyOf(f, k.Body, nil, own); c != nil && c.writes >= deviceReuse*c.cells {
			k.Body = c.around(ir.Private, ir.Seq(c.clear(ir.Serial), c.body, c.flush(ir.Serial)))
		}
		c := l.copyOf(f, k.Body, k.Thread, room/int64(max(f.Type.Bytes(), wordBytes)))
		if c != nil && k.Threads > 1 && c.writes*int64(k.Threads) >= deviceReuse*c.cells {
			k.Body = c.around(ir.Shared, ir.Seq(
				l.blockLevel(k, c.clear(ir.GPUThread), false), ir.Barrier{}, c.body, ir.Barrier{}, l.blockLevel(k, c.flush(ir.GPUThread), false)))
		}
	}
	k.Body = l.s.Stmt(k.Body)
}

// atomicOnly lists the Funcs outside a kernel that its body touches with just one atomic store.
func (l *lowering) atomicOnly(body ir.Stmt) (funcs []*ir.Func) {
	stores := ir.All[*ir.Store](body)
	for _, s := range stores {
		if s.Atomic == ir.Plain || !l.layouts[s.Func].global {
			continue
		}
		reads := ir.Contains(func(e *ir.Expr) bool { return e.Func == s.Func })
		if !slices.ContainsFunc(stores, func(o *ir.Store) bool { return o != s && o.Func == s.Func }) && !slices.ContainsFunc(ir.Exprs(body), reads) {
			funcs = append(funcs, s.Func)
		}
	}
	return funcs
}

// A privateCopy stands in for some cells of a Func, from the index first.
type privateCopy struct {
	f, of *ir.Func
	op    ir.Op
	first *ir.Expr
	// writes bounds how many body makes to the cells.
	cells, writes int64
	body          ir.Stmt
}

// copyOf redirects body's store to f, if it stays within most cells while the variables
// that body binds, and also thread unless that is nil, take all their values.
func (l *lowering) copyOf(f *ir.Func, body ir.Stmt, thread *ir.Var, most int64) *privateCopy {
	inner := boundIn(body)
	if thread != nil {
		inner[thread] = true
	}
	stores := ir.All[*ir.Store](body)
	store := stores[slices.IndexFunc(stores, func(s *ir.Store) bool { return s.Func == f })]
	moving, fixed := l.s.Separate(store.Index, ir.Contains(func(e *ir.Expr) bool { return e.Func != nil || inner[e.Var] }))
	r := l.s.Range(moving)
	if !r.Finite() || r.Max-r.Min >= most {
		return nil
	}
	c := &privateCopy{
		f: ir.NewFunc(f.Name+".private", storageType(f.Type), 1, f.Pos), of: f, op: store.Atomic,
		first: fixed.AddK(r.Min), cells: r.Max - r.Min + 1, writes: l.executions(body, store),
	}
	l.layouts[c.f] = &layout{memory: c.f, origin: ir.Coord(0), last: ir.Coord(c.cells - 1)}
	c.body = ir.Transform(body, func(s ir.Stmt) ir.Stmt {
		if s, ok := s.(*ir.Store); ok && s == store {
			return &ir.Store{Func: c.f, Index: l.s.Expr(moving.AddK(-r.Min)), Value: s.Value, Atomic: s.Atomic}
		}
		return s
	})
	return c
}

// boundIn marks the variables that s gives values to.
func boundIn(s ir.Stmt) map[*ir.Var]bool {
	bound := map[*ir.Var]bool{}
	for _, loop := range ir.All[*ir.For](s) {
		bound[loop.Var] = true
	}
	for _, let := range ir.All[*ir.Let](s) {
		bound[let.Var] = true
	}
	return bound
}

// executions bounds how often s runs store, as far as 2³⁰.
func (l *lowering) executions(s ir.Stmt, store *ir.Store) (n int64) {
	const plenty = 1 << 30
	if s, ok := s.(*ir.Store); ok && s == store {
		return 1
	}
	ir.MapChildren(s, func(c ir.Stmt) ir.Stmt {
		n += l.executions(c, store)
		return c
	})
	if loop, ok := s.(*ir.For); ok {
		n *= min(l.s.Range(loop.Var.Span().Extent()).Max, plenty)
	}
	return min(n, plenty)
}

func (c *privateCopy) around(memory ir.Memory, body ir.Stmt) ir.Stmt {
	return &ir.Allocate{Func: c.f, Size: ir.Coord(c.cells), Memory: memory, Body: body}
}

func (c *privateCopy) each(kind ir.LoopKind, body func(i *ir.Expr) ir.Stmt) ir.Stmt {
	i := ir.NewLoopVar(c.f.Name+".cell", ir.Interval{Min: ir.Coord(0), Max: ir.Coord(c.cells - 1)})
	return &ir.For{Var: i, Kind: kind, Body: body(i.Expr())}
}

func (c *privateCopy) clear(kind ir.LoopKind) ir.Stmt {
	return c.each(kind, func(i *ir.Expr) ir.Stmt { return &ir.Store{Func: c.f, Index: i, Value: ir.Identity(c.op, c.f.Type)} })
}

// flush skips the cells that still hold the identity, among which are all that the original lacks.
func (c *privateCopy) flush(kind ir.LoopKind) ir.Stmt {
	return c.each(kind, func(i *ir.Expr) ir.Stmt {
		// Bits are compared, as the identity may be NaN.
		value, bits := ir.Load(c.f.Type, c.f, i), c.f.Type.WithKind(ir.KindUint)
		changed := ir.Reinterpret(bits, value).Ne(ir.Const(bits, ir.Identity(c.op, c.f.Type).Bits))
		return &ir.If{Cond: changed, Then: &ir.Store{Func: c.of, Index: c.first.Add(i), Value: value, Atomic: c.op}}
	})
}
