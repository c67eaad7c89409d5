package fuzz

import (
	"fmt"
	"math"
	"strings"

	"github.com/lux/lux/ir"
)

// A role says what a term is for, and so what may take its place.
type role uint8

const (
	// fixed terms are never replaced, though their operands may be.
	fixed role = iota
	// literal is a Go constant, for which 0, 1 or 2 would be as sound.
	literal
	// value is a lux expression.
	value
	// coordinate is an int32 expression whose range stays small.
	coordinate
)

// A sort is what a place in a formula asks of its term. Any term of the sort keeps
// the case decidable, which is what lets a shrinker swap them.
type sort struct {
	role role
	typ  ir.Type
	// bits, unless it is 0, says that a float is NaN, infinite, or a whole number of
	// at most 2^bits. Sums and products of those are the same in any order.
	bits int
}

func valueOf(t ir.Type) sort { return sort{role: value, typ: t} }

var coordinateSort = sort{role: coordinate, typ: ir.Int32}

// fits reports whether every term of sort s is also of the sort wanted.
func (s sort) fits(wanted sort) bool {
	return s.role == wanted.role && s.typ == wanted.typ && (wanted.bits == 0 || s.bits != 0 && s.bits <= wanted.bits)
}

// hole marks where an operand goes in a term's form.
const hole = "?"

// A term is a piece of Go with holes for other terms. It is never changed.
type term struct {
	form string
	args []*term
	sort sort
}

func newTerm(s sort, form string, args ...*term) *term { return &term{form, args, s} }

// text is a term that is never replaced.
func text(format string, args ...any) *term { return &term{form: fmt.Sprintf(format, args...)} }

func number(n int) *term { return newTerm(sort{role: literal}, fmt.Sprint(n)) }

// holes is a list of n operands.
func holes(n int) string { return strings.TrimPrefix(strings.Repeat(", "+hole, n), ", ") }

func (t *term) String() string {
	var b strings.Builder
	t.write(&b)
	return b.String()
}

func (t *term) write(b *strings.Builder) {
	rest := t.form
	for _, arg := range t.args {
		var before string
		before, rest, _ = strings.Cut(rest, hole)
		b.WriteString(before)
		arg.write(b)
	}
	b.WriteString(rest)
}

// walk visits t and the terms inside it, outermost first.
func (t *term) walk(visit func(*term)) {
	visit(t)
	for _, arg := range t.args {
		arg.walk(visit)
	}
}

// replace gives t with the term by wherever it has old.
func (t *term) replace(old, by *term) *term {
	if t == old {
		return by
	}
	n := &term{t.form, make([]*term, len(t.args)), t.sort}
	same := true
	for i, arg := range t.args {
		n.args[i] = arg.replace(old, by)
		same = same && n.args[i] == arg
	}
	if same {
		return t
	}
	return n
}

// as gives t the sort of the place that it is put in.
func (t *term) as(s sort) *term { return &term{t.form, t.args, s} }

func isHalf(t ir.Type) bool { return t.IsFloat() && t.Bits == 16 }

// goType is the name of t in Go.
func goType(t ir.Type) string {
	switch t {
	case ir.Float16:
		return "lux.Float16"
	case ir.BFloat16:
		return "lux.BFloat16"
	}
	return t.String()
}

// goValue writes a value, as package ir holds it, in Go.
func goValue(t ir.Type, bits uint64) string {
	if !t.IsFloat() {
		return t.Format(bits)
	}
	switch f := t.FloatOf(bits); {
	case math.IsNaN(f):
		return fmt.Sprintf("fuzz.NaN[%v]()", t)
	case math.IsInf(f, 0):
		return fmt.Sprintf("fuzz.Inf[%v](%d)", t, int(math.Copysign(1, f)))
	}
	return t.Format(bits)
}

// constant is the expression with the given value.
func constant(s sort, bits uint64) *term {
	switch {
	case isHalf(s.typ):
		return newTerm(s, fmt.Sprintf("lux.Nearest[%s](%s)", goType(s.typ), goValue(ir.Float64, ir.Float64.FloatBits(s.typ.FloatOf(bits)))))
	case s.typ == ir.Float32:
		return newTerm(s, fmt.Sprintf("lux.F(%s)", goValue(s.typ, bits)))
	case s.typ == ir.Int32:
		return newTerm(s, fmt.Sprintf("lux.I(%s)", goValue(s.typ, bits)))
	}
	return newTerm(s, fmt.Sprintf("lux.K[%v](%s)", s.typ, goValue(s.typ, bits)))
}

// wholeBits is how package ir holds n as a value of type t.
func wholeBits(t ir.Type, n int) uint64 {
	if t.IsFloat() {
		return t.FloatBits(float64(n))
	}
	return t.Wrap(uint64(n))
}
