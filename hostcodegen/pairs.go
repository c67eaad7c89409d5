package hostcodegen

import "github.com/lux/lux/ir"

var multiplyPairs = x86{"sse2.pmadd.wd", "avx2.pmadd.wd", "avx512.pmaddw.d.512"}

// pairedProducts emits a 32-bit sum that ends in two products of 16-bit values, with x86's one instruction for those.
func (f *function) pairedProducts(e *ir.Expr) (v value, ok bool) {
	lanes, width := int(e.Type.Lanes), f.host.VectorBytes()/4
	if f.host.arch != "amd64" || !e.Type.IsInteger() || e.Type.IsIndex() || e.Type.Bits != 32 || lanes%width != 0 {
		return v, false
	}
	var rest *ir.Expr
	first, second := e.Args[0], e.Args[1]
	if first.Op == ir.OpAdd {
		rest, first = first.Args[0], first.Args[1]
		if !f.isShortProduct(first) {
			rest, first = first, rest
		}
	}
	if !f.isShortProduct(first) || !f.isShortProduct(second) {
		return v, false
	}
	left, right := f.shortPairs(first.Args[0], second.Args[0]), f.shortPairs(first.Args[1], second.Args[1])
	var parts []value
	shorts, sums := ir.Int16.WithLanes(2*width), e.Type.WithLanes(width)
	for from := 0; from < 2*lanes; from += 2 * width {
		parts = append(parts, f.x86(multiplyPairs, sums, f.piece(shorts, left, from, 2*lanes), f.piece(shorts, right, from, 2*lanes)))
	}
	if v = f.concat(sums, parts, lanes); rest != nil {
		v = f.inst(v.t, "add %v, %s", v, f.expr(rest).name)
	}
	return v, true
}

func (f *function) isShortProduct(e *ir.Expr) bool {
	return e.Op == ir.OpMul && f.isShort(e.Args[0]) && f.isShort(e.Args[1])
}

// isShort reports whether e fits an int16, and costs nothing in a loop to have as one.
func (f *function) isShort(e *ir.Expr) bool {
	widened := e.Op == ir.OpCast && e.Args[0].Type.IsInteger() && e.Args[0].Type.Bits <= 16
	return (widened || e.Op == ir.OpBroadcast) && f.ranges.Range(e).Fits(ir.Int16)
}

// shortPairs interleaves two such vectors.
func (f *function) shortPairs(a, b *ir.Expr) value {
	lanes := int(a.Type.Lanes)
	short := func(e *ir.Expr) *ir.Expr {
		if e.Op == ir.OpCast {
			e = e.Args[0]
		}
		return ir.Cast(ir.Int16.WithLanes(lanes), e)
	}
	picks := make([]int, 2*lanes)
	for i := range picks {
		picks[i] = i/2 + i%2*lanes
	}
	return f.shuffle(ir.Int16.WithLanes(2*lanes), f.expr(short(a)), f.expr(short(b)), picks)
}
