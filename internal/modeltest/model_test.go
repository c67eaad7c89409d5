package modeltest

import (
	"slices"

	"github.com/lux/lux/buffer"
)

// A cell is one element of memory.
type cell struct {
	value      uint8
	unfinished bool
	address    *uint8 // where the test itself can reach it, if it can
}

// A model is a view as a plain list of cells, dimension 0 fastest. It knows nothing of strides.
type model struct {
	ranges []buffer.Range
	cells  []*cell
}

// newModel asks cellAt for the cell at each coordinate.
func newModel(ranges []buffer.Range, cellAt func(coords []int) *cell) model {
	m := model{ranges: ranges}
	for _, coords := range m.coords() {
		m.cells = append(m.cells, cellAt(coords))
	}
	return m
}

func (m model) coords() [][]int {
	all := [][]int{nil}
	for _, r := range m.ranges {
		var longer [][]int
		for coord := r.Min; coord < r.Min+r.Extent; coord++ {
			for _, coords := range all {
				longer = append(longer, append(slices.Clip(coords), coord))
			}
		}
		all = longer
	}
	return all
}

// at gives nil outside the view.
func (m model) at(coords []int) *cell {
	index := 0
	for i, r := range slices.Backward(m.ranges) {
		if coords[i] < r.Min || coords[i] >= r.Min+r.Extent {
			return nil
		}
		index = index*r.Extent + coords[i] - r.Min
	}
	return m.cells[index]
}

// derive makes a view whose coordinates toParent turns into m's.
func (m model) derive(ranges []buffer.Range, toParent func(coords []int) []int) model {
	return newModel(ranges, func(coords []int) *cell { return m.at(toParent(slices.Clone(coords))) })
}

func (m model) with(dim int, r buffer.Range) []buffer.Range {
	return slices.Replace(slices.Clone(m.ranges), dim, dim+1, r)
}

func (m model) crop(dim int, r buffer.Range) model {
	return m.derive(m.with(dim, r), func(c []int) []int { return c })
}

func (m model) slice(dim, pos int) model {
	return m.derive(slices.Delete(slices.Clone(m.ranges), dim, dim+1), func(c []int) []int { return slices.Insert(c, dim, pos) })
}

func (m model) embed(dim, pos int) model {
	return model{slices.Insert(slices.Clone(m.ranges), dim, buffer.Range{Min: pos, Extent: 1}), m.cells}
}

func (m model) translate(dim, delta int) model {
	return model{m.with(dim, buffer.Range{Min: m.ranges[dim].Min + delta, Extent: m.ranges[dim].Extent}), m.cells}
}

func (m model) flip(dim int) model {
	r := m.ranges[dim]
	return m.derive(m.ranges, func(c []int) []int {
		c[dim] = 2*r.Min + r.Extent - 1 - c[dim]
		return c
	})
}

func (m model) transpose(a, b int) model {
	ranges := slices.Clone(m.ranges)
	ranges[a], ranges[b] = ranges[b], ranges[a]
	return m.derive(ranges, func(c []int) []int {
		c[a], c[b] = c[b], c[a]
		return c
	})
}

func (m model) values() []uint8 {
	values := make([]uint8, len(m.cells))
	for i, c := range m.cells {
		values[i] = c.value
	}
	return values
}

func (m model) store(values []uint8) {
	for i, c := range m.cells {
		c.value, c.unfinished = values[i], false
	}
}

func (m model) unfinished() bool {
	return slices.ContainsFunc(m.cells, func(c *cell) bool { return c.unfinished })
}

func (m model) overlaps(other model) bool {
	mine := map[*cell]bool{}
	for _, c := range m.cells {
		mine[c] = true
	}
	return slices.ContainsFunc(other.cells, func(c *cell) bool { return mine[c] })
}

// common gives the cells of m and of other at the coordinates that both have.
func (m model) common(other model) (mine, theirs model) {
	for i, coords := range m.coords() {
		if c := other.at(coords); c != nil {
			mine.cells, theirs.cells = append(mine.cells, m.cells[i]), append(theirs.cells, c)
		}
	}
	return mine, theirs
}

// filter is what the test's pipeline writes to m.
func (m model) filter(in model, k uint8) []uint8 {
	clamp := func(coord int, r buffer.Range) int { return min(max(coord, r.Min), r.Min+r.Extent-1) }
	at := func(x, y int) uint8 { return in.at([]int{clamp(x, in.ranges[0]), clamp(y, in.ranges[1])}).value }
	var values []uint8
	for _, c := range m.coords() {
		values = append(values, 3*at(c[0], c[1])+3*at(c[0]+1, c[1])+k)
	}
	return values
}
