package plan

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/lux/lux/ir"
)

// quadBytes is the size of a device kernel's widest access.
const quadBytes = 16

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
		if size > b.Device.MaxBindingBytes && !b.Device.Fetches(buffers[i], len(t.Uses)) {
			part = 1 << (bits.Len64(uint64(b.Device.MaxBindingBytes)) - 1)
			buffers[i].Parts, buffers[i].PartBytes = int((size+part-1)/part), part
		}
		for offset := int64(0); offset < size; offset += part {
			t.Uses = append(t.Uses, Use{slot, offset, min(part, size-offset), buf.Read, buf.Write})
		}
	}
	if len(t.Uses) > b.Device.MaxStorageBuffers {
		err = ir.Errorf(k.Pos, "the GPU kernel of %s needs %d storage buffers%s, but this device allows %d; split the stage in two with ComputeRoot, or run it on crops",
			k.Name, len(t.Uses), partsNote(len(t.Uses) > len(buffers), b.Device.MaxBindingBytes), b.Device.MaxStorageBuffers)
		if len(buffers) <= b.Device.MaxStorageBuffers {
			err = SizeError{err}
		}
		return t, err
	}
	t.ArgOffset, t.ArgBytes = b.args.add(l.Scalars, b.env)
	t.Code, err = b.Code(k, buffers)
	return t, err
}

func partsNote(split bool, limit int64) string {
	if !split {
		return ""
	}
	return fmt.Sprintf(" of at most %d MiB", limit>>20)
}
