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

// A Source is a Func, an input or a table.
type Source interface{ IRFunc() *ir.Func }

// An Expr is a lux.Expr of constants, parameters and the shapes of buffers.
type Expr interface{ IRExpr() *ir.Expr }

// Machine describes what a schedule will run on.
type Machine struct {
	// GPU says that GPU loops run on a Vulkan device.
	GPU bool
	// Software says that this device is a processor's emulation of one.
	Software bool
	// Integrated says that it shares the processor's memory.
	Integrated bool
	// Cores is how many of the processor's may be used, or 0 if only a run will know.
	Cores int
	// VectorBytes is the width of the widest efficient access: a processor's
	// vector register, or 16 on a GPU.
	VectorBytes int
	// PermuteBytes is the narrowest lane that a processor picks from its registers by run-time
	// indices, or 0 if there is none. The widest has 4.
	PermuteBytes int
}

// LongestLookup is the length of the longest table of type t from which permutes pick so many lanes sooner than a gather does.
func (m Machine) LongestLookup(t ir.Type, lanes int) int64 {
	if m.PermuteBytes == 0 || t.Bytes() < m.PermuteBytes || t.Bytes() > 4 {
		return 0
	}
	// The widest processors pick from two registers at once.
	registers := min(lanes, 16) * m.VectorBytes / 64
	return int64(registers * m.VectorBytes / t.Bytes())
}

// A Schedule is a list of directives for each definition that it mentions.
type Schedule struct {
	stages []*Stage
	byDef  map[*ir.Stage]*Stage
	copies []*Copy
	cases  []Case
}

// New makes an empty schedule.
func New() *Schedule { return &Schedule{} }

// A Stage collects the directives for one definition.
type Stage struct {
	def        *ir.Stage
	pos        ir.Pos
	directives []directive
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
	return s.add(&Stage{def: def, pos: ir.Caller()})
}

func (s *Schedule) add(st *Stage) *Stage {
	if s == nil {
		return st
	}
	if s.byDef == nil {
		s.byDef = map[*ir.Stage]*Stage{}
	}
	s.stages, s.byDef[st.def] = append(s.stages, st), st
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
	if s == nil {
		return nil
	}
	return s.byDef[def]
}

// Clone copies s. The copy of nil is empty.
func (s *Schedule) Clone() *Schedule {
	c := New()
	if s == nil {
		return c
	}
	for _, st := range s.stages {
		c.add(&Stage{st.def, st.pos, slices.Clone(st.directives)})
	}
	for _, copied := range s.copies {
		c.copies = append(c.copies, copied.clone())
	}
	for _, alternative := range s.cases {
		alternative.Schedule = alternative.Schedule.Clone()
		c.cases = append(c.cases, alternative)
	}
	return c
}

// Empty reports whether s mentions nothing.
func (s *Schedule) Empty() bool { return s == nil || len(s.stages) == 0 }

func (s *Schedule) has(def *ir.Stage, match func(verb) bool) bool {
	st := s.find(def)
	return st != nil && slices.ContainsFunc(st.directives, func(d directive) bool { return match(d.verb) })
}

// HasLoops reports whether s says anything about def's loops.
func (s *Schedule) HasLoops(def *ir.Stage) bool {
	return s.has(def, func(v verb) bool { return v.phase() == loopPhase || v == computeWith })
}

// Directs reports whether s has any directive for def.
func (s *Schedule) Directs(def *ir.Stage) bool { return s.has(def, func(verb) bool { return true }) }

// IsAtomic reports whether s makes def Atomic.
func (s *Schedule) IsAtomic(def *ir.Stage) bool {
	return s.has(def, func(v verb) bool { return v == atomic })
}

// Mentions reports whether s has any directive for one of u's stages.
func (s *Schedule) Mentions(u *ir.Unit) bool {
	return slices.ContainsFunc(u.Stages, func(st *ir.Stage) bool { return s.Directs(st.Source) })
}

// Nested reports whether s computes u inside another stage's loop.
func (s *Schedule) Nested(u *ir.Unit) bool {
	return slices.ContainsFunc(u.Stages, func(st *ir.Stage) bool {
		return s.has(st.Source, func(v verb) bool { return v == computeAt })
	})
}

// Hosts reports whether s computes or prefetches some Func at one of def's loops.
func (s *Schedule) Hosts(def *ir.Stage) bool {
	return s.has(def, func(v verb) bool { return v == prefetch }) || slices.ContainsFunc(s.stages, func(st *Stage) bool {
		return slices.ContainsFunc(st.directives, func(d directive) bool { return d.consumer == def })
	})
}

// Inlines reports whether u is computed anew wherever it is read.
func (s *Schedule) Inlines(g *ir.Graph, u *ir.Unit) bool {
	if s.Mentions(u) {
		return slices.ContainsFunc(u.Stages, func(st *ir.Stage) bool {
			return s.has(st.Source, func(v verb) bool { return v == inline })
		})
	}
	return canInline(g, u)
}

func canInline(g *ir.Graph, u *ir.Unit) bool {
	updates := len(slices.DeleteFunc(slices.Clone(u.Stages), func(s *ir.Stage) bool { return !s.Update }))
	folds := updates == 1 && !slices.ContainsFunc(u.Funcs, func(f *ir.Func) bool { return !f.Reduction })
	return !g.HasOutput(u) && (u.IsPure() || folds) && !isExtern(u)
}

func isExtern(u *ir.Unit) bool {
	return slices.ContainsFunc(u.Stages, func(s *ir.Stage) bool { return s.Routine != nil })
}
