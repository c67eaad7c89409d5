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

	triple string
	target ref
	// linkerCreator, if not 0, is the callback that gives a JIT its linker.
	linkerCreator uintptr

	contextCreate          func() ref
	contextDispose         func(ref)
	bufferCopy             func(data *byte, size uintptr, name string) ref
	bufferStart            func(ref) *byte
	bufferSize             func(ref) uintptr
	disposeBuffer          func(ref)
	parseIR                func(context, buffer ref, module *ref, msg *message) int32
	verifyModule           func(module ref, action int32, msg *message) int32
	disposeModule          func(ref)
	setTarget              func(module ref, triple string)
	setDataLayout          func(module, layout ref)
	createDataLayout       func(machine ref) ref
	disposeDataLayout      func(ref)
	disposeMessage         func(message)
	errorMessage           func(ref) message
	disposeErrorMessage    func(message)
	defaultTriple, hostCPU func() message
	hostFeatures           func() message
	targetFromTriple       func(triple string, target *ref, msg *message) int32
	createMachine          func(target ref, triple, cpu, features string, level, reloc, model int32) ref
	disposeMachine         func(ref)
	createPassOptions      func() ref
	disposePassOptions     func(ref)
	runPasses              func(module ref, passes string, machine, options ref) ref
	emitToBuffer           func(machine, module ref, kind int32, msg *message, buffer *ref) int32
	createJIT              func(jit *ref, builder ref) ref
	createJITBuilder       func() ref
	setLinkerCreator       func(builder ref, creator, context uintptr)
	createOlderLinker      func(session ref) ref
	disposeJIT             func(ref) ref
	mainDylib              func(jit ref) ref
	addObject              func(jit, dylib, buffer ref) ref
	lookup                 func(jit ref, address *uint64, name string) ref
}

func (l *LLVM) functions() map[string]any {
	return map[string]any{
		"LLVMContextCreate": &l.contextCreate, "LLVMContextDispose": &l.contextDispose,
		"LLVMCreateMemoryBufferWithMemoryRangeCopy": &l.bufferCopy, "LLVMDisposeMemoryBuffer": &l.disposeBuffer,
		"LLVMGetBufferStart": &l.bufferStart, "LLVMGetBufferSize": &l.bufferSize,
		"LLVMParseIRInContext": &l.parseIR, "LLVMVerifyModule": &l.verifyModule, "LLVMDisposeModule": &l.disposeModule,
		"LLVMSetTarget": &l.setTarget, "LLVMSetModuleDataLayout": &l.setDataLayout,
		"LLVMCreateTargetDataLayout": &l.createDataLayout, "LLVMDisposeTargetData": &l.disposeDataLayout,
		"LLVMDisposeMessage": &l.disposeMessage, "LLVMGetErrorMessage": &l.errorMessage, "LLVMDisposeErrorMessage": &l.disposeErrorMessage,
		"LLVMGetDefaultTargetTriple": &l.defaultTriple, "LLVMGetHostCPUName": &l.hostCPU, "LLVMGetHostCPUFeatures": &l.hostFeatures,
		"LLVMGetTargetFromTriple": &l.targetFromTriple, "LLVMCreateTargetMachine": &l.createMachine, "LLVMDisposeTargetMachine": &l.disposeMachine,
		"LLVMCreatePassBuilderOptions": &l.createPassOptions, "LLVMDisposePassBuilderOptions": &l.disposePassOptions,
		"LLVMRunPasses": &l.runPasses, "LLVMTargetMachineEmitToMemoryBuffer": &l.emitToBuffer,
		"LLVMOrcCreateLLJIT": &l.createJIT, "LLVMOrcDisposeLLJIT": &l.disposeJIT, "LLVMOrcLLJITGetMainJITDylib": &l.mainDylib,
		"LLVMOrcCreateLLJITBuilder": &l.createJITBuilder, "LLVMOrcLLJITBuilderSetObjectLinkingLayerCreator": &l.setLinkerCreator,
		"LLVMOrcCreateRTDyldObjectLinkingLayerWithSectionMemoryManager": &l.createOlderLinker,
		"LLVMOrcLLJITAddObjectFile":                                     &l.addObject, "LLVMOrcLLJITLookup": &l.lookup,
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
	return l, l.initialize(lib)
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

func (l *LLVM) initialize(lib *dynlib.Library) error {
	arch, ok := map[string]string{"amd64": "X86", "arm64": "AArch64"}[runtime.GOARCH]
	if !ok {
		return errors.New("lux compiles for amd64 and arm64 processors, not " + runtime.GOARCH)
	}
	for _, part := range []string{"TargetInfo", "Target", "TargetMC", "AsmPrinter"} {
		var initialize func()
		if err := lib.Bind(&initialize, "LLVMInitialize"+arch+part); err != nil {
			return err
		}
		initialize()
	}
	l.triple, l.CPU, l.Features = l.take(l.defaultTriple()), l.take(l.hostCPU()), l.take(l.hostFeatures())
	var msg message
	if err := l.status(l.targetFromTriple(l.triple, &l.target, &msg), &msg); err != nil {
		return err
	}
	return l.chooseLinker()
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
