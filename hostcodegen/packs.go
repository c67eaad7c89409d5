package hostcodegen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lux/lux/ir"
)

// x86 names an instruction's intrinsic for registers of 16, 32 and 64 bytes.
type x86 [3]string

var (
	roundToInt    = x86{"sse2.cvtps2dq", "avx.cvt.ps2dq.256", "avx512.mask.cvtps2dq.512"}
	truncateToInt = x86{"sse2.cvttps2dq", "avx.cvtt.ps2dq.256", "avx512.mask.cvttps2dq.512"}
	packTo        = map[ir.Type]x86{
		ir.Int16:  {"sse2.packssdw.128", "avx2.packssdw", "avx512.packssdw.512"},
		ir.Uint16: {"sse41.packusdw", "avx2.packusdw", "avx512.packusdw.512"},
		ir.Int8:   {"sse2.packsswb.128", "avx2.packsswb", "avx512.packsswb.512"},
		ir.Uint8:  {"sse2.packuswb.128", "avx2.packuswb", "avx512.packuswb.512"},
	}
)

// x86 calls the instruction whose result has type t.
func (f *function) x86(names x86, t ir.Type, args ...value) value {
	const everyLane, currentRounding = "-1", "4"
	name := names[int(t.Lanes)*t.Bytes()/32]
	if strings.Contains(name, ".mask.") {
		args = append(args, value{typeOf(t), "undef"}, value{fmt.Sprint("i", t.Lanes), everyLane}, value{"i32", currentRounding})
	}
	return f.intrinsic(typeOf(t), "x86."+name, args...)
}

// packs reports whether e converts floats to narrow integers that hold them, in a way that x86's packs can.
func (f *function) packs(e *ir.Expr) bool {
	if e.Op != ir.OpCast || packTo[e.Type.Elem()] == (x86{}) || e.Type.Lanes%4 != 0 || !f.host.has("sse4.1") {
		return false
	}
	whole := e.Args[0]
	if whole.Op != ir.OpCast || whole.Type.Elem() != ir.Int32 || whole.Args[0].Type.Elem() != ir.Float32 {
		return false
	}
	lo, hi := e.Type.Limits()
	r := f.ranges.FloatRange(whole.Args[0])
	return !r.NaN && r.Min > float64(lo-1) && r.Max < float64(hi+1)
}

// packed emits such a conversion, and gives its bytes; for anything else it is nil. The
// instructions round and saturate by themselves, which saves three operations in five.
func (f *function) packed(e *ir.Expr) (refs []byteRef) {
	if !f.packs(e) {
		return nil
	}
	x, limit := f.unclamped(e.Type.Elem(), e.Args[0].Args[0])
	convert := truncateToInt
	if x.Op == ir.OpRound {
		x, convert = x.Args[0], roundToInt
	}
	lanes, floats := int(e.Type.Lanes), f.expr(x)
	if limit != nil {
		// Too large a float converts as a NaN does, to the least integer. This minimum keeps a NaN.
		floats = f.inst(floats.t, "select %v, %v, %v", f.inst(typeOf(ir.Bool.WithLanes(lanes)), "fcmp olt %v, %s", f.expr(limit), floats.name), f.expr(limit), floats)
	}
	width := f.host.VectorBytes()
	t := ir.Int32.WithLanes(width / 4)
	var registers []value
	var order [][]int // the lanes of e that each register has
	for part := range slices.Chunk(upTo(lanes+(-lanes&(width/4-1))), width/4) {
		registers, order = append(registers, f.x86(convert, t, f.piece(ir.Float32.WithLanes(len(part)), floats, part[0], lanes))), append(order, part)
	}
	if e.Type.Bits == 8 {
		registers, order = f.halved(ir.Int16, registers, order)
	}
	registers, order = f.halved(e.Type.Elem(), registers, order)
	size := e.Type.Bytes()
	refs = make([]byteRef, lanes*size)
	for i, register := range registers {
		register = f.cast(register, bytesType(width))
		for at := width - 1; at >= 0; at-- {
			if lane := order[i][at/size]; lane < lanes {
				refs[lane*size+at%size] = byteRef{register, at}
			}
		}
	}
	return refs
}

// unclamped takes from x a clamp to the limits of t. It gives the upper one too if x may be too large to convert.
func (f *function) unclamped(t ir.Type, x *ir.Expr) (inner, limit *ir.Expr) {
	lo, hi := t.Limits()
	is := func(e *ir.Expr, op ir.Op, k int64) bool {
		if e.Op != op {
			return false
		}
		c, ok := e.Args[1].AsFloat()
		return ok && c == float64(k)
	}
	if inner = x; is(x, ir.OpMin, hi) {
		inner, limit = x.Args[0], x.Args[1]
	}
	if f.ranges.FloatRange(inner).NaN {
		return x, nil // which gives the upper limit
	}
	if is(inner, ir.OpMax, lo) {
		inner = inner.Args[0]
	}
	if f.ranges.FloatRange(inner).Max < 1<<31 {
		limit = nil
	}
	return inner, limit
}

// halved packs each pair of registers into one of type to, 16 bytes at a time.
func (f *function) halved(to ir.Type, registers []value, order [][]int) (packed []value, packedOrder [][]int) {
	t, perBlock := to.WithLanes(2*len(order[0])), 8/to.Bytes()
	for a := 0; a < len(registers); a += 2 {
		b := min(a+1, len(registers)-1)
		var lanes []int
		for at := 0; at < len(order[a]); at += perBlock {
			lanes = slices.Concat(lanes, order[a][at:at+perBlock], order[b][at:at+perBlock])
		}
		packed, packedOrder = append(packed, f.x86(packTo[to], t, registers[a], registers[b])), append(packedOrder, lanes)
	}
	return packed, packedOrder
}
