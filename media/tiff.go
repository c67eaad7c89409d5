package media

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"io"
	"slices"
)

// TIFF is read here because Go's decoder knows no CMYK, grey with alpha, separate planes, JPEG tiles or BigTIFF.

// TIFF's tags.
const (
	tagSubfileType     = 254
	tagWidth           = 256
	tagHeight          = 257
	tagBitsPerSample   = 258
	tagCompression     = 259
	tagPhotometric     = 262
	tagFillOrder       = 266
	tagStripOffsets    = 273
	tagOrientation     = 274
	tagSamplesPerPixel = 277
	tagRowsPerStrip    = 278
	tagStripLengths    = 279
	tagPlanarConfig    = 284
	tagFaxOptions      = 292
	tagPredictor       = 317
	tagColourMap       = 320
	tagTileWidth       = 322
	tagTileHeight      = 323
	tagTileOffsets     = 324
	tagTileLengths     = 325
	tagInkSet          = 332
	tagExtraSamples    = 338
	tagSampleFormat    = 339
	tagJPEGTables      = 347
	tagICCProfile      = 34675
	tagDNGVersion      = 50706
)

// What samples mean: the values of tagPhotometric.
const (
	tiffWhiteIsZero = 0
	tiffBlackIsZero = 1
	tiffRGB         = 2
	tiffPalette     = 3
	tiffInks        = 5
	tiffYCbCr       = 6
	tiffMosaic      = 32803
)

// The values of tagExtraSamples that mean alpha.
const tiffPremultiplied, tiffStraight = 1, 2

// maxTIFFSamples is the most samples in a pixel, with those that are neither colour nor alpha.
const maxTIFFSamples = 16

// readTIFF reads a picture, or one of the many camera formats that use TIFF as their container.
func readTIFF(file *io.SectionReader, options Options) (*File, error) {
	dir, err := readTIFFDirectory(file)
	if err != nil {
		return nil, errors.New("the TIFF or camera raw file is truncated")
	}
	if dir.isRaw() || hasMagic(file, "????????CR\x02") || hasMagic(file, "????????IIII") { // Canon, Phase One
		return readRaw(file)
	}
	return codec{"TIFF", func(*io.SectionReader) (picture, error) { return dir.decode() }}.read(file, options)
}

// isRaw reports whether the first directory is anything but a finished picture. In most raw files
// it is a preview, which a TIFF decoder would return without complaint.
func (d tiffDirectory) isRaw() bool {
	const reducedResolution = 1
	return d.number(tagDNGVersion, 0) != 0 || d.number(tagSubfileType, 0)&reducedResolution != 0 ||
		d.number(tagPhotometric, 0) == tiffMosaic || d.number(tagWidth, 0) == 0
}

// tiffImage describes the samples of a directory.
type tiffImage struct {
	tiffDirectory
	size                 image.Point
	photometric          int
	bits, samples        int
	colours              int // how many of the samples, from the first, are colour
	alphaAt, alphaKind   int // alphaAt is 0 if no sample is alpha
	compression, predict int
	fillOrder            int
}

func (d tiffDirectory) decode() (p picture, err error) {
	t := tiffImage{
		tiffDirectory: d, size: image.Pt(d.number(tagWidth, 0), d.number(tagHeight, 0)),
		photometric: d.number(tagPhotometric, tiffWhiteIsZero),
		bits:        d.number(tagBitsPerSample, 1), samples: d.number(tagSamplesPerPixel, 1),
		compression: d.number(tagCompression, tiffUncompressed), predict: d.number(tagPredictor, 1),
		fillOrder: d.number(tagFillOrder, 1),
	}
	if err := cmp.Or(checkSize(t.size.X, t.size.Y), t.checkSamples(), t.findChannels()); err != nil {
		return p, err
	}
	if t.bits > 8 {
		p.samples, err = readTIFFSamples[uint16](t)
	} else {
		p.samples, err = readTIFFSamples[uint8](t)
	}
	profile, cut := d.bytes(tagICCProfile)
	if len(profile) > 0 {
		p.colours = iccProfile(profile)
	}
	p.orientation = exifOrientation(d.number(tagOrientation, 1))
	return p, cmp.Or(err, cut)
}

