// Package strided describes regular sets of bytes, and copies, fills and
// compares them. It knows nothing of element types or devices.
package strided

import "iter"

// MaxRank is the most axes that a region or a copy has.
const MaxRank = 16

// An Axis repeats something Extent times, Stride bytes apart.
type Axis struct{ Extent, Stride int }

// A Region is a run of contiguous bytes, repeated along some axes.
// The zero Region is empty.
type Region struct {
	Offset int    // of the lowest byte
	Run    int    // bytes in each run
	Axes   []Axis // strides are positive and ascending
}

// NewRegion gives the bytes of an array whose first element, of elem bytes, is at
// offset first. It reorders axes in place and keeps the slice.
func NewRegion(first, elem int, axes []Axis) Region {
	sorted := axes[:0]
	for _, a := range axes {
		switch {
		case a.Extent == 0:
			return Region{}
		case a.Extent == 1 || a.Stride == 0:
			continue
		case a.Stride < 0:
			first += (a.Extent - 1) * a.Stride
			a.Stride = -a.Stride
		}
		i := len(sorted)
		sorted = sorted[:i+1]
		for ; i > 0 && sorted[i-1].Stride > a.Stride; i-- {
			sorted[i] = sorted[i-1]
		}
		sorted[i] = a
	}
	n := 0
	for _, a := range sorted {
		switch {
		case n == 0 && a.Stride == elem:
			elem *= a.Extent
		case n > 0 && a.Stride == sorted[n-1].Extent*sorted[n-1].Stride:
			sorted[n-1].Extent *= a.Extent
		default:
			sorted[n] = a
			n++
		}
	}
	return Region{first, elem, sorted[:n]}
}

// Span is the distance from the lowest byte to the end of the highest.
func (r *Region) Span() int { return span(r.Run, r.Axes) }

func span(run int, axes []Axis) int {
	for _, a := range axes {
		run += (a.Extent - 1) * a.Stride
	}
	return run
}

// Count is the number of runs.
func (r *Region) Count() int {
	count := 1
	for _, a := range r.Axes {
		count *= a.Extent
	}
	return count
}

// Bytes is the total length of the runs.
func (r *Region) Bytes() int { return r.Run * r.Count() }

// At is the same pattern of bytes, starting at another offset.
func (r Region) At(offset int) Region { return Region{offset, r.Run, r.Axes} }

// Runs yields the offset of each run.
func (r Region) Runs() iter.Seq[int] {
	return func(yield func(int) bool) {
		if r.Run > 0 {
			eachOffset(r.Offset, r.Axes, yield)
		}
	}
}

func eachOffset(offset int, axes []Axis, yield func(int) bool) bool {
	if len(axes) == 0 {
		return yield(offset)
	}
	outer := axes[len(axes)-1]
	for i := range outer.Extent {
		if !eachOffset(offset+i*outer.Stride, axes[:len(axes)-1], yield) {
			return false
		}
	}
	return true
}

// A copy engine pays for each run, so many short ones cost more than their gaps.
const (
	manyRuns = 4096
	shortRun = 256
)

// Scattered reports whether count runs of the given length are too many and too
// short to hand to a device's copy engine one by one.
func Scattered(count, run int) bool { return count > manyRuns && run < shortRun }

// Cover gives a region with the same span that contains r, and whose runs are
// neither scattered nor interlaced. It is r itself where r already is so.
func (r Region) Cover() Region {
	for len(r.Axes) > 0 && (Scattered(r.Count(), r.Run) || !r.nested()) {
		r = Region{r.Offset, span(r.Run, r.Axes[:1]), r.Axes[1:]}
	}
	return r
}

// Covered reports whether Cover adds nothing to r.
func (r Region) Covered() bool { return len(r.Cover().Axes) == len(r.Axes) }

// nested reports whether each axis steps over all of those inside it.
func (r Region) nested() bool {
	for i, a := range r.Axes {
		if a.Stride < span(r.Run, r.Axes[:i]) {
			return false
		}
	}
	return true
}

// Split cuts r into regions that each span at most limit bytes.
func (r Region) Split(limit int) []Region {
	if r.Span() <= limit {
		return []Region{r}
	}
	var parts []Region
	if len(r.Axes) == 0 {
		for done := 0; done < r.Run; done += limit {
			parts = append(parts, Region{Offset: r.Offset + done, Run: min(limit, r.Run-done)})
		}
		return parts
	}
	last := len(r.Axes) - 1
	inner, outer := Region{r.Offset, r.Run, r.Axes[:last:last]}, r.Axes[last]
	group := max(0, limit-inner.Span())/outer.Stride + 1
	for i := 0; i < outer.Extent; i += group {
		part := inner.At(r.Offset + i*outer.Stride)
		if n := min(group, outer.Extent-i); n > 1 {
			part.Axes = append(part.Axes, Axis{n, outer.Stride})
		}
		parts = append(parts, part.Split(limit)...)
	}
	return parts
}
