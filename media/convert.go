package media

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/wholefile"
	"github.com/lux/lux/ir"
)

// Pixels is [File.As] for a Go type.
func Pixels[T buffer.Element](f *File, rank int) (*buffer.Buffer[T], error) {
	b, err := f.As(buffer.TypeOf[T](), rank)
	if err != nil {
		return nil, err
	}
	return buffer.As[T](b)
}

// As returns the file as the input of a pipeline that takes the given element type and rank.
//
// A picture becomes grey (x, y) for rank 2, or planar RGB (x, y, c) for rank 3. Black is 0, and white
// is an integer type's largest value, or 1.0. An array or a mosaic is never converted: it must match.
// One from [File.RGBA] keeps its four channels. The result is Buffer itself where that already fits.
func (f *File) As(elem ir.Type, rank int) (*buffer.Untyped, error) {
	if f.Buffer.Type() == elem && f.Buffer.Rank() == rank {
		return f.Buffer, nil
	}
	if f.Kind != KindPicture || rank != 2 && rank != 3 {
		return nil, wholefile.Error("use", f.Path, fmt.Errorf("the %v is %v with %d dimensions, but %v with %d is needed",
			f.Kind, f.Buffer.Type(), f.Buffer.Rank(), elem, rank))
	}
	var converted array
	err := withArray(f.Buffer, func(a array) error {
		if a.elem == ir.Uint8 {
			converted = convert(quantize[uint8](a), elem, rank)
		} else {
			converted = convert(quantize[uint16](a), elem, rank)
		}
		return nil
	})
	if err != nil {
		return nil, wholefile.Error("use", f.Path, err)
	}
	return converted.buffer()
}

func convert[T sample](p planes[T], elem ir.Type, rank int) array {
	if rank == 2 {
		p = p.grey()
	} else if p.channels != 4 {
		p = p.rgb()
	}
	out := array{elem: elem, extents: p.extents()}
	switch elem.Bytes() {
	case 1:
		out.data = expand[uint8](p.pix, elem)
	case 2:
		out.data = expand[uint16](p.pix, elem)
	case 4:
		out.data = expand[uint32](p.pix, elem)
	default:
		out.data = expand[uint64](p.pix, elem)
	}
	return out
}

// word holds the bits of an element of any type.
type word interface {
	uint8 | uint16 | uint32 | uint64
}

// expand converts samples to elements, each of which is one W.
func expand[W word, T sample](samples []T, elem ir.Type) []byte {
	table := tabulate[T](func(v uint64) W { return W(fromFraction(elem, v, uint64(full[T]()))) })
	return reinterpret[byte](lookUp(samples, table))
}

// fromFraction is the bits of the element that means v/top, where 1 is white.
func fromFraction(elem ir.Type, v, top uint64) uint64 {
	unit := float64(v) / float64(top)
	switch elem {
	case ir.Float16:
		return uint64(buffer.NewFloat16(float32(unit)).Bits())
	case ir.BFloat16:
		return uint64(buffer.NewBFloat16(float32(unit)).Bits())
	case ir.Float32:
		return uint64(math.Float32bits(float32(unit)))
	case ir.Float64:
		return math.Float64bits(unit)
	}
	return rescale(v, top, largest(elem))
}

// quantize converts an array of two or three dimensions to samples, rounding and saturating. NaN gives 0.
func quantize[T sample](a array) planes[T] {
	p := planes[T]{width: a.extents[0], height: a.extents[1], channels: 1}
	if len(a.extents) == 3 {
		p.channels = a.extents[2]
	}
	toSample := func(element uint64) T { return roundUnit[T](toUnit(a.elem, element)) }
	switch {
	case a.elem == buffer.TypeOf[T]():
		p.pix = reinterpret[T](a.data)
	case a.elem == ir.Float32: // the usual output of a pipeline, so worth a loop without a call
		p.pix = mapPieces(reinterpret[float32](a.data), func(in []float32, out []T) {
			for i, v := range in {
				out[i] = roundUnit[T](float64(v))
			}
		})
	case a.elem.Bytes() == 1:
		p.pix = lookUp(a.data, tabulate[uint8](toSample))
	case a.elem.Bytes() == 2:
		p.pix = lookUp(reinterpret[uint16](a.data), tabulate[uint16](toSample))
	case a.elem.Bytes() == 4:
		p.pix = mapSlice(reinterpret[uint32](a.data), func(v uint32) T { return toSample(uint64(v)) })
	default:
		p.pix = mapSlice(reinterpret[uint64](a.data), toSample)
	}
	return p
}

// toUnit is the brightness that the bits of an element other than a float32 mean, where 1 is white.
// A negative integer gives 0.
func toUnit(elem ir.Type, element uint64) float64 {
	switch elem {
	case ir.Float16:
		return float64(buffer.Float16FromBits(uint16(element)).Float32())
	case ir.BFloat16:
		return float64(buffer.BFloat16FromBits(uint16(element)).Float32())
	case ir.Float64:
		return math.Float64frombits(element)
	}
	if elem.IsSigned() && element > largest(elem) {
		return 0
	}
	return float64(element) / float64(largest(elem))
}

func roundUnit[T sample](unit float64) T {
	switch {
	case unit >= 1:
		return full[T]()
	case unit > 0:
		return T(unit*float64(full[T]()) + 0.5)
	}
	return 0
}

// largest is the highest value of an integer or boolean type.
func largest(elem ir.Type) uint64 {
	switch {
	case elem.IsBool():
		return 1
	case elem.IsSigned():
		return 1<<(elem.Bits-1) - 1
	}
	return 1<<elem.Bits - 1
}

// rescale maps 0…from onto 0…to, rounding and saturating.
func rescale(v, from, to uint64) uint64 {
	high, low := bits.Mul64(min(v, from), to)
	low, carry := bits.Add64(low, from/2, 0)
	quotient, _ := bits.Div64(high+carry, low, from)
	return quotient
}

// tabulate lists f of every value of T.
func tabulate[T sample, R any](f func(uint64) R) []R {
	table := make([]R, int(full[T]())+1)
	for v := range table {
		table[v] = f(uint64(v))
	}
	return table
}

func lookUp[T sample, R any](samples []T, table []R) []R {
	return mapPieces(samples, func(in []T, out []R) {
		for i, v := range in {
			out[i] = table[v]
		}
	})
}

func mapSlice[S, R any](all []S, f func(S) R) []R {
	return mapPieces(all, func(in []S, out []R) {
		for i, v := range in {
			out[i] = f(v)
		}
	})
}

func mapPieces[S, R any](in []S, work func(in []S, out []R)) []R {
	out := make([]R, len(in))
	inPieces(len(in), 4*stripPixels, func(from, to int) { work(in[from:to], out[from:to]) })
	return out
}
