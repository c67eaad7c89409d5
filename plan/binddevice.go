package plan

import (
	"fmt"
	"math/bits"
	"slices"
	"sort"

	"github.com/lux/lux/ir"
)

// quadBytes is the size of a device kernel's widest access.
const quadBytes = 16

// dispatch adds the tasks of one launch on the device, cutting it up wherever it
// is past one of the device's limits.
func (b *binder) dispatch(l *ir.Launch) error {
	var grids [][3]span
	for _, box := range l.Blocks {
		grids = append(grids, b.cutGrid(b.spans(box))...)
	}
	// Spans order the pieces of a kernel, so only a kernel with none can overlap another.
	continues := l.Disjoint && b.gridOpen && len(l.Spans) == 0
	if b.gridOpen = len(grids) > 0; !b.gridOpen {
		return nil
	}
	t, err := b.deviceTask(l)
	if err != nil {
		return err
	}
	return b.cutSpans(l, b.spans(l.Spans), 0, func(spans []span) error {
		for i, grid := range grids {
			t.Disjoint, t.Push = continues || i > 0, nil
			for d, axis := range grid {
				t.Groups[d], t.Push = uint32(axis.count()), append(t.Push, int32(axis.first))
			}
			for _, s := range spans {
				t.Push = append(t.Push, int32(s.first), int32(s.last))
			}
			if err := b.add(t); err != nil {
				return err
			}
		}
		return nil
	})
}

// cutGrid divides a box of workgroups into those that one dispatch can cover.
func (b *binder) cutGrid(box []span) [][3]span {
	grids, limit := [][3]span{{}}, int64(b.Device.MaxGroups)
	for d, axis := range box {
		var cut [][3]span
		for first := axis.first; first <= axis.last; first += limit {
			for _, grid := range grids {
				grid[d] = span{first, min(first+limit-1, axis.last)}
				cut = append(cut, grid)
			}
		}
		grids = cut
	}
	return grids
}

// cutSpans visits, in order, pieces of a kernel's outer loops that are short enough
// for the device to run to their end. Those before level are cut already.
func (b *binder) cutSpans(l *ir.Launch, spans []span, level int, visit func([]span) error) error {
	if b.withinLoopCap(l, spans) {
		return visit(spans)
	}
	if level == len(spans) {
		return ir.Errorf(l.Kernel.Pos, "each invocation of %s would loop about %d times, but this device stops one after %d; "+
			"spread its loops over more threads, or compute its long reductions at the root",
			l.Kernel.Name, b.env.Int(l.Trips), b.Device.MaxLoopTrips)
	}
	piece := slices.Clone(spans)
	for rest := spans[level]; rest.count() > 0; rest.first = piece[level].last + 1 {
		n := sort.Search(int(rest.count()), func(i int) bool {
			piece[level] = span{rest.first, rest.first + int64(i)}
			return !b.withinLoopCap(l, piece)
		})
		piece[level] = span{rest.first, rest.first + int64(max(n, 1)) - 1}
		if err := b.cutSpans(l, piece, level+1, visit); err != nil {
			return err
		}
	}
	return nil
}

func (b *binder) withinLoopCap(l *ir.Launch, spans []span) bool {
	if l.Trips == nil {
		return true
	}
	for i, s := range spans {
		b.env.Set(l.Kernel.Spans[i].First, uint64(s.first))
		b.env.Set(l.Kernel.Spans[i].Last, uint64(s.last))
	}
	return b.env.Int(l.Trips) < b.Device.MaxLoopTrips
}

// deviceTask binds a kernel's buffers, each in as many parts as its size needs.
func (b *binder) deviceTask(l *ir.Launch) (t Task, err error) {
	k := l.Kernel
	buffers := slices.Clone(k.Buffers)
	for i, buf := range buffers {
		slot := b.slots[buf.Func]
		size := b.Slots[slot].Bytes
		if slot < len(b.shapes) {
			size = int64(padTo(max(int(b.shapes[slot].Bytes), 1), quadBytes))
		}
		part := size
		buffers[i].Texture = buf.Texture && size <= b.Device.MaxTexelBytes
		if size > b.Device.MaxBindingBytes {
			part = 1 << (bits.Len64(uint64(b.Device.MaxBindingBytes)) - 1)
			buffers[i].Parts, buffers[i].PartBytes = int((size+part-1)/part), part
		}
		for offset := int64(0); offset < size; offset += part {
			t.Uses = append(t.Uses, Use{slot, offset, min(part, size-offset), buf.Read, buf.Write})
		}
	}
	if len(t.Uses) > b.Device.MaxStorageBuffers {
		return t, ir.Errorf(k.Pos, "the GPU kernel of %s needs %d storage buffers%s, but this device allows %d; split the stage in two with ComputeRoot, or run it on crops",
			k.Name, len(t.Uses), partsNote(len(t.Uses) > len(buffers), b.Device.MaxBindingBytes), b.Device.MaxStorageBuffers)
	}
	t.ArgOffset, t.ArgBytes = b.args.add(l.Scalars, b.env)
	t.Code, err = b.code(k, buffers)
	return t, err
}

func partsNote(split bool, limit int64) string {
	if !split {
		return ""
	}
	return fmt.Sprintf(" of at most %d MiB", limit>>20)
}
