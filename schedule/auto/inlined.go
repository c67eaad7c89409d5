package auto

import (
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
)

// inline evaluates the last definition of u, whose result is called s if it is a reduction.
func (tr *trial) inline(u *ir.Unit, args []symbol, s symbol) symbol {
	stage := u.Stages[len(u.Stages)-1]
	f, ranges := tr.formulaOf(stage), tr.rangesOf(stage)
	// An update lists its Vars in the order of its cell's coordinates.
	run := func(point []symbol) symbol {
		at := tr.activate(f, append(args, point...))
		defer at.release()
		return at.all()
	}
	if u.IsPure() {
		return run(nil)
	}
	held := tr.heldBy(tr.plan, tr.tile, u) != nil
	if !held && tr.isWrittenOut(stage) && volume(ranges)*tr.expansion(stage) <= schedule.MaxNestedTerms {
		for offsets := range product(ranges, func(r axis) int64 { return r.extent }) {
			var point []symbol
			for i, r := range ranges {
				point = append(point, constant(r.min+offsets[i]))
			}
			run(point)
		}
		return s
	}
	if steps := tr.depthOf(stage); held {
		tr.loop(ranges, steps, run)
	} else {
		tr.loop(ranges, 1, run)
	}
	if tr.terms == 1 {
		tr.accumulators += tr.registers(u.Funcs[0].Type, s)
	}
	return s
}

// isWrittenOut reports whether an inlined reduction has no loop.
func (m *model) isWrittenOut(update *ir.Stage) bool {
	ranges := m.rangesOf(update)
	return volume(ranges) <= schedule.MaxWrittenTerms && !slices.ContainsFunc(ranges, func(r axis) bool { return !r.exact })
}

// expansion is the most terms that one of the calls in s is written out as.
func (tr *trial) expansion(s *ir.Stage) float64 {
	if most, known := tr.expansions[s]; known {
		return most
	}
	most := 1.0
	for _, n := range tr.formulaOf(s).nodes {
		if n.Op != ir.OpCall || n.own || !tr.inlined[tr.g.Unit(n.Func)] {
			continue
		}
		stages := tr.g.Unit(n.Func).Stages
		last := stages[len(stages)-1]
		terms := tr.expansion(last)
		if all := terms * volume(tr.rangesOf(last)); tr.isWrittenOut(last) && all <= schedule.MaxNestedTerms {
			terms = all
		}
		most = max(most, terms)
	}
	tr.expansions[s] = most
	return most
}

// loop runs one iteration, which takes so many steps, of the loops over some ranges.
func (tr *trial) loop(ranges []axis, steps int64, run func(point []symbol) symbol) {
	var point []symbol
	terms, most := tr.terms, tr.mostTerms
	for _, r := range ranges {
		point = append(point, counter(mix(tr.number(name{v: r.v}), 1), r.min, 1, alongTerms, 1))
		point[len(point)-1].travel = float32(r.extent - 1)
		tr.terms, tr.mostTerms = tr.terms*float64(r.extent), tr.mostTerms*float64(r.most+1)
	}
	tr.chain, tr.trips = max(tr.chain, tr.terms), tr.trips+tr.mostTerms
	tr.terms, point[0].unit = tr.terms/float64(steps), steps
	tr.pay(point[0], tr.class.iteration, 1)
	for range steps {
		run(point)
		point[0].off++
	}
	tr.terms, tr.mostTerms = terms, most
}
