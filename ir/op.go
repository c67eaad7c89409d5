package ir

// Op is what an expression node computes. Package eval defines each one.
type Op uint8

// The operations.
const (
	// OpMistake stands for an expression that the user built wrongly. Its Var
	// holds the message and the position.
	OpMistake Op = iota
	OpConst
	OpVar
	OpCast
	OpReinterpret

	OpAdd
	OpSub
	OpMul
	OpDiv
	OpMod
	OpMin
	OpMax
	OpAnd
	OpOr
	OpXor
	OpShl
	OpShr
	OpSaturatingAdd
	OpSaturatingSub
	// OpMulHigh is the upper half of the product of two 32-bit integers.
	OpMulHigh
	OpAtan2
	OpHypot
	OpFastPow
	OpPow

	OpEq
	OpNe
	OpLt
	OpLe

	OpNot
	OpNeg
	OpAbs
	// OpPopCount and OpBitLen are those of math/bits, on unsigned integers.
	OpPopCount
	OpBitLen
	OpSqrt
	OpFloor
	OpCeil
	OpRound
	OpTrunc
	OpExp
	OpLog
	OpSin
	OpCos
	OpTan
	OpAsin
	OpAcos
	OpAtan
	OpSinh
	OpCosh
	OpTanh
	OpAsinh
	OpAcosh
	OpAtanh
	OpErf
	OpFastExp
	OpFastLog
	OpFastSin
	OpFastCos
	OpFastInverse
	OpFastInverseSqrt
	// OpLikely marks a condition that holds in the interior of an image.
	OpLikely
	// OpStrict makes its operand's own operation round once, correctly: it is not
	// fused, reordered or approximated. It says nothing of the operands of that.
	OpStrict

	OpSelect
	// OpIf is a select that evaluates only the side that it takes.
	OpIf
	// OpPromise is its first operand, which is taken to lie between the other two.
	OpPromise
	// OpReport is its first operand. Where the second is true it also reports the others,
	// under the format and position that its Var holds. Bits is 1 if that fails the run.
	OpReport
	// OpExtern is what a stage's Routine computes for Func. Its operands are two calls
	// for each source, at opposite corners of what a point may read, and then scalars.
	OpExtern
	// OpCall reads a Func at coordinates.
	OpCall
	// OpLoad reads a Func's memory at a flat index, which counts lanes of the
	// load's own type. A vector load with a scalar index counts whole vectors.
	// On the host, Bits may say how many elements further on to prefetch.
	OpLoad

	// OpRamp is the vector base, base+stride, base+2*stride...
	OpRamp
	OpBroadcast
	// OpConcat joins scalars or vectors into one vector.
	OpConcat
	// OpShuffle picks lanes of its first operand; the others are constant lane numbers.
	OpShuffle
	// OpReduce combines the lanes of a vector by the operation that Bits holds.
	OpReduce
	// OpLookup picks the lanes of its first operand that the second numbers, in lanes of the type that LookupIndices gives.
	OpLookup

	opCount
)

var opNames = [opCount]string{
	OpMistake: "mistake", OpConst: "const", OpVar: "var", OpCast: "cast", OpReinterpret: "reinterpret",
	OpAdd: "+", OpSub: "-", OpMul: "*", OpDiv: "/", OpMod: "%", OpMin: "min", OpMax: "max",
	OpAnd: "&", OpOr: "|", OpXor: "^", OpShl: "<<", OpShr: ">>", OpPow: "pow",
	OpEq: "==", OpNe: "!=", OpLt: "<", OpLe: "<=",
	OpNot: "not", OpNeg: "neg", OpAbs: "abs", OpSqrt: "sqrt", OpFloor: "floor", OpCeil: "ceil",
	OpRound: "round", OpTrunc: "trunc", OpExp: "exp", OpLog: "log", OpLikely: "likely", OpStrict: "strict",
	OpSaturatingAdd: "saturating_add", OpSaturatingSub: "saturating_sub", OpMulHigh: "mul_high", OpPopCount: "pop_count", OpBitLen: "bit_len",
	OpSin: "sin", OpCos: "cos", OpTan: "tan", OpAsin: "asin", OpAcos: "acos", OpAtan: "atan", OpAtan2: "atan2", OpHypot: "hypot",
	OpSinh: "sinh", OpCosh: "cosh", OpTanh: "tanh", OpAsinh: "asinh", OpAcosh: "acosh", OpAtanh: "atanh", OpErf: "erf",
	OpFastExp: "fast_exp", OpFastLog: "fast_log", OpFastPow: "fast_pow", OpFastSin: "fast_sin", OpFastCos: "fast_cos",
	OpFastInverse: "fast_inverse", OpFastInverseSqrt: "fast_inverse_sqrt",
	OpSelect: "select", OpIf: "lazy", OpPromise: "promise", OpReport: "report", OpExtern: "extern",
	OpCall: "call", OpLoad: "load",
	OpRamp: "ramp", OpBroadcast: "broadcast", OpConcat: "concat", OpShuffle: "shuffle", OpReduce: "reduce", OpLookup: "lookup",
}

func (op Op) String() string { return opNames[op] }

// OpNamed finds the operation that prints as name.
func OpNamed(name string) (Op, bool) {
	for op, n := range opNames {
		if n == name {
			return Op(op), true
		}
	}
	return OpMistake, false
}

// IsBinary reports whether op takes two operands of its result's type.
func (op Op) IsBinary() bool { return OpAdd <= op && op <= OpPow }

// IsCompare reports whether op compares two operands of one type.
func (op Op) IsCompare() bool { return OpEq <= op && op <= OpLe }

// IsUnary reports whether op takes one operand of its result's type.
func (op Op) IsUnary() bool { return OpNot <= op && op <= OpStrict }

// IsMaths reports whether op is a function of floats that a formula approximates.
func (op Op) IsMaths() bool {
	return OpAtan2 <= op && op <= OpPow || OpExp <= op && op <= OpFastInverseSqrt
}

// Rounds reports whether op is one of the five whose float result IEEE 754 defines by rounding.
func (op Op) Rounds() bool { return OpAdd <= op && op <= OpDiv || op == OpSqrt }

// IsLanewise reports whether each lane of the result is a function of the same
// lane of the operands alone.
func (op Op) IsLanewise() bool { return OpCast <= op && op <= OpPromise }

// Commutes reports whether op's two operands can be swapped.
func (op Op) Commutes() bool {
	switch op {
	case OpAdd, OpMul, OpMin, OpMax, OpAnd, OpOr, OpXor, OpEq, OpNe:
		return true
	}
	return false
}
