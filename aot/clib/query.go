package clib

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/lux/lux/aot/internal/plain"
	"github.com/lux/lux/ir"
)

// query finishes the script that answers a bounds query, by changing the values of the buffers that have no memory.
func (s *script) query(needs []ir.Box) {
	// What is needed of an input may depend on any shape, so all conform first, and none changes until all needs are known.
	body := []ir.Stmt{s.checkParams(), s.eachQuery(output, s.conform), s.eachQuery(input, s.conform)}
	wanted, held := plain.Wanted(s.takes.Buffers[s.takes.Inputs:][:s.takes.Outputs]), map[*ir.Var]*ir.Expr{}
	var lets []*ir.Let
	for i, box := range needs {
		for d, dim := range s.takes.Buffers[i].Dims {
			first, extent := ir.Coord(0), ir.Coord(0)
			if box != nil {
				some := wanted.And(plain.HasPoints(box))
				first, extent = some.Select(box[d].Min, first), some.Select(box[d].Extent(), extent)
			}
			for j, field := range []*ir.Var{dim.Min, dim.Extent} {
				v := ir.NewVar("needed", ir.Int64, ir.Local)
				held[field], lets = v.Expr(), append(lets, &ir.Let{Var: v, Value: s.expr([]*ir.Expr{first, extent}[j])})
			}
		}
	}
	answer := ir.Seq(s.eachQuery(input, func(a argument) ir.Stmt { return s.cover(a, held) }), s.eachQuery(input, s.layOut), s.eachQuery(output, s.layOut))
	for _, l := range lets {
		l.Body, answer = answer, l
	}
	s.finish(append(body, answer)...)
}

// size finishes the script that gives the outputs that have no memory their declared regions.
func (s *script) size() {
	body := []ir.Stmt{s.checkParams()}
	// One output's size may depend on another's.
	for range s.takes.Outputs {
		body = append(body, s.eachQuery(output, func(a argument) (stores ir.Stmt) {
			for d, span := range a.spec.Region {
				stores = ir.Seq(stores, s.set(a.dims()[d].Min, span.Min), s.set(a.dims()[d].Extent, span.Extent()))
			}
			return ir.Seq(stores, s.conform(a))
		}))
	}
	s.finish(append(body, s.eachQuery(output, s.layOut))...)
}

// eachQuery does something to each buffer of a kind, if it has no memory.
func (s *script) eachQuery(kind int, do func(argument) ir.Stmt) (all ir.Stmt) {
	for _, a := range s.arguments {
		if a.kind == kind {
			all = ir.Seq(all, &ir.If{Cond: load(s.values, a.offset).Ne(word(0)), Then: ir.Seq(do(a))})
		}
	}
	return all
}

// set changes a field of a shape, unless value is nil.
func (s *script) set(field *ir.Var, value *ir.Expr) ir.Stmt {
	if value == nil {
		return nil
	}
	return store(s.values, s.places[field], s.expr(value))
}

// conform gives a buffer the minima and extents that are required of it.
func (s *script) conform(a argument) (stores ir.Stmt) {
	for _, dim := range a.dims() {
		stores = ir.Seq(stores, s.set(dim.Min, a.spec.Required(dim.Min)), s.set(dim.Extent, a.spec.Required(dim.Extent)))
	}
	return stores
}

// cover gives an input the least region that conforms and holds what is needed.
func (s *script) cover(a argument, needed map[*ir.Var]*ir.Expr) ir.Stmt {
	var stores, checks ir.Stmt
	for d, dim := range a.dims() {
		first, extent := ir.Cast(ir.Index, needed[dim.Min]), ir.Cast(ir.Index, needed[dim.Extent])
		need, have := ir.Sized(first, extent), ir.Sized(dim.Min.Expr(), dim.Extent.Expr())
		stores = ir.Seq(stores, s.set(dim.Min, cmp.Or(a.spec.Required(dim.Min), first)), s.set(dim.Extent, extent.Add(first.Sub(have.Min).Max(ir.Coord(0)))))
		format := fmt.Sprintf("%s: %%D..%%D is needed in dimension %d, but it is required to cover %%D..%%D", literal(a.name), d)
		covered := have.Min.Le(need.Min).And(need.Max.Le(have.Max)).Or(extent.Eq(ir.Coord(0)))
		checks = ir.Seq(checks, s.check(covered, constraintsShrinkRegion, format, need.Min, need.Max, have.Min, have.Max))
	}
	return ir.Seq(stores, s.conform(a), checks)
}

// layOut gives a buffer dense strides, but for those that are required, and refuses a shape that no buffer can have.
func (s *script) layOut(a argument) (all ir.Stmt) {
	// Those whose strides are constants come first, from the least.
	step := func(dim ir.Dim) int64 {
		if n, fixed := cmp.Or(a.spec.Required(dim.Stride), dim.Stride.Expr()).AsInt(); fixed {
			return max(n, -n)
		}
		return math.MaxInt64
	}
	name, reach := literal(a.name), ir.Coord(1)
	for _, dim := range slices.SortedStableFunc(slices.Values(a.dims()), func(a, b ir.Dim) int { return cmp.Compare(step(a), step(b)) }) {
		span, d := ir.Sized(dim.Min.Expr(), dim.Extent.Expr()), slices.Index(a.dims(), dim)
		stride, limit := ir.New(ir.OpAbs, dim.Stride.Expr()), ir.Coord(ir.MaxCoordinate)
		all = ir.Seq(all, s.set(dim.Stride, cmp.Or(a.spec.Required(dim.Stride), reach)),
			s.check(ir.Coord(0).Le(dim.Extent.Expr()), outOfBounds, fmt.Sprintf("%s: the input is too small: this would have an extent of %%D in dimension %d", name, d), dim.Extent.Expr()),
			s.check(span.Min.MulK(-1).Le(limit).And(span.Max.Le(limit)), extentsTooLarge,
				fmt.Sprintf("%s: it would cover %%D..%%D in dimension %d, past the limit of ±%d", name, d, ir.MaxCoordinate), span.Min, span.Max),
			s.check(stride.Le(ir.Coord(math.MaxInt32)), allocationTooLarge, name+": it would have a stride of %D, past the limit of 2³¹ − 1", stride))
		reach = reach.Max(stride.Mul(dim.Extent.Expr()))
	}
	return all
}
