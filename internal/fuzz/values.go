package fuzz

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lux/lux/ir"
)

var (
	integerTypes = []ir.Type{ir.Uint8, ir.Int8, ir.Uint16, ir.Int16, ir.Uint32, ir.Int32, ir.Uint64, ir.Int64}
	numberTypes  = append([]ir.Type{ir.Float32, ir.Float64}, integerTypes...)
	allTypes     = append([]ir.Type{ir.Bool, ir.Float16, ir.BFloat16}, numberTypes...)
	// typeWeights favours what images are made of. The others have a weight of 2.
	typeWeights = map[ir.Type]int{ir.Uint8: 8, ir.Uint16: 5, ir.Int16: 3, ir.Int32: 6, ir.Uint32: 3, ir.Float32: 8, ir.Uint64: 1, ir.Int64: 1, ir.Float64: 1, ir.Float16: 1, ir.BFloat16: 1}
)

func typeNamed(name string) ir.Type {
	return allTypes[slices.IndexFunc(allTypes, func(t ir.Type) bool { return t.String() == name })]
}

func (d dice) pickType(types []ir.Type) ir.Type {
	return pickWeighted(d, types, func(t ir.Type) int {
		if weight, ok := typeWeights[t]; ok {
			return weight
		}
		return 2
	})
}

func (d dice) anySort() sort {
	s := valueOf(d.pickType(allTypes))
	if floats(s) && d.chance(65) {
		s.bits = d.between(inputBits+2, min(precision(s.typ)-2, 40))
	}
	return s
}

func (d dice) constantBits(s sort) uint64 {
	switch {
	case s.bits > 0:
		return wholeNumber(d.Rand, s.typ, min(s.bits, inputBits))
	case d.chance(50):
		return wholeBits(s.typ, d.among(1, 2, 2, 3, 4, 5, 7, 8, 16))
	}
	return numbers(d.Rand, s.typ)()
}

// A scope is the place in a definition for which a formula is being drawn.
type scope struct {
	*generator
	def *definition
	// point is where the sources are read near. It has a coordinate for each dimension, or nil.
	point []*term
	// own, if not nil, draws a read of the Func that is being updated.
	own func() *term
	// ranged says that a range is in scope.
	ranged bool
	drawn  []*term
}

func (sc *scope) slot(s sort, depth int) slot {
	v, w := constant(coordinateSort, 1), constant(coordinateSort, 0)
	if known := filter(sc.point, func(t *term) bool { return t != nil }); len(known) > 0 {
		v, w = pick(sc.dice, known), pick(sc.dice, known)
	}
	return slot{sc, s, depth, sc.pickType(allTypes[1:]), v, w}
}

// value draws a formula. Some come twice, which is what a simplifier looks for.
func (sc *scope) value(s sort, depth int) *term {
	if again := filter(sc.drawn, func(t *term) bool { return t.sort.fits(s) }); len(again) > 0 && sc.chance(12) {
		return pick(sc.dice, again).as(s)
	}
	var t *term
	if depth <= 0 || sc.def.size > maxFormula || len(sc.drawn) > 0 && sc.chance(25) {
		t = sc.leaf(s, depth)
	} else {
		t = sc.slot(s, depth).choose(operations)
	}
	sc.drawn = append(sc.drawn, t)
	return t
}

// maxFormula is about the most operations in one definition.
const maxFormula = 16

func (sc *scope) leaf(s sort, depth int) *term {
	switch kind := sc.IntN(100); {
	case sc.own != nil && kind < 35:
		return convert(sc.own(), s)
	case len(sc.sources) > 0 && (kind < 72 || len(sc.def.reads) == 0):
		return sc.shrunk(sc.read(sc.pickSource(), depth), s)
	case kind < 80:
		return constant(s, sc.constantBits(s))
	case kind < 87:
		return sc.parameter(s)
	case kind < 89:
		return sc.array(s)
	case kind < 92 && depth >= 0:
		return sc.table(s, depth)
	}
	return convert(sc.slot(s, 0).v.as(valueOf(ir.Int32)), s)
}

