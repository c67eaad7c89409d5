package lower

import (
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/bounds"
	"github.com/lux/lux/schedule"
)

// A domain relates a stage's variables to its loops, for one box of the stage.
type domain struct {
	*lowering
	stage  *ir.Stage
	nest   *schedule.Nest
	vars   []*ir.Var // one for each of the nest's axes
	spans  map[*ir.Var]ir.Interval
	extent map[*schedule.Dim]*ir.Expr
	// at holds the position of each loop that has been entered.
	at map[*schedule.Dim]*ir.Expr
	// swept, within a sweep, holds the positions of its axes, whatever the loops that they were cut into.
	swept    map[*schedule.Dim]*ir.Expr
	onDevice bool
}

func (l *lowering) newDomain(s *ir.Stage, box ir.Box, onDevice bool) *domain {
	d := &domain{
		lowering: l, stage: s, nest: l.Schedule.Nest(s), vars: slices.Clone(s.Vars), spans: bounds.Domain(s, box),
		extent: map[*schedule.Dim]*ir.Expr{}, at: map[*schedule.Dim]*ir.Expr{},
		onDevice: onDevice,
	}
	for _, r := range s.Ranges {
		d.vars = append(d.vars, r.Var)
	}
	for i, axis := range d.nest.Axes {
		d.extent[axis] = l.s.Expr(d.spans[d.vars[i]].Extent())
	}
	for _, step := range d.nest.Steps {
		if f := int64(step.Factor); step.Even && l.Device == nil {
			factor := l.evenFactor(d.extent[step.Whole], f)
			d.extent[step.Outer], d.extent[step.Inner] = l.s.Expr(ceilDiv(d.extent[step.Whole], factor)), factor
		} else if f > 0 {
			d.extent[step.Outer], d.extent[step.Inner] = l.s.Expr(d.extent[step.Whole].CeilDiv(f)), ir.Coord(f)
		} else {
			d.extent[step.Whole] = l.s.Expr(d.extent[step.Outer].Max(ir.Coord(0)).Mul(d.extent[step.Inner]))
		}
	}
	d.extent[d.nest.Loops[len(d.nest.Loops)-1]] = ir.Coord(1)
	return d
}

// evenFactor is what SplitEvenly cuts an extent by.
func (l *lowering) evenFactor(extent *ir.Expr, least int64) *ir.Expr {
	const shortest = 4 // below which a piece is not worth a thread
	each := extent.Div(l.threads.MulK(least)).Max(ir.Coord(1))
	return l.s.Expr(ceilDiv(extent, each.Mul(l.threads)).Max(ir.Coord(min(least, shortest))))
}

func ceilDiv(a, b *ir.Expr) *ir.Expr { return a.AddK(-1).Div(b).AddK(1) }

// newThreads stands for those of a run.
func newThreads() *ir.Expr {
	v := ir.NewVar("threads", ir.Index, ir.Threads)
	v.Min = ir.Coord(1)
	return v.Expr()
}

func (d *domain) checkFusions() ir.Stmt {
	var checks []ir.Stmt
	for _, step := range d.nest.Steps {
		if step.Factor == 0 {
			checks = append(checks, checkCount(d.stage.Name, d.extent[step.Whole]))
		}
	}
	return ir.Seq(checks...)
}

// A guard is the condition value < limit, without which a loop's iteration would
// lie past the end of an axis that was split.
type guard struct{ value, limit *ir.Expr }

// positions gives the interval of each axis while the loops that have not been
// entered run, and the guards that must hold for any of that to be in range.
func (d *domain) positions() (map[*schedule.Dim]ir.Interval, []guard) {
	span := map[*schedule.Dim]ir.Interval{}
	whole := func(dim *schedule.Dim) ir.Interval { return ir.Sized(ir.Coord(0), d.extent[dim]) }
	for _, dim := range d.nest.Loops {
		if span[dim] = d.s.Interval(whole(dim)); d.at[dim] != nil {
			span[dim] = ir.Point(d.at[dim])
		}
	}
	var guards []guard
	for dim, at := range d.swept {
		span[dim] = ir.Point(at)
	}
	for _, step := range slices.Backward(d.nest.Steps) {
		if d.swept[step.Whole] != nil {
			continue
		}
		if step.Factor == 0 {
			fused, width := span[step.Whole], d.extent[step.Inner]
			span[step.Inner], span[step.Outer] = whole(step.Inner), whole(step.Outer)
			if fused.Min == fused.Max {
				span[step.Inner], span[step.Outer] = ir.Point(fused.Min.Mod(width)), ir.Point(fused.Min.Div(width))
			} else if fused != d.s.Interval(whole(step.Whole)) {
				span[step.Outer] = d.s.Interval(fused.Map(func(end *ir.Expr) *ir.Expr { return end.Div(width) }))
			}
			continue
		}
		var g guard
		span[step.Whole], g = d.unsplit(step, span[step.Outer], span[step.Inner])
		guards = append(guards, g)
	}
	return span, guards
}

