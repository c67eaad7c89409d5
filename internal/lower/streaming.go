package lower

import (
	"math"

	"github.com/lux/lux/ir"
)

// A kernel that goes through lastCacheBytes leaves in a processor's caches little of what it wrote.
// A buffer of under minStreamedBytes is too small a part of that to matter.
const lastCacheBytes, minStreamedBytes = 32 << 20, 4 << 20

// streamStores lets a kernel write past the caches to the buffers that it only writes, if the caches would
// not keep them anyway. The processor then need not read each line before it fills it.
func streamStores(l *lowering, launch *ir.Launch) {
	k, all := launch.Kernel, ir.Coord(0)
	for _, b := range k.Buffers {
		all = all.Add(l.bytesUsed(b.Func))
	}
	for i, b := range k.Buffers {
		large := l.s.Expr(ir.Coord(lastCacheBytes).Lt(all).And(ir.Coord(minStreamedBytes).Le(l.bytesUsed(b.Func))))
		switch {
		case b.Read, large.IsInt(0):
		case large.IsInt(1):
			k.Buffers[i].Streamed = large
		default:
			k.Buffers[i].Streamed = l.addScalar(launch, large)
		}
	}
}

// bytesUsed is the size of f's region, or of its storage if that is less, up to 2³¹ elements.
func (l *lowering) bytesUsed(f *ir.Func) *ir.Expr {
	points := ir.Coord(1)
	for _, span := range l.regions.Funcs[f] {
		points = points.Mul(span.Extent()).Min(ir.Coord(math.MaxInt32))
	}
	if last := l.layouts[f].last; last != nil && !f.IsInput() {
		points = points.Min(last.AddK(1))
	}
	return points.MulK(int64(f.Type.Bytes()))
}
