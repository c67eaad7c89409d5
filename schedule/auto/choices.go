package auto

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
)

// A Place is where a Func is computed.
type Place string

// The places.
const (
	Inline Place = "inline"
	Root   Place = "root"
	// Fused is inside the loops of a reader, if its reads allow that.
	Fused Place = "fused"
)

// A Choice is what was settled for one stage. Given back in a Target, it overrides the
// model; its fields that are zero do not. No Choice can change a result.
type Choice struct {
	// Stage is its name, numbered as by schedule.Numbering.
	Stage string `json:"stage"`
	Place Place  `json:"place,omitzero"`
	// Lanes run along the axis Vector, and Unroll has the copies along each. Axes count from the densest.
	Vector int            `json:"vector,omitzero"`
	Lanes  int            `json:"lanes,omitzero"`
	Unroll [tiledAxes]int `json:"unroll,omitzero"`
	// Mixed makes the copies of interleaved channels lanes of the vector.
	Mixed bool `json:"mixed,omitzero"`
	// Strip is the rows that a core takes at once of a stage that has others fused into it, or the columns of an update.
	Strip int `json:"strip,omitzero"`
	// Threads is the shape of a workgroup.
	Threads [2]int `json:"threads,omitzero"`
}

func (c Choice) tile() tile { return tile{c.Vector, c.Lanes, c.Unroll, c.Mixed} }

func (c *Choice) setTile(t tile) {
	c.Vector, c.Lanes, c.Unroll, c.Mixed = t.vector, t.lanes, t.unroll, t.mixed
}

// maxThreads and maxStrip are far past anything useful.
const maxThreads, maxStrip = 1 << 10, 1 << 16

func (c Choice) isValid() bool {
	within := func(most int, numbers ...int) bool { return slices.Min(numbers) >= 1 && slices.Max(numbers) <= most }
	return slices.Contains([]Place{"", Inline, Root, Fused}, c.Place) &&
		(c.Lanes == 0 || within(maxLanes, append(c.Unroll[:], c.Lanes)...) && within(2, c.Vector+1)) &&
		(c.Strip == 0 || within(maxStrip, c.Strip)) && (c.Threads == [2]int{} || within(maxThreads, c.Threads[:]...))
}

// ErrForeignChoice is a Choice that was not made for this pipeline.
var ErrForeignChoice = errors.New("it does not suit this pipeline")

// pin names the stages, and finds the Choice for each.
func (m *model) pin() error {
	numbering, given := schedule.Numbering{}, map[string]Choice{}
	for _, c := range m.Choices {
		given[c.Stage] = c
	}
	for _, u := range m.g.Units {
		for _, s := range u.Stages {
			name := numbering.Next(s.Name)
			c := given[name]
			if c.Stage = name; c.isValid() {
				delete(given, name)
			}
			m.pinned[s] = c
		}
	}
	for _, c := range m.Choices {
		if _, left := given[c.Stage]; left {
			return fmt.Errorf("the choice for %q: %w", c.Stage, ErrForeignChoice)
		}
	}
	return nil
}

// Choices lists all that was settled, producers first.
func (r *Result) Choices() (list []Choice) {
	for _, u := range r.model.g.Units {
		for i, s := range u.Stages {
			c := Choice{Stage: r.model.pinned[s].Stage}
			if i == 0 && r.model.movable[u] {
				c.Place = r.model.placeOf(u)
			}
			if p := r.model.planOf[s]; p != nil {
				c.setTile(p.tile)
				c.Strip, c.Threads = r.model.stripOf(p), p.threads
			}
			if c != (Choice{Stage: c.Stage}) {
				list = append(list, c)
			}
		}
	}
	return list
}

func (m *model) stripOf(p *stagePlan) int {
	switch form := m.formOf(p); {
	case m.GPU, p.patched, p.isNested() && form != inPatches:
	case form == inStrips:
		return int(min(p.group.rows(p.group.window), maxStrip))
	case form == inPatches, form == inColumns:
		return int(cmp.Or(p.strip, patchWidth))
	}
	return 0
}

func (m *model) placeOf(u *ir.Unit) Place {
	switch {
	case m.inlined[u]:
		return Inline
	case m.fused[u.Funcs[0]]:
		return Fused
	}
	return Root
}
