package buffer

import (
	"fmt"
	"image"
)

// YCbCr is the planes of an [image.YCbCr], each with coordinates x, y. Those of Cb
// and Cr are Y's divided by the subsampling.
type YCbCr struct {
	Y, Cb, Cr *Buffer[uint8]
	Ratio     image.YCbCrSubsampleRatio
}

var subsampling = map[image.YCbCrSubsampleRatio]image.Point{
	image.YCbCrSubsampleRatio444: {1, 1}, image.YCbCrSubsampleRatio422: {2, 1},
	image.YCbCrSubsampleRatio420: {2, 2}, image.YCbCrSubsampleRatio440: {1, 2},
	image.YCbCrSubsampleRatio411: {4, 1}, image.YCbCrSubsampleRatio410: {4, 2},
}

// chromaRect rounds as package image does.
func chromaRect(luma image.Rectangle, ratio image.YCbCrSubsampleRatio) (image.Rectangle, error) {
	by, ok := subsampling[ratio]
	if !ok {
		return image.Rectangle{}, fmt.Errorf("%w: the unknown subsampling %d", ErrShape, ratio)
	}
	return image.Rect(luma.Min.X/by.X, luma.Min.Y/by.Y, (luma.Max.X+by.X-1)/by.X, (luma.Max.Y+by.Y-1)/by.Y), nil
}

// WrapYCbCr shares the planes of an image.
func WrapYCbCr(img *image.YCbCr) (YCbCr, error) {
	if img == nil {
		return YCbCr{}, fmt.Errorf("%w: the image is nil", ErrType)
	}
	chroma, err := chromaRect(img.Rect, img.SubsampleRatio)
	var planes [3]*Buffer[uint8]
	for i, p := range [3]pixels{{img.Y, img.YStride, img.Rect}, {img.Cb, img.CStride, chroma}, {img.Cr, img.CStride, chroma}} {
		if err == nil {
			planes[i], err = WrapStrided(p.pix, 0, p.dims(1)...)
		}
	}
	if err != nil {
		return YCbCr{}, err
	}
	return YCbCr{planes[0], planes[1], planes[2], img.SubsampleRatio}, nil
}

// Image gives the planes as an image. Each shares memory as in [ToRGBA].
func (p YCbCr) Image() (*image.YCbCr, error) {
	if err := p.check(); err != nil {
		return nil, err
	}
	var planes [3]pixels
	for i, b := range [3]*Buffer[uint8]{p.Y, p.Cb, p.Cr} {
		var err error
		if planes[i], err = toPixels(b, 1); err != nil {
			return nil, err
		}
	}
	y, cb, cr := planes[0], planes[1], planes[2]
	if cb.stride != cr.stride { // the image has one stride for both
		cb, cr = cb.packed(), cr.packed()
	}
	return &image.YCbCr{
		Y: y.pix, Cb: cb.pix, Cr: cr.pix, YStride: y.stride, CStride: cb.stride, SubsampleRatio: p.Ratio, Rect: y.rect,
	}, nil
}

func (p YCbCr) check() error {
	if p.Y == nil || p.Cb == nil || p.Cr == nil {
		return errNoBuffer
	}
	want, err := chromaRect(p.Y.rect(), p.Ratio)
	if err == nil && (p.Cb.rect() != want || p.Cr.rect() != want) {
		return fmt.Errorf("%w: for %v and %v, Cb and Cr must cover %v, not %v and %v",
			ErrShape, p.Y, p.Ratio, want, p.Cb.rect(), p.Cr.rect())
	}
	return err
}

// packed copies a plane without the padding of its rows.
func (p pixels) packed() pixels {
	dense := pixels{stride: p.rect.Dx(), rect: p.rect}
	for y := range p.rect.Dy() {
		dense.pix = append(dense.pix, p.pix[y*p.stride:][:dense.stride]...)
	}
	return dense
}
