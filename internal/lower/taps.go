package lower

import (
	"maps"
	"slices"

	"github.com/lux/lux/ir"
)

const lineBytes = 64

// shuffleTaps picks the middle taps of a stencil along a row from the outer two. Where a register
// is as long as a cache line, each load that is not aligned costs two.
func shuffleTaps(l *lowering, launch *ir.Launch) {
	if l.Host.VectorBytes != lineBytes {
		return
	}
	type stencil struct {
		row row
		t   ir.Type
	}
	sc := l.newScalarizer()
	l.replaceLoads(launch.Kernel, func(loads []*ir.Expr) map[*ir.Expr]*ir.Expr {
		stencils := map[stencil]map[int64]*ir.Expr{}
		for _, load := range loads {
			if t := load.Type; load.Args[0].IsDense() && int(t.Lanes)*t.Bytes()%lineBytes == 0 && t.Bytes() >= l.Host.PermuteBytes {
				r, offset := sc.rowOf(load.Func, load.Args[0].Args[0])
				if stencils[stencil{r, t}] == nil {
					stencils[stencil{r, t}] = map[int64]*ir.Expr{}
				}
				stencils[stencil{r, t}][offset] = load
			}
		}
		replacement := map[*ir.Expr]*ir.Expr{}
		for s, taps := range stencils {
			pickTaps(taps, int64(lineBytes/s.t.Bytes()), replacement)
		}
		return replacement
	})
}

// pickTaps gives replacement the taps that lie between two others, at most reach apart.
func pickTaps(taps map[int64]*ir.Expr, reach int64, replacement map[*ir.Expr]*ir.Expr) {
	for offsets := slices.Sorted(maps.Keys(taps)); len(offsets) > 2; {
		n, _ := slices.BinarySearch(offsets, offsets[0]+reach+1)
		n = max(n-1, 1)
		first, last := offsets[0], offsets[n]
		for _, at := range offsets[1:n] {
			lanes := int(taps[at].Type.Lanes)
			picks := make([]int, lanes)
			for i := range picks {
				if picks[i] = i + int(at-first); picks[i] >= lanes {
					picks[i] += lanes - int(last-first)
				}
			}
			replacement[taps[at]] = ir.Shuffle(ir.Concat(taps[first], taps[last]), picks...)
		}
		offsets = offsets[n:]
	}
}
