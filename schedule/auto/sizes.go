package auto

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/eval"
)

// A side is the model's estimate of one dimension of a region.
type side struct {
	min, extent, stride int64
	// most bounds the extent in any run, and exact says that it is always that.
	most  int64
	exact bool
	// whole is the extent before a guest's is cut down to one visit.
	whole int64
}

// An axis is a variable of a stage, with the values that it takes.
type axis struct {
	v *ir.Var
	side
}

func volume(axes []axis) float64 {
	n := 1.0
	for _, a := range axes {
		n *= float64(a.extent)
	}
	return n
}

// product yields every list of offsets that are below size for each of the axes, the first fastest.
func product(axes []axis, size func(axis) int64) iter.Seq[[]int64] {
	return func(yield func([]int64) bool) {
		offsets := make([]int64, len(axes))
		for yield(offsets) {
			d := 0
			for ; d < len(axes) && offsets[d]+1 >= size(axes[d]); d++ {
				offsets[d] = 0
			}
			if d == len(axes) {
				return
			}
			offsets[d]++
		}
	}
}

// The size of an image whose shape is left open.
const likelySide, likelyChannels = 1536, 3

// guess gives an Env in which the parameters have their estimates, and the open shapes likely values.
func guess(g *ir.Graph) *eval.Env {
	env := eval.NewEnv()
	for _, v := range g.Params {
		env.Set(v, cmp.Or(v.Estimate, v.Default).Bits)
	}
	for _, f := range slices.Concat(g.Inputs, g.Outputs) {
		stride := uint64(1)
		env.Set(f.Origin, 0)
		for d, dim := range f.Dims {
			size := uint64(likelySide)
			if d >= 2 {
				size = likelyChannels
			}
			env.Set(dim.Min, 0)
			env.Set(dim.Extent, size)
			env.Set(dim.Stride, stride)
			stride *= size
		}
	}
	return env
}

func (m *model) estimate(span ir.Interval) side {
	r := m.simplifier.Range(span.Extent())
	extent := max(m.env.Int(span.Extent()), 1)
	return side{min: m.env.Int(span.Min), extent: extent, whole: extent, most: max(r.Max, 1), exact: r.Min == r.Max}
}

func (m *model) rangesOf(s *ir.Stage) []axis {
	axes, ok := m.ranges[s]
	if !ok {
		for _, r := range s.Ranges {
			axes = append(axes, axis{r.Var, m.estimate(ir.Sized(r.Min, r.Extent))})
		}
		m.ranges[s] = axes
	}
	return axes
}

// layoutOf estimates the region of f that is used, and its strides.
func (m *model) layoutOf(f *ir.Func) []side {
	layout, ok := m.layouts[f]
	if ok {
		return layout
	}
	for _, span := range m.regionsOf().Funcs[f] {
		layout = append(layout, m.estimate(span))
	}
	stride := int64(1)
	for i, d := range m.storageOrder(f) {
		layout[d].stride, stride = stride, stride*min(layout[d].extent, math.MaxInt32/stride)
		if quad := int64(max(16/f.Type.Bytes(), 1)); i == 0 && stride > 64 {
			stride = (stride + 15) &^ 15 // rows are padded
		} else if m.GPU && !layout[d].exact {
			stride = (stride + quad - 1) / quad * quad
		}
	}
	if buffer := m.callers[f]; buffer != nil {
		for d, dim := range buffer.Dims {
			layout[d].min, layout[d].stride = m.env.Int(m.shapes.Expr(dim.Min.Expr())), m.env.Int(m.shapes.Expr(dim.Stride.Expr()))
		}
	}
	m.layouts[f] = layout
	return layout
}

// storageOrder lists f's dimensions, densest first.
func (m *model) storageOrder(f *ir.Func) (order []int) {
	u := m.g.Unit(f)
	for d := range f.Rank() {
		if order = append(order, d); u != nil && f.Rank() == u.Funcs[0].Rank() && m.lanes[u.Stages[0].Vars[d]] || d == m.densest[f] {
			order = append([]int{d}, order[:d]...)
		}
	}
	return order
}

// orderStorage puts first in memory the dimension of u along which all its readers have their lanes, if
// a core would otherwise pick those from between a few channels or, for a guest, from any rows.
func (m *model) orderStorage(u *ir.Unit, readers []*stagePlan, guest bool) {
	f := u.Funcs[0]
	if m.GPU || len(u.Funcs) > 1 || len(readers) == 0 {
		return
	}
	dim, was := readers[0].reach(f).lanesDim(readers[0].tile), m.densest[f]
	if slices.ContainsFunc(readers, func(p *stagePlan) bool { return p.reach(f).lanesDim(p.tile) != dim }) ||
		!guest && !readers[0].tile.mixed && slices.ContainsFunc(m.layoutOf(f)[:dim], func(s side) bool { return s.most > maxChannels }) {
		dim = 0
	}
	m.densest[f] = dim
	delete(m.layouts, f)
	if dim != was && m.interleaved[f] {
		for _, p := range readers {
			p.priced = m.tune(p, math.Inf(1))
		}
	}
}

// interleave supposes, until its readers say otherwise, that each Func with the channels of an interleaved
// output is interleaved too. One vector of each stage can then hold them all, with no shuffles.
func (m *model) interleave() {
	for _, out := range m.g.Outputs {
		layout := m.layoutOf(out)
		d := slices.IndexFunc(layout, side.isInterleaved)
		for _, u := range m.g.Units {
			f := u.Funcs[0]
			if m.GPU || d < 1 || !m.movable[u] || len(u.Funcs) > 1 || f.Rank() != len(layout) {
				continue
			}
			if own := m.layoutOf(f); len(own) > d && own[d].exact && own[d].extent == layout[d].extent {
				m.densest[f], m.interleaved[f] = d, true
				delete(m.layouts, f)
			}
		}
	}
}

// isInterleaved reports whether s is a few channels that are neighbours in memory.
func (s side) isInterleaved() bool {
	return s.exact && s.extent > 1 && s.extent <= maxChannels && s.stride == 1
}

func (m *model) bytesOf(f *ir.Func) float64 { return m.cellsOf(f) * float64(f.Type.Bytes()) }

func (m *model) cellsOf(f *ir.Func) float64 {
	points := 1.0
	for _, e := range m.layoutOf(f) {
		points *= float64(e.extent)
	}
	return points
}
