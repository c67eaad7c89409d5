package interp

import (
	"fmt"
	"math"
)

// A variable is memory that a shader names. One with a binding gets its window from each dispatch.
type variable struct {
	window
	class            uint32
	binding, builtIn uint32
	readOnly         bool
}

func (x *decoder) variable(args []uint32) {
	if len(args) > 3 {
		Unsupported.trap("a variable has an initializer")
	}
	name, v, bytes := args[1], &variable{class: args[2]}, x.shapes[args[0]].element.bytes()
	_, v.readOnly = x.decorated(name, decorationNonWritable)
	v.binding, _ = x.decorated(name, decorationBinding)
	v.builtIn, _ = x.decorated(name, decorationBuiltIn)
	switch v.class {
	case storageClassInput, storageClassFunction:
		if v.class == storageClassInput && v.builtIn != builtInWorkgroupId && v.builtIn != builtInLocalInvocationId {
			Unsupported.trap("built-in variable %d", v.builtIn)
		}
		v.window = newWindow(fmt.Sprintf("the variable %%%d of %s", name, x.name), newMemory(bytes*x.threads), 0, bytes)
		v.stride, v.writable = bytes, v.class == storageClassFunction
	case storageClassWorkgroup:
		v.window = newWindow(fmt.Sprintf("the shared memory %%%d of %s", name, x.name), newMemory(bytes), 0, bytes)
		v.writable, x.sharedBytes = true, x.sharedBytes+bytes
	case storageClassPushConstant:
	default:
		if int(v.binding) > x.storage || v.class != x.classOf(v.binding) {
			Unsupported.trap("binding %d has storage class %d, which its descriptor does not", v.binding, v.class)
		}
	}
	x.alias(instruction{opVariable, args}, x.zero).variable = v
	x.variables = append(x.variables, v)
}

// classOf follows the layout that plan.Code describes.
func (x *decoder) classOf(binding uint32) uint32 {
	switch {
	case binding == 0:
		return storageClassUniform
	case x.texels>>(binding-1)&1 != 0:
		return storageClassUniformConstant
	}
	return storageClassStorageBuffer
}

// An index is one level of an access chain.
type index struct {
	*register
	width width
	of    *shape
}

func (x *decoder) accessChain(in instruction) {
	base, fixed := x.operand(in.args[2]), 0
	var indices []index
	t := base.shape.element
	for _, name := range in.args[3:] {
		if t.members != nil {
			fixed, t = fixed+t.offsets[x.literal(name)], t.members[x.literal(name)]
		} else {
			indices, t = append(indices, index{x.scalar(name), x.operand(name).shape.width, t}), t.element
		}
	}
	pointer := x.result(in, 1)
	pointer.variable = base.variable
	x.add(func(w *workgroup) {
		for _, w.lane = range w.active {
			at := base.scalars[0].get(w.lane)
			at.bits += uint64(fixed)
			for _, i := range indices {
				v := i.get(w.lane)
				n := i.width.signed(v.bits)
				if n < 0 || n > math.MaxInt32 || i.of.count > 0 && n >= int64(i.of.count) {
					OutOfRange.trap("%s is indexed by %d", base.variable.name, n)
				}
				at = value{at.bits + uint64(n)*uint64(i.of.stride), at.doubt}.foundBy(v, 64)
			}
			pointer.scalars[0].set(w.lane, at)
		}
	})
}

func (x *decoder) load(in instruction) {
	pointer, t := x.operand(in.args[2]), x.shapes[in.args[0]]
	if pointer.variable.class == storageClassUniformConstant {
		x.alias(in).variable = pointer.variable
		return
	}
	x.read(pointer.variable, pointer.scalars[0], 1, x.result(in, t.scalars()))
}

// fetch reads a texel of four words.
func (x *decoder) fetch(in instruction) {
	x.read(x.operand(in.args[2]).variable, x.scalar(in.args[3]), 16, x.result(in, 4))
}

// read adds a step that loads dst from an offset that counts in units of some bytes.
func (x *decoder) read(v *variable, offset *register, unit uint64, dst *operand) {
	size := dst.shape.width
	x.add(func(w *workgroup) {
		for _, w.lane = range w.active {
			where := offset.get(w.lane)
			at := w.locate(v, where.bits*unit, len(dst.scalars)*size.bytes())
			for i, r := range dst.scalars {
				r.set(w.lane, w.load(v, at+i*size.bytes(), size).foundBy(where, size))
			}
		}
	})
}

func (x *decoder) store(in instruction) {
	pointer, src := x.operand(in.args[0]), x.operand(in.args[1])
	v, size := pointer.variable, src.shape.width
	x.noteWrite(v)
	x.add(func(w *workgroup) {
		for _, w.lane = range w.active {
			at := w.locateWrite(v, pointer.scalars[0].get(w.lane), len(src.scalars)*size.bytes())
			for i, r := range src.scalars {
				stored := r.get(w.lane)
				w.checkWrite(v, at+i*size.bytes(), size, false, size.mask(), stored.doubt)
				v.memory.put(at+i*size.bytes(), size, stored)
			}
		}
	})
}

// locate gives the place in memory of the current lane's access.
func (w *workgroup) locate(v *variable, offset uint64, bytes int) int {
	if offset+uint64(bytes) > uint64(v.size) {
		OutOfRange.trap("bytes %d to %d of %s are used, but it has %d", offset, offset+uint64(bytes), v.name, v.size)
	}
	return v.start + int(w.lane)*v.stride + int(offset)
}

func (w *workgroup) locateWrite(v *variable, offset value, bytes int) int {
	if !v.writable || v.readOnly {
		Undefined.trap("%s is written, but is bound for reading", v.name)
	}
	if offset.unknown != 0 {
		offset.trap("the place of a write to " + v.name)
	}
	return w.locate(v, offset.bits, bytes)
}

func (w *workgroup) load(v *variable, at int, size width) value {
	found := v.get(at, size)
	if v.watch != nil {
		if racing := v.watch.read(at, size.bytes(), w.me()); racing != 0 {
			found.doubt = doubt{(found.unknown | racing) & size.mask(), v.racing}
		}
	}
	return found
}

func (v *variable) get(at int, size width) value {
	found := v.memory.get(at, size)
	if found.unknown != 0 && found.cause == nil {
		found.cause = v.unwritten
	}
	return found
}

// checkWrite comes before a write that may change the given bits, and that brings the given doubt.
func (w *workgroup) checkWrite(v *variable, at int, size width, atomic bool, changes uint64, brings doubt) {
	if v.output && brings.unknown != 0 {
		brings.trap(fmt.Sprintf("byte %d of the output %s", at-v.start, v.name))
	}
	if v.watch == nil {
		return
	}
	if rival := v.watch.write(at, size.bytes(), w.me(), atomic, changes); rival != nobody {
		who := "another workgroup"
		if rival>>laneBits == w.ordinal {
			who = fmt.Sprint("invocation ", rival%(1<<laneBits), " of the same workgroup")
		}
		Race.trap("byte %d of %s is also written by %s", at-v.start, v.name, who)
	}
}

func (d doubt) trap(what string) { UnknownValue.trap("%s depends on %s", what, *d.cause) }
