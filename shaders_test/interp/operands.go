package interp

import (
	"fmt"
	"slices"
)

// An operand is what an id with a value stands for.
type operand struct {
	shape *shape
	// scalars holds its components, or for a pointer its offset in bytes.
	scalars  []*register
	variable *variable // that a pointer or an image is of
	source   instruction
}

func (x *decoder) newRegister() *register { return &register{bits: make([]uint64, x.threads)} }

func (x *decoder) operand(name id) *operand {
	if x.operands[name] == nil {
		Unsupported.trap("%%%d is used before it has a value", name)
	}
	return x.operands[name]
}

func (x *decoder) scalar(name id) *register { return x.operand(name).scalars[0] }

func (x *decoder) literal(name id) uint64 { return x.scalar(name).bits[0] }

// alias gives an instruction's result the registers of others. Each is written in only one place, so that is safe.
func (x *decoder) alias(in instruction, scalars ...*register) *operand {
	o := &operand{shape: x.shapes[in.args[0]], scalars: scalars, source: in}
	x.operands[in.args[1]] = o
	return o
}

// result gives an instruction's result n registers of its own.
func (x *decoder) result(in instruction, n int) *operand {
	o := x.alias(in)
	for range n {
		o.scalars = append(o.scalars, x.newRegister())
	}
	return o
}

func (x *decoder) constant(t, name id, bits uint64) {
	r := x.result(instruction{opConstant, []uint32{t, name}}, 1).scalars[0]
	for l := range r.bits {
		r.bits[l] = bits & x.shapes[t].width.mask()
	}
}

func (x *decoder) site(name id, op operation, from, to width) *site {
	s := &site{operation: op, from: from, to: to, floats: x.floats}
	if op.undefined != nil {
		s.cause = fmt.Sprintf("%%%d of %s, which %s", name, x.name, op.when)
	}
	return s
}

// apply adds a step that computes one register from up to three.
func (x *decoder) apply(s *site, dst *register, from ...*register) {
	from = append(slices.Clip(from), x.zero, x.zero)
	a, b, c := from[0], from[1], from[2]
	x.add(func(w *workgroup) {
		if s.undefined != nil || a.doubts != nil || b.doubts != nil || c.doubts != nil || dst.doubts != nil {
			for _, w.lane = range w.active {
				dst.set(w.lane, s.apply(a.get(w.lane), b.get(w.lane), c.get(w.lane)))
			}
			return
		}
		// Most registers never hold a doubt, and this is twice as fast.
		compute, mask := s.compute, s.to.mask()
		for _, l := range w.active {
			w.lane = l
			dst.bits[l] = compute(s, a.bits[l], b.bits[l], c.bits[l]) & mask
		}
	})
}

// componentwise decodes an operation on scalars or vectors.
func (x *decoder) componentwise(in instruction, op operation, args ...id) {
	t := x.shapes[in.args[0]]
	s := x.site(in.args[1], op, x.operand(args[0]).shape.width, t.width)
	for i, dst := range x.result(in, t.scalars()).scalars {
		var from []*register
		for _, arg := range args {
			from = append(from, x.operand(arg).scalars[i])
		}
		x.apply(s, dst, from...)
	}
}

func lookUp(code uint32, what string, tables ...map[uint32]operation) operation {
	for _, table := range tables {
		if op, ok := table[code]; ok {
			return op
		}
	}
	Unsupported.trap("%s %d", what, code)
	return operation{}
}

