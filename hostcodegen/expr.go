package hostcodegen

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/lux/lux/ir"
)

// bitsOf is the width of a lane. A scalar coordinate has that of an address, which
// lets LLVM step pointers through loops.
func bitsOf(t ir.Type) int {
	switch {
	case t.IsBool():
		return 1
	case t == ir.Index:
		return 64
	}
	return int(t.Bits)
}

// laneType holds a 16-bit float as its bits, which are only ever converted.
func laneType(t ir.Type) string {
	if t.IsFloat() && !t.IsHalf() {
		return map[uint8]string{32: "float", 64: "double"}[t.Bits]
	}
	return "i" + strconv.Itoa(bitsOf(t))
}

func typeOf(t ir.Type) string {
	if t.IsVector() {
		return fmt.Sprintf("<%d x %s>", t.Lanes, laneType(t))
	}
	return laneType(t)
}

// suffix tells apart the overloads of an intrinsic.
func suffix(t ir.Type) string {
	lane := fmt.Sprint("i", bitsOf(t))
	if t.IsFloat() {
		lane = fmt.Sprint("f", t.Bits)
	}
	if t.IsVector() {
		return fmt.Sprintf(".v%d%s", t.Lanes, lane)
	}
	return "." + lane
}

// A choice holds the instruction for each family of operand.
type choice struct{ float, signed, unsigned string }

func (c choice) of(t ir.Type) string {
	switch {
	case t.IsFloat():
		return c.float
	case t.IsSigned():
		return c.signed
	}
	return c.unsigned
}

var instructions = map[ir.Op]choice{
	ir.OpAdd: {"fadd contract", "add", "add"},
	ir.OpSub: {"fsub contract", "sub", "sub"},
	ir.OpMul: {"fmul contract", "mul", "mul"},
	ir.OpDiv: {"fdiv", "", "udiv"},
	ir.OpAnd: {"", "and", "and"},
	ir.OpOr:  {"", "or", "or"},
	ir.OpXor: {"", "xor", "xor"},
	ir.OpShl: {"", "shl", "shl"},
	ir.OpShr: {"", "ashr", "lshr"},
	ir.OpEq:  {"fcmp oeq", "icmp eq", "icmp eq"},
	ir.OpNe:  {"fcmp une", "icmp ne", "icmp ne"},
	ir.OpLt:  {"fcmp olt", "icmp slt", "icmp ult"},
	ir.OpLe:  {"fcmp ole", "icmp sle", "icmp ule"},
}

var intrinsics = map[ir.Op]choice{
	ir.OpMin:   {"minnum", "smin", "umin"},
	ir.OpMax:   {"maxnum", "smax", "umax"},
	ir.OpAbs:   {float: "fabs"},
	ir.OpSqrt:  {float: "sqrt"},
	ir.OpFloor: {float: "floor"},
	ir.OpCeil:  {float: "ceil"},
	ir.OpRound: {float: "nearbyint"},
	ir.OpTrunc: {float: "trunc"},

	ir.OpSaturatingAdd: {"", "sadd.sat", "uadd.sat"},
	ir.OpSaturatingSub: {"", "ssub.sat", "usub.sat"},
	ir.OpPopCount:      {unsigned: "ctpop"},
}

func (f *function) expr(e *ir.Expr) value { return f.values.Get(e, f.emit) }

func (f *function) emit(e *ir.Expr) value {
	if e.Op == ir.OpCast || e.Op == ir.OpShuffle {
		if v, ok := f.movedBytes(e); ok {
			return v
		}
	}
	switch e.Op {
	case ir.OpConst:
		return constant(e)
	case ir.OpLoad:
		return f.load(e)
	case ir.OpLookup:
		return f.lookup(e)
	case ir.OpIf:
		return f.lazy(e)
	case ir.OpStrict:
		x := e.Args[0]
		if op, ok := strings.CutSuffix(instructions[x.Op].float, " contract"); ok {
			return f.inst(typeOf(e.Type), "%s %v, %s", op, f.expr(x.Args[0]), f.expr(x.Args[1]).name)
		}
		return f.expr(x)
	case ir.OpFastInverse, ir.OpFastInverseSqrt:
		return f.estimate(e)
	case ir.OpCast:
		if e.Type.IsHalf() || e.Args[0].Type.IsHalf() {
			return f.convertHalf(e)
		}
		if v, ok := f.highWords(e); ok {
			return v
		}
	case ir.OpAdd:
		if v, ok := f.pairedProducts(e); ok {
			return v
		}
	case ir.OpMulHigh:
		wide := e.Type.WithBits(64)
		return f.expr(ir.Cast(e.Type, ir.Cast(wide, e.Args[0]).Mul(ir.Cast(wide, e.Args[1])).Shr(ir.Int(wide, 32))))
	case ir.OpRamp, ir.OpBroadcast, ir.OpConcat, ir.OpShuffle, ir.OpReduce:
		return f.vector(e)
	}
	var args []value
	for _, a := range e.Args {
		args = append(args, f.expr(a))
	}
	if len(args) == 0 {
		panic("hostcodegen: " + e.String() + " has no value")
	}
	return f.operation(e, args)
}