// convert makes a term of the wanted sort out of any other value.
func convert(t *term, to sort) *term {
	from, cast := t.sort, "lux.Cast["+goType(to.typ)+"](?)"
	switch {
	case from.fits(to):
		return t.as(to)
	case booleans(to) && integers(from):
		return newTerm(to, "?.AndK(2).NeK(0)", t) // a cast would nearly always be true
	case booleans(to) && floats(from):
		return newTerm(to, "?.GtK(1)", t)
	case to.bits == 0 && reals(from) && from.bits == 0 && reals(to) && to.typ.Bits <= from.typ.Bits:
		return newTerm(to, strings.Replace(cast, hole, "fuzz.Normal(?)", 1), t)
	case to.bits == 0, from.typ.IsBool(), from.bits > 0 && from.bits <= to.bits, from.typ.IsInteger() && int(from.typ.Bits) <= to.bits:
		return newTerm(to, cast, t)
	case from.typ.IsFloat():
		limit := 1 << min(to.bits, 20)
		return newTerm(to, fmt.Sprintf("lux.Round(lux.ClampK(?, %d, %d))", -limit, limit), convert(t, valueOf(to.typ)))
	}
	small := convert(t, valueOf(ir.Int8))
	if to.bits < 7 {
		return newTerm(to, strings.Replace(cast, hole, fmt.Sprintf("?.ShrK(%d)", 7-to.bits), 1), small)
	}
	return newTerm(to, cast, small)
}

// pickSource prefers what nothing reads yet, and then what is recent.
func (sc *scope) pickSource() *source {
	return pickWeighted(sc.dice, sc.sources, func(src *source) int {
		switch {
		case !src.read:
			return 12
		case slices.Contains(sc.def.reads, src.unit):
			return 4
		}
		return 1
	})
}

func (sc *scope) read(src *source, depth int) *term {
	at := make([]*term, src.rank)
	sc.note(src)
	for d := range at {
		at[d] = sc.coordinate(d, depth)
		if src.boundary && d < 2 && depth >= 0 && sc.chance(8) {
			at[d] = cmp.Or(sc.anywhere(), at[d])
		}
	}
	return src.at(at)
}

// anywhere is a coordinate that has no bounds, as in a warp, or nil if no input can give one.
func (sc *scope) anywhere() *term {
	wide := filter(sc.inputs, func(in *input) bool { return in.fit && in.sort.typ.Bits >= 32 })
	if len(wide) == 0 {
		return nil
	}
	sc.far = true
	return text("lux.Cast[int32](%s)", sc.read(pick(sc.dice, wide).source, -1))
}

func (sc *scope) note(src *source) {
	src.read, sc.def.reads = true, append(sc.def.reads, src.unit)
	sc.def.size++
}

// coordinate draws where dimension d is read. Below a depth of 0 it takes no data.
func (sc *scope) coordinate(d, depth int) *term {
	s := sc.slot(coordinateSort, 0)
	switch {
	case d < len(sc.point) && sc.point[d] != nil:
		s.v = sc.point[d]
	case d >= 2 || sc.chance(50):
		return constant(coordinateSort, uint64(sc.IntN(3)))
	default:
		sc.far = true
	}
	if d >= 2 {
		return s.choose(channels)
	}
	table := coordinates
	switch {
	case depth < 0:
		table = table[:2]
	case !sc.resamples:
		table = table[:nearCoordinates]
	}
	op := s.pickForm(table)
	sc.far = sc.far || slices.IndexFunc(table, func(o operation) bool { return o.form == op.form }) >= nearCoordinates
	return s.expand(op.form)
}

func (sc *scope) index(depth int) *term {
	return sc.slot(coordinateSort, min(depth, 0)).choose(indices)
}

// stencil is a weighted sum of neighbours, which lowering has passes for.
func (sc *scope) stencil(s sort) *term {
	if len(sc.sources) == 0 {
		return sc.leaf(s, 0)
	}
	src, tap := sc.pickSource(), s
	if s.bits > 0 {
		tap.bits = max(s.bits-5, 1)
	}
	base := make([]*term, src.rank)
	for d := range base {
		base[d] = sc.coordinate(d, -1)
	}
	var taps []*term
	size := pick(sc.dice, [][2]int{{2, 1}, {3, 1}, {3, 1}, {1, 2}, {1, 3}, {2, 2}, {3, 2}})
	for i := range size[0] * size[1] {
		at, offsets := slices.Clone(base), [2]int{i%size[0] - 1, i/size[0] - 1}
		for d := range min(src.rank, 2) {
			if size[d] > 1 && offsets[d] != 0 {
				at[d] = newTerm(coordinateSort, "?.AddK(?)", at[d], number(offsets[d]))
			}
		}
		sc.note(src)
		// The weights add up to at most 32.
		weight := (1 + (offsets[0]+1)%2) * (1 + (offsets[1]+1)%2)
		taps = append(taps, convert(src.at(at), tap))
		if weight > 1 {
			taps[i] = newTerm(s, fmt.Sprintf("?.MulK(%d)", weight), taps[i])
		}
	}
	sc.def.size += 2 * len(taps)
	return newTerm(s, "?.Add("+holes(len(taps)-1)+")", taps...)
}
