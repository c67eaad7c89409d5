package plan

import (
	"slices"
	"unsafe"

	"github.com/lux/lux/buffer"
)

const (
	// maxKeeps bounds the Bindings for which a workspace keeps results.
	maxKeeps = 4
	// maxShortcuts bounds the routes that a keep has worked out.
	maxShortcuts = 16
)

// A keep holds the results of one Binding's Memos, in one workspace.
type keep struct {
	binding *Binding
	memory  []keptSlot // by slot
	// fresh has, for each Memo, 1 if its slots hold the results for scalars.
	fresh   []byte
	scalars []uint64
	// shortcuts has a route for each value of fresh.
	shortcuts map[string]*route
}

type keptSlot struct {
	host   []byte
	staged held[Staged]
	device held[buffer.Memory]
}

// recall picks the route that skips the Memos whose keys are unchanged. The others
// count as stale until a run succeeds.
func (x *execution) recall(scalars []uint64) {
	memos := x.binding.Memos
	if len(memos) == 0 {
		return
	}
	k := x.keepFor(x.binding)
	for i, m := range memos {
		if k.fresh[i] == 1 && slices.ContainsFunc(m.Key, func(j int) bool { return scalars[j] != k.scalars[j] }) {
			k.fresh[i] = 0
		}
	}
	if k.shortcuts[string(k.fresh)] == nil {
		if len(k.shortcuts) == maxShortcuts {
			clear(k.shortcuts)
		}
		k.shortcuts[string(k.fresh)] = x.without(k.fresh)
	}
	x.keep, x.route = k, k.shortcuts[string(k.fresh)]
}

// remember notes that a run has succeeded.
func (k *keep) remember(scalars []uint64) {
	if k == nil {
		return
	}
	k.scalars = append(k.scalars[:0], scalars...)
	for i := range k.fresh {
		k.fresh[i] = 1
	}
}

func (w *workspace) keepFor(b *Binding) *keep {
	if i := slices.IndexFunc(w.keeps, func(k *keep) bool { return k.binding == b }); i >= 0 {
		k := w.keeps[i]
		copy(w.keeps[1:], w.keeps[:i])
		w.keeps[0] = k
		return k
	}
	if len(w.keeps) == maxKeeps {
		w.forget(w.keeps[maxKeeps-1].binding)
	}
	k := &keep{binding: b, memory: make([]keptSlot, len(b.Slots)), fresh: make([]byte, len(b.Memos)), shortcuts: map[string]*route{}}
	w.keeps = slices.Insert(w.keeps, 0, k)
	return k
}

// dropKeeps must follow the dropping of the recordings that name their memory.
func (w *workspace) dropKeeps(unwanted func(*keep) bool) {
	w.keeps = slices.DeleteFunc(w.keeps, func(k *keep) bool {
		if !unwanted(k) {
			return false
		}
		for i := range k.memory {
			k.memory[i].staged.free()
			k.memory[i].device.free()
		}
		return true
	})
}

// without is r less the tasks of the fresh Memos, and those that only they need.
func (r *route) without(fresh []byte) *route {
	b := r.binding
	skipped, stale := make([]bool, len(b.Tasks)), make([]bool, len(b.Slots))
	for i, m := range b.Memos {
		for task := m.First; task < m.End && fresh[i] == 1; task++ {
			skipped[task] = true
		}
		for _, slot := range m.Slots {
			stale[slot] = fresh[i] == 0
		}
	}
	wanted := make([]bool, len(b.Slots))
	for i, t := range slices.Backward(b.Tasks) {
		writes := slices.ContainsFunc(t.Uses, func(u Use) bool { return u.Write })
		// A stale slot's readers run too, so that it reaches whichever side they are on.
		matters := slices.ContainsFunc(t.Uses, func(u Use) bool {
			return stale[u.Slot] || u.Write && (wanted[u.Slot] || u.Slot < r.buffers)
		})
		if skipped[i] = skipped[i] || writes && !matters; !skipped[i] {
			for _, u := range t.Uses {
				wanted[u.Slot] = true
			}
		}
	}
	shortcut := *r
	shortcut.slots = slices.Clone(r.slots)
	shortcut.plan(skipped)
	return &shortcut
}

func (x *execution) placeKept(slot int) error {
	r, s, kept := &x.slots[slot], &x.places[slot], &x.keep.memory[slot]
	bytes := int(x.binding.Slots[slot].Bytes)
	if !r.onHost {
		if !r.onDevice {
			return nil
		}
		err := growDevice(x.workspace, &kept.device, max(bytes, r.reach, 1), x.device.Malloc, &x.lease.Traffic)
		s.address = Address{Memory: kept.device.memory}
		return err
	}
	if err := growHost(&kept.host, bytes+hostSpare); err != nil {
		return err
	}
	if s.host, s.first = kept.host, unsafe.Pointer(&kept.host[0]); r.onDevice {
		return x.stageIn(&kept.staged, slot, bytes)
	}
	return nil
}
