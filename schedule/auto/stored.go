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
	// longSum is the number of operations past which a reduction gets its own
	// kernel, which can then be split to fit a device's loop cap.
	longSum = 1 << 14
)

// stored picks the units that s would inline, but that are better computed once.
func stored(g *ir.Graph, s *schedule.Schedule) []*ir.Unit {
	simplifier := simplify.New()
	reads, scattered := readCounts(g, simplifier)
	work := map[*ir.Func]int64{} // of computing one value where it is read
	pinned := map[*ir.Unit]bool{}
	var list []*ir.Unit
	for _, u := range g.Units {
		last, f := u.Stages[len(u.Stages)-1], u.Funcs[0]
		// What reads a Func that the user computes in some loop has to stay in that loop.
		pinned[u] = s.Nested(u)
		if !s.Inlines(g, u) {
			continue
		}
		pinned[u] = slices.ContainsFunc(g.Producers(last), func(p *ir.Unit) bool { return pinned[p] })
		work[f] = min(operations(last, work)*points(last, simplifier), longSum+1)
		repeated := s.Empty() && work[f]*(reads[f]-1) > cheapWork && work[f] > cheapWork/4
		long := f.Reduction && work[f] > longSum
		// Coordinates from data can span far more points than are ever read.
		if (repeated && !scattered[f] || long) && !pinned[u] && !s.Mentions(u) {
			list, work[f] = append(list, u), 0
		}
	}
	return list
}

// readCounts says how often each Func is read for each point of its readers, and
// whether at coordinates that come from data.
func readCounts(g *ir.Graph, s *simplify.Simplifier) (reads map[*ir.Func]int64, scattered map[*ir.Func]bool) {
	reads, scattered = map[*ir.Func]int64{}, map[*ir.Func]bool{}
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
				scattered[call.Func] = scattered[call.Func] || slices.ContainsFunc(call.Args, fromData)
			}
		}
	}
	return reads, scattered
}

// points bounds the size of a stage's ranges, up to a little over longSum.
func points(stage *ir.Stage, s *simplify.Simplifier) int64 {
	n := int64(1)
	for _, r := range stage.Ranges {
		n = min(n*min(max(s.Range(r.Extent).Max, 1), longSum+1), longSum+1)
	}
	return n
}

// operations estimates the work of one point of a stage, with what is inlined into it.
func operations(stage *ir.Stage, inlined map[*ir.Func]int64) (n int64) {
	ir.Walk(func(e *ir.Expr) {
		switch {
		case e.Op == ir.OpCall:
			n += max(inlined[e.Func], 1)
		case e.Op == ir.OpExp, e.Op == ir.OpLog, e.Op == ir.OpPow:
			n += cheapWork
		case len(e.Args) > 0 && !e.Type.IsIndex() && e.Op != ir.OpCast:
			n++
		}
	}, stage.Exprs()...)
	return n
}
