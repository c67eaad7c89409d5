package conformance

import (
	"fmt"
	"math"
	"slices"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/edges"
	"github.com/lux/lux/ir"
)

// limits lists a type's edge values, and those around the limits of other types.
func limits(t ir.Type) []uint64 {
	list := edges.Of(t)
	if t.IsFloat() {
		for _, v := range []float64{0.9, 129, 32767.5, 32769, 65536, 1<<31 - 128, 1<<31 - 1, 1<<31 + 1, 1<<32 - 256, 1<<32 - 1, 1<<63 - 1024, 1<<24 + 1,
			// These are at or beside ties of the 16-bit floats.
			65519, 65520, 0x1p-25, 0x1.0000000001p-25, 0x3p-25, 1 + 0x1p-11 + 0x1p-40, 1 + 0x3p-11 - 0x1p-40, 1 + 0x1p-8 + 0x1p-40, 1 + 0x3p-8 - 0x1p-40} {
			list = append(list, t.FloatBits(v), t.FloatBits(-v))
		}
		return distinct(list)
	}
	// Those on the second line round to another float if they go by way of a longer one.
	for _, v := range []int64{128, 129, 255, 256, 32768, 32769, 65535, 65536, 1<<24 + 1, 1 << 31, 1<<31 + 1, 1 << 32, 1<<53 + 1, 2049, 65520,
		1<<62 + 1<<38 + 1, 1<<30 + 1<<22 + 1, 1<<30 + 3<<22 - 1, 1<<62 + 1<<54 + 1} {
		list = append(list, values(t, v, -v)...)
	}
	return distinct(list)
}

// conversions holds results of every type as their bits. Those that need 64
// are apart, so that the rest run on any device.
type conversions[T lux.Scalar] struct {
	narrow *batch[T, uint32]
	wide   *batch[T, uint64]
}

func newConversions[T lux.Scalar]() conversions[T] {
	t := buffer.TypeOf[T]()
	narrow := newBatch[T, uint32](t.String(), allPairs(limits(t), []uint64{0}))
	narrow.params = limits(t)
	wide := &batch[T, uint64]{name: t.String() + " to 64 bits", in: narrow.in, param: narrow.param, pairs: narrow.pairs, params: narrow.params}
	return conversions[T]{narrow, wide}
}

func record[T, To lux.Scalar](c conversions[T], name string, v lux.Expr[To], ulps float64) {
	t := buffer.TypeOf[To]()
	name = fmt.Sprintf("%v %s", t, name)
	switch {
	case t == ir.Float32:
		c.narrow.ops = append(c.narrow.ops, operation[uint32]{name, lux.Reinterpret[uint32](lux.Cast[float32](v)), t, ulps, nil})
	case t == ir.Float64:
		c.wide.ops = append(c.wide.ops, operation[uint64]{name, lux.Reinterpret[uint64](lux.Cast[float64](v)), t, ulps, nil})
	case t == ir.Float16:
		c.narrow.ops = append(c.narrow.ops, operation[uint32]{name, halfBits[lux.Float16](v), t, ulps, nil})
	case t == ir.BFloat16:
		c.narrow.ops = append(c.narrow.ops, operation[uint32]{name, halfBits[lux.BFloat16](v), t, ulps, nil})
	case t.Bits == 64:
		c.wide.add(name, lux.Cast[uint64](v), 0)
	default:
		c.narrow.add(name, lux.Cast[uint32](v), 0)
	}
}

func halfBits[H lux.Half, T lux.Scalar](v lux.Expr[T]) lux.Expr[uint32] {
	return lux.Cast[uint32](lux.Reinterpret[uint16](lux.Cast[H](v)))
}

// convert tries a conversion on data and on a parameter, which the host converts.
func convert[T, To lux.Scalar](c conversions[T], name string, f func(lux.Value[T]) lux.Expr[To], ulps float64) {
	record(c, name+"(a)", f(c.narrow.a), ulps)
	record(c, name+"(p)", f(c.narrow.p), ulps)
}

// casts also tries ops with a parameter on the right.
func casts[T lux.Scalar](ops []binary[T]) conversions[T] {
	c := newConversions[T]()
	convert(c, "Cast", lux.Cast[bool, T], 0)
	convert(c, "Cast", lux.Cast[int8, T], 0)
	convert(c, "Cast", lux.Cast[int16, T], 0)
	convert(c, "Cast", lux.Cast[int32, T], 0)
	convert(c, "Cast", lux.Cast[int64, T], 0)
	convert(c, "Cast", lux.Cast[uint8, T], 0)
	convert(c, "Cast", lux.Cast[uint16, T], 0)
	convert(c, "Cast", lux.Cast[uint32, T], 0)
	convert(c, "Cast", lux.Cast[uint64, T], 0)
	convert(c, "Cast", lux.Cast[float32, T], 0)
	convert(c, "Cast", lux.Cast[float64, T], 0)
	convert(c, "Cast", lux.Cast[lux.Float16, T], 0)
	convert(c, "Cast", lux.Cast[lux.BFloat16, T], 0)
	for _, op := range ops {
		record(c, op.name+"(a, p)", op.apply(c.narrow.a, c.narrow.p), op.ulps)
	}
	return c
}

func (c conversions[T]) suites() []suite { return []suite{c.narrow, c.wide} }

