package llvm

import (
	"bytes"
	"runtime"
	"unsafe"
)

// Output is what Compile produces.
type Output int32

// The values of LLVMCodeGenFileType.
const (
	Assembly Output = iota
	Object
)

// The values of LLVM's other enumerations that are used here.
const (
	levelAggressive = 3
	relocPIC        = 2
	modelSmall      = 3
	verifyReturns   = 2
)

// Compile optimizes a module in LLVM's text form with the given pass pipeline,
// and generates code for this processor. It may be called from many goroutines.
func (l *LLVM) Compile(source, passes string, output Output) ([]byte, error) {
	context := l.contextCreate()
	defer l.contextDispose(context)
	var module, result ref
	var msg message
	if err := l.status(l.parseIR(context, l.bufferCopy(unsafe.StringData(source), uintptr(len(source)), "kernel"), &module, &msg), &msg); err != nil {
		return nil, err
	}
	defer l.disposeModule(module)
	if err := l.status(l.verifyModule(module, verifyReturns, &msg), &msg); err != nil {
		return nil, err
	}

	machine := l.createMachine(l.target, l.triple, l.CPU, l.Features, levelAggressive, relocPIC, modelSmall)
	defer l.disposeMachine(machine)
	layout, options := l.createDataLayout(machine), l.createPassOptions()
	defer l.disposeDataLayout(layout)
	defer l.disposePassOptions(options)
	l.setTarget(module, l.triple)
	l.setDataLayout(module, layout)
	if err := l.check(l.runPasses(module, passes, machine, options)); err != nil {
		return nil, err
	}
	if err := l.status(l.emitToBuffer(machine, module, int32(output), &msg, &result), &msg); err != nil {
		return nil, err
	}
	defer l.disposeBuffer(result)
	return bytes.Clone(unsafe.Slice(l.bufferStart(result), l.bufferSize(result))), nil
}

// A Function is machine code in memory, which is freed once this is unreachable.
type Function struct {
	// Address may be called for as long as the Function is kept alive.
	Address uintptr
	// A value with no pointers could share its block, and its cleanup, with others.
	_ *byte
}

// Link loads an object that imports nothing, and finds a function in it.
func (l *LLVM) Link(object []byte, name string) (*Function, error) {
	var jit ref
	if err := l.check(l.createJIT(&jit, 0)); err != nil {
		return nil, err
	}
	f := &Function{}
	runtime.AddCleanup(f, func(jit ref) { _ = l.check(l.disposeJIT(jit)) }, jit)
	if err := l.check(l.addObject(jit, l.mainDylib(jit), l.bufferCopy(&object[0], uintptr(len(object)), name))); err != nil {
		return nil, err
	}
	var address uint64
	err := l.check(l.lookup(jit, &address, name))
	f.Address = uintptr(address)
	return f, err
}
