package lux

import (
	"slices"
	"time"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
	"github.com/lux/lux/schedule/auto"
)

// A Place says where a stage's values come from.
type Place string

// The places of stages.
const (
	// Given is an input or a table.
	Given Place = "given"
	// Stored is computed whole, by kernels of its own.
	Stored Place = "stored"
	// Fused is computed a part at a time, inside the loops of another stage.
	Fused Place = "fused"
	// Inlined is computed again wherever it is read.
	Inlined Place = "inlined"
)

// A Stage is an input, or a Func with its updates, as the completed schedule has it.
// The compiler's rewrites may have added it.
type Stage struct {
	// ID is its index in the list, where it comes after all that it reads. Names need not differ.
	ID     int
	Name   string
	Type   ir.Type
	Rank   int
	Pos    ir.Pos
	Place  Place
	Output bool
	// Reads has the IDs of its operands, and Within those of the stored stages whose kernels compute it.
	Reads, Within []int
	// Reason says why it has its place, if lux chose that, and Predicted how long it should take.
	Reason    string
	Predicted time.Duration

	definitions []*ir.Stage
}

// Stages lists the pipeline's stages, as [Pipeline.Explain] schedules them.
func (p *Pipeline) Stages(args ...Arg) ([]Stage, error) {
	s, err := p.settle(args)
	if err != nil {
		return nil, err
	}
	return stagesOf(s.result), nil
}

func stagesOf(r *auto.Result) (list []Stage) {
	g, ids := r.Graph, map[*ir.Func]int{}
	add := func(f *ir.Func, place Place) *Stage {
		ids[f], list = len(list), append(list, Stage{ID: len(list), Name: f.Name, Type: f.Type, Rank: f.Rank(), Pos: f.Pos, Place: place})
		return &list[len(list)-1]
	}
	for _, f := range slices.Concat(g.Inputs, g.Tables) {
		add(f, Given)
	}
	for _, u := range g.Units {
		s := add(u.Funcs[0], placeOf(r.Schedule.Place(u)))
		s.Reason, s.Predicted = r.Reason(u)
		s.definitions = u.Stages
		for _, f := range u.Funcs {
			ids[f], s.Output = s.ID, s.Output || slices.Contains(g.Outputs, f)
		}
		for _, definition := range u.Stages {
			for _, call := range definition.Reads() {
				if id := ids[call.Func]; id != s.ID && !slices.Contains(s.Reads, id) {
					s.Reads = append(s.Reads, id)
				}
			}
		}
	}
	findKernels(list)
	return list
}

func placeOf(p *schedule.Place) Place {
	switch {
	case p.Inline:
		return Inlined
	case p.Compute.IsRoot():
		return Stored
	}
	return Fused
}

// findKernels sets Within, from the outputs back.
func findKernels(list []Stage) {
	for i := len(list) - 1; i >= 0; i-- {
		s := &list[i]
		slices.Sort(s.Within)
		if s.Within = slices.Compact(s.Within); s.Place == Stored {
			s.Within = []int{i}
		}
		for _, id := range s.Reads {
			if list[id].Place != Given {
				list[id].Within = append(list[id].Within, s.Within...)
			}
		}
	}
}

// Formulas gives the text of the stage's first definition and of each update.
func (s Stage) Formulas() (list []string) {
	for _, definition := range s.definitions {
		var body ir.Block
		for _, w := range definition.Writes {
			body = append(body, &ir.Provide{Write: w})
		}
		var whole ir.Stmt = body
		if definition.Where != nil {
			whole = &ir.If{Cond: definition.Where, Then: whole}
		}
		for _, r := range definition.Ranges {
			whole = &ir.For{Var: ir.NewLoopVar(r.Var.Name, ir.Sized(r.Min, r.Extent)), Body: whole}
		}
		list = append(list, ir.Print(whole))
	}
	return list
}
