package plan

import (
	"context"
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/lux/lux/ir"
)

// produce marks the tasks of s's body as a fork, a Memo or both.
func (b *binder) produce(s *ir.Produce) error {
	outer, first := b.fork, len(b.Tasks)
	if s.Fork {
		b.forks++
		b.fork = b.forks
	}
	err := b.stmt(s.Body)
	if b.fork = outer; err == nil && s.Memoize {
		b.memoize(s, Memo{First: first, End: len(b.Tasks)})
	}
	return err
}

func (b *binder) memoize(s *ir.Produce, m Memo) {
	for _, f := range s.Funcs {
		slot, ok := b.slots[f]
		if !ok || b.Slots[slot].Role != Temp {
			return // it is computed straight into a buffer, which the next run may not have
		}
		m.Slots = append(m.Slots, slot)
	}
	for i, v := range b.Params {
		if slices.Contains(s.Key, v) {
			m.Key = append(m.Key, i)
		}
	}
	b.Memos = append(b.Memos, m)
}

// evaluate adds the task that calls a Routine. One with no position is lux's own.
func (b *binder) evaluate(s *ir.Evaluate) error {
	b.gridOpen = false
	b.setOrigins(func(Shape) int64 { return 0 })
	defer b.setOrigins(func(s Shape) int64 { return s.Origin })

	t := Task{Count: 1}
	views := make([]boundView, len(s.Views))
	for i, v := range s.Views {
		t.Uses = append(t.Uses, Use{Slot: b.slots[v.Func], Read: !v.Write, Write: v.Write})
		views[i] = b.view(v)
	}
	t.ArgOffset, t.ArgBytes = b.args.add(s.Scalars, b.env)
	t.Code = &Code{Name: s.Routine.Name, Chore: s.Routine.Pos == ir.Pos{}}
	t.Code.Routine = func(ctx context.Context, buffers []unsafe.Pointer, args []byte) error {
		arrays := make([]ir.Array, len(views))
		for i, v := range views {
			arrays[i] = v.Array
			arrays[i].Data = unsafe.Add(buffers[i], v.offset)
		}
		return s.Routine.Run(ctx, arrays, Scalars(args, len(s.Scalars)))
	}
	return b.add(t)
}

// Scalars reads the first n of a task's scalars.
func Scalars(args []byte, n int) []uint64 {
	scalars := make([]uint64, n)
	for i := range scalars {
		scalars[i] = binary.LittleEndian.Uint64(args[i*ir.ScalarBytes:])
	}
	return scalars
}

// A boundView is an Array whose Data will lie offset bytes into a slot.
type boundView struct {
	ir.Array
	offset int
}

func (b *binder) view(v ir.View) boundView {
	bound := boundView{ir.Array{Type: v.Func.Type}, int(b.env.Int(v.First)) * v.Func.Type.Bytes()}
	for d, s := range b.spans(v.Box) {
		bound.Dims = append(bound.Dims, ir.ArrayDim{Min: int(s.first), Extent: int(s.count()), Stride: int(b.env.Int(v.Strides[d]))})
		if s.count() == 0 {
			bound.offset = 0 // an empty view may start anywhere
		}
	}
	return bound
}
