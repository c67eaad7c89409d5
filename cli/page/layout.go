package page

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"github.com/lux/lux"
)

// Sizes in the drawing, in CSS pixels. Names are in a font of fixed width.
const (
	boxHeight, rowHeight = 44, 76
	letterWidth, padding = 7.8, 28
	leastLetters         = 12
	mostLetters          = 28
	boxGap, laneGap      = 22, 10
	sweeps               = 12
)

// A drawing has the stages in rows, with each below all that it reads.
type drawing struct {
	Width, Height, BoxHeight float64
	Boxes                    []box
	Edges                    []edge
}

// A box is placed by its centre.
type box struct {
	Stage       int
	Label       string
	X, Y, Width float64
}

// An edge passes through the centres of its two stages, and of a lane in each row between them.
type edge struct {
	From, To int
	Points   [][2]float64
}

// A cell is a stage, or the lane by which its values pass a row. All its far readers share the lanes.
type cell struct {
	row          int
	x, width     float64
	above, below []*cell
}

func (c *cell) centre() [2]float64 { return [2]float64{c.x, float64(c.row)*rowHeight + boxHeight/2} }

func draw(stages []lux.Stage, withInlined bool) drawing {
	reads := shownReads(stages, withInlined)
	d, rowOf := drawing{BoxHeight: boxHeight}, rowsOf(reads)
	rows := make([][]*cell, slices.Max(append(rowOf, 0))+1)
	chains := make([][]*cell, len(stages)) // a stage's cell, and then its lanes
	add := func(id, row int, width float64) *cell {
		c := &cell{row: row, width: width}
		rows[row], chains[id] = append(rows[row], c), append(chains[id], c)
		return c
	}
	for id, s := range stages {
		if reads[id] == nil {
			continue
		}
		b := box{Stage: id, Label: label(s.Name)}
		b.Width = float64(max(utf8.RuneCountInString(b.Label), leastLetters))*letterWidth + padding
		own := add(id, rowOf[id], b.Width)
		for _, from := range reads[id] {
			for last := chains[from][len(chains[from])-1]; last.row < own.row-1; {
				last = link(last, add(from, last.row+1, 0))
			}
			link(chains[from][own.row-1-rowOf[from]], own)
			d.Edges = append(d.Edges, edge{From: from, To: id})
		}
		d.Boxes = append(d.Boxes, b)
	}
	d.Width, d.Height = arrange(rows), float64(len(rows)-1)*rowHeight+boxHeight
	for i, b := range d.Boxes {
		at := chains[b.Stage][0].centre()
		d.Boxes[i].X, d.Boxes[i].Y = at[0], at[1]
	}
	for i, e := range d.Edges {
		for _, c := range append(slices.Clone(chains[e.From][:rowOf[e.To]-rowOf[e.From]]), chains[e.To][0]) {
			d.Edges[i].Points = append(d.Edges[i].Points, c.centre())
		}
	}
	return d
}

func link(above, below *cell) *cell {
	above.below, below.above = append(above.below, below), append(below.above, above)
	return below
}

func label(name string) string {
	if letters := []rune(name); len(letters) > mostLetters {
		return string(letters[:mostLetters-1]) + "…"
	}
	return name
}

// shownReads gives what each stage reads, through those that are hidden. It is nil only for a hidden one.
func shownReads(stages []lux.Stage, withInlined bool) [][]int {
	all, shown := make([][]int, len(stages)), make([][]int, len(stages))
	for id, s := range stages {
		reads := []int{}
		for _, from := range s.Reads {
			if shown[from] != nil {
				reads = append(reads, from)
			} else {
				reads = append(reads, all[from]...)
			}
		}
		slices.Sort(reads)
		if all[id] = slices.Compact(reads); withInlined || s.Place != lux.Inlined {
			shown[id] = all[id]
		}
	}
	return shown
}

// rowsOf puts each stage just below its lowest operand, and one that has none just above its highest reader.
func rowsOf(reads [][]int) []int {
	rows, highestReader := make([]int, len(reads)), map[int]int{}
	for id, list := range reads {
		for _, from := range list {
			rows[id] = max(rows[id], rows[from]+1)
		}
		for _, from := range list {
			highestReader[from] = min(cmp.Or(highestReader[from], rows[id]), rows[id])
		}
	}
	for id, row := range highestReader {
		if len(reads[id]) == 0 {
			rows[id] = row - 1
		}
	}
	return rows
}

// arrange draws each cell towards its neighbours, downwards and upwards in turn, and gives the width.
func arrange(rows [][]*cell) float64 {
	for sweep := range sweeps + 1 {
		for i := range rows {
			neighbours := func(c *cell) []*cell { return c.above }
			if sweep%2 == 1 {
				i, neighbours = len(rows)-1-i, func(c *cell) []*cell { return c.below }
			}
			if sweep >= sweeps/2 {
				neighbours = func(c *cell) []*cell { return slices.Concat(c.above, c.below) }
			}
			pull(rows[i], neighbours)
			separate(rows[i])
		}
	}
	cells := slices.Concat(rows...)
	var left, right float64
	for i, c := range cells {
		if i == 0 {
			left, right = c.x, c.x
		}
		left, right = min(left, c.x-c.width/2), max(right, c.x+c.width/2)
	}
	for _, c := range cells {
		c.x = float64(int(c.x - left))
	}
	return right - left
}

func pull(row []*cell, neighbours func(*cell) []*cell) {
	for _, c := range row {
		if others := neighbours(c); len(others) > 0 {
			c.x = 0
			for _, other := range others {
				c.x += other.x / float64(len(others))
			}
		}
	}
	slices.SortStableFunc(row, func(a, b *cell) int { return cmp.Compare(a.x, b.x) })
}

// separate moves a row's cells as little as keeps them apart, by pooling the neighbours that collide.
func separate(row []*cell) {
	type pool struct{ sum, count float64 }
	var pools []pool
	offsets := make([]float64, len(row))
	for i, c := range row {
		if i > 0 {
			gap := float64(boxGap)
			if c.width+row[i-1].width == 0 {
				gap = laneGap
			}
			offsets[i] = offsets[i-1] + (c.width+row[i-1].width)/2 + gap
		}
		p := pool{c.x - offsets[i], 1}
		for last := len(pools) - 1; last >= 0 && pools[last].sum/pools[last].count > p.sum/p.count; last-- {
			p, pools = pool{p.sum + pools[last].sum, p.count + pools[last].count}, pools[:last]
		}
		pools = append(pools, p)
	}
	i := 0
	for _, p := range pools {
		for range int(p.count) {
			row[i].x = p.sum/p.count + offsets[i]
			i++
		}
	}
}
