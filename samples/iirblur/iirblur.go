// Package iirblur blurs a colour image with a recursive filter, whose cost does not
// depend on how far it reaches.
package iirblur

import (
	"github.com/lux/lux"
	"github.com/lux/lux/samples/internal/common"
	"github.com/lux/lux/schedule"
)

// Pipeline is the algorithm with its schedules.
type Pipeline struct {
	lux.Program
	In *lux.Input[float32]
	// Alpha is the weight of each new value. The smaller it is, the wider the blur.
	Alpha lux.Param[float32]
	Out   *lux.Func[float32]

	x, y, c               lux.Var
	down, up, right, left pass
}

// A pass runs the filter once, in one direction. It has a Func of its own, as a GPU
// then moves half as much memory as it would to copy the image and filter that in place.
type pass struct {
	*lux.Func[float32]
	scan  *lux.Step
	along lux.RVar
}

// filter runs along one dimension of src, forwards for a step of 1 and backwards for -1.
func (p *Pipeline) filter(name string, src lux.Source[float32], dim int, step int32) pass {
	lo, hi := p.In.Min(dim), p.In.Min(dim).Add(p.In.Extent(dim)).SubK(1)
	r, first := lux.Range("r", lo, p.In.Extent(dim)), lo
	if step < 0 {
		r, first = r.Reversed(), hi
	}
	at := func(i lux.Value[int32]) []lux.Value[int32] {
		coords := []lux.Value[int32]{p.x, p.y, p.c}
		coords[dim] = i
		return coords
	}
	v := lux.Undefined[float32](name, lux.Vars{p.x, p.y, p.c}).SizedLike(p.In)
	value, previous := src.At(at(r)...), v.At(at(lux.Clamp(r.SubK(step), lo, hi))...)
	mixed := lux.F(1).Sub(p.Alpha).Mul(previous).Add(p.Alpha.Mul(value))
	return pass{v, lux.Update(name, lux.Over{r}, v.Cell(at(r)...).Set(lux.Select(r.Eq(first), value, mixed))), r}
}

// New builds the pipeline.
func New() *Pipeline {
	p := &Pipeline{
		In: lux.NewInput[float32]("in", 3), Alpha: lux.NewParam[float32]("alpha", 0.1).Within(0, 1),
		x: lux.NewVar("x"), y: lux.NewVar("y"), c: lux.NewVar("c"),
	}
	p.down = p.filter("down", p.In, 1, 1)
	p.up = p.filter("up", p.down, 1, -1)
	p.right = p.filter("right", p.up, 0, 1)
	p.left = p.filter("out", p.right, 0, -1)
	p.Out = p.left.Func
	p.Program = lux.Program{Outputs: []lux.Output{p.Out}, GPU: p.gpu, CPU: p.cpu}
	return p
}

func (p *Pipeline) gpu(m schedule.Machine) *schedule.Schedule {
	s, thread := schedule.New(), lux.NewVar("thread")
	for _, pass := range []pass{p.down, p.up} {
		// Hardware needs all the invocations that there can be, each with several loads in flight.
		s.Update(pass.scan).Vectorize(p.x, common.ByDevice(m, 1, 4)).Unroll(pass.along, common.ByDevice(m, 8, 1)).GPUSplit(p.x, thread, 32).GPUBlocks(p.c)
	}
	for _, pass := range []pass{p.right, p.left} {
		s.Update(pass.scan).Unroll(pass.along, 8).GPUSplit(p.y, thread, 32).GPUBlocks(p.c)
	}
	return s
}

// cpu takes a channel at a time, which stays in the cache. Each lane of the row passes has a row.
func (p *Pipeline) cpu(m schedule.Machine) *schedule.Schedule {
	s, x, y, lanes := schedule.New(), p.x, p.y, m.VectorBytes/4
	strip := lux.NewVar("strip")
	s.Func(p.up).ComputeAt(p.left.scan, p.c)
	s.Update(p.up.scan).Split(x, strip, x, 384).Parallel(strip)
	s.Func(p.down).ComputeAt(p.up.scan, strip)
	for _, pass := range []pass{p.down, p.up} {
		s.Update(pass.scan).Reorder(x, pass.along).Vectorize(x, lanes)
	}
	s.Update(p.down.scan).Prefetch(p.In, p.down.along, 4)
	s.Func(p.right).ComputeAt(p.left.scan, y).ReorderStorage(y, x)
	for _, pass := range []pass{p.right, p.left} {
		s.Update(pass.scan).Vectorize(y, lanes).Unroll(pass.along, 4)
	}
	s.Update(p.left.scan).Parallel(y)
	return s
}
