package schedule

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lux/lux/ir"
)

// A Dim is an axis of a stage's iteration space, counted from zero.
type Dim struct {
	Name string
	Kind ir.LoopKind
	// Ranged says that it comes from a range, so that its order matters.
	Ranged bool
	// Lanes marks the thread loop that GPULanes named.
	Lanes bool
	// Prefetches are made in each iteration.
	Prefetches []Prefetch

	name *ir.Var
	pos  ir.Pos // of the directive that set Kind
}

// A Prefetch asks for the part of Func that is read Distance iterations later.
type Prefetch struct {
	Func     *ir.Func
	Distance int
}

// A Step relates three axes: Whole = Outer*factor + Inner. A split makes the two
// parts with a fixed Factor; a fusion, whose Factor is 0, makes the whole.
type Step struct {
	Whole, Outer, Inner *Dim
	Factor              int
	Tail                Tail
	// Even says that a run may choose another factor, to suit its threads.
	Even bool
}

// A Nest is the loops of one stage.
type Nest struct {
	// Axes has one Dim for each of the stage's Vars, and then for each of its Ranges.
	Axes  []*Dim
	Steps []Step
	// Loops are innermost first. The last runs once, around the whole stage.
	Loops []*Dim

	// Atomic says that each write is indivisible, so that no loop has an order.
	Atomic bool
	// With, if not nil, is the nest that shares this one's outermost Shared loops.
	With   *Nest
	Shared int

	stage *ir.Stage
	// ranged is the order in which the loops over ranges must stay.
	ranged  []*Dim
	withPos ir.Pos
	// single says that GPUSingleThread was given.
	single bool
}

// Limits on the factors of directives.
const (
	maxFactor  = 1 << 24
	maxThreads = 1 << 20
	// MaxCopies is the most points that one stage may vectorize and unroll together.
	MaxCopies = 1024
	// MaxWrittenTerms is the longest inlined reduction that is written out with no loop.
	MaxWrittenTerms = 64
	// MaxNestedTerms is the most terms that it may have with those inside it.
	MaxNestedTerms = 256
)

func newNest(s *ir.Stage) *Nest {
	n := &Nest{stage: s}
	for _, v := range s.Vars {
		n.Axes = append(n.Axes, &Dim{Name: v.Name, name: v})
	}
	var ranges []*Dim
	for _, r := range s.Ranges {
		ranges = append(ranges, &Dim{Name: r.Var.Name, name: r.Var, Ranged: !r.Independent})
	}
	n.Loops = slices.Concat(ranges, n.Axes, []*Dim{{Name: "all", pos: s.Pos}})
	n.Axes, n.ranged = append(n.Axes, ranges...), slices.DeleteFunc(ranges, func(d *Dim) bool { return !d.Ranged })
	return n
}

func (n *Nest) index(v *ir.Var) int {
	return slices.IndexFunc(n.Loops[:len(n.Loops)-1], func(d *Dim) bool { return d.name == v })
}

func (n *Nest) loop(v *ir.Var) (*Dim, error) {
	if i := n.index(v); i >= 0 {
		return n.Loops[i], nil
	}
	var names []string
	for _, d := range n.Loops[:len(n.Loops)-1] {
		names = append(names, d.Name)
	}
	return nil, fmt.Errorf("%s has no loop %s (Vars are told apart by identity, not by name); its loops, innermost first, are: %s",
		n.stage.Name, v.Name, strings.Join(names, ", "))
}

func (n *Nest) loops(vars []*ir.Var) ([]*Dim, error) {
	var dims []*Dim
	for _, v := range vars {
		d, err := n.loop(v)
		if err != nil {
			return nil, err
		}
		if slices.Contains(dims, d) {
			return nil, fmt.Errorf("%s is listed twice", v.Name)
		}
		dims = append(dims, d)
	}
	return dims, nil
}

func (n *Nest) apply(d directive) error {
	switch d.verb {
	case atomic:
		return n.makeAtomic()
	case split, splitEvenly:
		return n.split(d.vars[0], d.vars[1], d.vars[2], d.number, d.verb == splitEvenly)
	case fuse:
		return n.fuse(d.vars[:2], d.vars[2])
	case rename:
		return n.rename(d.vars[0], d.vars[1])
	case singleThread:
		all := n.Loops[len(n.Loops)-1]
		all.Kind, all.pos, n.single = ir.GPUBlock, d.pos, true
		return nil
	}
	dims, err := n.loops(d.vars)
	if err != nil {
		return err
	}
	switch d.verb {
	case reorder:
		return n.reorder(dims)
	case tail:
		return n.tail(dims[0], Tail(d.number))
	case sink:
		n.sink(dims[0])
		return nil
	}
	for _, dim := range dims {
		if dim.Ranged && d.kind.Concurrent() {
			return fmt.Errorf("%s runs over a range, whose iterations may touch the same cell, so they would race; choose a loop over a Var, or use Atomic, RFactor or ParallelScan", dim.Name)
		}
		if dim.Kind, dim.pos, dim.Lanes = d.kind, d.pos, d.kind == ir.GPULane; dim.Lanes {
			dim.Kind = ir.GPUThread
		}
	}
	return nil
}

func (n *Nest) rename(v, name *ir.Var) error {
	dim, err := n.loop(v)
	if err != nil {
		return err
	}
	if err := n.fresh(name, dim); err != nil {
		return err
	}
	dim.Name, dim.name = name.Name, name
	return nil
}

