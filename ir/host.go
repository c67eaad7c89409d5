package ir

import (
	"context"
	"unsafe"
)

// Produce marks the statements, outside all loops, that compute some Funcs.
type Produce struct {
	Funcs []*Func
	// Fork lets what follows start before Body ends. Whatever reads the Funcs waits for them.
	Fork bool
	// Memoize keeps the Funcs from run to run, and skips Body while the shapes and Key stay the same.
	Memoize bool
	// Key lists the parameters on which the Funcs depend.
	Key  []*Var
	Body Stmt
}

// Evaluate runs Go code on the host, between kernels.
type Evaluate struct {
	Routine *Routine
	// Views are those that it writes, and then those that it only reads.
	Views   []View
	Scalars []*Expr
}

// A View is the part of a Func's memory that a Routine is given.
type View struct {
	Func  *Func
	Box   Box
	Write bool
	// First counts the elements from the start of the memory, or from the first
	// element of a caller's buffer, to the minimum of Box. Flattening sets it and Strides.
	First   *Expr
	Strides []*Expr
}

// A Routine is Go code that a plan calls.
type Routine struct {
	Name string
	Pos  Pos
	// Run takes an Array for each view. The memory is valid only until it returns.
	Run func(ctx context.Context, arrays []Array, scalars []uint64) error
	// Log is nil unless the Routine is lux's own. It says, as data, what Run does.
	Log *LogDuty
}

// A LogDuty is what a Routine does with the log of a program's reports, which is its last view.
// One that neither clears nor guards decodes the log.
type LogDuty struct {
	// Reports has an OpReport for each site. Only the types of their operands count.
	Reports []*Expr
	Clears  bool
	// Guards is an extern stage, which is called unless a requirement has failed.
	Guards *Routine
}

// An Array is a view of host memory. Data points at the element whose coordinates are the minima.
type Array struct {
	Type Type
	Dims []ArrayDim
	Data unsafe.Pointer
}

// An ArrayDim is one dimension of an Array; the stride counts elements.
type ArrayDim struct{ Min, Extent, Stride int }

func (s *Evaluate) mapped(f func(*Expr) *Expr) *Evaluate {
	n := &Evaluate{Routine: s.Routine, Scalars: MapExprs(s.Scalars, f)}
	for _, v := range s.Views {
		if v.Box = v.Box.Map(f); v.First != nil {
			v.First, v.Strides = f(v.First), MapExprs(v.Strides, f)
		}
		n.Views = append(n.Views, v)
	}
	return n
}
