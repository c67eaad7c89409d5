package lower

import (
	"cmp"
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/eval"
)

const (
	wordBytes = 4
	quadWords = 4
)

var quadType = ir.Uint32.WithLanes(quadWords)

// A wordAccessor rewrites the accesses of one kernel.
type wordAccessor struct {
	*scalarizer
	written map[*ir.Func]bool
}

// accessWords takes a device kernel's vectors apart, and then gathers its
// accesses to buffers into words and 16-byte quads. Narrow types need no optional
// feature, since they are unpacked with shifts.
func accessWords(l *lowering, launch *ir.Launch) {
	sc := &wordAccessor{l.newScalarizer(), map[*ir.Func]bool{}}
	for _, s := range ir.All[*ir.Store](launch.Kernel.Body) {
		sc.written[s.Func] = true
	}
	body := ir.Transform(launch.Kernel.Body, func(s ir.Stmt) ir.Stmt {
		if let, ok := s.(*ir.Let); ok {
			return sc.let(let)
		}
		if record, ok := s.(*ir.Append); ok {
			return sc.records(record)
		}
		if branch, ok := s.(*ir.If); ok {
			return sc.newWordLoader([]*ir.Expr{branch.Cond}, false).Own(branch)
		}
		return s
	})
	launch.Kernel.Body = l.s.Stmt(sc.storeInWords(body))
}

// storeInWords rewrites the stores in s. Those of one block know of each other's loads.
func (sc *wordAccessor) storeInWords(s ir.Stmt) ir.Stmt {
	var all []*ir.Store
	for _, c := range ir.Flat(s) {
		if store, ok := c.(*ir.Store); ok {
			all = append(all, sc.elements(store)...)
		}
	}
	speculative := slices.ContainsFunc(all, func(e *ir.Store) bool { return !e.Pred.IsInt(1) })
	loads := sc.newWordLoader(runExprs(all), speculative)
	return sc.blockRuns(s, sc.storeInWords, func(run []*ir.Store) ir.Stmt {
		list := sc.elements(run...)
		for _, e := range list {
			e.Index, e.Value, e.Pred = sc.s.Expr(loads.Expr(e.Index)), loads.Expr(e.Value), sc.s.Expr(loads.Expr(e.Pred))
		}
		return sc.packStores(list)
	})
}

// let holds each lane of a value in a variable of its own.
func (sc *wordAccessor) let(s *ir.Let) ir.Stmt {
	var values []*ir.Expr
	for i := range int(s.Value.Type.Lanes) {
		values = append(values, sc.lane(s.Value, i))
	}
	loads, body := sc.newWordLoader(values, false), s.Body
	for i, value := range slices.Backward(values) {
		body = &ir.Let{Var: sc.lane(s.Var.Expr(), i).Var, Value: loads.Expr(value), Body: body}
	}
	return body
}

// records appends each lane's record on its own.
func (sc *wordAccessor) records(s *ir.Append) ir.Stmt {
	var out ir.Block
	for i := range int(s.Cond.Type.Lanes) {
		out = append(out, ir.MapOwnExprs(s, func(e *ir.Expr) *ir.Expr { return sc.lane(e, i) }))
	}
	return sc.newWordLoader(ir.Exprs(out), false).Stmt(out)
}

// elements lists the scalar stores that some stores make.
func (sc *scalarizer) elements(stores ...*ir.Store) (list []*ir.Store) {
	for _, s := range stores {
		for i := range int(s.Value.Type.Lanes) {
			e := *s
			e.Index, e.Value, e.Pred = sc.lane(s.Index, i), sc.lane(s.Value, i), sc.lane(cmp.Or(s.Pred, ir.True), i)
			if !e.Pred.IsInt(0) {
				list = append(list, &e)
			}
		}
	}
	return list
}

// inWords reports whether f's elements are reached through 32-bit words.
func (l *lowering) inWords(f *ir.Func) bool {
	return l.layouts[f].global && f.Type.Bytes() <= wordBytes
}

func perWord(f *ir.Func) int64 { return int64(wordBytes / f.Type.Bytes()) }

// aligned reports whether r starts at a multiple of the given number of words.
func (l *lowering) aligned(r row, words int64) bool {
	_, ok := l.s.Residue(r.base, words*perWord(r.f))
	return ok
}

// locate gives the word that holds an element at any index, and the element's
// position in it, in bits.
func locate(f *ir.Func, index *ir.Expr) (word, shift *ir.Expr) {
	// Parts of an index may overflow where the whole does not, so it is shifted whole.
	i, per := ir.Cast(ir.Uint32, index), perWord(f)
	return ir.Cast(ir.Index, ir.Cast(ir.Int32, i).Shr(ir.Int(ir.Int32, per/2))), i.And(i.K(per - 1)).MulK(int64(f.Type.Bits))
}

// A wordLoader rewrites the loads of some straight-line code.
type wordLoader struct {
	*wordAccessor
	// offsets lists, in order, what is loaded from each row.
	offsets map[row][]int64
	// speculative says that some indices are for points past the end.
	speculative bool
}

