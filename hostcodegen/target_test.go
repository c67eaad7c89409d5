package hostcodegen_test

import (
	"bytes"
	"debug/elf"
	"debug/macho"
	"debug/pe"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/hostcodegen"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/plan/native"
	"github.com/lux/lux/schedule"
)

const lanes = 16

// squares is a kernel that stores one vector constant.
func squares(t *testing.T) (k *ir.Kernel) {
	x := lux.NewVar("x")
	out := lux.Define("out", lux.Vars{x}, x.Mul(x))
	opts := lux.Options{Target: "cpu", Schedule: schedule.New(), Observe: func(pass string, program ir.Stmt) error {
		if pass == lux.LastPass {
			k = ir.All[*ir.Launch](program)[0].Kernel
		}
		return nil
	}}
	opts.Schedule.Func(out).Vectorize(x, lanes)
	p := luxtest.Compile(t, lux.Program{Outputs: []lux.Output{out}}, opts)
	must(t, p.Prepare(out.Into(buffer.Must(buffer.New[int32](lanes)))))
	return k
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestMachineCodeRunsAtAnyMultipleOf32(t *testing.T) {
	k := squares(t)
	nop := map[string][]byte{"amd64": {0x90}, "arm64": {0x1f, 0x20, 0x03, 0xd5}}[runtime.GOARCH]
	for _, level := range native.Levels() {
		h, err := hostcodegen.OpenTarget(hostcodegen.Target{OS: runtime.GOOS, Arch: runtime.GOARCH, Level: level})
		must(t, err)
		code, err := h.MachineCode(k)
		must(t, err)
		for _, offset := range []int{0, 32} {
			loaded, err := native.Load(k.Name, append(bytes.Repeat(nop, offset/len(nop)), code...))
			must(t, err)
			got := make([]int32, lanes)
			must(t, loaded.Host([]unsafe.Pointer{unsafe.Pointer(&got[0]), unsafe.Pointer(new(int32))}, make([]byte, 64), nil, 0, 1, offset == 0))
			for i, v := range got {
				if int(v) != i*i {
					t.Fatalf("%s at %d: got %v", level, offset, got)
				}
			}
		}
	}
}

func TestObjectsHoldTheirSymbolsAndNothingToLink(t *testing.T) {
	k := squares(t)
	for _, system := range []string{"linux", "darwin", "windows"} {
		for _, arch := range []string{"amd64", "arm64"} {
			for _, level := range hostcodegen.Levels(arch) {
				target := hostcodegen.Target{OS: system, Arch: arch, Level: level}
				h, err := hostcodegen.OpenTarget(target)
				if system == "windows" && arch == "arm64" && err != nil && strings.Contains(err.Error(), "needs LLVM 18") {
					continue
				}
				must(t, err)
				code, err := h.MachineCode(k)
				must(t, err)
				object, err := h.Object(hostcodegen.Symbol{Name: "first", Code: code}, hostcodegen.Symbol{Name: "rax", Code: code})
				must(t, err)
				other, err := hostcodegen.OpenTarget(target)
				must(t, err)
				again, err := other.MachineCode(k)
				must(t, err)
				if got := linkage(t, system, object); !slices.Equal(got, []string{"first", "rax"}) || bytes.Count(object, again) != 2 {
					t.Errorf("%v: the object has %v, and the code %d times", target, got, bytes.Count(object, again))
				}
				if text, err := h.Assembly(k); err != nil || !strings.Contains(text, "ret") {
					t.Errorf("%v: the assembly is %q, %v", target, text, err)
				}
			}
		}
	}
}

// linkage lists an object's external symbols, defined or not.
func linkage(t *testing.T, system string, object []byte) (names []string) {
	switch r := bytes.NewReader(object); system {
	case "linux":
		f, err := elf.NewFile(r)
		must(t, err)
		symbols, err := f.Symbols()
		must(t, err)
		for _, s := range symbols {
			if elf.ST_BIND(s.Info) != elf.STB_LOCAL {
				names = append(names, s.Name)
			}
		}
	case "darwin":
		f, err := macho.NewFile(r)
		must(t, err)
		for _, s := range f.Symtab.Syms[f.Dysymtab.Nlocalsym:] {
			names = append(names, s.Name[1:])
		}
	default:
		f, err := pe.NewFile(r)
		must(t, err)
		for _, s := range f.Symbols {
			if s.StorageClass == 2 {
				names = append(names, s.Name)
			}
		}
	}
	return names
}

func TestWhatCannotBeCompiledForIsNamed(t *testing.T) {
	for want, target := range map[string]hostcodegen.Target{
		`"plan9"`: {OS: "plan9", Arch: "amd64", Level: "avx2"},
		`"386"`:   {OS: "linux", Arch: "386", Level: "avx2"},
		`"avx2"`:  {OS: "linux", Arch: "arm64", Level: "avx2"},
	} {
		if _, err := hostcodegen.OpenTarget(target); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v", target, err)
		}
	}
	h, err := hostcodegen.Open()
	must(t, err)
	if _, err := h.Object(hostcodegen.Symbol{Name: "a\"\n.text"}); err == nil {
		t.Error("a symbol that is no identifier was taken")
	}
}
