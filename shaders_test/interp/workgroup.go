package interp

import "fmt"

// A shader is a decoded module, with the registers and variables of one workgroup.
type shader struct {
	name      string
	d         *Device
	threads   int
	variables []*variable
	blocks    []*block
}

func (*shader) Free() {}

// A workgroup runs its lanes together, an instruction at a time. Of the blocks at which lanes wait it takes
// the first, so that in structured code those that part meet again as soon as they can.
type workgroup struct {
	*shader
	id      [3]uint32
	ordinal actor

	waiting [][]lane  // by block
	guesses [][]guess // by the block that ends them
	trips   []int64   // by lane
	next    int       // no lane waits at an earlier block

	// Where it is now.
	block  *block
	step   *step
	active []lane
	lane   lane
}

// dispatch runs the workgroups of a piece, and counts them on from ordinal.
func (s *shader) dispatch(p piece, races watches, ordinal *actor) {
	for _, v := range s.variables {
		switch v.class {
		case storageClassPushConstant:
			v.window = p.push
		case storageClassUniform, storageClassUniformConstant, storageClassStorageBuffer:
			v.window = p.bindings[v.binding]
		case storageClassWorkgroup:
			v.watch = races.of(v.memory)
		}
	}
	w := &workgroup{shader: s, waiting: make([][]lane, len(s.blocks)), guesses: make([][]guess, len(s.blocks)), trips: make([]int64, s.threads)}
	err := catch(func() {
		for i := range p.groups[0] * p.groups[1] * p.groups[2] {
			if *ordinal++; *ordinal >= several>>laneBits {
				Unsupported.trap("a grid has %d workgroups or more", *ordinal)
			}
			w.id, w.ordinal = [3]uint32{i % p.groups[0], i / p.groups[0] % p.groups[1], i / p.groups[0] / p.groups[1]}, *ordinal
			w.start()
			w.run()
		}
	})
	if err != nil {
		panic(trap{fmt.Errorf("%w\nin %s, workgroup %v, invocation %d, at opcode %d with operands %v", err, s.name, w.id, w.lane, w.step.of.op, w.step.of.args)})
	}
}

func (w *workgroup) me() actor { return w.ordinal<<laneBits | actor(w.lane) }

func (w *workgroup) start() {
	for _, v := range w.variables {
		switch v.class {
		case storageClassFunction:
			v.memory.forget(0, len(v.memory.data), w.d.garbage)
		case storageClassWorkgroup:
			v.memory.forget(0, len(v.memory.data), w.d.garbage)
			v.watch.barrier()
		case storageClassInput:
			w.setBuiltIn(v)
		}
	}
	clear(w.trips)
	for l := range lane(w.threads) {
		w.waiting[0] = append(w.waiting[0], l)
	}
}

func (w *workgroup) setBuiltIn(v *variable) {
	for l := range w.threads {
		position := w.id
		if v.builtIn == builtInLocalInvocationId {
			position = [3]uint32{uint32(l)}
		}
		for axis, n := range position {
			v.memory.put(l*v.stride+4*axis, 32, value{bits: uint64(n)})
		}
	}
}

func (w *workgroup) run() {
	for w.next = 0; w.next < len(w.blocks); {
		i := w.next
		if w.next++; len(w.waiting[i]) == 0 {
			continue
		}
		w.block, w.active, w.waiting[i] = w.blocks[i], w.waiting[i], w.active[:0]
		for _, g := range w.guesses[i] {
			g.settle()
		}
		w.guesses[i] = nil
		for s := range w.block.steps {
			w.step = &w.block.steps[s]
			w.step.run(w)
		}
	}
}

func (w *workgroup) send(to *block, lanes ...lane) {
	w.waiting[to.index] = append(w.waiting[to.index], lanes...)
	if to.index > w.block.index {
		return
	}
	w.next = min(w.next, to.index)
	if limit := w.d.options.Capabilities.MaxLoopTrips; limit > 0 {
		for _, w.lane = range lanes {
			if w.trips[w.lane]++; w.trips[w.lane] >= limit {
				PastALimit.trap("an invocation loops %d times, after which the device stops it", limit)
			}
		}
	}
}
