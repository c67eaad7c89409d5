package hostcodegen

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/lux/lux/hostcodegen/internal/llvm"
)

// A Symbol is a kernel's [Host.MachineCode] and the C identifier that a linker knows it by.
type Symbol struct {
	Name string
	Code []byte
}

var identifier = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// Object wraps kernels, of any level, in an object file for the Host's system. It has
// no imports and no relocations, so it suits a C linker and, as a .syso file, Go's own.
func (h *Host) Object(symbols ...Symbol) ([]byte, error) {
	var text strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&text, "module asm \""+format+"\"\n", args...) }
	line(".text")
	for _, s := range symbols {
		if !identifier.MatchString(s.Name) {
			return nil, fmt.Errorf("the symbol %q is not a C identifier", s.Name)
		}
		name := `\22` + s.Name + `\22`
		switch h.os {
		case "darwin":
			name = `\22_` + s.Name + `\22`
		case "windows":
			line(".def %s; .scl 2; .type 32; .endef", name)
		default:
			line(".type %s, @function", name)
			line(".size %s, %d", name, len(s.Code))
		}
		line(".globl %s", name)
		line(".p2align 6")
		line("%s:", name)
		for row := range slices.Chunk(s.Code, 1024) {
			line(".byte %s", strings.ReplaceAll(strings.Trim(fmt.Sprint(row), "[]"), " ", ","))
		}
	}
	return h.llvm.Compile(text.String(), "verify", h.machine(), llvm.Object)
}

func (h *Host) machine() llvm.Machine {
	return llvm.Machine{Triple: triple(h.os, h.arch), Processor: h.processor}
}
