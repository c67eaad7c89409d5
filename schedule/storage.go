package schedule

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lux/lux/ir"
)

// A Memory is a kind of place in which a Func can be stored.
type Memory uint8

// The kinds of memory. With the zero Memory, the place and the size decide.
const (
	// Register and Stack are private to a thread, and need a constant size of at most 64 KiB.
	// What is indexed only by constants, once loops are unrolled, stays in registers.
	Register Memory = iota + 1
	Stack
	// Heap is the arena of a run, or a core's scratch memory.
	Heap
	// Shared belongs to a GPU workgroup.
	Shared
	// Texture is the heap, read on a GPU through its texture units as far as its limits allow.
	Texture
)

const maxAlign = 1 << 12

// Storage says how a Func is laid out in memory.
type Storage struct {
	Memory Memory
	// Order lists the dimensions, densest first.
	Order []int
	// Align and Fold have a number for each dimension, or 0.
	Align, Fold []int
	// MemoryPos and FoldPos are the lines that gave those.
	MemoryPos, FoldPos ir.Pos
}

// StoreIn chooses the Func's kind of memory.
func (st *Stage) StoreIn(m Memory) *Stage {
	return st.add("StoreIn", directive{verb: storeIn, number: int(m)})
}

// ReorderStorage lays out the given dimensions, densest first, in the places that they hold between them.
func (st *Stage) ReorderStorage(vars ...Var) *Stage {
	return st.add("ReorderStorage", directive{verb: reorderStorage}, vars...)
}

// AlignStorage pads the stored extent of v to a multiple of n.
func (st *Stage) AlignStorage(v Var, n int) *Stage {
	return st.add("AlignStorage", directive{verb: alignStorage, number: n}, v)
}

// FoldStorage keeps a sliding window of n coordinates of v, where lux would keep the fewest it can.
func (st *Stage) FoldStorage(v Var, n int) *Stage {
	return st.add("FoldStorage", directive{verb: foldStorage, number: n}, v)
}

// Storage says how f is laid out.
func (r *Resolved) Storage(f *ir.Func) *Storage {
	if s := r.storages[f]; s != nil {
		return s
	}
	s := &Storage{Align: make([]int, f.Rank()), Fold: make([]int, f.Rank())}
	for d := range f.Rank() {
		s.Order = append(s.Order, d)
	}
	return s
}

func (r *resolver) storage(s *ir.Stage, d directive) error {
	f := s.Writes[0].Func
	var dims []int
	for _, v := range d.vars {
		dim, err := dimension(s, v)
		if err != nil {
			return err
		}
		if slices.Contains(dims, dim) {
			return fmt.Errorf("%s is listed twice; list it once", v.Name)
		}
		dims = append(dims, dim)
	}
	if slices.ContainsFunc(r.g.Outputs, func(out *ir.Func) bool { return out == f || out.Copies == f }) {
		return errors.New("an output is stored in the buffer that a run gives it; make that buffer as you want it")
	}
	st, place := r.Storage(f), r.places[f]
	if d.verb == storeIn && st.Memory != 0 || d.verb == alignStorage && st.Align[dims[0]] != 0 || d.verb == foldStorage && st.Fold[dims[0]] != 0 {
		return errors.New("an earlier directive has settled that; keep one of the two")
	}
	switch r.storages[f] = st; d.verb {
	case storeIn:
		st.Memory, st.MemoryPos = Memory(d.number), d.pos
		return r.checkMemory(st.Memory, place.Store)
	case reorderStorage:
		st.Order = reordered(st.Order, dims)
		for _, twin := range twinsOf(r.g.Unit(f), s) {
			r.storages[twin] = r.Storage(twin)
			r.storages[twin].Order = st.Order
		}
		return nil
	case alignStorage:
		if d.number > maxAlign {
			return fmt.Errorf("%d is over the limit of %d; pad to less", d.number, maxAlign)
		}
		st.Align[dims[0]] = d.number
	default:
		if place.Store == place.Compute || !r.g.Unit(f).IsPure() {
			return errors.New("only a sliding window is folded; store a Func that has no updates further out than it is computed")
		}
		st.Fold[dims[0]], st.FoldPos = d.number, d.pos
	}
	return checkFactor(d.vars[0], d.number)
}

// twinsOf lists the other Funcs that RFactor made along with that of s, which a schedule has no names for.
func twinsOf(u *ir.Unit, s *ir.Stage) (twins []*ir.Func) {
	for _, other := range u.Stages {
		if other != s && !other.Update && other.Name == s.Name && strings.HasSuffix(s.Name, partialSuffix) && slices.Equal(other.Vars, s.Vars) {
			twins = append(twins, other.Writes[0].Func)
		}
	}
	return twins
}

// reordered is list with some of its elements put in the given order, in the places that they hold.
func reordered[T comparable](list, some []T) []T {
	list, next := slices.Clone(list), 0
	for i, e := range list {
		if slices.Contains(some, e) {
			list[i] = some[next]
			next++
		}
	}
	return list
}

func (r *resolver) checkMemory(m Memory, site Site) error {
	within := func(kind ir.LoopKind) bool {
		return slices.ContainsFunc(r.Path(site), func(s Site) bool { return s.Loop.Kind == kind })
	}
	switch {
	case m > Texture:
		return fmt.Errorf("there is no memory %d; use Register, Stack, Heap, Shared or Texture", m)
	case m == Texture && !site.IsRoot():
		return fmt.Errorf("a texture is stored at the root, not at %v; use ComputeRoot", site)
	case m == Heap && within(ir.GPUBlock):
		return fmt.Errorf("%v is inside a GPU kernel, which has no heap; store it further out, or in Shared or Register", site)
	case m == Shared && (!within(ir.GPUBlock) || within(ir.GPUThread)):
		return fmt.Errorf("shared memory belongs to a workgroup, and %v is not inside just one; store it at a GPU block, outside the threads", site)
	case (m == Register || m == Stack) && r.spreadsWithin(site):
		return fmt.Errorf("that memory belongs to one thread, and %v is not inside just one; store it inside the parallel loops", site)
	}
	return nil
}

// spreadsWithin reports whether what is inside site may run on several threads.
func (r *resolver) spreadsWithin(site Site) bool {
	for _, n := range r.nests {
		for _, d := range n.Loops {
			if inner := (Site{n, d}); d.Kind.Concurrent() && d.Kind != ir.Vectorized && inner != site && r.Encloses(site, inner) {
				return true
			}
		}
	}
	return site.IsRoot()
}
