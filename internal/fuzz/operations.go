package fuzz

import "github.com/lux/lux/ir"

// An operation is a form of expression. Its text is Go, with $T for the type of the
// result and operands in angle brackets, which operands.go lists.
type operation struct {
	weight int
	gives  func(sort) bool
	form   string
}

func anything(sort) bool    { return true }
func booleans(s sort) bool  { return s.typ.IsBool() }
func integers(s sort) bool  { return s.typ.IsInteger() }
func bitwise(s sort) bool   { return !s.typ.IsFloat() }
func floats(s sort) bool    { return s.typ.IsFloat() && !isHalf(s.typ) }
func numeric(s sort) bool   { return integers(s) || floats(s) }
func halves(s sort) bool    { return isHalf(s.typ) }
func reals(s sort) bool     { return s.typ.IsFloat() }
func sortable(s sort) bool  { return !s.typ.IsBool() }
func unbounded(s sort) bool { return sortable(s) && s.bits == 0 }

// loose floats may hold any value, so only what does not round applies to them.
func loose(s sort) bool { return floats(s) && s.bits == 0 }

// roomy floats are whole numbers with enough bits to be the result of arithmetic.
func roomy(s sort) bool { return floats(s) && s.bits >= 6 }

func only(t ir.Type) func(sort) bool { return func(s sort) bool { return s == valueOf(t) } }

