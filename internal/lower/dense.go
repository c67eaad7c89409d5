package lower

import (
	"slices"

	"github.com/lux/lux/ir"
)

// maxSpread is how many vectors long a stretch of memory may be for loading all
// of it to beat loading the lanes one by one.
const maxSpread = 4

// A pattern is a vector of constant offsets into a row.
type pattern struct {
	row     row
	offsets []int64
}

// densifyLoads replaces strided, reversed and repeating loads by dense ones and a
// shuffle. They stay between elements that the same statements read anyway, so
// they never leave the allocation.
func densifyLoads(l *lowering, launch *ir.Launch) {
	sc := l.newScalarizer()
	l.replaceLoads(launch.Kernel, func(loads []*ir.Expr) map[*ir.Expr]*ir.Expr {
		patterns, touched := map[*ir.Expr]pattern{}, map[row][]int64{}
		for _, load := range loads {
			if p, ok := sc.patternOf(load); ok {
				patterns[load], touched[p.row] = p, append(touched[p.row], slices.Min(p.offsets), slices.Max(p.offsets))
			}
		}
		replacement := map[*ir.Expr]*ir.Expr{}
		for _, load := range loads {
			if p, ok := patterns[load]; ok && !load.Args[0].IsDense() {
				replacement[load] = l.denseLoad(load.Type, p, slices.Min(touched[p.row]), slices.Max(touched[p.row]))
			}
		}
		return replacement
	})
}

func (sc *scalarizer) patternOf(load *ir.Expr) (p pattern, ok bool) {
	index := load.Args[0]
	irregular := ir.Contains(func(e *ir.Expr) bool {
		return e.Type.IsVector() && !e.Type.IsIndex() || e.Op == ir.OpVar && e.Type.IsVector()
	})
	if !index.Type.IsVector() || irregular(index) {
		return p, false
	}
	for i := range int(index.Type.Lanes) {
		r, offset := sc.rowOf(load.Func, sc.lane(index, i))
		if i > 0 && r != p.row {
			return p, false
		}
		p.row, p.offsets = r, append(p.offsets, offset)
	}
	return p, slices.Max(p.offsets)-slices.Min(p.offsets) < int64(maxSpread*len(p.offsets))
}

// denseLoad loads a pattern from within offsets first to last of its row.
func (l *lowering) denseLoad(t ir.Type, p pattern, first, last int64) *ir.Expr {
	lo, hi := slices.Min(p.offsets), slices.Max(p.offsets)
	width := min(int64(t.Lanes), hi-lo+1)
	if step := p.offsets[1] - p.offsets[0]; step > 1 && width == int64(t.Lanes) {
		// Starting where the group of interleaved elements does lets them share loads.
		lo -= (lo - first) % step
	}
	var starts []int64
	var parts []*ir.Expr
	for at := lo; at <= hi; at += width {
		start := min(at, last-width+1)
		index := l.s.Expr(p.row.base.AddK(start))
		if width > 1 {
			index = ir.Ramp(index, ir.Coord(1), int(width))
		}
		starts, parts = append(starts, start), append(parts, ir.Load(t.WithLanes(int(width)), p.row.f, index))
	}
	if width == 1 {
		return ir.Broadcast(parts[0], int(t.Lanes))
	}
	var picks []int
	for _, offset := range p.offsets {
		part := (offset - lo) / width
		picks = append(picks, int(part*width+offset-starts[part]))
	}
	return ir.Shuffle(ir.Concat(parts...), picks...)
}

// interleaveStores merges strided stores that together fill a stretch of memory.
func interleaveStores(l *lowering, launch *ir.Launch) {
	launch.Kernel.Body = l.storeRuns(launch.Kernel.Body, func(run []*ir.Store) ir.Stmt {
		var out ir.Block
		for len(run) > 0 {
			group := l.interleaved(run)
			out = append(out, interleave(group))
			run = slices.DeleteFunc(run, func(s *ir.Store) bool { return slices.Contains(group, s) })
		}
		return out
	})
}

// interleaved finds the stores that fill the gaps of the first, in the order of
// their addresses. If there are none, it gives the first alone.
func (l *lowering) interleaved(run []*ir.Store) []*ir.Store {
	first := run[0].Index
	alone := []*ir.Store{run[0]}
	if first.Op != ir.OpRamp {
		return alone
	}
	stride, _ := first.Args[1].AsInt()
	at := map[int64]*ir.Store{}
	for _, s := range run {
		if s.Index.Op == ir.OpRamp && s.Index.Type == first.Type && s.Index.Args[1].IsInt(stride) {
			if offset, ok := l.constant(s.Index.Args[0].Sub(first.Args[0])); ok && at[offset] == nil {
				at[offset] = s
			}
		}
	}
	lo := int64(0)
	for lo > 1-stride && at[lo-1] != nil {
		lo--
	}
	var group []*ir.Store
	for offset := lo; offset < lo+stride && at[offset] != nil; offset++ {
		group = append(group, at[offset])
	}
	if stride < 2 || int64(len(group)) < stride {
		return alone
	}
	return group
}

func interleave(group []*ir.Store) *ir.Store {
	if len(group) == 1 {
		return group[0]
	}
	lanes := int(group[0].Value.Type.Lanes)
	var values []*ir.Expr
	for _, s := range group {
		values = append(values, s.Value)
	}
	picks := make([]int, lanes*len(group))
	for i := range picks {
		picks[i] = i%len(group)*lanes + i/len(group)
	}
	index := ir.Ramp(group[0].Index.Args[0], ir.Coord(1), len(picks))
	return &ir.Store{Func: group[0].Func, Index: index, Value: ir.Shuffle(ir.Concat(values...), picks...)}
}
