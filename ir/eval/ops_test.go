package eval_test

import (
	"math"
	"testing"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/eval"
)

func constants[N any](t ir.Type, of func(ir.Type, N) *ir.Expr) func(N) *ir.Expr {
	return func(v N) *ir.Expr { return of(t, v) }
}

var (
	i8, i32, i64 = constants(ir.Int8, ir.Int), constants(ir.Int32, ir.Int), constants(ir.Int64, ir.Int)
	u8, u32, u64 = constants(ir.Uint8, ir.Const), constants(ir.Uint32, ir.Const), constants(ir.Uint64, ir.Const)
	f32, f64     = constants(ir.Float32, ir.Float), constants(ir.Float64, ir.Float)
	nan, inf     = f32(math.NaN()), f32(math.Inf(1))
)

type meanings map[*ir.Expr]string

func (m meanings) check(t *testing.T) {
	t.Helper()
	for e, want := range m {
		row := eval.NewProgram(1, e)
		row.Run(1)
		for _, bits := range []uint64{eval.Fold(e), eval.NewEnv().Bits(e), row.Row(e)[0]} {
			if got := e.Type.Format(bits); got != want {
				t.Errorf("%v of %v is %s, want %s", e, e.Args[0].Type, got, want)
			}
		}
	}
}

func TestIntegersWrapButCoordinatesDoNot(t *testing.T) {
	meanings{
		i8(127).AddK(1): "-128", u8(0).Sub(u8(1)): "255", u8(16).MulK(17): "16",
		i32(1 << 16).MulK(1 << 15): "-2147483648", i64(math.MaxInt64).AddK(1): "-9223372036854775808",
		ir.New(ir.OpAbs, i8(-128)): "-128", ir.New(ir.OpAbs, u8(200)): "200",
		u8(5).Not(): "250", i8(5).Not(): "-6", ir.True.Not(): "false", ir.True.Xor(ir.True): "false",
		i8(-1).Lt(i8(0)): "true", u64(1 << 63).Lt(u64(1)): "false", u64(1 << 63).Min(u64(1)): "1",
		ir.Coord(1 << 30).MulK(8): "8589934592",
	}.check(t)
}

func TestDivisionIsEuclidean(t *testing.T) {
	meanings{
		i32(7).DivK(2): "3", i32(-7).DivK(2): "-4", i32(7).DivK(-2): "-3", i32(-7).DivK(-2): "4",
		i32(7).ModK(3): "1", i32(-7).ModK(3): "2", i32(7).ModK(-3): "1", i32(-7).ModK(-3): "2",
		i32(7).DivK(0): "0", i32(-7).ModK(0): "0", u8(7).DivK(0): "0", u8(7).ModK(0): "0",
		i8(-128).DivK(-1): "-128", i8(-128).ModK(-1): "0", i8(-1).DivK(-128): "1", i8(-1).ModK(-128): "127",
		i64(math.MinInt64).DivK(-1): "-9223372036854775808", i64(-1).ModK(math.MinInt64): "9223372036854775807",
		u64(math.MaxUint64).DivK(10): "1844674407370955161", u64(math.MaxUint64).ModK(10): "5",
	}.check(t)
}

func TestShiftsTakeAnyCount(t *testing.T) {
	meanings{
		u8(129).Shl(u8(1)): "2", u8(1).Shl(u8(8)): "0", u32(1).Shl(u32(32)): "0", u64(1).Shl(u64(64)): "0",
		u8(255).Shr(u8(8)): "0", u8(1).Shr(u8(255)): "0", i8(-7).Shr(i8(1)): "-4", i32(-7).Shr(i32(99)): "-1",
		i32(-8).Shl(i32(-2)): "-2", i32(3).Shr(i32(-2)): "12", i8(1).Shr(i8(-7)): "-128",
		i64(-1).Shl(i64(math.MinInt64)): "-1", i64(-1).Shr(i64(math.MinInt64)): "0",
	}.check(t)
}

func TestCasts(t *testing.T) {
	to := ir.Cast
	meanings{
		to(ir.Uint8, i32(300)): "44", to(ir.Int8, u8(200)): "-56", to(ir.Uint32, i8(-1)): "4294967295", to(ir.Int64, u32(1<<32-1)): "4294967295",
		to(ir.Int32, f32(2.9)): "2", to(ir.Int32, f32(-2.9)): "-2", to(ir.Uint8, f32(256)): "255", to(ir.Uint8, f32(-1)): "0",
		to(ir.Int8, f32(-200)): "-128", to(ir.Int32, f32(1<<31)): "2147483647", to(ir.Int64, inf): "9223372036854775807",
		to(ir.Uint64, f64(1<<63)): "9223372036854775808", to(ir.Uint64, f64(1<<64)): "18446744073709551615",
		to(ir.Int32, nan): "0", to(ir.Uint64, nan): "0",
		to(ir.Bool, i32(256)): "true", to(ir.Bool, nan): "true", to(ir.Bool, f32(math.Copysign(0, -1))): "false", to(ir.Float32, ir.True): "1",
		to(ir.Float32, i32(1<<24+1)): "1.6777216e+07", to(ir.Float32, u64(1<<63+1<<39+1)): "9.223373e+18", to(ir.Float32, f64(1e39)): "+Inf",
		ir.Reinterpret(ir.Int32, f32(-2)): "-1073741824", ir.Reinterpret(ir.Float32, u32(0x3fc00000)): "1.5",
	}.check(t)
}

func TestFloats(t *testing.T) {
	of := ir.New
	meanings{
		f32(1 << 24).AddK(1): "1.6777216e+07", f32(1).DivK(0): "+Inf", f32(0).DivK(0): "NaN", inf.Sub(inf): "NaN", inf.MulK(0): "NaN",
		nan.Eq(nan): "false", nan.Ne(nan): "true", nan.Lt(inf): "false", nan.Le(nan): "false",
		nan.Min(f32(1)): "1", f32(1).Min(nan): "1", nan.Max(f32(1)): "1", f32(1).Max(nan): "1", nan.Max(nan): "NaN",
		of(ir.OpRound, f32(2.5)): "2", of(ir.OpRound, f32(-3.5)): "-4", of(ir.OpFloor, f32(-1.5)): "-2",
		of(ir.OpCeil, f32(-1.5)): "-1", of(ir.OpTrunc, f32(-1.5)): "-1",
		of(ir.OpSqrt, f32(-1)): "NaN", of(ir.OpLog, f32(0)): "-Inf", of(ir.OpLog, f32(-1)): "NaN",
		of(ir.OpExp, f32(1)): "2.7182817", of(ir.OpExp, f32(89)): "+Inf",
		of(ir.OpPow, f32(-2), f32(3)): "-8", of(ir.OpPow, f32(-2), f32(0.5)): "NaN", of(ir.OpPow, nan, f32(0)): "1",
		of(ir.OpPow, f32(-1.5), f32(5)): "-7.59375", of(ir.OpPow, f32(0.75), inf): "0",
	}.check(t)
}
