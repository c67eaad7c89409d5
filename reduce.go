package lux

import (
	"math"
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/bounds"
	"github.com/lux/lux/ir/simplify"
)

// sumBlock is the most floats that are added one after another. A longer run
// would stall, once its total is too large to notice a term.
const sumBlock = 1024

// Sum adds up value over all the points of the ranges. Floats are added in blocks
// if there may be over 1024 of them, so that a long sum keeps its accuracy.
func Sum[T Number](value Value[T], ranges ...RVar) Expr[T] {
	sum := Expr[T]{node(value)}
	if !typeOf[T]().IsFloat() || !Over(ranges).valid() || mostPoints(ranges) <= sumBlock {
		return reduce("sum", ir.OpAdd, K[T](0), sum, ranges)
	}
	for _, r := range ranges {
		sum = blockedSum(sum, r)
	}
	return sum
}

// valid reports whether the ranges are free of what Compile would report.
func (over Over) valid() bool {
	varies, mistaken := ir.Varies(), ir.Mistaken()
	ranges := over.ranges()
	for i, r := range ranges {
		ends := r.Min.Add(r.Extent)
		if varies(ends) || mistaken(ends) || slices.ContainsFunc(ranges[:i], func(o ir.Range) bool { return o.Var == r.Var }) {
			return false
		}
	}
	return true
}

// mostPoints bounds the size of some ranges, as far as sumBlock and a little more.
func mostPoints(ranges Over) int64 {
	n, s := int64(1), simplify.New()
	for _, r := range ranges.ranges() {
		n = min(n*min(max(s.Range(bounds.Coordinate(r.Extent)).Max, 1), sumBlock+1), sumBlock+1)
	}
	return n
}

func blockedSum[T Number](value Expr[T], r RVar) Expr[T] {
	if mostPoints(Over{r}) <= sumBlock {
		return reduce("sum", ir.OpAdd, K[T](0), value, Over{r})
	}
	first, extent := Expr[int32]{r.r.Min}, Expr[int32]{r.r.Extent}
	// The blocks keep r's identity, so that a schedule can name their loop.
	block := RVar{r.Expr, ir.Range{Var: r.r.Var, Min: I(0).node, Extent: extent.SubK(1).DivK(sumBlock).AddK(1).node}}
	within := Range(r.r.Var.Name, I(0), Min(extent, I(sumBlock)))
	i := block.MulK(sumBlock).Add(within)
	at := bounds.Coordinate(first.Add(Min(i, Max(extent.SubK(1), I(0)))).node)
	term := Select(i.Lt(extent), Expr[T]{ir.Substitute(r.r.Var, at).Expr(value.node)}, K[T](0))
	return reduce("sum", ir.OpAdd, K[T](0), reduce("block", ir.OpAdd, K[T](0), term, Over{within}), Over{block})
}

// Product multiplies value over all the points of the ranges.
func Product[T Number](value Value[T], ranges ...RVar) Expr[T] {
	return reduce("product", ir.OpMul, K[T](1), value, ranges)
}

// Minimum is the least of value over the ranges, NaNs aside. With no points it is
// the type's greatest value.
func Minimum[T Number](value Value[T], ranges ...RVar) Expr[T] {
	_, greatest := extremes[T]()
	return reduce("minimum", ir.OpMin, greatest, value, ranges)
}

// Maximum is the greatest of value over the ranges, NaNs aside. With no points it
// is the type's least value.
func Maximum[T Number](value Value[T], ranges ...RVar) Expr[T] {
	least, _ := extremes[T]()
	return reduce("maximum", ir.OpMax, least, value, ranges)
}

func extremes[T Number]() (least, greatest Expr[T]) {
	t := typeOf[T]()
	if t.IsFloat() {
		return Expr[T]{ir.Float(t, math.Inf(-1))}, Expr[T]{ir.Float(t, math.Inf(1))}
	}
	lo, _ := t.Limits()
	return Expr[T]{ir.Int(t, lo)}, Expr[T]{ir.Int(t, lo-1)}
}

// reduce makes a Func, over the coordinates that value has besides the ranges,
// whose one update folds value into identity.
func reduce[T Number](name string, op ir.Op, identity Expr[T], value Value[T], ranges Over) Expr[T] {
	var vars Vars
	var own, args []Value[int32]
	term, rename := node(value), ir.Substitution()
	for _, e := range ir.Find(ir.OpVar, term) {
		free := e.Var.Role == ir.Pure || e.Var.Role == ir.Ranged && !slices.ContainsFunc(ranges, func(r RVar) bool { return r.r.Var == e.Var })
		if !free {
			continue
		}
		outer := Expr[int32]{ir.Cast(ir.Int32, e)}
		v := Var{outer, e.Var}
		if e.Var.Role == ir.Ranged {
			v = NewVar(e.Var.Name)
			rename.Replace(e, v.v.Expr())
		}
		vars, own, args = append(vars, v), append(own, v), append(args, outer)
	}
	f := Define(name, vars, identity)
	cell := f.Cell(own...)
	Update(name, ranges, cell.Set(Expr[T]{ir.New(op, cell.old.node, rename.Expr(term))}))
	f.f.Reduction = true
	return f.At(args...)
}

// Reduction gives the Func and the update behind the result of [Sum], [Product],
// [Minimum] or [Maximum], so that they can be scheduled. The Func's Vars are those
// that the value uses. Both are nil for any other expression.
//
// The update of a Sum that is added in blocks has only the last of its ranges,
// which there counts blocks.
func Reduction[T Number](result Expr[T]) (*Func[T], *Step) {
	if result.node == nil || result.node.Func == nil || !result.node.Func.Reduction {
		return nil, nil
	}
	f := result.node.Func
	return &Func[T]{f: f}, &Step{f.Stages[1]}
}
