package clib

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lux/lux/aot/internal/plain"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/plan"
)

// A planner writes the script that does what plan.Bind does.
type planner struct {
	*script
	// slots has the place on the tape of each Func's memory.
	slots map[*ir.Func]*ir.Expr
	// kept has the Funcs whose memory outlasts a call.
	kept map[*ir.Func]bool
	// forked and memoized are said of the tasks being added.
	forked, memoized bool
	// refusals name what a C library cannot do.
	refusals []error
}

// plan finishes a script that declines the shapes that a signature does not accept.
func (s *script) plan(signature plan.Signature) error {
	pl, err := s.level.lowering.Plan(signature)
	if err != nil {
		return err
	}
	p := &planner{script: s, slots: map[*ir.Func]*ir.Expr{}, kept: map[*ir.Func]bool{}}
	slot := func(i int) *ir.Expr { return word(tapeHeader + i*slotWords) }
	for i, table := range pl.Buffers[s.takes.Inputs+s.takes.Outputs:] {
		p.slots[table] = slot(len(s.arguments) + i)
	}
	for i, a := range s.arguments {
		if a.buffer != nil {
			p.slots[pl.Buffers[a.index]] = slot(i)
		}
	}
	accepts := plain.Accepts(signature, pl.Buffers[:s.takes.Inputs+s.takes.Outputs])
	s.finish(&ir.If{Cond: s.expr(accepts), Then: ir.Seq(s.checkParams(), p.key(pl), p.stmt(pl.Body)), Else: store(s.tape, tapeFailed, word(1))})
	return errors.Join(p.refusals...)
}

// key finds what is memoized, and records all that it depends on.
func (p *planner) key(pl *plan.Plan) ir.Stmt {
	var key []*ir.Expr
	for _, s := range ir.All[*ir.Produce](pl.Body) {
		// What is computed straight into a caller's buffer cannot be kept.
		if !s.Memoize || slices.ContainsFunc(s.Funcs, func(f *ir.Func) bool { return slices.Contains(pl.Buffers, f) }) {
			continue
		}
		for _, f := range s.Funcs {
			p.kept[f] = true
		}
		for _, v := range s.Key {
			key = append(key, v.Expr())
		}
	}
	if len(p.kept) == 0 {
		return nil
	}
	for _, i := range pl.Shaping() {
		key = append(key, pl.Params[i].Expr())
	}
	for _, a := range p.arguments {
		for _, dim := range a.dims() {
			key = append(key, dim.Min.Expr(), dim.Extent.Expr(), dim.Stride.Expr())
		}
	}
	return p.record(keyRecord, p.words(key...)...)
}

func (p *planner) stmt(s ir.Stmt) ir.Stmt {
	if err := plain.Refusal(s, "a C library"); err != nil {
		p.refusals = append(p.refusals, err)
		return nil
	}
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
	case s.Fault == ir.TooLarge:
		code = allocationTooLarge
	case s.Fault == ir.Uncovered:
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
	bytes, unset, last := p.expr(s.Size.Max(ir.Coord(1)).MulK(int64(s.Func.Type.Bytes()))), word(0), word(0)
	if p.kept[s.Func] {
		last = ir.Greatest(ir.Int64)
	}
	return let(load(p.tape, tapeUsed), func(at *ir.Expr) ir.Stmt {
		p.slots[s.Func] = at
		return ir.Seq(p.record(slotRecord, bytes, unset, unset, last, unset), p.stmt(s.Body))
	})
}

func (p *planner) produce(s *ir.Produce) ir.Stmt {
	p.forked, p.memoized = s.Fork, s.Memoize && !slices.ContainsFunc(s.Funcs, func(f *ir.Func) bool { return !p.kept[f] })
	defer func() { p.forked, p.memoized = false, false }()
	return p.stmt(s.Body)
}

func (p *planner) launch(l *ir.Launch) ir.Stmt {
	p.kernels = append(p.kernels, &kernel{source: l.Kernel})
	return p.task(launchRecord, len(p.kernels)-1, l.Spans[0].Extent(), l.Scratch, l.Kernel.Buffers, l.Scalars)
}

// task appends a task_t.
func (p *planner) task(kind, kernel int, count, scratch *ir.Expr, buffers []ir.KernelBuffer, scalars []*ir.Expr) ir.Stmt {
	fields := p.words(word(kernel), count, scratch, truth(p.forked), truth(p.memoized), word(len(buffers)))
	for _, b := range buffers {
		fields = append(fields, p.slots[b.Func].MulK(2).Add(plain.ToWord(truth(b.Write))))
	}
	return p.record(kind, slices.Concat(fields, make([]*ir.Expr, len(buffers)+1), p.words(scalars...))...)
}

func truth(b bool) *ir.Expr {
	if b {
		return ir.True
	}
	return ir.False
}

// evaluate has the runtime tend the log of Require and Print, in the place of Go code.
func (p *planner) evaluate(s *ir.Evaluate) ir.Stmt {
	duty := s.Routine.Log
	memory := []ir.KernelBuffer{{Func: s.Views[0].Func, Write: duty.Clears}}
	if duty.Clears {
		return p.task(clearLogRecord, 0, word(1), word(0), memory, nil)
	}
	failures, prints := plain.LogParts(duty)
	scalars := []*ir.Expr{word(failures.Start), word(failures.Capacity), word(prints.Start), word(prints.Capacity), word(len(p.formats))}
	for _, report := range duty.Reports {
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
