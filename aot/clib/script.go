package clib

import (
	"slices"
	"strings"

	"github.com/lux/lux/aot/internal/plain"
	"github.com/lux/lux/hostcodegen"
	"github.com/lux/lux/internal/lower"
	"github.com/lux/lux/ir"
)

// A script is a kernel that reads a call's values and appends records to a tape, as runtime/core.h describes.
type script struct {
	*library
	level level
	// own is the script itself, and kernels are those that it launches.
	own     kernel
	kernels []*kernel
	formats []string
	// longest is the most words in a record.
	longest int

	values, tape *ir.Func
	// places says where among the values each shape variable is.
	places map[*ir.Var]int
	// translator turns a plan's expressions into the script's.
	translator *ir.Rewriter
}

type kernel struct {
	source *ir.Kernel
	code   []byte
}

// compile gives the script itself code that runs on the library's least level.
func (s *script) compile(least *hostcodegen.Host) (err error) {
	for _, k := range s.kernels {
		if k.code, err = s.level.host.MachineCode(k.source); err != nil {
			return err
		}
	}
	s.own.code, err = least.MachineCode(s.own.source)
	return err
}

func (lib *library) newScript(l level) *script {
	s := &script{library: lib, level: l, places: map[*ir.Var]int{}}
	s.translator = ir.NewRewriter(s.translate)
	s.values, s.tape = ir.NewFunc("values", ir.Int64, 0, ir.Pos{}), ir.NewFunc("tape", ir.Int64, 0, ir.Pos{})
	for _, a := range lib.arguments {
		if a.param != nil {
			s.translator.Replace(a.param.Expr(), plain.FromWord(a.typ, load(s.values, a.offset)))
		}
		for d, dim := range a.dims() {
			for i, v := range []*ir.Var{dim.Min, dim.Extent, dim.Stride} {
				s.places[v] = a.offset + 1 + 3*d + i
				s.translator.Replace(v.Expr(), load(s.values, s.places[v]))
			}
		}
	}
	for _, f := range lib.takes.Buffers {
		s.translator.Replace(f.Origin.Expr(), word(0)) // a kernel is handed the address of the first element
		if f.Table != nil {
			plain.SettleTable(s.translator, f)
		}
	}
	return s
}

func (s *script) translate(r *ir.Rewriter, e *ir.Expr) *ir.Expr {
	if e.Op == ir.OpVar && e.Var.Role == ir.Threads {
		return load(s.tape, tapeThreads)
	}
	return exactly(r, e)
}

func word[N int | int64](n N) *ir.Expr { return ir.Int(ir.Int64, int64(n)) }

func load(memory *ir.Func, at int) *ir.Expr { return ir.Load(ir.Int64, memory, word(at)) }

func store(memory *ir.Func, at int, value *ir.Expr) ir.Stmt {
	return &ir.Store{Func: memory, Index: word(at), Value: value}
}

// let evaluates a word once, whatever the body then stores.
func let(value *ir.Expr, body func(*ir.Expr) ir.Stmt) ir.Stmt {
	v := ir.NewVar("held", ir.Int64, ir.Local)
	return &ir.Let{Var: v, Value: value, Body: body(v.Expr())}
}

func (s *script) expr(e *ir.Expr) *ir.Expr { return s.translator.Expr(e) }

// words translates expressions, and gives the bits of each.
func (s *script) words(list ...*ir.Expr) []*ir.Expr {
	return ir.MapExprs(list, func(e *ir.Expr) *ir.Expr { return plain.ToWord(s.expr(e)) })
}

// finish makes the script's own kernel.
func (s *script) finish(body ...ir.Stmt) {
	span := ir.Span{First: ir.NewVar("first", ir.Index, ir.Local), Last: ir.NewVar("last", ir.Index, ir.Local)}
	s.own.source = &ir.Kernel{Name: s.name, Spans: []ir.Span{span}, Buffers: []ir.KernelBuffer{{Func: s.values}, {Func: s.tape}}, Body: ir.Seq(body...)}
	lower.Standalone(s.own.source)
}

// record appends one to the tape, and leaves the fields that are nil unwritten. It has
// no branch, so that what one record has computed is still at hand for the next.
func (s *script) record(kind int, fields ...*ir.Expr) ir.Stmt {
	n := recordHeader + len(fields)
	s.longest = max(s.longest, n)
	used := load(s.tape, tapeUsed)
	end := used.AddK(int64(n))
	return let(end.Le(load(s.tape, tapeCapacity)).Select(used, word(tapeHeader)), func(at *ir.Expr) ir.Stmt {
		stores := ir.Block{store(s.tape, tapeUsed, end)}
		for i, field := range slices.Concat([]*ir.Expr{word(kind), word(n)}, fields) {
			if field != nil {
				stores = append(stores, &ir.Store{Func: s.tape, Index: at.AddK(int64(i)), Value: field})
			}
		}
		return stores
	})
}

// check fails the call with one of Halide's codes unless cond holds. The script goes on, as its arithmetic cannot trap.
func (s *script) check(cond *ir.Expr, code int, format string, values ...*ir.Expr) ir.Stmt {
	if cond = s.expr(cond); cond.IsInt(1) {
		return nil
	}
	s.formats = append(s.formats, format)
	failure := s.record(failureRecord, append([]*ir.Expr{word(code), word(len(s.formats) - 1)}, s.words(values...)...)...)
	return &ir.If{Cond: cond, Then: ir.Block{}, Else: ir.Seq(failure, store(s.tape, tapeFailed, word(1)))}
}

func (s *script) checkParams() (checks ir.Stmt) {
	for _, a := range s.arguments {
		if v := a.param; v != nil && v.Min != nil {
			format := literal(a.name) + ": " + verb(v.Type) + " is outside its range, " + v.Min.String() + " to " + v.Max.String()
			checks = ir.Seq(checks, s.check(v.Min.Le(v.Expr()), paramTooSmall, format, v.Expr()), s.check(v.Expr().Le(v.Max), paramTooLarge, format, v.Expr()))
		}
	}
	return checks
}

// literal keeps a user's text from being read as part of a format, or as its end.
var literal = strings.NewReplacer("%", "%%", "\x00", `\0`).Replace

// verb is what stands for a value of a type in one of the runtime's formats.
func verb(t ir.Type) string {
	letter := "u"
	switch {
	case t.IsBool():
		letter = "t"
	case t == ir.Float16:
		letter = "h"
	case t == ir.BFloat16:
		letter = "b"
	case t.IsFloat():
		letter = "f"
	case t.IsSigned():
		letter = "d"
	}
	if t.Bits == 64 {
		letter = strings.ToUpper(letter)
	}
	return "%" + letter
}
