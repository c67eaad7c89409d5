package simplify

import (
	"go/ast"
	"go/parser"
	"strconv"
	"strings"
	"sync"

	"github.com/lux/lux/ir"
)

// A pattern is one side of a rule: an operation, a wildcard or a literal.
type pattern struct {
	op   ir.Op
	args []*pattern
	name string // of a wildcard; "true", "false" or digits for a literal
}

type rule struct {
	text          string
	covers        func(ir.Type) bool
	before, after *pattern
}

// rulesByOp files each rule under the operation that it matches.
var rulesByOp = sync.OnceValue(func() map[ir.Op][]rule {
	byOp := map[ir.Op][]rule{}
	for _, group := range ruleGroups {
		for _, text := range group.rules {
			before, after, _ := strings.Cut(text, "=>")
			r := rule{text, group.covers, parsePattern(before), parsePattern(after)}
			byOp[r.before.op] = append(byOp[r.before.op], r)
		}
	}
	return byOp
})

func parsePattern(text string) *pattern {
	tree, err := parser.ParseExpr(text)
	if err != nil {
		panic(err)
	}
	return patternOf(tree)
}

func patternOf(tree ast.Expr) *pattern {
	operation := func(name string, args ...ast.Expr) *pattern {
		// Go reserves the word select.
		op, ok := ir.OpNamed(strings.Replace(name, "choose", "select", 1))
		if !ok {
			panic("simplify: a rule names the unknown operation " + name)
		}
		p := &pattern{op: op}
		for _, a := range args {
			p.args = append(p.args, patternOf(a))
		}
		return p
	}
	switch n := tree.(type) {
	case *ast.ParenExpr:
		return patternOf(n.X)
	case *ast.BinaryExpr:
		return operation(n.Op.String(), n.X, n.Y)
	case *ast.CallExpr:
		return operation(patternOf(n.Fun).name, n.Args...)
	case *ast.BasicLit:
		return &pattern{op: ir.OpConst, name: n.Value}
	case *ast.Ident:
		if len(n.Name) == 1 {
			return &pattern{op: ir.OpVar, name: n.Name}
		}
		return &pattern{op: ir.OpConst, name: n.Name}
	}
	panic("simplify: a rule uses syntax that patterns lack")
}

// bindings holds what each wildcard matched, by its letter.
type bindings [26]*ir.Expr

func (p *pattern) literal(t ir.Type) *ir.Expr {
	if v, err := strconv.ParseInt(p.name, 10, 64); err == nil {
		return ir.Int(t, v)
	}
	if p.name == "true" {
		return ir.True
	}
	return ir.False
}

func (p *pattern) match(e *ir.Expr, b *bindings) bool {
	switch {
	case p.op == ir.OpVar:
		slot := &b[p.name[0]-'a']
		if *slot == nil && (e.Op == ir.OpConst || p.name > "d") {
			*slot = e
		}
		return *slot == e
	case p.op != e.Op:
		return false
	case p.op == ir.OpConst:
		return p.literal(e.Type).Bits == e.Bits
	}
	for i, a := range p.args {
		if !a.match(e.Args[i], b) {
			return false
		}
	}
	return true
}

func (p *pattern) instantiate(b *bindings, t ir.Type) *ir.Expr {
	switch p.op {
	case ir.OpVar:
		return b[p.name[0]-'a']
	case ir.OpConst:
		return p.literal(t)
	}
	args := make([]*ir.Expr, len(p.args))
	for i, a := range p.args {
		args[i] = a.instantiate(b, t)
	}
	return ir.New(p.op, args...)
}

// byRules applies the first rule that matches.
func byRules(_ *Simplifier, e *ir.Expr) *ir.Expr {
	for _, r := range rulesByOp()[e.Op] {
		var b bindings
		if !r.before.match(e, &b) {
			continue
		}
		t := e.Type
		if x := b['x'-'a']; x != nil {
			t = x.Type
		}
		if r.covers(t) {
			return r.after.instantiate(&b, t)
		}
	}
	return nil
}
