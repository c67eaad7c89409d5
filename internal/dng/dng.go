// Package dng writes minimal Digital Negative files, for the demo and for tests.
package dng

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
)

// Frame is a sensor's samples, and what is needed to develop them.
type Frame struct {
	Width, Height int
	Samples       []uint16   // row by row
	Pattern       string     // a square cell of R, G and B, row by row, such as "RGGB"; it may have C, M, Y and W too
	Linear        int        // if not 0, there is no pattern, and each pixel has so many samples
	Black         [4]uint16  // for each site of the 2×2 cell, row by row
	White         uint16     // the level at which the sensor clips
	Neutral       [3]float64 // the camera's response to white
	XYZToCamera   [9]float64 // row by row, under D65
	Orientation   uint16     // as in EXIF, 1 to 8; 0 means 1
}

// Encode returns the frame as an uncompressed 16-bit DNG file.
func (f *Frame) Encode() []byte {
	const headerSize, fieldSize = 8, 12
	count := len(f.fields(0))
	valuesAt := headerSize + 2 + count*fieldSize + 4
	_, values := directory(f.fields(0), valuesAt)
	// The samples come last, as in a camera's file, so a file that is cut short loses them first.
	table, _ := directory(f.fields(valuesAt+len(values)), valuesAt)

	file := append([]byte("II*\x00\x08\x00\x00\x00"), table...)
	file = append(file, values...)
	return appendShorts(file, f.Samples)
}

// fields lists the file's TIFF fields, in the ascending order that TIFF requires.
func (f *Frame) fields(samplesAt int) []field {
	const colourFilterArray, linearRaw, d65 = 32803, 34892, 21
	photometric, samples := uint16(colourFilterArray), max(f.Linear, 1)
	if f.Linear > 0 {
		photometric = linearRaw
	}
	side := uint16(math.Sqrt(float64(len(f.Pattern))))
	var colours []byte
	for _, letter := range f.Pattern {
		colours = append(colours, byte(strings.IndexRune("RGBCMYW", letter)))
	}
	return slices.DeleteFunc([]field{
		long(254, 0),        // NewSubfileType
		long(256, f.Width),  // ImageWidth
		long(257, f.Height), // ImageLength
		shorts(258, slices.Repeat([]uint16{16}, samples)...), // BitsPerSample
		shorts(259, 1),                                      // Compression
		shorts(262, photometric),                            // PhotometricInterpretation
		text(271, "lux"),                                    // Make
		text(272, "Synthetic"),                              // Model
		long(273, samplesAt),                                // StripOffsets
		shorts(274, max(f.Orientation, 1)),                  // Orientation
		shorts(277, uint16(samples)),                        // SamplesPerPixel
		long(278, f.Height),                                 // RowsPerStrip
		long(279, 2*len(f.Samples)),                         // StripByteCounts
		shorts(33421, side, side),                           // CFARepeatPatternDim
		octets(33422, colours...),                           // CFAPattern
		octets(50706, 1, 1, 0, 0),                           // DNGVersion
		text(50708, "lux Synthetic"),                        // UniqueCameraModel
		shorts(50713, 2, 2),                                 // BlackLevelRepeatDim
		shorts(50714, f.Black[:]...),                        // BlackLevel
		shorts(50717, f.White),                              // WhiteLevel
		ratios(50721, typeSignedRational, f.XYZToCamera[:]), // ColorMatrix1
		ratios(50728, typeRational, f.Neutral[:]),           // AsShotNeutral
		shorts(50778, d65),                                  // CalibrationIlluminant1
	}, func(f field) bool { return photometric == linearRaw && (f.tag == 33421 || f.tag == 33422) })
}

// directory lays out a TIFF directory, and the values that are too long to stand in it.
func directory(fields []field, valuesAt int) (table, values []byte) {
	table = le.AppendUint16(nil, uint16(len(fields)))
	for _, f := range fields {
		table = le.AppendUint16(table, f.tag)
		table = le.AppendUint16(table, f.kind)
		table = le.AppendUint32(table, uint32(f.count))
		if len(f.data) <= 4 {
			table = append(append(table, f.data...), make([]byte, 4-len(f.data))...)
			continue
		}
		table = le.AppendUint32(table, uint32(valuesAt+len(values)))
		values = append(append(values, f.data...), make([]byte, len(f.data)%2)...)
	}
	return le.AppendUint32(table, 0), values
}

var le = binary.LittleEndian

// TIFF's field types.
const (
	typeByte           = 1
	typeASCII          = 2
	typeShort          = 3
	typeLong           = 4
	typeRational       = 5
	typeSignedRational = 10
)

type field struct {
	tag, kind uint16
	count     int
	data      []byte
}

func octets(tag uint16, values ...byte) field { return field{tag, typeByte, len(values), values} }

func text(tag uint16, s string) field { return field{tag, typeASCII, len(s) + 1, []byte(s + "\x00")} }

func long(tag uint16, v int) field { return field{tag, typeLong, 1, le.AppendUint32(nil, uint32(v))} }

func shorts(tag uint16, values ...uint16) field {
	return field{tag, typeShort, len(values), appendShorts(nil, values)}
}

func appendShorts(data []byte, values []uint16) []byte {
	for _, v := range values {
		data = le.AppendUint16(data, v)
	}
	return data
}

func ratios(tag, kind uint16, values []float64) field {
	const denominator = 1_000_000
	var data []byte
	for _, v := range values {
		data = le.AppendUint32(data, uint32(int32(math.Round(v*denominator))))
		data = le.AppendUint32(data, denominator)
	}
	return field{tag, kind, len(values), data}
}
