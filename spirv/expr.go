package spirv

import (
	"fmt"

	"github.com/lux/lux/ir"
)

// A choice holds the instruction for each family of operand.
type choice struct{ float, signed, unsigned, boolean uint32 }

func (c choice) of(t ir.Type) uint32 {
	switch {
	case t.IsFloat():
		return c.float
	case t.IsSigned():
		return c.signed
	case t.IsBool():
		return c.boolean
	}
	return c.unsigned
}

// Signed division and remainder are absent on purpose: drivers disagree on them.
var core = map[ir.Op]choice{
	ir.OpAdd: {opFAdd, opIAdd, opIAdd, 0},
	ir.OpSub: {opFSub, opISub, opISub, 0},
	ir.OpMul: {opFMul, opIMul, opIMul, 0},
	ir.OpDiv: {opFDiv, 0, opUDiv, 0},
	ir.OpAnd: {0, opBitwiseAnd, opBitwiseAnd, opLogicalAnd},
	ir.OpOr:  {0, opBitwiseOr, opBitwiseOr, opLogicalOr},
	ir.OpXor: {0, opBitwiseXor, opBitwiseXor, opLogicalNotEqual},
	ir.OpNot: {0, opNot, opNot, opLogicalNot},
	ir.OpShl: {0, opShiftLeftLogical, opShiftLeftLogical, 0},
	ir.OpShr: {0, opShiftRightArithmetic, opShiftRightLogical, 0},
	ir.OpEq:  {opFOrdEqual, opIEqual, opIEqual, 0},
	ir.OpNe:  {opFUnordNotEqual, opINotEqual, opINotEqual, 0},
	ir.OpLt:  {opFOrdLessThan, opSLessThan, opULessThan, 0},
	ir.OpLe:  {opFOrdLessThanEqual, opSLessThanEqual, opULessThanEqual, 0},
	ir.OpNeg: {float: opFNegate},

	ir.OpPopCount: {unsigned: opBitCount},
	ir.OpSelect:   {boolean: opSelect},
}

var extended = map[ir.Op]choice{
	ir.OpMin:   {glslNMin, glslSMin, glslUMin, 0},
	ir.OpMax:   {glslNMax, glslSMax, glslUMax, 0},
	ir.OpAbs:   {glslFAbs, glslSAbs, 0, 0},
	ir.OpSqrt:  {float: glslSqrt},
	ir.OpFloor: {float: glslFloor},
	ir.OpCeil:  {float: glslCeil},
	ir.OpRound: {float: glslRoundEven},
	ir.OpTrunc: {float: glslTrunc},
}

func (e *emitter) expr(x *ir.Expr) id { return e.values.Get(x, e.emit) }

func (e *emitter) emit(x *ir.Expr) id {
	switch x.Op {
	case ir.OpConst:
		return e.constant(x.Type, x.Bits)
	case ir.OpLoad:
		return e.load(x)
	case ir.OpIf:
		return e.lazy(x)
	case ir.OpShuffle:
		return e.value(opCompositeExtract, e.typeOf(x.Type), e.expr(x.Args[0]), uint32(x.Picks()[0]))
	case ir.OpStrict:
		if !x.Args[0].Op.Rounds() {
			return e.expr(x.Args[0])
		}
		// A fresh instruction, as the decoration must not reach other uses or come twice.
		result := e.emit(x.Args[0])
		e.decorate(result, decorationNoContraction)
		return result
	}
	var args []id
	for _, a := range x.Args {
		args = append(args, e.expr(a))
	}
	return e.operation(x, args)
}

func (e *emitter) operation(x *ir.Expr, args []id) id {
	if len(args) == 0 {
		panic("spirv: " + x.String() + " has no value")
	}
	t, from := e.typeOf(x.Type), x.Args[0].Type
	switch {
	case x.Op == ir.OpConcat:
		return e.value(opCompositeConstruct, t, args...)
	case x.Op == ir.OpCast || x.Op == ir.OpReinterpret || x.Op == ir.OpAbs && from.Kind == ir.KindUint:
		if t == e.typeOf(from) {
			return args[0]
		}
		if x.Type.Bits < 32 {
			args[0] = e.finished(from, args[0])
		}
		if conversion(x) == opSConvert && from.Bits == 32 && x.Type.Bits == 64 {
			return e.signExtended(t, args[0])
		}
		return e.value(conversion(x), t, args...)
	case x.Op == ir.OpBitLen:
		return e.value(opIAdd, t, e.value(opExtInst, t, e.glsl, glslFindUMsb, args[0]), e.word(1))
	case x.Op == ir.OpMulHigh:
		halves := e.value(choice{0, opSMulExtended, opUMulExtended, 0}.of(from), e.declareType(opTypeStruct, t, t), args...)
		return e.value(opCompositeExtract, t, halves, 1)
	case core[x.Op].of(from) != 0:
		return e.value(core[x.Op].of(from), t, args...)
	case extended[x.Op].of(from) != 0:
		return e.value(opExtInst, t, append([]id{e.glsl, extended[x.Op].of(from)}, args...)...)
	}
	panic(fmt.Sprintf("spirv: %v of %v was not lowered", x.Op, from))
}

// signExtended widens a word to the 64-bit type t by its halves. Mesa 22.3 gets
// the order of a constant and the result of OpSConvert wrong.
func (e *emitter) signExtended(t, low id) id {
	word := e.typeOf(ir.Uint32)
	high := e.value(opShiftRightArithmetic, word, low, e.word(31))
	return e.value(opBitcast, t, e.value(opCompositeConstruct, e.declareType(opTypeVector, word, 2), low, high))
}

func conversion(x *ir.Expr) uint32 {
	from, to := x.Args[0].Type, x.Type
	switch {
	case x.Op == ir.OpReinterpret:
		return opBitcast
	case to.IsFloat():
		return choice{opFConvert, opConvertSToF, opConvertUToF, 0}.of(from)
	case from.IsFloat():
		return choice{0, opConvertFToS, opConvertFToU, 0}.of(to)
	}
	return choice{0, opSConvert, opUConvert, 0}.of(from)
}