func (sc *wordAccessor) newWordLoader(exprs []*ir.Expr, speculative bool) *ir.Rewriter {
	w := wordLoader{sc, map[row][]int64{}, speculative}
	for _, load := range ir.Find(ir.OpLoad, exprs...) {
		r, offset := sc.rowOf(load.Func, load.Args[0])
		w.offsets[r] = append(w.offsets[r], offset)
	}
	for _, offsets := range w.offsets {
		slices.Sort(offsets)
	}
	return ir.NewRewriter(func(rw *ir.Rewriter, e *ir.Expr) *ir.Expr {
		if e.Op != ir.OpLoad {
			return rw.Operands(e)
		}
		if !sc.inWords(e.Func) {
			return w.load(e.Type, e.Func, rw.Expr(e.Args[0]), 1, speculative)
		}
		r, offset := sc.rowOf(e.Func, e.Args[0])
		siblings := w.offsets[r]
		r.base = rw.Expr(r.base)
		bits := w.element(r, offset, siblings)
		if e.Type.IsFloat() {
			return ir.Reinterpret(e.Type, bits)
		}
		return ir.Cast(e.Type, bits)
	})
}

// load reads the index'th unit of the given number of elements.
func (w *wordLoader) load(t ir.Type, f *ir.Func, index *ir.Expr, unit int64, clamp bool) *ir.Expr {
	if clamp {
		index = index.Clamp(ir.Coord(0), w.layouts[f].last.DivK(unit))
	}
	return ir.Load(t, f, index)
}

// element gives a word whose low bits are the element at offset in r.
func (w *wordLoader) element(r row, offset int64, siblings []int64) *ir.Expr {
	per := perWord(r.f)
	word, within := eval.Div(offset, per), eval.Mod(offset, per)
	var bits *ir.Expr
	switch {
	case w.aligned(r, quadWords) && sharesQuad(word, siblings, per):
		quad := w.load(quadType, r.f, r.base.DivK(quadWords*per).AddK(eval.Div(word, quadWords)), quadWords*per, w.speculative)
		bits = ir.Shuffle(quad, int(eval.Mod(word, quadWords)))
	case w.aligned(r, 1) && w.Device.MaxTexelBuffers > 0 && w.isTexture(r.f) && !w.written[r.f] && !w.aligned(r, quadWords):
		bits = w.shifted(r, word, siblings)
	case w.aligned(r, 1):
		bits = w.load(ir.Uint32, r.f, r.base.DivK(per).AddK(word), per, w.speculative)
	case hasNeighbours(offset, siblings, per):
		bits = w.straddling(r, word, siblings)
	default:
		// Elements that are whole words apart, as in a column, share the work of finding them.
		start := eval.Div(siblings[0], per)
		at, shift := locate(r.f, r.base.AddK(start*per+within))
		return w.load(ir.Uint32, r.f, at.AddK(word-start), per, w.speculative).Shr(shift)
	}
	return bits.Shr(bits.K(within * int64(r.f.Type.Bits)))
}

// countIn counts the offsets, which are in order, among the n that start at first.
func countIn(offsets []int64, first, n int64) int {
	begin, _ := slices.BinarySearch(offsets, first)
	end, _ := slices.BinarySearch(offsets, first+n)
	return end - begin
}

// sharesQuad reports whether another word of the same quad is loaded too.
func sharesQuad(word int64, offsets []int64, per int64) bool {
	return countIn(offsets, eval.Div(word, quadWords)*quadWords*per, quadWords*per) > countIn(offsets, word*per, per)
}

// hasNeighbours reports whether two more elements are loaded within two words. Those of other rows share nothing.
func hasNeighbours(offset int64, offsets []int64, per int64) bool {
	return countIn(offsets, offset-2*per, 4*per+1) > 2
}

// straddling gives a word of a row whose alignment is not known, from the two
// words of memory that it overlaps. One of them may hold nothing that is wanted,
// and lie outside the buffer.
func (w *wordLoader) straddling(r row, word int64, siblings []int64) *ir.Expr {
	per := perWord(r.f)
	start := eval.Div(siblings[0], per)
	first, shift := locate(r.f, r.base.AddK(start*per))
	low := w.load(ir.Uint32, r.f, first.AddK(word-start), per, true)
	high := w.load(ir.Uint32, r.f, first.AddK(word-start+1), per, true)
	return low.Shr(shift).Or(high.Shl(high.K(1)).Shl(shift.K(31).Sub(shift)))
}

// shifted gives a word of a row that may start anywhere in a quad, in a buffer that is read
// as texels, where a word costs as much as a quad. The neighbouring words share the quads around them.
func (w *wordLoader) shifted(r row, word int64, siblings []int64) *ir.Expr {
	per := perWord(r.f)
	wanted := func(word int64) bool { return countIn(siblings, word*per, per) > 0 }
	lo, hi := word, word
	for wanted(lo - 1) {
		lo--
	}
	for wanted(hi + 1) {
		hi++
	}
	// The first word is a multiple of step, and up to slack, into its quad.
	start, step := w.s.Expr(r.base.DivK(per).AddK(lo)), int64(1)
	if odd, known := w.s.Residue(start, 2); known {
		start, lo, step = w.s.Expr(start.AddK(-odd)), lo-odd, 2
	}
	if slack := quadWords - step; (hi-lo+slack)/quadWords >= hi-lo {
		return w.load(ir.Uint32, r.f, r.base.DivK(per).AddK(word), per, w.speculative)
	}
	// Parts of an index may overflow where the whole does not, so it is shifted whole.
	whole := ir.Cast(ir.Int32, start)
	first := ir.Cast(ir.Index, whole.Shr(whole.K(2)))
	var pick func(i, bit int64) *ir.Expr
	pick = func(i, bit int64) *ir.Expr {
		if bit == quadWords {
			return ir.Shuffle(w.load(quadType, r.f, first.AddK(i/quadWords), quadWords*per, true), int(i%quadWords))
		}
		return whole.And(whole.K(bit)).Eq(whole.K(0)).Select(pick(i, 2*bit), pick(i+bit, 2*bit))
	}
	return pick(word-lo, step)
}
