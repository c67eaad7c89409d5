package bench

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
)

// Tolerance is how far a result may be from the evaluator's. The zero value allows no difference.
type Tolerance struct {
	// Max is the largest difference in any value.
	Max float64
	// Exact is the share of the values, from 0 to 1, that must not differ at all.
	Exact float64
}

// differences sums up how the values seen so far differ.
type differences struct {
	count, exact int
	largest      float64
	where        box // the patch that has the largest
}

// add compares one patch. The two buffers have the same extents, but got's coordinates may start elsewhere.
func (d *differences) add(got, want *buffer.Untyped, patch box) error {
	moved := slices.Clone(patch)
	for dim := range moved {
		moved[dim].Min += got.Min(dim) - want.Min(dim)
	}
	gotBits, err := bitsIn(got, moved)
	if err != nil {
		return err
	}
	wantBits, err := bitsIn(want, patch)
	for i, bits := range wantBits {
		gap := distance(want.Type(), gotBits[i], bits)
		if d.count++; gap == 0 {
			d.exact++
		}
		if gap > d.largest {
			d.largest, d.where = gap, patch
		}
	}
	return err
}

func (d *differences) judge(t Tolerance) error {
	if d.largest > t.Max {
		var corner []int
		for _, r := range d.where {
			corner = append(corner, r.Min)
		}
		return fmt.Errorf("a value in the patch at %v is off by %.3g, and the tolerance is %g", corner, d.largest, t.Max)
	}
	if share := float64(d.exact) / float64(d.count); share < t.Exact {
		return fmt.Errorf("%.2f%% of the values are exact, and %g%% must be", 100*share, 100*t.Exact)
	}
	return nil
}

// bitsIn gives the elements of a patch, each in the IR's canonical form.
func bitsIn(b *buffer.Untyped, patch box) (bits []uint64, err error) {
	crop, err := b.CropBox(patch...)
	if err != nil {
		return nil, err
	}
	defer crop.Close()
	data, err := crop.Bytes()
	for element := range slices.Chunk(data, b.Type().Bytes()) {
		var word [8]byte
		copy(word[:], element)
		bits = append(bits, b.Type().Wrap(binary.LittleEndian.Uint64(word[:])))
	}
	return bits, err
}

// distance is infinite between a NaN and a number, and 0 between two NaNs.
func distance(t ir.Type, a, b uint64) float64 {
	switch {
	case t.IsSigned():
		return float64(uint64(max(int64(a), int64(b)) - min(int64(a), int64(b))))
	case !t.IsFloat():
		return float64(max(a, b) - min(a, b))
	}
	switch x, y := floatOf(t, a), floatOf(t, b); {
	case x == y || math.IsNaN(x) && math.IsNaN(y):
		return 0
	case math.IsNaN(x - y):
		return math.Inf(1)
	default:
		return math.Abs(x - y)
	}
}

func floatOf(t ir.Type, bits uint64) float64 {
	switch t {
	case ir.Float16:
		return float64(buffer.Float16FromBits(uint16(bits)).Float32())
	case ir.BFloat16:
		return float64(buffer.BFloat16FromBits(uint16(bits)).Float32())
	}
	return t.FloatOf(bits)
}
