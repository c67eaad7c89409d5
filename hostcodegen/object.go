package hostcodegen

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/lux/lux/hostcodegen/internal/llvm"
)

// A Symbol is a kernel's [Host.MachineCode] and the C identifier that a linker knows it by.
type Symbol struct {
	Name string
	Code []byte
	// Shared lets other objects in a program have the same name, for the same code.
	Shared bool
}

// IsIdentifier reports whether a name can be a Symbol's.
var IsIdentifier = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`).MatchString

// Object wraps kernels, of any level, in an object file for the Host's system. It has
// no imports and no relocations, so it suits a C linker and, as a .syso file, Go's own.
func (h *Host) Object(symbols ...Symbol) ([]byte, error) {
	var text strings.Builder
	for _, s := range symbols {
		if !IsIdentifier(s.Name) {
			return nil, fmt.Errorf("the symbol %q is not a C identifier", s.Name)
		}
		switch {
		case !s.Shared:
			text.WriteString(s.Definition("external"))
		case h.os == "windows": // which merges sections, not symbols; and Go's linker needs their names to differ
			fmt.Fprintf(&text, "$%s = comdat any\n%s", s.Name, s.define("weak_odr", `section ".text$lux" comdat `))
		default:
			text.WriteString(s.Definition("weak_odr"))
		}
	}
	return h.Link(text.String())
}

// Definition is the symbol as a function in LLVM's text form, with one of LLVM's kinds of linkage.
func (s Symbol) Definition(linkage string) string { return s.define(linkage, "") }

func (s Symbol) define(linkage, group string) string {
	return fmt.Sprintf("define %s void @%s() naked nounwind %salign 64 prologue %s {\n  unreachable\n}\n", linkage, s.Name, group, Bytes(s.Code))
}

// Bytes is a constant array, with its type, in LLVM's text form.
func Bytes(data []byte) string {
	const digits = "0123456789ABCDEF"
	text := fmt.Appendf(nil, `[%d x i8] c"`, len(data))
	for _, b := range data {
		text = append(text, '\\', digits[b>>4], digits[b&15])
	}
	return string(append(text, '"'))
}

// Link makes one object file, which every processor of the Host's architecture runs, of modules
// in LLVM's text form. It does not optimize them. Their hidden functions are local to it.
func (h *Host) Link(modules ...string) ([]byte, error) {
	return h.llvm.Compile(llvm.Machine{Triple: triple(h.os, h.arch)}, "globaldce", llvm.Object, modules...)
}