var operations = []operation{
	{8, anything, "lux.Select(<bool>, <T>, <T>)"},
	{4, anything, "lux.If(<bool>, <T>, <T>)"},
	{2, anything, "lux.Mux(<selector>, <T>, <T>, <T>)"},
	{8, anything, "<converted>"},
	{1, anything, `lux.Require(<int32>.MulK(2).NeK(1), <T>, "is even", <v>)`},
	{1, anything, "<printed>"},
	{1, unbounded, "<random>"},
	{4, sortable, "lux.Min(<T>, <T>)"},
	{4, sortable, "lux.Max(<T>, <T>)"},
	{2, sortable, "lux.Clamp(<T>, <T>, <T>)"},
	{3, numeric, "lux.ClampK(<T>, <k>, <k>)"},
	{2, sortable, "lux.Abs(<T>)"},
	{2, sortable, "<T>.Neg()"},

	{8, booleans, "<N>.Lt(<N>)"},
	{4, booleans, "<N>.Le(<N>)"},
	{2, booleans, "<N>.Gt(<N>)"},
	{2, booleans, "<N>.Ge(<N>)"},
	{4, booleans, "<N>.Eq(<N>)"},
	{4, booleans, "<N>.Ne(<N>)"},
	{1, booleans, "<T>.Eq(<T>)"},
	{2, booleans, "lux.Cast[bool](<N>)"},
	{1, booleans, "lux.IsNaN(<float32>)"},
	{1, booleans, "lux.IsInf(<float32>)"},
	{1, booleans, "lux.IsFinite(<float32>)"},
	{16, booleans, "<place>"},
	{6, booleans, "lux.Likely(<place>)"},

	{2, bitwise, "<T>.And(<T>)"},
	{2, bitwise, "<T>.Or(<T>)"},
	{3, bitwise, "<T>.Xor(<T>)"},
	{1, bitwise, "<T>.Not()"},

	{14, integers, "<T>.Add(<T>)"},
	{6, integers, "<T>.Sub(<T>)"},
	{4, integers, "<T>.Mul(<T>)"},
	{2, integers, "<T>.Div(<T>)"},
	{2, integers, "<T>.Mod(<T>)"},
	{1, integers, "<T>.Shl(<T>)"},
	{1, integers, "<T>.Shr(<T>)"},
	{1, integers, "<T>.Shl(<T>.ModK(40).SubK(3))"},
	{1, integers, "<T>.Shr(<T>.ModK(40).SubK(3))"},
	{3, integers, "<T>.AddK(<k>)"},
	{1, integers, "<T>.SubK(<k>)"},
	{3, integers, "<T>.MulK(<k>)"},
	{4, integers, "<T>.DivK(<k>)"},
	{3, integers, "<T>.ModK(<k>)"},
	{2, integers, "<T>.AndK(<k>)"},
	{1, integers, "<T>.OrK(<k>)"},
	{2, integers, "<T>.ShlK(<k>)"},
	{3, integers, "<T>.ShrK(<k>)"},
	{10, integers, "<stencil>"},
	{12, integers, "<foldable>"},
	{2, integers, "lux.AbsDiff(<T>, <T>)"},
	{3, integers, "lux.SaturatingCast[$T](<number>)"},
	{1, integers, "lux.PopCount(<T>)"},
	{1, integers, "lux.LeadingZeros(<T>)"},
	{1, integers, "lux.TrailingZeros(<T>)"},
	{1, integers, "lux.Quo(<T>, <T>)"},
	{1, integers, "lux.Rem(<T>, <T>)"},
	{1, integers, "lux.SaturatingAdd(<T>, <T>)"},
	{1, integers, "lux.SaturatingSub(<T>, <T>)"},
	{1, integers, "lux.Average(<T>, <T>)"},
	{1, integers, "lux.HalvingAdd(<T>, <T>)"},
	{1, integers, "lux.HalvingSub(<T>, <T>)"},
	{1, integers, "lux.RoundingHalvingSub(<T>, <T>)"},
	{1, integers, "lux.RoundingShr(<T>, <T>.ModK(12).SubK(3))"},
	{1, integers, "lux.RoundingShl(<T>, lux.K[$T](<k>))"},
	{1, integers, "lux.MulShr(<T>, <T>, <small>)"},
	{1, integers, "lux.RoundingMulShr(<T>, <T>, 15)"},
	{1, integers, "lux.LerpFixed(<T>, <T>, <uint8>)"},
	{4, only(ir.Uint16), "lux.WideningAdd[$T](<uint8>, <uint8>)"},
	{4, only(ir.Int64), "lux.WideningAdd[$T](<uint32>, <int32>)"},
	{4, only(ir.Int16), "lux.WideningSub[$T](<uint8>, <uint8>)"},
	{4, only(ir.Int32), "lux.WideningMul[$T](<int16>, <uint8>)"},
	{2, integers, "<reinterpreted>"},
	{1, only(ir.Uint8), "lux.FromUnit[$T](lux.Cast[float32](<int8>).MulK(0.015625))"},

	{2, reals, "lux.Floor(<T>)"},
	{2, reals, "lux.Ceil(<T>)"},
	{2, reals, "lux.Round(<T>)"},
	{2, reals, "lux.Trunc(<T>)"},
	{20, loose, "<whole>"},
	{4, loose, "<whole>.MulK(0.125)"},
	{2, loose, "lux.Lerp(<half>, <half>, lux.K[$T](0.25))"},
	{2, loose, "<reinterpreted>"},
	{6, loose, "lux.Strict(<T>.Add(<T>))"},
	{4, loose, "fuzz.Normal(lux.Strict(<T>.Mul(<T>).Sub(<T>)))"},
	{4, loose, "fuzz.Normal(lux.Strict(<T>.Div(fuzz.Ordinary(<T>))))"},
	{2, loose, "fuzz.Normal(lux.Strict(<T>.DivK(3)))"},
	{1, loose, "fuzz.Normal(lux.Strict(<T>.Mod(<T>)))"},
	{2, loose, "lux.Cast[$T](lux.Strict(lux.ToUnit(<uint8>)))"},
	{25, loose, "<maths>"},
	{6, halves, "fuzz.Normal(<T>.Add(<T>))"},
	{3, halves, "fuzz.Normal(<T>.Sub(<T>))"},
	{5, halves, "fuzz.Normal(<T>.Mul(<T>))"},
	{2, halves, "fuzz.Normal(lux.Strict(<T>.Div(fuzz.Ordinary(<T>))))"},
	{1, halves, "lux.Strict(lux.Sqrt(<T>))"},
	{1, halves, "fuzz.Normal(lux.Strict(lux.Exp(<T>)))"},
	{2, halves, "<reinterpreted>"},
	{2, halves, "fuzz.Normal(lux.SaturatingCast[$T](<number>))"},
	{14, roomy, "<less>.Add(<less>)"},
	{6, roomy, "<less>.Sub(<less>)"},
	{5, roomy, "<half>.Mul(<half>)"},
	{4, roomy, "<half>.Mul(<half>).Add(<less>)"},
	{2, roomy, "lux.AbsDiff(<less>, <less>)"},
	{3, roomy, "lux.Floor(<T>.DivK(4))"},
	{8, roomy, "<stencil>"},

	{3, floats, "lux.ClampK(lux.ClampK(<T>, <k>, <k>), <k>, <k>)"},
	{12, numeric, "<reduction>"},
}

// foldables are integer forms that a simplifier has rules for, and that chance seldom makes.
var foldables = []operation{
	{1, nil, "<T>.AddK(<k>).SubK(<k>)"},
	{1, nil, "<T>.MulK(<k>).MulK(<k>)"},
	{1, nil, "<T>.MulK(<k>).DivK(<k>)"},
	{1, nil, "<T>.ShlK(<small>).ShrK(<small>)"},
	{1, nil, "<T>.AndK(<k>).AndK(<k>)"},
	{1, nil, "<T>.ModK(<small>).AddK(<k>).DivK(<small>)"},
	{2, nil, "lux.Max(<T>, lux.K[$T](<k>), lux.K[$T](<k>))"},
	{2, nil, "lux.Min(<T>, lux.K[$T](<k>), lux.K[$T](<k>))"},
	{1, nil, "lux.ClampK(lux.ClampK(<T>, <k>, <k>).AddK(<k>), <k>, <k>)"},
	{2, nil, "lux.Select(<bool>.Not(), <T>, <T>)"},
}