func fromInteger[T lux.Integer]() []suite {
	c := casts(integerOps[T]())
	convert(c, "SaturatingCast", lux.SaturatingCast[int8, T], 0)
	convert(c, "SaturatingCast", lux.SaturatingCast[int16, T], 0)
	convert(c, "SaturatingCast", lux.SaturatingCast[int32, T], 0)
	convert(c, "SaturatingCast", lux.SaturatingCast[int64, T], 0)
	convert(c, "SaturatingCast", lux.SaturatingCast[uint8, T], 0)
	convert(c, "SaturatingCast", lux.SaturatingCast[uint16, T], 0)
	convert(c, "SaturatingCast", lux.SaturatingCast[uint32, T], 0)
	convert(c, "SaturatingCast", lux.SaturatingCast[uint64, T], 0)
	convert(c, "SaturatingCast", lux.SaturatingCast[lux.Float16, T], 0)
	convert(c, "SaturatingCast", lux.SaturatingCast[lux.BFloat16, T], 0)
	convert(c, "ToUnit", lux.ToUnit[T], divisionULPs)
	if buffer.TypeOf[T]().Bits <= 16 {
		record(c, "FromUnit(ToUnit(a))", lux.FromUnit[T](lux.ToUnit(c.narrow.a)), 0)
	}
	return c.suites()
}

func fromFloat[T lux.Float | lux.Half]() conversions[T] {
	c, k := casts(numberOps[T]()), lux.Nearest[T]
	convert(c, "SaturatingCast", lux.SaturatingCast[int8, T], 0)
	convert(c, "SaturatingCast", lux.SaturatingCast[lux.Float16, T], 0)
	convert(c, "SaturatingCast", lux.SaturatingCast[lux.BFloat16, T], 0)
	convert(c, "SaturatingCast", lux.SaturatingCast[float32, T], 0)
	convert(c, "SaturatingCast", lux.SaturatingCast[float64, T], 0)
	// A known range drops some of a cast's tests.
	convert(c, "Cast of Clamp", func(v lux.Value[T]) lux.Expr[uint8] { return lux.Cast[uint8](lux.Clamp(v, k(-0.5), k(255.5))) }, 0)
	convert(c, "Cast of Min", func(v lux.Value[T]) lux.Expr[int8] { return lux.Cast[int8](lux.Min(v, k(128))) }, 0)
	convert(c, "Cast of Max", func(v lux.Value[T]) lux.Expr[int32] { return lux.Cast[int32](lux.Max(v, k(-5))) }, 0)
	return c
}

func fromUnit() []suite {
	c := fromFloat[float32]()
	convert(c, "FromUnit", lux.FromUnit[int8], 0)
	convert(c, "FromUnit", lux.FromUnit[int16], 0)
	convert(c, "FromUnit", lux.FromUnit[int32], 0)
	convert(c, "FromUnit", lux.FromUnit[int64], 0)
	convert(c, "FromUnit", lux.FromUnit[uint8], 0)
	convert(c, "FromUnit", lux.FromUnit[uint16], 0)
	convert(c, "FromUnit", lux.FromUnit[uint32], 0)
	convert(c, "FromUnit", lux.FromUnit[uint64], 0)
	return c.suites()
}

func conversionsAndParameters() []suite {
	return slices.Concat(
		fromInteger[int8](), fromInteger[int16](), fromInteger[int32](), fromInteger[int64](),
		fromInteger[uint8](), fromInteger[uint16](), fromInteger[uint32](), fromInteger[uint64](),
		fromUnit(), fromFloat[float64]().suites(), casts(booleanOps()).suites(),
		fromFloat[lux.Float16]().suites(), fromFloat[lux.BFloat16]().suites(),
	)
}

// Package buffer's conversions share no code with the compiler's or the evaluator's.
func everyHalf[H lux.Half](decode func(uint16) float32, encode func(float32) uint16) suite {
	var pairs [][2]uint64
	for bits := range uint64(1 << 16) {
		// A device may flush BFloat16's denormals, which are float32's too.
		if v := float64(decode(uint16(bits))); math.Abs(v) >= leastNormal(ir.Float32) || v == 0 {
			next := min(max(float64(decode(uint16(bits+1))), -0x1p128), 0x1p128)
			if buffer.TypeOf[H]() == ir.Float16 {
				next = min(max(next, -0x1p16), 0x1p16)
			}
			pairs = append(pairs, [2]uint64{bits, ir.Float32.FloatBits((v + next) / 2)})
		}
	}
	b := newBatch[uint32, float32](buffer.TypeOf[H]().String(), pairs)
	b.define("decoded", lux.Cast[float32](lux.Reinterpret[H](lux.Cast[uint16](b.a))), func(a, _ uint64) uint64 {
		return uint64(math.Float32bits(decode(uint16(a))))
	})
	for _, step := range []uint32{math.MaxUint32, 0, 1} {
		rounded := lux.Cast[H](lux.Reinterpret[float32](b.b.AddK(step)))
		b.define(fmt.Sprint("tie + ", int32(step)), lux.Cast[float32](rounded), func(_, tie uint64) uint64 {
			return uint64(math.Float32bits(decode(encode(math.Float32frombits(uint32(tie) + step)))))
		})
	}
	return b
}

func everyHalfAndEveryTie() []suite {
	return []suite{
		everyHalf[lux.Float16](func(b uint16) float32 { return buffer.Float16FromBits(b).Float32() }, func(v float32) uint16 { return buffer.NewFloat16(v).Bits() }),
		everyHalf[lux.BFloat16](func(b uint16) float32 { return buffer.BFloat16FromBits(b).Float32() }, func(v float32) uint16 { return buffer.NewBFloat16(v).Bits() }),
	}
}
