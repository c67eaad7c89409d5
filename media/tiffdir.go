package media

import (
	"encoding/binary"
	"io"
	"math"
)

// A tiffDirectory is a table of fields, in a TIFF or BigTIFF file or in EXIF data.
type tiffDirectory struct {
	file   *io.SectionReader
	order  binary.ByteOrder
	word   int64 // the bytes in an offset
	fields map[int]tiffField
}

// A tiffField says where its values are, and how many bytes each has.
type tiffField struct{ at, count, size int64 }

// tiffTypeSizes has the types of field that hold integers, text or plain bytes.
var tiffTypeSizes = map[int64]int64{1: 1, 2: 1, 3: 2, 4: 4, 6: 1, 7: 1, 8: 2, 9: 4, 13: 4, 16: 8, 17: 8, 18: 8}

// readTIFFDirectory reads the first directory. With an error, it still gives the fields that are there.
func readTIFFDirectory(file *io.SectionReader) (tiffDirectory, error) {
	d := tiffDirectory{file: file, order: binary.LittleEndian, word: 4}
	if hasMagic(file, "MM") {
		d.order = binary.BigEndian
	}
	if hasMagic(file, "II+\x00") || hasMagic(file, "MM\x00+") {
		d.word = 8
	}
	offset, err := section(file, d.word, d.word)
	if err != nil {
		return d, err
	}
	return d.another(d.integer(offset))
}

// another reads the directory at an offset in the same file.
func (d tiffDirectory) another(at int64) (tiffDirectory, error) {
	d.fields = map[int]tiffField{}
	countSize, fieldSize := int64(2), 4+2*d.word
	if d.word == 8 {
		countSize = 8
	}
	count, err := section(d.file, at, countSize)
	if err != nil {
		return d, err
	}
	for i := range min(d.integer(count), math.MaxUint16) {
		start := at + countSize + i*fieldSize
		entry, err := section(d.file, start, fieldSize)
		if err != nil {
			return d, err
		}
		field := tiffField{start + 4 + d.word, min(d.integer(entry[4:][:d.word]), d.file.Size()), tiffTypeSizes[d.integer(entry[2:4])]}
		if field.count*field.size > d.word {
			field.at = d.integer(entry[4+d.word:])
		}
		if field.count*field.size > 0 {
			d.fields[int(d.integer(entry[:2]))] = field
		}
	}
	return d, nil
}

// child is as much as can be read of the directory that a field points to.
func (d tiffDirectory) child(tag int) tiffDirectory {
	child, _ := d.another(int64(d.number(tag, -1)))
	return child
}

// integer reads 1, 2, 4 or 8 bytes. The result is small enough that adding a few does not overflow.
func (d tiffDirectory) integer(b []byte) int64 {
	switch len(b) {
	case 1:
		return int64(b[0])
	case 2:
		return int64(d.order.Uint16(b))
	case 4:
		return int64(d.order.Uint32(b))
	}
	return int64(min(d.order.Uint64(b), 1<<60))
}

// bytes is a field's data, which is empty if it is absent.
func (d tiffDirectory) bytes(tag int) ([]byte, error) {
	field := d.fields[tag]
	return section(d.file, field.at, field.count*field.size)
}

// numbers is the first of a field's integers, up to n of them. It is empty if the field is absent or cut short.
func (d tiffDirectory) numbers(tag, n int) (list []int) {
	field := d.fields[tag]
	data, _ := section(d.file, field.at, min(field.count, int64(n))*field.size)
	for ; len(data) > 0; data = data[field.size:] {
		list = append(list, int(d.integer(data[:field.size])))
	}
	return list
}

// number is a field's first integer.
func (d tiffDirectory) number(tag, absent int) int {
	return append(d.numbers(tag, 1), absent)[0]
}
