package schedule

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

// Async computes a root Func beside the stages that follow it, until one of them needs it.
func (st *Stage) Async() *Stage { return st.add("Async", directive{verb: async}) }

// Memoize keeps a root Func from run to run, and computes it again only when a shape, or a
// parameter that it depends on, has changed. It may not depend on an input's values.
func (st *Stage) Memoize() *Stage { return st.add("Memoize", directive{verb: memoize}) }
