package fuzz

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// A Setup says how a pipeline is compiled and run.
type Setup struct {
	// Target is one that [IsTarget] accepts.
	Target string
	// Device, unless it is empty, is what the target stands in for: an older processor
	// such as "cpu:sse4", a GPU's "hardware", a "modest" GPU, or one of the interpreter's.
	Device  string
	Dynamic bool
	Runs    []Run
}

// A Run gives each input and output a shape, and some parameters a value, by name.
type Run struct {
	Shapes map[string]Shape
	Params map[string]string
	// Seed picks what the buffers hold.
	Seed uint64
}

// A Shape describes a view on a piece of memory.
type Shape struct {
	// Mins, if it is empty, is all zeros.
	Mins, Extents []int
	// Fit gives an input just the region that the run needs.
	Fit bool

	// Order lists the dimensions from the densest, unless they are in order.
	Order []int
	// Gap is the elements between neighbours, and Pad those that follow each row.
	Gap, Pad int
	// Aligned puts the rows at multiples of 16 bytes.
	Aligned bool
	// Flips has a bit for each dimension whose stride is negative.
	Flips uint
	// Margin is the elements before and after the view.
	Margin int
	// GuardStart puts an unreadable page before the memory, rather than after it.
	GuardStart bool

	// Whole limits an input of floats to NaN, the infinities and small whole numbers.
	Whole bool
	// Ulps is the error that an output of floats may have, in units in the last place.
	Ulps int
}

func (s Setup) clone() Setup {
	s.Runs = slices.Clone(s.Runs)
	for i, run := range s.Runs {
		s.Runs[i] = Run{maps.Clone(run.Shapes), maps.Clone(run.Params), run.Seed}
	}
	return s
}

// GoString writes s as Go, without its zero fields.
func (s Setup) GoString() string { return "fuzz.Setup" + goLiteral(reflect.ValueOf(s)) }

// goLiteral writes v as an element of a composite literal, whose type goes unsaid.
func goLiteral(v reflect.Value) string {
	var parts []string
	switch v.Kind() {
	case reflect.Struct:
		for field, content := range v.Fields() {
			switch kind := content.Kind(); {
			case kind == reflect.Slice || kind == reflect.Map:
				if content.Len() > 0 {
					parts = append(parts, field.Name+": "+field.Type.String()+goLiteral(content))
				}
			case !content.IsZero():
				parts = append(parts, field.Name+": "+goLiteral(content))
			}
		}
	case reflect.Slice:
		for _, element := range v.Seq2() {
			parts = append(parts, goLiteral(element))
		}
	case reflect.Map:
		for key, element := range v.Seq2() {
			parts = append(parts, goLiteral(key)+": "+goLiteral(element))
		}
		slices.Sort(parts)
	case reflect.String:
		return fmt.Sprintf("%q", v)
	default:
		return fmt.Sprint(v)
	}
	if v.Kind() != reflect.Struct && v.Type().Elem().Kind() == reflect.Struct {
		return "{\n" + strings.Join(parts, ",\n") + ",\n}"
	}
	return "{" + strings.Join(parts, ", ") + "}"
}
