// Package common holds the formulas and scheduling idioms that several samples share.
package common

import (
	"github.com/lux/lux"
	"github.com/lux/lux/schedule"
)

// Luma is the brightness of a colour image at x, y.
func Luma(rgb lux.Source[float32], x, y lux.Var) lux.Expr[float32] {
	channel := func(c int32) lux.Expr[float32] { return rgb.At(x, y, lux.I(c)) }
	return channel(0).MulK(0.299).Add(channel(1).MulK(0.587), channel(2).MulK(0.114))
}

// ByDevice picks the size that suits a real GPU or a software one.
func ByDevice(m schedule.Machine, hardware, software int) int {
	if m.Software {
		return software
	}
	return hardware
}

// Workgroups spreads a stage's x and y over the GPU. Hardware wants a warp's
// accesses side by side; a software device runs eight invocations as one vector,
// and narrow groups keep more of them clear of the border.
func Workgroups(st *schedule.Stage, m schedule.Machine, x, y lux.Var) *schedule.Stage {
	return st.GPUTile(x, y, lux.NewVar("thread_x"), lux.NewVar("thread_y"), ByDevice(m, 32, 8), 4)
}

// Strips computes out in parallel strips of the given number of steps along y. The producers are
// line buffers: each step down a strip computes only their new rows.
func Strips(s *schedule.Schedule, out schedule.Definition, y lux.Var, steps int, producers ...schedule.Definition) {
	strip := lux.NewVar("strip")
	s.Func(out).Split(y, strip, y, steps).Parallel(strip)
	for _, f := range producers {
		s.Func(f).StoreAt(out, strip).ComputeAt(out, y)
	}
}
