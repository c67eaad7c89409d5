package plan

import (
	"slices"
	"time"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/buffer/strided"
)

// maxReplays bounds the sets of buffers for which a workspace keeps recordings.
const maxReplays = 64

// A workspace is the memory and the recordings of one run in flight. It serves
// any Binding, and grows to fit the largest.
type workspace struct {
	device Device

	args, arena []byte
	workers     []*worker                     // by lane
	places      []slotState                   // by slot
	axes        [strided.MaxRank]strided.Axis // room for one region

	chunks   []held[buffer.Memory]
	staged   []held[Staged] // by slot
	uniforms held[Staged]
	replays  []*replay // the most recently used first
	keeps    []*keep   // likewise
}

// A worker is what one lane needs to run host tasks.
type worker struct {
	loop    hostLoop
	alarm   alarm
	scratch []byte
	stages  int64 // in this run
}

// held is device memory with its size. The zero value is none.
type held[M buffer.Memory] struct {
	memory M
	bytes  int
}

func (h *held[M]) free() {
	if h.bytes > 0 {
		h.memory.Free()
	}
	*h = held[M]{}
}

// A replay is a route's recordings for one set of buffers.
type replay struct {
	route      *route
	addresses  []Address   // of the caller's buffers
	recordings []Recording // by leg, and nil for one on the host
	timing     Timing
}

func (r *replay) free() {
	for _, recording := range r.recordings {
		if recording != nil {
			recording.Free()
		}
	}
}

func (r *replay) elapsed() (total time.Duration) {
	for _, recording := range r.recordings {
		if recording != nil {
			total += recording.Elapsed()
		}
	}
	return total
}

// growHost makes memory at least the given size, without keeping its contents.
func growHost(memory *[]byte, bytes int) (err error) {
	if len(*memory) < bytes {
		*memory, err = buffer.HostBytes(grown(len(*memory), bytes))
	}
	return err
}

// growDevice is growHost on the device. The recordings name the old memory, so they go.
func growDevice[M buffer.Memory](w *workspace, h *held[M], bytes int, malloc func(int) (M, error), cost *buffer.Traffic) error {
	if h.bytes >= bytes {
		return nil
	}
	if h.bytes > 0 {
		w.dropReplays(func(*replay) bool { return true })
	}
	sizes := [2]int{grown(h.bytes, bytes), bytes}
	h.free()
	attempt := 0
	return buffer.Allocate(func() (err error) {
		if h.memory, err = malloc(sizes[attempt]); err == nil {
			h.bytes = sizes[attempt]
			cost.Allocations++
		}
		attempt++
		return err
	})
}

// grown leaves headroom for something that has outgrown its memory, so that a
// slowly growing window does not allocate on every frame.
func grown(have, need int) int { return max(need, have+have/4) }

func (w *workspace) dropReplays(unwanted func(*replay) bool) {
	w.replays = slices.DeleteFunc(w.replays, func(r *replay) bool {
		if !unwanted(r) {
			return false
		}
		r.free()
		return true
	})
}

// forget frees what is held for one Binding.
func (w *workspace) forget(b *Binding) {
	w.dropReplays(func(r *replay) bool { return r.route.binding == b })
	w.dropKeeps(func(k *keep) bool { return k.binding == b })
}

// findReplay gives the recordings of a route for the current buffers, or nil.
func (w *workspace) findReplay(of *route, timing Timing) *replay {
	same := func(a Address, s slotState) bool { return a == s.address }
	for i, r := range w.replays {
		if r.route == of && r.timing == timing && slices.EqualFunc(r.addresses, w.places[:of.buffers], same) {
			copy(w.replays[1:], w.replays[:i])
			w.replays[0] = r
			return r
		}
	}
	return nil
}

func (w *workspace) addReplay(r *replay) {
	if len(w.replays) == maxReplays {
		w.replays[maxReplays-1].free()
		w.replays = w.replays[:maxReplays-1]
	}
	w.replays = slices.Insert(w.replays, 0, r)
}

// footprint is the size of the arenas and the staged memory, on the host and the device together.
func (w *workspace) footprint() int {
	bytes := len(w.arena)
	for _, staged := range w.staged {
		bytes += staged.bytes
	}
	for _, chunk := range w.chunks {
		bytes += chunk.bytes
	}
	return bytes
}

// free leaves the workspace empty, but usable.
func (w *workspace) free() {
	w.dropReplays(func(*replay) bool { return true })
	for i := range w.chunks {
		w.chunks[i].free()
	}
	for i := range w.staged {
		w.staged[i].free()
	}
	w.uniforms.free()
	w.dropKeeps(func(*keep) bool { return true })
	for _, worker := range w.workers {
		worker.alarm.free()
	}
	w.args, w.arena, w.workers = nil, nil, nil
}

// lengthen extends s with zero values to at least n elements.
func lengthen[T any](s []T, n int) []T {
	if len(s) >= n {
		return s
	}
	return append(s, make([]T, n-len(s))...)
}
