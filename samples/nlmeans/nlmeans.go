// Package nlmeans removes noise by non-local means: each pixel becomes a mean of
// those around it, weighted by how alike their surroundings are.
package nlmeans

import (
	"github.com/lux/lux"
	"github.com/lux/lux/samples/internal/common"
	"github.com/lux/lux/schedule"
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
	across, down                           lux.RVar
	edge, distance, columns, weight, total *lux.Func[float32]
	gather                                 *lux.Step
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
	p.edge = lux.RepeatEdge(p.In)
	offsets := lux.Vars{x, y, dx, dy}
	squared := func(c int32) lux.Expr[float32] {
		d := p.edge.At(x, y, lux.I(c)).Sub(p.edge.At(x.Add(dx), y.Add(dy), lux.I(c)))
		return d.Mul(d)
	}
	p.distance = lux.Define("distance", offsets, squared(0).Add(squared(1), squared(2)))
	i, j := centred("i", p.Patch), centred("j", p.Patch)
	p.columns = lux.Define("columns", offsets, lux.Sum(p.distance.At(x, y.Add(j), dx, dy), j))
	width := p.Sigma.Mul(lux.Cast[float32](p.Patch))
	p.weight = lux.Define("weight", offsets, lux.FastExp(lux.Sum(p.columns.At(x.Add(i), y, dx, dy), i).Div(width.Mul(width).Neg())))

	// A fourth channel, of ones, sums the weights themselves.
	p.across, p.down = centred("across", p.Search), centred("down", p.Search)
	var writes []lux.Write
	p.total = lux.Define("total", lux.Vars{x, y, c}, lux.F(0))
	w := p.weight.At(x, y, p.across, p.down)
	for c := range int32(3) {
		writes = append(writes, p.total.Cell(x, y, lux.I(c)).Add(w.Mul(p.edge.At(x.Add(p.across), y.Add(p.down), lux.I(c)))))
	}
	p.gather = lux.Update("gather", lux.Over{p.across, p.down}, append(writes, p.total.Cell(x, y, lux.I(3)).Add(w))...)
	p.Out = lux.Define("out", lux.Vars{x, y, c}, lux.ClampK(p.total.At(x, y, c).Div(p.total.At(x, y, lux.I(3))), 0, 1)).SizedLike(p.In)
	p.Program = lux.Program{Outputs: []lux.Output{p.Out}, GPU: p.gpu, CPU: p.cpu}
	return p
}

// gpu passes each offset's distances through a workgroup's shared memory.
func (p *Pipeline) gpu(m schedule.Machine) *schedule.Schedule {
	if m.Software {
		return p.software(m)
	}
	const width, height = 32, 8
	s, x, y, c := schedule.New(), p.x, p.y, p.c
	xi, yi := lux.NewVar("xi"), lux.NewVar("yi")
	s.Func(p.Out).Unroll(c, 3).GPUTile(x, y, xi, yi, width, height).Reorder(xi, yi, c, x, y)
	s.Func(p.total).ComputeAt(p.Out, x).Unroll(c, 4).GPUThreads(x, y)
	s.Update(p.gather).Reorder(x, y, p.across, p.down).GPUThreads(x, y)
	for _, f := range []schedule.Definition{p.distance, p.columns} {
		s.Func(f).ComputeAt(p.gather, p.across).Tile(x, y, xi, yi, width, height).GPUThreads(xi, yi)
	}
	return s
}

// software has no quick shared memory. It stores the distances of all offsets for a
// band of the image, so that the totals can stay in registers.
func (p *Pipeline) software(m schedule.Machine) *schedule.Schedule {
	const lanes = 8
	s, x, y, c := schedule.New(), p.x, p.y, p.c
	band, thread, edge := lux.NewVar("band"), lux.NewVar("thread"), p.edge.Vars()
	common.Workgroups(s.Func(p.edge).Vectorize(edge[0], 4), m, edge[0], edge[1]).GPUBlocks(edge[2])
	s.Func(p.Out).Split(y, band, y, 64).Vectorize(x, lanes).Unroll(c, 3).Reorder(c, x, y, band)
	common.Threads(s.Func(p.Out), m, x, y, thread)
	s.Func(p.total).ComputeAt(p.Out, thread).Vectorize(x, lanes).Unroll(c, 4)
	s.Update(p.gather).Vectorize(x, lanes)
	for _, f := range []schedule.Definition{p.distance, p.columns} {
		common.Workgroups(s.Func(f).ComputeAt(p.Out, band).Vectorize(x, lanes), m, x, y).GPUBlocks(p.dx, p.dy)
	}
	return s
}

func (p *Pipeline) cpu(m schedule.Machine) *schedule.Schedule {
	s, x, y, c, lanes := schedule.New(), p.x, p.y, p.c, m.VectorBytes/4
	xi, yi := lux.NewVar("xi"), lux.NewVar("yi")
	s.Func(p.Out).Tile(x, y, xi, yi, 256, 32).Reorder(xi, yi, c, x, y).Vectorize(xi, lanes).Parallel(x, y)
	s.Func(p.edge).ComputeAt(p.Out, x).Vectorize(p.edge.Vars()[0], lanes)
	s.Func(p.total).ComputeAt(p.Out, x).Vectorize(x, lanes)
	s.Update(p.gather).Reorder(x, y, p.across, p.down).Vectorize(x, 4*lanes)
	s.Func(p.distance).ComputeAt(p.gather, p.across).Vectorize(x, lanes)
	s.Func(p.columns).ComputeAt(p.gather, y).Vectorize(x, 4*lanes)
	return s
}
