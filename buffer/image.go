package buffer

import (
	"errors"
	"fmt"
	"image"
	"math/bits"
	"reflect"
)

const rgbaChannels = 4

// pixels is the storage of one of Go's images. Its 16-bit samples are big-endian.
type pixels struct {
	pix    []byte
	stride int // bytes
	rect   image.Rectangle
}

// pixelsOf gives an image's storage, its channels and the bytes in a sample.
func pixelsOf(img image.Image) (p pixels, channels, size int, err error) {
	if v := reflect.ValueOf(img); v.Kind() == reflect.Pointer && v.IsNil() {
		img = nil
	}
	switch m := img.(type) {
	case *image.Gray:
		return pixels{m.Pix, m.Stride, m.Rect}, 1, 1, nil
	case *image.Gray16:
		return pixels{m.Pix, m.Stride, m.Rect}, 1, 2, nil
	case *image.RGBA:
		return pixels{m.Pix, m.Stride, m.Rect}, rgbaChannels, 1, nil
	case *image.NRGBA:
		return pixels{m.Pix, m.Stride, m.Rect}, rgbaChannels, 1, nil
	case *image.RGBA64:
		return pixels{m.Pix, m.Stride, m.Rect}, rgbaChannels, 2, nil
	case *image.NRGBA64:
		return pixels{m.Pix, m.Stride, m.Rect}, rgbaChannels, 2, nil
	}
	return pixels{}, 0, 0, fmt.Errorf("%w: a %T is not grey or RGBA", ErrType, img)
}

// dims gives the coordinates x, y and, for several channels, c, of samples of one byte.
func (p pixels) dims(channels int) []Dim {
	dims := []Dim{{p.rect.Min.X, p.rect.Dx(), channels}, {p.rect.Min.Y, p.rect.Dy(), p.stride}}
	if channels > 1 {
		dims = append(dims, Dim{0, channels, 1})
	}
	return dims
}

// WrapImage shares the pixels of an [image.Gray], with coordinates x, y, or of an
// [image.RGBA] or [image.NRGBA], with x, y, c. The coordinates are the image's own,
// so a sub-image is a crop. Samples of 16 bits are big-endian, and need [FromImage].
func WrapImage(img image.Image) (*Buffer[uint8], error) {
	p, channels, size, err := pixelsOf(img)
	if err != nil {
		return nil, err
	}
	if size != 1 {
		return nil, fmt.Errorf("%w: the samples of a %T cannot be shared; FromImage copies them", ErrType, img)
	}
	return WrapStrided(p.pix, 0, p.dims(channels)...)
}

// FromImage copies an image that [WrapImage] takes, or its 16-bit form, keeping
// the samples' type and their order in memory.
func FromImage[T uint8 | uint16](img image.Image) (*Buffer[T], error) {
	p, channels, size, err := pixelsOf(img)
	if err != nil {
		return nil, err
	}
	if size != sizeOf[T]() {
		return nil, fmt.Errorf("%w: a %T does not hold %v", ErrType, img, TypeOf[T]())
	}
	// Wrapping the rows checks that the image has the bytes that it claims.
	rowBytes := p.rect.Dx() * channels * size
	if _, err := WrapStrided(p.pix, 0, Dim{0, rowBytes, 1}, Dim{0, p.rect.Dy(), p.stride}); err != nil {
		return nil, err
	}
	options, extents := Options{Mins: []int{p.rect.Min.X, p.rect.Min.Y}}, []int{p.rect.Dx(), p.rect.Dy()}
	if channels > 1 {
		options.Mins, options.Order, extents = append(options.Mins, 0), interleavedOrder(3), append(extents, channels)
	}
	b, err := NewWith[T](options, extents...)
	if err != nil || b.empty() {
		return b, err
	}
	return unlessFailed(b, b.Untyped().lend(Overwrite, func(memory []byte) error {
		for y := range b.Height() {
			row := memory[y*b.Stride(1)*size:][:rowBytes]
			copy(row, p.pix[y*p.stride:])
			swapBytes(row, size)
		}
		return nil
	}))
}

// swapBytes converts samples between big-endian and the byte order of lux's targets.
func swapBytes(memory []byte, size int) {
	if size == 2 {
		samples := valuesOf[uint16](memory)
		for i, sample := range samples {
			samples[i] = bits.ReverseBytes16(sample)
		}
	}
}

// ToGray gives a buffer with coordinates x, y as an image. It shares memory as [ToRGBA] does.
func ToGray(b *Buffer[uint8]) (*image.Gray, error) {
	p, err := toPixels(b, 1)
	return unlessFailed(&image.Gray{Pix: p.pix, Stride: p.stride, Rect: p.rect}, err)
}

// ToRGBA gives a buffer with coordinates x, y, c as an image, with no conversion of
// the samples. Three channels get an opaque fourth.
//
// The image shares the buffer's memory if that is writable, on Go's heap, and laid
// out as an image's. The whole allocation then counts as [Wrapped], so it no longer
// stays on a device between runs. In every other case the image is a copy.
func ToRGBA(b *Buffer[uint8]) (*image.RGBA, error) {
	p, err := toPixels(b, rgbaChannels)
	return unlessFailed(&image.RGBA{Pix: p.pix, Stride: p.stride, Rect: p.rect}, err)
}

