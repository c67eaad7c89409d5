package ir

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// String prints e. A large operand that is used twice is printed once and named,
// so the text grows with the DAG and not with the tree.
func (e *Expr) String() string {
	var p printer
	text := p.exprs(e)[0]
	if len(p.lets) == 0 {
		return text
	}
	return "(let " + strings.Join(p.lets, "; ") + " in " + text + ")"
}

func (i Interval) String() string {
	end := func(e *Expr) string {
		if e == nil {
			return "?"
		}
		return e.String()
	}
	return "[" + end(i.Min) + ", " + end(i.Max) + "]"
}

// Print gives the text of a statement and of the kernels that it launches.
func Print(s Stmt) string {
	var p printer
	p.stmt(s)
	return p.out.String()
}

type printer struct {
	out    strings.Builder
	indent int
	lets   []string
}

// longOperand is the length of text past which a repeated operand is named.
const longOperand = 40

func (p *printer) exprs(roots ...*Expr) []string {
	uses := map[*Expr]int{}
	Walk(func(e *Expr) {
		for _, a := range e.Args {
			uses[a]++
		}
	}, roots...)
	text := map[*Expr]string{}
	of := func(list []*Expr) []string {
		out := make([]string, len(list))
		for i, e := range list {
			out[i] = text[e]
		}
		return out
	}
	Walk(func(e *Expr) {
		if text[e] = nodeText(e, of(e.Args)); uses[e] > 1 && len(text[e]) > longOperand {
			name := fmt.Sprint("t", len(p.lets))
			p.lets = append(p.lets, name+" = "+text[e])
			text[e] = name
		}
	}, roots...)
	return of(roots)
}

func nodeText(e *Expr, args []string) string {
	list, name := strings.Join(args, ", "), e.Op.String()
	switch e.Op {
	case OpConst:
		return e.Type.Format(e.Bits)
	case OpVar, OpMistake:
		if i := slices.Index(e.Var.Array, e.Var); i >= 0 {
			return fmt.Sprintf("%s[%d]", e.Var.Name, i)
		}
		return e.Var.Name
	case OpCast:
		name = e.Type.String()
	case OpReinterpret:
		name = "bits_as_" + e.Type.String()
	case OpCall:
		name = e.Func.Name
	case OpLoad:
		if e.Type != e.Func.Type.WithLanes(int(e.Args[0].Type.Lanes)) {
			return fmt.Sprintf("%s.%v[%s]", e.Func.Name, e.Type, list)
		}
		return e.Func.Name + "[" + list + "]"
	case OpReduce:
		name += Op(e.Bits).String()
	case OpRamp, OpBroadcast:
		name += strconv.Itoa(int(e.Type.Lanes))
	}
	if len(args) == 2 && e.Op.IsLanewise() && !strings.ContainsFunc(name, unicode.IsLetter) {
		return "(" + args[0] + " " + name + " " + args[1] + ")"
	}
	return name + "(" + list + ")"
}

// Format prints a value of type t as Go would.
func (t Type) Format(bits uint64) string {
	switch {
	case t.IsBool():
		return strconv.FormatBool(bits != 0)
	case t.IsFloat():
		return strconv.FormatFloat(t.FloatOf(bits), 'g', -1, max(int(t.Bits), 32))
	case t.IsSigned():
		return strconv.FormatInt(int64(bits), 10)
	}
	return strconv.FormatUint(bits, 10)
}

func (p *printer) line(format string, args ...any) {
	fmt.Fprintf(&p.out, strings.Repeat("  ", p.indent)+format+"\n", args...)
}

func (p *printer) nested(s Stmt) {
	p.indent++
	p.stmt(s)
	p.indent--
}

// scope does not indent for the heap, as a long pipeline would be pushed off the page.
func (p *printer) scope(m Memory, body Stmt) {
	if m == Heap {
		p.stmt(body)
	} else {
		p.nested(body)
	}
}

func (p *printer) stmt(s Stmt) {
	p.lets = nil
	e := p.exprs(OwnExprs(s)...)
	for _, let := range p.lets {
		p.line("%s", let)
	}
	switch s := s.(type) {
	case Block:
		for _, c := range s {
			p.stmt(c)
		}
	case *Let:
		p.line("let %s = %s", s.Var.Name, e[0])
		p.stmt(s.Body)
	case *For:
		p.line("%v %s in [%s, %s]:", s.Kind, s.Var.Name, e[0], e[1])
		p.nested(s.Body)
	case *If:
		p.line("if %s:", e[0])
		if p.nested(s.Then); s.Else != nil {
			p.line("else:")
			p.nested(s.Else)
		}
	case *Provide:
		p.line("%s(%s) %s %s", s.Func.Name, strings.Join(e[:len(s.Args)], ", "), assignment(s.Atomic), e[len(s.Args)])
	case *Store:
		p.line("%s[%s] %s %s", s.Func.Name, e[0], assignment(s.Atomic), strings.Join(e[1:], " where "))
	case *Realize:
		p.line("realize %s%v in %v:", s.Func.Name, s.Box, s.Memory)
		p.scope(s.Memory, s.Body)
	case *Allocate:
		p.line("allocate %s[%s] of %v in %v:", s.Func.Name, e[0], s.Func.Type, s.Memory)
		p.scope(s.Memory, s.Body)
	case *Assert:
		p.line("assert %s", e[0])
	case *Exchange:
		p.line("exchange %s = %s[%s] %s %s", s.Old.Name, s.Func.Name, e[0], assignment(s.Op), e[1])
		p.stmt(s.Body)
	case *Combine:
		p.line("let %s = subgroup%v(%s) by %s:", s.Var.Name, s.Op, e[1], e[0])
		p.nested(s.Body)
	case *Append:
		p.line("append %s to %s where %s", strings.Join(e[1:], ", "), s.Func.Name, e[0])
	case *Prefetch:
		p.line("prefetch %s", e[0])
	case *Produce:
		p.line("produce %s%s%s:", s.Funcs[0].Name, map[bool]string{true: " in a fork"}[s.Fork], map[bool]string{true: " once"}[s.Memoize])
		p.nested(s.Body)
	case *Evaluate:
		p.line("evaluate %s", s.Routine.Name)
	case Barrier:
		p.line("barrier")
	case *Launch:
		p.launch(s)
	}
}

func assignment(atomic Op) string {
	if atomic == Plain {
		return "="
	}
	return atomic.String() + "="
}

func (p *printer) launch(l *Launch) {
	k := l.Kernel
	if k.Device {
		p.line("dispatch %s over %v, %d threads:", k.Name, l.Blocks, k.Threads)
	} else {
		p.line("call %s over %v:", k.Name, l.Spans)
	}
	for i, v := range k.Scalars {
		p.line("  with %s = %v", v.Name, l.Scalars[i])
	}
	p.nested(k.Body)
}
