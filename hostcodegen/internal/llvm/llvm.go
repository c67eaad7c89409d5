// Package llvm holds the calls into LLVM's C API, which it loads at run time.
package llvm

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"
	"unsafe"

	"github.com/lux/lux/internal/dynlib"
)

// The releases that are looked for, newest first.
const newest, oldest = 30, 15

const howToInstall = "Debian and Ubuntu: apt install libllvm19; macOS: brew install llvm"

// A ref is one of LLVM's opaque handles.
type ref uintptr

// A message is a string that LLVM allocated.
type message *byte

// LLVM is the loaded library, set up for this processor.
type LLVM struct {
	// Library is the name under which it was found.
	Library string
	// CPU and Features name the processor as LLVM does.
	CPU, Features string
	// Version is the release: major, minor and patch. Release 15 tells only the first.
	Version [3]uint32

	// backEnds says, by a triple's first word, why that code generator cannot be used.
	backEnds map[string]error

	contextCreate               func() ref
	contextDispose              func(ref)
	bufferCopy                  func(data *byte, size uintptr, name string) ref
	bufferStart                 func(ref) *byte
	bufferSize                  func(ref) uintptr
	disposeBuffer               func(ref)
	parseIR                     func(context, buffer ref, module *ref, msg *message) int32
	verifyModule                func(module ref, action int32, msg *message) int32
	linkModules                 func(into, module ref) int32
	firstFunction, nextFunction func(ref) ref
	visibility, isDeclaration   func(ref) int32
	setLinkage                  func(value ref, linkage int32)
	setTarget                   func(module ref, triple string)
	setDataLayout               func(module, layout ref)
	createDataLayout            func(machine ref) ref
	disposeDataLayout           func(ref)
	disposeMessage              func(message)
	errorMessage                func(ref) message
	disposeErrorMessage         func(message)
	hostCPU, hostFeatures       func() message
	targetFromTriple            func(triple string, target *ref, msg *message) int32
	createMachine               func(target ref, triple, cpu, features string, level, reloc, model int32) ref
	disposeMachine              func(ref)
	createPassOptions           func() ref
	disposePassOptions          func(ref)
	runPasses                   func(module ref, passes string, machine, options ref) ref
	emitToBuffer                func(machine, module ref, kind int32, msg *message, buffer *ref) int32
}

func (l *LLVM) functions() map[string]any {
	return map[string]any{
		"LLVMContextCreate": &l.contextCreate, "LLVMContextDispose": &l.contextDispose,
		"LLVMCreateMemoryBufferWithMemoryRangeCopy": &l.bufferCopy, "LLVMDisposeMemoryBuffer": &l.disposeBuffer,
		"LLVMGetBufferStart": &l.bufferStart, "LLVMGetBufferSize": &l.bufferSize,
		"LLVMParseIRInContext": &l.parseIR, "LLVMVerifyModule": &l.verifyModule,
		"LLVMLinkModules2": &l.linkModules, "LLVMGetFirstFunction": &l.firstFunction, "LLVMGetNextFunction": &l.nextFunction,
		"LLVMGetVisibility": &l.visibility, "LLVMIsDeclaration": &l.isDeclaration, "LLVMSetLinkage": &l.setLinkage,
		"LLVMSetTarget": &l.setTarget, "LLVMSetModuleDataLayout": &l.setDataLayout,
		"LLVMCreateTargetDataLayout": &l.createDataLayout, "LLVMDisposeTargetData": &l.disposeDataLayout,
		"LLVMDisposeMessage": &l.disposeMessage, "LLVMGetErrorMessage": &l.errorMessage, "LLVMDisposeErrorMessage": &l.disposeErrorMessage,
		"LLVMGetHostCPUName": &l.hostCPU, "LLVMGetHostCPUFeatures": &l.hostFeatures,
		"LLVMGetTargetFromTriple": &l.targetFromTriple, "LLVMCreateTargetMachine": &l.createMachine, "LLVMDisposeTargetMachine": &l.disposeMachine,
		"LLVMCreatePassBuilderOptions": &l.createPassOptions, "LLVMDisposePassBuilderOptions": &l.disposePassOptions,
		"LLVMRunPasses": &l.runPasses, "LLVMTargetMachineEmitToMemoryBuffer": &l.emitToBuffer,
	}
}

