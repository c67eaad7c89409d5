package lux

import (
	"cmp"
	"math"
	"slices"

	"github.com/lux/lux/ir"
)

// Sum adds up value over all the points of the ranges. A long Sum of floats keeps its accuracy:
// it is added in a tree of blocks, or with compensation if a schedule gives its loops.
// 16-bit floats are added as float32.
func Sum[T Number | Half](value Value[T], ranges ...RVar) Expr[T] {
	if typeOf[T]().IsHalf() {
		return Cast[T](Sum(Cast[float32](value), ranges...))
	}
	return reduce("sum", ir.OpAdd, ir.Int(typeOf[T](), 0), value, ranges)
}

// Product multiplies value over all the points of the ranges.
func Product[T Number | Half](value Value[T], ranges ...RVar) Expr[T] {
	return reduce("product", ir.OpMul, ir.Int(typeOf[T](), 1), value, ranges)
}

// Minimum is the least of value over the ranges, NaNs aside. With no points it is
// the type's greatest value.
func Minimum[T Number | Half](value Value[T], ranges ...RVar) Expr[T] {
	return reduce("minimum", ir.OpMin, ir.Greatest(typeOf[T]()), value, ranges)
}

// Maximum is the greatest of value over the ranges, NaNs aside. With no points it
// is the type's least value.
func Maximum[T Number | Half](value Value[T], ranges ...RVar) Expr[T] {
	return reduce("maximum", ir.OpMax, ir.Least(typeOf[T]()), value, ranges)
}

// ArgMin gives the [Minimum], and the value of each range at the first point that has it.
// If no value is below the type's greatest, those are the ranges' first values.
func ArgMin[T Number | Half](value Value[T], ranges ...RVar) (least Expr[T], at []Expr[int32]) {
	return search("argmin", ir.Greatest(typeOf[T]()), Expr[T].Lt, value, ranges)
}

// ArgMax is [ArgMin] for the [Maximum].
func ArgMax[T Number | Half](value Value[T], ranges ...RVar) (greatest Expr[T], at []Expr[int32]) {
	return search("argmax", ir.Least(typeOf[T]()), Expr[T].Gt, value, ranges)
}

// A folding is a term, written in terms of a Var for each coordinate that it has besides its ranges.
type folding struct {
	term *ir.Expr
	vars Vars
	// own are those Vars, and outer the coordinates that they stand for.
	own, outer []Value[int32]
}

func foldingOf(term *ir.Expr, ranges Over) (f folding) {
	rename := ir.Substitution()
	for _, e := range densestFirst(term) {
		free := e.Var.Role == ir.Pure || e.Var.Role == ir.Ranged && !slices.ContainsFunc(ranges, func(r RVar) bool { return r.r.Var == e.Var })
		if !free {
			continue
		}
		v := varOf(e.Var)
		if e.Var.Role == ir.Ranged {
			v = NewVar(e.Var.Name)
			rename.Replace(e, v.v.Expr())
		}
		f.vars, f.own, f.outer = append(f.vars, v), append(f.own, v), append(f.outer, varOf(e.Var))
	}
	f.term = rename.Expr(term)
	return f
}

// densestFirst lists the variables of e by the lowest dimension in which they are read.
func densestFirst(e *ir.Expr) []*ir.Expr {
	vars, calls := ir.Find(ir.OpVar, e), ir.Find(ir.OpCall, e)
	lowest := map[*ir.Expr]int{}
	for _, v := range vars {
		uses := ir.Uses(v.Var)
		lowest[v] = math.MaxInt
		for _, call := range calls {
			if d := slices.IndexFunc(call.Args, uses); d >= 0 {
				lowest[v] = min(lowest[v], d)
			}
		}
	}
	slices.SortStableFunc(vars, func(a, b *ir.Expr) int { return cmp.Compare(lowest[a], lowest[b]) })
	return vars
}

// reduce makes a Func whose one update folds value into identity.
func reduce[T Number | Half](name string, op ir.Op, identity *ir.Expr, value Value[T], ranges Over) Expr[T] {
	fold := foldingOf(node(value), ranges)
	f := Define(name, fold.vars, Expr[T]{identity})
	cell := f.Cell(fold.own...)
	Update(name, ranges, cell.Set(Expr[T]{ir.New(op, cell.old.node, fold.term)}))
	f.f.Reduction = true
	return f.At(fold.outer...)
}

// search makes Funcs whose one update keeps the first value that beats all others, and its place.
func search[T Number | Half](name string, worst *ir.Expr, beats func(Expr[T], Value[T]) Expr[bool], value Value[T], ranges Over) (Expr[T], []Expr[int32]) {
	fold := foldingOf(node(value), ranges)
	best, term := Define(name, fold.vars, Expr[T]{worst}), Expr[T]{fold.term}
	cell := best.Cell(fold.own...)
	wins := beats(term, cell.old)
	writes := []Write{cell.Set(Select(wins, term, cell.old))}
	var at []Expr[int32]
	for _, r := range ranges.ranges() {
		place := Define(name+"."+r.Var.Name, fold.vars, Expr[int32]{r.At(I(0).node)})
		cell := place.Cell(fold.own...)
		writes, at = append(writes, cell.Set(Select(wins, varOf(r.Var), cell.old))), append(at, place.At(fold.outer...))
	}
	for _, w := range Update(name, ranges, writes...).stage.Writes {
		w.Func.Reduction = true
	}
	return best.At(fold.outer...), at
}

// Reduction gives the Func and the update behind a result of [Sum], [Product], [Minimum],
// [Maximum], [ArgMin] or [ArgMax], so that they can be scheduled. The Func's Vars are
// those that the value uses. Both are nil for any other expression, such as a Sum of
// 16-bit floats, which is a Cast of one of float32.
func Reduction[T Number | Half](result Expr[T]) (*Func[T], *Step) {
	if result.node == nil || result.node.Func == nil || !result.node.Func.Reduction {
		return nil, nil
	}
	f := result.node.Func
	return &Func[T]{f: f}, &Step{f.Stages[1]}
}

// RunningSum gives the Func whose value at each point of src's region is the sum of src
// up to and including that point along one dimension. Along that dimension it is 0
// outside the region. The other two results are its update and that update's range.
func RunningSum[T Number](src Source[T], dim int) (*Func[T], *Step, RVar) {
	if isNil(src) {
		src = &Func[T]{}
	}
	vars, r := newVars(src.Rank()), Range("along", src.Min(dim), src.Extent(dim))
	at := func(along Value[int32]) (coords []Value[int32]) {
		for d, v := range vars {
			coords = append(coords, map[bool]Value[int32]{true: along, false: v}[d == dim])
		}
		return coords
	}
	sums := Define("running_sum", vars, Expr[T]{ir.Int(typeOf[T](), 0)})
	step := Update("running_sum", Over{r}, sums.Cell(at(r)...).Set(sums.At(at(r.SubK(1))...).Add(src.At(at(r)...))))
	return sums.SizedLike(src), step, r
}
