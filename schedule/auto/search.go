package auto

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

// firstTile is where the search for p's tile starts: from its last, or that of a reader of the same
// shape, or else from one vector of all channels.
func (m *model) firstTile(p *stagePlan, hosts []*stagePlan) tile {
	if t, ok := m.lastTiles[p.stage]; ok && p.fits(t) {
		return t
	}
	if p.prefixes {
		return onePoint
	}
	for _, h := range hosts {
		if len(h.axes) == len(p.axes) && h.channels == p.channels && h.stage.Writes[0].Func.Type == p.stage.Writes[0].Func.Type && p.fits(h.tile) {
			return h.tile
		}
	}
	t := onePoint
	for i, a := range slices.Backward(p.axes[:min(len(p.axes), tiledAxes)]) {
		if a.most <= maxChannels {
			t.unroll[i] = int(a.extent)
		} else if i < 2 {
			t.vector, t.lanes = i, int(min(a.extent, int64(m.VectorBytes/4)))
		}
	}
	if mixed := t.withMixed(); p.fits(mixed) {
		return mixed
	}
	if !p.fits(t) {
		return onePoint
	}
	return t
}

// tune finds a good tile for p, by moving from its own to a better neighbour for as long
// as there is one. It gives up if the first is over limit.
func (m *model) tune(p *stagePlan, limit float64) priced {
	if t := m.pinned[p.stage].tile(); t.lanes > 0 && p.fits(t) {
		if pinned := m.price(p, t, math.Inf(1)); !math.IsInf(pinned.cost, 1) {
			return pinned
		}
	}
	best, tried := m.price(p, p.tile, limit), map[tile]bool{p.tile: true}
	for t := p.tile; math.IsInf(best.cost, 1) && t != onePoint && m.tooLarge; {
		t = t.halved()
		best = m.price(p, t, limit)
	}
	// A stage that takes next to none of the time, or has hardly changed since the last search, is not worth another.
	if math.IsInf(best.cost, 1) || best.cost < m.total/500 || best.tile == p.tile && math.Abs(best.cost-p.searched) < 0.08*best.cost {
		best.searched = p.searched
		return best
	}
	for improved := true; improved; {
		improved = false
		for _, t := range m.neighbours(p, best) {
			if tried[t] {
				continue
			}
			// The model is not exact, so a near tie goes to the smaller tile.
			target := best.cost * (1 - 0.015*float64(cmp.Compare(t.points(), best.tile.points())))
			next := m.price(p, t, target)
			if tried[t], improved = true, next.cost < target; improved {
				best = next
				break
			}
		}
	}
	best.searched = best.cost
	return best
}

// withMixed is t with its channels in its vector, or out of it if they were in.
func (t tile) withMixed() tile {
	t.mixed = !t.mixed
	return t
}

// halved is a smaller tile.
func (t tile) halved() tile {
	t.mixed = false
	if i := slices.Index(t.unroll[:], slices.Max(t.unroll[:])); t.unroll[i] > 1 {
		t.unroll[i] = 1 << (bits.Len(uint(t.unroll[i])) - 2)
	} else if t.lanes /= 2; t.lanes <= 1 {
		return onePoint
	}
	return t
}

func (t tile) points() (n int) {
	n = t.lanes
	for _, copies := range t.unroll {
		n *= copies
	}
	return n
}

func (p *stagePlan) fits(t tile) bool {
	for i, a := range p.axes {
		if t.size(i) > a.extent || (p.isStepped(i) || p.atomic && i >= len(p.stage.Ranges)) && t.size(i) > 1 || i == p.row && !p.allowsRows(t.size(i)) {
			return false
		}
	}
	if t.mixed && (p.channels < 0 || p.channels == t.vector || t.size(p.channels) != p.axes[p.channels].extent || t.copies(t.vector) > 1 || t.lanes == 1) {
		return false
	}
	if p.atomic && t.points() > maxScattered {
		return false
	}
	beyond := slices.ContainsFunc(t.unroll[min(len(p.axes), tiledAxes):], func(n int) bool { return n > 1 })
	most := int(t.mostPoints())
	if t.mixed {
		most *= t.copies(p.channels)
	}
	return t.points() <= most && !beyond && (t == onePoint || t.vector < len(p.axes))
}

// neighbours lists the tiles that differ from one in a single choice.
func (m *model) neighbours(p *stagePlan, from priced) (list []tile) {
	t := from.tile
	if len(p.axes) == 0 {
		return nil
	}
	for _, lanes := range []int{max(2*t.lanes, depth), t.lanes / 2} {
		next := t
		if next.lanes = lanes; lanes > 0 && lanes <= maxLanes {
			list = append(list, next)
		}
	}
	if list = append(list, t.withMixed()); p.atomic && !m.GPU {
		// A core counts a lane at a time anyway.
		other := onePoint
		other.unroll[0] = depth
		list = append(list, other)
	}
	if n := p.axes[t.vector].extent; n%depth == 0 && n <= maxLanes/2 {
		whole := t
		whole.lanes = int(n)
		list = append(list, whole)
	}
	if from.chain > 0 && t.vector == 0 && len(p.axes) > 1 {
		// A block of accumulators shares each operand along a row or a column.
		for _, rows := range []int{8, 6, 5, 4} {
			block := onePoint
			block.lanes, block.unroll[1] = m.VectorBytes/2, rows
			if list = append(list, block); !m.GPU && m.VectorBytes == maxLanes {
				block.lanes *= 2 // such a processor has twice the registers
				list = append(list, block)
			}
		}
	}
	for i, a := range p.axes[:min(len(p.axes), tiledAxes)] {
		for _, copies := range m.unrollings(a, i == t.vector, t.unroll[i]) {
			next := t
			if next.unroll[i] = copies; !m.GPU && p.row >= 0 && p.row < tiledAxes && i != p.row && !p.fits(next) {
				next.unroll[p.row] = 1 // to make room
			}
			list = append(list, next)
		}
	}
	// The other of the two densest axes is worth a try if the densest is short, or is not dense in what is read.
	if other := 1 - t.vector; len(p.axes) > 1 && (other != p.row || !p.inside && p.stage.Update) {
		next := t
		next.vector, next.lanes, next.unroll[other] = other, m.VectorBytes/4, 1
		list = append(list, next)
	}
	return slices.DeleteFunc(list, func(next tile) bool {
		return next == t || !p.fits(next) || !m.GPU && !p.atomic && next.lanes == 1 && next.copies(next.vector) > 1
	})
}

// maxScattered bounds the atomic writes of a tile, each of which may be a loop that counts against a device's cap.
const maxLanes, maxScattered = 64, 32

// unrollings lists the numbers of copies of an axis that are worth trying after now.
func (m *model) unrollings(a axis, vector bool, now int) []int {
	switch {
	case a.most <= maxChannels:
		return []int{1, int(a.extent)}
	case vector && m.GPU:
		return nil
	case vector:
		return []int{1, 2} // for the two phases of a mosaic or of an enlargement
	}
	return []int{min(2*now, 8), max(now/2, 1)}
}
