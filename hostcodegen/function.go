package hostcodegen

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/simplify"
)

// symbol is the name of every kernel's function. No text of the user's reaches LLVM.
const symbol = "kernel"

// A value is an operand in LLVM's text form.
type value struct{ t, name string }

func (v value) String() string { return v.t + " " + v.name }

// A function is the text of one kernel, as it is written.
type function struct {
	host         *Host
	entry, code  strings.Builder
	declarations map[string]bool
	next         int
	straight     int // instructions since the last label
	values       *ir.Values[value]
	memory       map[*ir.Func]value
	constants    map[value]value
	ranges       *simplify.Simplifier
	// atHand lists the OpIfs that may be evaluated now, and hasIf finds those that hold one.
	atHand []*ir.Expr
	hasIf  func(*ir.Expr) bool
	// streamed is as in ir.KernelBuffer, and unfenced says that some store has gone past the cache.
	streamed map[*ir.Func]*ir.Expr
	unfenced bool
}

func (f *function) name(prefix string) string {
	f.next++
	return fmt.Sprint(prefix, f.next)
}

func (f *function) line(format string, args ...any) { fmt.Fprintf(&f.code, "  "+format+"\n", args...) }

func (f *function) label(name string) {
	fmt.Fprintf(&f.code, "%s:\n", name)
	f.straight = 0
}

// maxStraight is the most instructions in a basic block, as LLVM's time for one grows with the square of its length.
const maxStraight = 2048

// inst adds an instruction whose result has type t.
func (f *function) inst(t, format string, args ...any) value {
	if f.straight++; f.straight == maxStraight {
		f.poll() // LLVM would undo a branch that is always taken
	}
	v := value{t, f.name("%v")}
	f.line("%s = %s", v.name, fmt.Sprintf(format, args...))
	return v
}

// opaque hides from LLVM what v is, by passing it through empty assembly in a class of registers.
func (f *function) opaque(v value, class string) value {
	return f.inst(v.t, opaqueText, v.t, class, v)
}

const opaqueText = `call %s asm "", "=%s,0"(%v) readnone nounwind willreturn`

// opaqueConstant is opaque at the start of the kernel, as LLVM moves no assembly out of a branch.
func (f *function) opaqueConstant(k value, class string) value {
	if f.constants[k] == (value{}) {
		f.constants[k] = value{k.t, f.name("%k")}
		fmt.Fprintf(&f.entry, "  %s = "+opaqueText+"\n", f.constants[k].name, k.t, class, k)
	}
	return f.constants[k]
}

func join(list []value, part func(value) string) string {
	parts := make([]string, len(list))
	for i, v := range list {
		parts[i] = part(v)
	}
	return strings.Join(parts, ", ")
}

// intrinsic calls one of LLVM's own functions.
func (f *function) intrinsic(t, name string, args ...value) value {
	return f.call("", t, name, args...)
}

// call is intrinsic with fast-math flags.
func (f *function) call(flags, t, name string, args ...value) value {
	f.declarations[fmt.Sprintf("declare %s @llvm.%s(%s)", t, name, join(args, func(v value) string { return v.t }))] = true
	return f.inst(t, "call %s%s @llvm.%s(%s)", flags, t, name, join(args, value.String))
}

// source gives a kernel as a module in LLVM's text form.
func (h *Host) source(k *ir.Kernel) string {
	f := &function{host: h, declarations: map[string]bool{}, values: ir.NewValues[value](k.Body), memory: map[*ir.Func]value{}}
	f.constants, f.streamed = map[value]value{}, map[*ir.Func]*ir.Expr{}
	f.ranges, f.hasIf = simplify.New(), ir.Contains(func(e *ir.Expr) bool { return e.Op == ir.OpIf })
	// Only a parameter can promise not to alias, so the body is a function that takes the buffers.
	var buffers []value
	var wrapper strings.Builder
	for i := range len(k.Buffers) + 1 {
		v := value{"ptr", "%stop"}
		if i < len(k.Buffers) {
			v.name = fmt.Sprintf("%%buffer%d", i)
			f.memory[k.Buffers[i].Func], f.streamed[k.Buffers[i].Func] = v, k.Buffers[i].Streamed
		}
		buffers = append(buffers, v)
		fmt.Fprintf(&wrapper, "  %s.at = getelementptr ptr, ptr %%buffers, i64 %d\n  %[1]s = load ptr, ptr %[1]s.at\n", v.name, i)
	}
	for i, v := range k.Scalars {
		at, t := f.inst("ptr", "getelementptr i8, ptr %%scalars, i64 %d", i*ir.ScalarBytes), typeOf(v.Type)
		f.values.Set(v.Expr(), f.inst(t, "load %s, %v, align 1", t, at))
	}
	f.values.Set(k.Spans[0].First.Expr(), value{"i64", "%begin"})
	f.values.Set(k.Spans[0].Last.Expr(), f.inst("i64", "add nsw i64 %%end, -1"))
	f.stmt(k.Body)

	const rest = "ptr noalias %scalars, ptr noalias %scratch, i64 %begin, i64 %end"
	unaliased := join(buffers, func(v value) string { return "ptr noalias " + v.name })
	convention, attributes := h.convention()
	fence := f.fence()
	return fmt.Sprintf(moduleText, unaliased, rest, &f.entry, &f.code, symbol, &wrapper,
		strings.Join(slices.Sorted(maps.Keys(f.declarations)), "\n"), 8*h.VectorBytes(), convention, attributes, fence)
}

// moduleText forbids calls to the C library, as nothing would link them.
const moduleText = `define internal void @body(%[1]s, %[2]s) alwaysinline #0 {
%[3]s%[4]s  ret void
}

define %[9]svoid @%[5]s(ptr %%buffers, %[2]s) #0 {
%[6]s  call void @body(%[1]s, %[2]s)
%[11]s  ret void
}

%[7]s

attributes #0 = { nounwind "no-builtins" %[10]s"prefer-vector-width"="%[8]d" }
`
