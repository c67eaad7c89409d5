package interp

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/lux/lux/plan"
)

// An id names a type, a value or a label.
type id = uint32

// An instruction is an opcode and its operands.
type instruction struct {
	op   uint32
	args []uint32
}

func instructions(module []uint32) (list []instruction) {
	const magic, header = 0x07230203, 5
	if len(module) < header || module[0] != magic {
		Unsupported.trap("it has no header")
	}
	for words := module[header:]; len(words) > 0; {
		n := int(words[0] >> 16)
		if n == 0 || n > len(words) {
			Unsupported.trap("an instruction is cut short")
		}
		list, words = append(list, instruction{words[0] & 0xffff, words[1:n]}), words[n:]
	}
	return list
}

// A shape is a type.
type shape struct {
	width width // of a scalar, or of a vector's or an array's
	// An array, a vector or a pointer has an element. A runtime array has no count.
	element       *shape
	count, stride int
	members       []*shape
	offsets       []int
}

func (t *shape) bytes() int {
	switch last := len(t.members) - 1; {
	case last >= 0:
		return t.offsets[last] + t.members[last].bytes()
	case t.element != nil:
		return t.count * t.stride
	}
	return t.width.bytes()
}

// scalars is the number in a value of a scalar or a vector type.
func (t *shape) scalars() int { return max(t.count, 1) }

// A decoration is of a whole id if member is -1.
type decoration struct {
	target id
	member int
	kind   uint32
}

// A decoder turns a module into a shader.
type decoder struct {
	*shader
	caps        plan.Capabilities
	texels      uint64
	storage     int
	floats      *arithmetic
	decorations map[decoration]uint32
	shapes      map[id]*shape
	operands    map[id]*operand
	zero        *register // stands in for the operands that an operation lacks
	sharedBytes int
	flow
}

// NewShader decodes code, and checks it against the capabilities.
func (d *Device) NewShader(code *plan.Code, storage int) (plan.Shader, error) {
	caps := d.Capabilities()
	x := &decoder{
		shader: &shader{name: code.Name, d: d}, caps: caps, texels: code.Texels, storage: storage,
		floats:      &arithmetic{Liberties: d.options.Liberties, seed: d.options.Seed},
		decorations: map[decoration]uint32{}, shapes: map[id]*shape{}, operands: map[id]*operand{},
	}
	x.floats.truncates[32], x.floats.truncates[64] = x.floats.Inexact && caps.RoundToEven32, x.floats.Inexact && caps.RoundToEven64
	if err := catch(func() { x.decode(instructions(code.SPIRV)) }); err != nil {
		return nil, fmt.Errorf("%w\nin %s", err, code.Name)
	}
	return x.shader, nil
}

func (x *decoder) decode(list []instruction) {
	body := slices.IndexFunc(list, func(in instruction) bool { return in.op == opFunction })
	if body < 0 {
		Unsupported.trap("it has no function")
	}
	for _, in := range list[:body] {
		x.declare(in)
	}
	x.function(list[body+1:])
	x.require(x.storage <= x.caps.MaxStorageBuffers && bits.OnesCount64(x.texels) <= x.caps.MaxTexelBuffers, "%d buffers", x.storage)
	x.require(x.sharedBytes <= x.caps.MaxSharedBytes, "%d bytes of shared memory", x.sharedBytes)
}

func (x *decoder) require(offered bool, format string, args ...any) {
	if !offered {
		PastALimit.trap("it needs "+format, args...)
	}
}

func (x *decoder) decorated(target id, kind uint32) (argument uint32, ok bool) {
	argument, ok = x.decorations[decoration{target, -1, kind}]
	return argument, ok
}

func (x *decoder) declare(in instruction) {
	switch a := in.args; in.op {
	case opExtension, opExtInstImport, opMemoryModel, opEntryPoint:
	case opCapability:
		x.capability(a[0])
	case opExecutionMode:
		x.mode(a[1], a[2:])
	case opDecorate:
		x.decorate(a[0], -1, a[1], a[2:])
	case opMemberDecorate:
		x.decorate(a[0], int(a[1]), a[2], a[3:])
	case opConstantFalse, opConstantTrue:
		x.constant(a[0], a[1], bit(in.op == opConstantTrue))
	case opConstant:
		x.constant(a[0], a[1], uint64(a[2])|uint64(a[len(a)-1])<<32)
	case opVariable:
		x.variable(a)
	default:
		x.shapes[a[0]] = x.shape(in)
	}
}

