package auto

import (
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/eval"
	"github.com/lux/lux/schedule"
)

// A model predicts the time of the stages that a schedule leaves open, and so chooses for them.
type model struct {
	*planner
	class class
	env   *eval.Env
	// outputPoints is the size of all the outputs.
	outputPoints float64
	// callers gives the Func whose buffer each input or output is in.
	callers map[*ir.Func]*ir.Func
	// inlined and fused hold the choices so far. Whatever is not chosen yet is read from memory.
	inlined map[*ir.Unit]bool
	fused   map[*ir.Func]bool
	plans   []*stagePlan
	// total is the predicted time of those.
	total  float64
	planOf map[*ir.Stage]*stagePlan
	// hosts lists the planned stages that read each unit, directly or through inlined ones.
	hosts map[*ir.Unit][]*stagePlan
	// readByUser marks those that a stage with loops of the user's reads, in the same way.
	readByUser map[*ir.Unit]bool
	// inlinable marks the units that the schedule has not stored, and movable those whose place is the model's to choose.
	inlinable, movable map[*ir.Unit]bool
	// blocks has those that each stage could hold. One that it holds counts as inlined.
	blocks map[*ir.Stage][]*block
	// weighed has the prices of storing and of inlining.
	weighed map[*ir.Unit]weighing
	// densest gives the dimension of a Func that comes first in memory, if the model has changed that.
	densest map[*ir.Func]int
	// interleaved marks the Funcs whose channels were at first supposed to be that.
	interleaved map[*ir.Func]bool
	// pinned has a Choice for every stage, which may hold only its name.
	pinned map[*ir.Stage]Choice
	// packing is the schedule that adds the wrappers in packed, each of which holds what a column of tiles reads.
	packed  []*schedule.Copy
	packing *schedule.Schedule

	reads    map[*ir.Unit][]read
	formulas map[*ir.Stage]*formula
	ranges   map[*ir.Stage][]axis
	layouts  map[*ir.Func][]side
	numbers  map[name]uint64
	works    map[*ir.Stage][2]float64
	// lastTiles holds the last that was adopted for each stage.
	lastTiles map[*ir.Stage]tile
	// hadStrips marks the stages that were given line buffers in an earlier walk.
	hadStrips map[*ir.Stage]bool
	// These are lent to each trial.
	done         *table
	expansions   map[*ir.Stage]float64
	cells, stack []symbol
	// tooLarge says that the last trial was not stopped by its budget, so that a smaller tile might do.
	tooLarge bool
}

func (p *planner) newModel() *model {
	m := &model{
		planner: p, class: classOf(p.Machine), env: guess(p.g), callers: map[*ir.Func]*ir.Func{},
		formulas: map[*ir.Stage]*formula{}, ranges: map[*ir.Stage][]axis{}, layouts: map[*ir.Func][]side{},
		numbers: map[name]uint64{}, done: new(table), expansions: map[*ir.Stage]float64{}, lastTiles: map[*ir.Stage]tile{},
		hadStrips:   map[*ir.Stage]bool{},
		interleaved: map[*ir.Func]bool{}, weighed: map[*ir.Unit]weighing{}, pinned: map[*ir.Stage]Choice{}, packing: schedule.New(),
		inlinable: map[*ir.Unit]bool{}, movable: map[*ir.Unit]bool{}, blocks: map[*ir.Stage][]*block{}, densest: map[*ir.Func]int{}, works: map[*ir.Stage][2]float64{},
	}
	m.class.maxNodes *= m.room()
	for _, f := range slices.Concat(p.g.Inputs, p.g.Outputs) {
		m.callers[f], m.callers[f.Copies] = f, f
	}
	m.reads = map[*ir.Unit][]read{}
	for _, u := range p.g.Units {
		m.inlinable[u] = p.s.Inlines(p.g, u)
		for _, s := range u.Stages {
			for _, call := range s.Reads() {
				if producer := p.g.Unit(call.Func); producer != u {
					m.reads[producer] = append(m.reads[producer], read{call, s})
				}
			}
		}
	}
	return m
}

// room scales the bound on a kernel's code. Time to compile grows with the stages, so a pipeline of few
// can afford larger kernels. Those for open shapes need tails, which are several times the code that a trial counts.
func (m *model) room() float64 {
	for _, f := range m.g.Outputs {
		if slices.ContainsFunc(f.Dims, func(d ir.Dim) bool { return m.shapes.Expr(d.Extent.Expr()).Op != ir.OpConst }) {
			return 0.4
		}
	}
	return min(max(m.class.roomyUnits/float64(len(m.g.Units)), 1), 4)
}
