package spv_test

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"testing"

	"github.com/lux/lux/aot/spv"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/buffer/strided"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/eval"
	"github.com/lux/lux/plan"
)

// An engine runs generated files as docs/spirv.md says to. It knows nothing else of the
// pipeline, and uses the device only to make buffers and shaders, and to dispatch.
type engine struct {
	spv.Description
	t      *testing.T
	device plan.Device
	files  map[string][]byte

	bits    []uint64
	memory  []memory
	shaders map[int]plan.Shader
	// loops counts the iterations of loop steps.
	loops int
}

type memory struct {
	plan.Staged
	whole strided.Region
}

func newEngine(t *testing.T, device plan.Device, files map[string][]byte, name string) *engine {
	e := &engine{t: t, device: device, files: files, shaders: map[int]plan.Shader{}}
	must(t, json.Unmarshal(files[name+".json"], &e.Description))
	if e.Format != "lux-spirv" || e.Version != 1 {
		t.Fatalf("the format is %s %d", e.Format, e.Version)
	}
	e.bits, e.memory = make([]uint64, len(e.Values)), make([]memory, len(e.Buffers))
	for i, b := range e.Buffers {
		if b.Kind == "table" {
			e.fill(i, files[b.File])
		}
	}
	for _, p := range e.Params {
		e.set(p.Name, p.Element, p.Default)
	}
	return e
}

func typeNamed(name string) ir.Type {
	types := []ir.Type{ir.Bool, ir.Int8, ir.Int16, ir.Int32, ir.Int64, ir.Uint8, ir.Uint16, ir.Uint32, ir.Uint64, ir.Float16, ir.BFloat16, ir.Float32, ir.Float64}
	return types[slices.IndexFunc(types, func(t ir.Type) bool { return t.String() == name })]
}

func (e *engine) parse(v spv.Value, text string) (bits uint64) {
	var err error
	switch t := typeNamed(v.Type); {
	case t.IsBool():
		return map[string]uint64{"true": 1}[text]
	case t.IsFloat():
		var f float64
		f, err = strconv.ParseFloat(text, 64)
		bits = t.FloatBits(f)
	case t.IsSigned():
		var n int64
		n, err = strconv.ParseInt(text, 10, 64)
		bits = uint64(n)
	default:
		bits, err = strconv.ParseUint(text, 10, 64)
	}
	must(e.t, err)
	return bits
}

func (e *engine) set(name string, element *int, text string) {
	for _, p := range e.Params {
		if p.Name == name && (element == nil || *element == *p.Element) {
			e.bits[p.Variable] = e.parse(e.Values[p.Variable], text)
		}
	}
}

// compute gives every value but the variables.
func (e *engine) compute() {
	for i, v := range e.Values {
		switch op, _ := ir.OpNamed(v.Op); v.Op {
		case "variable":
		case "constant":
			e.bits[i] = e.parse(v, v.Constant)
		default:
			node := &ir.Expr{Op: op, Type: typeNamed(v.Type)}
			for _, arg := range v.Args {
				node.Args = append(node.Args, ir.Const(typeNamed(e.Values[arg].Type), e.bits[arg]))
			}
			e.bits[i] = eval.Fold(node)
		}
	}
}

func (e *engine) int(r spv.Ref) int { return int(e.bits[r]) }

func (e *engine) shape(i, origin int, dims []buffer.Dim) {
	e.bits[*e.Buffers[i].Origin] = uint64(origin)
	for d, dim := range e.Buffers[i].Dims {
		e.bits[dim.Min], e.bits[dim.Extent], e.bits[dim.Stride] = uint64(dims[d].Min), uint64(dims[d].Extent), uint64(dims[d].Stride)
	}
	e.compute()
}

func (e *engine) submit(batch plan.Batch) {
	recording, err := e.device.Record(batch)
	must(e.t, err)
	defer recording.Free()
	must(e.t, recording.Run())
}

func (e *engine) fill(i int, data []byte) {
	data = append(slices.Clone(data), make([]byte, -len(data)&15)...)
	staged, err := e.device.MallocStaged(len(data))
	must(e.t, err)
	e.t.Cleanup(staged.Free)
	m := memory{staged, strided.Region{Run: len(data)}}
	must(e.t, m.Write(m.whole, data))
	e.submit(plan.Batch{Uploads: []plan.Transfer{{Memory: staged, Region: m.whole}}})
	e.memory[i] = m
}

