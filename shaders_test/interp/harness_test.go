package interp

import (
	"bytes"
	endian "encoding/binary"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/lux/lux/buffer/strided"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/vk"
)

const lanes, words = 8, 16

// frame is a shader of 8 lanes with 16 words each of input, intermediate and output, and 8 of shared memory.
// %lane and %group say where it is, and %i is its place in the grid. %N and %Nf are constants.
const frame = `OpCapability Shader
OpCapability GroupNonUniformArithmetic
OpCapability GroupNonUniformVote
%%glsl = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %%main "main" %%local %%workgroup
OpExecutionMode %%main LocalSize 8 1 1
%s
OpDecorate %%local BuiltIn LocalInvocationId
OpDecorate %%workgroup BuiltIn WorkgroupId
OpDecorate %%list ArrayStride 4
OpMemberDecorate %%block 0 Offset 0
OpDecorate %%in Binding 1
OpDecorate %%temp Binding 2
OpDecorate %%out Binding 3
%%void = OpTypeVoid
%%signature = OpTypeFunction %%void
%%bool = OpTypeBool
%%u = OpTypeInt 32 0
%%f = OpTypeFloat 32
%%u3 = OpTypeVector %%u 3
%s
%%list = OpTypeRuntimeArray %%u
%%block = OpTypeStruct %%list
%%eight = OpTypeArray %%u %%8
%%buffer = OpTypePointer StorageBuffer %%block
%%p = OpTypePointer StorageBuffer %%u
%%sharedArray = OpTypePointer Workgroup %%eight
%%s = OpTypePointer Workgroup %%u
%%private = OpTypePointer Function %%u
%%input = OpTypePointer Input %%u3
%%in = OpVariable %%buffer StorageBuffer
%%temp = OpVariable %%buffer StorageBuffer
%%out = OpVariable %%buffer StorageBuffer
%%shared = OpVariable %%sharedArray Workgroup
%%local = OpVariable %%input Input
%%workgroup = OpVariable %%input Input
%%main = OpFunction %%void None %%signature
%%entry = OpLabel
%%own = OpVariable %%private Function
%%localID = OpLoad %%u3 %%local
%%lane = OpCompositeExtract %%u %%localID 0
%%groupID = OpLoad %%u3 %%workgroup
%%group = OpCompositeExtract %%u %%groupID 0
%%first = OpIMul %%u %%group %%8
%%i = OpIAdd %%u %%first %%lane
%%myIn = OpAccessChain %%p %%in %%0 %%i
%%myTemp = OpAccessChain %%p %%temp %%0 %%i
%%myOut = OpAccessChain %%p %%out %%0 %%i
%%myShared = OpAccessChain %%s %%shared %%lane
%%x = OpLoad %%u %%myIn
%%xf = OpBitcast %%f %%x
%s
OpReturn
OpFunctionEnd`

// assemble fills in the frame. Semicolons divide instructions.
func assemble(t *testing.T, header, body string) *plan.Code {
	t.Helper()
	var constants string
	for _, n := range []int{0, 1, 2, 3, 4, 7, 8, 16, 31, 32, 255, 264} {
		constants += fmt.Sprintf("%%%d = OpConstant %%u %d\n%%%df = OpConstant %%f %d\n", n, n, n, n)
	}
	cmd := exec.Command("spirv-as", "--target-env", "vulkan1.1", "-o", "-", "-")
	cmd.Stdin = strings.NewReader(strings.ReplaceAll(fmt.Sprintf(frame, header, constants, body), ";", "\n"))
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err, complaint.String())
	}
	code := &plan.Code{Name: "test", SPIRV: make([]uint32, len(out)/4)}
	_, err = endian.Decode(out, endian.LittleEndian, code.SPIRV)
	must(t, err)
	return code
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A bench is a device with the frame's buffers.
type bench struct {
	*Device
	t     *testing.T
	bases []plan.Address
	slots []plan.Slot
}

// newBench fills the input with the given words, and then with the indices.
func newBench(t *testing.T, adjust func(*Options), input ...uint32) *bench {
	options := Options{Capabilities: vk.NVIDIA.Capabilities()}
	if adjust != nil {
		adjust(&options)
	}
	b := &bench{Device: Open(options), t: t, slots: []plan.Slot{{Name: "in", Role: plan.Input}, {Name: "temp", Role: plan.Temp}, {Name: "out", Role: plan.Output}}}
	for range b.slots {
		b.bases = append(b.bases, plan.Address{Memory: b.malloc(4 * words)})
	}
	for len(input) < words {
		input = append(input, uint32(len(input)))
	}
	data, err := endian.Append(nil, endian.LittleEndian, input)
	must(t, err)
	_, err = b.CopyToDevice(b.bases[0].Memory, strided.Region{Run: len(data)}, data)
	must(t, err)
	return b
}

// run dispatches two workgroups of each kernel in turn. Adjust may change each task.
func (b *bench) run(adjust func(i int, d *plan.Dispatch), codes ...*plan.Code) error {
	var batch plan.Batch
	for i, code := range codes {
		task := &plan.Task{Code: code, ArgBytes: 16, Groups: [3]uint32{2, 1, 1}}
		for slot := range b.slots {
			task.Uses = append(task.Uses, plan.Use{Slot: slot, Bytes: 4 * words, Read: true, Write: slot > 0})
		}
		s, err := b.NewShader(code, len(task.Uses))
		if err != nil {
			return err
		}
		d := plan.Dispatch{Task: task, Shader: s, Uniforms: b.malloc(16), Bases: b.bases, Slots: b.slots}
		if adjust != nil {
			adjust(i, &d)
		}
		batch.Dispatches = append(batch.Dispatches, d)
	}
	r, err := b.Record(batch)
	must(b.t, err)
	return r.Run()
}

func (b *bench) output() (out [words]uint32) {
	data := make([]byte, 4*words)
	_, err := b.CopyToHost(data, b.bases[2].Memory, strided.Region{Run: len(data)})
	must(b.t, err)
	_, err = endian.Decode(data, endian.LittleEndian, &out)
	must(b.t, err)
	return out
}
