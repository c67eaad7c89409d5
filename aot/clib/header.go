package clib

import (
	"bytes"
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/lux/lux/ir"
)

//go:embed header.tmpl
var headerText string

var headerTemplate = template.Must(template.New("header").Parse(headerText))

func (lib *library) header() ([]byte, error) {
	var names, params, notes []string
	for _, a := range lib.arguments {
		name := a.identifier()
		for n := 2; slices.Contains(names, name); n++ {
			name = fmt.Sprint(a.identifier(), n)
		}
		names, params, notes = append(names, name), append(params, a.cType()+name), append(notes, comment(name+": "+a.describe()))
	}
	var text bytes.Buffer
	err := headerTemplate.Execute(&text, struct {
		Name, Summary, Types, Params string
		Notes                        []string
	}{lib.name, comment(lib.Summary), halideTypes, strings.Join(params, ",\n    "), notes})
	return text.Bytes(), err
}

// comment makes any text fit for one line of a block comment, with trigraphs or without.
func comment(text string) string {
	text = strconv.QuoteToGraphic(text)
	text = strings.NewReplacer(`\"`, `"`, `\\`, `\x5c`).Replace(text[1 : len(text)-1])
	for _, pair := range []string{"*/", "/*", "??", "??"} {
		text = strings.ReplaceAll(text, pair, pair[:1]+" "+pair[1:])
	}
	return text
}

var notInIdentifier = regexp.MustCompile(`[^A-Za-z0-9]+`)

// identifier has a suffix, so that it is no keyword and no system's macro.
func (a argument) identifier() string {
	name := strings.Trim(notInIdentifier.ReplaceAllString(a.name, "_"), "_")
	if name == "" || name[0] <= '9' {
		name = "arg" + name
	}
	switch {
	case a.isContext():
		return name
	case a.buffer != nil:
		return name + "_buffer"
	}
	return name + "_value"
}

func (a argument) cType() string {
	switch t := a.typ; {
	case a.isContext():
		return "void const *"
	case a.buffer != nil:
		return "struct halide_buffer_t *"
	case t.IsBool():
		return "bool "
	case t.IsHalf():
		return "uint16_t "
	case t.IsFloat():
		return a.llvmType() + " "
	}
	return a.typ.String() + "_t "
}

func (a argument) describe() string {
	switch {
	case a.isContext():
		return "passed to the callbacks"
	case a.param != nil:
		return describeParam(a.param)
	}
	text := fmt.Sprintf("%s of %v, with %d dimension(s)", map[int]string{input: "an input", output: "an output"}[a.kind], a.typ, len(a.dims()))
	if a.spec.Alignment > 0 {
		text += fmt.Sprintf(", aligned to %d bytes", a.spec.Alignment)
	}
	return strings.Join(append([]string{text}, a.spec.Requirements...), "; ")
}

func describeParam(v *ir.Var) string {
	text := "usually " + v.Default.String()
	if v.Min != nil {
		text += fmt.Sprintf(", from %v to %v", v.Min, v.Max)
	}
	if v.Type.IsHalf() {
		text += fmt.Sprintf(", as the bits of a %v", v.Type)
	}
	return text
}
