package strided

// searchBudget bounds the work of one overlap test. The layouts of real arrays
// take a few steps; only contrived strides come near it.
const searchBudget = 1 << 20

// Overlap reports whether two regions share a byte. Should the search exhaust
// its budget, it answers yes.
func Overlap(a, b Region) bool {
	if a.Run == 0 || b.Run == 0 {
		return false
	}
	// Counting up from a's lowest byte and down from b's highest, they share a
	// byte when some multiples of the strides add up to the distance between.
	distance := b.Offset + b.Span() - 1 - a.Offset
	var room [2*MaxRank + 1]term
	terms := append(room[:0], term{stride: 1, most: a.Run + b.Run - 2})
	for _, axes := range [2][]Axis{a.Axes, b.Axes} {
		for _, axis := range axes {
			terms = addTerm(terms, term{stride: axis.Stride, most: axis.Extent - 1})
		}
	}
	reach := 0
	for i := range terms {
		reach += terms[i].stride * terms[i].most
		terms[i].reach = reach
	}
	budget := searchBudget
	return solvable(terms, distance, &budget)
}

// A term is any multiple of stride from 0 to most.
type term struct {
	stride, most int
	reach        int // the greatest sum of this term and the smaller ones
}

// addTerm keeps terms sorted by stride, with equal strides combined.
func addTerm(terms []term, t term) []term {
	i := 0
	for i < len(terms) && terms[i].stride < t.stride {
		i++
	}
	if i < len(terms) && terms[i].stride == t.stride {
		terms[i].most += t.most
		return terms
	}
	terms = terms[:len(terms)+1]
	copy(terms[i+1:], terms[i:])
	terms[i] = t
	return terms
}

func solvable(terms []term, sum int, budget *int) bool {
	top, rest := terms[len(terms)-1], terms[:len(terms)-1]
	if sum < 0 || sum > top.reach {
		return false
	}
	if len(rest) == 0 {
		return true
	}
	for n := min(top.most, sum/top.stride); n >= 0 && sum-n*top.stride <= rest[len(rest)-1].reach; n-- {
		if *budget--; *budget < 0 || solvable(rest, sum-n*top.stride, budget) {
			return true
		}
	}
	return false
}

// Aliased reports whether two of r's runs share a byte.
func (r Region) Aliased() bool {
	if r.nested() {
		return false
	}
	for i, a := range r.Axes {
		first := Region{0, r.Run, r.Axes[:i:i]}
		others := Region{a.Stride, r.Run, append(first.Axes, Axis{a.Extent - 1, a.Stride})}
		if Overlap(first, others) {
			return true
		}
	}
	return false
}
