package lower

import (
	"cmp"
	"maps"
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/bounds"
	"github.com/lux/lux/schedule"
)

// An inliner builds the innermost statement of one stage.
type inliner struct {
	*lowering
	// regions are the innermost that hold all that the stage reads.
	regions *bounds.Regions
	clamped map[*ir.Stage]*ir.Stage
	calls   *ir.Rewriter
	// points counts the calls that have been written out.
	points int
}

// maxInlinedPoints stops a chain of inlined stencils, whose points multiply, from being written out for ever.
const maxInlinedPoints = 1 << 14

// provide is the statement that makes s's writes at one point.
func (l *lowering) provide(s *ir.Stage, at map[*ir.Var]ir.Interval, r *bounds.Regions) ir.Stmt {
	in := &inliner{lowering: l, regions: r, clamped: map[*ir.Stage]*ir.Stage{}}
	in.calls = ir.BottomUp(in.inline)
	bind := ir.Substitution()
	for v, point := range at {
		bind.Replace(v.Expr(), point.Min)
	}
	build, s := writes, in.clamp(s)
	if l.Schedule.Nest(s).Atomic {
		fold, _ := schedule.FoldOf(s) // the schedule has proved it
		s, build = atomicWrites(s, fold)
	}
	s = s.Map(func(e *ir.Expr) *ir.Expr { return in.expr(bind.Expr(e)) })
	if in.points > maxInlinedPoints {
		l.fail(s.Pos, "each point of %s needs over %d points of the Funcs that are inlined into it; use ComputeRoot or ComputeAt for some of them", s.Name, maxInlinedPoints)
		return ir.Seq()
	}
	return in.withReductions(s.Exprs(), func(r *ir.Rewriter) ir.Stmt { return build(s.Map(r.Expr)) })
}

// atomicWrites gives s with only the values that it combines its cells with, and
// the function that makes the writes of such a stage.
func atomicWrites(s *ir.Stage, fold *schedule.Fold) (*ir.Stage, func(*ir.Stage) ir.Stmt) {
	operands := *s
	operands.Writes = slices.Clone(s.Writes)
	for i, term := range fold.Terms {
		operands.Writes[i].Value = term
	}
	return &operands, func(s *ir.Stage) ir.Stmt {
		var body ir.Block
		for i, w := range s.Writes {
			body = append(body, &ir.Provide{Write: w, Atomic: fold.Ops[i]})
		}
		return &ir.If{Cond: cmp.Or(s.Where, ir.True), Then: body}
	}
}

// writes makes all a stage's reads before any of its writes.
func writes(s *ir.Stage) ir.Stmt {
	if s.Where != nil && slices.ContainsFunc(s.Exprs(), ir.HasReport()) {
		always := *s
		always.Where = nil
		return &ir.If{Cond: s.Where, Then: writes(&always)}
	}
	var lets []*ir.Let
	reads := ir.ReadsMemory()
	capture := func(e *ir.Expr) *ir.Expr {
		if len(s.Writes) == 1 || !reads(e) {
			return e
		}
		let := &ir.Let{Var: ir.NewVar(s.Name+".v", e.Type, ir.Local), Value: e}
		lets = append(lets, let)
		return let.Var.Expr()
	}
	var list []ir.Stmt
	for _, w := range s.Writes {
		w.Value = guarded(w, s.Where)
		list = append(list, &ir.Provide{Write: ir.Write{Func: w.Func, Args: ir.MapExprs(w.Args, capture), Value: capture(w.Value)}})
	}
	body := ir.Seq(list...)
	for _, let := range slices.Backward(lets) {
		let.Body, body = body, let
	}
	return body
}

// clamp limits the coordinates of s that come from floats to their regions.
func (in *inliner) clamp(s *ir.Stage) *ir.Stage {
	if in.clamped[s] != nil {
		return in.clamped[s]
	}
	r := ir.NewRewriter(func(r *ir.Rewriter, e *ir.Expr) *ir.Expr {
		args := slices.Clone(r.Operands(e).Args)
		for d, a := range e.Args {
			if e.Op == ir.OpCall && in.analysis.FromFloats(a) {
				args[d] = in.within(args[d], e.Func, d, s.Ranges)
			}
		}
		return e.With(args...)
	})
	clamped := s.Map(r.Expr)
	for i, w := range s.Writes {
		clamped.Writes[i].Args = r.Expr(w.Cell()).Args
	}
	in.clamped[s] = clamped
	return clamped
}

