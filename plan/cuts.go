package plan

import (
	"math"
	"slices"
	"sort"

	"github.com/lux/lux/ir"
)

const (
	// dispatchLoad is the share of a submission that a dispatch takes, however little it does.
	dispatchLoad = 1.0 / (1 << 14)
	// maxPieces bounds how finely a grid is cut for a watchdog, as the estimate of its work may be far too high.
	maxPieces = 1024
)

// dispatch adds the tasks of one launch on the device, cutting it up wherever it
// is past one of the device's limits.
func (b *binder) dispatch(l *ir.Launch) error {
	var boxes [][]span
	for _, box := range l.Blocks {
		if spans := b.spans(box); volume(spans) > 0 {
			boxes = append(boxes, spans)
		}
	}
	// Spans order the pieces of a kernel, so only a kernel with none can overlap another.
	continues := l.Disjoint && b.gridOpen && len(l.Spans) == 0
	if b.gridOpen = len(boxes) > 0; !b.gridOpen {
		return nil
	}
	t, err := b.deviceTask(l)
	if err != nil {
		return err
	}
	whole := b.spans(l.Spans)
	return b.cutSpans(l, whole, 0, b.serialLimit(l, whole), func(spans []span) error {
		t.Disjoint = continues
		return b.addGrids(t, l, boxes, spans)
	})
}

func volume(box []span) int64 {
	n := int64(1)
	for _, s := range box {
		n *= s.count()
	}
	return n
}

// addGrids adds the dispatches that run one piece of a kernel's spans.
func (b *binder) addGrids(t Task, l *ir.Launch, boxes [][]span, spans []span) error {
	work := float64(b.over(l, spans, l.Work))
	perGroup := share(work*float64(l.Kernel.Threads), b.Device.MaxWork)
	for _, box := range boxes {
		for _, grid := range b.cutGrid(box, max(int64(min(1/perGroup, 1<<62)), volume(box)/maxPieces)) {
			t.Load, t.Push = dispatchLoad+max(perGroup*float64(volume(grid[:])), share(work, b.Device.MaxSerialWork)), nil
			for d, axis := range grid {
				t.Groups[d], t.Push = uint32(axis.count()), append(t.Push, int32(axis.first))
			}
			for _, s := range spans {
				t.Push = append(t.Push, int32(s.first), int32(s.last))
			}
			if err := b.add(t); err != nil {
				return err
			}
			t.Disjoint = true
		}
	}
	return nil
}

// share is 0 if there is no limit.
func share(work float64, limit int64) float64 {
	if limit == 0 {
		return 0
	}
	return work / float64(limit)
}

// cutGrid divides a box of workgroups into even ones of at most so many, that one dispatch can cover.
func (b *binder) cutGrid(box []span, groups int64) [][3]span {
	grids := [][3]span{{}}
	for d, axis := range box {
		pieces := ceilDiv(axis.count(), max(min(groups, int64(b.Device.MaxGroups)), 1))
		length := ceilDiv(axis.count(), pieces)
		var cut [][3]span
		for first := axis.first; first <= axis.last; first += length {
			for _, grid := range grids {
				grid[d] = span{first, min(first+length-1, axis.last)}
				cut = append(cut, grid)
			}
		}
		grids, groups = cut, groups/length
	}
	return grids
}

func ceilDiv(a, b int64) int64 { return (a + b - 1) / b }

// serialLimit is the most work for an invocation of one dispatch: the device's, unless no cut can meet that.
func (b *binder) serialLimit(l *ir.Launch, spans []span) int64 {
	if b.Device.MaxSerialWork == 0 {
		return math.MaxInt64
	}
	finest := slices.Clone(spans)
	for i, s := range spans {
		finest[i].last = min(s.first, s.last)
	}
	return max(b.Device.MaxSerialWork, b.over(l, finest, l.Work))
}

// cutSpans visits, in order, pieces of a kernel's outer loops that are short enough
// for the device to run to their end. Those before level are cut already.
func (b *binder) cutSpans(l *ir.Launch, spans []span, level int, serial int64, visit func([]span) error) error {
	fits := func(piece []span) bool { return b.withinLoopCap(l, piece) && b.over(l, piece, l.Work) <= serial }
	if fits(spans) || level == len(spans) && b.withinLoopCap(l, spans) {
		return visit(spans)
	}
	if level == len(spans) {
		return ir.Errorf(l.Kernel.Pos, "each invocation of %s would loop about %d times, but this device stops one after %d; "+
			"spread its loops over more threads, or compute its long reductions at the root",
			l.Kernel.Name, b.env.Int(l.Trips), b.Device.MaxLoopTrips)
	}
	piece := slices.Clone(spans)
	for rest := spans[level]; rest.count() > 0; rest.first = piece[level].last + 1 {
		n := sort.Search(int(rest.count()), func(i int) bool {
			piece[level] = span{rest.first, rest.first + int64(i)}
			return !fits(piece)
		})
		piece[level] = span{rest.first, rest.first + int64(max(n, 1)) - 1}
		if err := b.cutSpans(l, piece, level+1, serial, visit); err != nil {
			return err
		}
	}
	return nil
}

func (b *binder) withinLoopCap(l *ir.Launch, spans []span) bool {
	return l.Trips == nil || b.Device.MaxLoopTrips == 0 || b.over(l, spans, l.Trips) < b.Device.MaxLoopTrips
}

// over evaluates a count, which may be nil, for a piece of a kernel's spans.
func (b *binder) over(l *ir.Launch, spans []span, count *ir.Expr) int64 {
	if count == nil {
		return 0
	}
	for i, s := range spans {
		b.env.Set(l.Kernel.Spans[i].First, uint64(s.first))
		b.env.Set(l.Kernel.Spans[i].Last, uint64(s.last))
	}
	return b.env.Int(count)
}
