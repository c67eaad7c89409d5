package engine

import (
	"errors"
	"slices"
	"unsafe"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/eval"
	"github.com/lux/lux/plan"
)

// An Interface is what a pipeline takes. It never changes.
type Interface struct {
	// Buffers are the inputs, then the outputs, then the tables, as arguments name them.
	// Planned are the same as plans know them.
	Buffers, Planned []*ir.Func
	Inputs, Outputs  int
	// Specs has one for each input and output.
	Specs []Spec
	// Params are in the order of a run's scalars. Estimates has a typical value of each, or nil.
	Params    []*ir.Var
	Estimates []*ir.Expr
	// Reports says that a run may print.
	Reports bool
}

// A Spec is what was declared of the buffer of an input or an output.
type Spec struct {
	// Requirements describes each condition on its shape. Fixed has those that give a field its value, as an Index.
	Requirements []string
	Fixed        []ir.Constraint
	Alignment    int
	Estimate     []buffer.Range
	Texture      bool
	// Region is the one that an output was sized to. It may lack dimensions.
	Region ir.Box
}

// Required is what s fixes a shape variable to, or nil.
func (s Spec) Required(field *ir.Var) *ir.Expr {
	for _, c := range s.Fixed {
		if c.Field == field {
			return c.Value
		}
	}
	return nil
}

// Vars lists the parameters, and the variables that describe the planned buffers.
func (s *Interface) Vars() []*ir.Var {
	vars := slices.Clone(s.Params)
	for _, f := range s.Planned {
		vars = append(vars, f.ShapeVars()...)
	}
	return vars
}

// Env holds the parameters of a call, and the shapes of the given buffers.
func (s *Interface) Env(funcs []*ir.Func, shapes []plan.Shape, scalars []uint64) *eval.Env {
	env := eval.NewEnv()
	for i, f := range funcs {
		plan.SetShape(env, f, shapes[i])
	}
	for i, v := range s.Params {
		env.Set(v, scalars[i])
	}
	return env
}

// newTables gives the tables their buffers.
func (s *Interface) newTables() (tables []*buffer.Untyped, err error) {
	for _, f := range s.Buffers[s.Inputs+s.Outputs:] {
		memory := unsafe.Slice((*byte)(eval.TableArray(f).Data), len(f.Table)*f.Type.Bytes())
		table, err := buffer.WrapBytes(f.Type, memory, 0, buffer.Dim{Extent: len(f.Table), Stride: 1})
		if err == nil {
			// A copy is lux's own, so it is uploaded once rather than for every run.
			table, err = table.Copy()
		}
		if err != nil {
			return nil, errors.Join(err, closeAll(tables))
		}
		tables = append(tables, table)
	}
	return tables, nil
}

func closeAll(list []*buffer.Untyped) (err error) {
	for _, b := range list {
		err = errors.Join(err, b.Close())
	}
	return err
}
