package interp

import "slices"

// A step is what an instruction does for the active lanes.
type step struct {
	run func(*workgroup)
	of  instruction
}

// A block is straight-line code. Its last step sends each lane to another.
type block struct {
	index int
	steps []step
	// merge is where the sides of the selection that it heads meet again.
	merge *block
	// assigns lists the invocation's own variables that it writes. It is lasting if it does
	// anything that other invocations can see.
	assigns []*variable
	lasting bool
}

// flow is the part of a decoder that builds blocks.
type flow struct {
	labels  map[id]*block
	block   *block
	current instruction
}

func (f *flow) add(run func(*workgroup)) { f.block.steps = append(f.block.steps, step{run, f.current}) }

func (f *flow) noteWrite(v *variable) {
	if v.class == storageClassFunction {
		f.block.assigns = append(f.block.assigns, v)
	} else {
		f.block.lasting = true
	}
}

func (x *decoder) function(body []instruction) {
	x.labels = map[id]*block{}
	for _, in := range body {
		if in.op == opLabel {
			x.labels[in.args[0]] = &block{index: len(x.blocks)}
			x.blocks = append(x.blocks, x.labels[in.args[0]])
		}
	}
	for _, x.current = range body {
		x.instruction(x.current)
	}
}

func (x *decoder) instruction(in instruction) {
	switch a := in.args; {
	case in.op == opLabel:
		x.block = x.labels[a[0]]
	case in.op == opLoopMerge, in.op == opFunctionEnd:
	case in.op == opReturn:
		x.block.lasting = true
	case in.op == opSelectionMerge:
		x.block.merge = x.labels[a[0]]
	case in.op == opBranch:
		to := x.labels[a[0]]
		x.add(func(w *workgroup) { w.send(to, w.active...) })
	case in.op == opBranchConditional:
		x.branch(x.scalar(a[0]), [2]*block{x.labels[a[2]], x.labels[a[1]]})
	case in.op == opControlBarrier:
		x.barrier(x.literal(a[0]), x.literal(a[1]), x.literal(a[2]))
	case in.op == opVariable:
		x.variable(a)
	case in.op == opAccessChain:
		x.accessChain(in)
	case in.op == opLoad:
		x.load(in)
	case in.op == opImageFetch:
		x.fetch(in)
	case in.op == opStore:
		x.store(in)
	case in.op == opAtomicLoad, in.op == opAtomicCompareExchange, atomicOps[in.op].compute != nil:
		x.atomic(in)
	case in.op == opGroupNonUniformElect, in.op == opGroupNonUniformAllEqual, subgroupOps[in.op].compute != nil:
		x.subgroup(in)
	default:
		x.compute(in)
	}
}

func (x *decoder) branch(cond *register, to [2]*block) {
	from := x.block
	x.add(func(w *workgroup) {
		for _, w.lane = range w.active {
			v := cond.get(w.lane)
			if v.unknown != 0 {
				w.guess(from, v.doubt)
			}
			w.send(to[v.bits], w.lane)
		}
	})
}

// A guess is a lane's branch on an unknown condition.
type guess struct {
	lane   lane
	inside []*block
	cause  *string
}

// guess lets the current lane take a selection that only computes values. They are unknown after it.
func (w *workgroup) guess(from *block, d doubt) {
	if from.merge == nil {
		d.trap("whether a loop goes on")
	}
	inside := w.blocks[from.index+1 : from.merge.index]
	if slices.ContainsFunc(inside, func(b *block) bool { return b.lasting }) {
		d.trap("a branch")
	}
	w.guesses[from.merge.index] = append(w.guesses[from.merge.index], guess{w.lane, inside, d.cause})
}

func (g guess) settle() {
	for _, b := range g.inside {
		for _, v := range b.assigns {
			for at := int(g.lane) * v.stride; at < int(g.lane+1)*v.stride; at++ {
				v.memory.unknown[at], v.memory.causes[at/4] = 0xff, g.cause
			}
		}
	}
}

func (x *decoder) barrier(execution, memory, semantics uint64) {
	const ordersShared = memorySemanticsAcquireRelease | memorySemanticsWorkgroupMemory
	if execution != scopeWorkgroup || memory != scopeWorkgroup || semantics&^ordersShared != 0 {
		Unsupported.trap("a barrier with scopes %d and %d, and semantics %#x", execution, memory, semantics)
	}
	x.block.lasting = true
	x.add(func(w *workgroup) {
		if w.lane = w.active[0]; len(w.active) != w.threads {
			DivergentBarrier.trap("%d of %d invocations do", len(w.active), w.threads)
		}
		for _, v := range w.variables {
			if v.class == storageClassWorkgroup && semantics == ordersShared {
				v.watch.barrier()
			}
		}
	})
}
