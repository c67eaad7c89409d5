package interp

import "math"

// An actor is one invocation of a grid: its workgroup's number from 1, and then its lane.
type actor uint32

const (
	laneBits       = 11
	nobody   actor = 0
	several  actor = math.MaxUint32
)

func (a actor) other(me actor) bool { return a != nobody && a != me }

func (a *actor) join(me actor) {
	if a.other(me) {
		me = several
	}
	*a = me
}

// A mark says who has touched a byte since the last barrier.
type mark struct {
	reader, writer, atomic actor
	// changer leaves out the atomics that cannot have changed the byte, as when a neighbour's bits are set.
	changer actor
}

// pageBytes is a multiple of every access's size and alignment.
const pageBytes = 256

type page struct {
	marks [pageBytes]mark
	// saved holds the bytes as they were, and earlier is the same page of a run that was undone.
	saved   memory
	earlier *page
}

// A pageKey names a page between two barriers.
type pageKey struct{ phase, index int }

// A watch finds the races on one memory, whatever the order in which invocations run.
type watch struct {
	memory *memory
	pages  []*page
	phase  int
	// raced holds the pages in which a read raced with a write.
	raced map[pageKey]*page
}

// watches are those of one grid.
type watches map[*memory]*watch

func (all watches) of(m *memory) *watch {
	if all[m] == nil {
		all[m] = &watch{memory: m, pages: make([]*page, len(m.data)/pageBytes+1), raced: map[pageKey]*page{}}
	}
	return all[m]
}

func (all watches) found() bool {
	for _, w := range all {
		if len(w.raced) > 0 {
			return true
		}
	}
	return false
}

// undo puts back what was written since each memory's last barrier, which for a buffer is everything.
func (all watches) undo() {
	for m, w := range all {
		for i, p := range w.pages {
			if p != nil {
				m.copyFrom(&p.saved, i*pageBytes, 0, len(p.saved.data))
			}
		}
		clear(w.pages)
		w.phase = 0
	}
}

// barrier orders all accesses so far before all later ones.
func (w *watch) barrier() {
	clear(w.pages)
	w.phase++
}

func (w *watch) page(at int) *page {
	i := at / pageBytes
	if w.pages[i] == nil {
		n := min(pageBytes, len(w.memory.data)-i*pageBytes)
		room := make([]byte, 2*n)
		w.pages[i] = &page{saved: memory{data: room[:n], unknown: room[n:]}, earlier: w.raced[pageKey{w.phase, i}]}
		w.pages[i].saved.copyFrom(w.memory, 0, i*pageBytes, n)
	}
	return w.pages[i]
}

func (w *watch) noteRace(at int, p *page) {
	if p.earlier == nil {
		w.raced[pageKey{w.phase, at / pageBytes}] = p
	}
}

// read gives the bits that are known to race with a write.
func (w *watch) read(at, bytes int, me actor) (racing uint64) {
	p := w.page(at)
	for i := range bytes {
		m := &p.marks[(at+i)%pageBytes]
		if m.reader.join(me); m.changer.other(me) {
			w.noteRace(at, p)
		}
		if p.earlier != nil && p.earlier.marks[(at+i)%pageBytes].changer.other(me) {
			racing |= 0xff << (8 * i)
		}
	}
	return racing
}

// write notes a store or an atomic that may change the given bits, and gives another
// invocation whose write it races with.
func (w *watch) write(at, bytes int, me actor, atomic bool, changes uint64) actor {
	p := w.page(at)
	for i := range bytes {
		m := &p.marks[(at+i)%pageBytes]
		switch {
		case m.writer.other(me):
			return m.writer
		case atomic:
			m.atomic.join(me)
		case m.atomic.other(me):
			return m.atomic
		default:
			m.writer = me
		}
		if changes>>(8*i)&0xff == 0 {
			continue
		}
		if m.changer.join(me); m.reader.other(me) {
			w.noteRace(at, p)
		}
	}
	return nobody
}
