package bench

import (
	"cmp"

	"github.com/lux/lux"
	"github.com/lux/lux/cli/device"
	"github.com/lux/lux/schedule"
)

const (
	bandwidthProbe  = "bandwidth"
	arithmeticProbe = "arithmetic"
	latencyProbe    = "latency"
)

// The arithmetic probe's picture, and the multiply-adds of each of its points.
const chainWidth, chainHeight, chainSteps = 2048, 1536, 2048

// Probes are the jobs that measure d itself. The evaluator has none.
func Probes(d device.Device) []Job {
	if d.Kind == device.Eval {
		return nil
	}
	large, chains := Size{4096, 4096}, randomPicture(Size{chainWidth, chainHeight})
	chains.Flops, chains.Patch, chains.Tolerance = 2*chainWidth*chainHeight*chainSteps, []int{4, 4}, Tolerance{Max: 1e-4}
	jobs := []Job{
		{Subject: Subject{bandwidthProbe, copying, randomPicture(large)}, IsProbe: true},
		{Subject: Subject{arithmeticProbe, multiplying, chains}, IsProbe: true},
		{Subject: Subject{latencyProbe, func() lux.Program { return copying().Unscheduled() }, randomPicture(Size{1, 1})}, IsProbe: true},
	}
	if d.Kind == device.Vulkan {
		jobs = append(jobs,
			Job{Subject{"upload", copying, randomPicture(large)}, true, toDevice},
			Job{Subject{"download", copying, randomPicture(large)}, true, toHost})
	}
	return jobs
}

func randomPicture(size Size) Workload {
	return Workload{Size: size, Fixed: true, Input: Random(map[string][]int{"in": {size.Width, size.Height}})}
}

func copying() lux.Program {
	x, y, in := lux.NewVar("x"), lux.NewVar("y"), lux.NewInput[float32]("in", 2)
	out := lux.Define("out", lux.Vars{x, y}, in.At(x, y)).SizedLike(in)
	return lux.Program{
		Outputs: []lux.Output{out},
		CPU: func(m schedule.Machine) *schedule.Schedule {
			s := schedule.New()
			s.Func(out).Vectorize(x, m.VectorBytes).Parallel(y)
			return s
		},
		GPU: func(m schedule.Machine) *schedule.Schedule {
			s, lanes := schedule.New(), 4
			if m.Software {
				lanes = 16 // an invocation costs more than its 16 bytes
			}
			s.Func(out).Vectorize(x, lanes).GPUTile(x, y, lux.NewVar("xi"), lux.NewVar("yi"), 256, 1)
			return s
		},
	}
}

// multiplying takes each value through a chain of multiply-adds, with enough chains side by side to hide their latency.
func multiplying() lux.Program {
	x, y, in := lux.NewVar("x"), lux.NewVar("y"), lux.NewInput[float32]("in", 2)
	// As parameters, these cannot be folded.
	scale, shift := lux.NewParam[float32]("scale", 0.999), lux.NewParam[float32]("shift", 0.001)
	r := lux.Range("r", lux.I(0), lux.I(chainSteps))
	chain := lux.Define("chain", lux.Vars{x, y}, in.At(x, y))
	step := lux.Update("step", lux.Over{r}, chain.Cell(x, y).Set(chain.At(x, y).Mul(scale).Add(shift)))
	out := lux.Define("out", lux.Vars{x, y}, chain.At(x, y)).SizedLike(in)
	inTiles := func(lanes, rows int, at lux.Var) *schedule.Schedule {
		s := schedule.New()
		s.Func(out).Vectorize(x, lanes).Unroll(y, rows)
		s.Func(chain).ComputeAt(out, at).Vectorize(x, lanes).Unroll(y, rows)
		s.Update(step).Vectorize(x, lanes).Unroll(y, rows).Unroll(r, 4)
		return s
	}
	return lux.Program{
		Outputs: []lux.Output{out},
		CPU: func(m schedule.Machine) *schedule.Schedule {
			s := inTiles(m.VectorBytes/4, 12, x)
			s.Func(out).Parallel(y)
			return s
		},
		GPU: func(schedule.Machine) *schedule.Schedule {
			thread := lux.NewVar("thread")
			s := inTiles(4, 3, thread)
			s.Func(out).GPUTile(x, y, thread, lux.NewVar("yi"), 32, 4)
			return s
		},
	}
}

// A finding is what a probe measured, in the unit that people compare. Its value is 0 if the probe failed.
type finding struct {
	value float64
	unit  string
}

func (r Result) finding() finding {
	switch r.Workload {
	case latencyProbe:
		return finding{1000 * r.MS, "µs"}
	case arithmeticProbe:
		return finding{perNanosecond(r.Flops, r.ownMS()), "GFLOP/s"}
	case bandwidthProbe:
		return finding{r.bandwidth(), "GB/s"}
	}
	return finding{perNanosecond(float64(r.Bytes), r.MS), "GB/s"}
}

func (f finding) String() string {
	if f.value == 0 {
		return "failed"
	}
	return figure(f.value) + " " + f.unit
}

// ownMS leaves out the host's part of a run, where a device has a clock.
func (r Result) ownMS() float64 { return cmp.Or(r.DeviceMS, r.MS) }
