package auto

import (
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/simplify"
	"github.com/lux/lux/schedule"
)

// maxPlainSum is the most terms that a float32 Sum adds one by one in loops of the
// user's. Much further on, its total would be too large to notice them.
const maxPlainSum = 1 << 16

// directedSums gives, for each float32 Sum that s keeps in serial loops and that may be
// too long for that, the condition on a run that it is.
func directedSums(g *ir.Graph, s *schedule.Schedule) (units []*ir.Unit, long []*ir.Expr) {
	simplifier := simplify.New()
	for _, u := range g.Units {
		f, update := u.Funcs[0], u.Stages[len(u.Stages)-1]
		if !f.Reduction || f.Type != ir.Float32 || !s.Directs(update.Source) && !s.Hosts(update.Source) || s.IsAtomic(update.Source) {
			continue
		}
		terms := ir.Coord(1)
		for _, r := range update.Ranges {
			terms = terms.Mul(r.Extent.Max(ir.Coord(0))).Min(ir.Coord(maxPlainSum + 1))
		}
		cond := simplifier.Expr(ir.Coord(maxPlainSum).Lt(terms))
		if fold, err := schedule.FoldOf(update); err == nil && slices.Equal(fold.Ops, []ir.Op{ir.OpAdd}) && !cond.IsInt(0) {
			units, long = append(units, u), append(long, cond)
		}
	}
	return units, long
}

// NeedsCompensation gives the condition on a run under which Target.Compensate must be set.
func NeedsCompensation(g *ir.Graph, given *schedule.Schedule, known map[*ir.Var]*ir.Expr) *ir.Expr {
	g, _ = g.Specialize(known)
	g, s, err := given.Rewrite(g)
	cond := ir.False
	if err == nil {
		_, long := directedSums(g, s)
		for _, c := range long {
			cond = cond.Or(c)
		}
	}
	return simplify.New().Expr(cond)
}

// compensate gives those Sums a second Func, in the same loops, that carries what rounding lost (Kahan's method).
func compensate(g *ir.Graph, s *schedule.Schedule) *ir.Graph {
	g = g.Map(func(s *ir.Stage) *ir.Stage { return s.Map(func(e *ir.Expr) *ir.Expr { return e }) })
	units, _ := directedSums(g, s)
	for _, u := range units {
		first, update := u.Stages[0], u.Stages[1]
		fold, _ := schedule.FoldOf(update)
		sum := update.Writes[0]
		lost := ir.Write{Func: ir.NewFunc(sum.Func.Name+".lost", ir.Float32, sum.Func.Rank(), sum.Func.Pos), Args: sum.Args}
		lost.Func.Stages, lost.Func.Reduction = sum.Func.Stages, true
		strict := func(e *ir.Expr) *ir.Expr { return ir.New(ir.OpStrict, e) }
		term := strict(fold.Terms[0].Sub(lost.Cell()))
		sum.Value = strict(sum.Cell().Add(term))
		excess := strict(strict(sum.Value.Sub(sum.Cell())).Sub(term))
		lost.Value = ir.New(ir.OpAbs, sum.Value).Lt(ir.Greatest(ir.Float32)).Select(excess, excess.K(0))
		first.Writes = append(first.Writes, ir.Write{Func: lost.Func, Args: first.Writes[0].Args, Value: excess.K(0)})
		update.Writes, u.Funcs = []ir.Write{sum, lost}, append(slices.Clone(u.Funcs), lost.Func)
	}
	return g.With(g.Units)
}