func constant(e *ir.Expr) value {
	if c, ok := e.AsFloat(); ok && !e.Type.IsHalf() {
		return value{typeOf(e.Type), fmt.Sprintf("0x%016X", math.Float64bits(c))}
	}
	spare := 64 - bitsOf(e.Type)
	return value{typeOf(e.Type), strconv.FormatInt(int64(e.Bits<<spare)>>spare, 10)}
}

func (f *function) operation(e *ir.Expr, args []value) value {
	t, from := typeOf(e.Type), e.Args[0].Type
	op := instructions[e.Op].of(from)
	switch {
	case e.Type == ir.Index && (e.Op == ir.OpAdd || e.Op == ir.OpSub || e.Op == ir.OpMul):
		return f.inst(t, "%s nsw %v, %s", op, args[0], args[1].name)
	case op != "":
		return f.inst(t, "%s %v, %s", op, args[0], args[1].name)
	case intrinsics[e.Op].of(from) != "":
		return f.intrinsic(t, intrinsics[e.Op].of(from)+suffix(e.Type), args...)
	}
	switch e.Op {
	case ir.OpSelect:
		return f.inst(t, "select %s", join(args, value.String))
	case ir.OpNot:
		return f.inst(t, "xor %v, %s", args[0], f.expr(e.K(-1)).name)
	case ir.OpNeg:
		return f.inst(t, "fneg %v", args[0])
	case ir.OpBitLen:
		zeros := f.intrinsic(t, "ctlz"+suffix(from), args[0], value{"i1", "false"})
		return f.inst(t, "sub %v, %s", f.expr(e.K(int64(from.Bits))), zeros.name)
	case ir.OpAbs:
		if !from.IsSigned() {
			return args[0]
		}
		return f.intrinsic(t, "abs"+suffix(from), args[0], value{"i1", "false"})
	case ir.OpCast, ir.OpReinterpret:
		if t == args[0].t {
			return args[0]
		}
		if f.host.arch == "arm64" && e.Op == ir.OpCast && from.IsVector() && from.IsInteger() && from.Bits == 64 && e.Type.IsFloat() && e.Type.Bits == 32 {
			args[0] = f.expr(roundedToOdd(e.Args[0]))
		}
		return f.inst(t, "%s %v to %s", conversion(e), args[0], t)
	}
	panic(fmt.Sprintf("hostcodegen: %v of %v was not lowered", e.Op, from))
}

// roundedToOdd gives an integer that a float64 holds, and that rounds to the same float32 as x. LLVM 15
// converts NEON's 64-bit lanes through float64, and would otherwise round twice.
func roundedToOdd(x *ir.Expr) *ir.Expr {
	const exact, spare = 1 << 53, 1<<11 - 1
	fits := x.Lt(x.K(exact))
	if x.Type.IsSigned() {
		fits = fits.And(x.K(-exact).Lt(x))
	}
	return fits.Select(x, x.Or(x.And(x.K(spare)).AddK(spare)).And(x.K(^spare)))
}

func conversion(e *ir.Expr) string {
	from, to := e.Args[0].Type, e.Type
	switch {
	case e.Op == ir.OpReinterpret:
		return "bitcast"
	case to.IsFloat() && !from.IsFloat():
		return choice{"", "sitofp", "uitofp"}.of(from)
	case from.IsFloat() && !to.IsFloat():
		return choice{"", "fptosi", "fptoui"}.of(to)
	case bitsOf(to) < bitsOf(from):
		return choice{"fptrunc", "trunc", "trunc"}.of(from)
	}
	return choice{"fpext", "sext", "zext"}.of(from)
}
