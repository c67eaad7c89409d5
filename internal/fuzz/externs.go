package fuzz

import (
	"slices"
	"strings"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
)

// Neighbour is the code of an extern stage that reads one point along x, to the side that a parameter says.
func Neighbour[T lux.Scalar](w lux.Window[T], side lux.Param[int32]) func(*lux.Call, *buffer.Buffer[T]) error {
	return func(call *lux.Call, out *buffer.Buffer[T]) error {
		return shift(out, w.In(call), int(side.In(call))%3-1)
	}
}

// Neighbours is like Neighbour, with a handle for the side and a second result that numbers the points.
func Neighbours[T lux.Scalar](w lux.Window[T], side lux.Handle[int]) func(*lux.Call, *buffer.Buffer[T], *buffer.Buffer[int32]) error {
	return func(call *lux.Call, out *buffer.Buffer[T], numbers *buffer.Buffer[int32]) error {
		if err := shift(out, w.In(call), side.In(call)); err != nil {
			return err
		}
		return numbers.FillFunc(func(at []int) int32 { return int32(at[0] + 100*at[len(at)-1]) })
	}
}

func shift[T lux.Scalar](out, src *buffer.Buffer[T], offset int) error {
	moved, err := src.Translate(0, -offset)
	if err != nil {
		return err
	}
	defer moved.Close()
	return out.CopyFrom(moved)
}

// Look reads all that lux.Inspect shows.
func Look[T lux.Scalar](_ *lux.Call, values *buffer.Buffer[T]) error {
	_, err := values.Values()
	return err
}

// externStage passes a source through Go code.
func (g *generator) externStage() {
	sources := filter(g.sources, func(src *source) bool { return src.rank > 0 })
	if len(sources) == 0 {
		return
	}
	src, name := pick(g.dice, sources), g.fresh("f")
	u := &unit{name: name, rank: src.rank, defs: []*definition{{ref: name, extern: true, loopless: true, reads: []*unit{src.unit}}}}
	src.read, g.units = true, append(g.units, u)
	g.sources = append(g.sources, &source{name: name, sort: src.sort, rank: src.rank, unit: u})
	if g.chance(30) {
		g.declare(name, text("lux.Inspect(%q, %s, fuzz.Look[%s])", name, src.name, goType(src.sort.typ)))
		return
	}
	w, vars := g.declareWindow(src), strings.Join(varNames[:src.rank], ", ")
	if g.chance(65) {
		g.declare(name, text("lux.Extern(%q, lux.Vars{%s}, fuzz.Neighbour(%s, %s), %[3]s, %[4]s)", name, vars, w, countName))
		return
	}
	handle, second := g.fresh("h"), g.fresh("f")
	g.declare(handle, text("lux.NewHandle[int](%q, 1)", handle))
	g.lines = append(g.lines, line{names: []string{name, second},
		term: text("lux.Extern2(%q, lux.Vars{%s}, fuzz.Neighbours(%s, %s), %[3]s, %[4]s)", name, vars, w, handle)})
	u.tied = true
	g.sources = slices.Insert(g.sources, 0, &source{name: second, sort: valueOf(ir.Int32), rank: src.rank, unit: u})
}

func (g *generator) declareWindow(src *source) string {
	name, spans := g.fresh("w"), []string{"lux.Around(x, 1)"}
	for d := 1; d < src.rank; d++ {
		spans = append(spans, "lux.Only("+varNames[d]+")")
	}
	g.declare(name, text("lux.Reads(%s, %s)", src.name, strings.Join(spans, ", ")))
	return name
}
