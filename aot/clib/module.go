package clib

import (
	"fmt"
	"strings"

	"github.com/lux/lux/aot/internal/plain"
	"github.com/lux/lux/hostcodegen"
	"github.com/lux/lux/ir"
)

// A module is the part of a library that is not the runtime, in LLVM's text form: its data and
// its public functions. A user's text is in it only as bytes.
type module struct {
	strings.Builder
	// defined has the name of each constant and kernel, so that those that are equal are there once.
	defined map[string]string
}

const null = "ptr null"

func (m *module) define(key string, definition func(name string) string) (pointer string) {
	if m.defined[key] == "" {
		m.defined[key] = fmt.Sprint("lux_", len(m.defined))
		m.WriteString(definition(m.defined[key]))
	}
	return "ptr @" + m.defined[key]
}

func (m *module) constant(value string, align int) (pointer string) {
	return m.define(fmt.Sprint(align, value), func(name string) string {
		return fmt.Sprintf("@%s = private unnamed_addr constant %s, align %d\n", name, value, align)
	})
}

func (m *module) kernel(k *kernel) (pointer string) {
	return m.define("code "+string(k.code), func(name string) string {
		return hostcodegen.Symbol{Name: name, Code: k.code}.Definition("internal")
	})
}

func (m *module) text(s string) (pointer string) {
	return m.constant(hostcodegen.Bytes([]byte(s+"\x00")), 1)
}

// fields lays out values of the form "type value" as C does a structure, or an array of them.
func (m *module) fields(values ...string) (pointer string) {
	types := make([]string, len(values))
	for i, v := range values {
		types[i], _, _ = strings.Cut(v, " ")
	}
	return m.constant("{"+strings.Join(types, ", ")+"} {"+strings.Join(values, ", ")+"}", 8)
}

func integer(bits, n int) string { return fmt.Sprintf("i%d %d", bits, n) }

func each[T any](list []T, f func(T) string) (values []string) {
	for _, item := range list {
		values = append(values, f(item))
	}
	return values
}

// module gives the runtime's library_t, and the functions that pass it.
func (lib *library) module() string {
	m := &module{defined: map[string]string{}}
	var arguments, scripts []string
	for _, a := range lib.arguments {
		arguments = append(arguments, m.argument(a)...)
	}
	longest := 0
	for _, s := range lib.scripts {
		scripts = append(scripts, integer(64, s.level.number), m.kernel(&s.own), m.fields(each(s.kernels, m.kernel)...), m.fields(each(s.formats, m.text)...))
		longest = max(longest, s.longest)
	}
	const version = 1
	metadata := m.fields(integer(32, version), integer(32, len(lib.arguments)), m.fields(arguments...), m.text(lib.halideTarget()), m.text(lib.name))
	alignments := each(lib.arguments, func(a argument) string { return integer(64, max(a.spec.Alignment, a.typ.Bytes())) })
	tables := each(lib.takes.Buffers[lib.takes.Inputs+lib.takes.Outputs:], m.table)
	library := m.fields(metadata, m.fields(alignments...), m.fields(tables...), integer(64, len(tables)), integer(64, longest), m.fields(scripts...))

	m.entry(lib.name, lib.arguments, library, false)
	m.entry(lib.name+"_size_outputs", lib.arguments, library, true)
	fmt.Fprintf(m, functions, lib.name, library, metadata)
	return m.String()
}

func (lib *library) halideTarget() string {
	return strings.NewReplacer("amd64", "x86-64", "arm64", "arm-64", "darwin", "osx").Replace(lib.Arch + "-" + lib.OS)
}

func (m *module) table(f *ir.Func) (pointer string) {
	const spare = 256 // which a kernel's last vector may read
	return m.constant(hostcodegen.Bytes(plain.TableBytes(f, spare)), 64)
}

// argument gives the fields of a halide_filter_argument_t.
func (m *module) argument(a argument) []string {
	code, bits := a.halideType()
	const oneLane = 1 << 16
	fields := []string{m.text(a.name), integer(32, a.kind), integer(32, len(a.dims())), integer(32, int(code)|int(bits)<<8|oneLane)}
	values := make([]*ir.Expr, 4)
	if v := a.param; v != nil {
		values = []*ir.Expr{v.Default, v.Min, v.Max, a.estimate}
	}
	fields = append(fields, each(values, func(e *ir.Expr) string {
		if e == nil {
			return null
		}
		return m.fields(fmt.Sprint("i64 ", int64(e.Bits)))
	})...)
	var estimates []string
	for _, r := range a.spec.Estimate {
		estimates = append(estimates, m.fields(integer(64, r.Min)), m.fields(integer(64, r.Extent)))
	}
	if estimates == nil {
		return append(fields, null)
	}
	return append(fields, m.fields(estimates...))
}

func (a argument) llvmType() string {
	switch {
	case a.param == nil:
		return "ptr"
	case a.typ == ir.Float32:
		return "float"
	case a.typ == ir.Float64:
		return "double"
	}
	return fmt.Sprint("i", a.typ.Bits)
}

// entry defines a function that hands the runtime its buffers, and a pointer to each scalar.
func (m *module) entry(name string, arguments []argument, library string, onlySize bool) {
	var params []string
	var body strings.Builder
	for i, a := range arguments {
		param := fmt.Sprintf("%s %%a%d", a.llvmType(), i)
		if params = append(params, param); a.kind == scalar {
			fmt.Fprintf(&body, "  %%s%d = alloca i64\n  store %s, ptr %%s%[1]d\n", i, param)
			param = fmt.Sprintf("ptr %%s%d", i)
		}
		fmt.Fprintf(&body, "  %%at%d = getelementptr ptr, ptr %%argv, i64 %[1]d\n  store %s, ptr %%at%[1]d\n", i, param)
	}
	fmt.Fprintf(m, entry, name, strings.Join(params, ", "), len(arguments), &body, library, truth(onlySize).Bits)
}

const entry = `define i32 @%s(%s) uwtable {
  %%argv = alloca [%d x ptr]
%s  %%code = call i32 @lux_call(%s, ptr %%argv, i32 %d)
  ret i32 %%code
}
`

const functions = `declare i32 @lux_call(ptr, ptr, i32)
declare void @lux_set_error_handler(ptr)
declare void @lux_set_allocator(ptr, ptr)
declare i32 @lux_set_num_threads(i32)
declare void @lux_release()

define i32 @%[1]s_argv(ptr %%argv) uwtable {
  %%code = tail call i32 @lux_call(%[2]s, ptr %%argv, i32 0)
  ret i32 %%code
}

define ptr @%[1]s_metadata() uwtable {
  ret %[3]s
}

define void @%[1]s_set_error_handler(ptr %%handler) uwtable {
  tail call void @lux_set_error_handler(ptr %%handler)
  ret void
}

define void @%[1]s_set_allocator(ptr %%allocate, ptr %%deallocate) uwtable {
  tail call void @lux_set_allocator(ptr %%allocate, ptr %%deallocate)
  ret void
}

define i32 @%[1]s_set_num_threads(i32 %%n) uwtable {
  %%old = tail call i32 @lux_set_num_threads(i32 %%n)
  ret i32 %%old
}

define void @%[1]s_release() uwtable {
  tail call void @lux_release()
  ret void
}
`

// symbols lists the library's public functions.
func (lib *library) symbols() []string {
	suffixes := []string{"", "_argv", "_metadata", "_release", "_set_allocator", "_set_error_handler", "_set_num_threads", "_size_outputs"}
	return each(suffixes, func(suffix string) string { return lib.name + suffix })
}
