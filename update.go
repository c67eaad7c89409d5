package lux

import (
	"slices"

	"github.com/lux/lux/ir"
)

// A Cell is a place in a Func that an update can write.
type Cell[T Scalar] struct {
	f   *ir.Func
	old Expr[T]
}

// Cell names the place at the given coordinates.
func (f *Func[T]) Cell(coords ...Value[int32]) Cell[T] {
	old := f.At(coords...)
	if f != nil && f.boundary != nil {
		old = mistake[T]("%s is a boundary condition, which cannot be updated; update a Func that is defined as it", f.f.Name).around(old.node)
	}
	return Cell[T]{f.array().f, old}
}

// A Write is a new value for a cell. It takes effect through [Update].
type Write struct {
	write ir.Write
	pos   *ir.Pos
}

// Set replaces the cell's value.
func (c Cell[T]) Set(value Value[T]) Write {
	if c.f == nil {
		return Write{}
	}
	w := Write{ir.Write{Func: c.f, Args: c.old.node.Args, Value: node(value)}, new(ir.Caller())}
	if c.old.node.Op == ir.OpMistake {
		w.write.Args, w.write.Value = array{c.f}.origin(), c.old.around(c.old.node, node(value)).node
	}
	c.f.Loose = append(c.f.Loose, w.pos)
	return w
}

// Add adds to the cell's value.
func (c Cell[T]) Add(value Value[T]) Write { return c.Set(c.old.Add(value)) }

// A Step is an update: a later definition of one or more Funcs.
type Step struct{ stage *ir.Stage }

// Update makes the writes at every point of the ranges, the first range
// innermost. At each point all reads come before all writes, and see what earlier
// points wrote. Anything else that reads the Funcs sees their final values.
//
// A Var may stand alone as a coordinate of the cells, in the same position
// wherever the update touches their Funcs. The update then happens for every value of it.
func Update(name string, over Over, writes ...Write) *Step {
	stage := &ir.Stage{Name: name, Pos: ir.Caller(), Ranges: over.ranges(), Update: true}
	for _, w := range writes {
		f := w.write.Func
		if f == nil {
			stage.Where = mistake[bool]("one of %s's writes is not set; make it with Cell and Set", name).node
			continue
		}
		if !stage.Sets(f) {
			// With another update, the Func behind a Sum is an ordinary one.
			f.Stages, f.Reduction = append(f.Stages, stage), false
		}
		f.Loose = slices.DeleteFunc(f.Loose, func(pos *ir.Pos) bool { return pos == w.pos })
		stage.Writes = append(stage.Writes, w.write)
		for _, arg := range w.write.Args {
			if v := ir.BareVar(arg); v != nil && v.Role == ir.Pure && !slices.Contains(stage.Vars, v) {
				stage.Vars = append(stage.Vars, v)
			}
		}
	}
	return &Step{stage}
}

// Where limits the update to the points at which cond is true, and returns s.
// Its cells are still read at the other points, so they count towards regions.
func (s *Step) Where(cond Value[bool]) *Step {
	stage := s.IRStage()
	if stage == nil {
		return s
	}
	if stage.Where == nil {
		stage.Where = node(cond)
	} else {
		stage.Where = stage.Where.And(node(cond))
	}
	for _, w := range stage.Writes {
		w.Func.Reduction = false // only a plain fold can be computed where it is read
	}
	return s
}

// IRStage implements schedule.Definition.
func (s *Step) IRStage() *ir.Stage {
	if s == nil {
		return nil
	}
	return s.stage
}