// coordinates are the ways to read along x or y. All but the first few make the
// region of one point large, or hard to foresee.
var coordinates = []operation{
	{60, nil, "<v>"},
	{70, nil, "<v>.AddK(<offset>)"},
	{3, nil, "<v>.Add(<count>)"},
	{3, nil, "<v>.Add(lux.ClampK(<int32>, -2, 3))"},
	{2, nil, "lux.Select(<bool>, <v>, <v>.AddK(<offset>))"},
	{1, nil, "<v>.XorK(1)"},
	{1, nil, "<v>.OrK(2)"},
	{1, nil, "<v>.AndK(-3)"},

	{5, nil, "<v>.MulK(2).AddK(<offset>)"},
	{1, nil, "<v>.MulK(3).AddK(<offset>)"},
	{5, nil, "<v>.AddK(<offset>).DivK(2)"},
	{2, nil, "<v>.AddK(<offset>).DivK(3)"},
	{1, nil, "<v>.DivK(-2)"},
	{1, nil, "<v>.MulK(3).DivK(4)"},
	{1, nil, "<v>.Shr(<count>)"},
	{1, nil, "<v>.Div(<count>)"},
	{1, nil, "<v>.Mod(<count>)"},
	{2, nil, "<v>.ModK(5)"},
	{2, nil, "<extent>.Sub(<v>)"},
	{1, nil, "<v>.Neg()"},
	{1, nil, "lux.Abs(<v>.SubK(3))"},
	{2, nil, "<w>.AddK(<offset>)"},
	{1, nil, "<v>.Sub(<w>)"},
	{1, nil, "lux.Min(<v>, <w>)"},
	{2, nil, "lux.ClampK(<v>.AddK(<offset>), 0, 9)"},
	{1, nil, "lux.Max(<v>, <count>)"},
	{1, nil, "<v>.ModK(4).Mul(<w>.ModK(3).SubK(1))"},
	{1, nil, "lux.I(<offset>)"},
	{2, nil, "lux.Cast[int32](lux.Cast[float32](<v>).MulK(0.75))"},
	{1, nil, "lux.Cast[int32](lux.Floor(lux.Cast[float32](<v>).AddK(0.5).MulK(1.25)))"},
	{4, nil, "<index>"},
}

// nearCoordinates is the number of coordinates that stay within a few points of their Var.
const nearCoordinates = 8

// indices come from data, and lie from 0 to tableLength-1.
var indices = []operation{
	{4, nil, "<int32>.ModK(7)"},
	{2, nil, "lux.ClampK(<int32>, 0, 7)"},
	{1, nil, "<int32>.AndK(7)"},
	{1, nil, "lux.PromiseClamped(lux.PopCount(<int32>.AndK(1015)).MulK(3).DivK(4), lux.I(0), lux.I(7))"},
	{1, nil, "lux.UnsafePromiseClamped(lux.PopCount(<int32>.AndK(127)), lux.I(0), lux.I(7))"},
	{2, nil, "lux.Cast[int32](<uint8>.ShrK(5))"},
	{1, nil, "lux.Cast[int32](<bool>)"},
	{1, nil, "lux.Cast[int32](lux.ClampK(<float32>, 0, 7))"},
}

const tableLength = 8

// channels are the ways to read the other dimensions, which stay from 0 to maxChannels-1.
var channels = []operation{
	{20, nil, "<v>"},
	{3, nil, "lux.I(1)"},
	{1, nil, "<v>.ModK(2)"},
	{1, nil, "lux.I(3).Sub(<v>)"},
	{1, nil, "lux.Min(<v>.AddK(1), lux.I(2))"},
}

const maxChannels = 4

// places are conditions on where a point is.
var places = []operation{
	{3, nil, "<v>.ModK(2).EqK(0)"},
	{1, nil, "<v>.Add(<w>).AndK(1).NeK(0)"},
	{2, nil, "<v>.LtK(<small>)"},
	{1, nil, "<v>.GeK(<offset>)"},
	{1, nil, "<v>.Le(<w>)"},
	{1, nil, "<v>.Eq(<count>)"},
	{1, nil, "<v>.Lt(<extent>.SubK(2))"},
	{1, nil, "<count>.GtK(2)"},
}
