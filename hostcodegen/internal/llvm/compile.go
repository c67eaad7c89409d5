package llvm

import (
	"bytes"
	"runtime"
	"unsafe"

	"github.com/ebitengine/purego"
)

// The values of LLVM's enumerations that are used here.
const (
	levelAggressive = 3
	relocPIC        = 2
	modelSmall      = 3
	verifyReturns   = 2
	objectFile      = 1
)

// A Processor is a model and its features, as LLVM names them.
type Processor struct{ CPU, Features string }

// Compile optimizes a module in LLVM's text form with the given pass pipeline,
// and generates an object for the given processor. It may be called from many goroutines.
func (l *LLVM) Compile(source, passes string, p Processor) ([]byte, error) {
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

	machine := l.createMachine(l.target, l.triple, p.CPU, p.Features, levelAggressive, relocPIC, modelSmall)
	defer l.disposeMachine(machine)
	layout, options := l.createDataLayout(machine), l.createPassOptions()
	defer l.disposeDataLayout(layout)
	defer l.disposePassOptions(options)
	l.setTarget(module, l.triple)
	l.setDataLayout(module, layout)
	if err := l.check(l.runPasses(module, passes, machine, options)); err != nil {
		return nil, err
	}
	if err := l.status(l.emitToBuffer(machine, module, objectFile, &msg, &result), &msg); err != nil {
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

func (l *LLVM) newJIT() (jit ref, err error) {
	builder := l.createJITBuilder()
	if l.linkerCreator != 0 {
		l.setLinkerCreator(builder, l.linkerCreator, 0)
	}
	err = l.check(l.createJIT(&jit, builder))
	return jit, err
}

// chooseLinker keeps LLVM's default linker if that starts. LLVM 17's does not: it
// looks for its own symbols in the whole process, and they are kept private so
// that a driver can load another LLVM.
func (l *LLVM) chooseLinker() error {
	jit, err := l.newJIT()
	if err != nil {
		l.linkerCreator = purego.NewCallback(func(_, session, _ ref) ref { return l.createOlderLinker(session) })
		jit, err = l.newJIT()
	}
	if err != nil {
		return err
	}
	return l.check(l.disposeJIT(jit))
}

// Link loads an object that imports nothing, and finds a function in it.
func (l *LLVM) Link(object []byte, name string) (*Function, error) {
	jit, err := l.newJIT()
	if err != nil {
		return nil, err
	}
	f := &Function{}
	runtime.AddCleanup(f, func(jit ref) { _ = l.check(l.disposeJIT(jit)) }, jit)
	if err := l.check(l.addObject(jit, l.mainDylib(jit), l.bufferCopy(&object[0], uintptr(len(object)), name))); err != nil {
		return nil, err
	}
	var address uint64
	err = l.check(l.lookup(jit, &address, name))
	f.Address = uintptr(address)
	return f, err
}
