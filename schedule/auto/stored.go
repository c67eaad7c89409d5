package auto

import (
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/simplify"
	"github.com/lux/lux/schedule"
)

const (
	// cheapWork is the most operations that are repeated to save storing a value.
	cheapWork = 24
	// shortSum is the most terms of a reduction that is never stored merely to share it.
	shortSum = 4
	// longSum is the number of loop iterations for one point past which reductions
	// get kernels of their own, which can then be split to fit a device's loop cap.
	// It leaves room for a vector's tail, which repeats the loops for each lane.
	longSum = 1 << 12
)

// A chooser decides which of the units that a schedule would inline are stored.
type chooser struct {
	g          *ir.Graph
	s          *schedule.Schedule
	simplifier *simplify.Simplifier
	// free marks the units that may still go either way.
	free, stored map[*ir.Unit]bool
	// work and trips are the operations and loop iterations of computing one value where it is read.
	work, trips map[*ir.Func]int64
}

// stored picks the units that s would inline, but that are better computed once.
func stored(g *ir.Graph, s *schedule.Schedule, forSpeed bool, storageBuffers int) []*ir.Unit {
	c := chooser{g, s, simplify.New(), freeUnits(g, s), map[*ir.Unit]bool{}, map[*ir.Func]int64{}, map[*ir.Func]int64{}}
	reads, sparse := readCounts(g, c.simplifier)
	for _, u := range g.Units {
		for _, stage := range u.Stages {
			c.shorten(stage)
		}
		if !s.Inlines(g, u) {
			continue
		}
		last, f := u.Stages[len(u.Stages)-1], u.Funcs[0]
		work := min(operations(last, c.work)*points(last, c.simplifier), longSum)
		for _, f := range u.Funcs {
			c.work[f], c.trips[f] = work, c.loopTrips(last)
		}
		repeated := work*(reads[f]-1) > cheapWork && work > cheapWork/4
		// Inlined, a short reduction is straight-line code; stored, it is a pass for each term.
		short := f.Reduction && points(last, c.simplifier) <= shortSum
		if c.free[u] && forSpeed && repeated && !sparse[f] && !short {
			c.store(u)
		}
	}
	if storageBuffers > 0 {
		c.fitBuffers(storageBuffers)
	}
	return slices.DeleteFunc(slices.Clone(g.Units), func(u *ir.Unit) bool { return !c.stored[u] })
}

// freeUnits marks the units that s inlines only for want of a directive.
func freeUnits(g *ir.Graph, s *schedule.Schedule) map[*ir.Unit]bool {
	free, pinned := map[*ir.Unit]bool{}, pinnedUnits(g, s)
	for _, u := range g.Units {
		free[u] = s.Inlines(g, u) && !pinned[u] && !s.Mentions(u)
	}
	return free
}

// pinnedUnits marks those that the user computes in some loop, and the inlined ones
// that read them, which have to stay in that loop.
func pinnedUnits(g *ir.Graph, s *schedule.Schedule) map[*ir.Unit]bool {
	pinned := map[*ir.Unit]bool{}
	for _, u := range g.Units {
		if pinned[u] = s.Nested(u); s.Inlines(g, u) {
			pinned[u] = slices.ContainsFunc(g.Producers(u.Stages[len(u.Stages)-1]), func(p *ir.Unit) bool { return pinned[p] })
		}
	}
	return pinned
}

func (c *chooser) store(u *ir.Unit) {
	c.stored[u] = true
	for _, f := range u.Funcs {
		c.work[f], c.trips[f] = 0, 0
	}
}

// shorten stores what a stage reads, the longest first, until one point of it
// loops little enough.
func (c *chooser) shorten(stage *ir.Stage) {
	producers := c.g.Producers(stage)
	slices.SortStableFunc(producers, func(a, b *ir.Unit) int { return int(c.trips[b.Funcs[0]] - c.trips[a.Funcs[0]]) })
	for _, p := range producers {
		if c.free[p] && c.trips[p.Funcs[0]] > 0 && c.inlinedTrips(stage) > longSum {
			c.store(p)
			c.free[p] = false
		}
	}
}

// inlinedTrips counts the iterations of the reductions that one point of a stage inlines.
func (c *chooser) inlinedTrips(stage *ir.Stage) (n int64) {
	for _, call := range stage.Reads() {
		n += c.trips[call.Func]
	}
	return n
}

// loopTrips is inlinedTrips for all of a stage's ranges, up to a little over longSum.
func (c *chooser) loopTrips(stage *ir.Stage) int64 {
	n := min(c.inlinedTrips(stage), longSum+1)
	for _, r := range stage.Ranges {
		n = min((n+1)*(extent(r, c.simplifier)+1), longSum+1)
	}
	return n
}

// readCounts says how often each Func is read for each point of its readers, and
// whether those reads can span far more points than they touch.
func readCounts(g *ir.Graph, s *simplify.Simplifier) (reads map[*ir.Func]int64, sparse map[*ir.Func]bool) {
	reads, sparse = map[*ir.Func]int64{}, map[*ir.Func]bool{}
	fromData := ir.ReadsMemory()
	for _, u := range g.Units {
		for _, stage := range u.Stages {
			for _, call := range ir.Find(ir.OpCall, ir.MapExprs(stage.Exprs(), s.Expr)...) {
				if stage.Sets(call.Func) {
					continue
				}
				times := int64(1)
				if u.Funcs[0].Reduction {
					times = points(stage, s)
				}
				reads[call.Func] = min(reads[call.Func]+times, longSum)
				sparse[call.Func] = sparse[call.Func] || slices.ContainsFunc(call.Args, fromData) || isDiagonal(call)
			}
		}
	}
	return reads, sparse
}

// isDiagonal reports whether a call moves along more dimensions than it has variables.
func isDiagonal(call *ir.Expr) bool {
	varies, spare := ir.Varies(), 0
	for _, v := range ir.Find(ir.OpVar, call.Args...) {
		if varies(v) {
			spare++
		}
	}
	for _, arg := range call.Args {
		if varies(arg) {
			spare--
		}
	}
	return spare < 0
}

// extent bounds the size of a range, up to a little over longSum.
func extent(r ir.Range, s *simplify.Simplifier) int64 {
	return min(max(s.Range(r.Extent).Max, 1), longSum+1)
}

// points bounds the size of a stage's ranges, up to a little over longSum.
func points(stage *ir.Stage, s *simplify.Simplifier) int64 {
	n := int64(1)
	for _, r := range stage.Ranges {
		n = min(n*extent(r, s), longSum+1)
	}
	return n
}

// operations estimates the work of one point of a stage, with what is inlined into it.
func operations(stage *ir.Stage, inlined map[*ir.Func]int64) (n int64) {
	ir.Walk(func(e *ir.Expr) {
		switch {
		case e.Op == ir.OpCall:
			n += max(inlined[e.Func], 1)
		case e.Op.IsMaths():
			n += cheapWork
		case len(e.Args) > 0 && !e.Type.IsIndex() && e.Op != ir.OpCast:
			n++
		}
	}, stage.Exprs()...)
	return n
}
