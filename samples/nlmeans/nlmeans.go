// Package nlmeans removes noise by non-local means: each pixel becomes a mean of
// those around it, weighted by how alike their surroundings are.
package nlmeans

import (
	"github.com/lux/lux"
)

// maxSide bounds the windows, and so the storage that a tile needs.
const maxSide = 21

// Pipeline is the algorithm with its schedules.
type Pipeline struct {
	lux.Program
	In *lux.Input[float32]
	// Patch and Search are the sides of the window that is compared and of the one that is searched. Both are odd.
	Patch, Search lux.Param[int32]
	Sigma         lux.Param[float32]
	Out           *lux.Func[float32]

	x, y, c, dx, dy lux.Var
	// across and down run over the search window.
	across, down                   lux.RVar
	edge, distance, columns, total *lux.Func[float32]
	gather                         *lux.Step
}

func centred(name string, side lux.Param[int32]) lux.RVar {
	return lux.Range(name, side.DivK(2).Neg(), side)
}

// New builds the pipeline.
func New() *Pipeline {
	x, y, c, dx, dy := lux.NewVar("x"), lux.NewVar("y"), lux.NewVar("c"), lux.NewVar("dx"), lux.NewVar("dy")
	p := &Pipeline{
		In:    lux.NewInput[float32]("in", 3),
		Patch: lux.NewParam[int32]("patch", 7).Within(1, maxSide), Search: lux.NewParam[int32]("search", 7).Within(1, maxSide),
		Sigma: lux.NewParam[float32]("sigma", 0.12).Within(1e-6, 1e6),
		x:     x, y: y, c: c, dx: dx, dy: dy,
	}
	p.In.Buffer().RequireExtent(2, lux.I(3)).
		Require(p.Patch.Mul(p.Search).ModK(2).EqK(1), "patch and search must be odd", p.Patch, p.Search)
	p.edge = lux.RepeatEdge(p.In)
	offsets := lux.Vars{x, y, dx, dy}
	squared := func(c int32) lux.Expr[float32] {
		d := p.edge.At(x, y, lux.I(c)).Sub(p.edge.At(x.Add(dx), y.Add(dy), lux.I(c)))
		return d.Mul(d)
	}
	p.distance = lux.Define("distance", offsets, squared(0).Add(squared(1), squared(2)))
	// A patch is summed down its columns, and then across.
	i, j := centred("i", p.Patch), centred("j", p.Patch)
	p.columns = lux.Define("columns", offsets, lux.Sum(p.distance.At(x, y.Add(j), dx, dy), j))
	width := p.Sigma.Mul(lux.Cast[float32](p.Patch))
	// The error of FastExp mostly cancels, as the weights are divided by their sum.
	weight := lux.Define("weight", offsets, lux.FastExp(lux.Sum(p.columns.At(x.Add(i), y, dx, dy), i).Div(width.Mul(width).Neg())))

	// A fourth channel, of ones, sums the weights themselves.
	p.across, p.down = centred("across", p.Search), centred("down", p.Search)
	var writes []lux.Write
	p.total = lux.Define("total", lux.Vars{x, y, c}, lux.F(0))
	w := weight.At(x, y, p.across, p.down)
	for c := range int32(3) {
		writes = append(writes, p.total.Cell(x, y, lux.I(c)).Add(w.Mul(p.edge.At(x.Add(p.across), y.Add(p.down), lux.I(c)))))
	}
	p.gather = lux.Update("gather", lux.Over{p.across, p.down}, append(writes, p.total.Cell(x, y, lux.I(3)).Add(w))...)
	p.Out = lux.Define("out", lux.Vars{x, y, c}, lux.ClampK(p.total.At(x, y, c).Div(p.total.At(x, y, lux.I(3))), 0, 1)).SizedLike(p.In)
	p.Program = lux.Program{Outputs: []lux.Output{p.Out}, GPU: p.gpu, CPU: p.cpu}
	return p
}
