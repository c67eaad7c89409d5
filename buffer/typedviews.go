package buffer

// Alias gives another view of the same elements, which is closed separately.
func (b *Buffer[T]) Alias() (*Buffer[T], error) { return typed[T](b.Untyped().Alias()) }

// ReadOnly gives a view through which, and through whose own views, nothing can be written.
func (b *Buffer[T]) ReadOnly() (*Buffer[T], error) { return typed[T](b.Untyped().ReadOnly()) }

// Crop narrows one dimension. The view keeps its parent's coordinates.
func (b *Buffer[T]) Crop(dim, from, extent int) (*Buffer[T], error) {
	return typed[T](b.Untyped().Crop(dim, from, extent))
}

// CropBox narrows the first len(box) dimensions.
func (b *Buffer[T]) CropBox(box ...Range) (*Buffer[T], error) {
	return typed[T](b.Untyped().CropBox(box...))
}

// Slice removes a dimension, keeping the elements at one of its coordinates.
func (b *Buffer[T]) Slice(dim, pos int) (*Buffer[T], error) {
	return typed[T](b.Untyped().Slice(dim, pos))
}

// Translate adds delta to the coordinates of one dimension.
func (b *Buffer[T]) Translate(dim, delta int) (*Buffer[T], error) {
	return typed[T](b.Untyped().Translate(dim, delta))
}

// WithMin gives the first len(mins) dimensions new first coordinates.
func (b *Buffer[T]) WithMin(mins ...int) (*Buffer[T], error) {
	return typed[T](b.Untyped().WithMin(mins...))
}

// Transpose exchanges two dimensions.
func (b *Buffer[T]) Transpose(i, j int) (*Buffer[T], error) {
	return typed[T](b.Untyped().Transpose(i, j))
}

// Permute reorders the dimensions: dimension i of the view is order[i] of its parent.
func (b *Buffer[T]) Permute(order ...int) (*Buffer[T], error) {
	return typed[T](b.Untyped().Permute(order...))
}

// Flip reverses one dimension, over the same range of coordinates.
func (b *Buffer[T]) Flip(dim int) (*Buffer[T], error) { return typed[T](b.Untyped().Flip(dim)) }

// Embed inserts a dimension with the single coordinate pos. It undoes Slice.
func (b *Buffer[T]) Embed(dim, pos int) (*Buffer[T], error) {
	return typed[T](b.Untyped().Embed(dim, pos))
}

// AddDim appends a dimension with the single coordinate 0.
func (b *Buffer[T]) AddDim() (*Buffer[T], error) { return typed[T](b.Untyped().AddDim()) }
