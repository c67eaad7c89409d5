package ir

import "fmt"

// A Func is an array of values: defined by stages, given by the caller, or a
// table of constants. Its identity is its address, not its name.
type Func struct {
	Name string
	Type Type
	Pos  Pos
	// Dims names the shape of the caller's buffer, if the Func is an input or an output.
	Dims []Dim
	// Spec is what the user declared of that buffer.
	Spec Spec
	// Preconditions hold in every pipeline that uses the Func, whether or not it has a buffer.
	Preconditions []Constraint
	// Origin is where, in that buffer's device binding, its first element lies.
	Origin *Var

	// Stages are the definitions, the pure one first. Inputs and tables have none.
	Stages []*Stage
	// Table holds the values of a one-dimensional constant.
	Table []uint64
	// Starts and Sizes give the minima and extents that the user declared, if any,
	// as int32 expressions.
	Starts, Sizes []*Expr
	// Loose lists where the user made a write to the Func that is in no update.
	Loose []*Pos
	// Reduction marks the Func behind a Sum or the like, which is computed
	// where it is used unless it is scheduled.
	Reduction bool
	// Texture asks that kernels which only read the Func do so through a device's texture units.
	Texture bool
	// Copies, if not nil, is the Func that this output merely copies out. The two
	// share memory when they need the same region.
	Copies *Func
}

// A Dim names one dimension of a caller's buffer.
type Dim struct{ Min, Extent, Stride *Var }

// NewFunc makes a Func with no definition.
func NewFunc(name string, t Type, rank int, pos Pos) *Func {
	f := &Func{Name: name, Type: t, Pos: pos}
	field := func(what string) *Var {
		v := NewVar(name+"."+what, Index, Shape)
		v.Owner = f
		return v
	}
	f.Origin = field("origin")
	for d := range rank {
		dim := Dim{field(fmt.Sprint("min", d)), field(fmt.Sprint("extent", d)), field(fmt.Sprint("stride", d))}
		dim.Extent.Min = Coord(0)
		f.Dims = append(f.Dims, dim)
	}
	return f
}

// Rank is the number of dimensions.
func (f *Func) Rank() int { return len(f.Dims) }

// ShapeVars lists the origin, and then the min, extent and stride of each dimension.
func (f *Func) ShapeVars() []*Var {
	vars := []*Var{f.Origin}
	for _, dim := range f.Dims {
		vars = append(vars, dim.Min, dim.Extent, dim.Stride)
	}
	return vars
}

// IsInput reports whether the caller supplies f's values.
func (f *Func) IsInput() bool { return f.Stages == nil && f.Table == nil }

// Extents is the box that the caller's buffer covers.
func (f *Func) Extents() Box {
	box := make(Box, f.Rank())
	for d, dim := range f.Dims {
		box[d] = Sized(dim.Min.Expr(), dim.Extent.Expr())
	}
	return box
}

// A Stage is one definition: at every point of its ranges and pure variables it
// evaluates all its writes, and then makes them.
type Stage struct {
	Name string
	Pos  Pos
	// Vars are the pure variables. Their points are independent of each other.
	Vars []*Var
	// Ranges are run in order, the first innermost.
	Ranges []Range
	// Where, if not nil, says at which points the writes happen.
	Where  *Expr
	Writes []Write
	// Update is false for a Func's first definition.
	Update bool
	// Undefined marks a first definition whose writes need not be made.
	Undefined bool
	// Routine, if not nil, computes a whole region at once. Each write's value is then an OpExtern.
	Routine *Routine
	// Bounds holds, for each Var of a first definition, the interval that a schedule fixed, if any.
	Bounds Box
	// BoundPos is the line that fixed them.
	BoundPos Pos
	// Source is the stage as the user wrote it, if this is a Graph's copy.
	Source *Stage
}

// A Range gives the values of a Ranged variable.
type Range struct {
	Var         *Var
	Min, Extent *Expr
	Reversed    bool
	// Independent says that its iterations are known to touch different cells.
	Independent bool
}

// A Write sets one cell of a Func.
type Write struct {
	Func  *Func
	Args  []*Expr
	Value *Expr
}

// Cell is the call that reads what w writes.
func (w Write) Cell() *Expr { return Call(w.Func, w.Args...) }

// Exprs lists the expressions that s evaluates at each point.
func (s *Stage) Exprs() []*Expr {
	var list []*Expr
	for _, w := range s.Writes {
		list = append(append(list, w.Args...), w.Value)
	}
	if s.Where != nil {
		list = append(list, s.Where)
	}
	return list
}

// Reads lists the distinct calls in s.
func (s *Stage) Reads() []*Expr { return Find(OpCall, s.Exprs()...) }

// Cells lists what s reads and what it writes, as calls.
func (s *Stage) Cells() []*Expr {
	cells := s.Reads()
	for _, w := range s.Writes {
		cells = append(cells, w.Cell())
	}
	return cells
}

// Sets reports whether s writes f.
func (s *Stage) Sets(f *Func) bool {
	for _, w := range s.Writes {
		if w.Func == f {
			return true
		}
	}
	return false
}

// Map is a copy of s with f applied to every expression, those of its ranges too.
func (s *Stage) Map(f func(*Expr) *Expr) *Stage {
	n := *s
	n.Ranges, n.Writes = nil, nil
	for _, r := range s.Ranges {
		r.Min, r.Extent = f(r.Min), f(r.Extent)
		n.Ranges = append(n.Ranges, r)
	}
	for _, w := range s.Writes {
		n.Writes = append(n.Writes, Write{w.Func, MapExprs(w.Args, f), f(w.Value)})
	}
	if s.Where != nil {
		n.Where = f(s.Where)
	}
	if s.Bounds != nil {
		n.Bounds = s.Bounds.Map(f)
	}
	return &n
}
