package lux

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/eval"
	"github.com/lux/lux/plan"
)

// BufferInfo describes an input or an output, for code that does not know its type.
type BufferInfo struct {
	Name string
	Type ir.Type
	Rank int
	// Requirements describes each condition on its shape, such as "its stride in dimension 0 is 1".
	Requirements []string
	// Alignment is 0, and Estimate nil, if none was declared.
	Alignment int
	Estimate  []buffer.Range
	Texture   bool

	f *ir.Func
}

// Bind gives the input or output a buffer for one run, which checks its type.
func (b BufferInfo) Bind(u *buffer.Untyped) Arg { return Arg{f: b.f, buffer: u} }

// Buffer describes the buffer, so that a size can stand in for it.
func (b BufferInfo) Buffer() BufferSpec { return BufferSpec{b.f} }

// ParamInfo describes a parameter. Its values are text, as Parse takes them.
type ParamInfo struct {
	Name string
	Type ir.Type
	// Len is the length of an array, and 0 for a scalar.
	Len     int
	Default string
	// Min and Max are empty if it has no range.
	Min, Max string
	// Estimate is empty if none was declared.
	Estimate string

	v *ir.Var
}

// Parse reads a value for the parameter, with commas between an array's
// elements, and checks its range.
func (p ParamInfo) Parse(text string) (Arg, error) {
	arg := Arg{param: p.v}
	if p.v == nil {
		return arg, argErrorf("a parameter", "it is not set; get it from Pipeline.Params")
	}
	fields := strings.Split(text, ",")
	if len(fields) != max(p.Len, 1) {
		return arg, argErrorf(p.Name, "it takes %d comma-separated value(s), not the %d in %q", max(p.Len, 1), len(fields), text)
	}
	for _, field := range fields {
		bits, err := parseScalar(p.Type, strings.TrimSpace(field))
		if err != nil {
			return arg, argErrorf(p.Name, "%q is not a valid %v: %w", field, p.Type, errors.Unwrap(err))
		}
		if p.Type.IsFloat() && math.IsNaN(p.Type.FloatOf(bits)) {
			return arg, argErrorf(p.Name, "%q is not a number", field)
		}
		if err := checkRange(p.v, bits); err != nil {
			return arg, &ArgError{p.Name, err}
		}
		if arg.bits = bits; p.Len > 0 {
			arg.array = append(arg.array, bits)
		}
	}
	return arg, nil
}

// In gives the value that the last of some arguments for the parameter has, or else its default.
func (p ParamInfo) In(args []Arg) string {
	for _, arg := range slices.Backward(args) {
		if p.v == nil || arg.param != p.v {
			continue
		}
		if p.Len == 0 {
			return p.Type.Format(arg.bits)
		}
		fields := make([]string, len(arg.array))
		for i, bits := range arg.array {
			fields[i] = p.Type.Format(bits)
		}
		return strings.Join(fields, ",")
	}
	return p.Default
}

// Takes reports whether an argument is for the parameter.
func (p ParamInfo) Takes(arg Arg) bool { return p.v != nil && arg.param == p.v }

func parseScalar(t ir.Type, text string) (uint64, error) {
	switch {
	case t.IsBool():
		b, err := strconv.ParseBool(text)
		return bitsOf(b), err
	case t.IsFloat():
		f, err := strconv.ParseFloat(text, int(t.Bits))
		if err == nil && !math.IsInf(f, 0) && math.IsInf(t.FloatOf(t.FloatBits(f)), 0) {
			err = &strconv.NumError{Func: "ParseFloat", Num: text, Err: strconv.ErrRange} // of a 16-bit float
		}
		return t.FloatBits(f), err
	case t.IsSigned():
		i, err := strconv.ParseInt(text, 10, int(t.Bits))
		return uint64(i), err
	}
	return strconv.ParseUint(text, 10, int(t.Bits))
}

func (s *signature) describe(first, n int) (list []BufferInfo) {
	for i, f := range s.buffers[first:][:n] {
		spec := s.specs[first+i]
		info := BufferInfo{Name: f.Name, Type: f.Type, Rank: f.Rank(), Alignment: spec.Alignment, Estimate: estimateOf(spec.Spec), Texture: spec.texture, f: f}
		for _, c := range spec.Constraints {
			info.Requirements = append(info.Requirements, c.String())
		}
		list = append(list, info)
	}
	return list
}

func estimateOf(spec ir.Spec) (region []buffer.Range) {
	for _, d := range spec.Estimate {
		region = append(region, buffer.Range{Min: d.Min, Extent: d.Extent})
	}
	return region
}

func (p *Pipeline) signature() *signature {
	if p == nil {
		return &signature{}
	}
	return &p.takes
}

// Inputs lists the pipeline's inputs.
func (p *Pipeline) Inputs() []BufferInfo {
	s := p.signature()
	return s.describe(0, s.inputs)
}

// Outputs lists the pipeline's outputs, in the order in which they were compiled.
func (p *Pipeline) Outputs() []BufferInfo {
	s := p.signature()
	return s.describe(s.inputs, s.outputs)
}

// Params lists the pipeline's parameters.
func (p *Pipeline) Params() []ParamInfo { return p.signature().describeParams() }

// Params lists the program's parameters, with those that only its State uses.
func (prog Program) Params() []ParamInfo {
	prog.Outputs = slices.Clone(prog.Outputs)
	for _, state := range prog.State {
		prog.Outputs = append(prog.Outputs, state.Next)
	}
	s := signature{params: prog.graph().Params}
	for _, v := range s.params {
		s.estimates = append(s.estimates, v.Estimate)
	}
	return s.describeParams()
}

func (s *signature) describeParams() (list []ParamInfo) {
	for i, v := range s.params {
		info := ParamInfo{Name: v.Name, Type: v.Type, Len: len(v.Array), Default: v.Default.String(), v: v}
		if v.Min != nil {
			info.Min, info.Max = v.Min.String(), v.Max.String()
		}
		if s.estimates[i] != nil {
			info.Estimate = s.estimates[i].String()
		}
		if v.Array != nil {
			var defaults []string
			for _, element := range v.Array {
				defaults = append(defaults, element.Default.String())
			}
			info.Default = strings.Join(defaults, ",")
		}
		if v.Handle == "" && (v.Array == nil || v.Array[0] == v) {
			list = append(list, info)
		}
	}
	return list
}

// HandleInfo describes a handle. Type is the name of its Go type.
type HandleInfo struct{ Name, Type string }

// Handles lists the pipeline's handles.
func (p *Pipeline) Handles() (list []HandleInfo) {
	for _, v := range p.signature().params {
		if v.Handle != "" {
			list = append(list, HandleInfo{v.Name, v.Handle})
		}
	}
	return list
}

// env holds the parameters of a call, and the shapes of the given buffers.
func (s *signature) env(funcs []*ir.Func, shapes []plan.Shape, scalars []uint64) *eval.Env {
	env := eval.NewEnv()
	for i, f := range funcs {
		plan.SetShape(env, f, shapes[i])
	}
	for i, v := range s.params {
		env.Set(v, scalars[i])
	}
	return env
}
