package ir

// A Stmt is an immutable statement node. An empty Block does nothing.
type Stmt interface{ stmt() }

// A Block runs statements in order.
type Block []Stmt

// Let evaluates Value once, before Body changes any memory that it reads.
type Let struct {
	Var   *Var
	Value *Expr
	Body  Stmt
}

// LoopKind says how a loop's iterations run.
type LoopKind uint8

// The kinds of loop.
const (
	Serial LoopKind = iota
	Parallel
	Vectorized
	Unrolled
	GPUBlock
	GPUThread
	// GPULane is the thread loop whose iterations are neighbours in a subgroup.
	GPULane
)

func (k LoopKind) String() string {
	return [...]string{"serial", "parallel", "vectorized", "unrolled", "gpu_block", "gpu_thread", "gpu_lane"}[k]
}

// Concurrent reports whether iterations may run at the same time.
func (k LoopKind) Concurrent() bool { return k != Serial && k != Unrolled }

// IsThread reports whether iterations are spread over a workgroup's invocations.
func (k LoopKind) IsThread() bool { return k == GPUThread || k == GPULane }

// For runs Body with Var from Var.Min to Var.Max.
type For struct {
	Var  *Var
	Kind LoopKind
	// Ordered says that an iteration may depend on earlier ones.
	Ordered bool
	// Masked asks that a vector of the iterations that fails a guard be run under a mask.
	Masked bool
	// Partitioned says that the loop is an interior or an edge already.
	Partitioned bool
	Body        Stmt
}

// Over is the same kind of loop as f, with another variable and body.
func (f *For) Over(v *Var, body Stmt) *For {
	return &For{v, f.Kind, f.Ordered, f.Masked, f.Partitioned, body}
}

// If runs one of two statements. Else may be nil.
type If struct {
	Cond       *Expr
	Then, Else Stmt
}

// Provide writes a Func at coordinates.
type Provide struct {
	Write
	// Atomic, unless it is Plain, is the operation by which Value is indivisibly
	// combined with the cell.
	Atomic Op
}

// Plain is the Atomic of a write that simply replaces a value.
const Plain = OpMistake

// Store writes a Func's memory at a flat index, counted as OpLoad counts it.
type Store struct {
	Func         *Func
	Index, Value *Expr
	// Pred, if not nil, says which lanes are written. Index and Value are
	// evaluated for all.
	Pred *Expr
	// Atomic is as for Provide.
	Atomic Op
}

// Exchange changes an integer in Func's memory indivisibly, and runs Body with Old as what it replaced.
type Exchange struct {
	Func  *Func
	Index *Expr
	Old   *Var
	// Op combines the integer with Value. If it is Plain, Value is the new integer in
	// terms of Old, and is evaluated again whenever another thread comes between.
	Op    Op
	Value *Expr
	Body  Stmt
}

// Combine is a Let for the invocations of a subgroup that reach it together. If they all
// have the same Key, just one runs Body, with their Values combined by Op.
type Combine struct {
	Var        *Var
	Op         Op
	Key, Value *Expr
	Body       Stmt
}

// Append adds a record to a log in Func's memory, which holds uint32, wherever Cond is true.
// The word at Start counts the words that have been claimed, and up to Capacity follow it.
// Once a record has not fitted, the count stays above Capacity. Cond and Words may be vectors.
type Append struct {
	Func            *Func
	Start, Capacity int
	Cond            *Expr
	Words           []*Expr
}

// Prefetch hints that the call or load Cell, which may be out of range, will soon be evaluated.
type Prefetch struct{ Cell *Expr }

// Memory says where an allocation lives.
type Memory uint8

// The kinds of memory.
const (
	// Heap is planned by the executor, outside any kernel.
	Heap Memory = iota
	// Private belongs to one invocation or call: registers, or its stack.
	Private
	// Shared belongs to one workgroup.
	Shared
	// Scratch is lent to a host kernel by the worker that calls it.
	Scratch
)

func (m Memory) String() string { return [...]string{"heap", "private", "shared", "scratch"}[m] }

// Realize gives Func storage, for the length of Body, that holds Box.
type Realize struct {
	Func *Func
	Box  Box
	// Extents bound the box's extents by values that are fixed for a whole
	// kernel. A Folded dimension holds a window of that many coordinates.
	Extents []*Expr
	Folded  []bool
	// Order lists the dimensions, densest first, and each extent is padded to a multiple of its Align.
	Order, Align []int
	Memory       Memory
	Body         Stmt
}

// Allocate gives Func room for Size elements for the length of Body.
type Allocate struct {
	Func   *Func
	Size   *Expr
	Memory Memory
	// Offset is the position of a Scratch allocation, in bytes.
	Offset *Expr
	Body   Stmt
}

// Assert refuses a run unless Cond holds. Format takes Args as integers.
type Assert struct {
	Cond *Expr
	// About names the argument at fault, if there is one.
	About  string
	Format string
	Args   []*Expr
	Fault  Fault
}

// A Fault is a kind of refusal that callers tell apart from the rest.
type Fault uint8

// The faults. The zero Fault is any other.
const (
	// TooLarge says that smaller outputs would pass.
	TooLarge Fault = iota + 1
	// Uncovered says that an input or a table lacks some of what is read.
	Uncovered
)

// Barrier waits for all the workgroup's invocations and their shared memory.
type Barrier struct{}

func (Block) stmt()     {}
func (*Let) stmt()      {}
func (*For) stmt()      {}
func (*If) stmt()       {}
func (*Provide) stmt()  {}
func (*Store) stmt()    {}
func (*Realize) stmt()  {}
func (*Allocate) stmt() {}
func (*Assert) stmt()   {}
func (*Exchange) stmt() {}
func (*Combine) stmt()  {}
func (*Append) stmt()   {}
func (*Prefetch) stmt() {}
func (*Produce) stmt()  {}
func (*Evaluate) stmt() {}
func (Barrier) stmt()   {}
func (*Launch) stmt()   {}

// Seq joins statements, flattening blocks and dropping nil.
func Seq(list ...Stmt) Stmt {
	var out Block
	for _, s := range list {
		if b, ok := s.(Block); ok {
			out = append(out, b...)
		} else if s != nil {
			out = append(out, s)
		}
	}
	if len(out) == 1 {
		return out[0]
	}
	return out
}

// Flat lists the statements of a block, or else s alone.
func Flat(s Stmt) []Stmt {
	if b, ok := s.(Block); ok || s == nil {
		return b
	}
	return []Stmt{s}
}
