package interp

var atomicOps = map[uint32]operation{
	opAtomicIAdd: integerOps[opIAdd], opAtomicFAddEXT: floatOps[opFAdd],
	opAtomicSMin: integerFunctions[glslSMin], opAtomicUMin: integerFunctions[glslUMin],
	opAtomicSMax: integerFunctions[glslSMax], opAtomicUMax: integerFunctions[glslUMax],
	opAtomicAnd: bitAnd, opAtomicOr: bitOr, opAtomicXor: bitXor,
}

// An update gives what an atomic leaves in a cell, and the bits that it might have changed in any order of invocations.
type update func(l lane, old value) (next value, changes uint64)

func (x *decoder) update(in instruction) update {
	switch size := x.shapes[in.args[0]].width; in.op {
	case opAtomicLoad:
		return func(_ lane, old value) (value, uint64) { return old, 0 }
	case opAtomicCompareExchange:
		wanted, expected := x.scalar(in.args[6]), x.scalar(in.args[7])
		return func(l lane, old value) (value, uint64) {
			if next := wanted.get(l); old.bits == expected.bits[l] {
				return next, next.bits ^ old.bits
			}
			return old, 0
		}
	default:
		s, operand := x.site(in.args[1], atomicOps[in.op], size, size), x.scalar(in.args[5])
		return func(l lane, old value) (value, uint64) {
			v, changes := operand.get(l), size.mask()
			switch in.op {
			case opAtomicAnd:
				changes = ^v.least()
			case opAtomicOr, opAtomicXor:
				changes = v.most()
			}
			return s.apply(old, v, value{}), changes
		}
	}
}

func (x *decoder) atomic(in instruction) {
	if x.literal(in.args[3]) != scopeDevice || x.literal(in.args[4]) != memorySemanticsRelaxed {
		Unsupported.trap("an atomic that is not relaxed, or not of the whole device")
	}
	pointer, update, size := x.operand(in.args[2]), x.update(in), x.shapes[in.args[0]].width
	v, dst := pointer.variable, x.result(in, 1).scalars[0]
	x.noteWrite(v)
	x.add(func(w *workgroup) {
		for _, w.lane = range w.active {
			at := w.locateWrite(v, pointer.scalars[0].get(w.lane), size.bytes())
			old := v.get(at, size)
			next, changes := update(w.lane, old)
			w.checkWrite(v, at, size, true, changes, doubt{next.unknown &^ old.unknown, next.cause})
			v.memory.put(at, size, next)
			dst.set(w.lane, old)
		}
	})
}