func (e *engine) read(i int) []byte {
	m := e.memory[i]
	e.submit(plan.Batch{Downloads: []plan.Transfer{{Memory: m.Staged, Region: m.whole}}})
	data := make([]byte, m.whole.Run)
	must(e.t, m.Read(data, m.whole))
	return data
}

func (e *engine) run(steps []spv.Step) (err error) {
	for i := 0; i < len(steps) && err == nil; i++ {
		err = e.step(steps[i])
	}
	return err
}

func (e *engine) step(s spv.Step) (err error) {
	switch {
	case s.Check != nil && e.int(s.Check.Condition) == 0:
		var args []any
		for _, r := range s.Check.Args {
			args = append(args, e.int(r))
		}
		return fmt.Errorf(s.Check.Message, args...)
	case s.If != nil && e.int(s.If.Condition) != 0:
		return e.run(s.If.Then)
	case s.If != nil:
		return e.run(s.If.Else)
	case s.Loop != nil:
		for i := 0; i < e.int(s.Loop.Extent) && err == nil; i++ {
			e.bits[s.Loop.Variable], e.loops = uint64(e.int(s.Loop.Min)+i), e.loops+1
			e.compute()
			err = e.run(s.Loop.Steps)
		}
	case s.Allocate != nil:
		e.fill(s.Allocate.Buffer, slices.Repeat([]byte{0xA5}, e.int(s.Allocate.Bytes)))
	case s.Clear != nil:
		e.fill(*s.Clear, make([]byte, e.memory[*s.Clear].whole.Run))
	case s.Dispatch != nil:
		e.dispatch(s.Dispatch)
	case s.ReadLog != nil:
		word := func(i int) uint32 { return binary.LittleEndian.Uint32(e.read(s.ReadLog.Buffer)[4*i:]) }
		if start := s.ReadLog.Failures.Start; word(start) != 0 {
			return errors.New(s.ReadLog.Sites[word(start+1)-1].Message + fmt.Sprint(": ", word(start+2)))
		}
	}
	return err
}

func (e *engine) dispatch(d *spv.Dispatch) {
	shader := e.Shaders[d.Shader]
	block := make([]byte, 16+len(d.Uniforms)*8&^15)
	task := &plan.Task{Code: &plan.Code{SPIRV: make([]uint32, len(e.files[shader.File])/4)}, ArgBytes: len(block)}
	for axis, r := range d.Groups {
		if task.Groups[axis] = uint32(e.int(r)); e.int(r) <= 0 {
			return
		}
	}
	for _, r := range d.Push[:shader.PushConstants] {
		task.Push = append(task.Push, int32(e.int(r)))
	}
	for i, u := range shader.Uniforms {
		copy(block[u.Offset:], binary.LittleEndian.AppendUint64(nil, e.bits[d.Uniforms[i]])[:typeNamed(u.Type).Bytes()])
	}
	uniforms, err := e.device.MallocUniform(len(block))
	must(e.t, err)
	defer uniforms.Free()
	must(e.t, uniforms.Write(strided.Region{Run: len(block)}, block))

	dispatch := plan.Dispatch{Task: task, Uniforms: uniforms}
	for i, b := range shader.Bindings[1:] {
		m := e.memory[d.Buffers[i]]
		task.Uses, dispatch.Bases = append(task.Uses, plan.Use{Bytes: int64(m.whole.Run), Read: b.Read, Write: b.Write}), append(dispatch.Bases, plan.Address{Memory: m.Staged})
		if b.Type == "uniform_texel_buffer" {
			task.Code.Texels |= 1 << (b.Binding - 1)
		}
	}
	if e.shaders[d.Shader] == nil {
		_, err = binary.Decode(e.files[shader.File], binary.LittleEndian, task.Code.SPIRV)
		must(e.t, err)
		e.shaders[d.Shader], err = e.device.NewShader(task.Code, len(task.Uses))
		must(e.t, err)
		e.t.Cleanup(e.shaders[d.Shader].Free)
	}
	dispatch.Shader = e.shaders[d.Shader]
	e.submit(plan.Batch{Dispatches: []plan.Dispatch{dispatch}})
}
