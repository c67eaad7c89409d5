package schedule

import (
	"errors"
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/simplify"
)

// Separate takes a stencil one dimension at a time, with a new Func for what neighbouring
// points then have in common. It applies to the update of a Sum, a Minimum or a Maximum over
// a window, and to a first definition that adds up taps with constant weights.
func (st *Stage) Separate() *Parts { return st.adding("Separate", ".pass", directive{verb: separate}) }

func (a *arranger) separate(s *ir.Stage, _ directive) (*ir.Stage, error) {
	n := s
	if w, ok := a.windowOf(s); ok {
		n = a.separateWindow(a.unnested(w)).update(s)
	} else if !s.Update {
		n = s.Map(a.stencils(s.Vars, s.Exprs()...).Expr)
	}
	if len(a.added) == 0 {
		return nil, errors.New("it has no stencil whose points could share a pass along one dimension; remove this")
	}
	return n, nil
}

// A windowed is a reduction for each point of some Vars. Its term is interned.
type windowed struct {
	vars   []*ir.Var
	ranges []ir.Range
	op     ir.Op
	term   *ir.Expr
}

// windowOf recognizes an update that folds all the points of its ranges into the cell at its Vars.
func (a *arranger) windowOf(s *ir.Stage) (w windowed, ok bool) {
	if len(s.Ranges) == 0 || len(s.Writes) != 1 || !slices.Equal(s.Writes[0].Args, coordinates(s.Vars)) {
		return w, false
	}
	fold, err := FoldOf(s)
	if err != nil || fold.Ops == nil || fold.Where != nil || fold.Terms[0].Type.IsHalf() {
		return w, false
	}
	reads := ir.Contains(func(e *ir.Expr) bool { return slices.Contains(a.unit.Funcs, e.Func) })
	return windowed{s.Vars, s.Ranges, fold.Ops[0], a.same.Expr(fold.Terms[0])}, !reads(fold.Terms[0])
}

// update is s with w for its reduction.
func (w windowed) update(s *ir.Stage) *ir.Stage {
	n := *s
	n.Ranges, n.Writes = w.ranges, []ir.Write{accumulate(s.Writes[0].Cell(), w.op, w.term)}
	return &n
}

func rangeVars(ranges []ir.Range) (vars []*ir.Var) {
	for _, r := range ranges {
		vars = append(vars, r.Var)
	}
	return vars
}

// unnested makes one reduction of a Sum of a Sum that uses the outer one's range.
func (a *arranger) unnested(w windowed) windowed {
	u := a.g.Unit(w.term.Func)
	if w.term.Op != ir.OpCall || u == nil || len(u.Stages) != 2 || !w.term.Func.Reduction || a.keeps(u) {
		return w
	}
	inner, ok := a.windowOf(u.Stages[1])
	bare := !slices.ContainsFunc(w.term.Args, func(e *ir.Expr) bool { return e.Op != ir.OpVar })
	shared := slices.ContainsFunc(rangeVars(inner.ranges), func(v *ir.Var) bool { return slices.Contains(rangeVars(w.ranges), v) })
	if !ok || !bare || shared || !ir.Uses(rangeVars(w.ranges)...)(w.term) || inner.op != w.op || isFragile()(inner.term) || !isIdentity(u.Stages[0].Writes[0].Value, w.op) {
		return w
	}
	bind := ir.Substitution()
	for d, v := range inner.vars {
		bind.Replace(v.Expr(), w.term.Args[d])
	}
	return windowed{w.vars, slices.Concat(inner.ranges, w.ranges), w.op, a.same.Expr(bind.Expr(inner.term))}
}

func isIdentity(e *ir.Expr, op ir.Op) bool {
	return e.Op == ir.OpConst && e.Bits == ir.Identity(op, e.Type).Bits
}

// separateWindow leaves w with the range along its last Var that allows it, and the rest to a new Func.
func (a *arranger) separateWindow(w windowed) windowed {
	factors := []*ir.Expr{w.term}
	if w.op == ir.OpAdd {
		factors = a.splitWeights(w, factorsOf(w.term))
	}
	for _, y := range slices.Backward(w.vars) {
		for j := range w.ranges {
			if outer, ok := a.along(w, factors, y, j); ok {
				return outer
			}
		}
	}
	return w
}

