package hostcodegen

import "github.com/lux/lux/ir"

// briefTrips is the most iterations, with those of the loops inside it, of a loop that is left to end by itself.
const briefTrips = 1 << 16

// polls reports whether each iteration of a loop asks if the run is cancelled. An innermost
// loop of unknown length is most likely a row, where asking would cost too much.
func polls(loop *ir.For) bool {
	n, known := trips(loop)
	return n > briefTrips || !known && len(ir.All[*ir.For](loop.Body)) > 0
}

// trips counts, up to just past briefTrips, the innermost iterations in s. A loop of unknown length counts once.
func trips(s ir.Stmt) (n int64, known bool) {
	known = true
	ir.MapChildren(s, func(c ir.Stmt) ir.Stmt {
		inner, innerKnown := trips(c)
		n, known = n+inner, known && innerKnown
		return c
	})
	loop, isLoop := s.(*ir.For)
	if !isLoop {
		return n, known
	}
	first, hasFirst := loop.Var.Min.AsInt()
	last, hasLast := loop.Var.Max.AsInt()
	if !hasFirst || !hasLast {
		return max(n, 1), false
	}
	return min(max(n, 1)*max(last-first+1, 0), briefTrips+1), known
}

// poll leaves the kernel at once if the run is cancelled, as later stages must not read what is half computed.
func (f *function) poll() {
	word := f.inst("i32", "load volatile i32, ptr %%stop, align 4")
	stop, proceed := f.name("stop"), f.name("proceed")
	f.line("br %v, label %%%s, label %%%s", f.inst("i1", "icmp eq %v, 0", word), proceed, stop)
	f.label(stop)
	f.line("ret void")
	f.label(proceed)
}
