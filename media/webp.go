package media

import (
	"image"
	"io"
	"math"

	"github.com/kovidgoyal/imaging"
	"golang.org/x/image/webp"
)

var webpCodec = codec{"WebP", webp.DecodeConfig, decodeWebP}

func decodeWebP(file *io.SectionReader) (image.Image, orientation, error) {
	decoded, err := decodeInGo(file, imaging.NO_CHANGE_OF_COLORSPACE)
	if err != nil {
		return nil, 0, err
	}
	profile, err := decoded.Metadata.ICCProfileData()
	if err != nil {
		return nil, 0, err
	}
	img := decoded.SingleFrame()
	switch lossy := img.(type) {
	case *image.YCbCr:
		expandVideoRange(lossy)
	case *image.NYCbCrA:
		expandVideoRange(&lossy.YCbCr)
	}
	img, err = applyProfile(img, profile)
	return img, orientationOf(decoded.Metadata), err
}

// expandVideoRange stretches lossy WebP's 16…235 to the 0…255 that image.YCbCr means.
// The decoder does not, which would leave the picture washed out.
func expandVideoRange(img *image.YCbCr) {
	var luma, chroma [256]uint8
	for v := range 256 {
		luma[v] = uint8(max(0, min(math.Round(float64(v-16)*255/219), 255)))
		chroma[v] = uint8(max(0, min(math.Round(float64(v-128)*255/224+128), 255)))
	}
	img.Y, img.Cb, img.Cr = lookUp(img.Y, luma[:]), lookUp(img.Cb, chroma[:]), lookUp(img.Cr, chroma[:])
}
