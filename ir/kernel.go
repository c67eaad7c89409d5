package ir

// A Kernel is one loop nest, in the form that both back ends take.
//
// When lowering has finished with it, its body uses only the variables and
// buffers listed here, and its arithmetic is what processors have: division is
// unsigned or floating-point with no zero divisor, shift counts and float
// conversions are in range, and there are no transcendental functions.
type Kernel struct {
	Name string
	Pos  Pos
	// Device says that the kernel runs on a GPU.
	Device bool

	// Blocks are the coordinates of a workgroup: at most three, on a device only.
	Blocks []*Var
	// Thread numbers the Threads invocations of a workgroup.
	Thread  *Var
	Threads int
	// Lanes says that the invocations of a subgroup combine their atomic writes where they can.
	Lanes bool
	// Spans are the loops of which each call runs a part, outermost first. A host
	// kernel has one, its grid; a device kernel has them to stay under a loop cap and a watchdog.
	Spans []Span

	// Scalars are the values that are the same for a whole launch.
	Scalars []*Var
	Buffers []KernelBuffer
	Body    Stmt
}

// BorderSuffix ends the name of a kernel that computes only the edges of its stage.
const BorderSuffix = ".border"

// A Span holds the inclusive bounds of the part of a loop that one call runs.
type Span struct{ First, Last *Var }

// A KernelBuffer is memory that a kernel reaches from outside.
type KernelBuffer struct {
	Func        *Func
	Read, Write bool
	// Texture asks that it be read through the device's texture units.
	Texture bool
	// Streamed, if not nil, says in terms of the kernel's scalars whether a processor's stores had better go past its caches.
	Streamed *Expr
	// Parts is the number of device bindings that the memory is divided among.
	// All but the last hold PartBytes.
	Parts     int
	PartBytes int64
}

// ScalarBytes is the room that each of a kernel's scalars takes in its arguments.
const ScalarBytes = 8

// Launch runs a kernel.
type Launch struct {
	Kernel *Kernel
	// Blocks lists disjoint boxes of workgroups to run.
	Blocks []Box
	// Disjoint says that they are more of the same grid as in the launch before.
	Disjoint bool
	// Spans gives the whole range of each of the kernel's spans.
	Spans Box
	// Scalars gives the values of the kernel's scalars.
	Scalars []*Expr
	// Scratch is the bytes that a host kernel needs from each worker.
	Scratch *Expr
	// Trips, if not nil, bounds the loop iterations of one invocation, in terms
	// of the kernel's spans.
	Trips *Expr
	// Work, on a device, is about how many operations one invocation takes, in the same terms.
	Work *Expr
}
