package nlmeans

import (
	"github.com/lux/lux"
	"github.com/lux/lux/samples/internal/common"
	"github.com/lux/lux/schedule"
)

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

// cpu takes a tile through all the offsets while it is in the cache.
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
