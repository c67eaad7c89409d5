package auto

import (
	"slices"

	"github.com/lux/lux/ir"
)

// A reach sums up the loads that one tile makes of a stored Func.
type reach struct {
	f     *ir.Func
	loads float64
	dims  []sweep
	// index moves as the first load does.
	index symbol
}

// A sweep is the coordinates of those loads in one dimension.
type sweep struct {
	// first is that of the first load. Uneven says that some other moves differently.
	first  symbol
	uneven bool
	// bent says that some load is mirrored or wrapped at the edges.
	bent   bool
	lo, hi int64
	// terms is how far inlined loops take it beyond those.
	terms float64
}

func (s sweep) extent() float64 { return float64(s.hi-s.lo+1) + s.terms }

func (t *tally) find(f *ir.Func) *reach {
	if i := slices.IndexFunc(t.reaches, func(r *reach) bool { return r.f == f }); i >= 0 {
		return t.reaches[i]
	}
	return nil
}

func (t *tally) reachOf(f *ir.Func) *reach {
	if t.find(f) == nil {
		t.reaches = append(t.reaches, &reach{f: f})
	}
	return t.find(f)
}

func (r *reach) add(coords []symbol, times float64, index symbol) {
	if r.loads == 0 {
		r.index = index
		for _, c := range coords {
			r.dims = append(r.dims, sweep{first: c, lo: c.off, hi: c.off})
		}
	}
	r.loads += times
	for d, c := range coords {
		s := &r.dims[d]
		s.bent = s.bent || c.bent
		s.uneven = s.uneven || c.step[alongRows] != s.first.step[alongRows] || c.step[alongRanges] != s.first.step[alongRanges]
		s.terms = max(s.terms, float64(c.travel))
		s.first.wild, s.lo, s.hi = s.first.wild|c.wild, min(s.lo, c.off), max(s.hi, c.off)
	}
}

// slide gives the one dimension that moves forwards, evenly, as the tile goes down its rows, or -1.
// A dimension that data picks is needed whole, and so stays put if it is short.
func (r *reach) slide(layout []side) int {
	dim := -1
	for d, s := range r.dims {
		switch step := s.first.step[alongRows]; {
		case s.first.wild != 0 && layout[d].most <= maxTable && step == 0:
		case s.uneven, s.bent && step != 0, s.first.wild != 0, step < 0, step > 0 && (dim >= 0 || s.first.movesAlong(alongLanes)):
			return -1
		case step > 0:
			dim = d
		}
	}
	return dim
}

// stepped marks the dimensions that only the stage's ranges move. It is nil unless there
// are some, and the other dimensions follow the tile, so that no other tile needs the same values.
func (r *reach) stepped() []bool {
	marks, moves := make([]bool, len(r.dims)), uint8(0)
	for d, s := range r.dims {
		if s.uneven || s.bent || s.first.wild != 0 {
			return nil
		}
		marks[d], moves = s.first.moves() == 1<<alongRanges, moves|s.first.moves()
	}
	if follows := uint8(1<<alongLanes | 1<<alongRows); !slices.Contains(marks, true) || moves&follows != follows {
		return nil
	}
	return marks
}

// planes counts the slices that the loops within a tile go through.
func (r *reach) planes(layout []side) int64 {
	n := int64(1)
	for d, s := range r.dims {
		if moves := s.first.moves(); d > 0 && moves != 0 && moves&^(1<<alongRanges|1<<alongTerms) == 0 {
			n = times(n, layout[d].extent)
		}
	}
	return n
}

// lanesDim gives the dimension in which the lanes of a tile read neighbours, if they move in no other,
// or else only from pixel to pixel, after all the channels. Otherwise it is 0.
func (r *reach) lanesDim(t tile) int {
	if r == nil {
		return 0
	}
	if _, step := r.columns(t); t.mixed && step == 1 {
		return max(slices.IndexFunc(r.dims, sweep.isChannel), 0)
	}
	if d := r.onlyAlong(alongLanes); d >= 0 && r.dims[d].first.step[alongLanes] == 1 {
		return d
	}
	return 0
}

// isChannel reports whether s goes through the channels of a mixed tile.
func (s sweep) isChannel() bool { return s.first.step[alongLanes] <= 1-2*far && s.first.wild == 0 }

// columns gives the one dimension that moves from pixel to pixel of a tile's vector, and its step. Otherwise it is -1.
func (r *reach) columns(t tile) (dim int, step float64) {
	dim = r.only(func(s sweep) bool { return s.first.movesAlong(alongLanes) && (!t.mixed || !s.isChannel()) })
	if dim < 0 {
		return -1, 0
	}
	if step = float64(r.dims[dim].first.step[alongLanes]); t.mixed {
		step /= far
	}
	return dim, step
}

// onlyAlong gives the one dimension that moves in a direction, if it does so evenly. Otherwise it is -1.
func (r *reach) onlyAlong(way direction) int {
	if d := r.only(func(s sweep) bool { return s.first.movesAlong(way) }); d >= 0 && !r.dims[d].first.bent {
		return d
	}
	return -1
}

func (r *reach) only(moves func(sweep) bool) int {
	d := slices.IndexFunc(r.dims, moves)
	if d < 0 || r.dims[d].first.wild != 0 || slices.ContainsFunc(r.dims[d+1:], moves) {
		return -1
	}
	return d
}

// maxTable is the most points that are stored for reads that may touch few of them.
const maxTable = 1 << 20

// isSparse reports whether the region that holds the loads could be far larger than their number.
func (r *reach) isSparse(layout []side) bool {
	points := 1.0
	for d, s := range r.dims {
		if s.first.wild != 0 {
			points *= float64(layout[d].most)
		}
	}
	return points > maxTable
}
