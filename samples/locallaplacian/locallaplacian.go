// Package locallaplacian adjusts the detail and tone of a colour image with the
// fast local Laplacian filter.
package locallaplacian

import (
	"fmt"

	"github.com/lux/lux"
	"github.com/lux/lux/samples/internal/common"
)

const (
	layers = 8
	// steps is how finely brightness is resolved between two levels.
	steps = 256
	// floor keeps the ratio of two brightnesses finite.
	floor = 0.01
)

type (
	expr  = lux.Expr[float32]
	coord = lux.Value[int32]
	plane = *lux.Func[float32]
	// An image gives a value for each x and y.
	image func(x, y coord) expr
)

// Pipeline is the algorithm with its schedules.
type Pipeline struct {
	lux.Program
	In *lux.Input[uint16]
	// Levels is the number of brightnesses for which the image is processed.
	Levels lux.Param[int32]
	// Alpha scales the detail that is added, and Beta the contrast of edges.
	Alpha, Beta lux.Param[float32]
	Out         *lux.Func[uint16]

	x, y, c, k, i lux.Var
	step          *lux.Func[int32]
	remap         plane
	// The pyramids, finest layer first. Those of processed have a level k before x and y.
	processed, gray, result [layers]plane
	// processedRows holds each layer but the first, when it has been halved along y only.
	processedRows [layers]plane
}

// down halves the dimension along which f runs.
func down(v lux.Var, f func(coord) expr) expr {
	tap := func(i int32) expr { return f(v.MulK(2).AddK(i)) }
	return tap(-1).Add(tap(2), tap(0).Add(tap(1)).MulK(3)).DivK(8)
}

// up doubles both dimensions of f.
func (p *Pipeline) up(f image) expr {
	along := func(v lux.Var, f func(coord) expr) expr {
		return lux.Lerp(f(v.AddK(1).DivK(2)), f(v.SubK(1).DivK(2)), lux.Cast[float32](v.ModK(2).MulK(2).AddK(1)).DivK(4))
	}
	return along(p.y, func(y coord) expr { return along(p.x, func(x coord) expr { return f(x, y) }) })
}

// halve defines the layer after f, which has the given coordinates before x and y.
func (p *Pipeline) halve(name string, f plane, before ...lux.Var) (rows, layer plane) {
	at := func(f plane, x, y coord) expr {
		var coords []coord
		for _, v := range before {
			coords = append(coords, v)
		}
		return f.At(append(coords, x, y)...)
	}
	vars := append(lux.Vars(before), p.x, p.y)
	rows = lux.Define(name+"_rows", vars, down(p.y, func(y coord) expr { return at(f, p.x, y) }))
	return rows, lux.Define(name, vars, down(p.x, func(x coord) expr { return at(rows, x, p.y) }))
}

// New builds the pipeline.
func New() *Pipeline {
	x, y, c, k, i := lux.NewVar("x"), lux.NewVar("y"), lux.NewVar("c"), lux.NewVar("k"), lux.NewVar("i")
	p := &Pipeline{
		In: lux.NewInput[uint16]("in", 3), Levels: lux.NewParam[int32]("levels", 8).Within(2, 32),
		Alpha: lux.NewParam[float32]("alpha", 1.0/7).Within(-100, 100), Beta: lux.NewParam[float32]("beta", 1).Within(-100, 100),
		x: x, y: y, c: c, k: k, i: i,
	}
	p.In.Buffer().RequireExtent(2, lux.I(3))
	unit := lux.Define("unit", lux.Vars{x, y, c}, lux.ToUnit(lux.RepeatEdge(p.In).At(x, y, c)))
	p.gray[0] = lux.Define("gray0", lux.Vars{x, y}, common.Luma(unit, x, y))
	g, top := p.gray[0].At(x, y), lux.Cast[float32](p.Levels.SubK(1))

	f := lux.Cast[float32](i.Sub(k.MulK(steps))).DivK(steps)
	p.remap = lux.Define("remap", lux.Vars{k, i}, p.Alpha.Mul(f, lux.Exp(f.Mul(f).DivK(-2))))
	p.step = lux.Define("step", lux.Vars{x, y}, lux.Clamp(lux.Cast[int32](g.Mul(top).MulK(steps)), lux.I(0), p.Levels.SubK(1).MulK(steps)))
	level := lux.Cast[float32](k).Div(top)
	p.processed[0] = lux.Define("processed0", lux.Vars{k, x, y}, p.Beta.Mul(g.Sub(level)).Add(level, p.remap.At(k, p.step.At(x, y))))
	for j := 1; j < layers; j++ {
		p.processedRows[j], p.processed[j] = p.halve(fmt.Sprint("processed", j), p.processed[j-1], k)
		_, p.gray[j] = p.halve(fmt.Sprint("gray", j), p.gray[j-1])
	}
	for j := layers - 1; j >= 0; j-- {
		p.result[j] = p.collapse(j, top)
	}
	ratio := p.result[0].At(x, y).AddK(floor).Div(g.AddK(floor))
	p.Out = lux.Define("out", lux.Vars{x, y, c}, lux.Cast[uint16](lux.Cast[float32](p.In.At(x, y, c)).Mul(ratio))).SizedLike(p.In)
	p.Program = lux.Program{Outputs: []lux.Output{p.Out}, GPU: p.gpu, CPU: p.cpu}
	return p
}

// collapse defines layer j of the result: the coarser layer, plus the detail of the
// two levels that are nearest to the brightness there.
func (p *Pipeline) collapse(j int, top expr) plane {
	x, y, coarser := p.x, p.y, j+1 < layers
	detail := func(k coord) expr {
		d := p.processed[j].At(k, x, y)
		if coarser {
			d = d.Sub(p.up(func(x, y coord) expr { return p.processed[j+1].At(k, x, y) }))
		}
		return d
	}
	s := p.gray[j].At(x, y).Mul(top)
	n := lux.Clamp(lux.Cast[int32](s), lux.I(0), p.Levels.SubK(2))
	value := lux.Lerp(detail(n), detail(n.AddK(1)), s.Sub(lux.Cast[float32](n)))
	if coarser {
		value = value.Add(p.up(func(x, y coord) expr { return p.result[j+1].At(x, y) }))
	}
	return lux.Define(fmt.Sprint("result", j), lux.Vars{x, y}, value)
}
