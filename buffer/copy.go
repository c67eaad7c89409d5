package buffer

import (
	"fmt"

	"github.com/lux/lux/buffer/strided"
)

// Values gives a dense copy of the elements, dimension 0 fastest.
func (b *Buffer[T]) Values() ([]T, error) {
	memory, err := b.Untyped().Bytes()
	return valuesOf[T](memory), err
}

// CopyTo fills the first Len elements of dst as Values would.
func (b *Buffer[T]) CopyTo(dst []T) error { return b.Untyped().CopyTo(bytesOf(dst)) }

// Bytes gives a dense copy of the elements' bytes, dimension 0 fastest.
func (u *Untyped) Bytes() ([]byte, error) {
	memory, err := HostBytes(u.Len() * u.typ.Bytes())
	if err != nil {
		return nil, err
	}
	if err := u.CopyTo(memory); err != nil {
		return nil, err
	}
	return memory, nil
}

// CopyTo fills the start of dst as Bytes would.
func (u *Untyped) CopyTo(dst []byte) error {
	size := u.typ.Bytes()
	if len(dst) < u.Len()*size {
		return fmt.Errorf("%w: %v has %d elements, and the slice %d", ErrShape, u, u.Len(), len(dst)/size)
	}
	l, src, err := u.onHost(Read, false)
	if err != nil {
		return err
	}
	if u.dense {
		copy(dst, src)
	} else {
		err = u.pack(dst, src)
	}
	l.Release()
	return err
}

// pack copies the view's elements densely from its host memory.
func (v *view) pack(dst, src []byte) error {
	var steps [MaxRank]strided.Step
	size := v.typ.Bytes()
	bytes := size
	for i, d := range v.dims {
		steps[i] = strided.Step{Extent: d.Extent, Dst: bytes, Src: d.Stride * size}
		bytes *= d.Extent
	}
	if addressOf(dst) < addressOf(src)+len(src) && addressOf(src) < addressOf(dst)+bytes {
		var err error
		if src, err = v.snapshot(src); err != nil {
			return err
		}
	}
	strided.NewCopy(0, v.first-v.low, size, steps[:len(v.dims)]).Do(dst, src)
	return nil
}

// snapshot copies the view's host memory aside, before something overwrites it.
func (v *view) snapshot(memory []byte) ([]byte, error) {
	aside, err := HostBytes(len(memory))
	if err == nil {
		var room [MaxRank]strided.Axis
		region := v.region(&room)
		region.Mirror(aside, memory)
	}
	return aside, err
}

// CopyFrom copies src's elements at the coordinates that both buffers have. If the
// two share memory, the result is as if src had been copied aside first.
func (b *Buffer[T]) CopyFrom(src *Buffer[T]) error { return b.Untyped().CopyFrom(src.Untyped()) }

// CopyFrom is [Buffer.CopyFrom]. The two buffers must have the same type.
func (u *Untyped) CopyFrom(src *Untyped) error {
	switch {
	case src == nil || src.alloc == nil || u.alloc == nil:
		return errNoBuffer
	case src.typ != u.typ:
		return fmt.Errorf("%w: copying %v to %v", ErrType, src, u)
	case len(src.dims) != len(u.dims):
		return fmt.Errorf("%w: copying %v to %v", ErrRank, src, u)
	case !u.sameCoords(&src.view):
		return u.copyCommon(src)
	}
	onDevice := !src.alloc.hostOnly.Load()
	l, err := acquire(false, Claim{u, Overwrite, onDevice}, Claim{src, Read, onDevice})
	if err != nil {
		return err
	}
	done := false
	if onDevice {
		done, err = l.copyOnDevice(u, src)
	}
	if !done && err == nil {
		err = l.copyOnHost(u, src)
	}
	l.Release()
	return err
}

func (v *view) sameCoords(other *view) bool {
	if len(v.dims) != len(other.dims) {
		return false
	}
	for i, d := range v.dims {
		if d.Min != other.dims[i].Min || d.Extent != other.dims[i].Extent {
			return false
		}
	}
	return true
}

// copyCommon crops both buffers to the coordinates that they share, and copies.
func (u *Untyped) copyCommon(src *Untyped) error {
	var crops [2]*Untyped
	for n, b := range [2]*Untyped{u, src} {
		box := make([]Range, len(u.dims))
		for i, d := range b.dims {
			low := max(u.dims[i].Min, src.dims[i].Min)
			box[i] = Range{low, min(u.dims[i].Max(), src.dims[i].Max()) - low + 1}
			if box[i].Extent <= 0 {
				box[i] = Range{d.Min, 0}
			}
		}
		crop, err := b.CropBox(box...)
		if err != nil {
			return err
		}
		defer crop.drop()
		crops[n] = crop
	}
	if crops[0].empty() {
		return nil
	}
	return crops[0].CopyFrom(crops[1])
}

