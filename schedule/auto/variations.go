package auto

import (
	"cmp"
	"iter"
	"math"
	"slices"
)

// A variation changes some choices. Its promise is the share of the predicted time
// that it touches, lowered by as much as the model expects it to be worse.
type variation struct {
	edit    func(*Choice)
	promise float64
}

// Variations yields sets of choices that differ from r's in one respect, the most promising first.
func (r *Result) Variations() iter.Seq[[]Choice] {
	m := r.model
	list := slices.Concat(m.otherTiles(), m.otherPlaces(), m.otherGrids(), m.shorterSteps())
	slices.SortStableFunc(list, func(a, b variation) int { return cmp.Compare(b.promise, a.promise) })
	return func(yield func([]Choice) bool) {
		for _, v := range list {
			choices := r.Choices()
			for i := range choices {
				v.edit(&choices[i])
			}
			if !yield(choices) {
				return
			}
		}
	}
}

// promise weighs a change that the model expects to take the time before to after.
func promise(before, after float64) float64 { return before * math.Pow(min(before/after, 1), 3) }

func (m *model) namesOf(plans []*stagePlan) (names []string) {
	for _, p := range plans {
		names = append(names, m.pinned[p.stage].Stage)
	}
	return names
}

// otherTiles changes all the stages that are alike together, as those of a chain are.
func (m *model) otherTiles() (list []variation) {
	left := slices.DeleteFunc(slices.Clone(m.plans), func(p *stagePlan) bool { return p.tally == nil || p.stage.Writes[0].Func.Copies != nil })
	for len(left) > 0 {
		p := left[0]
		alike := func(o *stagePlan) bool { return o.tile == p.tile && o.nodes == p.nodes && o.inside == p.inside }
		twins := slices.DeleteFunc(slices.Clone(left), func(o *stagePlan) bool { return !alike(o) })
		left = slices.DeleteFunc(left, alike)
		names, total := m.namesOf(twins), 0.0
		for _, twin := range twins {
			total += twin.cost
		}
		for _, t := range append(m.neighbours(p, p.priced), p.reshaped()...) {
			if after := m.price(p, t, math.Inf(1)).cost; !math.IsInf(after, 1) {
				list = append(list, variation{func(c *Choice) {
					if slices.Contains(names, c.Stage) {
						c.setTile(t)
					}
				}, promise(total, total*after/p.cost)})
			}
		}
	}
	return list
}

// reshaped lists the tiles of as many points as p's that trade lanes for rows, or rows for lanes.
func (p *stagePlan) reshaped() []tile {
	if p.row < 0 || p.row >= tiledAxes || p.row == p.tile.vector {
		return nil
	}
	taller, wider := p.tile, p.tile
	taller.lanes, taller.unroll[p.row] = taller.lanes/2, 2*taller.unroll[p.row]
	wider.lanes, wider.unroll[p.row] = 2*wider.lanes, wider.unroll[p.row]/2
	return slices.DeleteFunc([]tile{taller, wider}, func(t tile) bool {
		return t.lanes < 2 || t.lanes > maxLanes || t.unroll[p.row] < 1 || t.unroll[p.row] > maxLanes || !p.fits(t)
	})
}

// otherPlaces leaves the tiles of the Func and of its readers to the model.
func (m *model) otherPlaces() (list []variation) {
	for _, u := range m.g.Units {
		now, weighed := m.placeOf(u), m.weighed[u]
		if !m.movable[u] {
			continue
		}
		name, readers, touched := m.pinned[u.Stages[0]].Stage, m.namesOf(m.hosts[u]), 0.0
		for _, p := range append(slices.Clone(m.hosts[u]), m.planOf[u.Stages[0]]) {
			if p != nil {
				touched += p.cost
			}
		}
		add := func(to Place, ratio float64) {
			if to == now || !(ratio < 4) {
				return
			}
			list = append(list, variation{func(c *Choice) {
				if c.Stage == name {
					*c = Choice{Stage: name, Place: to}
				} else if slices.Contains(readers, c.Stage) && (to == Inline || now == Inline) {
					c.setTile(tile{})
				}
			}, promise(touched, touched*ratio)})
		}
		if now == Inline {
			add(Fused, weighed.storing/weighed.inlining)
			continue
		}
		add(Inline, weighed.inlining/weighed.storing)
		if now == Fused {
			add(Root, 1.3)
		} else if !m.readByUser[u] && m.nest(u, m.hosts[u], onePoint) != nil {
			add(Fused, 1.1)
		}
	}
	return list
}

// shorterSteps halves the rows of all the line buffers that make their strip advance by more than two.
func (m *model) shorterSteps() (list []variation) {
	for _, root := range m.plans {
		if !root.hasMembers() || root.stage.Update {
			continue
		}
		shorter := map[string]tile{}
		for _, p := range root.group.members {
			if t := p.tile; p.row < tiledAxes && t.unroll[p.row] > 1 && float64(t.unroll[p.row]) > 2*p.scale {
				t.unroll[p.row] /= 2
				shorter[m.pinned[p.stage].Stage] = t
			}
		}
		list = append(list, variation{func(c *Choice) {
			if t, ok := shorter[c.Stage]; ok {
				c.setTile(t)
			}
		}, promise(root.cost, root.cost)})
	}
	return list
}

// otherGrids changes what the model has only a rule of thumb for, in all stages at once.
func (m *model) otherGrids() (list []variation) {
	total := 0.0
	for _, p := range m.plans {
		total += p.cost
	}
	for _, scale := range [][2]float64{{2, 1}, {0.5, 1}, {1, 2}, {1, 0.5}, {2, 0.5}, {0.5, 2}} {
		scaled := func(n int, by float64, most int) int { return min(max(int(float64(n)*by), min(n, 1)), most) }
		if m.GPU && !m.class.gangs || !m.GPU && scale[1] == 1 && len(m.fused) > 0 {
			list = append(list, variation{func(c *Choice) {
				c.Strip = scaled(c.Strip, scale[0], maxStrip)
				c.Threads = [2]int{scaled(c.Threads[0], scale[0], maxThreads), scaled(c.Threads[1], scale[1], maxThreads)}
			}, promise(total, 1.5*total)})
		}
	}
	return list
}
