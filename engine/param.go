package engine

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/lux/lux/ir"
)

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
		if err := CheckRange(p.v, bits); err != nil {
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
		if b {
			return 1, err
		}
		return 0, err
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

// DescribeParams lists the parameters, but for handles. An array is one.
func (s *Interface) DescribeParams() (list []ParamInfo) {
	for i, v := range s.Params {
		info := ParamInfo{Name: v.Name, Type: v.Type, Len: len(v.Array), Default: v.Default.String(), v: v}
		if v.Min != nil {
			info.Min, info.Max = v.Min.String(), v.Max.String()
		}
		if s.Estimates[i] != nil {
			info.Estimate = s.Estimates[i].String()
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