// planCopy gives the copy between two views with the same extents, whose first
// elements are at the given offsets.
func planCopy(dst, src *Untyped, to, from int, room *[MaxRank]strided.Step) strided.Copy {
	size := dst.typ.Bytes()
	for i, d := range dst.dims {
		room[i] = strided.Step{Extent: d.Extent, Dst: d.Stride * size, Src: src.dims[i].Stride * size}
	}
	return strided.NewCopy(to, from, size, room[:len(dst.dims)])
}

// copyOnHost copies claim 1 to claim 0.
func (l *Lease) copyOnHost(dst, src *Untyped) error {
	from, err := l.Host(1)
	if err != nil {
		return err
	}
	to, err := l.Host(0)
	if err != nil {
		return err
	}
	if dst.dense && src.dense {
		copy(to, from)
		return l.Wrote(0, nil)
	}
	if Overlap(dst, src) {
		if from, err = src.snapshot(from); err != nil {
			return err
		}
	}
	var room [MaxRank]strided.Step
	planCopy(dst, src, dst.first-dst.low, src.first-src.low, &room).Do(to, from)
	return l.Wrote(0, nil)
}

// copyOnDevice copies claim 1 to claim 0 if that keeps the data on a device, and
// reports whether it did.
func (l *Lease) copyOnDevice(dst, src *Untyped) (bool, error) {
	device := src.home()
	if device == nil || !l.Lives(0, device) || !dst.alloc.welcomes(device) || Overlap(dst, src) {
		return false, nil
	}
	c := planCopy(dst, src, dst.first, src.first, new([MaxRank]strided.Step))
	if strided.Scattered(c.Count(), c.Run) {
		return false, nil
	}
	from, _, err := l.Device(1, device)
	if err != nil {
		return false, err
	}
	to, _, err := l.Device(0, device)
	if err != nil {
		return false, err
	}
	t, err := device.CopyOnDevice(to, from, c)
	if l.Count(0, t); err != nil {
		return false, err
	}
	return true, l.Wrote(0, device)
}

// home gives a device that has all of the view's elements, unless the host does too.
func (v *view) home() Device {
	a := v.alloc
	if v.empty() || a.shared.Load() {
		return nil
	}
	if a.native != nil {
		return a.native.Device
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	var room [MaxRank]interval
	common := ^nowhere
	for _, p := range a.residency.pieces {
		if p.box.meets(a.grid.box(v, &room)) {
			common &= p.places
		}
	}
	if common == nowhere || common.has(host) {
		return nil
	}
	return a.replicas[common.first()-1].device
}

// welcomes reports whether the allocation is on that device already, or on none.
func (a *allocation) welcomes(device Device) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	_, there := a.find(device)
	return there || len(a.replicas) == 0 && a.mapped.Load() == nil
}

// Copy allocates a buffer with the same coordinates, storage order and values.
func (b *Buffer[T]) Copy() (*Buffer[T], error) { return typed[T](b.Untyped().Copy()) }

// ToPlanar is Copy with dimension 0 densest.
func (b *Buffer[T]) ToPlanar() (*Buffer[T], error) { return typed[T](b.Untyped().ToPlanar()) }

// ToInterleaved is Copy with dimension 2, the channel, densest.
func (b *Buffer[T]) ToInterleaved() (*Buffer[T], error) { return typed[T](b.Untyped().ToInterleaved()) }

// Copy allocates a buffer with the same coordinates, storage order and values.
func (u *Untyped) Copy() (*Untyped, error) { return u.copyInOrder(u.storageOrder()) }

// ToPlanar is Copy with dimension 0 densest.
func (u *Untyped) ToPlanar() (*Untyped, error) { return u.copyInOrder(nil) }

// ToInterleaved is Copy with dimension 2, the channel, densest.
func (u *Untyped) ToInterleaved() (*Untyped, error) {
	if err := u.checkDim(2); err != nil {
		return nil, err
	}
	return u.copyInOrder(interleavedOrder(len(u.dims)))
}

func (u *Untyped) copyInOrder(order []int) (*Untyped, error) {
	if u.alloc == nil {
		return nil, errNoBuffer
	}
	dst, err := u.newLike(u.typ, order)
	if err != nil {
		return nil, err
	}
	if err := dst.CopyFrom(u); err != nil {
		dst.drop()
		return nil, err
	}
	return dst, nil
}
