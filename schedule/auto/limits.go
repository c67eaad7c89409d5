package auto

import (
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
)

// longSum is the number of loop iterations for one point past which a GPU's reductions
// get kernels of their own, which can then be split to fit a device's loop cap.
const longSum = 1 << 13

// A chooser keeps the choice of what is stored within a device's limits.
type chooser struct {
	*planner
	// free marks the units that may still go either way.
	free, stored map[*ir.Unit]bool
	// trips is the loop iterations of computing one value where it is read.
	trips map[*ir.Func]int64
}

// newChooser stores what the schedule does, and the reductions that alone would make an invocation loop for too long.
func (p *planner) newChooser() *chooser {
	c := &chooser{p, map[*ir.Unit]bool{}, map[*ir.Unit]bool{}, map[*ir.Func]int64{}}
	pinned := pinnedUnits(p.g, p.s)
	for _, u := range p.g.Units {
		c.stored[u] = !p.s.Inlines(p.g, u)
		c.free[u] = !c.stored[u] && !pinned[u] && !p.s.Mentions(u)
		if p.GPU && c.free[u] && c.loopTrips(u.Stages[len(u.Stages)-1]) > longSum {
			c.force(u)
		}
	}
	return c
}

// fitLoops stores what would make an invocation loop for too long, if all that inlined marks were inlined.
func (c *chooser) fitLoops(inlined func(*ir.Unit) bool) {
	clear(c.trips)
	for _, u := range c.g.Units {
		for _, stage := range u.Stages {
			c.shorten(stage, inlined(u))
		}
		for _, f := range u.Funcs {
			if inlined(u) {
				c.trips[f] = c.loopTrips(u.Stages[len(u.Stages)-1])
			}
		}
	}
}

func (c *chooser) force(u *ir.Unit) {
	c.stored[u], c.free[u], c.reasons[u] = true, false, "as its loops are too long for one invocation"
	for _, f := range u.Funcs {
		c.trips[f] = 0
	}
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

// shorten stores what a stage reads, the longest first, until one point of it
// loops little enough. The ranges of one that is inlined count too.
func (c *chooser) shorten(stage *ir.Stage, inlined bool) {
	trips := c.inlinedTrips
	if inlined {
		trips = c.loopTrips
	}
	producers := c.g.Producers(stage)
	slices.SortStableFunc(producers, func(a, b *ir.Unit) int { return int(c.trips[b.Funcs[0]] - c.trips[a.Funcs[0]]) })
	for _, p := range producers {
		if (c.free[p] || !c.s.Inlines(c.g, p)) && c.trips[p.Funcs[0]] > 0 && trips(stage) > longSum {
			c.force(p)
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
		n = min((n+1)*(c.extent(r.Extent)+1), longSum+1)
	}
	return n
}
