package llvm

import (
	"bytes"
	"errors"
	"strings"
	"unsafe"
)

// The values of LLVM's enumerations that are used here.
const (
	levelAggressive = 3
	relocPIC        = 2
	modelTiny       = 2
	modelSmall      = 3
	hidden          = 1
	internalLinkage = 8
	verifyReturns   = 2
)

// An Output is a kind of file that LLVM writes.
type Output int32

// The kinds of output.
const (
	Assembly Output = iota
	Object
)

// A Processor is a model and its features, as LLVM names them.
type Processor struct{ CPU, Features string }

// A Machine is a processor and the system that it runs.
type Machine struct {
	Triple string
	Processor
	// Tiny makes arm64 code find its constants by their distance, not by their page.
	Tiny bool
}

// Compile links modules in LLVM's text form, optimizes them with the given pass pipeline,
// and generates code for the given machine. It may be called from many goroutines.
func (l *LLVM) Compile(m Machine, passes string, output Output, sources ...string) ([]byte, error) {
	machine, err := l.newMachine(m)
	if err != nil {
		return nil, err
	}
	defer l.disposeMachine(machine)
	context := l.contextCreate()
	defer l.contextDispose(context)
	module, err := l.link(context, sources)
	if err != nil {
		return nil, err
	}
	var result ref
	var msg message
	if err := l.status(l.verifyModule(module, verifyReturns, &msg), &msg); err != nil {
		return nil, err
	}

	layout, options := l.createDataLayout(machine), l.createPassOptions()
	defer l.disposeDataLayout(layout)
	defer l.disposePassOptions(options)
	l.setTarget(module, m.Triple)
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

// link gives one module, which the context owns. Its hidden functions become local.
func (l *LLVM) link(context ref, sources []string) (whole ref, err error) {
	for _, source := range sources {
		var module ref
		var msg message
		if err := l.status(l.parseIR(context, l.bufferCopy(unsafe.StringData(source), uintptr(len(source)), "kernel"), &module, &msg), &msg); err != nil {
			return 0, err
		}
		if whole == 0 {
			whole = module
		} else if l.linkModules(whole, module) != 0 {
			return 0, errors.New("LLVM could not link the modules")
		}
	}
	for f := l.firstFunction(whole); f != 0; f = l.nextFunction(f) {
		if l.visibility(f) == hidden && l.isDeclaration(f) == 0 {
			l.setLinkage(f, internalLinkage)
		}
	}
	return whole, nil
}

func (l *LLVM) newMachine(m Machine) (ref, error) {
	arch, _, _ := strings.Cut(m.Triple, "-")
	if err := l.backEnds[arch]; err != nil {
		return 0, err
	}
	var target ref
	var msg message
	if err := l.status(l.targetFromTriple(m.Triple, &target, &msg), &msg); err != nil {
		return 0, err
	}
	model := int32(modelSmall)
	if m.Tiny {
		model = modelTiny
	}
	return l.createMachine(target, m.Triple, m.CPU, m.Features, levelAggressive, relocPIC, model), nil
}
