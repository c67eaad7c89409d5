package hostcodegen

import (
	"slices"
	"strconv"

	"github.com/lux/lux/ir"
)

// A byteRef is one byte of a register, or 0 if there is no register.
type byteRef struct {
	register value
	at       int
}

// maxSources is the most registers from which permutes fill one. Past it, LLVM's rounds of shuffles are cheaper.
const maxSources = 6

func bytesType(n int) ir.Type { return ir.Uint8.WithLanes(n) }

// movedBytes emits a narrow shuffle, with the conversions on either side of it, as one permute for each
// register of the result. LLVM takes them one by one, and often a lane at a time.
func (f *function) movedBytes(e *ir.Expr) (v value, ok bool) {
	if !f.host.has("avx512vbmi") {
		if refs := f.packed(e); refs != nil {
			return f.arranged(e.Type, refs), true
		}
		return v, false
	}
	if x := e.Args[0]; e.Type.Elem() == ir.Float32 && x.Op == ir.OpShuffle && x.Type.Kind == ir.KindUint && x.Type.Bits < 32 {
		return f.expr(ir.Cast(e.Type, ir.Cast(ir.Int32, x))), true
	}
	moved := e
	if isZeroExtension(e) {
		moved = e.Args[0]
	}
	if !f.packs(e) && !isNarrowing(e) && (moved.Op != ir.OpShuffle || !isPlainVector(e) || moved.Type.Bits > 16 || int(e.Type.Lanes)*e.Type.Bytes() < 32) {
		return v, false
	}
	for _, deep := range []bool{true, false} {
		t := tracer{f, deep, map[*ir.Expr][]byteRef{}}
		refs := t.bytes(e)
		if !slices.ContainsFunc(slices.Collect(slices.Chunk(refs, 64)), func(part []byteRef) bool { return len(sourcesOf(part)) > maxSources }) {
			return f.arranged(e.Type, refs), true
		}
	}
	return v, false
}

func isPlainVector(e *ir.Expr) bool { return e.Type.IsVector() && !e.Type.IsBool() }

// isNarrowing reports whether e fills whole registers with bytes of a wider fixed-point sum, or of an index. Other
// narrowings are left to LLVM, which knows them as averages, high products and saturations.
func isNarrowing(e *ir.Expr) bool {
	x := e.Args[0]
	if e.Op != ir.OpCast || !e.Type.IsInteger() || !x.Type.IsInteger() || e.Type.Bits >= x.Type.Bits || x.Type.IsIndex() || int(e.Type.Lanes)*e.Type.Bytes()%64 != 0 {
		return false
	}
	if from, dropped := unshifted(e); dropped > 0 {
		return from.Op == ir.OpAdd
	}
	if x.Op == ir.OpShr {
		x = x.Args[0]
	}
	lo, hi := e.Type.Limits()
	return (x.Op == ir.OpMin || x.Op == ir.OpMax) && !x.Args[1].IsInt(lo) && !x.Args[1].IsInt(hi)
}

// unshifted gives what a cast takes its bytes from, and how many of them a shift drops from each lane.
func unshifted(cast *ir.Expr) (from *ir.Expr, dropped int) {
	if from = cast.Args[0]; from.Op == ir.OpShr {
		if n, ok := from.Args[1].AsInt(); ok && n > 0 && n%8 == 0 && int(n)+int(cast.Type.Bits) <= int(from.Type.Bits) {
			return from.Args[0], int(n / 8)
		}
	}
	return from, 0
}

func isZeroExtension(e *ir.Expr) bool {
	return e.Op == ir.OpCast && e.Args[0].Type.Kind == ir.KindUint && e.Type.IsInteger() && e.Type.Bits > e.Args[0].Type.Bits
}

// A tracer finds where each byte of a vector comes from.
type tracer struct {
	*function
	// deep says to look through more than the first shuffle.
	deep  bool
	known map[*ir.Expr][]byteRef
}

func (t tracer) bytes(e *ir.Expr) (refs []byteRef) {
	size := e.Type.Bytes()
	switch refs = t.packed(e); {
	case refs != nil:
	case e.Op == ir.OpShuffle:
		all := t.operand(e.Args[0])
		for _, lane := range e.Picks() {
			refs = append(refs, all[lane*size:][:size]...)
		}
	case e.Op == ir.OpConcat:
		for _, part := range e.Args {
			refs = append(refs, t.operand(part)...)
		}
	default:
		from, dropped := unshifted(e)
		all := t.operand(from)
		if !t.deep && from.Op == ir.OpShuffle {
			all = t.bytes(from)
		}
		for lane := range slices.Chunk(all, from.Type.Bytes()) {
			refs = append(refs, append(slices.Clip(lane[dropped:]), make([]byteRef, size)...)[:size]...)
		}
	}
	return refs
}

