package lower

import (
	"maps"
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/eval"
)

// packStores makes independent scalar stores to one Func with the widest accesses
// that their alignment allows.
func (l *lowering) packStores(elements []*ir.Store) ir.Stmt {
	var out []ir.Stmt
	var order []row
	rows := map[row]map[int64]*ir.Store{}
	for _, e := range elements {
		r, offset := l.rowOf(e.Func, e.Index)
		switch {
		case !l.inWords(e.Func), e.Atomic != ir.Plain:
			out = append(out, e)
		case !l.aligned(r, 1), rows[r][offset] != nil:
			out = append(out, l.storeElement(e, e.Pred))
		default:
			if rows[r] == nil {
				rows[r], order = map[int64]*ir.Store{}, append(order, r)
			}
			rows[r][offset] = e
		}
	}
	for _, r := range order {
		out = append(out, l.packRow(r, rows[r]))
	}
	return ir.Seq(out...)
}

func (l *lowering) packRow(r row, at map[int64]*ir.Store) ir.Stmt {
	var out []ir.Stmt
	offsets := slices.Sorted(maps.Keys(at))
	for len(offsets) > 0 {
		first, words := offsets[0], int64(0)
		for _, n := range []int64{1, quadWords} {
			size := n * perWord(r.f)
			if l.aligned(r, n) && eval.Mod(first, size) == 0 && int64(len(offsets)) >= size && offsets[size-1] == first+size-1 {
				words = n
			}
		}
		var group []*ir.Store
		for _, offset := range offsets[:max(words*perWord(r.f), 1)] {
			group = append(group, at[offset])
		}
		if offsets = offsets[len(group):]; words == 0 {
			out = append(out, l.storeElement(group[0], group[0].Pred))
		} else {
			out = append(out, l.storeWords(group))
		}
	}
	return ir.Seq(out...)
}

// wordBits is a value as the low bits of a word whose other bits are clear.
func wordBits(value *ir.Expr) *ir.Expr {
	return ir.Cast(ir.Uint32, ir.Reinterpret(value.Type.WithKind(ir.KindUint), value))
}

// storeWords stores elements that fill a word or a quad. If only some of them are
// wanted, it stores those a word at a time, or else one by one.
func (l *lowering) storeWords(group []*ir.Store) ir.Stmt {
	f, all := group[0].Func, ir.True
	var words, preds []*ir.Expr
	for elements := range slices.Chunk(group, int(perWord(f))) {
		word := ir.Int(ir.Uint32, 0)
		for i, e := range elements {
			word = word.Or(wordBits(e.Value).Shl(word.K(int64(i) * int64(f.Type.Bits))))
			if !slices.Contains(preds, e.Pred) {
				preds, all = append(preds, e.Pred), l.s.Expr(all.And(e.Pred))
			}
		}
		words = append(words, word)
	}
	whole := &ir.Store{Func: f, Index: group[0].Index.DivK(int64(len(group))), Value: ir.Concat(words...), Pred: all}
	out := ir.Block{whole}
	if lanes := l.layouts[f].overrun; len(preds) == 1 || lanes > 0 && lanes%len(group) == 0 {
		whole.Pred = preds[0]
		return out
	}
	for elements := range slices.Chunk(group, int(perWord(f))) {
		alike := !slices.ContainsFunc(elements, func(e *ir.Store) bool { return e.Pred != elements[0].Pred })
		for i, e := range elements {
			switch rest := e.Pred.And(all.Not()); {
			case implies(e.Pred, all):
			case !alike:
				out = append(out, l.storeElement(e, rest))
			case i == 0:
				out = append(out, &ir.Store{Func: f, Index: e.Index.DivK(perWord(f)), Value: words[0], Pred: rest})
			}
		}
		words = words[1:]
	}
	return out
}

// implies reports whether each term of the conjunction b is one of a's. Both are simplified.
func implies(a, b *ir.Expr) bool {
	if b.Op == ir.OpAnd {
		return implies(a, b.Args[0]) && implies(a, b.Args[1])
	}
	return a == b || a.Op == ir.OpAnd && (implies(a.Args[0], b) || implies(a.Args[1], b))
}

// storeElement stores one element where pred holds. If that is part of a word that
// other invocations may write, and the device cannot store less, it uses atomics.
func (l *lowering) storeElement(e *ir.Store, pred *ir.Expr) ir.Stmt {
	switch bits := e.Func.Type.Bits; {
	case l.s.Expr(pred).IsInt(0):
		return ir.Block{}
	case bits == 32:
		return &ir.Store{Func: e.Func, Index: e.Index, Value: wordBits(e.Value), Pred: pred}
	case bits == 8 && l.Device.Storage8, bits == 16 && l.Device.Storage16:
		return &ir.Store{Func: e.Func, Index: e.Index, Value: e.Value, Pred: pred}
	}
	// The index and the value may read the word, so both are held before it is cleared.
	index, value := ir.NewVar("index", ir.Index, ir.Local), ir.NewVar("bits", ir.Uint32, ir.Local)
	word, shift := locate(e.Func, index.Expr())
	mask := ir.Int(ir.Uint32, 1<<e.Func.Type.Bits-1).Shl(shift)
	return &ir.Let{Var: index, Value: e.Index, Body: &ir.Let{Var: value, Value: wordBits(e.Value), Body: ir.Block{
		&ir.Store{Func: e.Func, Index: word, Value: mask.Not(), Pred: pred, Atomic: ir.OpAnd},
		&ir.Store{Func: e.Func, Index: word, Value: value.Expr().Shl(shift), Pred: pred, Atomic: ir.OpOr},
	}}}
}
