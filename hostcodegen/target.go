package hostcodegen

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/lux/lux/hostcodegen/internal/llvm"
)

// A Target is a machine that need not be this one.
type Target struct {
	// OS and Arch are as in GOOS and GOARCH: linux, darwin or windows, and amd64 or arm64.
	OS, Arch string
	// Level is one of the architecture's [Levels].
	Level string
}

var (
	architectures = map[string]string{"amd64": "x86_64", "arm64": "aarch64"}
	systems       = map[string]string{"linux": "unknown-linux-gnu", "darwin": "apple-macosx11.0.0", "windows": "pc-windows-msvc"}
)

func triple(os, arch string) string { return architectures[arch] + "-" + systems[os] }

// Levels names the sets of instructions of an architecture, each of which includes those before it.
func Levels(arch string) (names []string) {
	for _, l := range levels {
		if l.arch == arch {
			names = append(names, l.name)
		}
	}
	return names
}

// OpenTarget is Open for a named machine. The Host remembers what it has compiled, since
// a pipeline's plans for different layouts have most of their kernels in common.
func OpenTarget(t Target) (*Host, error) {
	choices := func(m map[string]string) string { return strings.Join(slices.Sorted(maps.Keys(m)), " or ") }
	i := slices.IndexFunc(levels, func(l level) bool { return l.arch == t.Arch && l.name == t.Level })
	switch {
	case systems[t.OS] == "":
		return nil, fmt.Errorf("lux does not compile for the system %q; choose %s", t.OS, choices(systems))
	case architectures[t.Arch] == "":
		return nil, fmt.Errorf("lux does not compile for the processor %q; choose %s", t.Arch, choices(architectures))
	case i < 0:
		return nil, fmt.Errorf("%s has no level %q; choose %s", t.Arch, t.Level, strings.Join(Levels(t.Arch), " or "))
	}
	l, err := llvm.Load()
	if err != nil {
		return nil, err
	}
	// Earlier releases cannot probe an arm64 stack without calling a library.
	const probing = 18
	if t.OS == "windows" && t.Arch == "arm64" && l.Version[0] < probing {
		return nil, fmt.Errorf("code for windows/arm64 needs LLVM %d or newer, but %s is release %d", probing, l.Library, l.Version[0])
	}
	return &Host{l, levels[i].Processor, t.OS, t.Arch, new(sync.Map)}, nil
}
