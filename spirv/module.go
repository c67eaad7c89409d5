package spirv

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/lux/lux/ir"
)

// An id names a result. It is a word like any other operand.
type id = uint32

// A section is a sequence of encoded instructions.
type section []uint32

func (s *section) add(op uint32, operands ...uint32) {
	*s = append(append(*s, uint32(len(operands)+1)<<16|op), operands...)
}

// text encodes a string: UTF-8, ending in a zero, padded to whole words.
func text(s string) []uint32 {
	bytes := append([]byte(s), make([]byte, 4-len(s)%4)...)
	words := make([]uint32, len(bytes)/4)
	for i := range words {
		words[i] = binary.LittleEndian.Uint32(bytes[4*i:])
	}
	return words
}

// A module holds one function, in the sections whose order the specification's
// "Logical Layout of a Module" fixes.
type module struct {
	capabilities, extensions, header, decorations, globals section
	// locals are the function's variables, which must open its first block.
	locals, code section
	bound        id
	// known holds what may be declared only once.
	known map[string]id
}

func (m *module) newID() id {
	m.bound++
	return m.bound
}

// once calls declare the first time that it sees a key.
func (m *module) once(key string, declare func() id) id {
	result, ok := m.known[key]
	if !ok {
		result = declare()
		m.known[key] = result
	}
	return result
}

func (m *module) capability(c uint32) {
	m.once(fmt.Sprint("capability", c), func() id {
		m.capabilities.add(opCapability, c)
		return 0
	})
}

func (m *module) extension(name string) {
	m.once(name, func() id {
		m.extensions.add(opExtension, text(name)...)
		return 0
	})
}

func (m *module) decorate(target id, decoration ...uint32) {
	m.decorations.add(opDecorate, append([]uint32{target}, decoration...)...)
}

// newType declares a type that is distinct from all others, so that it can be decorated.
func (m *module) newType(op uint32, operands ...uint32) id {
	t := m.newID()
	m.globals.add(op, append([]uint32{t}, operands...)...)
	return t
}

func (m *module) declareType(op uint32, operands ...uint32) id {
	return m.once(fmt.Sprint(op, operands), func() id { return m.newType(op, operands...) })
}

// typeOf gives every integer an unsigned type: in SPIR-V it is the instruction that has a sign.
func (m *module) typeOf(t ir.Type) id {
	switch {
	case t.IsVector():
		return m.declareType(opTypeVector, m.typeOf(t.Elem()), uint32(t.Lanes))
	case t.IsBool():
		return m.declareType(opTypeBool)
	case t.IsFloat():
		if t.Bits == 64 {
			m.capability(capabilityFloat64)
		}
		return m.declareType(opTypeFloat, uint32(t.Bits))
	case t.Bits == 64:
		m.capability(capabilityInt64)
	case t.Bits == 16:
		m.capability(capabilityStorageBuffer16BitAccess)
	case t.Bits == 8:
		m.capability(capabilityStorageBuffer8BitAccess)
		m.extension("SPV_KHR_8bit_storage")
	}
	return m.declareType(opTypeInt, uint32(t.Bits), 0)
}

func (m *module) pointerTo(class uint32, t id) id { return m.declareType(opTypePointer, class, t) }

func (m *module) constant(t ir.Type, bits uint64) id {
	op, operands := uint32(opConstant), []uint32{uint32(bits), uint32(bits >> 32)}[:max(t.Bits/32, 1)]
	if t.IsBool() {
		op, operands = [...]uint32{opConstantFalse, opConstantTrue}[bits], nil
	}
	typeID := m.typeOf(t)
	return m.once(fmt.Sprint(op, typeID, operands), func() id {
		c := m.newID()
		m.globals.add(op, append([]uint32{typeID, c}, operands...)...)
		return c
	})
}

func (m *module) word(v int) id { return m.constant(ir.Uint32, uint64(v)) }

func (m *module) variable(class uint32, t id) id {
	pointer, v, where := m.pointerTo(class, t), m.newID(), &m.globals
	if class == storageClassFunction {
		where = &m.locals
	}
	where.add(opVariable, pointer, v, class)
	return v
}

// value adds an instruction that has a result to the function.
func (m *module) value(op uint32, t id, operands ...uint32) id {
	result := m.newID()
	m.code.add(op, append([]uint32{t, result}, operands...)...)
	return result
}

const (
	magic   = 0x07230203
	version = 0x00010300
)

// words joins the sections into a module whose function is main.
func (m *module) words(main id) []uint32 {
	void := m.declareType(opTypeVoid)
	var start section
	start.add(opFunction, void, main, functionControlNone, m.declareType(opTypeFunction, void))
	start.add(opLabel, m.newID())
	m.code.add(opReturn)
	m.code.add(opFunctionEnd)
	return slices.Concat(section{magic, version, 0, m.bound + 1, 0},
		m.capabilities, m.extensions, m.header, m.decorations, m.globals, start, m.locals, m.code)
}
