package eval

import (
	"context"
	"slices"
	"unsafe"

	"github.com/lux/lux/ir"
)

// A Host is what a run needs in order to call Routines and make reports.
type Host struct {
	Context context.Context
	// Sources gives the region of each source that an extern stage is lent.
	Sources func(*ir.Stage) []ir.Box
	// Report takes an OpReport that has fired, with its values.
	Report func(report *ir.Expr, values []uint64)
	// Guard is handed each call of a Routine, to make or to refuse.
	Guard func(call func() error) error
}

// extern has a stage's Routine compute the whole of its Funcs.
func (m *machine) extern(s *ir.Stage) error {
	var arrays []ir.Array
	for _, w := range s.Writes {
		arrays = append(arrays, m.values[w.Func].crop(m.dims(m.regions.Stages[s])))
	}
	operands := s.Writes[0].Value.Args
	for _, box := range m.host.Sources(s) {
		arrays, operands = append(arrays, m.values[operands[0].Func].crop(m.dims(box))), operands[2:]
	}
	var scalars []uint64
	for _, e := range operands {
		scalars = append(scalars, m.env.Bits(e))
	}
	return m.host.Guard(func() error { return s.Routine.Run(m.host.Context, arrays, scalars) })
}

func (a *Array) crop(dims []Dim) ir.Array {
	view, first := ir.Array{Type: a.Type, Data: a.Data}, make([]int, len(dims))
	for d, dim := range dims {
		first[d] = dim.Min
		view.Dims = append(view.Dims, ir.ArrayDim{Min: dim.Min, Extent: max(dim.Extent, 0), Stride: a.Dims[d].Stride})
	}
	if !slices.ContainsFunc(dims, func(d Dim) bool { return d.Extent <= 0 }) {
		view.Data = unsafe.Add(a.Data, a.offset(first)*a.Type.Bytes())
	}
	return view
}

// reporter returns the function that makes a stage's reports for the points in p.
func (m *machine) reporter(s *ir.Stage, p *Program) func(n int) {
	reports, has := ir.Find(ir.OpReport, s.Exprs()...), ir.HasReport()
	conds := make([][]uint64, len(reports))
	for i, e := range reports {
		conds[i] = p.Row(e.Args[1])
	}
	return func(n int) {
		for i := 0; i < n && len(reports) > 0; i++ {
			if !slices.ContainsFunc(conds, func(row []uint64) bool { return row[i] != 0 }) {
				continue
			}
			roots := s.Exprs()
			if s.Where != nil && p.Row(s.Where)[i] == 0 {
				roots = []*ir.Expr{s.Where}
			}
			at := point{p, i, has, map[*ir.Expr]bool{}, m.host.Report}
			at.visit(roots...)
		}
	}
}

// A point follows what is evaluated at one place in a row.
type point struct {
	p       *Program
	i       int
	has     func(*ir.Expr) bool
	visited map[*ir.Expr]bool
	report  func(*ir.Expr, []uint64)
}

func (at point) bits(e *ir.Expr) uint64 { return at.p.Row(e)[at.i] }

func (at point) visit(list ...*ir.Expr) {
	for _, e := range list {
		if !at.has(e) || at.visited[e] {
			continue
		}
		at.visited[e] = true
		if e.Op == ir.OpIf {
			at.visit(e.Args[0], e.Args[2-at.bits(e.Args[0])])
			continue
		}
		if at.visit(e.Args...); e.Op == ir.OpReport && at.bits(e.Args[1]) != 0 {
			var values []uint64
			for _, value := range e.Args[2:] {
				values = append(values, at.bits(value))
			}
			at.report(e, values)
		}
	}
}