func (x *decoder) capability(c uint32) {
	offered, known := map[uint32]bool{
		capabilityShader: true, capabilitySampledBuffer: true, capabilityInt64: x.caps.Int64, capabilityFloat64: x.caps.Float64,
		capabilityInt64Atomics: x.caps.Atomics64, capabilityAtomicFloat32AddEXT: x.caps.AtomicFloatAdd,
		capabilityStorageBuffer8BitAccess: x.caps.Storage8, capabilityStorageBuffer16BitAccess: x.caps.Storage16,
		capabilityGroupNonUniformVote: x.caps.SubgroupArithmetic, capabilityGroupNonUniformArithmetic: x.caps.SubgroupArithmetic,
		capabilitySignedZeroInfNanPreserve: true, capabilityRoundingModeRTE: true, // the modes are checked by width
	}[c]
	if !known {
		Unsupported.trap("capability %d", c)
	}
	x.require(offered, "capability %d", c)
}

func (x *decoder) mode(mode uint32, args []uint32) {
	switch n := args; {
	case mode == executionModeLocalSize && n[1] == 1 && n[2] == 1:
		x.threads = int(n[0])
		x.require(x.threads <= min(x.caps.MaxThreads, 1<<laneBits), "%d invocations in a workgroup", x.threads)
		x.zero = x.newRegister()
	case mode == executionModeSignedZeroInfNanPreserve:
		x.require(n[0] == 32 && x.caps.PreserveNaN32 || n[0] == 64 && x.caps.PreserveNaN64, "NaNs of %d bits to be kept", n[0])
	case mode == executionModeRoundingModeRTE:
		x.require(n[0] == 32 && x.caps.RoundToEven32 || n[0] == 64 && x.caps.RoundToEven64, "%d bits to be rounded to nearest", n[0])
		x.floats.truncates[n[0]] = false
	default:
		Unsupported.trap("execution mode %d %v", mode, args)
	}
}

func (x *decoder) decorate(target id, member int, kind uint32, args []uint32) {
	switch key := (decoration{target, member, kind}); kind {
	case decorationBlock, decorationAliased, decorationNonWritable, decorationNoContraction:
		x.decorations[key] = 0
	case decorationArrayStride, decorationBuiltIn, decorationBinding, decorationDescriptorSet, decorationOffset:
		x.decorations[key] = args[0]
	default:
		Unsupported.trap("decoration %d", kind)
	}
}

func (x *decoder) shape(in instruction) *shape {
	switch a := in.args; in.op {
	case opTypeVoid, opTypeFunction, opTypeImage:
		return &shape{}
	case opTypeBool:
		return &shape{width: 1}
	case opTypeInt, opTypeFloat:
		if in.op == opTypeFloat && a[1] < 32 {
			Unsupported.trap("floats of %d bits", a[1])
		}
		return &shape{width: width(a[1])}
	case opTypePointer:
		return &shape{element: x.shapes[a[2]]}
	case opTypeVector:
		return x.list(a[0], a[1], int(a[2]))
	case opTypeArray:
		return x.list(a[0], a[1], int(x.scalar(a[2]).bits[0]))
	case opTypeRuntimeArray:
		return x.list(a[0], a[1], 0)
	case opTypeStruct:
		t := &shape{}
		for i, member := range a[1:] {
			t.members, t.offsets = append(t.members, x.shapes[member]), append(t.offsets, int(x.decorations[decoration{a[0], i, decorationOffset}]))
		}
		return t
	}
	Unsupported.trap("opcode %d", in.op)
	return nil
}

func (x *decoder) list(self, element id, count int) *shape {
	t := &shape{width: x.shapes[element].width, element: x.shapes[element], count: count, stride: x.shapes[element].bytes()}
	if stride, ok := x.decorated(self, decorationArrayStride); ok {
		t.stride = int(stride)
	}
	return t
}
