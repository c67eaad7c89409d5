package lower

import (
	"math"
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/bounds"
	"github.com/lux/lux/ir/simplify"
)

// addSpans lets the executor cut a kernel's outer loops into several dispatches,
// if the device would stop an invocation before they end.
func addSpans(l *lowering, launch *ir.Launch) {
	k := launch.Kernel
	// Later passes may make copies of a loop, all of which count.
	budget := l.Device.MaxLoopTrips / 4
	local := append(slices.Clone(k.Blocks), k.Thread)
	var cut func(ir.Stmt) ir.Stmt
	cut = func(s ir.Stmt) ir.Stmt {
		loop, isLoop := s.(*ir.For)
		if _, isGuard := s.(*ir.If); !isGuard && !isLoop || l.s.Range(l.trips(s, local)).Max <= budget {
			return s
		}
		if !isLoop {
			return ir.MapChildren(s, cut)
		}
		varies := ir.Uses(local...)
		local = append(local, loop.Var)
		switch {
		case loop.Kind == ir.Serial && !varies(loop.Var.Min) && !varies(loop.Var.Max) && len(k.Spans) < maxSpans:
			v := addSpan(launch, loop.Var.Name, loop.Var.Span())
			local = append(local, v)
			return loop.Over(v, cut(l.substitute(loop.Body, loop.Var, v.Expr())))
		case loop.Ordered:
			// Cutting a loop inside this one would reorder the two.
			return s
		}
		return ir.MapChildren(s, cut)
	}
	if budget > 0 {
		k.Body = cut(k.Body)
	}
}

// maxSpans keeps a dispatch's bounds within the push constants that every device has.
const maxSpans = 8

// countTrips lets the executor see how long an invocation runs, if that could be too long.
func countTrips(l *lowering, launch *ir.Launch) {
	k, limit := launch.Kernel, l.Device.MaxLoopTrips
	if limit == 0 {
		return
	}
	if trips := l.trips(k.Body, append(slices.Clone(k.Blocks), k.Thread)); l.s.Range(trips).Max >= limit {
		launch.Trips = trips
	}
}

// exchangeTrips allows for every lane of a subgroup, on a few cores, wanting the same cell.
const exchangeTrips = 32

// retries reports whether s is, or will become, a loop that tries an exchange until it succeeds.
func (l *lowering) retries(s ir.Stmt) bool {
	switch s := s.(type) {
	case *ir.Exchange:
		return s.Op == ir.Plain
	case *ir.Store:
		return s.Atomic != ir.Plain && !l.isNative(s.Atomic, s.Value.Type, true)
	}
	return false
}

// trips bounds the loop iterations in s, whatever the values of the local
// variables. Both sides of a branch count, as some devices run both.
func (l *lowering) trips(s ir.Stmt, local []*ir.Var) *ir.Expr {
	sum := ir.Coord(0)
	loop, isLoop := s.(*ir.For)
	inner := local
	if isLoop {
		inner = append(slices.Clone(local), loop.Var)
	}
	ir.MapChildren(s, func(c ir.Stmt) ir.Stmt {
		sum = sum.Add(l.trips(c, inner))
		return c
	})
	if l.retries(s) {
		sum = sum.AddK(exchangeTrips)
	}
	if isLoop && loop.Kind == ir.Vectorized {
		return l.s.Expr(sum.MulK(int64(l.fixedExtent(loop))))
	}
	if !isLoop {
		return l.s.Expr(sum)
	}
	most := ir.Coord(math.MaxInt32)
	extent := l.s.Expr(loop.Var.Span().Extent())
	count := bounds.Over(l.s, local...).Of(extent).Max
	if limit := l.s.Range(extent).Max; limit < simplify.Infinity {
		count = bounds.Intersect(ir.Interval{Max: count}, ir.Interval{Max: ir.Coord(limit)}).Max
	}
	if count == nil {
		count = most
	}
	// The test that ends a loop is one more pass through its body.
	return l.s.Expr(count.Clamp(ir.Coord(0), most).AddK(1).Mul(sum.AddK(1).Min(most)).Min(most))
}