// maxFactors stops a product that reuses its parts from being multiplied out.
const maxFactors = 16

// factorsOf lists the operands of a product.
func factorsOf(e *ir.Expr) []*ir.Expr {
	list := []*ir.Expr{e}
	for i := 0; i < len(list) && len(list) < maxFactors; {
		if x, by := asProduct(list[i]); x != nil {
			list = slices.Replace(list, i, i+1, x, by)
		} else {
			i++
		}
	}
	return list
}

// asProduct gives the two operands of a product, or nil. A float that is divided by a constant is one too.
func asProduct(e *ir.Expr) (x, by *ir.Expr) {
	if e.Op == ir.OpMul {
		return e.Args[0], e.Args[1]
	}
	if e.Op == ir.OpDiv {
		if c, ok := e.Args[1].AsFloat(); ok && isModerate(c) {
			return e.Args[0], ir.Float(e.Type, 1/c)
		}
	}
	return nil, nil
}

// along separates w so that its j'th range moves along y, if it does and that saves work.
func (a *arranger) along(w windowed, factors []*ir.Expr, y *ir.Var, j int) (outer windowed, ok bool) {
	r, others := w.ranges[j], slices.Delete(slices.Clone(w.ranges), j, j+1)
	slide, ok := sliderOf(w.term, y, r.Var)
	isInner := ir.Uses(rangeVars(others)...)
	if !ok || isInner(slide.at(0)) || a.values.most(r) <= max(slide.stride(), 1) {
		return w, false
	}
	var inner, weights []*ir.Expr
	for _, f := range factors {
		switch absorbed := slide.absorb(f); {
		case absorbed != nil && (isInner(f) || slide.moves(f)):
			inner = append(inner, absorbed)
		case isInner(f):
			return w, false
		default:
			weights = append(weights, f)
		}
	}
	if inner == nil {
		return w, false
	}
	pass := windowed{w.vars, others, w.op, a.same.Expr(combined(ir.OpMul, inner...))}
	if !ir.Uses(y)(pass.term) || !a.paysToShare(pass, r) || !a.distributes(weights, pass, r) {
		return w, false
	}
	value := pass.term
	if len(others) > 0 {
		value = a.reduction(a.separateWindow(pass))
	}
	shared := slide.read(a.pure(w.vars, value), slide.offset)
	return windowed{w.vars, []ir.Range{r}, w.op, combined(ir.OpMul, append([]*ir.Expr{shared}, weights...)...)}, true
}

// A pass must spare each point minSaving operations, unless it is one term that minRepeats points would each compute.
// The copies of a tile share what is smaller anyway.
const minSaving, minRepeats = 3, 4

// paysToShare reports whether it saves work for the points of r to read pass from a Func of its own.
func (a *arranger) paysToShare(pass windowed, r ir.Range) bool {
	across, down := float64(a.values.terms(pass.ranges)), float64(a.values.most(r))
	return across*down-across-down >= minSaving || len(pass.ranges) == 0 && down >= minRepeats && isWorthKeeping(pass.term)
}

// distributes reports whether the weights of the points of r can be taken out of the sum pass.
// An infinite one cannot, as inf*a + inf*b may be NaN where inf*(a+b) is not; nor can a NaN, if there may be no terms.
func (a *arranger) distributes(weights []*ir.Expr, pass windowed, r ir.Range) bool {
	if len(weights) == 0 || len(pass.ranges) == 0 || !pass.term.Type.IsFloat() {
		return true
	}
	exact := simplify.New()
	mayBeEmpty := func(o ir.Range) bool { return !exact.Proves(r.Extent.Le(o.Extent)) && exact.Range(o.Extent).Min < 1 }
	return !slices.ContainsFunc(pass.ranges, mayBeEmpty) && a.values.over(r).isNeverInfinite(combined(ir.OpMul, weights...))
}
