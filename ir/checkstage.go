package ir

import "slices"

// checkStage reports what is wrong with one definition as the user wrote it.
func checkStage(s *Stage) []error {
	var errs []error
	fail := func(format string, args ...any) {
		errs = append(errs, Errorf(s.Pos, "%s: "+format, append([]any{s.Name}, args...)...))
	}
	bound := slices.Clone(s.Vars)
	varies := Varies()
	for _, r := range s.Ranges {
		bound = append(bound, r.Var)
		if varies(r.Min) || varies(r.Extent) {
			fail("the bounds of range %s may use only constants, parameters and extents; run over a fixed range and test the rest with Where or Select", r.Var.Name)
		}
	}
	for i, v := range bound {
		if slices.Index(bound, v) < i {
			fail("%s is listed twice; give each dimension a Var or a Range of its own", v.Name)
		}
	}
	// A cell that is a mistake has lost its coordinates, so nothing follows from them.
	cellsKnown := !slices.ContainsFunc(s.Exprs(), Mistaken())
	for _, e := range Find(OpVar, s.Exprs()...) {
		switch v := e.Var; {
		case !isCoordinate(e) || slices.Contains(bound, v):
		case v.Role == Ranged:
			fail("uses range %s, which it does not run over; reduce it with Sum, or list it in an Update's Over", v.Name)
		case !s.Update:
			fail("uses %s, which is not one of its Vars (they are told apart by identity, not by name); list it there", v.Name)
		case cellsKnown:
			fail("uses %s, which is not by itself a coordinate of the cell written; use a Range for it", v.Name)
		}
	}
	if s.Update && cellsKnown {
		for _, v := range s.Vars {
			if f := s.misplaces(v); f != nil {
				fail("%s must stand alone, in the same position, wherever this update reads or writes %s; use a Range to reach other cells", v.Name, f.Name)
			}
		}
	}
	return errs
}

// Varies returns a predicate for whether an algorithm's expression can differ from point to point.
func Varies() func(*Expr) bool {
	return Contains(func(e *Expr) bool { return e.Func != nil || e.Op == OpReport || isCoordinate(e) })
}

// Mistaken returns a predicate for whether an expression has a [Mistake] in it.
func Mistaken() func(*Expr) bool { return Contains(func(e *Expr) bool { return e.Op == OpMistake }) }

func isCoordinate(e *Expr) bool {
	return e.Op == OpVar && (e.Var.Role == Pure || e.Var.Role == Ranged)
}

// misplaces finds a Func in which two values of v could reach the same cell.
func (s *Stage) misplaces(v *Var) *Func {
	cells := s.Cells()
	for _, w := range s.Writes {
		d := w.Position(v)
		for _, cell := range cells {
			if cell.Func == w.Func && (d < 0 || BareVar(cell.Args[d]) != v) {
				return w.Func
			}
		}
	}
	return nil
}

// Position is the first dimension in which w's coordinate is v alone, or -1.
func (w Write) Position(v *Var) int {
	return slices.IndexFunc(w.Args, func(e *Expr) bool { return BareVar(e) == v })
}

// BareVar is the variable that the coordinate e consists of, or nil. In the
// language, a variable is read through a cast to int32.
func BareVar(e *Expr) *Var {
	if e.Op == OpCast && e.Type == Int32 {
		e = e.Args[0]
	}
	if e.Op != OpVar {
		return nil
	}
	return e.Var
}
