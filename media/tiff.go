package media

import (
	"encoding/binary"
	"errors"
	"image"
	"io"

	"golang.org/x/image/tiff"
)

// The TIFF tags that say how to treat a file.
const (
	tagSubfileType   = 254
	tagWidth         = 256
	tagBitsPerSample = 258
	tagPhotometric   = 262
	tagOrientation   = 274
	tagPlanarConfig  = 284
	tagICCProfile    = 34675
	tagDNGVersion    = 50706
)

// tiffDirectory is the first directory of a TIFF file.
type tiffDirectory struct {
	order  binary.ByteOrder
	fields map[uint16]tiffField
}

type tiffField struct {
	Tag, Type uint16
	Count     uint32
	Value     [4]byte // or the value's offset, if it does not fit
}

// readTIFF reads a picture, or one of the many camera formats that use TIFF as their container.
func readTIFF(file *io.SectionReader) (*File, error) {
	dir, err := readTIFFDirectory(file)
	if err != nil {
		return nil, errors.New("the TIFF or camera raw file is truncated")
	}
	if dir.isRaw() || hasMagic(file, "????????CR\x02") || hasMagic(file, "????????IIII") { // Canon, Phase One
		return readRaw(file)
	}
	return codec{"TIFF", tiff.DecodeConfig, dir.decode}.read(file)
}

func refuseBigTIFF(*io.SectionReader) (*File, error) {
	return nil, errors.New("BigTIFF is not supported; save it as an ordinary TIFF")
}

func readTIFFDirectory(file *io.SectionReader) (*tiffDirectory, error) {
	dir := &tiffDirectory{binary.LittleEndian, map[uint16]tiffField{}}
	if hasMagic(file, "MM") {
		dir.order = binary.BigEndian
	}
	var offset uint32
	if err := binary.Read(io.NewSectionReader(file, 4, 4), dir.order, &offset); err != nil {
		return nil, err
	}
	table := io.NewSectionReader(file, int64(offset), file.Size())
	var count uint16
	if err := binary.Read(table, dir.order, &count); err != nil {
		return nil, err
	}
	fields := make([]tiffField, count)
	err := binary.Read(table, dir.order, fields)
	for _, field := range fields {
		dir.fields[field.Tag] = field
	}
	return dir, err
}

// number is the value of a field that holds one integer, or 0 if it is absent.
func (d *tiffDirectory) number(tag uint16) int {
	const typeShort = 3
	field := d.fields[tag]
	if field.Type == typeShort {
		return int(d.order.Uint16(field.Value[:]))
	}
	return int(d.order.Uint32(field.Value[:]))
}

// isRaw reports whether the first directory is anything but a finished picture. In most raw files
// it is a preview, which a TIFF decoder would return without complaint.
func (d *tiffDirectory) isRaw() bool {
	const reducedResolution, colourFilterArray = 1, 32803
	return d.number(tagDNGVersion) != 0 || d.number(tagSubfileType)&reducedResolution != 0 ||
		d.number(tagPhotometric) == colourFilterArray || d.number(tagWidth) == 0
}

func (d *tiffDirectory) decode(file *io.SectionReader) (image.Image, orientation, error) {
	const separate = 2
	if d.number(tagPlanarConfig) == separate && d.fields[tagBitsPerSample].Count > 1 {
		return nil, 0, tiff.UnsupportedError("channels in separate planes")
	}
	img, err := tiff.Decode(file)
	if err != nil {
		return nil, 0, err
	}
	size := int64(d.fields[tagICCProfile].Count)
	profile, err := io.ReadAll(io.NewSectionReader(file, int64(d.number(tagICCProfile)), size))
	if err != nil {
		return nil, 0, err
	}
	img, err = applyProfile(img, profile)
	return img, exifOrientation(d.number(tagOrientation)), err
}
