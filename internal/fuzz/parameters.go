package fuzz

import (
	"fmt"
	"math"
	"strings"

	"github.com/lux/lux/ir"
)

// A parameter is a name that each run may give a value.
type parameter struct {
	name string
	draw func(dice) string
}

// settable draws bits that ParamInfo.Parse takes.
func (d dice) settable(s sort) uint64 {
	for {
		if bits := d.constantBits(s); !s.typ.IsFloat() || !math.IsNaN(s.typ.FloatOf(bits)) {
			return bits
		}
	}
}

// values draws n values, and writes them in the given way.
func (d dice) values(s sort, n int, write func(ir.Type, uint64) string) string {
	var list []string
	for range n {
		list = append(list, write(s.typ, d.settable(s)))
	}
	return strings.Join(list, ", ")
}

// declareValues adds a parameter or a table of n values. Half floats have no Go constants, so they come from float32.
func (g *generator) declareValues(prefix, function string, s sort, n int) (name string, of sort) {
	if isHalf(s.typ) {
		s = valueOf(ir.Float32)
	}
	name = g.fresh(prefix)
	g.declare(name, text("lux.%s[%v](%q, %s)", function, s.typ, name, g.values(s, n, goValue)))
	g.params = append(g.params, parameter{name, func(d dice) string { return d.values(s, n, ir.Type.Format) }})
	return name, s
}

func (sc *scope) parameter(s sort) *term {
	name, of := sc.declareValues("p", "NewParam", s, 1)
	return convert(newTerm(of, name), s)
}

func (sc *scope) array(s sort) *term {
	name, of := sc.declareValues("a", "NewParamArray", s, 3)
	return convert(newTerm(of, name+".At(?)", sc.slot(s, 0).fill("selector")), s)
}

func (sc *scope) table(s sort, depth int) *term {
	name, of := sc.declareValues("t", "NewTable", s, tableLength)
	sc.params = sc.params[:len(sc.params)-1]
	sc.def.size += 2
	return convert(newTerm(of, name+".At(?)", sc.index(depth)), s)
}

// maxCount is the greatest value of the parameter that coordinates and ranges use.
const maxCount = 4

const countName = "count"

func (g *generator) declareCount() {
	g.declare(countName, text("lux.NewParam[int32](%q, 3).Within(0, %d)", countName, maxCount))
	g.params = append(g.params, parameter{countName, func(d dice) string { return fmt.Sprint(d.IntN(maxCount + 1)) }})
}

func (g *generator) count() *term { return newTerm(coordinateSort, countName) }

// sizedInput gives an input that has dimension d and a size of its own, or nil.
func (g *generator) sizedInput(d int) *input {
	if list := filter(g.inputs, func(in *input) bool { return !in.fit && d < in.rank }); len(list) > 0 {
		return pick(g.dice, list)
	}
	return nil
}

func (g *generator) extent(d int) *term {
	if in := g.sizedInput(d); in != nil {
		return newTerm(coordinateSort, fmt.Sprintf("%s.Extent(%d)", in.name, d))
	}
	return constant(coordinateSort, 6)
}
