package strided

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

// offsets lists the offset of each element, axis 0 fastest.
func offsets(first int, axes []Axis) []int {
	all := []int{first}
	for _, a := range axes {
		inner := slices.Clone(all)
		all = all[:0]
		for i := range a.Extent {
			for _, offset := range inner {
				all = append(all, offset+i*a.Stride)
			}
		}
	}
	return all
}

func byteSet(starts []int, run int) map[int]bool {
	set := map[int]bool{}
	for _, start := range starts {
		for i := range run {
			set[start+i] = true
		}
	}
	return set
}

func bytesOf(r Region) map[int]bool { return byteSet(slices.Collect(r.Runs()), r.Run) }

// anyRegion has strides that may be negative, zero, interlaced or aliased.
func anyRegion(random *rand.Rand) (Region, map[int]bool) {
	first, elem, axes := 400+random.IntN(40), 1<<random.IntN(3), make([]Axis, random.IntN(4))
	for i := range axes {
		axes[i] = Axis{random.IntN(5) + min(random.IntN(20), 1), elem * (random.IntN(17) - 6)}
	}
	want := byteSet(offsets(first, axes), elem)
	return NewRegion(first, elem, axes), want
}

func TestRegionsAgreeWithSetsOfBytes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 20000 {
		a, inA := anyRegion(random)
		b, inB := anyRegion(random)
		if !maps.Equal(bytesOf(a), inA) {
			t.Fatalf("%v has the wrong bytes", a)
		}
		shared := slices.ContainsFunc(slices.Collect(maps.Keys(inA)), func(offset int) bool { return inB[offset] })
		if Overlap(a, b) != shared {
			t.Fatalf("Overlap(%v, %v) is not %v", a, b, shared)
		}
		if aliased := len(inA) != a.Bytes(); a.Aliased() != aliased {
			t.Fatalf("%v.Aliased() is not %v", a, aliased)
		}
		limit, inParts := 1+random.IntN(60), map[int]bool{}
		for _, part := range a.Split(limit) {
			if maps.Copy(inParts, bytesOf(part)); part.Span() > limit {
				t.Fatalf("%v, of %v, spans more than %d", part, a, limit)
			}
		}
		cover := a.Cover()
		inCover := bytesOf(cover)
		if maps.Copy(inCover, inA); !maps.Equal(inParts, inA) || len(inCover) != cover.Bytes() || cover.Span() != a.Span() {
			t.Fatalf("%v has wrong parts, or the wrong cover %v", a, cover)
		}
	}
}

func TestPlanesOfALargeImageDoNotOverlap(t *testing.T) {
	plane := func(c, x int) Region { return NewRegion(3*x+c, 1, []Axis{{2000, 3}, {50000, 12032}}) }
	if Overlap(plane(0, 0), plane(1, 0)) || Overlap(plane(2, 0), plane(2, 2000)) || !Overlap(plane(2, 0), plane(2, 1999)) {
		t.Error("wrong answer")
	}
	if cover := plane(0, 0).Cover(); cover.Run != 5998 || len(cover.Axes) != 1 {
		t.Errorf("the cover is %v, not the rows", cover)
	}
}

// anyLayout gives an array, with no aliasing, in any order and direction.
func anyLayout(random *rand.Rand, elem int, extents []int) (first int, axes []Axis, size int) {
	first, axes, size = random.IntN(3), make([]Axis, len(extents)), elem*(1+random.IntN(4)/3)
	for _, i := range random.Perm(len(extents)) {
		axes[i] = Axis{extents[i], size}
		if random.IntN(4) == 0 {
			first, axes[i].Stride = first+(extents[i]-1)*size, -size
		}
		size = size*extents[i] + elem*(random.IntN(3)/2)
	}
	return first, axes, size + 3
}

func anyExtents(random *rand.Rand) []int {
	extents := make([]int, random.IntN(4))
	for i := range extents {
		extents[i] = 1 + random.IntN([]int{300, 70, 4}[i]>>random.IntN(3))
	}
	random.Shuffle(len(extents), func(i, j int) { extents[i], extents[j] = extents[j], extents[i] })
	return extents
}

func noise(random *rand.Rand, size int) []byte {
	memory := make([]byte, size)
	for i := range memory {
		memory[i] = byte(random.Uint32())
	}
	return memory
}

func TestCopyAndFillChangeExactlyTheirElements(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 1500 {
		elem, extents := 1<<random.IntN(4), anyExtents(random)
		to, dstAxes, dstSize := anyLayout(random, elem, extents)
		from, srcAxes, srcSize := anyLayout(random, elem, extents)
		dst, src, steps := noise(random, dstSize), noise(random, srcSize), make([]Step, len(extents))
		for i := range steps {
			steps[i] = Step{extents[i], dstAxes[i].Stride, srcAxes[i].Stride}
		}
		want, targets, sources := slices.Clone(dst), offsets(to, dstAxes), offsets(from, srcAxes)
		for i, target := range targets {
			copy(want[target:][:elem], src[sources[i]:])
		}
		c := NewCopy(to, from, elem, steps)
		if c.Do(dst, src); !bytes.Equal(dst, want) {
			t.Fatalf("%+v is wrong", c)
		}
		value := noise(random, elem)
		for _, target := range targets {
			copy(want[target:], value)
		}
		r := NewRegion(to, elem, dstAxes)
		if r.Fill(dst, value); !bytes.Equal(dst, want) {
			t.Fatalf("filling %+v is wrong", r)
		}
	}
}
