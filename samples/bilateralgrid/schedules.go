package bilateralgrid

import (
	"github.com/lux/lux"
	"github.com/lux/lux/samples/internal/common"
	"github.com/lux/lux/schedule"
)

// group is how many bins of a cell are summed together, in registers. The blur along z makes four fewer of them.
const group = 16

// vectorize gives each stage a whole number of vectors along its pairs and bins.
func (p *Pipeline) vectorize(s *schedule.Schedule, lanes int, bins lux.Expr[int32], stages ...schedule.Definition) {
	for _, f := range stages {
		s.Func(f).Bound(p.z, lux.I(0), bins).Fuse(p.c, p.z, p.z).Vectorize(p.z, lanes)
	}
}

func (p *Pipeline) gpu(m schedule.Machine) *schedule.Schedule {
	s, x, y, z, c := schedule.New(), p.x, p.y, p.z, p.c
	bins := common.RoundUp(p.top.AddK(2), group-4)
	common.Workgroups(s.Func(p.blurZ).Bound(z, lux.I(0), bins).Vectorize(z, group-4).Unroll(c, 2), m, x, y)
	s.Func(p.grid).ComputeAt(p.blurZ, z).Vectorize(z, group).Unroll(c, 2)
	s.Update(p.splat).Vectorize(z, group).Unroll(c, 2).Unroll(p.rx, 4)
	p.vectorize(s, 4, bins, p.blurX, p.blurY)
	common.Workgroups(s.Func(p.blurX), m, x, y)
	common.Workgroups(s.Func(p.blurY).Unroll(y, 2), m, x, y)
	common.Workgroups(s.Func(p.Out).Vectorize(x, 8), m, x, y)
	return s
}

func (p *Pipeline) cpu(m schedule.Machine) *schedule.Schedule {
	s, x, y, z, c, lanes := schedule.New(), p.x, p.y, p.z, p.c, m.VectorBytes/4
	bins := common.RoundUp(p.top.AddK(2), 4)
	p.vectorize(s, 8, bins, p.blurZ, p.blurX, p.blurY, p.row)
	s.Func(p.grid).Bound(z, lux.I(-2), common.RoundUp(bins.AddK(4), group)).Fuse(c, z, z).Vectorize(z, 2*group)
	s.Update(p.splat).Fuse(c, z, z).Vectorize(z, 2*group).Unroll(p.rx, cell)
	for _, f := range []schedule.Definition{p.value, p.bin} {
		s.Func(f).ComputeAt(p.blurX, y).Vectorize(x, lanes)
	}
	s.Func(p.grid).ComputeAt(p.blurX, y)
	s.Func(p.blurZ).ComputeAt(p.blurX, y)
	s.Func(p.blurX).Parallel(y)
	s.Func(p.blurY).Parallel(y)
	s.Func(p.row).ComputeAt(p.Out, y)
	s.Func(p.Out).Vectorize(x, lanes).Parallel(y)
	return s
}
