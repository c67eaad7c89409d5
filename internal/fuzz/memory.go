package fuzz

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/edges"
	"github.com/lux/lux/ir"
)

const (
	quadBytes = 16
	// inputBits bounds the whole numbers in an input of floats.
	inputBits = 4
	// maxElements keeps a region that has run away from taking the machine with it.
	maxElements = 1 << 22
)

// layout gives the view's dimensions, the element at its minima, and the size of the memory.
func (s Shape) layout(t ir.Type) (dims []buffer.Dim, first, size int) {
	align := func(n int) int {
		if unit := quadBytes / t.Bytes(); s.Aligned {
			return (n + unit - 1) / unit * unit
		}
		return n
	}
	dims, first = make([]buffer.Dim, len(s.Extents)), align(s.Margin)
	stride, span := 1+s.Gap, 1
	for i := range dims {
		d := i
		if len(s.Order) > 0 {
			d = s.Order[i]
		}
		dims[d] = buffer.Dim{Extent: s.Extents[d], Stride: stride}
		if len(s.Mins) > 0 {
			dims[d].Min = s.Mins[d]
		}
		reach := stride * max(s.Extents[d]-1, 0)
		if span += reach; s.Flips>>d&1 != 0 {
			first, dims[d].Stride = first+reach, -stride
		}
		if stride *= max(s.Extents[d], 1); d == 0 {
			stride = align(stride + s.Pad)
		}
	}
	return dims, first, align(s.Margin) + span + s.Margin
}

// A block is memory next to a guard page, with a buffer on it.
type block struct {
	shape   Shape
	typ     ir.Type
	bytes   []byte
	view    *buffer.Untyped
	release func() error
}

func newBlock(t ir.Type, s Shape) (*block, error) {
	dims, first, size := s.layout(t)
	if size > maxElements {
		return nil, fmt.Errorf("%w: a buffer of %v", errTooLarge, s.Extents)
	}
	bytes, release, err := guarded(size*t.Bytes(), s.GuardStart)
	if err != nil {
		return nil, err
	}
	view, err := buffer.WrapBytes(t, bytes, first, dims...)
	if err != nil {
		return nil, errors.Join(err, release())
	}
	return &block{s, t, bytes, view, release}, nil
}

var errTooLarge = errors.New("the case is past the fuzzer's own budget")

func (b *block) close() error { return errors.Join(b.view.Close(), b.release()) }

func (b *block) len() int { return len(b.bytes) / b.typ.Bytes() }

func (b *block) get(i int) uint64 {
	var word [8]byte
	copy(word[:b.typ.Bytes()], b.bytes[i*b.typ.Bytes():])
	return binary.LittleEndian.Uint64(word[:])
}

func (b *block) set(i int, bits uint64) {
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], bits)
	copy(b.bytes[i*b.typ.Bytes():], word[:b.typ.Bytes()])
}

// fill sets all of the memory, gaps included.
func (b *block) fill(rng *rand.Rand) {
	next := numbers(rng, b.typ)
	if b.shape.Whole {
		next = func() uint64 { return wholeNumber(rng, b.typ, inputBits) }
	}
	for i := range b.len() {
		b.set(i, next())
	}
}

// numbers draws the values of a type: some of its edges, some small, and others.
func numbers(rng *rand.Rand, t ir.Type) func() uint64 {
	edges := edges.Of(t)
	return func() uint64 {
		switch kind := rng.IntN(4); {
		case t.IsBool():
			return uint64(kind & 1)
		case kind == 0:
			return edges[rng.IntN(len(edges))]
		case kind == 1:
			return wholeBits(t, rng.IntN(17)-8)
		case t.IsFloat():
			return t.FloatBits(math.Copysign(rng.ExpFloat64()*30+0.01, float64(kind)-2.5))
		}
		return t.Wrap(rng.Uint64())
	}
}

// wholeNumber draws a float of at most 2^bits, or rarely one that is not finite.
func wholeNumber(rng *rand.Rand, t ir.Type, bits int) uint64 {
	if n := rng.IntN(300); n < 3 {
		return t.FloatBits([]float64{math.NaN(), math.Inf(1), math.Inf(-1)}[n])
	}
	return wholeBits(t, rng.IntN(2<<bits+1)-1<<bits)
}

// differs describes the first element in which b is not as wanted, or gives nil.
func (b *block) differs(name string, want *block) error {
	for i := range b.len() {
		got, wanted := b.get(i), want.get(i)
		if got == wanted {
			continue
		}
		at, inside := b.coordinates(i)
		values := fmt.Sprintf("%s, want %s", b.typ.Format(b.typ.Wrap(got)), b.typ.Format(b.typ.Wrap(wanted)))
		switch {
		case !inside:
			return fmt.Errorf("a stray write\nelement %d of the memory around %s is %s", i, name, values)
		case !b.typ.IsFloat() || !near(b.typ, got, wanted, b.shape.Ulps):
			return fmt.Errorf("a wrong value\n%s%v is %s", name, at, values)
		}
	}
	return nil
}

// coordinates finds the point of the view that is element i of the memory.
func (b *block) coordinates(i int) (at []int, inside bool) {
	dims, first, _ := b.shape.layout(b.typ)
	for _, dim := range dims {
		first += min(dim.Stride, 0) * (dim.Extent - 1)
	}
	at, i = make([]int, len(dims)), i-first
	for k := len(dims) - 1; k >= 0 && i >= 0; k-- {
		d := k
		if len(b.shape.Order) > 0 {
			d = b.shape.Order[k]
		}
		dim := dims[d]
		step := max(dim.Stride, -dim.Stride)
		n := min(i/step, dim.Extent-1)
		if i -= n * step; dim.Stride < 0 {
			n = dim.Extent - 1 - n
		}
		at[d] = dim.Min + n
	}
	return at, i == 0
}

// near reports whether two floats are within some units in the last place. Zeros have
// no sign, all NaNs are alike, and an approximation may flush a denormal.
func near(t ir.Type, a, b uint64, ulps int) bool {
	if x, y := t.FloatOf(a), t.FloatOf(b); math.IsNaN(x) || math.IsNaN(y) {
		return math.IsNaN(x) && math.IsNaN(y)
	}
	sign := uint64(1) << (t.Bits - 1)
	x, y := a&^sign, b&^sign
	if leastNormal := uint64(1) << (precision(t) - 1); x|y == 0 || ulps > 0 && max(x, y) <= leastNormal {
		return true
	}
	return a&sign == b&sign && max(x, y)-min(x, y) <= uint64(ulps)
}

// precision is the number of significant bits in a float.
func precision(t ir.Type) int {
	return map[ir.Type]int{ir.BFloat16: 8, ir.Float16: 11, ir.Float32: 24, ir.Float64: 53}[t]
}
