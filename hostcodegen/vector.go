package hostcodegen

import (
	"fmt"
	"strconv"

	"github.com/lux/lux/ir"
)

// vector emits the operations that move values between lanes.
func (f *function) vector(e *ir.Expr) value {
	t, lanes := e.Type, int(e.Type.Lanes)
	switch e.Op {
	case ir.OpBroadcast:
		return f.broadcast(t, e.Args[0])
	case ir.OpRamp:
		steps := f.inst(typeOf(t), "mul %v, %s", f.broadcast(t, e.Args[1]), integers(laneType(t), upTo(lanes)).name)
		return f.inst(typeOf(t), "add %v, %s", f.broadcast(t, e.Args[0]), steps.name)
	case ir.OpReduce:
		return f.reduce(ir.Op(e.Bits), e.Args[0].Type, f.expr(e.Args[0]))
	case ir.OpShuffle:
		if !t.IsVector() {
			return f.lane(e.Args[0], e.Picks()[0])
		}
		v := f.fenced(e.Args[0])
		return f.shuffle(t, v, value{v.t, "poison"}, e.Picks())
	}
	parts := make([]value, len(e.Args))
	for i, part := range e.Args {
		parts[i] = f.fenced(part)
	}
	return f.concat(e.Args[0].Type, parts, lanes)
}

// fenced hides how a strict shuffle's lanes were moved from the shuffle that takes it.
func (f *function) fenced(v *ir.Expr) value {
	if v.Op == ir.OpStrict && v.Args[0].Op == ir.OpShuffle {
		return f.intrinsic(typeOf(v.Type), "arithmetic.fence"+suffix(v.Type), f.expr(v))
	}
	return f.expr(v)
}

// lane takes one lane out of a vector.
func (f *function) lane(v *ir.Expr, i int) value {
	if v.Type.IsIndex() {
		return f.wideLane(v, i)
	}
	if v.Type.IsInteger() && v.Type.Bits < 64 && v.Type.Lanes >= 16 {
		return f.inst(laneType(v.Type), "trunc %v to %s", f.wideLane(v, i), laneType(v.Type))
	}
	return f.inst(laneType(v.Type), "extractelement %v, i32 %d", f.expr(v), i)
}

var reductions = map[ir.Op]choice{
	ir.OpAdd: {"fadd", "add", "add"}, ir.OpMul: {"fmul", "mul", "mul"}, ir.OpMin: {"fmin", "smin", "umin"}, ir.OpMax: {"fmax", "smax", "umax"},
	ir.OpAnd: {"", "and", "and"}, ir.OpOr: {"", "or", "or"}, ir.OpXor: {"", "xor", "xor"},
}

// reduce combines the lanes of v, whose type is t.
func (f *function) reduce(op ir.Op, t ir.Type, v value) value {
	if !t.IsVector() {
		return v
	}
	name := "vector.reduce." + reductions[op].of(t) + suffix(t)
	if t.IsFloat() && (op == ir.OpAdd || op == ir.OpMul) {
		return f.call("reassoc ", laneType(t), name, constant(ir.Identity(op, t.Elem())), v)
	}
	return f.intrinsic(laneType(t), name, v)
}

func (f *function) broadcast(t ir.Type, scalar *ir.Expr) value {
	v := f.expr(scalar)
	if v.t != laneType(t) {
		v = f.inst(laneType(t), "trunc %v to %s", v, laneType(t))
	}
	return f.splat(t, v)
}

func (f *function) splat(t ir.Type, v value) value {
	one := f.inst(typeOf(t), "insertelement %s poison, %v, i32 0", typeOf(t), v)
	return f.shuffle(t, one, value{one.t, "poison"}, make([]int, t.Lanes))
}

// concat joins vectors of type t into one of the given length, whose spare lanes are undefined.
func (f *function) concat(t ir.Type, parts []value, lanes int) value {
	half, width := (len(parts)+1)/2, int(t.Lanes)
	if len(parts) == 1 && lanes == width {
		return parts[0]
	}
	var a, b value
	if len(parts) == 1 {
		a = parts[0]
		b = value{a.t, "poison"}
	} else {
		a, b = f.concat(t, parts[:half], half*width), f.concat(t, parts[half:], half*width)
	}
	picks := upTo(lanes)
	for i := len(parts) * width; i < lanes; i++ {
		picks[i] = -1
	}
	return f.shuffle(t.WithLanes(lanes), a, b, picks)
}

func (f *function) shuffle(t ir.Type, a, b value, picks []int) value {
	return f.inst(typeOf(t), "shufflevector %v, %v, %v", a, b, integers("i32", picks))
}

func upTo(n int) []int {
	list := make([]int, n)
	for i := range list {
		list[i] = i
	}
	return list
}

// integers is a constant vector, in which a negative number is an undefined lane.
func integers(lane string, list []int) value {
	lanes := make([]value, len(list))
	for i, n := range list {
		if lanes[i] = (value{lane, strconv.Itoa(n)}); n < 0 {
			lanes[i].name = "undef"
		}
	}
	return value{fmt.Sprintf("<%d x %s>", len(list), lane), "<" + join(lanes, value.String) + ">"}
}
