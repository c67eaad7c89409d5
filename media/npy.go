package media

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"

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

// npyHeader describes an array as NumPy does.
type npyHeader struct {
	elem               ir.Type
	bigEndian, fortran bool
	shape              []int
}

func readNPY(file *io.SectionReader, _ Options) (*File, error) {
	text, err := readNPYHeader(file)
	if err != nil {
		return nil, errNPYHeader
	}
	header, err := parseNPYHeader(text)
	if err != nil {
		return nil, err
	}
	a := array{elem: header.elem, extents: header.shape}
	if a.data, err = readNPYData(file, header.shape, a.elem.Bytes()); err != nil {
		return nil, err
	}
	if header.bigEndian {
		for element := range slices.Chunk(a.data, a.elem.Bytes()) {
			slices.Reverse(element)
		}
	}
	if a.elem.IsBool() {
		a.data = mapSlice(a.data, func(b byte) byte { return min(b, 1) })
	}
	if header.fortran {
		a, err = a.transposed()
	} else {
		slices.Reverse(a.extents)
	}
	if err != nil {
		return nil, err
	}
	buf, err := a.buffer()
	return &File{Kind: KindArray, Buffer: buf}, err
}

var errNPYHeader = errors.New("the .npy header is truncated or damaged")

// readNPYHeader leaves the file at the start of the data.
func readNPYHeader(file *io.SectionReader) (string, error) {
	start, err := section(file, int64(len(npyMagic)), 6)
	if err != nil {
		return "", err
	}
	at, length := int64(len(npyMagic)+4), int64(binary.LittleEndian.Uint16(start[2:]))
	if version := start[0]; version > 1 {
		at, length = at+2, int64(binary.LittleEndian.Uint32(start[2:]))
	}
	text, err := section(file, at, min(length, math.MaxUint16)) // only records' types are longer
	if err != nil {
		return "", err
	}
	_, err = file.Seek(at+length, io.SeekStart)
	return string(text), err
}

// The header is a Python dictionary, which programs write in any order, and with any spaces and quotes.
var (
	npyType  = regexp.MustCompile(`['"]descr['"]\s*:\s*(?:['"]([<>|=]?)([!#-&(-~]{1,20})['"]|\[)`)
	npyOrder = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	npyShape = regexp.MustCompile(`['"]shape['"]\s*:\s*\(((?:\s*\d{1,18}L?\s*,)*(?:\s*\d{1,18}L?)?)\s*\)`)
	digits   = regexp.MustCompile(`\d+`)
)

func parseNPYHeader(text string) (h npyHeader, err error) {
	code, order, shape := npyType.FindStringSubmatch(text), npyOrder.FindStringSubmatch(text), npyShape.FindStringSubmatch(text)
	if code == nil || order == nil || shape == nil {
		return h, errNPYHeader
	}
	elem, ok := npyTypes[code[2]]
	if !ok {
		name := cmp.Or(code[1]+code[2], "of records")
		return h, fmt.Errorf("the .npy element type %s is not supported: use booleans, integers or real floats", name)
	}
	return npyHeader{elem, code[1] == ">", order[1] == "True", mapSlice(digits.FindAllString(shape[1], -1), atoi)}, nil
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

type formatNPY struct{}

func (formatNPY) check(elem ir.Type, _ []int) error {
	_, err := npyCode(elem)
	return err
}

// write gives the bytes that NumPy would.
func (formatNPY) write(w io.Writer, a array, _ WriteOptions) error {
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
