package auto

import (
	"cmp"
	"math"
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/eval"
	"github.com/lux/lux/ir/simplify"
	"github.com/lux/lux/schedule"
)

const (
	// minBlocked is the shortest window that is made of blocks. Along a row it is less for a core, whose lanes share no taps.
	minBlocked, minBlockedRow = 16, 13
	// pointsPerEntry is how much larger than a table the picture must be.
	pointsPerEntry = 8
)

// An algebraist rewrites the formulas of which the user's schedule says nothing.
type algebraist struct {
	Target
	g *ir.Graph
	s *schedule.Schedule
	// env has likely values of the parameters and the shapes, and points is the size of the largest buffer.
	env       *eval.Env
	points    float64
	broadcast map[*ir.Func]bool
}

// rearrange gives g with its formulas rewritten, and the schedules that did that.
func rearrange(g *ir.Graph, s *schedule.Schedule, t Target) (_ *ir.Graph, rewrites []*schedule.Schedule) {
	if t.Known == nil {
		return g, nil
	}
	a := &algebraist{Target: t, g: g, s: s, env: guess(g), broadcast: broadcasts(g)}
	for _, f := range slices.Concat(g.Inputs, g.Outputs) {
		points := 1.0
		for _, dim := range f.Dims {
			points *= float64(a.likely(dim.Extent.Expr()))
		}
		a.points = max(a.points, points)
	}
	for _, offer := range []func(*schedule.Stage, *ir.Stage){a.separate, a.inBlocks, a.tabulate, a.narrow} {
		offers, applied := schedule.New(), schedule.New()
		for _, u := range s.Untouched(a.g) {
			for _, stage := range u.Stages {
				offer(offers.Func(schedule.GraphStage{Stage: stage}), stage)
			}
		}
		if g := offers.TryRearranging(a.g, s, applied); !applied.Empty() {
			a.g, rewrites = g, append(rewrites, applied)
		}
	}
	return a.g, rewrites
}

// likely estimates an expression of the parameters and the shapes.
func (a *algebraist) likely(e *ir.Expr) int64 {
	return a.env.Int(ir.BottomUp(func(e *ir.Expr) *ir.Expr { return cmp.Or(a.Known[e.Var], e) }).Expr(e))
}

func (a *algebraist) separate(st *schedule.Stage, _ *ir.Stage) { st.Separate() }

func (a *algebraist) inBlocks(st *schedule.Stage, s *ir.Stage) {
	if len(s.Ranges) != 1 {
		return
	}
	n := a.likely(s.Ranges[0].Extent)
	// A GPU's tile shares the taps of a window that is written out along both its sides.
	shared := a.GPU && n <= schedule.MaxWrittenTerms && simplify.New().Expr(s.Ranges[0].Extent).Op == ir.OpConst
	least := int64(minBlocked)
	if !a.GPU && len(s.Vars) > 0 && slices.ContainsFunc(s.Reads(), func(call *ir.Expr) bool { return len(call.Args) > 0 && ir.Uses(s.Ranges[0].Var)(call.Args[0]) }) {
		least = minBlockedRow
	}
	if n >= least && n <= plainTerms && !shared {
		st.InBlocks(blockFor(n))
	}
}

// blockFor gives the size of block that leaves a window of n the fewest terms.
func blockFor(n int64) (best int) {
	fewest := int64(math.MaxInt64)
	for size := int64(2); size <= min(n/2, 32); size++ {
		if terms := size + n/size + n%size; terms < fewest {
			best, fewest = int(size), terms
		}
	}
	return best
}

func (a *algebraist) tabulate(st *schedule.Stage, _ *ir.Stage) {
	if entries := int(min(a.points/pointsPerEntry, schedule.MaxEntries)); entries > 1 {
		st.Tabulate(schedule.NewLoop("entry"), entries)
	}
}

func (a *algebraist) narrow(st *schedule.Stage, s *ir.Stage) {
	switch {
	case s.Update:
	case a.GPU:
		st.NarrowStorage()
	case !a.broadcast[s.Writes[0].Func]:
		st.Narrow()
	}
}

// broadcasts marks the Funcs of which some reduction gives one value at a time to all its lanes.
// A core can do that straight from memory only if the value is as wide as a lane.
func broadcasts(g *ir.Graph) map[*ir.Func]bool {
	marks := map[*ir.Func]bool{}
	for _, u := range g.Units {
		for _, s := range u.Stages {
			if len(s.Ranges) == 0 || len(s.Vars) == 0 {
				continue
			}
			for _, call := range s.Reads() {
				if !s.Sets(call.Func) && len(call.Args) > 0 && ir.Uses(s.Ranges[0].Var)(call.Args[0]) && !ir.Uses(s.Vars[0])(call) {
					marks[call.Func] = true
				}
			}
		}
	}
	return marks
}
