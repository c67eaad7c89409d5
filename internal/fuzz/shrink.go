package fuzz

import (
	"iter"
	"slices"
)

// A move yields simpler cases to try in the place of one.
type move func(testCase) iter.Seq[testCase]

// moves come in the order that makes later tries cheap soonest.
var moves = []move{fewerRuns, earlierOutputs, fewerLines, simplerTerms, simplerShapes}

// shrink makes c as simple as it can while it fails for the same cause, in at most budget runs.
func shrink(c testCase, v verdict, budget int, run func(testCase) verdict) (testCase, verdict) {
	tried := map[string]bool{c.key(): true}
	accept := func(candidate testCase) bool {
		if candidate = candidate.pruned(); tried[candidate.key()] || len(candidate.outputs) == 0 || len(tried) > budget {
			return false
		}
		tried[candidate.key()] = true
		again := run(candidate)
		if again.cause() != v.cause() {
			return false
		}
		c, v = candidate, again
		return true
	}
	for before := ""; before != c.key(); {
		before = c.key()
		for _, m := range moves {
			// A move starts again after each success, at about the place that it had come to.
			for place, found := 0, true; found; {
				place, found = firstAccepted(m(c), place, accept)
			}
		}
	}
	return c, v
}

func firstAccepted(candidates iter.Seq[testCase], skip int, accept func(testCase) bool) (place int, found bool) {
	for candidate := range candidates {
		if place >= skip && accept(candidate) {
			return place, true
		}
		place++
	}
	return place, false
}

func (c testCase) key() string { return c.source() + c.setup.GoString() }

func (c testCase) withRuns(runs ...Run) testCase {
	c.setup.Runs = runs
	return c
}

func fewerRuns(c testCase) iter.Seq[testCase] {
	var list []testCase
	if runs := c.setup.Runs; len(runs) > 1 {
		for i, run := range runs {
			alone := c.withRuns(run)
			list = append(list, alone)
			// A later run has code for any size.
			alone.setup.Dynamic = true
			list = append(list, alone, c.withRuns(slices.Delete(slices.Clone(runs), i, i+1)...))
		}
	}
	fixed, native := c, c
	fixed.setup.Dynamic, native.setup.Device = false, ""
	return slices.Values(append(list, fixed, native))
}

// earlierOutputs tries each Func as the only output.
func earlierOutputs(c testCase) iter.Seq[testCase] {
	var list []testCase
	for _, l := range c.lines {
		if l.output == nil {
			continue
		}
		n, name := c, l.names[0]
		n.outputs, n.setup = []string{name}, c.setup.clone()
		for _, run := range n.setup.Runs {
			if _, ok := run.Shapes[name]; !ok {
				extents := append(slices.Clone(run.Shapes[c.outputs[0]].Extents), slices.Repeat([]int{3}, *l.output)...)
				run.Shapes[name] = Shape{Extents: extents[:*l.output]}
			}
		}
		list = append(list, n)
	}
	return slices.Values(list)
}

func fewerLines(c testCase) iter.Seq[testCase] {
	list := []testCase{c.without(func(l line) bool { return l.directs })}
	for _, l := range slices.Backward(c.lines) {
		if !l.needed && (l.directs || len(l.about) > 0) {
			list = append(list, c.without(func(other line) bool { return other.term == l.term }))
		}
	}
	return slices.Values(list)
}

func simplerTerms(c testCase) iter.Seq[testCase] {
	return func(yield func(testCase) bool) {
		for i, l := range slices.Backward(c.lines) {
			var terms []*term
			l.term.walk(func(t *term) { terms = append(terms, t) })
			for _, t := range terms {
				for _, by := range t.simpler() {
					n := c
					n.lines = slices.Clone(c.lines)
					if n.lines[i].term = l.term.replace(t, by.as(t.sort)); !yield(n) {
						return
					}
				}
			}
		}
	}
}

// simpler lists terms that could soundly take t's place: constants, and what is inside it.
func (t *term) simpler() (list []*term) {
	switch t.sort.role {
	case fixed:
		return nil
	case literal:
		list = []*term{number(0), number(1), number(2)}
		if i := slices.IndexFunc(list, func(n *term) bool { return n.form == t.form }); i >= 0 {
			return list[:i]
		}
		return list
	}
	zero, one := constant(t.sort, 0), constant(t.sort, wholeBits(t.sort.typ, 1))
	if t.form == zero.form || t.form == one.form {
		return nil
	}
	list = []*term{zero, one}
	size := len(t.String())
	t.walk(func(inner *term) {
		switch {
		case inner != t && inner.sort.fits(t.sort):
			list = append(list, inner)
		case inner.sort.role == value && t.sort.role == value:
			if converted := convert(inner, t.sort); len(converted.String()) < size {
				list = append(list, converted)
			}
		}
	})
	return list
}

func simplerShapes(c testCase) iter.Seq[testCase] {
	var list []testCase
	for i, run := range c.setup.Runs {
		change := func(edit func(Run)) {
			n := c
			n.setup = c.setup.clone()
			edit(n.setup.Runs[i])
			list = append(list, n)
		}
		change(func(r Run) { clear(r.Params) })
		for _, name := range sortedKeys(run.Shapes) {
			for _, s := range run.Shapes[name].simpler() {
				change(func(r Run) { r.Shapes[name] = s })
			}
		}
	}
	return slices.Values(list)
}

func (s Shape) simpler() []Shape {
	list := []Shape{{Mins: s.Mins, Extents: s.Extents, Fit: s.Fit, Whole: s.Whole, Ulps: s.Ulps}}
	for _, edit := range []func(*Shape){
		func(s *Shape) { s.Mins = nil }, func(s *Shape) { s.Order = nil }, func(s *Shape) { s.Gap = 0 }, func(s *Shape) { s.Pad = 0 },
		func(s *Shape) { s.Aligned = false }, func(s *Shape) { s.Flips = 0 }, func(s *Shape) { s.Margin = 0 }, func(s *Shape) { s.GuardStart = false },
	} {
		n := s
		edit(&n)
		list = append(list, n)
	}
	for d, extent := range s.Extents {
		for _, less := range []int{1, (extent + 1) / 2, max(extent-1, 1)} {
			n := s
			n.Extents = slices.Clone(s.Extents)
			n.Extents[d] = less
			list = append(list, n)
		}
	}
	return list
}
