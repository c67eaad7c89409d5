// Package hostcodegen turns one lowered kernel into machine code, through LLVM,
// for this processor or for a named [Target].
//
// A kernel becomes the C function
//
//	void kernel(void **buffers, const void *scalars, void *scratch, int64_t begin, int64_t end);
//
// which runs iterations begin to end-1 of its grid and imports no symbols. After its own buffers
// comes the address of an int32_t, and it returns early if that is no longer 0.
package hostcodegen

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/lux/lux/hostcodegen/internal/llvm"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/plan/native"
)

// A Host compiles for one processor and system. Its methods may be called
// from many goroutines.
type Host struct {
	llvm      *llvm.LLVM
	processor llvm.Processor
	os, arch  string
	// compiled, if not nil, gives the object of each source so far, by its hash.
	compiled *sync.Map
}

// Open loads LLVM, to compile for this machine. If there is none, the error says what to install.
func Open() (*Host, error) {
	l, err := llvm.Load()
	if err != nil {
		return nil, err
	}
	if architectures[runtime.GOARCH] == "" {
		return nil, errors.New("lux compiles for amd64 and arm64 processors, not " + runtime.GOARCH)
	}
	return &Host{l, llvm.Processor{CPU: l.CPU, Features: l.Features}, runtime.GOOS, runtime.GOARCH, nil}, nil
}

// Identity holds all, besides lux itself, that decides what code a kernel becomes.
func (h *Host) Identity() string {
	features := slices.Sorted(strings.SplitSeq(h.processor.Features, ","))
	return fmt.Sprintf("LLVM %v %s/%s %s %s", h.llvm.Version, h.os, h.arch, h.processor.CPU, strings.Join(features, ","))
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

// Compile makes a kernel callable, on a Host for this machine. Its memory is freed when the Code is unreachable.
func (h *Host) Compile(k *ir.Kernel) (*plan.Code, error) {
	code, err := h.MachineCode(k)
	if err != nil {
		return nil, err
	}
	return native.Load(k.Name, code)
}

// MachineCode gives a kernel's instructions and constants. They start with the entry
// point, and run at any address that is a multiple of 32, or on arm64 of 16. One release of LLVM always
// gives the same bytes, and the same for Linux and macOS.
func (h *Host) MachineCode(k *ir.Kernel) ([]byte, error) {
	object, err := h.generate(k, llvm.Object)
	if err == nil {
		object, err = flatten(object)
	}
	if err != nil {
		return nil, fmt.Errorf("compiling %s: %w", k.Name, err)
	}
	return object, nil
}

// Assembly gives a kernel's machine code as text.
func (h *Host) Assembly(k *ir.Kernel) (string, error) {
	text, err := h.generate(k, llvm.Assembly)
	if err != nil {
		return "", fmt.Errorf("compiling %s: %w", k.Name, err)
	}
	return string(text), nil
}

// generate always asks for ELF, the one format that flatten reads. A system's own
// rules for calls are in the function's convention and attributes.
func (h *Host) generate(k *ir.Kernel, output llvm.Output) ([]byte, error) {
	m := llvm.Machine{Triple: triple("linux", h.arch), Processor: h.processor}
	if h.arch == "arm64" {
		// macOS and Windows keep x18 for themselves.
		m.Tiny, m.Features = true, strings.TrimPrefix(m.Features+",+reserve-x18", ",")
	}
	source := h.source(k)
	compile := func() ([]byte, error) { return h.llvm.Compile(m, passes, output, source) }
	if h.compiled != nil && output == llvm.Object {
		once, _ := h.compiled.LoadOrStore(sha256.Sum256([]byte(source)), sync.OnceValues(compile))
		compile, _ = once.(func() ([]byte, error))
	}
	return compile()
}

// convention gives the calling convention of a kernel, and the attributes that its system needs.
func (h *Host) convention() (name, attributes string) {
	if h.arch == "arm64" {
		attributes = `"frame-pointer"="all" `
	}
	if h.os != "windows" {
		return "", attributes
	}
	if h.arch == "amd64" {
		name = "win64cc "
	}
	// Windows grows a stack only when its pages are touched in order.
	return name, attributes + `noredzone "probe-stack"="inline-asm" `
}
