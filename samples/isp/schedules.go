package isp

import (
	"slices"

	"github.com/lux/lux/samples/internal/common"
	"github.com/lux/lux/schedule"
)

// Both schedules unroll the toned image over whole 2×2 cells, which settles the
// colour of every site when the pipeline is compiled.

func (p *Pipeline) gpu(m schedule.Machine) *schedule.Schedule {
	s, x, y, c := schedule.New(), p.x, p.y, p.c
	s.Func(p.curve).ComputeRoot()
	common.Workgroups(s.Func(p.toned).Vectorize(x, common.ByDevice(m, 8, 16)).Unroll(y, 2).Unroll(c, 3), m, x, y)
	common.Workgroups(s.Func(p.Out).Vectorize(x, 16).Unroll(y, 4), m, x, y).GPUBlocks(c)
	return s
}

func (p *Pipeline) cpu(m schedule.Machine) *schedule.Schedule {
	s, x, y, c, lanes := schedule.New(), p.x, p.y, p.c, m.VectorBytes/2
	s.Func(p.curve).ComputeRoot()
	lines := []schedule.Definition{p.toned}
	for _, f := range slices.Concat([]plane{p.denoised}, p.planes, p.greens) {
		s.Func(f).Vectorize(x, lanes)
		lines = append(lines, f)
	}
	s.Func(p.toned).Unroll(x, 2).Unroll(y, 2).Unroll(c, 3).Vectorize(x, lanes)
	s.Func(p.Out).Vectorize(x, 2*lanes).Unroll(y, 2).Reorder(x, c, y)
	common.Strips(s, p.Out, y, 32, lines...)
	return s
}
