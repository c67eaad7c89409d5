package camera

import (
	"github.com/lux/lux"
	"github.com/lux/lux/samples/internal/common"
	"github.com/lux/lux/schedule"
)

func (p *Pipeline) gpu(m schedule.Machine) *schedule.Schedule {
	s, x, y := schedule.New(), p.x, p.y
	s.Func(p.curve).ComputeRoot()
	common.Workgroups(s.Func(p.Out).Vectorize(x, 4).Unroll(y, 2).Unroll(p.c, 3), m, x, y)
	for _, f := range []*lux.Func[float32]{p.clean, p.green} {
		common.Workgroups(s.Func(f).Vectorize(x, 4).Unroll(y, 4), m, x, y)
	}
	return s
}

func (p *Pipeline) cpu(m schedule.Machine) *schedule.Schedule {
	s, lanes := schedule.New(), m.VectorBytes/4
	s.Func(p.curve).ComputeRoot()
	s.Func(p.Out).Vectorize(p.x, 2*lanes).Unroll(p.c, 3)
	for _, f := range []*lux.Func[float32]{p.linear, p.clean, p.green} {
		s.Func(f).Vectorize(p.x, lanes)
	}
	common.Strips(s, p.Out, p.y, 96, p.linear, p.clean, p.green)
	return s
}
