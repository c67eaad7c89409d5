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
	return Threads(st, m, x, y, lux.NewVar("thread_x"))
}

// Threads is Workgroups with a name for the loop over invocations along x.
func Threads(st *schedule.Stage, m schedule.Machine, x, y, thread lux.Var) *schedule.Stage {
	return st.GPUTile(x, y, thread, lux.NewVar("thread_y"), ByDevice(m, 32, 8), 4)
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

// A Block is the points of a product that are summed together in registers: Width along
// Across as one vector, by Height along Down. Each step of its loop takes Depth terms.
type Block struct {
	Across, Down         lux.Var
	Terms                lux.RVar
	Width, Height, Depth int
}

// Shape gives a stage the block's vector and its copies.
func (b Block) Shape(st *schedule.Stage) *schedule.Stage {
	return st.Vectorize(b.Across, b.Width).Unroll(b.Down, b.Height)
}

// Sum computes one block of a [lux.Sum] in each iteration of out's loop at.
func (b Block) Sum(s *schedule.Schedule, sum lux.Expr[float32], out schedule.Definition, at lux.Var) {
	f, update := lux.Reduction(sum)
	b.Shape(s.Func(f).ComputeAt(out, at).ReorderStorage(b.Across, b.Down))
	b.Shape(s.Update(update).Unroll(b.Terms, b.Depth))
}

// RoundUp is the least multiple of unit that is at least n.
func RoundUp(n lux.Expr[int32], unit int) lux.Expr[int32] {
	k := int32(unit) //nolint:gosec // It is a number of lanes.
	return n.AddK(k - 1).DivK(k).MulK(k)
}
