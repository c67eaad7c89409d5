package schedule

import "github.com/lux/lux/ir"

func (st *Stage) add(name string, d directive, vars ...Var) *Stage {
	d.name, d.pos = name, ir.Caller()
	for _, v := range vars {
		var named *ir.Var
		if v != nil {
			named = v.IRVar()
		}
		d.vars = append(d.vars, named)
	}
	st.directives = append(st.directives, d)
	return st
}

func (st *Stage) split(name string, v, outer, inner Var, factor int) *Stage {
	return st.add(name, directive{verb: split, factor: factor}, v, outer, inner)
}

func (st *Stage) mark(name string, kind ir.LoopKind, vars ...Var) *Stage {
	return st.add(name, directive{verb: mark, kind: kind}, vars...)
}

// Split turns the loop v into outer and, inside it, inner of factor iterations.
// Either may reuse v's name. Any extent is safe: the last piece is cut short.
func (st *Stage) Split(v, outer, inner Var, factor int) *Stage {
	return st.split("Split", v, outer, inner, factor)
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

// Inline computes the Func anew wherever it is read.
func (st *Stage) Inline() *Stage { return st.add("Inline", directive{verb: inline}) }

// ComputeRoot computes all of the Func before anything that reads it.
func (st *Stage) ComputeRoot() *Stage { return st.add("ComputeRoot", directive{verb: computeRoot}) }

// ComputeAt computes, in each iteration of consumer's loop v, the part of the
// Func that the iteration reads. At a GPU block that part is in shared memory,
// and within a thread it is private.
func (st *Stage) ComputeAt(consumer Definition, v Var) *Stage {
	return st.add("ComputeAt", directive{verb: computeAt, consumer: stageOf(consumer)}, v)
}

// StoreAt keeps the Func's values for a whole iteration of consumer's loop v,
// which is outside the loop that it is computed at. If that inner loop moves the
// part it reads forwards along one dimension, only new values are computed, and
// only a window of them is stored.
func (st *Stage) StoreAt(consumer Definition, v Var) *Stage {
	return st.add("StoreAt", directive{verb: storeAt, consumer: stageOf(consumer)}, v)
}

// StoreRoot is StoreAt outside all loops.
func (st *Stage) StoreRoot() *Stage { return st.add("StoreRoot", directive{verb: storeRoot}) }

// A Loop names a loop by a variable of package ir, for code that schedules a graph.
type Loop struct{ Var *ir.Var }

// NewLoop makes a fresh name for a loop.
func NewLoop(name string) Loop { return Loop{ir.NewVar(name, ir.Index, ir.Pure)} }

// IRVar implements Var.
func (l Loop) IRVar() *ir.Var { return l.Var }

// A GraphStage is a stage of a graph as a Definition.
type GraphStage struct{ Stage *ir.Stage }

// IRStage implements Definition.
func (s GraphStage) IRStage() *ir.Stage { return s.Stage.Source }
