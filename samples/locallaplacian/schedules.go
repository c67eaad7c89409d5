package locallaplacian

import (
	"github.com/lux/lux"
	"github.com/lux/lux/samples/internal/common"
	"github.com/lux/lux/schedule"
)

// Both schedules vectorize the processed pyramids across levels, which makes each lookup in remap one load.

// padLevels gives the Funcs a whole number of vectors of levels.
func (p *Pipeline) padLevels(s *schedule.Schedule, lanes int, funcs ...plane) {
	for _, f := range funcs {
		s.Func(f).Bound(p.k, lux.I(0), common.RoundUp(p.Levels.Expr, lanes)).Vectorize(p.k, lanes)
	}
}

func (p *Pipeline) gpu(m schedule.Machine) *schedule.Schedule {
	s, x, y := schedule.New(), p.x, p.y
	p.padLevels(s, 4, p.remap)
	p.padLevels(s, 4, p.processed[1:]...)
	s.Func(p.remap).GPUSplit(p.i, x, 64)
	common.Workgroups(s.Func(p.gray[0]).Vectorize(x, 8), m, x, y)
	for j := 1; j < layers; j++ {
		common.Workgroups(s.Func(p.processed[j]), m, x, y)
		common.Workgroups(s.Func(p.gray[j]), m, x, y)
		common.Workgroups(s.Func(p.result[j]), m, x, y)
	}
	common.Workgroups(s.Func(p.Out).Vectorize(x, 4).Unroll(p.c, 3), m, x, y)
	return s
}

func (p *Pipeline) cpu(m schedule.Machine) *schedule.Schedule {
	s, x, y, k, lanes := schedule.New(), p.x, p.y, p.k, m.VectorBytes/4
	p.padLevels(s, 8, p.remap)
	s.Func(p.gray[0]).Vectorize(x, lanes).Parallel(y)
	for j := 1; j < layers; j++ {
		p.padLevels(s, 8, p.processed[j], p.processedRows[j])
		s.Func(p.processed[j]).Reorder(x, k).Parallel(y)
		s.Func(p.processedRows[j]).ComputeAt(p.processed[j], y).Reorder(x, k)
		s.Func(p.gray[j]).Vectorize(x, lanes).Parallel(y)
		s.Func(p.result[j]).Vectorize(x, lanes).Parallel(y)
	}
	s.Func(p.processed[1]).Unroll(y, 2)
	s.Func(p.processedRows[1]).Unroll(y, 2)
	// The output finds its own steps, so these need not be kept.
	finest := s.Duplicate(p.processed[0]).For(p.processedRows[1])
	s.Func(s.Duplicate(p.step).For(finest)).ComputeAt(p.processed[1], y).Vectorize(x, lanes)
	s.Func(p.Out).Vectorize(x, lanes).Unroll(p.c, 3).Parallel(y)
	return s
}