// ToNRGBA is [ToRGBA] for colours that are not multiplied by their alpha.
func ToNRGBA(b *Buffer[uint8]) (*image.NRGBA, error) {
	p, err := toPixels(b, rgbaChannels)
	return unlessFailed(&image.NRGBA{Pix: p.pix, Stride: p.stride, Rect: p.rect}, err)
}

// ToGray16 is [ToGray] for 16 bits. It always copies.
func ToGray16(b *Buffer[uint16]) (*image.Gray16, error) {
	p, err := toPixels(b, 1)
	return unlessFailed(&image.Gray16{Pix: p.pix, Stride: p.stride, Rect: p.rect}, err)
}

// ToRGBA64 is [ToRGBA] for 16 bits. It always copies.
func ToRGBA64(b *Buffer[uint16]) (*image.RGBA64, error) {
	p, err := toPixels(b, rgbaChannels)
	return unlessFailed(&image.RGBA64{Pix: p.pix, Stride: p.stride, Rect: p.rect}, err)
}

// ToNRGBA64 is [ToNRGBA] for 16 bits. It always copies.
func ToNRGBA64(b *Buffer[uint16]) (*image.NRGBA64, error) {
	p, err := toPixels(b, rgbaChannels)
	return unlessFailed(&image.NRGBA64{Pix: p.pix, Stride: p.stride, Rect: p.rect}, err)
}

func unlessFailed[T any](result *T, err error) (*T, error) {
	if err != nil {
		return nil, err
	}
	return result, nil
}

func toPixels[T uint8 | uint16](b *Buffer[T], channels int) (pixels, error) {
	v, err := viewOf(b)
	if err == nil {
		err = v.checkPicture(channels)
	}
	if err != nil {
		return pixels{}, err
	}
	if v.fitsImage(channels) {
		if shared, err := v.share(); shared || err != nil {
			return v.sharedPixels(), err
		}
	}
	return copyPixels(b, channels)
}

func (v *view) checkPicture(channels int) error {
	switch c := v.Channels(); {
	case v.Rank() < 2 || v.Rank() > 3:
		return fmt.Errorf("%w: an image has coordinates x, y and perhaps c, unlike %v", ErrRank, v)
	case c != channels && (channels != rgbaChannels || c != rgbaChannels-1):
		return fmt.Errorf("%w: %v has %d channels, and that kind of image %d", ErrShape, v, c, channels)
	}
	return nil
}

func (v *view) rect() image.Rectangle {
	return image.Rect(v.Min(0), v.Min(1), v.Min(0)+v.Width(), v.Min(1)+v.Height())
}

func (v *view) fitsImage(channels int) bool {
	return v.typ.Bytes() == 1 && !v.readOnly && !v.empty() && v.Channels() == channels &&
		(channels == 1 || v.Stride(2) == 1) && v.Stride(0) == channels && v.Stride(1) >= v.Width()*channels
}

func (v *view) sharedPixels() pixels {
	if !v.alloc.shared.Load() {
		return pixels{}
	}
	return pixels{v.alloc.host[v.low:v.high:v.high], v.Stride(1), v.rect()}
}

func copyPixels[T uint8 | uint16](b *Buffer[T], channels int) (pixels, error) {
	size := sizeOf[T]()
	p := pixels{stride: b.Width() * channels * size, rect: b.rect()}
	var err error
	if p.pix, err = HostBytes(p.stride * b.Height()); err != nil {
		return pixels{}, err
	}
	dims := []Dim{{b.Min(0), b.Width(), channels}, {b.Min(1), b.Height(), p.stride / size}, {b.Min(2), channels, 1}}
	dst, err := WrapStrided(valuesOf[T](p.pix), 0, dims[:b.Rank()]...)
	if err == nil && b.Channels() < channels {
		err = dst.Fill(^T(0))
	}
	if err == nil {
		err = dst.CopyFrom(b)
	}
	swapBytes(p.pix, size)
	return p, err
}

// share reports whether it could hand the allocation's host memory to the caller for good.
func (v *view) share() (bool, error) {
	a := v.alloc
	if err := v.Sync(); err != nil {
		return false, err
	}
	if a.shared.Load() || a.native != nil || a.ownership != Allocated || a.allocator != nil {
		return a.shared.Load() && a.ownership != Unmanaged, nil
	}
	l, err := a.exclusive(false)
	if l == nil {
		return false, ignore(err, ErrBorrowed)
	}
	defer l.Release()
	a.mu.Lock()
	defer a.mu.Unlock()
	if err := a.makeHost(); err != nil {
		return false, err
	}
	if err := a.bring(a.grid.whole, host, &l.Traffic); err != nil {
		return false, ignore(err, ErrUnfinished) // perhaps outside this view
	}
	a.record(a.grid.whole, host.only())
	a.freeReplicas()
	a.shared.Store(true)
	return true, nil
}

func ignore(err, harmless error) error {
	if errors.Is(err, harmless) {
		return nil
	}
	return err
}
