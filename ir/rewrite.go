package ir

// A Rewriter applies a rule to each distinct node of an expression once.
type Rewriter struct {
	rule  func(*Rewriter, *Expr) *Expr
	done  map[*Expr]*Expr
	loops map[*Var]*Var
}

// NewRewriter makes a Rewriter whose rule decides itself when to descend, by
// calling Expr or Operands.
func NewRewriter(rule func(r *Rewriter, e *Expr) *Expr) *Rewriter {
	return &Rewriter{rule: rule, done: map[*Expr]*Expr{}}
}

// BottomUp makes a Rewriter that gives rule each node with its operands rewritten.
func BottomUp(rule func(*Expr) *Expr) *Rewriter {
	return NewRewriter(func(r *Rewriter, e *Expr) *Expr { return rule(r.Operands(e)) })
}

// Substitution makes a Rewriter that changes only what it is told to Replace.
func Substitution() *Rewriter { return NewRewriter((*Rewriter).Operands) }

// Substitute makes a Rewriter that puts value in the place of v.
func Substitute(v *Var, value *Expr) *Rewriter { return Substitution().Replace(v.Expr(), value) }

// Replace fixes what the node from becomes.
func (r *Rewriter) Replace(from, to *Expr) *Rewriter {
	r.done[from] = to
	return r
}

// Expr rewrites e.
func (r *Rewriter) Expr(e *Expr) *Expr {
	out, ok := r.done[e]
	if !ok {
		out = r.rule(r, e)
		r.done[e] = out
	}
	return out
}

// Operands is e with its operands rewritten.
func (r *Rewriter) Operands(e *Expr) *Expr { return e.With(MapExprs(e.Args, r.Expr)...) }

// Stmt rewrites every expression in s.
func (r *Rewriter) Stmt(s Stmt) Stmt { return MapChildren(r.Own(s), r.Stmt) }

// Own rewrites the expressions of s itself. A loop whose bounds change gets a new
// variable, which r puts in the old one's place from then on.
func (r *Rewriter) Own(s Stmt) Stmt {
	loop, ok := s.(*For)
	if !ok {
		return MapOwnExprs(s, r.Expr)
	}
	v, ok := r.loops[loop.Var]
	if !ok {
		v = loop.Var
		if span := v.Span().Map(r.Expr); span != v.Span() {
			v = NewLoopVar(v.Name, span)
			r.Replace(loop.Var.Expr(), r.Expr(v.Expr()))
		}
		if r.loops == nil {
			r.loops = map[*Var]*Var{}
		}
		r.loops[loop.Var] = v
	}
	return loop.Over(v, loop.Body)
}

// MapExprs applies f to each of list. It returns list itself if nothing changes.
func MapExprs(list []*Expr, f func(*Expr) *Expr) []*Expr {
	out := list
	for i, e := range list {
		if n := f(e); n != e {
			if &out[0] == &list[0] {
				out = append([]*Expr(nil), list...)
			}
			out[i] = n
		}
	}
	return out
}

// Transform applies f to every statement in s, innermost first.
func Transform(s Stmt, f func(Stmt) Stmt) Stmt {
	return f(MapChildren(s, func(c Stmt) Stmt { return Transform(c, f) }))
}

// MapChildren is s with f applied to the statements directly inside it. A
// launch has none: its kernel is a program of its own.
func MapChildren(s Stmt, f func(Stmt) Stmt) Stmt {
	switch s := s.(type) {
	case Block:
		out := make([]Stmt, len(s))
		for i, c := range s {
			out[i] = f(c)
		}
		return Seq(out...)
	case *Let:
		return &Let{s.Var, s.Value, f(s.Body)}
	case *For:
		return s.Over(s.Var, f(s.Body))
	case *If:
		n := &If{Cond: s.Cond, Then: f(s.Then)}
		if s.Else != nil {
			n.Else = f(s.Else)
		}
		return n
	case *Realize:
		n := *s
		n.Body = f(s.Body)
		return &n
	case *Allocate:
		n := *s
		n.Body = f(s.Body)
		return &n
	case *Exchange:
		return &Exchange{s.Func, s.Index, s.Old, s.Op, s.Value, f(s.Body)}
	case *Combine:
		return &Combine{s.Var, s.Op, s.Key, s.Value, f(s.Body)}
	case *Produce:
		n := *s
		n.Body = f(s.Body)
		return &n
	}
	return s
}

// MapOwnExprs is s with f applied to its own expressions. A loop's bounds belong
// to its variable; see Rewriter.Own.
func MapOwnExprs(s Stmt, f func(*Expr) *Expr) Stmt {
	optional := func(e *Expr) *Expr {
		if e == nil {
			return nil
		}
		return f(e)
	}
	switch s := s.(type) {
	case *Let:
		return &Let{s.Var, f(s.Value), s.Body}
	case *If:
		return &If{f(s.Cond), s.Then, s.Else}
	case *Provide:
		return &Provide{Write{s.Func, MapExprs(s.Args, f), f(s.Value)}, s.Atomic}
	case *Store:
		return &Store{s.Func, f(s.Index), f(s.Value), optional(s.Pred), s.Atomic}
	case *Exchange:
		return &Exchange{s.Func, f(s.Index), s.Old, s.Op, f(s.Value), s.Body}
	case *Combine:
		return &Combine{s.Var, s.Op, f(s.Key), f(s.Value), s.Body}
	case *Append:
		return &Append{s.Func, s.Start, s.Capacity, f(s.Cond), MapExprs(s.Words, f)}
	case *Prefetch:
		return &Prefetch{f(s.Cell)}
	case *Evaluate:
		return s.mapped(f)
	case *Realize:
		return &Realize{s.Func, s.Box.Map(f), MapExprs(s.Extents, f), s.Folded, s.Order, s.Align, s.Memory, s.Body}
	case *Allocate:
		return &Allocate{s.Func, f(s.Size), s.Memory, optional(s.Offset), s.Body}
	case *Assert:
		return &Assert{f(s.Cond), s.About, s.Format, MapExprs(s.Args, f), s.Fault}
	case *Launch:
		n := &Launch{s.Kernel, nil, s.Disjoint, s.Spans.Map(f), MapExprs(s.Scalars, f), optional(s.Scratch), optional(s.Trips), optional(s.Work)}
		for _, box := range s.Blocks {
			n.Blocks = append(n.Blocks, box.Map(f))
		}
		return n
	}
	return s
}