// Load opens the newest LLVM that is installed, or the one that LUX_LLVM names.
var Load = sync.OnceValues(func() (*LLVM, error) {
	lib, err := open()
	if err != nil {
		return nil, err
	}
	l := &LLVM{Library: lib.Name()}
	for name, fn := range l.functions() {
		if err := lib.Bind(fn, name); err != nil {
			return nil, fmt.Errorf("%s is not LLVM %d or newer: %w", lib.Name(), oldest, err)
		}
	}
	l.initialize(lib)
	return l, nil
})

func open() (*dynlib.Library, error) {
	if path := os.Getenv("LUX_LLVM"); path != "" {
		lib, err := dynlib.Open(path)
		if err != nil {
			return nil, fmt.Errorf("LUX_LLVM must name LLVM's shared library (%s): %w", howToInstall, err)
		}
		return lib, nil
	}
	names := []string{"/opt/homebrew/opt/llvm/lib/libLLVM.dylib", "/usr/local/opt/llvm/lib/libLLVM.dylib", "libLLVM.dylib"}
	switch runtime.GOOS {
	case "darwin":
	case "windows":
		names = []string{"LLVM-C.dll"}
	default:
		names = nil
		for v := newest; v >= oldest; v-- {
			names = append(names, fmt.Sprintf("libLLVM.so.%d.1", v), fmt.Sprintf("libLLVM-%d.so.1", v), fmt.Sprintf("libLLVM-%d.so", v))
		}
	}
	lib, err := dynlib.Open(names...)
	if err != nil {
		return nil, fmt.Errorf("LLVM %d or newer is not installed: install it (%s), or set LUX_LLVM to its shared library", oldest, howToInstall)
	}
	return lib, nil
}

func (l *LLVM) initialize(lib *dynlib.Library) {
	l.CPU, l.Features, l.Version = l.take(l.hostCPU()), l.take(l.hostFeatures()), [3]uint32{oldest}
	var version func(major, minor, patch *uint32)
	if lib.Bind(&version, "LLVMGetVersion") == nil {
		version(&l.Version[0], &l.Version[1], &l.Version[2])
	}
	// LLVM's registry of targets has no lock, so all are entered before any is used.
	l.backEnds = map[string]error{"x86_64": register(lib, "X86"), "aarch64": register(lib, "AArch64")}
}

func register(lib *dynlib.Library, backEnd string) error {
	for _, part := range []string{"TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser"} {
		var initialize func()
		if err := lib.Bind(&initialize, "LLVMInitialize"+backEnd+part); err != nil {
			return fmt.Errorf("%s was built without its %s code generator: %w", lib.Name(), backEnd, err)
		}
		initialize()
	}
	return nil
}

func goString(m message) string {
	n := 0
	for m != nil && *(*byte)(unsafe.Add(unsafe.Pointer(m), n)) != 0 {
		n++
	}
	return string(unsafe.Slice((*byte)(m), n))
}

// take copies and frees a message.
func (l *LLVM) take(m message) string {
	defer l.disposeMessage(m)
	return goString(m)
}

// status converts the result of a call that reports through a message.
func (l *LLVM) status(failed int32, msg *message) error {
	text := l.take(*msg)
	if *msg = nil; failed != 0 {
		return errors.New("LLVM: " + text)
	}
	return nil
}

// check converts and frees an LLVMErrorRef.
func (l *LLVM) check(e ref) error {
	if e == 0 {
		return nil
	}
	m := l.errorMessage(e)
	defer l.disposeErrorMessage(m)
	return errors.New("LLVM: " + goString(m))
}
