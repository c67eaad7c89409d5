package audit

import "github.com/lux/lux/vk/internal/raw"

// A usage gives a shader's access mask for each binding.
type usage map[uint32]uint32

// usageOf follows the loads, stores and atomics of a module back to their bindings. A pointer
// into a binding that none of them takes is used in some other way, and counts as both.
func usageOf(module []uint32) usage {
	const header, read, write = 5, raw.AccessShaderReadBit, raw.AccessShaderWriteBit
	u, bindingOf, unexplained := usage{}, map[uint32]uint32{}, map[uint32]bool{}
	use := func(pointer, mask uint32) {
		if binding, ok := bindingOf[pointer]; ok {
			u[binding] |= mask
			delete(unexplained, pointer)
		}
	}
	for words := module[header:]; len(words) > 0; words = words[words[0]>>16:] {
		switch op, operands := words[0]&0xffff, words[1:]; {
		case op == opDecorate && operands[1] == decorationBinding:
			bindingOf[operands[0]], unexplained[operands[0]] = operands[2], true
		case op == opAccessChain:
			if binding, ok := bindingOf[operands[2]]; ok {
				bindingOf[operands[1]], unexplained[operands[1]] = binding, true
				delete(unexplained, operands[2])
			}
		case op == opLoad, op == opAtomicLoad:
			use(operands[2], read)
		case op == opStore:
			use(operands[0], write)
		case op >= opAtomicExchange && op <= opAtomicXor, op == opAtomicFAddEXT:
			use(operands[2], read|write)
		}
	}
	for pointer := range unexplained {
		use(pointer, read|write)
	}
	return u
}
