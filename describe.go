package lux

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/bounds"
	"github.com/lux/lux/ir/eval"
	"github.com/lux/lux/plan"
)

// BufferInfo describes an input or an output, for code that does not know its type.
type BufferInfo struct {
	Name string
	Type ir.Type
	Rank int

	f *ir.Func
}

// Bind gives the input or output a buffer for one run, which checks its type.
func (b BufferInfo) Bind(u *buffer.Untyped) Arg { return Arg{f: b.f, buffer: u} }

// ParamInfo describes a parameter. Its values are text, as Parse takes them.
type ParamInfo struct {
	Name string
	Type ir.Type
	// Len is the length of an array, and 0 for a scalar.
	Len     int
	Default string
	// Min and Max are empty if it has no range.
	Min, Max string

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
			return arg, argErrorf(p.Name, "%q is not a %v: %w", field, p.Type, errors.Unwrap(err))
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

func parseScalar(t ir.Type, text string) (uint64, error) {
	switch {
	case t.IsBool():
		b, err := strconv.ParseBool(text)
		return bitsOf(b), err
	case t.IsFloat():
		f, err := strconv.ParseFloat(text, int(t.Bits))
		return t.FloatBits(f), err
	case t.IsSigned():
		i, err := strconv.ParseInt(text, 10, int(t.Bits))
		return uint64(i), err
	}
	return strconv.ParseUint(text, 10, int(t.Bits))
}

func describe(funcs []*ir.Func) (list []BufferInfo) {
	for _, f := range funcs {
		list = append(list, BufferInfo{f.Name, f.Type, f.Rank(), f})
	}
	return list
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
	return describe(s.buffers[:s.inputs])
}

// Outputs lists the pipeline's outputs, in the order in which they were compiled.
func (p *Pipeline) Outputs() []BufferInfo {
	s := p.signature()
	return describe(s.buffers[s.inputs:][:s.outputs])
}

// Params lists the pipeline's parameters.
func (p *Pipeline) Params() (list []ParamInfo) {
	for _, v := range p.signature().params {
		info := ParamInfo{Name: v.Name, Type: v.Type, Len: len(v.Array), Default: v.Default.String(), v: v}
		if v.Min != nil {
			info.Min, info.Max = v.Min.String(), v.Max.String()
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

// declaredRegion is the region that Sized or SizedLike gave f, or nil.
func declaredRegion(f *ir.Func) (box ir.Box) {
	for d := range min(len(f.Sizes), f.Rank()) {
		box = append(box, ir.Sized(bounds.Coordinate(f.Starts[d]), bounds.Coordinate(f.Sizes[d])))
	}
	return box
}

// NewOutputs allocates a buffer for each output, of the size that [Func.Sized]
// declared, given the inputs and parameters of a run.
func (p *Pipeline) NewOutputs(args ...Arg) ([]*buffer.Untyped, error) {
	if err := p.usable(); err != nil {
		return nil, err
	}
	s := &p.takes
	c := s.newCall()
	if err := s.fill(c, args, s.inputs); err != nil {
		return nil, err
	}
	env := s.env(s.buffers[:s.inputs], c.shapes, c.scalars)
	var list []*buffer.Untyped
	for i, out := range p.Outputs() {
		b, err := newOutput(out, p.declared[i], env, c.buffers[:s.inputs])
		if err != nil {
			return nil, &ArgError{out.Name, err}
		}
		list = append(list, b)
	}
	return list, nil
}

func newOutput(out BufferInfo, region ir.Box, env *eval.Env, inputs []*buffer.Untyped) (*buffer.Untyped, error) {
	if len(region) < out.Rank {
		return nil, errors.New("it has no size; declare one with Sized or SizedLike")
	}
	var mins, extents []int
	for d, span := range region {
		mins, extents = append(mins, int(env.Int(span.Min))), append(extents, int(env.Int(span.Extent())))
		if extents[d] < 0 || extents[d] == 0 && !slices.ContainsFunc(inputs, isEmpty) {
			return nil, fmt.Errorf("the input is too small: from %v, this output would have an extent of %d in dimension %d", inputs, extents[d], d)
		}
	}
	return buffer.NewUntyped(out.Type, buffer.Options{Mins: mins}, extents...)
}
