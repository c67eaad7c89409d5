package hostcodegen

import (
	"math/bits"
	"slices"

	"github.com/lux/lux/ir"
)

// The permutes by run-time indices, from one register and from two, for each size of lane.
var (
	permuteOne = map[int]x86{
		1: {2: "avx512.permvar.qi.512"}, 2: {2: "avx512.permvar.hi.512"}, 4: {1: "avx2.permd", 2: "avx512.permvar.si.512"},
	}
	permuteTwo = map[int]x86{
		1: {2: "avx512.vpermi2var.qi.512"}, 2: {2: "avx512.vpermi2var.hi.512"}, 4: {2: "avx512.vpermi2var.d.512"},
	}
)

// PermuteBytes is the narrowest lane that the processor can pick from a register by an
// index in another, or 0 if there is none. It can then pick any up to 4 bytes.
func (h *Host) PermuteBytes() int {
	switch {
	case h.has("avx512vbmi"):
		return 1
	case h.has("avx512bw"):
		return 2
	case h.has("avx2"):
		return 4
	}
	return 0
}

// permute picks from one or two registers of type t. It ignores the higher bits of the indices.
func (f *function) permute(t ir.Type, from []value, indices value) value {
	if len(from) == 1 {
		return f.x86(permuteOne[t.Bytes()], t, from[0], indices)
	}
	return f.x86(permuteTwo[t.Bytes()], t, from[0], indices, from[1])
}

// lookup emits an OpLookup.
func (f *function) lookup(e *ir.Expr) value {
	table, indices := e.Args[0], e.Args[1]
	if f.splitsBytes(e) {
		return f.lookUpBytes(e)
	}
	return f.cast(f.pick(e.Type.WithKind(ir.KindUint), f.expr(table), int(table.Type.Lanes), indices), e.Type)
}

// splitsBytes reports whether wide entries are sooner looked up a byte at a time, which serves more lanes with each permute.
func (f *function) splitsBytes(e *ir.Expr) bool {
	size, entries := e.Type.Bytes(), int(e.Args[0].Type.Lanes)
	return f.host.PermuteBytes() == 1 && size > 1 && e.Type.Lanes%64 == 0 && entries <= 256 && entries*size > 4*64
}

// lookUpBytes makes a table of each byte of the entries. That leaves the loop along with the table's load.
func (f *function) lookUpBytes(e *ir.Expr) value {
	size, lanes, entries := e.Type.Bytes(), int(e.Type.Lanes), int(e.Args[0].Type.Lanes)
	table, indices := f.cast(f.expr(e.Args[0]), bytesType(size*entries)), ir.Cast(bytesType(lanes), e.Args[1])
	parts := make([]value, size)
	for b := range parts {
		picks := make([]int, entries)
		for i := range picks {
			picks[i] = i*size + b
		}
		parts[b] = f.pick(bytesType(lanes), f.shuffle(bytesType(entries), table, value{table.t, "poison"}, picks), entries, indices)
	}
	for t := bytesType(lanes); len(parts) > 1; t.Bits *= 2 {
		for i := range len(parts) / 2 {
			parts[i] = f.zip(t, parts[2*i], parts[2*i+1])
		}
		parts = parts[:len(parts)/2]
	}
	return f.cast(parts[0], e.Type)
}

// zip joins each lane of low, a vector of type t, with that of high into one of twice the size.
func (f *function) zip(t ir.Type, low, high value) value {
	lanes, width := int(t.Lanes), f.host.VectorBytes()/t.Bytes()
	register := t.WithLanes(width)
	var parts []value
	for from := 0; from < lanes; from += width / 2 {
		picks, first := make([]int, width), from/width*width
		for i := range picks {
			picks[i] = from - first + i/2 + i%2*width
		}
		pair := []value{f.piece(register, low, first, lanes), f.piece(register, high, first, lanes)}
		parts = append(parts, f.permute(register, pair, f.opaqueConstant(integers(laneType(t), picks), "v")))
	}
	all := f.concat(register, parts, 2*lanes)
	t.Bits *= 2
	return f.cast(all, t)
}

// pick gives a vector of the unsigned type t. It permutes each part of the table, and lets the higher bits of the indices choose among the results.
func (f *function) pick(t ir.Type, table value, entries int, indices *ir.Expr) value {
	lanes, width, together := int(t.Lanes), f.host.VectorBytes()/t.Bytes(), f.host.VectorBytes()/32
	register, low, bit := t.WithLanes(width), ir.Cast(t, indices), width*together
	high := low
	if indices.Type != t {
		high, bit = ir.Cast(t, ir.New(ir.OpShr, indices, indices.K(int64(bits.TrailingZeros(uint(bit)))))), 1
	}
	all := f.cast(table, t.WithLanes(entries))
	var registers, parts []value
	for from := 0; from < entries; from += width {
		registers = append(registers, f.piece(register, all, from, entries))
	}
	for from := 0; from < lanes; from += width {
		part := func(e *ir.Expr) value {
			return f.inst(typeOf(register), "freeze %v", f.piece(register, f.expr(e), from, lanes))
		}
		var found []value
		at := part(low)
		for some := range slices.Chunk(registers, together) {
			found = append(found, f.permute(register, some, at))
		}
		parts = append(parts, f.chosen(register, found, part(high), bit))
	}
	return f.piece(t, f.concat(register, parts, width*len(parts)), 0, lanes)
}

// chosen takes each lane from the candidate that its index, divided by a power of two, numbers.
func (f *function) chosen(t ir.Type, candidates []value, indices value, bit int) value {
	if len(candidates) == 1 {
		return candidates[0]
	}
	masked := f.inst(typeOf(t), "and %v, %s", indices, f.expr(ir.Int(t, int64(bit))).name)
	even := f.inst(typeOf(ir.Bool.WithLanes(int(t.Lanes))), "icmp eq %v, zeroinitializer", masked)
	var fewer []value
	for pair := range slices.Chunk(candidates, 2) {
		fewer = append(fewer, f.inst(typeOf(t), "select %v, %v, %v", even, pair[0], pair[len(pair)-1]))
	}
	return f.chosen(t, fewer, indices, 2*bit)
}
