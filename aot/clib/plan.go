package clib

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/plan"
)

// A planner writes the script that does what plan.Bind does.
type planner struct {
	*script
	// slots has the place on the tape of each Func's memory.
	slots  map[*ir.Func]*ir.Expr
	forked bool
}

// plan finishes a script that declines the shapes that a signature does not accept.
func (s *script) plan(pl *plan.Plan, signature plan.Signature) *script {
	p := &planner{script: s, slots: map[*ir.Func]*ir.Expr{}}
	slot := func(i int) *ir.Expr { return word(tapeHeader + i*slotWords) }
	for i, table := range pl.Buffers[s.takes.Inputs+s.takes.Outputs:] {
		p.slots[table] = slot(len(s.arguments) + i)
	}
	accepts, known := ir.True, signature.Known()
	for i, a := range s.arguments {
		if a.buffer != nil {
			p.slots[pl.Buffers[a.index]] = slot(i)
		}
		for _, dim := range a.dims() {
			for _, v := range []*ir.Var{dim.Min, dim.Extent, dim.Stride} {
				if known[v] != nil {
					accepts = accepts.And(v.Expr().Eq(known[v]))
				}
			}
		}
	}
	return s.finish(&ir.If{Cond: s.expr(accepts), Then: ir.Seq(s.checkParams(), p.stmt(pl.Body)), Else: store(s.tape, tapeFailed, word(1))})
}

func (p *planner) stmt(s ir.Stmt) ir.Stmt {
	switch s := s.(type) {
	case nil:
		return nil
	case ir.Block:
		var list []ir.Stmt
		for _, c := range s {
			list = append(list, p.stmt(c))
		}
		return ir.Seq(list...)
	case *ir.Assert:
		return p.assert(s)
	case *ir.If:
		return &ir.If{Cond: p.expr(s.Cond), Then: ir.Seq(p.stmt(s.Then)), Else: p.stmt(s.Else)}
	case *ir.For:
		return p.loop(s)
	case *ir.Allocate:
		return p.allocate(s)
	case *ir.Produce:
		return p.produce(s)
	case *ir.Evaluate:
		return p.evaluate(s)
	case *ir.Launch:
		return p.launch(s)
	}
	panic(fmt.Sprintf("clib: a plan holds a %T", s))
}

func (p *planner) assert(s *ir.Assert) ir.Stmt {
	code, format := extentsTooLarge, strings.NewReplacer("%%", "%%", "%d", "%D", "\x00", `\0`).Replace(s.Format)
	switch {
	case s.OfSize:
		code = allocationTooLarge
	case strings.HasPrefix(format, "the input is too small"), strings.HasPrefix(format, "the table is too small"):
		code = outOfBounds
	case s.About != "":
		code = constraintViolated
	}
	if s.About != "" {
		format = literal(s.About) + ": " + format
	}
	return p.check(s.Cond, code, format, s.Args...)
}

// loop is skipped after a failure, when its bounds may be anything.
func (p *planner) loop(s *ir.For) ir.Stmt {
	v := ir.NewVar(s.Var.Name, ir.Int64, ir.Local)
	v.Min, v.Max = p.expr(s.Var.Min), p.expr(s.Var.Max)
	p.translator.Replace(s.Var.Expr(), v.Expr())
	return &ir.If{Cond: load(p.tape, tapeFailed).Eq(word(0)), Then: &ir.For{Var: v, Body: ir.Seq(p.stmt(s.Body))}}
}

func (p *planner) allocate(s *ir.Allocate) ir.Stmt {
	fields := slices.Repeat([]*ir.Expr{word(0)}, slotWords-recordHeader)
	fields[0] = p.expr(s.Size.Max(ir.Coord(1)).MulK(int64(s.Func.Type.Bytes())))
	return let(load(p.tape, tapeUsed), func(at *ir.Expr) ir.Stmt {
		p.slots[s.Func] = at
		return ir.Seq(p.record(slotRecord, fields...), p.stmt(s.Body))
	})
}

func (p *planner) produce(s *ir.Produce) ir.Stmt {
	if f := s.Funcs[0]; s.Memoize {
		p.refuse(f.Pos, "%s is memoized, but a C library keeps no results between calls; drop Memoize, or generate it as a pipeline of its own", f.Name)
	}
	defer func(outer bool) { p.forked = outer }(p.forked)
	p.forked = p.forked || s.Fork
	return p.stmt(s.Body)
}

func (p *planner) refuse(pos ir.Pos, format string, args ...any) {
	p.refusals = append(p.refusals, ir.Errorf(pos, format, args...))
}

func (p *planner) launch(l *ir.Launch) ir.Stmt {
	p.kernels = append(p.kernels, &kernel{source: l.Kernel})
	return p.task(launchRecord, len(p.kernels)-1, l.Spans[0].Extent(), l.Scratch, l.Kernel.Buffers, l.Scalars)
}

// task appends a task_t.
func (p *planner) task(kind, kernel int, count, scratch *ir.Expr, buffers []ir.KernelBuffer, scalars []*ir.Expr) ir.Stmt {
	fields := p.words(word(kernel), count, scratch, truth(p.forked), word(len(buffers)))
	for _, b := range buffers {
		fields = append(fields, p.slots[b.Func].MulK(2).Add(toWord(truth(b.Write))))
	}
	return p.record(kind, slices.Concat(fields, make([]*ir.Expr, len(buffers)+1), p.words(scalars...))...)
}

func truth(b bool) *ir.Expr {
	if b {
		return ir.True
	}
	return ir.False
}

// evaluate takes only the Go code that tends the log of Require and Print, which the runtime does in its place.
func (p *planner) evaluate(s *ir.Evaluate) ir.Stmt {
	duty := s.Routine.Log
	if duty == nil || duty.Guards != nil {
		p.refuse(s.Routine.Pos, "%s is an extern stage, which is Go code, so a C library cannot run it; generate what precedes and follows it apart", s.Routine.Name)
		return nil
	}
	memory := []ir.KernelBuffer{{Func: s.Views[0].Func, Write: duty.Clears}}
	if duty.Clears {
		return p.task(clearLogRecord, 0, word(1), word(0), memory, nil)
	}
	log := plan.NewLog(duty.Reports)
	failures, _ := log.Site(ir.Report(true, ir.Pos{}, "", ir.True, ir.True))
	prints, _ := log.Site(ir.Report(false, ir.Pos{}, "", ir.True, ir.True))
	scalars := []*ir.Expr{word(failures.Start), word(failures.Capacity), word(prints.Start), word(prints.Capacity), word(len(p.formats))}
	for _, report := range log.Reports() {
		p.formats = append(p.formats, formatOf(report))
	}
	return p.task(decodeLogRecord, 0, word(1), word(0), memory, scalars)
}

// formatOf gives the line that a run in Go has for a report.
func formatOf(report *ir.Expr) string {
	var verbs []string
	for _, value := range report.Args[2:] {
		verbs = append(verbs, verb(value.Type))
	}
	line := plan.RequireError{Pos: report.Var.Pos, Message: literal(report.Var.Name), Values: verbs}
	line.Pos.File = literal(line.Pos.File)
	return line.Error()
}
