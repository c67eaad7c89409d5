package lower

import (
	"strings"

	"github.com/lux/lux/ir"
)

const (
	// maxStackBytes is the largest allocation that a host kernel puts on its stack.
	maxStackBytes = 2 << 10
	// maxPrivateBytes is the largest allocation that one invocation may have.
	maxPrivateBytes = 64 << 10
)

// placeMemory settles where each of a kernel's allocations lives, and refuses
// those that a device has no room for.
func placeMemory(l *lowering, launch *ir.Launch) {
	if launch.Kernel.Device {
		l.placeOnDevice(launch.Kernel)
		return
	}
	launch.Scratch = ir.Coord(0)
	var place func(s ir.Stmt, offset *ir.Expr) ir.Stmt
	place = func(s ir.Stmt, offset *ir.Expr) ir.Stmt {
		if a, ok := s.(*ir.Allocate); ok {
			placed := &ir.Allocate{Func: a.Func, Size: a.Size, Memory: ir.Private, Body: a.Body}
			if most := l.s.Range(a.Size).Max; a.Memory == ir.Private && most <= maxPrivateBytes {
				placed.Size = ir.Coord(max(most, 0))
			}
			bytes := placed.Size.MulK(int64(a.Func.Type.Bytes()))
			n, known := l.constant(bytes)
			if a.Memory == ir.Private && (!known || n > maxPrivateBytes) {
				l.fail(l.Schedule.Storage(a.Func).MemoryPos, "StoreIn of %s: its size there has no constant bound of %d bytes or less, so it cannot be private; "+
					"store it at a loop over smaller tiles, or on the Heap", a.Func.Name, maxPrivateBytes)
			}
			if a.Memory == ir.Heap || a.Memory != ir.Private && (!known || n > maxStackBytes) {
				placed.Memory, placed.Offset = ir.Scratch, offset
				offset = l.s.Expr(offset.Add(bytes.CeilDiv(rowAlign).MulK(rowAlign)))
				launch.Scratch = l.s.Expr(launch.Scratch.Max(offset))
			}
			s = placed
		}
		return ir.MapChildren(s, func(c ir.Stmt) ir.Stmt { return place(c, offset) })
	}
	launch.Kernel.Body = place(launch.Kernel.Body, ir.Coord(0))
}

// placeOf is the line that put f where it is stored.
func (l *lowering) placeOf(f *ir.Func) ir.Pos {
	if u := l.Graph.Unit(f); u != nil {
		return l.Schedule.Place(u).Pos()
	}
	return f.Pos
}

func (l *lowering) placeOnDevice(k *ir.Kernel) {
	shared, counted, name, last := int64(0), map[*ir.Func]bool{}, strings.TrimSuffix(k.Name, ir.BorderSuffix), k.Pos
	k.Body = ir.Transform(k.Body, func(s ir.Stmt) ir.Stmt {
		a, ok := s.(*ir.Allocate)
		if !ok {
			return s
		}
		if a.Memory != ir.Shared {
			a.Memory = ir.Private
		}
		if most := l.s.Range(a.Size).Max; most <= maxPrivateBytes {
			a.Size = ir.Coord(max(most, 0))
		}
		size, known := l.constant(a.Size)
		bytes := size * int64(max(a.Func.Type.Bytes(), wordBytes))
		switch {
		case counted[a.Func]:
		case !known:
			l.fail(l.placeOf(a.Func), "%s is computed inside the GPU kernel of %s, but its size there has no constant bound; compute it at a loop over tiles, or at the root",
				a.Func.Name, name)
		case a.Memory == ir.Shared:
			shared, last = shared+bytes, l.placeOf(a.Func)
		case bytes > maxPrivateBytes:
			l.fail(l.placeOf(a.Func), "%s needs %d bytes in each invocation of %s, over the limit of %d; compute it at an inner loop, or at the root",
				a.Func.Name, bytes, name, maxPrivateBytes)
		}
		counted[a.Func] = true
		return a
	})
	if shared > int64(l.Device.MaxSharedBytes) {
		l.fail(last, "the GPU kernel of %s needs %d bytes of shared memory, but the device has %d; use smaller tiles",
			name, shared, l.Device.MaxSharedBytes)
	}
}
