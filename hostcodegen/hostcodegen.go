// Package hostcodegen turns one lowered kernel into machine code for this
// processor, through LLVM.
//
// A kernel becomes the C function
//
//	void kernel(void **buffers, const void *scalars, void *scratch, int64_t begin, int64_t end);
//
// which runs iterations begin to end-1 of its grid and imports no symbols. After its own buffers
// comes the address of an int32_t, and it returns early if that is no longer 0.
package hostcodegen

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/lux/lux/hostcodegen/internal/llvm"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/plan"
)

// A Host compiles for the processor that it runs on. Its methods may be called
// from many goroutines.
type Host struct {
	llvm      *llvm.LLVM
	processor llvm.Processor
}

// Open loads LLVM. If there is none, the error says what to install.
func Open() (*Host, error) {
	l, err := llvm.Load()
	if err != nil {
		return nil, err
	}
	return &Host{l, llvm.Processor{CPU: l.CPU, Features: l.Features}}, nil
}

// String names the processor and the library.
func (h *Host) String() string { return fmt.Sprintf("%s (%s)", h.processor.CPU, h.llvm.Library) }

func (h *Host) has(feature string) bool {
	return slices.Contains(strings.Split(h.processor.Features, ","), "+"+feature)
}

// VectorBytes is the width of the processor's vector registers.
func (h *Host) VectorBytes() int {
	switch {
	case h.has("avx512bw"):
		return 64
	case h.has("avx2"):
		return 32
	}
	return 16
}

// passes is short because lowering has already vectorized, unrolled and shared
// subexpressions. LLVM's full pipeline takes half as long again, for code that is no faster.
const passes = "always-inline,globaldce,function(sroa,early-cse,loop-mssa(licm))"

// Compile makes a kernel callable. Its memory is freed when the Code is unreachable.
func (h *Host) Compile(k *ir.Kernel) (*plan.Code, error) {
	object, err := h.llvm.Compile(h.source(k), passes, h.processor)
	if err != nil {
		return nil, fmt.Errorf("compiling %s: %w", k.Name, err)
	}
	f, err := h.llvm.Link(object, symbol)
	if err != nil {
		return nil, fmt.Errorf("loading %s: %w", k.Name, err)
	}
	return &plan.Code{Name: k.Name, Host: func(buffers []unsafe.Pointer, args []byte, scratch unsafe.Pointer, begin, end int64) error {
		// purego runs it on the system stack, where it neither overflows a goroutine's nor stalls the collector.
		words, _ := argumentLists.Get().(*[5]uintptr)
		*words = [5]uintptr{uintptr(unsafe.Pointer(&buffers[0])), uintptr(unsafe.Pointer(&args[0])), uintptr(scratch), uintptr(begin), uintptr(end)}
		purego.SyscallN(f.Address, words[:]...)
		argumentLists.Put(words)
		runtime.KeepAlive(f)
		runtime.KeepAlive(buffers)
		runtime.KeepAlive(args)
		runtime.KeepAlive(scratch)
		return nil
	}}, nil
}

// argumentLists spares each call an allocation. What they point to is on the heap, where nothing
// moves, since it is passed to a function value.
var argumentLists = sync.Pool{New: func() any { return new([5]uintptr) }}