func (n *Nest) tail(dim *Dim, t Tail) error {
	i := slices.IndexFunc(n.Steps, func(s Step) bool { return s.Factor > 0 && (s.Outer == dim || s.Inner == dim) })
	switch {
	case i < 0:
		return fmt.Errorf("%s does not come from a split; split it first", dim.Name)
	case t > RoundUp:
		return fmt.Errorf("there is no tail %d; use Guard, Predicate, ShiftInwards or RoundUp", t)
	case n.Steps[i].Tail != 0 && n.Steps[i].Tail != t:
		return fmt.Errorf("the split that made %s has another tail already; keep one of the two", dim.Name)
	case t > Predicate && n.stage.Update:
		return errors.New("that tail computes some points twice, which would change an update's result; use Guard")
	}
	n.Steps[i].Tail = t
	return nil
}

// fresh checks that v can name a new loop, once the replaced ones are gone.
func (n *Nest) fresh(v *ir.Var, replaced ...*Dim) error {
	if i := n.index(v); i >= 0 && !slices.Contains(replaced, n.Loops[i]) {
		return fmt.Errorf("%s already names another of its loops; use a new Var", v.Name)
	}
	return nil
}

func replace(list []*Dim, old *Dim, with ...*Dim) []*Dim {
	if i := slices.Index(list, old); i >= 0 {
		return slices.Replace(list, i, i+1, with...)
	}
	return list
}

func checkFactor(v *ir.Var, factor int) error {
	if factor < 1 || factor > maxFactor {
		return fmt.Errorf("the factor for %s is %d; it must be from 1 to %d", v.Name, factor, maxFactor)
	}
	return nil
}

func (n *Nest) split(v, outerName, innerName *ir.Var, factor int, even bool) error {
	whole, err := n.loop(v)
	if err != nil {
		return err
	}
	if err := checkFactor(v, factor); err != nil {
		return err
	}
	if outerName == innerName {
		return fmt.Errorf("%s cannot name both the outer and the inner loop; use a new Var", innerName.Name)
	}
	for _, name := range []*ir.Var{outerName, innerName} {
		if err := n.fresh(name, whole); err != nil {
			return err
		}
	}
	outer, inner := *whole, &Dim{Name: innerName.Name, name: innerName, Ranged: whole.Ranged}
	outer.Name, outer.name = outerName.Name, outerName
	n.Steps = append(n.Steps, Step{Whole: whole, Outer: &outer, Inner: inner, Factor: factor, Even: even})
	n.Loops, n.ranged = replace(n.Loops, whole, inner, &outer), replace(n.ranged, whole, inner, &outer)
	return nil
}

func (n *Nest) fuse(parts []*ir.Var, name *ir.Var) error {
	dims, err := n.loops(parts)
	if err != nil {
		return err
	}
	if err := n.fresh(name, dims...); err != nil {
		return err
	}
	inner, outer := dims[0], dims[1]
	switch {
	case inner.Kind != ir.Serial || outer.Kind != ir.Serial:
		return fmt.Errorf("%s and %s must both be serial; fuse them first, then say how the fused loop runs", inner.Name, outer.Name)
	case inner.Ranged != outer.Ranged:
		return fmt.Errorf("only one of %s and %s runs over a range; fuse two Vars or two ranges", inner.Name, outer.Name)
	case inner.Ranged && slices.Index(n.ranged, outer) != slices.Index(n.ranged, inner)+1:
		return fmt.Errorf("that would change the order of the update; fuse a range with the one just outside it")
	}
	whole := &Dim{Name: name.Name, name: name, Ranged: inner.Ranged}
	n.Steps = append(n.Steps, Step{Whole: whole, Outer: outer, Inner: inner})
	n.Loops, n.ranged = replace(replace(n.Loops, outer), inner, whole), replace(replace(n.ranged, outer), inner, whole)
	return nil
}

func (n *Nest) reorder(dims []*Dim) error {
	order := reordered(n.Loops, dims)
	if !slices.Equal(n.ranged, slices.DeleteFunc(slices.Clone(order), func(d *Dim) bool { return !d.Ranged })) {
		return fmt.Errorf("that would change the order in which the update runs over its ranges; move only loops over Vars")
	}
	n.Loops = order
	return nil
}

// sink moves a loop over a Var inwards. A vector stays outside the unrolled
// copies, so that one test of its lanes serves them all.
func (n *Nest) sink(dim *Dim) {
	if dim.Ranged {
		return
	}
	n.Loops = replace(n.Loops, dim)
	at := 0
	for dim.Kind == ir.Vectorized && n.Loops[at].Kind == ir.Unrolled && !n.Loops[at].Ranged {
		at++
	}
	n.Loops = slices.Insert(n.Loops, at, dim)
}

// IsMasked reports whether d is a vector that comes from a split whose tail is Predicate.
func (n *Nest) IsMasked(d *Dim) bool {
	masked := false
	for part, i := d, len(n.Steps)-1; i >= 0; i-- {
		if s := n.Steps[i]; s.Factor > 0 && (s.Inner == part || s.Outer == part) {
			part, masked = s.Whole, masked || s.Tail == Predicate
		}
	}
	return masked && d.Kind == ir.Vectorized
}

// Has reports whether one of the loops is of the given kind.
func (n *Nest) Has(kind ir.LoopKind) bool {
	return slices.ContainsFunc(n.Loops, func(d *Dim) bool { return d.Kind == kind })
}

// Bound is the most iterations that a split lets d have, or 0 if there is no limit.
func (n *Nest) Bound(d *Dim) int {
	for _, s := range n.Steps {
		if s.Even {
			continue
		}
		if s.Factor > 0 && s.Inner == d {
			return s.Factor
		}
		if s.Factor > 0 && s.Outer == d {
			return (n.Bound(s.Whole) + s.Factor - 1) / s.Factor
		}
	}
	return 0
}

// MaxOwnBins is the most cells of which each invocation of a software device gets a copy,
// in the place of atomic writes. Those are a processor's locked instructions, even in shared memory.
const MaxOwnBins = 1 << 10