// compute decodes an instruction that touches no memory.
func (x *decoder) compute(in instruction) {
	switch a := in.args; {
	case in.op == opExtInst:
		x.componentwise(in, lookUp(a[3], "GLSL.std.450 instruction", integerFunctions, floatFunctions), a[4:]...)
	case in.op == opCompositeExtract && len(a) == 4:
		x.alias(in, x.operand(a[2]).scalars[a[3]])
	case in.op == opCompositeConstruct:
		whole := x.alias(in)
		for _, part := range a[2:] {
			whole.scalars = append(whole.scalars, x.operand(part).scalars...)
		}
	case in.op == opBitcast:
		x.bitcast(in)
	case in.op == opVectorExtractDynamic:
		x.extractDynamic(in)
	case in.op == opUMulExtended, in.op == opSMulExtended:
		w, halves := x.operand(a[2]).shape.width, x.result(in, 2).scalars
		for i, op := range []operation{integerOps[opIMul], highProduct(in.op == opSMulExtended)} {
			x.apply(x.site(a[1], op, w, w), halves[i], x.scalar(a[2]), x.scalar(a[3]))
		}
	case in.op == opIEqual && x.tellsOfExchange(a[2], a[3]):
		x.componentwise(in, operation{compute: integerOps[opIEqual].compute, spread: func(*site, value, value, value) uint64 { return 0 }}, a[2:]...)
	case (in.op == opFAdd || in.op == opFSub) && x.fuse(in):
	default:
		op := lookUp(in.op, "opcode", integerOps, floatOps)
		x.componentwise(in, op, a[2:]...)
	}
}

// tellsOfExchange reports whether found is what a compare-and-exchange gave when it expected the other.
// Whether they are equal says if it took place, which is known even if the word holds padding.
func (x *decoder) tellsOfExchange(found, expected id) bool {
	source := x.operand(found).source
	return source.op == opAtomicCompareExchange && source.args[7] == expected
}

// fuse decodes a sum or a difference together with a product in it, if it may and the seed says so.
func (x *decoder) fuse(in instruction) bool {
	free := func(name id) bool {
		_, forbidden := x.decorated(name, decorationNoContraction)
		return !forbidden
	}
	choice, signs := mix(x.floats.seed, uint64(in.args[1])), [2]float64{1, 1}
	if !x.floats.Fuse || !free(in.args[1]) || choice/2%4 == 0 {
		return false
	}
	if in.op == opFSub {
		signs[1] = -1
	}
	for _, side := range []uint64{choice % 2, 1 - choice%2} {
		if term := x.operand(in.args[2+side]).source; term.op == opFMul && free(term.args[1]) {
			x.componentwise(in, fused(signs[side], signs[1-side]), term.args[2], term.args[3], in.args[3-side])
			return true
		}
	}
	return false
}

func (x *decoder) bitcast(in instruction) {
	from, to := x.operand(in.args[2]), x.shapes[in.args[0]]
	switch {
	case from.shape.width == to.width:
		x.alias(in, from.scalars...)
	case from.shape.width == 32 && to.width == 64:
		join := binary(func(low, high uint64) uint64 { return low | high<<32 }, func(_ *site, low, high, _ value) uint64 { return low.unknown | high.unknown<<32 })
		for i, whole := range x.result(in, len(from.scalars)/2).scalars {
			x.apply(x.site(in.args[1], join, 32, 64), whole, from.scalars[2*i:][:2]...)
		}
	default:
		Unsupported.trap("a bitcast from %d to %d bits", from.shape.width, to.width)
	}
}

func (x *decoder) extractDynamic(in instruction) {
	vector, index, dst := x.operand(in.args[2]), x.scalar(in.args[3]), x.result(in, 1).scalars[0]
	x.add(func(w *workgroup) {
		for _, w.lane = range w.active {
			i := index.get(w.lane)
			if i.bits >= uint64(len(vector.scalars)) {
				OutOfRange.trap("component %d of a vector is taken", int32(i.bits))
			}
			dst.set(w.lane, vector.scalars[i.bits].get(w.lane).foundBy(i, vector.shape.width))
		}
	})
}

// foundBy is v, but wholly unknown if the index that found it is in doubt.
func (v value) foundBy(index value, w width) value {
	if index.unknown != 0 {
		v.doubt = doubt{w.mask(), index.cause}
	}
	return v
}
