package fuzz

import (
	"math/rand/v2"
	"slices"

	"github.com/lux/lux/internal/luxtest"
)

// Nearly all of a case's time goes on generating code, so cases are drawn until one
// promises little. A few may be large, since some faults need many stages.
const (
	smallBudget = 85
	largeBudget = 400
)

// Some seeds are large, some leave the schedule to lux, and some have formulas that it can rewrite. From these on, all of them do.
const (
	largeSeeds     = 1_000_000
	openSeeds      = 2_000_000
	algebraicSeeds = 3_000_000
)

// algebraicEvery is how rare those last are among the small ones.
const algebraicEvery = 7

// A brief is what is settled before a case is drawn. Otherwise the budget would
// leave mostly dynamic cases of one pure stage.
type brief struct {
	budget, inner int
	// ranged asks for an update that can be factored, and open for few directives or none.
	dynamic, ranged, open bool
	// algebraic asks for formulas that lux can rewrite.
	algebraic bool
}

func (d dice) brief(target string, seed uint64) brief {
	b := brief{smallBudget, d.among(0, 0, 1, 1, 1, 1, 2, 2), d.chance(70), d.chance(35), d.chance(4) || seed >= openSeeds, seed%algebraicEvery == algebraicEvery-1 && seed < largeSeeds || seed >= algebraicSeeds}
	switch {
	case b.algebraic:
		b.budget, b.inner, b.ranged, b.open = largeBudget/2, d.between(1, 3), false, d.chance(80)
	case seed >= openSeeds:
		b.budget, b.inner = largeBudget/2, d.between(1, 3)
	case !b.open && d.chance(4), seed >= largeSeeds:
		b.budget, b.inner = largeBudget, d.between(2, 4)
	}
	if onHost(target) {
		b.budget = b.budget * 7 / 8
	}
	if !b.dynamic {
		b.budget = b.budget * 3 / 4 // it is compiled twice
	}
	return b
}

// draw gives a seed's case. A later attempt is for when a schedule has been refused.
func draw(target string, seed uint64, attempt int) testCase {
	d := dice{rand.New(rand.NewPCG(seed, hash(target)+uint64(attempt)))}
	for b := d.brief(target, seed); ; b.budget++ {
		g := &generator{dice: d, algebraic: b.algebraic, turn: seed, interpreted: slices.Contains(luxtest.Interpreted(), target)}
		g.algorithm(b.inner)
		p := &planner{generator: g, name: scheduleName, device: !onHost(target), open: b.open}
		p.channels = []int{0, 0, d.between(1, maxChannels), d.between(1, 2)}
		if p.dropUnused(); (!g.usesAll(b.inner) || b.ranged && !p.canFactor()) && d.chance(97) {
			continue
		}
		if p.schedule(attempt < maxAttempts && (!b.open || d.chance(30) && !b.algebraic)); p.written <= b.budget {
			setup := p.setup(target, b.dynamic)
			c := g.testCase()
			c.setup = setup
			return c.pruned()
		}
	}
}

func (p *planner) canFactor() bool {
	u, _ := p.pickUpdate(folding, searching, scanning)
	return u != nil
}

// usesAll reports whether the outputs need an input, and as many other Funcs as were asked for.
func (g *generator) usesAll(inner int) bool {
	inputs := filter(g.units, isInput)
	extended := filter(g.inputs, func(in *input) bool { return !in.fit && slices.Contains(inputs, in.unit) })
	return len(inputs) > 0 && len(g.units)-len(inputs)-len(extended) > inner
}

// cost guesses the code of one nest.
func (n *nest) cost() int {
	const loopCost, kernelCost = 3, 8
	cost := (n.sizes[n.def]+2)*n.copies + loopCost*len(n.loops)
	if n.at.isRoot() {
		cost += kernelCost
	}
	if len(n.directives) == 0 && n.at.isRoot() && n.device {
		cost += 5 * n.sizes[n.def] // the default loops are vectorized
	}
	return cost
}
