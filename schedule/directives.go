package schedule

import (
	"errors"
	"slices"

	"github.com/lux/lux/ir"
)

type verb uint8

// The verbs, in the order of their phases.
const (
	separate verb = iota
	inBlocks
	tabulate
	narrow
	narrowStorage

	rfactor
	parallelScan
	bound

	atomic

	split
	splitEvenly
	fuse
	reorder
	rename
	tail
	mark
	sink
	singleThread

	inline
	computeRoot
	computeAt
	storeRoot
	storeAt

	computeWith
	prefetch
	async
	memoize
	storeIn
	reorderStorage
	alignStorage
	foldStorage
	// rewritten stands for a directive that has been applied to the graph.
	rewritten
)

// Directives take effect phase by phase, wherever they are written: Atomic decides
// which loops are legal, and a place may name a loop that a later line makes.
type phase uint8

const (
	algebraPhase phase = iota
	graphPhase
	atomicPhase
	loopPhase
	placePhase
	detailPhase
)

func (v verb) phase() phase {
	switch {
	case v < rfactor:
		return algebraPhase
	case v < atomic:
		return graphPhase
	case v == atomic:
		return atomicPhase
	case v < inline:
		return loopPhase
	case v < computeWith:
		return placePhase
	}
	return detailPhase
}

// family gives one verb for all those that settle the same thing about a Func, or else v.
func (v verb) family() verb {
	switch v {
	case inline, computeRoot:
		return computeAt
	case storeRoot:
		return storeAt
	}
	return v
}

type directive struct {
	verb verb
	// name is the method that the user called.
	name string
	pos  ir.Pos
	vars []*ir.Var
	// number is a factor, a distance or the value of an enumeration.
	number   int
	kind     ir.LoopKind
	consumer *ir.Stage
	source   *ir.Func
	exprs    []*ir.Expr
	partial  Partial
	parts    *Parts
	// inherited marks one that a Case started with.
	inherited bool
}

func (st *Stage) add(name string, d directive, vars ...Var) *Stage {
	if st == nil {
		return nil
	}
	d.name, d.pos, d.vars = name, ir.Caller(), varsOf(vars)
	if family := d.verb.family(); family == computeAt || family == storeAt || family == storeIn {
		st.directives = slices.DeleteFunc(st.directives, func(old directive) bool { return old.inherited && old.verb.family() == family })
	}
	st.directives = append(st.directives, d)
	return st
}

func varsOf(vars []Var) (list []*ir.Var) {
	for _, v := range vars {
		var named *ir.Var
		if v != nil {
			named = v.IRVar()
		}
		list = append(list, named)
	}
	return list
}

func funcOf(src Source) *ir.Func {
	if src == nil {
		return nil
	}
	return src.IRFunc()
}

func exprOf(e Expr) *ir.Expr {
	if e == nil {
		return nil
	}
	return e.IRExpr()
}

var errUnsetVar = errors.New("a Var is not set; make it with lux.NewVar")

// blame puts an error in terms of the directive of def's that caused it.
func (d directive) blame(def *ir.Stage, err error) error {
	return ir.Errorf(d.pos, "%s of %s: %v", d.name, def.Name, err)
}

// A Loop names a loop by a variable of package ir, for code that schedules a graph.
type Loop struct{ Var *ir.Var }

// NewLoop makes a fresh name for a loop.
func NewLoop(name string) Loop { return Loop{ir.NewVar(name, ir.Index, ir.Pure)} }

// IRVar implements Var.
func (l Loop) IRVar() *ir.Var { return l.Var }

// A GraphStage is a stage of a graph as a Definition.
type GraphStage struct{ Stage *ir.Stage }

// IRStage implements Definition.
func (s GraphStage) IRStage() *ir.Stage {
	if s.Stage == nil {
		return nil
	}
	return s.Stage.Source
}

// placeholder stands, as a Source, for a stage that a directive will add to the graph.
func placeholder(name string) *ir.Stage {
	s := &ir.Stage{Name: name, Pos: ir.Caller()}
	s.Source = s
	return s
}
