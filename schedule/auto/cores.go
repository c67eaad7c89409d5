package auto

import (
	"cmp"
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
)

const (
	// piece is the tiles of a one-dimensional stage that a core takes at once.
	piece = 256
	// A core runs all the steps of an update on a patch of this size.
	patchWidth, patchHeight = 256, 32
	// ahead is how many rows early a scan down columns asks for its input, which no processor foresees.
	ahead = 4
)

// A form is a way to nest a stage's loops on cores.
type form int

const (
	// inRows has a loop over rows outermost, and inStrips cuts that into strips with line buffers.
	inRows form = iota
	inStrips
	// inPatches takes a patch through all the steps of an update, and inColumns a stretch of each row down a scan.
	inPatches
	inColumns
	// inProducts has blocks of sums, inPieces one long row, and inTiles nothing but tiles.
	inProducts
	inPieces
	inTiles
)

func (m *model) formOf(p *stagePlan) form {
	switch {
	case m.product(p) != nil:
		return inProducts
	case p.hasMembers() && p.stage.Update, p.patched:
		return inPatches
	case p.hasMembers():
		return inStrips
	case p.scansColumns(p.tile) && p.count(0) > 1:
		return inColumns
	case len(p.axes) == 1 && p.rangePoints == 1 && !p.isNested():
		return inPieces
	case p.row < 0:
		return inTiles
	}
	return inRows
}

// scansColumns reports whether p is a scan, or a scatter, whose lanes are neighbours in memory.
func (p *stagePlan) scansColumns(t tile) bool {
	return p.rangePoints > 1 && len(p.axes) > 0 && scatters(p.stage) && t.vector == 0 && p.stage.Writes[0].Position(p.axes[0].v) == 0
}

// patchOf gives the points along each axis of the part of p for which its guests are computed. It is nil if p takes none.
func (m *model) patchOf(p *stagePlan) (patch []int64) {
	form := m.formOf(p)
	if form == inProducts || form == inPieces || form == inTiles && p.rangePoints == 1 || len(p.axes) == 0 || p.stepped != nil || p.tally == nil {
		return nil
	}
	for i, a := range p.axes {
		size := p.tile.size(i)
		switch {
		case i == p.tile.vector && (form == inPatches || form == inColumns):
			size *= p.tilesAcross()
		case i == p.row && form == inPatches:
			size *= max(patchHeight/size, 1)
		case i != p.row && (form == inRows || form == inStrips || p.patched):
			size = a.extent
		}
		patch = append(patch, min(size, a.extent))
	}
	return patch
}

// tilesAcross is the width of a patch.
func (p *stagePlan) tilesAcross() int64 {
	return max(cmp.Or(p.strip, patchWidth)/p.tile.size(p.tile.vector), 1)
}

// onCores nests the loops, and gives the one that runs over patches.
func (l *looper) onCores() (patches schedule.Var) {
	switch l.formOf(l.stagePlan) {
	case inProducts:
		l.productOnCores(l.product(l.stagePlan))
	case inPatches:
		return l.inPatches()
	case inStrips:
		return l.inStrips()
	case inColumns:
		return l.inColumns()
	case inPieces:
		l.innermost = schedule.NewLoop("within")
		l.st.Split(l.loops[0], l.loops[0], l.innermost, piece)
		l.spread(l.loops[0])
	case inTiles:
		l.spread(l.order...)
		return l.order[0]
	case inRows:
		l.putRowLast()
		l.spread(l.loops[l.row])
		return l.loops[l.row]
	}
	return nil
}

// spread shares loops between the cores, unless they are inside another stage's or are too brief.
func (l *looper) spread(loops ...schedule.Var) {
	if !l.isNested() && !l.isBrief() {
		l.st.Parallel(loops...)
	}
}

// isBrief reports whether one core is sure to finish the stage before others could join in.
func (l *looper) isBrief() bool {
	guessed := func(a axis) bool { return !a.exact }
	if l.tally == nil || l.hasMembers() || len(l.guests) > 0 || slices.ContainsFunc(slices.Concat(l.axes, l.rangesOf(l.stage)), guessed) {
		return false
	}
	return l.tiles(l.tile)*(l.time+l.class.tile+l.trips*l.class.iteration) < l.class.launch
}

