package spv

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/lux/lux/aot/internal/plain"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/spirv"
)

// quadBytes is a shader's widest access, and so what every buffer's size is a multiple of.
const quadBytes = 16

// variable adds one that an engine or a loop sets.
func (w *writer) variable(v *ir.Var) Ref {
	own := ir.NewVar(v.Name, v.Type, v.Role)
	if v.Type.IsIndex() {
		own = ir.NewVar(v.Name, ir.Int64, v.Role)
	}
	w.plain.Replace(v.Expr(), own.Expr())
	w.refs[own.Expr()], w.Values = Ref(len(w.Values)), append(w.Values, Value{Op: "variable", Type: own.Type.String()})
	return w.refs[own.Expr()]
}

// ref gives the value of one of a plan's expressions.
func (w *writer) ref(e *ir.Expr) Ref { return w.add(w.plain.Expr(e)) }

func (w *writer) refsOf(list ...*ir.Expr) []Ref {
	refs := []Ref{}
	for _, e := range list {
		refs = append(refs, w.ref(e))
	}
	return refs
}

func (w *writer) rangeOf(span ir.Interval) Range { return Range{w.ref(span.Min), w.ref(span.Extent())} }

// add lists a plain expression, unless an equal one is there.
func (w *writer) add(e *ir.Expr) Ref {
	if ref, done := w.refs[e]; done {
		return ref
	}
	v := Value{Op: e.Op.String(), Type: e.Type.String()}
	if e.Op == ir.OpConst {
		v.Op, v.Constant = "constant", e.Type.Format(e.Bits)
	}
	for _, a := range e.Args {
		v.Args = append(v.Args, w.add(a))
	}
	key := fmt.Sprint(v)
	if _, known := w.known[key]; !known {
		w.known[key], w.Values = Ref(len(w.Values)), append(w.Values, v)
	}
	w.refs[e] = w.known[key]
	return w.known[key]
}

func (w *writer) check(cond *ir.Expr, about, format string, args ...*ir.Expr) []Step {
	if about != "" {
		format = strings.ReplaceAll(about, "%", "%%") + ": " + format
	}
	return []Step{{Check: &Check{w.ref(cond), format, w.refsOf(args...)}}}
}

func (w *writer) steps(s ir.Stmt) (list []Step) {
	if err := plain.Refusal(s, "a description of shaders"); err != nil {
		w.errs = append(w.errs, err)
		return nil
	}
	switch s := s.(type) {
	case ir.Block:
		for _, c := range s {
			list = append(list, w.steps(c)...)
		}
	case *ir.Assert:
		return w.check(s.Cond, s.About, s.Format, s.Args...)
	case *ir.If:
		return []Step{{If: &If{w.ref(s.Cond), w.steps(s.Then), w.steps(s.Else)}}}
	case *ir.For:
		return []Step{{Loop: &Loop{w.variable(s.Var), w.rangeOf(s.Var.Span()), w.steps(s.Body)}}}
	case *ir.Allocate:
		w.buffers[s.Func], w.Buffers = len(w.Buffers), append(w.Buffers, Buffer{Name: s.Func.Name, Kind: "temporary", Type: s.Func.Type.String()})
		bytes := s.Size.Max(ir.Coord(1)).MulK(int64(s.Func.Type.Bytes())).CeilDiv(quadBytes).MulK(quadBytes)
		return append([]Step{{Allocate: &Allocate{w.buffers[s.Func], w.ref(bytes)}}}, w.steps(s.Body)...)
	case *ir.Produce:
		return w.steps(s.Body)
	case *ir.Evaluate:
		return []Step{w.tend(s.Routine.Log, w.buffers[s.Views[0].Func])}
	case *ir.Launch:
		return w.dispatches(s)
	}
	return list
}

func (w *writer) tend(duty *ir.LogDuty, buffer int) Step {
	if duty.Clears {
		return Step{Clear: &buffer}
	}
	failures, prints := plain.LogParts(duty)
	log := &ReadLog{Buffer: buffer, Failures: LogPart(failures), Prints: LogPart(prints)}
	for _, report := range duty.Reports {
		site := Site{Message: (&plan.RequireError{Pos: report.Var.Pos, Message: report.Var.Name}).Error()}
		for _, value := range report.Args[2:] {
			site.Types = append(site.Types, inShader(value.Type))
		}
		log.Sites = append(log.Sites, site)
	}
	return Step{ReadLog: log}
}

// inShader names a type as a shader holds it.
func inShader(t ir.Type) string {
	if t.IsIndex() {
		t = ir.Int32
	}
	return t.String()
}

// dispatches has one for each box of a launch's workgroups.
func (w *writer) dispatches(l *ir.Launch) (list []Step) {
	k := l.Kernel
	if !k.Device {
		w.errs = append(w.errs, ir.Errorf(k.Pos, "%s would run on the host, as its schedule has no GPU loop or it needs a type that %s devices may lack; "+
			"schedule it for a GPU, or choose another kind of device", k.Name, w.Device))
		return nil
	}
	d := Dispatch{Stage: k.Name, Shader: w.shader(k), Uniforms: w.refsOf(l.Scalars...)}
	for _, b := range k.Buffers {
		d.Buffers = append(d.Buffers, w.buffers[b.Func])
	}
	for _, box := range l.Blocks {
		d.Push = nil
		for axis := range d.Groups {
			span := ir.Point(ir.Coord(0))
			if axis < len(box) {
				span = box[axis]
			}
			d.Push, d.Groups[axis] = append(d.Push, w.ref(span.Min)), w.ref(span.Extent())
		}
		for _, span := range l.Spans {
			d.Push = append(d.Push, w.refsOf(span.Min, span.Max)...)
		}
		list = append(list, Step{Dispatch: new(d)})
	}
	return list
}

// shader adds a kernel's code, unless another's is the same.
func (w *writer) shader(k *ir.Kernel) int {
	code := spirv.Emit(k, w.device)
	var module []byte
	for _, word := range code.SPIRV {
		module = binary.LittleEndian.AppendUint32(module, word)
	}
	s := Shader{Threads: k.Threads, Bindings: []Binding{{Type: "uniform_buffer", Read: true}}, Uniforms: []Uniform{}, PushConstants: len(Dispatch{}.Groups) + 2*len(k.Spans)}
	for i, b := range k.Buffers {
		binding := Binding{1 + i, "storage_buffer", b.Read, b.Write}
		if code.Texels>>i&1 != 0 {
			binding.Type = "uniform_texel_buffer"
		}
		s.Bindings = append(s.Bindings, binding)
	}
	for i, v := range k.Scalars {
		s.Uniforms = append(s.Uniforms, Uniform{i * ir.ScalarBytes, inShader(v.Type)})
	}
	key := fmt.Sprint(s) + string(module)
	if _, known := w.shaders[key]; !known {
		s.File = fmt.Sprintf("%s.%d.spv", w.Name, len(w.Shaders))
		w.shaders[key], w.files[s.File], w.Shaders = len(w.Shaders), module, append(w.Shaders, s)
	}
	return w.shaders[key]
}