func (d *domain) tail(step schedule.Step) schedule.Tail {
	// Computing a point twice is harmless unless it is an update. On a device it
	// would cost the alignment of every access.
	if step.Tail == 0 && step.Inner.Kind == ir.Vectorized && !d.stage.Update && !d.onDevice {
		return schedule.ShiftInwards
	}
	// Two invocations that store one point would race, even with the same value.
	if d.onDevice && (step.Tail == schedule.RoundUp && d.spread(step.Inner) || step.Tail == schedule.ShiftInwards && d.spread(step.Whole)) {
		return schedule.Guard
	}
	return step.Tail
}

// spread reports whether several invocations of a device share the iterations of dim.
func (d *domain) spread(dim *schedule.Dim) bool {
	for _, step := range d.nest.Steps {
		switch {
		case step.Factor > 0 && step.Whole == dim:
			return d.spread(step.Outer) || d.spread(step.Inner)
		case step.Factor == 0 && (step.Outer == dim || step.Inner == dim):
			return d.spread(step.Whole)
		}
	}
	return dim.Kind.Concurrent() && dim.Kind != ir.Vectorized
}

func (d *domain) unsplit(step schedule.Step, outer, inner ir.Interval) (ir.Interval, guard) {
	f, extent := d.extent[step.Inner], d.extent[step.Whole]
	shifted := d.tail(step) == schedule.ShiftInwards
	base := outer.Map(func(o *ir.Expr) *ir.Expr {
		if shifted {
			return o.Mul(f).Min(extent.Sub(f).Max(ir.Coord(0)))
		}
		return o.Mul(f)
	})
	span := d.s.Interval(ir.Interval{Min: base.Min.Add(inner.Min), Max: base.Max.Add(inner.Max)})
	if d.tail(step) == schedule.RoundUp {
		return d.s.Interval(span.Map(func(end *ir.Expr) *ir.Expr { return end.Min(extent.AddK(-1).Max(ir.Coord(0))) })), guard{ir.Coord(0), extent}
	}
	if span.Min != span.Max {
		span.Max = d.s.Expr(span.Max.Min(extent.AddK(-1)))
	}
	if shifted {
		return span, guard{d.s.Expr(inner.Min), extent}
	}
	return span, guard{span.Min, extent}
}

// variables gives the interval of each of the stage's variables.
func (d *domain) variables() map[*ir.Var]ir.Interval {
	span, _ := d.positions()
	vars := map[*ir.Var]ir.Interval{}
	for i, v := range d.vars {
		all, part := d.spans[v], span[d.nest.Axes[i]]
		value := part.Map(all.Min.Add)
		if r := i - len(d.stage.Vars); r >= 0 && d.stage.Ranges[r].Reversed {
			value = ir.Interval{Min: part.Max, Max: part.Min}.Map(all.Max.Sub)
		}
		vars[v] = d.s.Interval(value)
	}
	return vars
}

// enter starts the loop over dim. It returns the loop's variable, and the
// condition on it that its bounds could not express.
func (d *domain) enter(dim *schedule.Dim) (*ir.Var, *ir.Expr) {
	probe := ir.NewVar(dim.Name, ir.Index, ir.Local)
	d.at[dim] = probe.Expr()
	_, guards := d.positions()
	last, cond := d.s.Expr(d.extent[dim].AddK(-1)), ir.True
	for _, g := range guards {
		step, rest, affine := d.s.Affine(g.value, probe)
		switch {
		case affine && step == 0 && (d.swept == nil || dim.Kind != ir.Vectorized): // whose lanes a sweep's point stands for
		case affine && step > 0 && dim.Kind == ir.Serial:
			// In this form, as in a clamp, the side that varies wins in the interior.
			last = d.s.Expr(rest.Add(last.MulK(step)).Min(g.limit.AddK(-1)).Sub(rest).DivK(step))
		default:
			cond = cond.And(g.value.Lt(g.limit))
		}
	}
	v := ir.NewLoopVar(d.stage.Name+"."+dim.Name, ir.Interval{Min: ir.Coord(0), Max: last})
	d.at[dim] = d.s.Expr(v.Expr())
	return v, d.s.Expr(ir.Substitute(probe, v.Expr()).Expr(cond))
}
