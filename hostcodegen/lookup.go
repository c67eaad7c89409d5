package hostcodegen

import (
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

// lookup permutes each part of the table, and lets the higher bits of the indices choose among the results.
func (f *function) lookup(e *ir.Expr) value {
	table, indices := e.Args[0], e.Args[1]
	lanes, entries := int(e.Type.Lanes), int(table.Type.Lanes)
	t := indices.Type.WithLanes(f.host.VectorBytes() / e.Type.Bytes())
	width, together := int(t.Lanes), f.host.VectorBytes()/32
	all := f.cast(f.expr(table), t.WithLanes(entries))
	var registers, parts []value
	for from := 0; from < entries; from += width {
		registers = append(registers, f.piece(t, all, from, entries))
	}
	for from := 0; from < lanes; from += width {
		at := f.inst(typeOf(t), "freeze %v", f.piece(t, f.expr(indices), from, lanes))
		var found []value
		for some := range slices.Chunk(registers, together) {
			found = append(found, f.permute(t, some, at))
		}
		parts = append(parts, f.chosen(t, found, at, width*together))
	}
	return f.cast(f.piece(indices.Type, f.concat(t, parts, width*len(parts)), 0, lanes), e.Type)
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
