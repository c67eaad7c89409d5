package fuzz

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lux/lux/ir"
)

// A loop is one of a nest's.
type loop struct {
	// name is empty if it has none.
	name   string
	kind   ir.LoopKind
	ranged bool
	// closed says that nothing may be placed at it.
	closed bool
}

// A nest is a definition whose loops are being drawn.
type nest struct {
	*planner
	unit *unit
	def  *definition
	// at is where it is computed.
	at, stored site
	// loops are innermost first, without those that Vectorize and Unroll make.
	loops []*loop
	// loopDirectives are the first of its directives, which made those loops.
	directives, loopDirectives []string
	// together says that it shares loops with another nest, and apart that it cannot.
	together, apart bool
	// copies counts the points that are written out together.
	copies int
}

func newNest(p *planner, u *unit, def *definition, at site) *nest {
	n := &nest{planner: p, unit: u, def: def, at: at, copies: 1}
	for i, name := range slices.Concat(def.ranges, def.vars) {
		n.loops = append(n.loops, &loop{name: name, ranged: i < len(def.ranges)})
	}
	return n
}

func (n *nest) stage() string {
	if n.def.update {
		return fmt.Sprintf("%s.Update(%s)", n.name, n.def.ref)
	}
	return fmt.Sprintf("%s.Func(%s)", n.name, n.def.ref)
}

// say adds a directive.
func (n *nest) say(format string, args ...any) {
	directive := fmt.Sprintf(format, args...)
	n.directives = append(n.directives, directive)
	n.direct(text("%s.%s", n.stage(), directive))
}

func names(loops []*loop) string {
	var list []string
	for _, l := range loops {
		list = append(list, l.name)
	}
	return strings.Join(list, ", ")
}

func (n *nest) newLoop(like *loop) *loop {
	return &loop{name: n.declareVar(n.fresh(like.name[:1])), ranged: like.ranged}
}

// free lists the loops that may run in any order, and rarely one that may not.
func (n *nest) free() []*loop {
	return filter(n.loops, func(l *loop) bool { return !l.ranged || n.chance(1) })
}

// reshapes change which loops there are, and their order.
var reshapes = []way[*nest]{
	{8, (*nest).split},
	{2, (*nest).fuse},
	{4, (*nest).reorder},
	{3, (*nest).tile},
	{1, (*nest).rename},
}

// finishes say how the loops run. Their weights are percentages.
var finishes = []way[*nest]{
	{60, (*nest).vectorize},
	{25, (*nest).unroll},
	{100, (*nest).spread},
}

func (n *nest) drawLoops() {
	if n.def.shape == folding && n.chance(50) {
		n.say("Atomic()")
		for _, l := range n.loops {
			l.ranged = false
		}
	}
	if len(n.loops) == 0 {
		if n.gpu && n.at.isRoot() && n.unit.rank == 0 && !n.def.loopless {
			n.singleThread()
		}
		return
	}
	if n.def.unordered {
		n.say("Reorder(%s)", names(n.loops))
	}
	for range n.among(0, 0, 0, 0, 1, 1, 1, 2, 3) {
		doOne(n.dice, reshapes, n)
	}
	doSome(n.dice, finishes, n)
	n.loopDirectives = slices.Clone(n.directives)
}

// leaveOpen gives a root stage no directives, so that lux spreads its outermost loop.
func (n *nest) leaveOpen() {
	if last := len(n.loops) - 1; last >= 0 && !n.loops[last].ranged {
		n.loops[last].kind = ir.Parallel
	}
	for _, l := range n.loops {
		l.closed = n.def.unordered || n.device && n.chance(80)
	}
}

func (n *nest) factor() int { return n.among(1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 8, 16) }

// divide puts a new loop just inside l.
func (n *nest) divide(l *loop) *loop {
	inner := n.newLoop(l)
	n.loops = slices.Insert(n.loops, slices.Index(n.loops, l), inner)
	return inner
}

func (n *nest) split() { n.splitLoop(pick(n.dice, n.loops)) }

func (n *nest) splitLoop(l *loop) *loop {
	whole, inner := l.name, n.divide(l)
	if n.chance(15) {
		l.name = n.newLoop(l).name
	}
	verb := "Split"
	if !n.gpu && n.chance(15) {
		verb = "SplitEvenly"
	}
	n.say(verb+"(%s, %s, %s, %d)", whole, l.name, inner.name, n.factor())
	n.tail(l)
	return inner
}

// tail sometimes says how the split that has just made l ends.
func (n *nest) tail(l *loop) {
	tails := []string{"Guard", "Predicate", "Predicate", "ShiftInwards", "ShiftInwards", "RoundUp", "RoundUp"}
	if n.def.update && n.chance(95) {
		tails = tails[:3]
	}
	if n.chance(25) {
		n.say("Tail(%s, schedule.%s)", l.name, pick(n.dice, tails))
	}
}

func (n *nest) rename() {
	l := pick(n.dice, n.loops)
	name := n.newLoop(l).name
	n.say("Rename(%s, %s)", l.name, name)
	l.name = name
}

func (n *nest) fuse() {
	i, j := n.IntN(len(n.loops)), n.IntN(len(n.loops))
	inner, outer := n.loops[i], n.loops[j]
	if i == j || (inner.ranged || outer.ranged) && (!inner.ranged || !outer.ranged || j != i+1) && n.chance(97) {
		return
	}
	n.say("Fuse(%s, %s, %[1]s)", inner.name, outer.name)
	n.loops = slices.Delete(n.loops, j, j+1)
}

func isRanged(l *loop) bool { return l.ranged }

func (n *nest) reorder() {
	order, ranges := shuffled(n.dice, n.loops), filter(n.loops, isRanged)
	legal := n.chance(97)
	for i, l := range order {
		if l.ranged && legal {
			order[i], ranges = ranges[0], ranges[1:]
		}
	}
	n.loops = order
	n.say("Reorder(%s)", names(order))
}

// tiled splits two loops, and gives the four in the order in which Tile nests them.
func (n *nest) tiled(x, y *loop) []*loop {
	four := []*loop{n.divide(x), n.divide(y), x, y}
	for i, next := 0, 0; i < len(n.loops); i++ {
		if slices.Contains(four, n.loops[i]) {
			n.loops[i] = four[next]
			next++
		}
	}
	return four
}

func (n *nest) tile() {
	if free := n.free(); len(free) >= 2 {
		four := n.tiled(free[0], free[1])
		n.say("Tile(%s, %s, %d, %d)", names(four[2:]), names(four[:2]), n.factor(), n.factor())
		n.tail(four[n.between(2, 3)])
	}
}

// maxWritten is about the most operations in a stage once its copies are written out.
const maxWritten = 130

// strip vectorizes or unrolls l by one of the factors, if the code stays small.
func (n *nest) strip(directive string, l *loop, written bool, factors ...int) {
	factors = filter(factors, func(k int) bool { return !written || n.copies*k*(n.sizes[n.def]+2) <= maxWritten })
	if len(factors) == 0 {
		return
	}
	k := pick(n.dice, factors)
	if n.say("%s(%s, %d)", directive, l.name, k); written {
		n.copies *= k
	}
	n.tail(l)
}

func (n *nest) vectorize() {
	if free := n.free(); len(free) > 0 {
		n.strip("Vectorize", free[n.among(0, 0, 0, n.IntN(len(free)))], n.device && n.gpu, 2, 3, 4, 4, 4, 8, 8, 16)
	}
}

func (n *nest) unroll() { n.strip("Unroll", pick(n.dice, n.loops), true, 2, 2, 3, 4) }
