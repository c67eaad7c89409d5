package shaders

import (
	"fmt"
	"slices"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/ir"
)

// limits lists a type's edge values, and those around the limits of other types.
func limits(t ir.Type) []uint64 {
	list := luxtest.Edges(t)
	if t.IsFloat() {
		for _, v := range []float64{0.9, 129, 32767.5, 32769, 65536, 1<<31 - 128, 1<<31 - 1, 1<<31 + 1, 1<<32 - 256, 1<<32 - 1, 1<<63 - 1024, 1<<24 + 1} {
			list = append(list, t.FloatBits(v), t.FloatBits(-v))
		}
		return distinct(list)
	}
	// The last rounds to another float32 if it goes by way of float64.
	for _, v := range []int64{128, 129, 255, 256, 32768, 32769, 65535, 65536, 1<<24 + 1, 1 << 31, 1<<31 + 1, 1 << 32, 1<<53 + 1, 1<<62 + 1<<38 + 1} {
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
		c.narrow.ops = append(c.narrow.ops, operation[uint32]{name, lux.Reinterpret[uint32](lux.Cast[float32](v)), t, ulps})
	case t == ir.Float64:
		c.wide.ops = append(c.wide.ops, operation[uint64]{name, lux.Reinterpret[uint64](lux.Cast[float64](v)), t, ulps})
	case t.Bits == 64:
		c.wide.add(name, lux.Cast[uint64](v), 0)
	default:
		c.narrow.add(name, lux.Cast[uint32](v), 0)
	}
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
	convert(c, "ToUnit", lux.ToUnit[T], divisionULPs)
	if buffer.TypeOf[T]().Bits <= 16 {
		record(c, "FromUnit(ToUnit(a))", lux.FromUnit[T](lux.ToUnit(c.narrow.a)), 0)
	}
	return c.suites()
}

func fromFloat[T lux.Float]() conversions[T] {
	c := casts(numberOps[T]())
	// A known range drops some of a cast's tests.
	convert(c, "Cast of Clamp", func(v lux.Value[T]) lux.Expr[uint8] { return lux.Cast[uint8](lux.ClampK(v, -0.5, 255.5)) }, 0)
	convert(c, "Cast of Min", func(v lux.Value[T]) lux.Expr[int8] { return lux.Cast[int8](lux.Min(v, lux.K[T](128))) }, 0)
	convert(c, "Cast of Max", func(v lux.Value[T]) lux.Expr[int32] { return lux.Cast[int32](lux.Max(v, lux.K[T](-5))) }, 0)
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

func TestConversionsAndParameters(t *testing.T) {
	conform(t, slices.Concat(
		fromInteger[int8](), fromInteger[int16](), fromInteger[int32](), fromInteger[int64](),
		fromInteger[uint8](), fromInteger[uint16](), fromInteger[uint32](), fromInteger[uint64](),
		fromUnit(), fromFloat[float64]().suites(), casts(booleanOps()).suites(),
	)...)
}
