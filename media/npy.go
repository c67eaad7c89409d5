package media

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"codeberg.org/sbinet/npyio/npy"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
)

const npyMagic = "\x93NUMPY"

// MaxElements is the size of the largest .npy array: lux indexes buffers in 32 bits.
const MaxElements = math.MaxInt32

// npyTypes holds NumPy's type codes, without their byte order.
var npyTypes = map[string]ir.Type{
	"b1": ir.Bool,
	"i1": ir.Int8, "i2": ir.Int16, "i4": ir.Int32, "i8": ir.Int64,
	"u1": ir.Uint8, "u2": ir.Uint16, "u4": ir.Uint32, "u8": ir.Uint64,
	"f2": ir.Float16, "f4": ir.Float32, "f8": ir.Float64,
}

// readNPY uses npyio for the header only: its element-by-element reads are slow, and accept a short file.
func readNPY(file *io.SectionReader) (*File, error) {
	reader, err := npy.NewReader(file)
	if err != nil {
		return nil, fmt.Errorf("the .npy header is truncated or damaged (%w)", err)
	}
	header := reader.Header.Descr
	code := strings.Trim(header.Type, `'"`)
	elem, ok := npyTypes[strings.TrimLeft(code, "<>|=")]
	if !ok {
		return nil, fmt.Errorf("the .npy element type %s is not supported: use booleans, integers or real floats", header.Type)
	}
	a := array{elem: elem, extents: slices.Clone(header.Shape)}
	slices.Reverse(a.extents)
	if a.data, err = readNPYData(file, header.Shape, elem.Bytes()); err != nil {
		return nil, err
	}
	if code[0] == '>' {
		for element := range slices.Chunk(a.data, elem.Bytes()) {
			slices.Reverse(element)
		}
	}
	if elem.IsBool() {
		a.data = mapSlice(a.data, func(b byte) byte { return min(b, 1) })
	}
	if header.Fortran {
		reverseAxes(a.data, header.Shape, elem.Bytes())
	}
	buf, err := a.buffer()
	return &File{Kind: KindArray, Buffer: buf}, err
}

// readNPYData reads the rest of the file, once its length is known to agree with the header.
func readNPYData(file *io.SectionReader, shape []int, elemBytes int) ([]byte, error) {
	if len(shape) > buffer.MaxRank {
		return nil, fmt.Errorf("%d dimensions is over the limit of %d", len(shape), buffer.MaxRank)
	}
	count := 1
	for _, extent := range shape {
		if extent < 1 {
			return nil, fmt.Errorf("an array of shape %s has no elements", tuple(shape))
		}
		if extent > MaxElements/count {
			return nil, fmt.Errorf("shape %s is over the limit of %d elements", tuple(shape), MaxElements)
		}
		count *= extent
	}
	start, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil, err
	}
	if have, want := file.Size()-start, int64(count*elemBytes); have != want {
		return nil, fmt.Errorf("the .npy file is truncated or damaged: shape %s needs %d bytes of data, but there are %d",
			tuple(shape), want, have)
	}
	data, err := buffer.HostBytes(count * elemBytes)
	if err != nil {
		return nil, err
	}
	_, err = io.ReadFull(file, data)
	return data, err
}

// reverseAxes reorders elements stored with the first axis fastest, so that the last is.
func reverseAxes(data []byte, shape []int, elemBytes int) {
	stored, out := slices.Clone(data), data[:0]
	var walk func(at, stride int, axes []int)
	walk = func(at, stride int, axes []int) {
		if len(axes) == 0 {
			out = append(out, stored[at:at+elemBytes]...)
			return
		}
		for i := range axes[0] {
			walk(at+i*stride, stride*axes[0], axes[1:])
		}
	}
	walk(0, elemBytes, shape)
}

// writeNPY writes the bytes that NumPy would. npyio cannot be given a shape.
func writeNPY(w io.Writer, a array, _ WriteOptions) error {
	code, err := npyCode(a.elem)
	if err != nil {
		return err
	}
	shape := slices.Clone(a.extents)
	slices.Reverse(shape)
	const alignment, preamble = 64, len(npyMagic) + 4
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': %s, }", code, tuple(shape))
	text += strings.Repeat(" ", alignment-(preamble+len(text)+1)%alignment) + "\n"
	header := binary.LittleEndian.AppendUint16([]byte(npyMagic+"\x01\x00"), uint16(len(text)))
	if _, err := w.Write(append(header, text...)); err != nil {
		return err
	}
	_, err = w.Write(a.data)
	return err
}

func npyCode(elem ir.Type) (string, error) {
	order := "<"
	if elem.Bytes() == 1 {
		order = "|"
	}
	for code, candidate := range npyTypes {
		if candidate == elem {
			return order + code, nil
		}
	}
	return "", fmt.Errorf(".npy has no %v type; cast to float32 first", elem)
}

// tuple prints a shape as Python does.
func tuple(shape []int) string {
	if len(shape) == 1 {
		return fmt.Sprintf("(%d,)", shape[0])
	}
	return strings.NewReplacer("[", "(", " ", ", ", "]", ")").Replace(fmt.Sprint(shape))
}