func (t *tiffImage) checkSamples() error {
	const unsigned, float, differences = 1, 3, 2
	switch format := t.number(tagSampleFormat, unsigned); {
	case format == float:
		return unsupportedError("floating-point samples; save it with 16-bit integers, or as .npy")
	case format != unsigned:
		return unsupportedError("signed or complex samples; save it with unsigned ones, or as .npy")
	case t.fields[tagBitsPerSample].count > 0 && t.numbers(tagBitsPerSample, maxTIFFSamples) == nil:
		return io.ErrUnexpectedEOF
	case t.bits < 1 || t.bits > 16 || t.photometric == tiffPalette && t.bits > 8:
		return unsupportedf("%d-bit samples", t.bits)
	case t.samples > maxTIFFSamples:
		return unsupportedf("%d samples in a pixel", t.samples)
	case len(slices.Compact(t.numbers(tagBitsPerSample, t.samples))) > 1:
		return unsupportedError("channels of different depths")
	case t.predict > differences:
		return unsupportedf("predictor %d", t.predict)
	}
	return nil
}

func (t *tiffImage) findChannels() error {
	const cmyk = 1
	switch {
	case t.photometric == tiffWhiteIsZero, t.photometric == tiffBlackIsZero, t.photometric == tiffPalette:
		t.colours = 1
	case t.photometric == tiffRGB, t.photometric == tiffYCbCr && t.compression == tiffJPEG:
		t.colours = 3
	case t.photometric == tiffInks && t.number(tagInkSet, cmyk) == cmyk:
		t.colours = 4
	default:
		names := map[int]string{tiffInks: "inks other than CMYK", tiffYCbCr: "YCbCr without JPEG", 8: "Lab colour", 9: "Lab colour", 10: "Lab colour"}
		return unsupportedError(cmp.Or(names[t.photometric], fmt.Sprint("photometric interpretation ", t.photometric)))
	}
	if t.samples < t.colours {
		return fmt.Errorf("%d samples in a pixel are too few for its colours", t.samples)
	}
	extra := t.numbers(tagExtraSamples, t.samples-t.colours)
	if extra == nil && t.samples == t.colours+1 {
		extra = []int{tiffStraight} // as OpenCV leaves it unsaid
	}
	if i := slices.IndexFunc(extra, func(kind int) bool { return kind == tiffPremultiplied || kind == tiffStraight }); i >= 0 {
		t.alphaAt, t.alphaKind = t.colours+i, extra[i]
	} else if t.colours == 1 && t.samples > 1 {
		return unsupportedf("%d channels that are not colours; save it as .npy", t.samples)
	}
	return nil
}

func readTIFFSamples[T sample](t tiffImage) (raster, error) {
	blocks, err := t.blocks()
	if err != nil {
		return nil, err
	}
	s := stored[T]{colour: newPlanes[T](t.size.X, t.size.Y, t.colours)}
	channels := make([][]T, t.samples)
	for c := range t.colours {
		channels[c] = s.colour.plane(c)
	}
	if t.alphaAt > 0 {
		s.alpha = newPlanes[T](t.size.X, t.size.Y, 1)
		channels[t.alphaAt] = s.alpha.pix
	}
	if err := readTIFFBlocks(blocks, channels); err != nil {
		return nil, err
	}
	return interpretTIFF(t, s)
}

// interpretTIFF turns the numbers in a file into levels of light or ink.
func interpretTIFF[T sample](t tiffImage, s stored[T]) (raster, error) {
	top := 1<<t.bits - 1
	s.alpha.stretch(top)
	if t.photometric == tiffPalette {
		table := t.numbers(tagColourMap, 3<<t.bits)
		if len(table) < 3<<t.bits {
			return nil, errors.New("its palette is too short")
		}
		levels := mapSlice(table, func(v int) T { return T(v >> 8) })
		s.colour = s.colour.through(planes[T]{1 << t.bits, 1, 3, levels})
	} else {
		s.colour.stretch(top)
	}
	if t.photometric == tiffWhiteIsZero {
		s.colour.pix = mapSlice(s.colour.pix, func(v T) T { return ^v })
	}
	if t.alphaKind == tiffPremultiplied {
		s.colour.unpremultiply(s.alpha.pix)
	}
	return s, nil
}
