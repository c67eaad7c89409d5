package buffer

import (
	"fmt"
	"slices"
)

// A Range is the coordinates Min to Min+Extent-1.
type Range struct{ Min, Extent int }

// A draft is the shape of a view that is being derived from another.
type draft struct {
	parent *view
	first  int
	rank   int
	dims   [MaxRank]Dim
}

func (v *view) draft() draft {
	d := draft{parent: v, first: v.first, rank: len(v.dims)}
	copy(d.dims[:], v.dims)
	return d
}

// skip moves the first element n places along a dimension.
func (d *draft) skip(dim, n int) { d.first += n * d.dims[dim].Stride * d.parent.typ.Bytes() }

func (d *draft) crop(dim int, r Range) error {
	if err := d.parent.checkDim(dim); err != nil {
		return err
	}
	old := d.dims[dim]
	if r.Extent < 0 {
		return fmt.Errorf("%w: a crop with the negative extent %d", ErrShape, r.Extent)
	}
	if r.Min < old.Min || r.Extent > old.Extent || r.Min > old.Min+old.Extent-r.Extent {
		return fmt.Errorf("%w: %d coordinates from %d in dimension %d of %v",
			ErrBounds, r.Extent, r.Min, dim, d.parent)
	}
	d.skip(dim, r.Min-old.Min)
	d.dims[dim] = Dim{r.Min, r.Extent, old.Stride}
	return nil
}

func (d *draft) finish() (*Untyped, error) {
	if err := d.parent.retain(); err != nil {
		return nil, err
	}
	u := newView(d.parent.alloc, d.first, d.dims[:d.rank])
	u.readOnly, u.derived = d.parent.readOnly, true
	return u, nil
}

// Alias gives another view of the same elements, which is closed separately.
func (u *Untyped) Alias() (*Untyped, error) {
	d := u.draft()
	return d.finish()
}

// ReadOnly gives a view through which, and through whose own views, nothing can be written.
func (u *Untyped) ReadOnly() (*Untyped, error) {
	alias, err := u.Alias()
	if err == nil {
		alias.readOnly = true
	}
	return alias, err
}

// Crop narrows one dimension. The view keeps its parent's coordinates.
func (u *Untyped) Crop(dim, from, extent int) (*Untyped, error) {
	d := u.draft()
	if err := d.crop(dim, Range{from, extent}); err != nil {
		return nil, err
	}
	return d.finish()
}

// CropBox narrows the first len(box) dimensions.
func (u *Untyped) CropBox(box ...Range) (*Untyped, error) {
	d := u.draft()
	for dim, r := range box {
		if err := d.crop(dim, r); err != nil {
			return nil, err
		}
	}
	return d.finish()
}

// Slice removes a dimension, keeping the elements at one of its coordinates.
func (u *Untyped) Slice(dim, pos int) (*Untyped, error) {
	d := u.draft()
	if err := d.crop(dim, Range{pos, 1}); err != nil {
		return nil, err
	}
	copy(d.dims[dim:], d.dims[dim+1:])
	d.rank--
	return d.finish()
}

// Translate adds delta to the coordinates of one dimension.
func (u *Untyped) Translate(dim, delta int) (*Untyped, error) {
	if err := u.checkDim(dim); err != nil {
		return nil, err
	}
	d := u.draft()
	d.dims[dim].Min += delta // a sum that wraps is far beyond maxSize
	return d.checkAndFinish()
}

// WithMin gives the first len(mins) dimensions new first coordinates.
func (u *Untyped) WithMin(mins ...int) (*Untyped, error) {
	d := u.draft()
	for dim, first := range mins {
		if err := u.checkDim(dim); err != nil {
			return nil, err
		}
		d.dims[dim].Min = first
	}
	return d.checkAndFinish()
}

func (d *draft) checkAndFinish() (*Untyped, error) {
	if err := checkDims(d.dims[:d.rank], d.parent.typ.Bytes()); err != nil {
		return nil, err
	}
	return d.finish()
}

// Transpose exchanges two dimensions.
func (u *Untyped) Transpose(a, b int) (*Untyped, error) {
	for _, dim := range [2]int{a, b} {
		if err := u.checkDim(dim); err != nil {
			return nil, err
		}
	}
	d := u.draft()
	d.dims[a], d.dims[b] = d.dims[b], d.dims[a]
	return d.finish()
}

// Permute reorders the dimensions: dimension i of the view is order[i] of its parent.
func (u *Untyped) Permute(order ...int) (*Untyped, error) {
	if err := checkPermutation(order, len(u.dims)); err != nil {
		return nil, err
	}
	d := u.draft()
	for i, dim := range order {
		d.dims[i] = u.dims[dim]
	}
	return d.finish()
}

// Flip reverses one dimension, over the same range of coordinates.
func (u *Untyped) Flip(dim int) (*Untyped, error) {
	if err := u.checkDim(dim); err != nil {
		return nil, err
	}
	d := u.draft()
	d.skip(dim, d.dims[dim].Extent-1)
	d.dims[dim].Stride *= -1
	return d.finish()
}

// Embed inserts a dimension with the single coordinate pos. It undoes Slice.
func (u *Untyped) Embed(dim, pos int) (*Untyped, error) {
	if dim < 0 || dim > len(u.dims) || len(u.dims) == MaxRank {
		return nil, fmt.Errorf("%w: %v cannot gain a dimension %d", ErrRank, u, dim)
	}
	d := u.draft()
	d.rank = len(slices.Insert(d.dims[:d.rank], dim, Dim{Min: pos, Extent: 1}))
	return d.checkAndFinish()
}

// AddDim appends a dimension with the single coordinate 0.
func (u *Untyped) AddDim() (*Untyped, error) { return u.Embed(len(u.dims), 0) }
