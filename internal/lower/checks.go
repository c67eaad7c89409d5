package lower

import (
	"fmt"
	"maps"
	"math"
	"strings"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/bounds"
)

// inferRegions specializes the graph and finds what each Func must cover. It
// returns the checks that make those regions safe, which no schedule affects.
func (l *lowering) inferRegions() (ir.Stmt, error) {
	checks := l.checkConstraints()
	l.Graph, l.shapes = l.Graph.Specialize(l.Known)
	l.analysis = bounds.Analyze(l.s, l.Graph)
	var err error
	if l.regions, err = l.analysis.Infer(l.Graph, l.bufferBox); err != nil {
		return nil, err
	}
	for _, u := range l.Graph.Units {
		for _, s := range u.Stages {
			checks = append(checks, l.checkExact(s))
		}
	}
	for _, f := range l.Graph.Inputs {
		checks = append(checks, l.checkCovers(f, l.bufferBox(f), "the input"))
	}
	for _, f := range l.Graph.Tables {
		checks = append(checks, l.checkCovers(f, tableBox(f), "the table"))
	}
	for _, u := range l.Graph.Units {
		for _, f := range u.Funcs {
			checks = append(checks, l.checkExtents(f))
		}
	}
	return l.s.Stmt(ir.Seq(checks...)), nil
}

// checkConstraints refuses shapes and parameters that break what the user requires of
// them. What follows the checks may rely on those that fix a field to a constant.
func (l *lowering) checkConstraints() (checks []ir.Stmt) {
	known := map[*ir.Var]*ir.Expr{}
	maps.Copy(known, l.Known)
	for _, c := range l.Graph.Constraints {
		check := &ir.Assert{Cond: c.Value, About: c.About, Args: c.Shown, Format: literal(c.Pos.String() + ": " + c.Text)}
		if c.Field == nil {
			check.Format += strings.Replace(strings.Repeat(", %d", len(c.Shown)), ",", ":", 1)
		} else {
			want := l.s.Expr(bounds.Coordinate(c.Value))
			check.Cond, check.Args = c.Field.Expr().Eq(want), []*ir.Expr{c.Field.Expr(), want}
			check.Format = literal(c.Text) + " is %d, but " + literal(c.Pos.String()) + " requires %d"
			if want.Op != ir.OpConst {
				check.Format += literal(" (" + c.Wanted() + ")")
			} else if old := known[c.Field]; old == nil || old.Op != ir.OpConst {
				known[c.Field] = want
			}
		}
		checks = append(checks, check)
	}
	l.Known = known
	return checks
}

// bufferBox is the region of the caller's buffer for f.
func (l *lowering) bufferBox(f *ir.Func) ir.Box { return f.Extents().Map(l.shapes.Expr).Map(l.s.Expr) }

func tableBox(f *ir.Func) ir.Box { return ir.Box{ir.Sized(ir.Coord(0), ir.Coord(len(f.Table)))} }

// literal keeps a user's text from being read as part of a format.
func literal(text string) string { return strings.ReplaceAll(text, "%", "%%") }

func inRange(i ir.Interval) *ir.Expr {
	return ir.Coord(-ir.MaxCoordinate).Le(i.Min).And(i.Max.Le(ir.Coord(ir.MaxCoordinate)))
}

func (l *lowering) checkExact(s *ir.Stage) ir.Stmt {
	reach := l.regions.Reach(s)
	return &ir.Assert{Cond: inRange(reach), Args: []*ir.Expr{reach.Min, reach.Max}, Format: fmt.Sprintf(
		"%s computes coordinates from %%d to %%d, past the limit of ±%d", literal(s.Pos.String()+": "+s.Name), ir.MaxCoordinate)}
}

// checkCount refuses a loop over more points than 32 bits can number.
func checkCount(name string, points *ir.Expr) ir.Stmt {
	return &ir.Assert{Cond: points.Le(ir.Coord(math.MaxInt32)), Args: []*ir.Expr{points},
		Format: literal(name) + " has a fused or parallel loop of %d iterations, past the limit of 2³¹ − 1; leave one of its loops serial"}
}

// checkExtents refuses a region that data takes out of range.
func (l *lowering) checkExtents(f *ir.Func) ir.Stmt {
	var checks []ir.Stmt
	for d, i := range l.regions.Funcs[f] {
		checks = append(checks, &ir.Assert{Cond: inRange(i), Args: []*ir.Expr{i.Min, i.Max}, Format: fmt.Sprintf(
			"%s is needed from %%d to %%d in dimension %d, past the limit of ±%d", literal(f.Name), d, ir.MaxCoordinate)})
	}
	return ir.Seq(checks...)
}

func (l *lowering) checkCovers(f *ir.Func, have ir.Box, what string) ir.Stmt {
	need := l.regions.Funcs[f]
	if len(need) == 0 {
		return nil
	}
	covered, empty := ir.True, ir.False
	var haveEnds, needEnds []*ir.Expr
	for d, n := range need {
		covered = covered.And(have[d].Min.Le(n.Min)).And(n.Max.Le(have[d].Max))
		empty = empty.Or(n.Max.Lt(n.Min))
		haveEnds, needEnds = append(haveEnds, have[d].Min, have[d].Max), append(needEnds, n.Min, n.Max)
	}
	box := "[" + strings.Repeat(", %d..%d", len(need))[2:] + "]"
	return &ir.Assert{
		Cond: covered.Or(empty), About: f.Name, Fault: ir.Uncovered, Args: append(haveEnds, needEnds...),
		Format: what + " is too small: it covers " + box + ", but " + box + " is needed; crop the output, or add a boundary condition such as lux.RepeatEdge",
	}
}
