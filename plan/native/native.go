// Package native calls the machine code of host kernels, whether it was linked
// into the program or comes as bytes. It needs no LLVM.
package native

import (
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/cpu"

	"github.com/lux/lux/plan"
)

// Linked makes callable the kernel that is at an address for the life of the program.
func Linked(name string, address uintptr) *plan.Code {
	return &plan.Code{Name: name, Host: (&function{address: address}).call}
}

// Load makes callable a copy of a kernel's machine code, which must be whole and for
// this machine. Its memory is freed when the Code is unreachable.
func Load(name string, code []byte) (*plan.Code, error) {
	address, free, err := executable(code)
	if err != nil {
		return nil, fmt.Errorf("loading %s: %w", name, err)
	}
	f := &function{address: address}
	runtime.AddCleanup(f, func(free func()) { free() }, free)
	return &plan.Code{Name: name, Host: f.call, Object: code}, nil
}

// Levels names the sets of instructions that this processor runs, best first.
// An amd64 processor without SSE4.2 has none.
func Levels() []string {
	x := &cpu.X86
	all := []string{"vbmi", "avx512", "avx2", "sse4"}
	switch {
	case runtime.GOARCH == "arm64":
		return []string{"neon"}
	case !x.HasSSE42 || !x.HasPOPCNT:
		return nil
	case !x.HasAVX2 || !x.HasFMA || !x.HasBMI1 || !x.HasBMI2:
		return all[3:]
	case !x.HasAVX512F || !x.HasAVX512BW || !x.HasAVX512CD || !x.HasAVX512DQ || !x.HasAVX512VL:
		return all[2:]
	case !x.HasAVX512VBMI || !x.HasAVX512VBMI2 || !x.HasAVX512VNNI:
		return all[1:]
	}
	return all
}

type function struct {
	address uintptr
	// A value with no pointers could share its block, and its cleanup, with others.
	_ *byte
}

// call goes through purego, which lets other goroutines and the collector run meanwhile, unless it is brief.
func (f *function) call(buffers []unsafe.Pointer, args []byte, scratch unsafe.Pointer, begin, end int64, brief bool) error {
	words, _ := argumentLists.Get().(*[5]uintptr)
	*words = [5]uintptr{uintptr(unsafe.Pointer(&buffers[0])), uintptr(unsafe.Pointer(&args[0])), uintptr(scratch), uintptr(begin), uintptr(end)}
	if !brief || !callDirectly(f.address, words) {
		purego.SyscallN(f.address, words[:]...)
	}
	argumentLists.Put(words)
	runtime.KeepAlive(f)
	runtime.KeepAlive(buffers)
	runtime.KeepAlive(args)
	runtime.KeepAlive(scratch)
	return nil
}

// argumentLists spares each call an allocation. What they point to is on the heap, where nothing
// moves, since it is passed to a function value.
var argumentLists = sync.Pool{New: func() any { return new([5]uintptr) }}
