package schedule

import "github.com/lux/lux/ir"

func (st *Stage) split(name string, v, outer, inner Var, factor int) *Stage {
	return st.add(name, directive{verb: split, number: factor}, v, outer, inner)
}

func (st *Stage) mark(name string, kind ir.LoopKind, vars ...Var) *Stage {
	return st.add(name, directive{verb: mark, kind: kind}, vars...)
}

// Split turns the loop v into outer and, inside it, inner of factor iterations.
// Either may reuse v's name. Any extent is safe: the last piece is cut short.
func (st *Stage) Split(v, outer, inner Var, factor int) *Stage {
	return st.split("Split", v, outer, inner, factor)
}

// SplitEvenly is Split with a factor that each run chooses from v's extent and its own threads, for an outer
// loop that is then made Parallel. Every thread gets as many pieces, of least iterations or more. If there are
// too few for that, it gets one shorter piece. With a Vulkan device the factor is just least.
func (st *Stage) SplitEvenly(v, outer, inner Var, least int) *Stage {
	return st.add("SplitEvenly", directive{verb: splitEvenly, number: least}, v, outer, inner)
}

// Fuse turns two loops into one, which takes the place of inner.
func (st *Stage) Fuse(inner, outer, fused Var) *Stage {
	return st.add("Fuse", directive{verb: fuse}, inner, outer, fused)
}

// Reorder nests the given loops, innermost first, in the places that they hold
// between them. At first an update's ranges are innermost, then the Vars in order.
func (st *Stage) Reorder(vars ...Var) *Stage {
	return st.add("Reorder", directive{verb: reorder}, vars...)
}

// Tile splits x and y into tiles of width by height. Afterwards x and y count
// tiles, and xi and yi run within one.
func (st *Stage) Tile(x, y, xi, yi Var, width, height int) *Stage {
	return st.tile("Tile", x, y, xi, yi, width, height)
}

func (st *Stage) tile(name string, x, y, xi, yi Var, width, height int) *Stage {
	return st.split(name, x, x, xi, width).split(name, y, y, yi, height).add(name, directive{verb: reorder}, xi, yi, x, y)
}

// Vectorize computes lanes points of v at once, inside all other loops. Afterwards
// v counts vectors. On a GPU the lanes belong to one invocation, which moves them
// 16 bytes at a time.
func (st *Stage) Vectorize(v Var, lanes int) *Stage {
	return st.strip("Vectorize", ir.Vectorized, v, lanes)
}

// Unroll writes out factor iterations of v, which then share their loads and
// common subexpressions. Afterwards v counts groups of them. Unless v is a range,
// whose order is kept, the copies are inside all other loops.
func (st *Stage) Unroll(v Var, factor int) *Stage { return st.strip("Unroll", ir.Unrolled, v, factor) }

func (st *Stage) strip(name string, kind ir.LoopKind, v Var, factor int) *Stage {
	inner := NewLoop(kind.String()[:1])
	return st.split(name, v, v, inner, factor).mark(name, kind, inner).add(name, directive{verb: sink}, inner)
}

// Parallel spreads the iterations of the given loops over the processor's cores.
func (st *Stage) Parallel(vars ...Var) *Stage { return st.mark("Parallel", ir.Parallel, vars...) }

// Serial runs the given loops in order, as they do at first. A root stage that
// has no other directive runs on the host, on one core.
func (st *Stage) Serial(vars ...Var) *Stage { return st.mark("Serial", ir.Serial, vars...) }

// GPUBlocks makes the given loops the grid of workgroups. On the processor they
// are parallel loops.
func (st *Stage) GPUBlocks(vars ...Var) *Stage { return st.mark("GPUBlocks", ir.GPUBlock, vars...) }

// GPUThreads spreads the given loops over the invocations of a workgroup. Past
// the device's limit, each invocation takes several iterations.
func (st *Stage) GPUThreads(vars ...Var) *Stage { return st.mark("GPUThreads", ir.GPUThread, vars...) }

// GPUTile is Tile, with a workgroup for each tile and an invocation for each point.
func (st *Stage) GPUTile(x, y, xi, yi Var, width, height int) *Stage {
	const name = "GPUTile"
	return st.tile(name, x, y, xi, yi, width, height).mark(name, ir.GPUBlock, x, y).mark(name, ir.GPUThread, xi, yi)
}

// GPUSplit is GPUTile in one dimension.
func (st *Stage) GPUSplit(x, xi Var, width int) *Stage {
	const name = "GPUSplit"
	return st.split(name, x, x, xi, width).mark(name, ir.GPUBlock, x).mark(name, ir.GPUThread, xi)
}

// GPUSingleThread runs the whole stage on the GPU, in one invocation.
func (st *Stage) GPUSingleThread() *Stage {
	return st.add("GPUSingleThread", directive{verb: singleThread})
}

// GPULanes is GPUThreads for the innermost thread loop, whose iterations are then
// neighbours in a subgroup. In an Atomic update, a subgroup whose invocations all
// write one cell combines their values first, and makes one write.
func (st *Stage) GPULanes(v Var) *Stage { return st.mark("GPULanes", ir.GPULane, v) }

// Rename gives the loop v another name.
func (st *Stage) Rename(v, name Var) *Stage {
	return st.add("Rename", directive{verb: rename}, v, name)
}

// A Tail says what a split does with a last piece that is short. None of them
// reads or writes anything that the unsplit loop would not.
type Tail uint8

// The tails. The zero Tail is ShiftInwards for a pure vector on the processor, and otherwise Guard.
const (
	// Guard skips the iterations that are past the end.
	Guard Tail = iota + 1
	// Predicate is Guard, but the processor runs a short vector with masked loads and
	// stores rather than lane by lane, unless it is Atomic. A GPU does that for Guard too.
	Predicate
	// ShiftInwards moves the last piece back, so that it overlaps the one before.
	ShiftInwards
	// RoundUp runs the whole last piece. Its spare iterations compute the last point again.
	RoundUp
)

// Tail chooses the tail of the last Split, Tile, Vectorize or Unroll that made the loop v.
// An update takes only Guard and Predicate, as the others compute some points twice.
// On a GPU, those act as Guard wherever two threads would store the same point.
func (st *Stage) Tail(v Var, t Tail) *Stage {
	return st.add("Tail", directive{verb: tail, number: int(t)}, v)
}

// Prefetch asks, in each iteration of the loop v, for the part of src that will be
// read distance iterations later. GPUs have no such instruction, and hide the wait themselves.
func (st *Stage) Prefetch(src Source, v Var, distance int) *Stage {
	return st.add("Prefetch", directive{verb: prefetch, source: funcOf(src), number: distance}, v)
}

// ComputeWith runs this stage's loops, from the outermost down to v, as one with those of
// other. The two must be computed at the same place, and neither may need the other.
func (st *Stage) ComputeWith(other Definition, v Var) *Stage {
	return st.add("ComputeWith", directive{verb: computeWith, consumer: stageOf(other)}, v)
}
