package ir

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
)

// A Digest sums up definitions, alike in every process that builds them in the same way.
// The lines that made them, the names of Vars and the values in tables play no part.
type Digest struct {
	hash   hash.Hash
	exprs  map[*Expr]int
	vars   map[*Var]int
	funcs  map[*Func]int
	stages map[*Stage]int
}

// NewDigest starts one with a graph.
func NewDigest(g *Graph) *Digest {
	d := &Digest{sha256.New(), map[*Expr]int{nil: 0}, map[*Var]int{}, map[*Func]int{nil: 0}, map[*Stage]int{}}
	for _, u := range g.Units {
		for _, s := range u.Stages {
			d.definition(s)
		}
	}
	for _, f := range g.Outputs {
		d.Func(f)
	}
	return d
}

// Sum gives the digest of what has been added so far.
func (d *Digest) Sum() string { return hex.EncodeToString(d.hash.Sum(nil)[:16]) }

// Add adds a word and some numbers.
func (d *Digest) Add(word string, numbers ...int) { fmt.Fprintf(d.hash, "%q%d", word, numbers) }

// ordinal tells things apart by the order in which they first appear.
func ordinal[K comparable](seen map[K]int, key K) (n int, isNew bool) {
	n, old := seen[key]
	if !old {
		n = len(seen)
		seen[key] = n
	}
	return n, !old
}

// Vars adds which variables these are.
func (d *Digest) Vars(vars ...*Var) {
	for _, v := range vars {
		n, _ := ordinal(d.vars, v)
		d.Add("var", n)
	}
}

// Stage adds which stage, as the user wrote it, s is. It may be nil.
func (d *Digest) Stage(s *Stage) {
	n, _ := ordinal(d.stages, s)
	d.Add("stage", n)
}

// Func adds which Func f is. It may be nil.
func (d *Digest) Func(f *Func) {
	n, isNew := ordinal(d.funcs, f)
	if d.Add("func", n); isNew {
		d.Add(fmt.Sprintln(f.Name, f.Type, f.Texture), f.Rank(), len(f.Table))
	}
}

// Exprs adds formulas, any of which may be nil.
func (d *Digest) Exprs(list ...*Expr) {
	for _, e := range list {
		n, isNew := ordinal(d.exprs, e)
		if d.Add("expr", n); !isNew {
			continue
		}
		d.Add(fmt.Sprintln(e.Op, e.Type, e.Bits), len(e.Args))
		d.Vars(e.Var)
		d.Func(e.Func)
		d.Exprs(e.Args...)
	}
}

func (d *Digest) definition(s *Stage) {
	d.Add(fmt.Sprintln(s.Name, s.Update, s.Undefined))
	d.Stage(s.Source)
	d.Vars(s.Vars...)
	for _, r := range s.Ranges {
		d.Add(fmt.Sprint(r.Reversed))
		d.Vars(r.Var)
		d.Exprs(r.Min, r.Extent)
	}
	for _, w := range s.Writes {
		d.Func(w.Func)
	}
	d.Exprs(s.Exprs()...)
}
