package lower

import (
	"math"
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
)

// listBuffers records the memory that a kernel reaches from outside.
func listBuffers(l *lowering, launch *ir.Launch) {
	launch.Kernel.Buffers = l.buffersOf(launch.Kernel)
}

func (l *lowering) buffersOf(k *ir.Kernel) (list []ir.KernelBuffer) {
	use := func(f *ir.Func) *ir.KernelBuffer {
		if !l.layouts[f].global {
			return &ir.KernelBuffer{}
		}
		i := slices.IndexFunc(list, func(b ir.KernelBuffer) bool { return b.Func == f })
		if i < 0 {
			i, list = len(list), append(list, ir.KernelBuffer{Func: f, Parts: 1, Texture: k.Device && l.isTexture(f)})
		}
		return &list[i]
	}
	for _, load := range ir.Find(ir.OpLoad, ir.Exprs(k.Body)...) {
		use(load.Func).Read = true
	}
	for _, store := range ir.All[*ir.Store](k.Body) {
		buf := use(store.Func)
		buf.Write, buf.Read = true, buf.Read || store.Atomic != ir.Plain
	}
	for _, exchange := range ir.All[*ir.Exchange](k.Body) {
		buf := use(exchange.Func)
		buf.Write, buf.Read = true, true
	}
	return list
}

func (l *lowering) isTexture(f *ir.Func) bool {
	return l.Device.PrefersTexels || f.Texture || l.Schedule.Storage(f).Memory == schedule.Texture
}

// A pool is one allocation that holds several intermediates.
type pool struct {
	f     *ir.Func
	bytes *ir.Expr
}

// A lodging is the place of an intermediate in a pool.
type lodging struct {
	*pool
	offset *ir.Expr
}

// poolBuffers puts in one allocation the intermediates of each kernel that has more
// buffers than the device can bind. They then live as long as the longest does.
func poolBuffers(l *lowering, program ir.Stmt) ir.Stmt {
	if l.Device == nil {
		return program
	}
	sizes, lodgings := l.poolable(program), map[*ir.Func]lodging{}
	var pools []*pool
	for _, group := range l.crowded(program, sizes) {
		p := &pool{ir.NewFunc(group[0].Name+" and others", ir.Uint64, 1, group[0].Pos), ir.Coord(0)}
		for _, f := range group {
			const quad = quadWords * wordBytes
			lodgings[f] = lodging{p, p.bytes}
			p.bytes = l.s.Expr(p.bytes.Add(sizes[f].Max(ir.Coord(1)).MulK(int64(f.Type.Bytes())).CeilDiv(quad).MulK(quad)))
		}
		l.layouts[p.f], pools = &layout{memory: p.f, global: true}, append(pools, p)
	}
	if pools == nil {
		return program
	}
	program = l.lodge(program, lodgings)
	for _, p := range pools {
		program = ir.Seq(
			&ir.Assert{Cond: p.bytes.Le(ir.Coord(math.MaxInt32)), Fault: ir.TooLarge, Format: literal(p.f.Name) +
				" must share one binding on this device, but together take 2 GiB or more; run the pipeline on crops"},
			&ir.Allocate{Func: p.f, Size: p.bytes.DivK(int64(p.f.Type.Bytes())), Memory: ir.Heap, Body: program})
	}
	return program
}

// poolable gives the size of each intermediate that only the device uses, and only for one run.
func (l *lowering) poolable(program ir.Stmt) map[*ir.Func]*ir.Expr {
	sizes := map[*ir.Func]*ir.Expr{}
	ir.WalkStmt(program, func(s ir.Stmt) bool {
		switch s := s.(type) {
		case *ir.Allocate:
			sizes[s.Func] = s.Size
		case *ir.Produce:
			for _, f := range s.Funcs {
				delete(sizes, f)
			}
		case *ir.Evaluate:
			for _, view := range s.Views {
				delete(sizes, view.Func)
			}
		case *ir.Launch:
			if !s.Kernel.Device {
				for _, buf := range l.buffersOf(s.Kernel) {
					delete(sizes, buf.Func)
				}
			}
		}
		return true
	})
	return sizes
}

// crowded groups the candidates that the kernels with too many buffers use together.
func (l *lowering) crowded(program ir.Stmt, candidates map[*ir.Func]*ir.Expr) (groups [][]*ir.Func) {
	for _, launch := range ir.All[*ir.Launch](program) {
		buffers := l.buffersOf(launch.Kernel)
		if len(buffers) <= l.Device.MaxStorageBuffers {
			continue
		}
		var joined []*ir.Func
		for _, buf := range buffers {
			if i := slices.IndexFunc(groups, func(g []*ir.Func) bool { return slices.Contains(g, buf.Func) }); i >= 0 {
				joined, groups = append(joined, groups[i]...), slices.Delete(groups, i, i+1)
			} else if candidates[buf.Func] != nil && !slices.Contains(joined, buf.Func) {
				joined = append(joined, buf.Func)
			}
		}
		if joined != nil {
			groups = append(groups, joined)
		}
	}
	return groups
}

// lodge moves every access to an intermediate into its pool.
func (l *lowering) lodge(program ir.Stmt, lodgings map[*ir.Func]lodging) ir.Stmt {
	at := func(f *ir.Func, t ir.Type, index *ir.Expr) (*ir.Func, *ir.Expr) {
		if in, ok := lodgings[f]; ok {
			return in.f, index.Add(l.s.Expr(in.offset.DivK(int64(t.Bytes()) * int64(t.Lanes))))
		}
		return f, index
	}
	loads := ir.BottomUp(func(e *ir.Expr) *ir.Expr {
		if _, ok := lodgings[e.Func]; !ok {
			return e
		}
		f, index := at(e.Func, e.Type, e.Args[0])
		return ir.Load(e.Type, f, index)
	})
	var move func(ir.Stmt) ir.Stmt
	move = func(s ir.Stmt) ir.Stmt {
		switch s := s.(type) {
		case *ir.Allocate:
			if _, ok := lodgings[s.Func]; ok {
				return s.Body
			}
		case *ir.Launch:
			s.Kernel.Body = ir.Transform(loads.Stmt(s.Kernel.Body), move)
		case *ir.Store:
			s.Func, s.Index = at(s.Func, s.Value.Type, s.Index)
		case *ir.Exchange:
			s.Func, s.Index = at(s.Func, s.Old.Type, s.Index)
		}
		return s
	}
	return ir.Transform(program, move)
}
