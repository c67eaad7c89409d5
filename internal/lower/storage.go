package lower

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/bounds"
	"github.com/lux/lux/schedule"
)

// realize wraps body in the storage of the units that are stored at site.
func (n *nester) realize(site schedule.Site, r *bounds.Regions, body ir.Stmt) ir.Stmt {
	for _, u := range slices.Backward(n.stored[site]) {
		for _, f := range u.Funcs {
			if !n.usesCallersBuffer(f) {
				body = n.storage(f, r.Funcs[f], site.IsRoot(), body)
			}
		}
	}
	return body
}

func (l *lowering) usesCallersBuffer(f *ir.Func) bool {
	return slices.ContainsFunc(l.Graph.Outputs, func(out *ir.Func) bool { return out == f || out.Copies == f && l.isSharedCopy(out) })
}

// smallExtent is the largest constant that is taken for a bound on an extent,
// rather than for the limit of a type.
const smallExtent = 1 << 16

func (n *nester) storage(f *ir.Func, box ir.Box, root bool, body ir.Stmt) ir.Stmt {
	wish := n.Schedule.Storage(f)
	s := &ir.Realize{
		Func: f, Box: slices.Clone(box), Folded: make([]bool, len(box)),
		Order: wish.Order, Align: wish.Align, Memory: memories[wish.Memory], Body: body,
	}
	if root {
		s.Memory = ir.Heap
	}
	for d, span := range box {
		// No tail is computed past a region, so the whole pipeline's is always enough.
		whole := n.regions.Funcs[f][d]
		extent := n.s.Expr(whole.Extent().Max(ir.Coord(0)))
		if most := n.s.Range(span.Extent()).Max; !root && most < min(smallExtent, n.s.Range(extent).Max) {
			extent = ir.Coord(max(most, 1))
		} else if extent = n.tileExtent(span, extent); n.s.Range(span.Min.Sub(whole.Min)).Min < 0 {
			// While a sliding loop warms up, its box starts before anything that is computed.
			s.Box[d].Min = n.s.Expr(span.Min.Max(whole.Min))
		}
		if window := n.window(f, d, n.s.Range(extent).Max); window > 0 {
			extent, s.Folded[d] = ir.Coord(window), true
		}
		s.Extents = append(s.Extents, extent)
	}
	return s
}

// tileExtent narrows an extent that is enough for span, if span's is a constant
// plus something that is the same for a whole run, such as a radius.
func (n *nester) tileExtent(span ir.Interval, enough *ir.Expr) *ir.Expr {
	moving, fixed := n.s.Separate(span.Extent(), ir.Contains(func(e *ir.Expr) bool { return e.Op == ir.OpVar && e.Var.Role == ir.Local }))
	if most := n.s.Range(moving).Max; most < smallExtent {
		return n.s.Expr(enough.Min(fixed.AddK(most).Max(ir.Coord(1))))
	}
	return enough
}

// memories gives the first guess at each kind of memory. Scratch leaves the choice to placeMemory.
var memories = map[schedule.Memory]ir.Memory{
	0: ir.Scratch, schedule.Register: ir.Private, schedule.Stack: ir.Private, schedule.Shared: ir.Shared, schedule.Heap: ir.Heap,
}

// window is the number of coordinates that f keeps of dimension d, or 0 if it keeps all.
func (n *nester) window(f *ir.Func, d int, extent int64) int64 {
	wish, least := n.Schedule.Storage(f), extent
	if w, ok := n.folds[f]; ok && w.dim == d {
		least = min(least, w.window)
	}
	window := cmp.Or(int64(wish.Fold[d]), least)
	switch {
	case window < least && least < extent:
		n.fail(wish.FoldPos, "FoldStorage of %s: its readers need a window of %d, not %d; fold it by that or more", f.Name, least, window)
	case window < least:
		n.fail(wish.FoldPos, "FoldStorage of %s: it does not slide along dimension %d, so all of that is needed; fold the dimension that its loop moves along", f.Name, d)
	case window < extent:
		return window
	}
	return 0
}

// checkBounds refuses a run that needs more of a Func than its schedule's bounds hold.
func (l *lowering) checkBounds() (checks ir.Block) {
	for _, u := range l.Graph.Units {
		for _, s := range u.Stages {
			f := s.Writes[0].Func
			for d, fixed := range s.Bounds {
				if !fixed.Bounded() {
					continue
				}
				wanted := l.regions.Wanted[f][d]
				fits := fixed.Min.Le(wanted.Min).And(wanted.Max.Le(fixed.Max))
				if slices.Contains(l.Graph.Outputs, f) {
					fits = fixed.Min.Eq(wanted.Min).And(wanted.Max.Eq(fixed.Max))
				}
				checks = append(checks, &ir.Assert{Cond: fits, Args: []*ir.Expr{fixed.Min, fixed.Max, wanted.Min, wanted.Max},
					Format: literal(fmt.Sprintf("%v: Bound of %s: %s", s.BoundPos, f.Name, s.Vars[d].Name)) +
						" is fixed to %d..%d, but this run needs %d..%d; change the bound, or the size of the output"})
			}
		}
	}
	return checks
}
