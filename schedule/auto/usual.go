package auto

import (
	"cmp"
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/simplify"
)

// A second compile pays for a picture of minUsualPoints, if it fixes a window or a table whose side is at most maxUsualSide.
const minUsualPoints, maxUsualSide = 1 << 18, 64

// Usual gives the estimates, or else the defaults, of the parameters that set the size of a window or a table.
// Code for just those values can unroll the windows and keep the tables in registers.
// It gives none unless known fixes the shapes, and one is large.
func Usual(g *ir.Graph, known map[*ir.Var]*ir.Expr) map[*ir.Var]*ir.Expr {
	if len(g.Params) == 0 || largestFixed(g, known) < minUsualPoints {
		return nil
	}
	p, env, usual := &planner{g: g, shapes: ir.Substitution(), simplifier: simplify.New()}, guess(g), map[*ir.Var]*ir.Expr{}
	ofShapes := ir.Contains(func(e *ir.Expr) bool { return e.Func != nil || e.Op == ir.OpVar && e.Var.Role != ir.Param })
	for _, extent := range p.extents() {
		if extent = p.simplifier.Expr(extent); !ofShapes(extent) && env.Int(extent) <= maxUsualSide {
			for _, e := range ir.Find(ir.OpVar, extent) {
				usual[e.Var] = cmp.Or(e.Var.Estimate, e.Var.Default)
			}
		}
	}
	return usual
}

// largestFixed is the points of the largest buffer, or 0 if any has an open size.
func largestFixed(g *ir.Graph, known map[*ir.Var]*ir.Expr) (most float64) {
	for _, f := range slices.Concat(g.Inputs, g.Outputs) {
		points := 1.0
		for _, dim := range f.Dims {
			extent := known[dim.Extent]
			if extent == nil || extent.Op != ir.OpConst {
				return 0
			}
			points *= float64(extent.Bits)
		}
		most = max(most, points)
	}
	return most
}

// extents lists those of every range, and of every Func's region.
func (p *planner) extents() (extents []*ir.Expr) {
	for _, u := range p.g.Units {
		for _, span := range p.regionsOf().Funcs[u.Funcs[0]] {
			extents = append(extents, span.Extent())
		}
		for _, stage := range u.Stages {
			for _, r := range stage.Ranges {
				extents = append(extents, r.Extent)
			}
		}
	}
	return extents
}
