package lux

import (
	"errors"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/bounds"
)

// A Replacement has one source read in the place of another. It goes in [Program.Replace].
type Replacement struct {
	old, with *ir.Func
	pos       ir.Pos
}

// Replace makes all that reads old read with, which has the same type and rank. What
// with itself depends on still reads old, so with may be a filter of old.
//
// If old is an input, the size that with declares stands for its size, and must meet its requirements.
func Replace(old, with Any) Replacement {
	return Replacement{untypedOf(old).f, untypedOf(with).f, ir.Caller()}
}

func (r Replacement) check() error {
	switch {
	case r.old == nil || r.with == nil:
		return ir.Errorf(r.pos, "cannot replace: "+unsetSource)
	case r.old.Type != r.with.Type || r.old.Rank() != r.with.Rank():
		return ir.Errorf(r.pos, "%s is %v with %d dimensions, so %s, which is %v with %d, cannot replace it",
			r.old.Name, r.old.Type, r.old.Rank(), r.with.Name, r.with.Type, r.with.Rank())
	case r.old.IsInput() && len(r.with.Sizes) < r.with.Rank():
		return ir.Errorf(r.pos, "%s replaces the input %s, so it needs a size; declare one with Sized or SizedLike", r.with.Name, r.old.Name)
	}
	return nil
}

func (prog Program) replacements() (list []ir.Replacement, err error) {
	seen := map[*ir.Func]bool{}
	for _, r := range prog.Replace {
		mistake := r.check()
		if mistake == nil && seen[r.old] {
			mistake = ir.Errorf(r.pos, "%s is replaced twice", r.old.Name)
		}
		if seen[r.old], err = true, errors.Join(err, mistake); mistake != nil {
			continue
		}
		pair := ir.Replacement{Old: r.old, New: r.with}
		if r.old.IsInput() {
			pair.Mins, pair.Extents = ir.MapExprs(r.with.Starts, bounds.Coordinate), ir.MapExprs(r.with.Sizes, bounds.Coordinate)
		}
		list = append(list, pair)
	}
	return list, err
}

// A State is something that a stream carries from each frame to the next. [Carry] makes
// one. Its fields are for the code that runs a program over frames.
type State struct {
	// Next is the output of one frame that is the input Stored of the following one.
	Next, Stored Untyped
	// Fresh says that nothing is stored yet.
	Fresh Param[bool]
	// Recall connects Stored to the program.
	Recall Replacement
}

// Carry gives previous the values that next had in the frame before, once it is in [Program.State].
// Beyond next's declared size, those are the nearest within it. In the first frame, after a reset and
// outside a stream, previous has its own definition.
func Carry[T Scalar](previous, next *Func[T]) State {
	name, vars := previous.Untyped().Name(), newVars(previous.Rank())
	stored, fresh := NewInput[T]("stored "+name, next.Rank()), NewParam("fresh "+name, true)
	recalled := Define("recalled "+name, vars, Select(fresh, previous.At(vars.coords()...), RepeatEdge(stored).At(vars.coords()...)))
	return State{next.Untyped(), stored.Untyped(), fresh, Replace(previous, recalled)}
}
