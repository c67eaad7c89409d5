package ir

import (
	"slices"
	"sync"
)

// Values lets a back end emit each expression once. It remembers what a node
// was emitted as, for as long as that value dominates and no store can have
// changed what it loaded.
type Values[V any] struct {
	known map[*Expr]value[V]
	log   []*Expr // the nodes in known, in the order they were added
	// Each written Func has one of 64 bits; sharing one only costs a reload.
	bits    map[*Func]uint
	reads   map[*Expr]uint64
	uses    func() map[*Expr]int
	clock   int
	written [64]int // when each bit's Funcs last changed
}

type value[V any] struct {
	v    V
	time int
}

// NewValues prepares to emit body.
func NewValues[V any](body Stmt) *Values[V] {
	c := &Values[V]{known: map[*Expr]value[V]{}, bits: map[*Func]uint{}, reads: map[*Expr]uint64{}}
	for _, f := range Written(body) {
		if _, ok := c.bits[f]; !ok {
			c.bits[f] = uint(len(c.bits) % 64)
		}
	}
	c.uses = sync.OnceValue(func() map[*Expr]int { return useCounts(Exprs(body)) })
	return c
}

func useCounts(roots []*Expr) map[*Expr]int {
	uses := map[*Expr]int{}
	for _, e := range roots {
		uses[e]++
	}
	Walk(func(e *Expr) {
		for _, a := range e.Args {
			uses[a]++
		}
	}, roots...)
	return uses
}

// Shared lists what one side of some OpIfs has in common with the rest of the body.
// Emitting those before the branch keeps the code as small as the DAG.
func (c *Values[V]) Shared(sides ...*Expr) (list []*Expr) {
	uses, seen := c.uses(), map[*Expr]int{}
	var release func(*Expr)
	release = func(e *Expr) {
		if seen[e]++; seen[e] == 1 {
			list = append(list, e)
		}
		if seen[e] == uses[e] {
			for _, a := range e.Args {
				release(a)
			}
		}
	}
	for _, side := range sides {
		release(side)
	}
	return slices.DeleteFunc(list, func(e *Expr) bool { return seen[e] == uses[e] })
}

// Get returns e's value, calling emit if it is not at hand.
func (c *Values[V]) Get(e *Expr, emit func(*Expr) V) V {
	if old, ok := c.known[e]; ok && c.fresh(c.readSet(e), old.time) {
		return old.v
	}
	v := emit(e)
	c.Set(e, v)
	return v
}

// Set records e's value.
func (c *Values[V]) Set(e *Expr, v V) {
	c.known[e] = value[V]{v, c.clock}
	c.log = append(c.log, e)
}

// Scope runs emit, then forgets the values that it added.
func (c *Values[V]) Scope(emit func()) {
	mark := len(c.log)
	emit()
	for _, e := range c.log[mark:] {
		delete(c.known, e)
	}
	c.log = c.log[:mark]
}

// Clobber forgets what was loaded from the Funcs that s stores to. Call it after
// a store, and before a loop's body.
func (c *Values[V]) Clobber(s Stmt) {
	c.clock++
	for _, f := range Written(s) {
		c.written[c.bits[f]] = c.clock
	}
}

func (c *Values[V]) fresh(reads uint64, since int) bool {
	for bit := 0; reads != 0; bit, reads = bit+1, reads>>1 {
		if reads&1 != 0 && c.written[bit] > since {
			return false
		}
	}
	return true
}

func (c *Values[V]) readSet(e *Expr) uint64 {
	set, ok := c.reads[e]
	if !ok {
		if bit, written := c.bits[e.Func]; written {
			set = 1 << bit
		}
		for _, a := range e.Args {
			set |= c.readSet(a)
		}
		c.reads[e] = set
	}
	return set
}
