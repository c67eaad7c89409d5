package fuzz

import (
	"fmt"
	"maps"
	"slices"
)

// sizes is how many times each case is run with other sizes, minima and strides.
const sizes = 4

// A staging is the runs of a case being drawn. Each buffer mostly keeps its way of
// storing pixels, and its alignment, since every change of those costs a compile.
type staging struct {
	*planner
	aligned, restless bool
	layouts           map[string]Shape
}

func (p *planner) setup(target string, dynamic bool) Setup {
	s := Setup{Target: target, Device: pick(p.dice, standInsOf(target)), Dynamic: dynamic}
	st := staging{p, p.chance(45), p.chance(3), map[string]Shape{}}
	for i := range sizes {
		s.Runs = append(s.Runs, p.withValues(Run{Shapes: st.shapes(i)}, 85))
	}
	// The last has only new values, so it uses what the run before it has left.
	s.Runs = append(s.Runs, p.withValues(s.Runs[sizes-1], 50))
	if !st.restless {
		st.constrain()
	}
	return s
}

// withValues gives the run new data, and new values for some of its parameters.
func (p *planner) withValues(old Run, percent int) Run {
	run := Run{maps.Clone(old.Shapes), map[string]string{}, uint64(p.IntN(1000))}
	maps.Copy(run.Params, old.Params)
	for _, param := range p.params {
		if p.chance(percent) {
			run.Params[param.name] = param.draw(p.dice)
		}
	}
	return run
}

func (st staging) shapes(run int) map[string]Shape {
	shapes, frame, offset := map[string]Shape{}, st.frame(), st.offset()
	next := func(name string, rank int) Shape {
		if _, ok := st.layouts[name]; !ok || st.restless && st.chance(30) {
			st.layouts[name] = st.layout(rank, st.aligned)
		}
		s := st.view(st.layouts[name], frame, rank)
		if run == 1 {
			s = st.unlike(s)
		}
		for d := range min(rank, 2) {
			s.Mins[d] += offset
		}
		return s
	}
	for _, in := range st.inputs {
		s := next(in.name, in.rank)
		in.shape(&s)
		shapes[in.name] = s
	}
	for _, out := range st.outputs {
		s := next(out.name, out.rank)
		s.Ulps = out.ulps
		shapes[out.name] = s
	}
	return shapes
}

// offset sometimes moves all of a run far from the origin, if nothing is read near there.
func (p *planner) offset() int {
	if p.far || slices.ContainsFunc(p.units, func(u *unit) bool { return u.rank != p.rank }) || p.chance(80) {
		return 0
	}
	return p.among(-500_000_000, -70_000, 250, 40_000, 1<<24+1, 500_000_000)
}

// constrain sometimes tells the compiler what all the runs' inputs have in common.
func (st staging) constrain() {
	for _, in := range st.inputs {
		s, facts := st.layouts[in.name], []string{}
		if in.rank > 0 && s.Order == nil && s.Flips&1 == 0 {
			facts = append(facts, fmt.Sprintf("RequireStride(0, lux.I(%d))", 1+s.Gap))
		}
		if in.rank > 2 && !in.fit {
			facts = append(facts, "RequireMin(2, lux.I(0))", fmt.Sprintf("RequireExtent(2, lux.I(%d))", st.channels[2]))
		}
		for _, fact := range facts {
			if st.chance(12) {
				st.lines = append(st.lines, line{term: text("%s.Buffer().%s", in.name, fact), about: []string{in.name}})
			}
		}
	}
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
	case p.open && !p.launches && p.far:
		return 3000
	case p.open && !p.launches:
		return 12000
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
	if p.open && p.chance(60) {
		// lux fuses and stores stages only where there is work enough.
		height = min(p.between(64, 140), most/2)
		width = min(p.between(16, 200), most/height)
	}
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
	s.Mins, s.Extents = slices.Clone(frame.Mins[:rank]), frame.Extents[:rank]
	s.Pad, s.Margin, s.GuardStart = p.among(0, 0, 1, 3, 16), p.among(0, 0, 1, 5, 16), p.chance(35)
	return s
}

// unlike makes the second run differ from the first in every way, so that its code serves the rest.
func (p *planner) unlike(s Shape) Shape {
	if len(s.Mins) > 0 {
		s.Mins[0], s.Pad, s.Margin = p.among(-11, -10, 10, 11), s.Pad|1, s.Margin|1
	}
	return s
}
