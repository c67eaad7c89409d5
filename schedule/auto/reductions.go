package auto

import (
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/bounds"
	"github.com/lux/lux/schedule"
)

const (
	// blockTerms is how many terms make one partial result. Five levels of that keep
	// a float32 sum of any length within 1e-5.
	blockTerms = 64
	// plainTerms is the longest reduction or scan that is not spread, and plainSum the longest Sum that is not cut for accuracy.
	plainTerms, plainSum = 1024, 4096
	// fewPoints is the size of a stage below which its own loops leave a machine idle.
	fewPoints = 256
	// scanBlock and scanLevels leave a serial part of at most 2¹⁴ steps in any scan.
	scanBlock, scanLevels = 256, 2
	// plenty stands for any larger count.
	plenty = 1 << 40
)

// spreadReductions rewrites the long reductions and scans of which the user has said nothing:
// for parallelism where they have few results, and for accuracy if they are float Sums.
func (p *planner) spreadReductions() error {
	for level := range scanLevels {
		rewrites, pinned := schedule.New(), pinnedUnits(p.g, p.s)
		for _, u := range p.g.Units {
			for _, s := range u.Stages {
				if len(s.Ranges) == 0 || p.s.Directs(s.Source) || p.s.Hosts(s.Source) || p.terms(s) <= plainTerms {
					continue
				}
				idle := !pinned[u] && !p.s.Nested(u) && (len(s.Vars) == 0 || p.size(p.regionsOf().Stages[s]) < fewPoints)
				if idle && p.GPU && schedule.CheckScan(s) == nil {
					rewrites.Update(schedule.GraphStage{Stage: s}).ParallelScan(schedule.Loop{Var: s.Ranges[0].Var}, schedule.NewLoop("block"), scanBlock)
				} else if level == 0 {
					p.factor(rewrites, u, s, idle)
				}
			}
		}
		if rewrites.Empty() {
			return nil
		}
		g, _, err := rewrites.Rewrite(p.g)
		if err != nil {
			return err
		}
		p.g, p.regions, p.rewrites = g, nil, append(p.rewrites, rewrites)
	}
	return nil
}

// A span is a range and a bound on its extent.
type span struct {
	v      schedule.Loop
	extent int64
}

// factor turns a fold into a tree of short ones. If spread, each level is stored, and so computed in parallel.
func (p *planner) factor(rewrites *schedule.Schedule, u *ir.Unit, s *ir.Stage, spread bool) {
	fold, f := schedule.Factorable(u, s), s.Writes[0].Func
	if fold == nil || scatters(s) {
		return
	}
	if drifts := p.terms(s) > plainSum && f.Reduction && f.Type.IsFloat() && slices.Equal(fold.Ops, []ir.Op{ir.OpAdd}); !spread && !drifts {
		return
	}
	st := rewrites.Update(schedule.GraphStage{Stage: s})
	var spans, lanes []span
	for _, r := range s.Ranges {
		spans = append(spans, span{schedule.Loop{Var: r.Var}, p.extent(r.Extent)})
	}
	// Where order does not matter, neighbouring lanes and invocations take neighbouring terms.
	if spread && fold.Ops != nil && spans[0].extent > blockTerms {
		lanes = []span{cut(st, &spans[0], blockTerms)}
		p.lanes[lanes[0].v.Var] = true
	}
	for termsIn(lanes)*termsIn(spans) > blockTerms {
		// A core folds whole vectors for as long as there are several.
		if spans = foldBlock(st, spans); p.GPU || termsIn(spans) < 4 {
			spans, lanes = slices.Concat(lanes, spans), nil
		}
		var kept []schedule.Var
		for _, r := range slices.Concat(lanes, spans) {
			kept = append(kept, r.v)
		}
		if partial := st.RFactor(kept...); spread {
			p.s.Func(partial).ComputeRoot().ReorderStorage(append(kept, loopsOf(s.Vars)...)...)
		}
	}
	if spread && !p.s.Mentions(u) {
		p.s.Func(schedule.GraphStage{Stage: u.Stages[0]}).ComputeRoot()
	}
}

func loopsOf(vars []*ir.Var) (loops []schedule.Var) {
	for _, v := range vars {
		loops = append(loops, schedule.Loop{Var: v})
	}
	return loops
}

// cut splits a range, and gives the inner part.
func cut(st *schedule.Stage, r *span, n int64) span {
	inner := schedule.NewLoop(r.v.Var.Name + "i")
	st.Split(r.v, r.v, inner, int(n))
	r.extent = (r.extent + n - 1) / n
	return span{inner, n}
}

// foldBlock takes about blockTerms points off the innermost ranges, and gives those that are left.
func foldBlock(st *schedule.Stage, spans []span) []span {
	room := int64(blockTerms)
	for len(spans) > 0 && spans[0].extent <= room {
		room, spans = room/spans[0].extent, spans[1:]
	}
	if len(spans) > 0 && room > 1 {
		cut(st, &spans[0], room)
	}
	return spans
}

func termsIn(spans []span) int64 {
	n := int64(1)
	for _, r := range spans {
		n = times(n, r.extent)
	}
	return n
}

func times(a, b int64) int64 { return int64(min(float64(a)*float64(b), plenty)) }

// scatters reports whether the cells that s writes depend on more than its Vars.
func scatters(s *ir.Stage) bool {
	return slices.ContainsFunc(s.Writes, func(w ir.Write) bool {
		return slices.ContainsFunc(w.Args, func(e *ir.Expr) bool { return !slices.Contains(s.Vars, ir.BareVar(e)) && ir.Varies()(e) })
	})
}

func (p *planner) extent(e *ir.Expr) int64 {
	return min(max(p.simplifier.Range(e).Max, 1), ir.MaxCoordinate)
}

// terms bounds the number of points in s's ranges.
func (p *planner) terms(s *ir.Stage) int64 {
	var box ir.Box
	for _, r := range s.Ranges {
		box = append(box, ir.Sized(r.Min, r.Extent))
	}
	return p.size(box)
}

func (p *planner) size(box ir.Box) int64 {
	n := int64(1)
	for _, span := range box {
		n = times(n, p.extent(span.Extent()))
	}
	return n
}

func (p *planner) regionsOf() *bounds.Regions {
	if p.regions == nil {
		// Lowering reports what has no bounds.
		p.analysis = bounds.Analyze(p.simplifier, p.g)
		p.regions, _ = p.analysis.Infer(p.g, func(f *ir.Func) ir.Box { return f.Extents().Map(p.shapes.Expr) })
	}
	return p.regions
}
