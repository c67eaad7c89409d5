package fuzz

import "slices"

// runs is how many times each case is run, each time with other sizes, minima and strides.
const runs = 4

// setup draws the runs. Each buffer mostly keeps its way of storing pixels, and its
// alignment, since every change of those costs a compile.
func (p *planner) setup(target string, dynamic bool) Setup {
	s := Setup{Target: target, Device: pick(p.dice, standIns[target]), Dynamic: dynamic}
	aligned, layouts := p.chance(45), map[string]Shape{}
	restless := p.chance(3)
	for i := range runs {
		run := Run{map[string]Shape{}, map[string]string{}, uint64(p.IntN(1000))}
		frame := p.frame()
		place := func(name string, rank int, shape func(*Shape)) {
			if _, ok := layouts[name]; !ok || restless && p.chance(30) {
				layouts[name] = p.layout(rank, aligned)
			}
			s := p.view(layouts[name], frame, rank)
			if i == 1 {
				s = p.unlike(s)
			}
			shape(&s)
			run.Shapes[name] = s
		}
		for _, in := range p.inputs {
			place(in.name, in.rank, func(s *Shape) { in.shape(s) })
		}
		for _, out := range p.outputs {
			place(out.name, out.rank, func(s *Shape) { s.Ulps = out.ulps })
		}
		for _, param := range p.params {
			if p.chance(85) {
				run.Params[param.name] = param.draw(p.dice)
			}
		}
		s.Runs = append(s.Runs, run)
	}
	return s
}

func (in *input) shape(s *Shape) {
	if s.Whole = in.sort.bits > 0; in.fit {
		s.Fit, s.Mins, s.Extents = true, nil, nil
	}
}

// layout draws how pixels are stored.
func (p *planner) layout(rank int, aligned bool) Shape {
	s := Shape{Aligned: aligned}
	switch kind := p.IntN(100); {
	case rank >= 3 && kind < 40:
		s.Order = []int{2, 0, 1, 3}[:rank]
	case rank >= 2 && kind < 48 && kind >= 44:
		s.Order = p.Perm(rank)
	case kind >= 94:
		s.Gap = p.among(1, 2, 3, 6)
	}
	if rank > 0 && p.chance(12) {
		s.Flips = uint(p.IntN(1 << rank))
	}
	return s
}

// maxPoints bounds the size of a picture, by how often the schedule computes each point.
func (p *planner) maxPoints() int {
	switch {
	case p.huge:
		return 8
	case p.far && p.nesting > 1:
		return 40
	case p.launches:
		return 60
	case p.far && p.nesting > 0:
		return 200
	case p.far:
		return 600
	}
	return 2000
}

// frame draws the region that most buffers of a run have.
func (p *planner) frame() (s Shape) {
	most := p.maxPoints()
	if p.rank > 2 {
		most = max(most/p.channels[2], 30)
	}
	width := min(p.among(p.between(1, 5), p.between(1, 40), p.between(1, 40), 16*p.between(1, 4), p.between(40, 300)), most/2)
	height := min(p.among(p.between(1, 3), p.between(1, 12), p.between(1, 12), p.between(1, 40)), most/width)
	s.Extents, s.Mins = []int{width, height, p.channels[2], p.channels[3]}, make([]int, len(varNames))
	if p.chance(60) {
		s.Mins[0], s.Mins[1] = p.between(-9, 9), p.between(-9, 9)
	}
	return s
}

// view gives a buffer of the layout a region like the frame's, and room around it.
func (p *planner) view(s, frame Shape, rank int) Shape {
	if p.chance(40) {
		frame = p.frame()
	}
	s.Mins, s.Extents = frame.Mins[:rank], frame.Extents[:rank]
	s.Pad, s.Margin, s.GuardStart = p.among(0, 0, 1, 3, 16), p.among(0, 0, 1, 5, 16), p.chance(35)
	return s
}

// unlike makes the second run differ from the first in every way, so that its code serves the rest.
func (p *planner) unlike(s Shape) Shape {
	if len(s.Mins) > 0 {
		s.Mins, s.Pad, s.Margin = slices.Clone(s.Mins), s.Pad|1, s.Margin|1
		s.Mins[0] = p.among(-11, -10, 10, 11)
	}
	return s
}
