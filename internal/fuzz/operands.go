package fuzz

import (
	"regexp"
	"strings"

	"github.com/lux/lux/ir"
)

// A slot is where the operands of one form are being drawn.
type slot struct {
	*scope
	sort  sort
	depth int
	// compared is a type for the operands that must agree with each other.
	compared ir.Type
	// v is the coordinate that the form varies, and w another.
	v, w *term
}

func (s slot) operand(of sort) *term { return s.value(of, s.depth-1) }

func (s slot) whole(bits int) *term { return s.operand(sort{value, s.sort.typ, bits}) }

// room is the bits that whole numbers may have here.
func (s slot) room() int {
	if s.sort.bits == 0 {
		return precision(s.sort.typ) - 4
	}
	return s.sort.bits
}

// fill draws the operand that a form names between angle brackets. Any other name is a type's.
func (s slot) fill(name string) *term {
	switch name {
	case "T":
		return s.operand(s.sort)
	case "N":
		return s.operand(valueOf(s.compared))
	case "number":
		return s.operand(valueOf(s.pickType(numberTypes)))
	case "whole":
		return s.value(sort{value, s.sort.typ, s.room()}, s.depth)
	case "less":
		return s.whole(s.room() - 1)
	case "half":
		return s.whole((s.room() - 1) / 2)
	case "k":
		return newTerm(sort{role: literal}, goValue(s.sort.typ, s.constantBits(s.sort)))
	case "offset":
		return number(s.among(-2, -1, -1, 1, 1, 2))
	case "small":
		return number(s.between(1, 9))
	case "v":
		return s.v
	case "w":
		return s.w
	case "count":
		return s.count()
	case "extent":
		return s.extent(s.IntN(2))
	case "selector":
		return pick(s.dice, []*term{s.v, s.w, s.count()})
	case "place":
		return s.choose(places)
	case "foldable":
		return s.choose(foldables)
	case "index":
		return s.index(s.depth)
	case "converted":
		return convert(s.operand(s.anySort()), s.sort)
	case "reinterpreted":
		return s.reinterpreted()
	case "maths":
		return s.strictMaths()
	case "random":
		return s.random()
	case "printed":
		return s.expand(pick(s.dice, []string{`lux.Print(<T>, "at", <v>)`, `lux.PrintWhen(<bool>, <T>, "when")`}))
	case "stencil":
		return s.stencil(s.sort)
	case "reduction":
		return s.reduction(s.sort, s.depth)
	}
	return s.operand(valueOf(typeNamed(name)))
}

var operandName = regexp.MustCompile(`<\w+>`)

// expand draws the operands of a form.
func (s slot) expand(form string) *term {
	t := &term{sort: s.sort}
	t.form = operandName.ReplaceAllStringFunc(strings.ReplaceAll(form, "$T", goType(s.sort.typ)), func(name string) string {
		t.args = append(t.args, s.fill(strings.Trim(name, "<>")))
		return hole
	})
	if t.form == hole {
		return t.args[0].as(s.sort)
	}
	s.def.size += strings.Count(t.form, "(")
	return t
}

// choose expands one of the operations that give the slot's sort.
func (s slot) choose(table []operation) *term { return s.expand(s.pickForm(table).form) }

func (s slot) pickForm(table []operation) operation {
	return pickWeighted(s.dice, table, func(op operation) int {
		if op.gives != nil && !op.gives(s.sort) {
			return 0
		}
		return op.weight
	})
}

// reinterpreted takes the bits of another type of the same size, where those are defined.
func (s slot) reinterpreted() *term {
	to := s.sort.typ
	from := pick(s.dice, filter(numberTypes, func(t ir.Type) bool { return t.Bits == to.Bits && t != to }))
	form := "lux.Reinterpret[" + goType(to) + "](?)"
	switch {
	case from.IsFloat():
		form = strings.Replace(form, hole, "fuzz.Ordinary(?)", 1)
	case to.IsFloat():
		form = "fuzz.Normal(fuzz.Ordinary(" + form + "))"
	}
	return newTerm(s.sort, form, s.operand(valueOf(from)))
}

func (s slot) random() *term {
	s.def.size += mathsSize
	if s.sort.typ.IsFloat() {
		return s.expand("fuzz.Normal(lux.Random[$T](<uint32>, <v>, <w>))")
	}
	return s.expand("lux.Random[$T](<uint32>, <v>, <w>)")
}
