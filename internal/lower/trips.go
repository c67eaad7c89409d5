package lower

import (
	"math"
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/bounds"
	"github.com/lux/lux/ir/simplify"
)

// addSpans lets the executor cut a kernel's outer loops into several dispatches,
// if the device or its watchdog would stop an invocation before they end.
func addSpans(l *lowering, launch *ir.Launch) {
	k := launch.Kernel
	local := append(slices.Clone(k.Blocks), k.Thread)
	var cut func(ir.Stmt) ir.Stmt
	cut = func(s ir.Stmt) ir.Stmt {
		loop, isLoop := s.(*ir.For)
		if _, isGuard := s.(*ir.If); !isGuard && !isLoop || !l.mayBeTooLong(s, local) {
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
	k.Body = cut(k.Body)
}

func (l *lowering) mayBeTooLong(s ir.Stmt, local []*ir.Var) bool {
	// Later passes may make copies of a loop, all of which count.
	trips, work := l.Device.MaxLoopTrips/4, l.Device.MaxSerialWork
	return trips > 0 && l.s.Range(l.trips(s, local)).Max > trips || work > 0 && l.s.Range(l.work(s, local)).Max > work
}

// maxSpans keeps a dispatch's bounds within the push constants that every device has.
const maxSpans = 8

// countTrips lets the executor see how long an invocation runs.
func countTrips(l *lowering, launch *ir.Launch) {
	k, limit := launch.Kernel, l.Device.MaxLoopTrips
	local := append(slices.Clone(k.Blocks), k.Thread)
	if launch.Work = l.work(k.Body, local); limit == 0 {
		return
	}
	if trips := l.trips(k.Body, local); l.s.Range(trips).Max >= limit {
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

// trips bounds the loop iterations in s.
func (l *lowering) trips(s ir.Stmt, local []*ir.Var) *ir.Expr {
	return l.total(s, local, func(s ir.Stmt) int64 {
		if l.retries(s) {
			return exchangeTrips
		}
		return 0
	})
}

// work is about how many operations s takes. A value that statements share counts once.
func (l *lowering) work(s ir.Stmt, local []*ir.Var) *ir.Expr {
	var sum int64
	counter := ir.BottomUp(func(e *ir.Expr) *ir.Expr {
		sum += operations(e)
		return e
	})
	return l.total(s, local, func(s ir.Stmt) int64 {
		if sum = 0; l.retries(s) {
			sum = exchangeTrips * accessWork
		} else if _, writes := s.(*ir.Store); writes {
			sum = accessWork
		}
		ir.MapExprs(ir.OwnExprs(s), counter.Expr)
		return sum
	})
}

const accessWork = 8

func operations(e *ir.Expr) int64 {
	switch {
	case len(e.Args) == 0:
		return 0
	case e.Op.IsMaths():
		return 32
	case e.Op == ir.OpLoad, e.Op == ir.OpDiv, e.Op == ir.OpMod, e.Op == ir.OpSqrt:
		return accessWork
	}
	return 1
}

// total bounds, up to the greatest int32 and whatever the values of the local variables, the loop iterations
// in s plus the weights of the statements that it runs. Both sides of a branch count, as some devices run both.
func (l *lowering) total(s ir.Stmt, local []*ir.Var, weight func(ir.Stmt) int64) *ir.Expr {
	sum := ir.Coord(weight(s))
	loop, isLoop := s.(*ir.For)
	inner := local
	if isLoop {
		inner = append(slices.Clone(local), loop.Var)
	}
	ir.MapChildren(s, func(c ir.Stmt) ir.Stmt {
		sum = sum.Add(l.total(c, inner, weight))
		return c
	})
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
