// Package schedule says how to loop over an algorithm. A schedule changes speed,
// never results (float rounding aside) or which buffers are legal.
//
// Directives chain, and only record what was asked. Compile checks them and
// reports each mistake with the line that made it.
package schedule

import (
	"slices"

	"github.com/lux/lux/ir"
)

// A Var is a lux.Var or a lux.RVar, used here to name a loop.
type Var interface{ IRVar() *ir.Var }

// A Definition is a lux.Func, which stands for its first definition, or an update.
type Definition interface{ IRStage() *ir.Stage }

// Machine describes what a schedule will run on.
type Machine struct {
	// GPU says that GPU loops run on a Vulkan device.
	GPU bool
	// Software says that this device is a processor's emulation of one.
	Software bool
	// VectorBytes is the width of the widest efficient access: a processor's
	// vector register, or 16 on a GPU.
	VectorBytes int
}

// A Schedule is a list of directives for each definition that it mentions.
type Schedule struct{ stages []*Stage }

// New makes an empty schedule.
func New() *Schedule { return &Schedule{} }

// A Stage collects the directives for one definition.
type Stage struct {
	def        *ir.Stage
	pos        ir.Pos
	directives []directive
}

type verb uint8

const (
	atomic verb = iota
	split
	fuse
	reorder
	mark
	sink
	singleThread
	inline
	computeRoot
	computeAt
	storeRoot
	storeAt
)

func (v verb) places() bool { return v >= inline }

// phase orders directives: Atomic decides which loops are legal, wherever it is
// written, and a place may name a loop that a later line makes.
func (v verb) phase() int {
	if v.places() {
		return 2
	}
	return int(min(v, 1))
}

type directive struct {
	verb verb
	// name is the method that the user called.
	name     string
	pos      ir.Pos
	vars     []*ir.Var
	factor   int
	kind     ir.LoopKind
	consumer *ir.Stage
}

// Func gives the directives for f's first definition, and for where f is computed.
//
// A Func that a schedule does not mention is inlined, unless it has updates. One
// that is given loops but no place is computed at the root.
func (s *Schedule) Func(f Definition) *Stage {
	def := stageOf(f)
	if st := s.find(def); st != nil {
		return st
	}
	st := &Stage{def: def, pos: ir.Caller()}
	s.stages = append(s.stages, st)
	return st
}

// Update gives the directives for the loops of an update.
func (s *Schedule) Update(u Definition) *Stage { return s.Func(u) }

func stageOf(d Definition) *ir.Stage {
	if d == nil {
		return nil
	}
	return d.IRStage()
}

func (s *Schedule) find(def *ir.Stage) *Stage {
	if i := slices.IndexFunc(s.stages, func(st *Stage) bool { return st.def == def }); i >= 0 {
		return s.stages[i]
	}
	return nil
}

// Clone copies s. The copy of nil is empty.
func (s *Schedule) Clone() *Schedule {
	c := New()
	if s != nil {
		for _, st := range s.stages {
			c.stages = append(c.stages, &Stage{st.def, st.pos, slices.Clone(st.directives)})
		}
	}
	return c
}

// Empty reports whether s mentions nothing.
func (s *Schedule) Empty() bool { return len(s.stages) == 0 }

func (s *Schedule) has(def *ir.Stage, match func(verb) bool) bool {
	st := s.find(def)
	return st != nil && slices.ContainsFunc(st.directives, func(d directive) bool { return match(d.verb) })
}

// HasLoops reports whether s says anything about def's loops.
func (s *Schedule) HasLoops(def *ir.Stage) bool {
	return s.has(def, func(v verb) bool { return v.phase() == 1 })
}

// Mentions reports whether s has any directive for one of u's stages.
func (s *Schedule) Mentions(u *ir.Unit) bool {
	return slices.ContainsFunc(u.Stages, func(st *ir.Stage) bool { return s.has(st.Source, func(verb) bool { return true }) })
}

// Nested reports whether s computes u inside another stage's loop.
func (s *Schedule) Nested(u *ir.Unit) bool {
	return slices.ContainsFunc(u.Stages, func(st *ir.Stage) bool {
		return s.has(st.Source, func(v verb) bool { return v == computeAt })
	})
}

// Hosts reports whether s computes some Func at one of def's loops.
func (s *Schedule) Hosts(def *ir.Stage) bool {
	return slices.ContainsFunc(s.stages, func(st *Stage) bool {
		return slices.ContainsFunc(st.directives, func(d directive) bool { return d.consumer == def })
	})
}

// Inlines reports whether u is computed anew wherever it is read.
func (s *Schedule) Inlines(g *ir.Graph, u *ir.Unit) bool {
	if s.Mentions(u) {
		return s.has(u.Stages[0].Source, func(v verb) bool { return v == inline })
	}
	return canInline(g, u)
}

func canInline(g *ir.Graph, u *ir.Unit) bool {
	return !g.HasOutput(u) && (u.IsPure() || u.Funcs[0].Reduction)
}
