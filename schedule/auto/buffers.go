package auto

import (
	"fmt"
	"maps"
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
)

// wrapCrowded gives a stage that reads more of the caller's buffers than a kernel can bind
// a wrapper for each. fitBuffers then stores enough of those, which share one binding.
func (p *planner) wrapCrowded() (err error) {
	wrappers := schedule.New()
	for _, u := range p.g.Units {
		for _, s := range u.Stages {
			buffers := map[*ir.Func]bool{}
			for _, cell := range s.Cells() {
				buffers[cell.Func] = true
			}
			if p.StorageBuffers == 0 || s.Routine != nil || p.bindings(buffers) <= p.StorageBuffers {
				continue
			}
			for _, f := range slices.Concat(p.g.Inputs, p.g.Tables) {
				if buffers[f] {
					wrappers.Wrapper(schedule.GraphSource{Func: f}, newLoops(f.Rank())...).For(schedule.GraphStage{Stage: s})
				}
			}
		}
	}
	if wrappers.Rewrites() {
		p.g, _, err = wrappers.Rewrite(p.g)
		p.regions = nil
	}
	return err
}

func newLoops(rank int) (vars []schedule.Var) {
	for d := range rank {
		vars = append(vars, schedule.NewLoop(fmt.Sprint("d", d)))
	}
	return vars
}

// fitBuffers changes its mind about what is stored for as long as that brings
// kernels nearer to the limit on their buffers. Storing a Func hides the buffers
// that it reads, and inlining several that read the same ones saves their own.
func (c *chooser) fitBuffers(limit int) {
	if c.excess(limit) > 0 {
		// Any that is free may now be inlined, and then cannot hold a block.
		for _, u := range c.g.Units {
			c.stored[u] = c.stored[u] || !c.s.Inlines(c.g, u)
		}
		c.fitLoops(func(u *ir.Unit) bool { return c.free[u] || !c.stored[u] })
	}
	for best := c.excess(limit); best > 0; {
		better := c.improve(limit, best)
		if better == best {
			return // binding names the kernel that does not fit
		}
		best = better
	}
}

// improve flips the first unit, or else pair of units, that lowers the excess, and
// returns what is left. It takes two to inline Funcs in favour of one that both read.
func (c *chooser) improve(limit, excess int) int {
	free := slices.DeleteFunc(slices.Clone(c.g.Units), func(u *ir.Unit) bool { return !c.free[u] })
	for gap := range min(len(free), maxGap) {
		for i := range free[gap:] {
			pair := slices.Compact([]*ir.Unit{free[i], free[i+gap]})
			c.flip(pair)
			if left := c.excess(limit); left < excess {
				for _, u := range pair {
					c.reasons[u] = "to fit the device's limit on buffers"
				}
				return left
			}
			c.flip(pair)
		}
	}
	return excess
}

// maxGap keeps the search short in a large graph, where siblings are near each other.
const maxGap = 8

func (c *chooser) flip(units []*ir.Unit) {
	for _, u := range units {
		c.stored[u] = !c.stored[u]
	}
}

// excess adds up how many buffers each kernel has over the limit.
func (c *chooser) excess(limit int) (total int) {
	inlined := map[*ir.Func]map[*ir.Func]bool{} // the buffers that reading such a Func takes
	for _, u := range c.g.Units {
		for _, stage := range u.Stages {
			buffers := map[*ir.Func]bool{}
			for _, cell := range stage.Cells() {
				if behind, ok := inlined[cell.Func]; ok {
					maps.Copy(buffers, behind)
				} else {
					buffers[cell.Func] = true
				}
			}
			if c.stored[u] && !c.s.Nested(u) {
				total += max(c.bindings(buffers)-limit, 0)
				continue
			}
			for _, w := range stage.Writes {
				delete(buffers, w.Func)
				inlined[w.Func] = buffers
			}
		}
	}
	return total
}

// bindings counts what a kernel must bind. Lowering can pool all its intermediates in one buffer.
func (p *planner) bindings(buffers map[*ir.Func]bool) int {
	own, pooled := 0, 0
	for f := range buffers {
		if u := p.g.Unit(f); u != nil && !p.g.HasOutput(u) {
			pooled = 1
		} else {
			own++
		}
	}
	return own + pooled
}