func (t tracer) operand(e *ir.Expr) []byteRef {
	if t.known[e] == nil {
		if t.deep && t.seesThrough(e) {
			t.known[e] = t.bytes(e)
		} else {
			t.known[e] = t.whole(e)
		}
	}
	return t.known[e]
}

func (t tracer) seesThrough(e *ir.Expr) bool {
	switch e.Op {
	case ir.OpShuffle, ir.OpConcat:
		return int(e.Args[0].Type.Lanes)*e.Type.Bytes() >= 16
	case ir.OpCast:
		from := e.Args[0].Type
		return from.IsInteger() && e.Type.IsInteger() && from.Bits > e.Type.Bits && from.IsVector()
	}
	return false
}

// whole refers to the bytes of e as they are, in registers of 64.
func (t tracer) whole(e *ir.Expr) (refs []byteRef) {
	n := int(e.Type.Lanes) * e.Type.Bytes()
	all := t.cast(t.expr(e), bytesType(n))
	for from := 0; from < n; from += 64 {
		register := t.piece(bytesType(64), all, from, n)
		for at := range min(64, n-from) {
			refs = append(refs, byteRef{register, at})
		}
	}
	return refs
}

// piece takes a vector of type t from one that has so many lanes. Any lanes past its end are undefined.
func (f *function) piece(t ir.Type, v value, from, lanes int) value {
	picks := make([]int, t.Lanes)
	for i := range picks {
		if picks[i] = from + i; from+i >= lanes {
			picks[i] = -1
		}
	}
	return f.shuffle(t, v, value{v.t, "poison"}, picks)
}

func (f *function) cast(v value, t ir.Type) value {
	return f.inst(typeOf(t), "bitcast %v to %s", v, typeOf(t))
}

func sourcesOf(refs []byteRef) (registers []value) {
	for _, r := range refs {
		if r.register != (value{}) && !slices.Contains(registers, r.register) {
			registers = append(registers, r.register)
		}
	}
	return registers
}

// arranged makes a vector of type t from some bytes. Without permutes, each register of it must have one source.
func (f *function) arranged(t ir.Type, refs []byteRef) value {
	width := f.host.VectorBytes()
	var parts []value
	for part := range slices.Chunk(refs, width) {
		picks := slices.Repeat([]int{-1}, width)
		for i, r := range part {
			picks[i] = r.at
		}
		if source := part[0].register; f.host.has("avx512vbmi") {
			parts = append(parts, f.permuted(part))
		} else {
			parts = append(parts, f.shuffle(bytesType(width), source, value{source.t, "poison"}, picks))
		}
	}
	all := f.concat(bytesType(width), parts, width*len(parts))
	return f.cast(f.piece(bytesType(len(refs)), all, 0, len(refs)), t)
}

// permuted fills one register of 64 bytes, from two sources at a time.
func (f *function) permuted(refs []byteRef) value {
	t := bytesType(64)
	result := value{typeOf(t), "zeroinitializer"}
	if !slices.ContainsFunc(refs, func(r byteRef) bool { return r.register == value{} }) {
		result.name = "undef"
	}
	for pair := range slices.Chunk(sourcesOf(refs), 2) {
		picks, taken, inPlace := make([]int, 64), int64(0), true
		for i, r := range refs {
			if which := slices.Index(pair, r.register); which >= 0 {
				picks[i], taken = 64*which+r.at, taken|1<<i
				inPlace = inPlace && picks[i] == i
			}
		}
		moved := pair[0]
		if !inPlace {
			// LLVM would take a permute that it can read apart again.
			moved = f.permute(t, pair, f.opaqueConstant(integers("i8", picks), "v"))
		}
		mask := value{"i64", strconv.FormatInt(taken, 10)}
		if result.name == "zeroinitializer" {
			mask = f.opaqueConstant(mask, "^Yk")
		}
		result = f.inst(result.t, "select %v, %v, %v", f.cast(mask, ir.Bool.WithLanes(64)), moved, result)
	}
	return result
}
