package fuzz

import (
	"math/rand/v2"

	"github.com/lux/lux/internal/luxtest"
)

// Nearly all of a case's time goes on generating code, so cases are drawn until one
// promises little. A few may be large, since some faults need many stages.
const (
	smallBudget  = 130
	largeBudget  = 450
	largePercent = 12
)

// draw gives a seed's case. A later attempt is for when a schedule has been refused.
func draw(target string, seed uint64, attempt int) testCase {
	d := dice{rand.New(rand.NewPCG(seed, hash(target)+uint64(attempt)))}
	budget := smallBudget
	if d.chance(largePercent) {
		budget = largeBudget
	}
	// Otherwise the budget would leave mostly cases of one stage.
	stages := d.among(0, 0, 1, 1, 1, 1, 2, 2, 3)
	for ; ; budget++ {
		g := &generator{dice: d}
		g.algorithm(stages)
		p := &planner{generator: g, name: scheduleName, device: target != luxtest.CPU, channels: []int{0, 0, d.between(1, maxChannels), d.between(1, 2)}}
		p.schedule(attempt < maxAttempts && d.chance(95))
		if dynamic := d.chance(60); p.cost(dynamic) <= budget {
			c := g.testCase()
			c.setup = p.setup(target, dynamic)
			return c.pruned()
		}
	}
}

// cost guesses the code that will be generated, in operations.
func (p *planner) cost(dynamic bool) int {
	if dynamic {
		return p.written
	}
	return p.written * 2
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
