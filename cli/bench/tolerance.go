package bench

import (
	"fmt"
	"math"
	"slices"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/gap"
)

// Tolerance is how far a result may be from the evaluator's. The zero value allows no difference.
type Tolerance struct {
	// Max is the largest difference in any value.
	Max float64
	// Relative widens Max by this fraction of the largest magnitude among the right values.
	Relative float64
	// At least Share of the values, from 0 to 1, must differ by no more than Near.
	Share, Near float64
}

// Check says how got disagrees with want, or is nil.
func (t Tolerance) Check(got, want *buffer.Untyped) error {
	return t.checkPatches(got, want, []box{nil})
}

func (t Tolerance) checkPatches(got, want *buffer.Untyped, patches []box) error {
	if got.Type() != want.Type() || !slices.Equal(got.Extents(), want.Extents()) {
		return wrongError{fmt.Errorf("the output is %v, not %v", got, want)}
	}
	d := differences{Tolerance: t}
	for _, patch := range patches {
		if err := d.add(got, want, patch); err != nil {
			return err
		}
	}
	return d.judge()
}

// A wrongError is a result that disagrees with the right one.
type wrongError struct{ error }

func (e wrongError) Error() string { return "wrong result: " + e.error.Error() }

// differences sums up how the values seen so far differ.
type differences struct {
	Tolerance
	count, near int
	// largest is the greatest difference, and scale the greatest finite magnitude of a right value.
	largest, scale float64
	where          []int // the coordinates of the largest
}

// add compares one patch. The two buffers have the same extents, but got's coordinates may start elsewhere.
func (d *differences) add(got, want *buffer.Untyped, patch box) error {
	for dim := len(patch); dim < want.Rank(); dim++ {
		patch = append(slices.Clip(patch), buffer.Range{Min: want.Min(dim), Extent: want.Extent(dim)})
	}
	moved := slices.Clone(patch)
	for dim := range moved {
		moved[dim].Min += got.Min(dim) - want.Min(dim)
	}
	gotBits, err := bitsIn(got, moved)
	if err != nil {
		return err
	}
	wantBits, err := bitsIn(want, patch)
	t := want.Type()
	for i, bits := range wantBits {
		off := gap.Between(t, gotBits[i], bits)
		if d.count++; off <= d.Near {
			d.near++
		}
		if off > d.largest {
			d.largest, d.where = off, coordinates(patch, i)
		}
		if size := gap.Between(t, bits, 0); !math.IsInf(size, 0) {
			d.scale = max(d.scale, size)
		}
	}
	return err
}

// coordinates locates the i'th element of a patch.
func coordinates(patch box, i int) (at []int) {
	for _, r := range patch {
		at, i = append(at, r.Min+i%r.Extent), i/r.Extent
	}
	return at
}

func (d *differences) judge() error {
	if limit := d.Max + d.Relative*d.scale; d.largest > limit {
		return wrongError{fmt.Errorf("the value at %v is off by %.3g, and the tolerance is %.3g", d.where, d.largest, limit)}
	}
	if share := float64(d.near) / float64(d.count); share < d.Share {
		return wrongError{fmt.Errorf("%.2f%% of the values are within %g, and %g%% must be", 100*share, d.Near, 100*d.Share)}
	}
	return nil
}

// bitsIn gives the elements of a patch, each in the IR's canonical form.
func bitsIn(b *buffer.Untyped, patch box) ([]uint64, error) {
	crop, err := b.CropBox(patch...)
	if err != nil {
		return nil, err
	}
	defer crop.Close()
	return gap.Elements(crop)
}
