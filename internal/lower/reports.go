package lower

import (
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/plan"
)

// A reporter moves OpReports into statements that append to a log.
type reporter struct {
	log    *plan.Log
	memory *ir.Func
	has    func(*ir.Expr) bool
	strip  *ir.Rewriter
}

// extractReports gives a program that has reports a log, which it clears first and decodes last.
func extractReports(_ *lowering, program ir.Stmt) ir.Stmt {
	reports := ir.Find(ir.OpReport, ir.Exprs(program)...)
	if len(reports) == 0 {
		return program
	}
	r := reporter{plan.NewLog(reports), ir.NewFunc("the log of Require and Print", ir.Uint32, 1, reports[0].Var.Pos), ir.HasReport(),
		ir.BottomUp(func(e *ir.Expr) *ir.Expr {
			if e.Op == ir.OpReport {
				return e.Args[0]
			}
			return e
		})}
	body := ir.Seq(r.chore("clear the log", true), r.stmt(program), r.chore("decode the log", false))
	return &ir.Realize{Func: r.memory, Box: r.box(), Extents: []*ir.Expr{ir.Coord(r.log.Words())}, Folded: []bool{false}, Memory: ir.Heap, Body: body}
}

func (r reporter) box() ir.Box { return ir.Box{{Min: ir.Coord(0), Max: ir.Coord(r.log.Words() - 1)}} }

func (r reporter) chore(name string, clears bool) ir.Stmt {
	return &ir.Evaluate{
		Views:   []ir.View{{Func: r.memory, Box: r.box(), Write: clears}},
		Routine: plan.Tend(&ir.Routine{Name: name, Log: &ir.LogDuty{Reports: r.log.Reports(), Clears: clears}}),
	}
}

// guarded has an extern stage read the log too, so that it waits for the reports before it.
func (r reporter) guarded(s *ir.Evaluate) ir.Stmt {
	routine := &ir.Routine{Name: s.Routine.Name, Pos: s.Routine.Pos, Log: &ir.LogDuty{Reports: r.log.Reports(), Guards: s.Routine}}
	return &ir.Evaluate{Routine: plan.Tend(routine), Views: append(slices.Clip(s.Views), ir.View{Func: r.memory, Box: r.box()}), Scalars: s.Scalars}
}

func (r reporter) stmt(s ir.Stmt) ir.Stmt {
	var appends []ir.Stmt
	switch s := s.(type) {
	case *ir.Evaluate:
		return r.guarded(s)
	case *ir.Provide, *ir.Let, *ir.If:
		appends = r.appends(ir.OwnExprs(s))
	}
	return ir.Seq(append(appends, ir.MapChildren(r.strip.Own(s), r.stmt))...)
}

// appends lists a statement for each report under the roots, operands first.
func (r reporter) appends(roots []*ir.Expr) (list []ir.Stmt) {
	roots = slices.DeleteFunc(roots, func(e *ir.Expr) bool { return !r.has(e) })
	reached := r.paths(roots)
	for _, e := range ir.Find(ir.OpReport, roots...) {
		part, number := r.log.Site(e)
		s := &ir.Append{Func: r.memory, Start: part.Start, Capacity: part.Capacity, Cond: within(reached[e], r.strip.Expr(e.Args[1]))}
		s.Words = []*ir.Expr{ir.Int(ir.Uint32, int64(number))}
		for _, value := range e.Args[2:] {
			s.Words = append(s.Words, logWords(r.strip.Expr(value))...)
		}
		list = append(list, s)
	}
	return list
}

// paths gives, for each node that has a report in it, the condition under which it
// is evaluated. Each edge of the DAG adds at most three nodes.
func (r reporter) paths(roots []*ir.Expr) map[*ir.Expr]*ir.Expr {
	var nodes []*ir.Expr
	ir.Walk(func(e *ir.Expr) { nodes = append(nodes, e) }, roots...)
	reached := map[*ir.Expr]*ir.Expr{}
	for _, e := range roots {
		reached[e] = ir.True
	}
	for _, e := range slices.Backward(nodes) {
		for i, operand := range e.Args {
			if !r.has(operand) {
				continue
			}
			path := reached[e]
			if e.Op == ir.OpIf && i == 1 {
				path = within(path, r.strip.Expr(e.Args[0]))
			} else if e.Op == ir.OpIf && i == 2 {
				path = within(path, r.strip.Expr(e.Args[0]).Not())
			}
			reached[operand] = either(reached[operand], path)
		}
	}
	return reached
}

// within is path and cond, which is evaluated only on that path.
func within(path, cond *ir.Expr) *ir.Expr {
	if path == ir.True {
		return cond
	}
	return ir.New(ir.OpIf, path, cond, ir.False)
}

// either joins a path to those found so far, which may be nil.
func either(found, path *ir.Expr) *ir.Expr {
	switch {
	case found == nil || found == path || path == ir.True:
		return path
	case found == ir.True:
		return found
	}
	return found.Or(path)
}

// logWords gives the bits of a value, as a record holds them.
func logWords(e *ir.Expr) []*ir.Expr {
	if e.Type.IsFloat() {
		e = ir.Reinterpret(e.Type.WithKind(ir.KindUint), e)
	}
	words := []*ir.Expr{ir.Cast(ir.Uint32, e)}
	if plan.WordsOf(e.Type) == 2 {
		words = append(words, ir.Cast(ir.Uint32, e.Shr(e.K(32))))
	}
	return words
}
