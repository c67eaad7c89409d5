package lux

import (
	"context"
	"encoding/binary"
	"math"
	"unsafe"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/bounds"
	"github.com/lux/lux/ir/eval"
	"github.com/lux/lux/plan"
)

// addEvaluation gives a binding that has no tasks the one that runs the evaluator.
func (p *Pipeline) addEvaluation(b *plan.Binding, shapes []plan.Shape) {
	p.addRoutine(b, plan.Code{Name: "the evaluator"}, func(ctx context.Context, memory []unsafe.Pointer, scalars []uint64) error {
		return p.evaluate(ctx, memory, shapes, scalars)
	})
}

// addRoutine gives a binding that has no tasks one that does all of a run in Go, on the host's memory.
func (p *Pipeline) addRoutine(b *plan.Binding, code plan.Code, run func(context.Context, []unsafe.Pointer, []uint64) error) {
	const align = 16
	task := plan.Task{Code: &code, Count: 1, ArgBytes: (len(p.takes.Params)*ir.ScalarBytes/align + 1) * align}
	for i, slot := range b.Slots {
		task.Uses = append(task.Uses, plan.Use{Slot: i, Read: slot.Role == plan.Input, Write: slot.Role == plan.Output})
	}
	code.Routine = func(ctx context.Context, memory []unsafe.Pointer, args []byte) error {
		return run(ctx, memory, plan.Scalars(args, len(p.takes.Params)))
	}
	b.Tasks, b.ArgBytes = []plan.Task{task}, task.ArgBytes
	b.WriteArgs = func(block []byte, scalars []uint64) {
		for i, bits := range scalars {
			binary.LittleEndian.PutUint64(block[i*ir.ScalarBytes:], bits)
		}
	}
}

func (p *Pipeline) evaluate(ctx context.Context, memory []unsafe.Pointer, shapes []plan.Shape, scalars []uint64) error {
	funcs, arrays := p.takes.Planned, map[*ir.Func]eval.Array{}
	for i, f := range funcs {
		a := eval.Array{Type: f.Type, Data: memory[i]}
		for _, dim := range shapes[i].Dims {
			a.Dims = append(a.Dims, eval.Dim(dim))
		}
		arrays[f] = a
	}
	g, analysis, regions, err := inferRegions(p.graph, funcs, shapes)
	if err != nil {
		return err
	}
	env := p.takes.Env(funcs, shapes, scalars)
	if err := checkStorable(g, regions, env); err != nil {
		return err
	}
	log := plan.NewLog(g.Reports())
	words := make([]uint32, log.Words())
	err = eval.Run(g, eval.Regions{Funcs: regions.Funcs, Stages: regions.Stages, FromFloats: analysis.FromFloats}, env, arrays, eval.Host{
		Context: ctx,
		Sources: regions.Sources,
		Report:  func(report *ir.Expr, values []uint64) { log.Append(words, report, values) },
		Guard:   func(call func() error) error { return log.Guard(ctx, words, call) },
	})
	if err != nil {
		return err
	}
	return log.Decode(ctx, words)
}

// checkStorable refuses a region whose allocation would end the process.
func checkStorable(g *ir.Graph, regions *bounds.Regions, env *eval.Env) error {
	for _, u := range g.Units {
		for _, f := range u.Funcs {
			size := int64(1)
			for _, span := range regions.Funcs[f] {
				size = min(size*max(env.Int(span.Extent()), 0), math.MaxInt32)
			}
			if size == math.MaxInt32 {
				return ir.Errorf(f.Pos, "the evaluator stores every Func, and %s is needed at 2³¹ points or more; "+
					"narrow the coordinates at which it is read, or choose another target", f.Name)
			}
		}
	}
	return nil
}
