package auto

import (
	"math"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/eval"
)

// registers is how many hold a value of type t.
func (tr *trial) registers(t ir.Type, s symbol) float64 {
	if tr.class.scalarLanes || !s.movesAlong(alongLanes) {
		return 1
	}
	n := max(1, float64(tr.width*t.Bytes())/float64(tr.VectorBytes))
	if tr.tile.mixed && tr.tile.copies(tr.plan.channels) == 3 {
		return max(n, 3) // as lowering may cut it in thirds
	}
	return n
}

// scalarsPerPoint is how many lanes one point of the trial stands for.
func (tr *trial) scalarsPerPoint() int {
	if tr.class.scalarLanes {
		return 1
	}
	return tr.width
}

// access pays for a load or a store of f at the given coordinates.
func (tr *trial) access(f *ir.Func, coords []symbol, store bool) {
	layout := tr.layoutOf(f)
	index := symbol{id: mix(tr.number(name{f: f}), 2)}
	for d, c := range coords {
		c.off -= layout[d].min
		index = index.plus(c.times(layout[d].stride))
	}
	if store {
		index.id, index.wild = index.id+2, index.wild|1<<alongOthers
	}
	if own := tr.plan.stage.Sets(f); own && tr.plan.stage.Update && tr.plan.hasMembers() {
		index.wild |= 1 << alongRanges // each step has loops of its own
	} else if !own {
		tr.reachOf(f).add(coords, tr.repeats(index), index)
	}
	if tr.class.scalarLanes {
		tr.accessWords(f, index, store)
	} else if table := tr.tableRegisters(f, coords, index); table > 0 && !store {
		tr.pay(index, tr.class.op, table*tr.registers(f.Type, index))
	} else {
		tr.accessVector(f, index, store)
	}
}

// tableRegisters is how many hold all that the lanes of a gather can reach, if lowering picks from those. Otherwise it is 0.
func (tr *trial) tableRegisters(f *ir.Func, coords []symbol, index symbol) float64 {
	if index.wild&(1<<alongLanes) == 0 || tr.width == 1 {
		return 0
	}
	lanes := min(tr.width, tr.VectorBytes/f.Type.Bytes())
	reach := 1 + math.Abs(float64(index.step[alongLanes]))*float64(lanes-1)
	for d, side := range tr.layoutOf(f) {
		if !side.exact {
			return 0
		} else if coords[d].wild&(1<<alongLanes) != 0 {
			reach += float64((side.extent - 1) * side.stride)
		}
	}
	if reach > float64(tr.LongestLookup(f.Type, lanes)) {
		return 0
	}
	return math.Ceil(reach * float64(f.Type.Bytes()) / float64(tr.VectorBytes))
}

func (tr *trial) accessVector(f *ir.Func, index symbol, store bool) {
	const maxSpread = 4 // as in lowering
	price, registers := tr.class.load, tr.registers(f.Type, index)
	if store {
		price = tr.class.store
	} else if index.movesAlong(alongTerms) && index.movesAlong(alongLanes) {
		price += tr.class.op / registers // for its address
	}
	switch step := math.Abs(float64(index.step[alongLanes])); {
	case !index.movesAlong(alongLanes) || tr.width == 1:
		tr.pay(index, price, 1)
	case tr.plan.walksRows() && math.Abs(float64(index.step[alongRanges])) == 1 && index.wild&(1<<alongLanes) == 0:
		tr.pay(index, 2*price+4*tr.class.op, registers) // several steps are transposed together
	case index.wild&(1<<alongLanes) != 0 && !store && tr.followsAGather(f, index):
		tr.pay(index, 2*tr.class.op, registers)
	case store && step > 1 && tr.plan.channels >= 0 && tr.tile.size(tr.plan.channels) == 1:
		tr.pay(index, 2*tr.class.lane, float64(tr.width)) // one channel alone cannot be interleaved
	case store && index.wild&(1<<alongLanes) != 0:
		tr.pay(index, 2*tr.class.lane, float64(tr.width)) // each lane's address and value leave the vector unit
	case index.wild&(1<<alongLanes) != 0 || step > maxSpread || store && step > float64(tr.tile.woven()):
		tr.pay(index, tr.class.lane, float64(tr.width))
	case index.step[alongLanes] == 1:
		tr.payAtEdges(index)
		tr.pay(index, price, registers)
	default:
		tr.payAtEdges(index)
		tr.pay(index, price+2*tr.class.op*max(step, 1), registers)
	}
}

// followsAGather reports whether each lane has just loaded the element before, and so can take this one with it.
func (tr *trial) followsAGather(f *ir.Func, index symbol) bool {
	run := int64(0)
	for index.off--; run < 16 && tr.hasPaid(index); index.off-- {
		run++
	}
	return run*int64(f.Type.Bytes())%16 != 0
}

// atEdges is the share of price that an access adds, if it is made a lane at a time at the edges.
func (tr *trial) atEdges(index symbol, price float64) float64 {
	if !index.clamped {
		return 0
	}
	return tr.border * price
}

// accessWords pays once for each quad, or else each word, that the tile touches.
func (tr *trial) accessWords(f *ir.Func, index symbol, store bool) {
	c, perWord := &tr.class, int64(max(4/f.Type.Bytes(), 1))
	word, quad := index, index
	if index.unit%perWord == 0 || !store {
		word.off = eval.Div(index.off, perWord)
	}
	if quad.off = word.off; index.unit%(4*perWord) == 0 {
		quad.off = eval.Div(word.off, 4)
	}
	price, each := c.load, 0.0
	if store {
		price, each = c.store, c.word
	} else if tr.plan.stage.Sets(f) {
		each = c.reload
	}
	if step := math.Abs(float64(index.step[alongLanes])) * float64(tr.width*f.Type.Bytes()); step > 32 || index.wild&(1<<alongLanes) != 0 {
		price += c.apart
	}
	word.id, index.id = word.id+4, index.id+8
	if c.picksWords && !store && each == 0 && index.unit%(4*perWord) != 0 {
		// A run of words is picked from the quads around it, of which there is one more than if it were aligned.
		before := word
		if before.off--; tr.hasPaid(before) {
			quad.off, each = eval.Div(word.off+3, 4), 3*c.op
			tr.pay(quad, price, 1)
		}
		quad.off = eval.Div(word.off, 4)
	}
	tr.pay(quad, price, 1)
	before := tr.nodes
	if tr.pay(word, each+tr.atEdges(index, float64(perWord)*(c.load+3*c.op)), 1); !store {
		tr.words += tr.nodes - before
	}
	if perWord > 1 {
		tr.pay(index, c.op, 2)
	}
}