func (l *looper) putRowLast() {
	if row := l.loops[l.row]; l.order[len(l.order)-1] != row {
		l.reorder(append(without(l.order, row), row))
	}
}

func (l *looper) inStrips() schedule.Var {
	row, strip, within := l.loops[l.row], schedule.NewLoop("strip"), schedule.NewLoop("within")
	step := l.group.step()
	var inner []schedule.Var
	// Guests at the loop that the line buffers slide along would keep it from starting early.
	if l.putRowLast(); step > l.tile.size(l.row) || len(l.guests) > 0 {
		l.st.Split(row, row, within, int(step/l.tile.size(l.row)))
		inner = append(inner, within)
	}
	split, rows := l.st.Split, l.group.rows(l.group.window)
	if (!l.axes[l.row].exact || l.Cores == 0) && l.strip == 0 {
		split, rows = l.st.SplitEvenly, l.group.leastRows()
	}
	split(row, strip, row, int(max((rows+step-1)/step, 1))).Parallel(strip)
	var home schedule.Var = strip
	if width, x := l.group.width(l.group.window), l.columns(); width < l.axes[x].extent && l.tile.vector == x {
		home = schedule.NewLoop("column")
		l.st.Split(l.loops[x], home, l.loops[x], int(max(width/l.tile.size(x), 1)))
		l.st.Reorder(slices.Concat(l.order[:len(l.order)-1], inner, []schedule.Var{row, home})...).Parallel(home)
	}
	for _, p := range l.group.members {
		l.s.Func(p.definition()).StoreAt(l.definition(), home).ComputeAt(l.definition(), row)
	}
	return within
}

func (l *looper) inPatches() schedule.Var {
	across, row, xi, yi := l.loops[l.tile.vector], l.loops[l.row], schedule.NewLoop("xi"), schedule.NewLoop("yi")
	l.st.Split(across, across, xi, int(l.tilesAcross())).Split(row, row, yi, int(max(patchHeight/l.tile.size(l.row), 1)))
	if l.innermost = xi; l.patched {
		l.st.Reorder(slices.Concat([]schedule.Var{xi, yi}, without(l.order, across, row), []schedule.Var{across, row})...).Parallel(across, row)
		return across
	}
	if l.sweptSteps(l.group) > 0 {
		l.inSweeps(xi, yi)
	} else {
		l.inSteps(xi, yi)
	}
	l.spread(l.order...)
	return l.order[0]
}

// inSteps takes a patch, whose loops are xi and yi, through one step after another. The members are made anew for each.
func (l *looper) inSteps(xi, yi schedule.Var) {
	l.st.Reorder(slices.Concat([]schedule.Var{xi, yi}, l.ranges, l.order)...)
	for _, p := range l.group.members {
		at := l.ranges[0]
		if l.isReadRowForRow(p) {
			at = yi
		}
		l.s.Func(p.definition()).ComputeAt(l.definition(), at)
	}
}

// isReadRowForRow reports whether each row of tiles reads rows of a member that nothing else does.
func (l *looper) isReadRowForRow(member *stagePlan) bool {
	f := member.stage.Writes[0].Func
	r, rows := l.reach(f), l.tile.size(l.row)
	return r != nil && len(l.hosts[l.g.Unit(f)]) == 1 && member.tile.size(member.row) <= rows &&
		slices.ContainsFunc(r.dims, func(s sweep) bool { return s.first.moves() == 1<<alongRows && s.hi-s.lo < rows })
}

func (l *looper) inColumns() schedule.Var {
	within := schedule.NewLoop("within")
	l.st.Split(l.loops[0], l.loops[0], within, int(l.tilesAcross())).Reorder(append([]schedule.Var{within}, l.ranges...)...)
	l.spread(l.order...)
	var asked []*ir.Func
	for _, call := range l.stage.Reads() {
		f := call.Func
		r, far := l.reach(f), f.IsInput() && l.bytesOf(f) > l.class.cacheBytes
		if r != nil && far && r.index.wild == 0 && r.index.movesAlong(alongRanges) && r.loads <= l.rangePoints*float64(l.tile.woven()) && !slices.Contains(asked, f) {
			l.st.Prefetch(schedule.GraphSource{Func: f}, l.ranges[0], ahead)
			asked = append(asked, f)
		}
	}
	return l.order[0]
}
