package ir

// Role says where a variable's value comes from.
type Role uint8

// The roles of a variable.
const (
	// Pure is a coordinate that a definition is written in terms of.
	Pure Role = iota
	// Ranged is a coordinate that an update or a reduction runs over.
	Ranged
	// Param is a scalar that the caller sets for each run.
	Param
	// Shape is a property of a caller's buffer.
	Shape
	// Local is bound by a loop, a let or a kernel.
	Local
	// Threads is the number that the host has for a run. Only a plan's loops depend on it.
	Threads
)

// A Var is a named scalar. Its identity is its address, not its name.
type Var struct {
	Name string
	Type Type
	Role Role
	Pos  Pos
	// Min and Max, where not nil, bound the value inclusively. For a loop's
	// variable they are the loop's bounds.
	Min, Max *Expr
	// Default is the value of a Param that a run leaves out.
	Default *Expr
	// Array lists, for a Param that is an element of an array, all the elements.
	Array []*Var
	// Handle is, for a Param that stands for a Go value, the name of its type.
	Handle string
	// Estimate, if not nil, is a typical value of a Param.
	Estimate *Expr
	// Owner is the buffer that a Shape variable describes.
	Owner *Func

	expr Expr
}

// NewVar makes a variable about whose value nothing is known.
func NewVar(name string, t Type, role Role) *Var {
	v := &Var{Name: name, Type: t, Role: role}
	v.expr = Expr{Op: OpVar, Type: t, Var: v}
	return v
}

// NewLoopVar makes a coordinate that stays within span.
func NewLoopVar(name string, span Interval) *Var {
	v := NewVar(name, Index, Local)
	v.Min, v.Max = span.Min, span.Max
	return v
}

// Expr is the one node that reads v.
func (v *Var) Expr() *Expr { return &v.expr }

// Span is the interval that v stays within.
func (v *Var) Span() Interval { return Interval{v.Min, v.Max} }

// An Interval is an inclusive range. A nil end is unbounded.
type Interval struct{ Min, Max *Expr }

// Point is the interval that holds e alone.
func Point(e *Expr) Interval { return Interval{e, e} }

// Sized is the interval of extent values that starts at min.
func Sized(min, extent *Expr) Interval { return Interval{min, min.Add(extent).AddK(-1)} }

// Bounded reports whether both ends are known.
func (i Interval) Bounded() bool { return i.Min != nil && i.Max != nil }

// Extent is the number of values in i; it is not positive if i is empty.
func (i Interval) Extent() *Expr { return i.Max.Sub(i.Min).AddK(1) }

// Map applies f to each end that is known.
func (i Interval) Map(f func(*Expr) *Expr) Interval {
	if i.Min != nil {
		i.Min = f(i.Min)
	}
	if i.Max != nil {
		i.Max = f(i.Max)
	}
	return i
}

// A Box has one interval for each dimension.
type Box []Interval

// Map applies f to each end of each interval.
func (b Box) Map(f func(*Expr) *Expr) Box {
	out := make(Box, len(b))
	for d, i := range b {
		out[d] = i.Map(f)
	}
	return out
}