// within clamps a coordinate in dimension d of f to its region. If it adds a range to the start of
// a window, and all of the dimension is there, it clamps that start, so that the taps stay neighbours.
func (in *inliner) within(coord *ir.Expr, f *ir.Func, d int, ranges []ir.Range) *ir.Expr {
	whole, part := in.lowering.regions.Funcs[f][d], in.regions.Funcs[f][d]
	if box := in.produced[f]; f.IsInput() || box != nil && box[d] == whole {
		for _, r := range ranges {
			if step, start, ok := in.s.Affine(coord, r.Var); ok && step == 1 && !ir.Uses(r.Var)(start) && !in.mayBeNaN(start) {
				taps := ir.Sized(r.Min, r.Extent)
				return start.Clamp(whole.Min.Sub(taps.Min), whole.Max.Sub(taps.Max)).Add(r.Var.Expr())
			}
		}
	}
	return coord.Clamp(part.Min, part.Max)
}

// mayBeNaN reports whether a coordinate could be the 0 that NaN gives, and so lie far outside its region.
func (in *inliner) mayBeNaN(coord *ir.Expr) bool {
	return ir.Contains(func(e *ir.Expr) bool {
		return e.Op == ir.OpCall || e.Op == ir.OpCast && !e.Type.IsFloat() && e.Args[0].Type.IsFloat() && in.s.FloatRange(e.Args[0]).NaN
	})(coord)
}

// expr simplifies e, with the definitions of inlined Funcs in place of their calls.
func (in *inliner) expr(e *ir.Expr) *ir.Expr { return in.calls.Expr(in.s.Expr(e)) }

// inlined is the unit that a call reads, if that is computed where it is read.
func (in *inliner) inlined(call *ir.Expr) *ir.Unit {
	if u := in.Graph.Unit(call.Func); u != nil && in.Schedule.Place(u).Inline {
		return u
	}
	return nil
}

func (in *inliner) inline(e *ir.Expr) *ir.Expr {
	if simpler := in.s.Expr(e); simpler != e {
		return in.calls.Expr(simpler)
	}
	u := in.inlined(e)
	if u == nil {
		return e
	}
	if in.points++; in.points > maxInlinedPoints {
		return e
	}
	if u.IsPure() {
		return in.initial(u, e.Args)[e.Func]
	}
	update := u.Stages[len(u.Stages)-1]
	if !in.isShort(update) {
		return e
	}
	values := in.initial(u, e.Args)
	for _, point := range in.rangePoints(update.Ranges) {
		values = in.at(update, e.Args, values, point)
	}
	return values[e.Func]
}

// cells holds a value for each Func of a unit, at one point.
type cells map[*ir.Func]*ir.Expr

// initial is what u's first definitions give at args.
func (in *inliner) initial(u *ir.Unit, args []*ir.Expr) cells {
	values := cells{}
	for _, s := range u.Stages {
		if !s.Update {
			maps.Copy(values, in.at(s, args, nil, nil))
		}
	}
	return values
}

// at is what s gives the cells at args, at a point of its ranges, if they held old.
func (in *inliner) at(s *ir.Stage, args []*ir.Expr, old cells, point []*ir.Expr) cells {
	s = in.clamp(s)
	bind := ir.NewRewriter(func(r *ir.Rewriter, e *ir.Expr) *ir.Expr {
		if old[e.Func] != nil {
			return old[e.Func]
		}
		return r.Operands(e)
	})
	for d, v := range s.Writes[0].Args {
		bind.Replace(v, args[d])
	}
	for i, r := range s.Ranges {
		bind.Replace(r.Var.Expr(), point[i])
	}
	values := cells{}
	for _, w := range s.Writes {
		values[w.Func] = in.expr(bind.Expr(guarded(w, s.Where)))
	}
	return values
}

// guarded is the value that w leaves in its cell, if it happens only where a condition, which may be nil, holds.
func guarded(w ir.Write, where *ir.Expr) *ir.Expr {
	switch {
	case where == nil:
		return w.Value
	case ir.HasReport()(w.Value):
		return ir.New(ir.OpIf, where, w.Value, w.Cell())
	}
	return where.Select(w.Value, w.Cell())
}
