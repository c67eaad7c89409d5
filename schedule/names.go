package schedule

import (
	"fmt"
	"slices"

	"github.com/lux/lux/ir"
)

// Names finds the stages, Vars and inputs of an algorithm by name, for a schedule that is written
// away from the code that made them. The second stage or Var of one name is "name#2", and
// so on, producers first. What is not found is not set, which Compile reports.
type Names struct {
	stages  map[string]*ir.Stage
	vars    map[string]*ir.Var
	sources map[string]*ir.Func
}

// NamesOf indexes all that the outputs, in the order in which they are compiled, depend on.
func NamesOf[D Definition](outputs ...D) *Names {
	var funcs []*ir.Func
	for _, out := range outputs {
		if def := stageOf(out); def != nil && len(def.Writes) > 0 {
			funcs = append(funcs, def.Writes[0].Func)
		}
	}
	g, _ := ir.NewGraph(funcs...) // Compile reports its mistakes
	return NamesIn(g)
}

// NamesIn indexes the stages of a graph, but for the copying of outputs.
func NamesIn(g *ir.Graph) *Names {
	n, seen := &Names{map[string]*ir.Stage{}, map[string]*ir.Var{}, map[string]*ir.Func{}}, map[*ir.Var]bool{}
	stages, vars, sources := Numbering{}, Numbering{}, Numbering{}
	for _, f := range slices.Concat(g.Inputs, g.Tables) {
		n.sources[sources.Next(f.Name)] = f
	}
	for _, u := range g.Units {
		for _, f := range u.Funcs {
			if f.Copies == nil {
				n.sources[sources.Next(f.Name)] = f
			}
		}
		for _, s := range u.Stages {
			if s.Writes[0].Func.Copies != nil {
				continue
			}
			n.stages[stages.Next(s.Name)] = s.Source
			for _, d := range newNest(s).Axes {
				if !seen[d.name] {
					seen[d.name], n.vars[vars.Next(d.Name)] = true, d.name
				}
			}
		}
	}
	return n
}

// A Numbering makes names distinct.
type Numbering map[string]int

// Next gives name if that is new, and otherwise name with a number.
func (taken Numbering) Next(name string) string {
	distinct := name
	for taken[distinct] > 0 {
		taken[name]++
		distinct = fmt.Sprint(name, "#", taken[name])
	}
	taken[distinct]++
	return distinct
}

// Stage gives a Func's first definition, or an update.
func (n *Names) Stage(name string) Definition {
	if n == nil {
		return nil
	}
	return definition{n.stages[name]}
}

// Source gives an input, a table or a Func.
func (n *Names) Source(name string) Source {
	if n == nil {
		return nil
	}
	return GraphSource{n.sources[name]}
}

// Var gives a Var or a range.
func (n *Names) Var(name string) Var {
	if n == nil {
		return nil
	}
	return Loop{n.vars[name]}
}

// A GraphSource is a Func of a graph as a Source.
type GraphSource struct{ Func *ir.Func }

// IRFunc implements Source.
func (s GraphSource) IRFunc() *ir.Func { return s.Func }
