package strided

import "iter"

// A Step is one axis of a copy, with its stride in bytes on either side.
type Step struct{ Extent, Dst, Src int }

// A Copy moves a run of contiguous bytes, repeatedly along some steps.
// The zero Copy moves nothing.
type Copy struct {
	Dst, Src int    // offsets of the first run
	Run      int    // bytes in each run
	Steps    []Step // destination strides are positive and ascending
}

// NewCopy plans a copy between two arrays of elem-byte elements whose first ones
// are at offsets dst and src. It reorders steps in place and keeps the slice.
func NewCopy(dst, src, elem int, steps []Step) Copy {
	sorted := steps[:0]
	for _, s := range steps {
		switch {
		case s.Extent == 0:
			return Copy{}
		case s.Extent == 1:
			continue
		case s.Dst < 0:
			dst, src = dst+(s.Extent-1)*s.Dst, src+(s.Extent-1)*s.Src
			s.Dst, s.Src = -s.Dst, -s.Src
		}
		i := len(sorted)
		sorted = sorted[:i+1]
		for ; i > 0 && sorted[i-1].Dst > s.Dst; i-- {
			sorted[i] = sorted[i-1]
		}
		sorted[i] = s
	}
	n := 0
	for _, s := range sorted {
		switch {
		case n == 0 && s.Dst == elem && s.Src == elem:
			elem *= s.Extent
		case n > 0 && s.continues(sorted[n-1]):
			sorted[n-1].Extent *= s.Extent
		default:
			sorted[n] = s
			n++
		}
	}
	return Copy{dst, src, elem, sorted[:n]}
}

func (s Step) continues(inner Step) bool {
	return s.Dst == inner.Extent*inner.Dst && s.Src == inner.Extent*inner.Src
}

// Count is the number of runs.
func (c Copy) Count() int {
	count := 1
	for _, s := range c.Steps {
		count *= s.Extent
	}
	return count
}

// Runs yields the destination and source offsets of each run.
func (c Copy) Runs() iter.Seq2[int, int] {
	return func(yield func(dst, src int) bool) {
		if c.Run > 0 {
			eachPair(c.Dst, c.Src, c.Steps, yield)
		}
	}
}

func eachPair(dst, src int, steps []Step, yield func(dst, src int) bool) bool {
	if len(steps) == 0 {
		return yield(dst, src)
	}
	outer := steps[len(steps)-1]
	for i := range outer.Extent {
		if !eachPair(dst+i*outer.Dst, src+i*outer.Src, steps[:len(steps)-1], yield) {
			return false
		}
	}
	return true
}

// Do performs the copy. The two sides must share no byte.
func (c Copy) Do(dst, src []byte) {
	if len(c.Steps) == 0 {
		copy(dst[c.Dst:c.Dst+c.Run], src[c.Src:c.Src+c.Run])
		return
	}
	var room [MaxRank]Step
	a, b, outer := innerPlane(append(room[:0], c.Steps...))
	eachPair(c.Dst, c.Src, outer, func(to, from int) bool {
		copyPlane(dst, src, to, from, c.Run, a, b)
		return true
	})
}

// innerPlane takes out the step that is densest in the destination and, of the
// others, the one densest in the source. Copying their plane at once uses whole
// cache lines on both sides.
func innerPlane(steps []Step) (a, b Step, outer []Step) {
	if len(steps) == 1 {
		return steps[0], Step{Extent: 1}, nil
	}
	for i := len(steps) - 1; i > 1; i-- {
		if abs(steps[i].Src) < abs(steps[i-1].Src) {
			steps[i], steps[i-1] = steps[i-1], steps[i]
		}
	}
	return steps[0], steps[1], steps[2:]
}

func abs(n int) int { return max(n, -n) }

// Mirror copies r's pattern of bytes between two slices that each start at its lowest byte.
func (r *Region) Mirror(dst, src []byte) {
	if len(r.Axes) == 0 {
		copy(dst[:r.Run], src[:r.Run])
		return
	}
	var room [MaxRank]Step
	for i, a := range r.Axes {
		room[i] = Step{a.Extent, a.Stride, a.Stride}
	}
	Copy{Run: r.Run, Steps: room[:len(r.Axes)]}.Do(dst, src)
}
