package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// emit gives each generated file's text after its package clause.
func (s *selection) emit() map[string]string {
	return map[string]string{
		"constants_gen.go":    s.emitConstants(),
		"types_gen.go":        typesImports + s.emitTypes(false),
		"structures_gen.go":   typesImports + s.emitTypes(true),
		"stamps_gen.go":       s.emitStamps(),
		"commands_gen.go":     s.emitCommands(),
		"calls_gen.go":        s.emitCalls(),
		"table_gen.go":        s.emitTable(),
		"headers_gen_test.go": s.emitNames(),
	}
}

func (s *selection) emitConstants() string {
	var b strings.Builder
	b.WriteString("// Vulkan's constants.\nconst (\n")
	for _, name := range s.chosenConstants {
		fmt.Fprintf(&b, "%s = %s\n", constantName(name), s.constants[name])
	}
	b.WriteString(`)

// Result is VkResult. A negative one is a failure.
type Result int32

// String gives the result's name in C.
func (r Result) String() string {
switch r {
`)
	for _, name := range s.results {
		fmt.Fprintf(&b, "case %s:\nreturn %q\n", s.constants[name], name)
	}
	b.WriteString("}\nreturn \"VkResult \" + strconv.Itoa(int(r))\n}\n")
	return "import \"strconv\"\n\n" + b.String()
}

const typesImports = `import ("structs"; "unsafe")
`

const newText = `// New copies a structure to the heap and sets its SType.
func New[T any, P interface{ *T; stamp() }](s T) *T {
P(&s).stamp()
return &s
}
`

// emitTypes declares either the structures that have an sType, or all other types.
func (s *selection) emitTypes(stamped bool) string {
	var b strings.Builder
	for _, name := range slices.Sorted(maps.Keys(s.chosenTypes)) {
		if (s.types[name].sType() != "") != stamped {
			continue
		}
		fmt.Fprintf(&b, "\n// %s is %s.\ntype %[1]s ", goName(name), name)
		switch t := s.types[name]; {
		case t.Category == "struct":
			s.emitStruct(&b, t)
		case t.Base == "VK_DEFINE_HANDLE":
			b.WriteString("uintptr\n")
		default:
			b.WriteString("uint64\n")
		}
	}
	return b.String()
}

func (s *selection) emitStruct(b *strings.Builder, t typeDef) {
	b.WriteString("struct {\n_ structs.HostLayout\n")
	for _, m := range t.Members {
		fmt.Fprintf(b, "%s %s\n", exported(m.Name), s.goType(m))
	}
	b.WriteString("}\n")
}

func (s *selection) emitStamps() string {
	var b strings.Builder
	b.WriteString(newText)
	for _, name := range slices.Sorted(maps.Keys(s.chosenTypes)) {
		if sType := s.types[name].sType(); sType != "" {
			fmt.Fprintf(&b, "\nfunc (s *%s) stamp() { s.SType = %s }\n", goName(name), s.constants[sType])
		}
	}
	return b.String()
}

func (s *selection) emitCommands() string {
	var b strings.Builder
	b.WriteString("import \"unsafe\"\n")
	for _, name := range s.chosenCommands {
		c := s.commands[name]
		var params, args []string
		for _, p := range c.Params {
			goType, arg := s.goType(p), p.Name
			if strings.HasPrefix(goType, "*") {
				arg = "unsafe.Pointer(" + arg + ")"
			}
			params, args = append(params, p.Name+" "+goType), append(args, "uintptr("+arg+")")
		}
		call := fmt.Sprintf("call%d(c.%s, %s)", len(args), name, strings.Join(args, ", "))
		result := ""
		if c.Proto.Type != "void" {
			result = s.goType(c.Proto)
			call = fmt.Sprintf("return %s(%s)", result, call)
		}
		fmt.Fprintf(&b, "\n// %s calls %s.\nfunc (c *Commands) %[1]s(%[3]s) %s {\ndefer hold(%s).Unlock()\n%s\n}\n",
			goName(name), name, strings.Join(params, ", "), result, lockFor(name), call)
	}
	return b.String()
}

// lockFor names the side of the layers' lock that a command takes.
func lockFor(command string) string {
	switch command {
	case "vkCreateInstance", "vkDestroyInstance", "vkCreateDevice", "vkDestroyDevice":
		return "alone"
	}
	return "beside"
}

const callsText = `import (
"sync"

"github.com/ebitengine/purego"
)

// argumentLists spares each call the allocation that purego would make for its arguments.
var argumentLists = sync.Pool{New: func() any { return new([%d]uintptr) }}

// call takes addresses as integers, so it is reached only through the functions below. Their
// directive puts what the arguments point to on the heap, and keeps it alive until they return.
// They are not variadic, since that list would then go to the heap too.
func call(command uintptr, args ...uintptr) uintptr {
list := argumentLists.Get().(*[%[1]d]uintptr)
result, _, _ := purego.SyscallN(command, list[:copy(list[:], args)]...)
argumentLists.Put(list)
return result
}
`

// emitCalls declares a function for each number of arguments that a command has.
func (s *selection) emitCalls() string {
	var counts []int
	for _, name := range s.chosenCommands {
		counts = append(counts, len(s.commands[name].Params))
	}
	slices.Sort(counts)
	var b strings.Builder
	fmt.Fprintf(&b, callsText, slices.Max(counts))
	for _, count := range slices.Compact(counts) {
		args := "command"
		for i := range count {
			args += fmt.Sprintf(", a%d", i)
		}
		fmt.Fprintf(&b, "\n//go:uintptrescapes\nfunc call%d(%s uintptr) uintptr {\nreturn call(%[2]s)\n}\n", count, args)
	}
	return b.String()
}

const tableText = `import (
"cmp"
"unsafe"
)

// Commands holds the addresses of Vulkan's commands. One that is missing is zero.
type Commands struct {
%s
}

// Load looks up the commands of an instance, or for 0 those that need no instance,
// given the address of vkGetInstanceProcAddr.
func Load(getProc uintptr, instance Instance) *Commands {
c := new(Commands)
find := finder(getProc, uintptr(instance))
if instance == 0 {
%s
return c
}
%s
return c
}

// ForDevice adds the commands of one of the instance's devices to a copy of c.
func (c Commands) ForDevice(device Device) *Commands {
find := finder(c.vkGetDeviceProcAddr, uintptr(device))
%s
return &c
}

// finder looks a command up under its name in the core, then as an extension.
func finder(getProc, handle uintptr) func(string) uintptr {
find := func(name string) uintptr {
return call2(getProc, handle, uintptr(unsafe.Pointer(CString(name))))
}
return func(name string) uintptr { return cmp.Or(find(name), find(name+"KHR")) }
}

// CString gives s with a terminating zero.
func CString(s string) *byte { return &append([]byte(s), 0)[0] }

// GoString copies a string that ends with a zero.
func GoString(s *byte) string {
n := 0
for s != nil && *(*byte)(unsafe.Add(unsafe.Pointer(s), n)) != 0 {
n++
}
return string(unsafe.Slice(s, n))
}
`

func (s *selection) emitTable() string {
	var fields, global, instance, device []string
	for _, name := range s.chosenCommands {
		level := &global
		switch first := s.commands[name].Params[0].Type; {
		case first == "VkInstance" || first == "VkPhysicalDevice" || name == "vkGetDeviceProcAddr":
			level = &instance
		case s.types[first].Category == "handle":
			level = &device
		}
		fields = append(fields, name+" uintptr")
		*level = append(*level, fmt.Sprintf("c.%s = find(%[1]q)", name))
	}
	lines := func(l []string) string { return strings.Join(l, "\n") }
	return fmt.Sprintf(tableText, lines(fields), lines(global), lines(instance), lines(device))
}

// emitNames lists the declarations by C name, for the test against the C headers.
func (s *selection) emitNames() string {
	var b strings.Builder
	b.WriteString("import (\n\"reflect\"\n\"testing\"\n\n\"github.com/lux/lux/tools/vkgen/headers\"\n)\n\n")
	b.WriteString("func TestDeclarationsMatchTheCHeaders(t *testing.T) {\nheaders.Check(t, map[string]reflect.Type{\n")
	for _, name := range slices.Sorted(maps.Keys(s.chosenTypes)) {
		fmt.Fprintf(&b, "%q: reflect.TypeFor[%s](),\n", name, goName(name))
	}
	b.WriteString("}, map[string]uint64{\n")
	for _, name := range s.chosenConstants {
		if !strings.HasPrefix(s.constants[name], `"`) {
			fmt.Fprintf(&b, "%q: %s & (1<<64 - 1),\n", name, constantName(name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.chosenTypes)) {
		if sType := s.types[name].sType(); sType != "" {
			fmt.Fprintf(&b, "%q: uint64(New(%s{}).SType),\n", sType, goName(name))
		}
	}
	b.WriteString("})\n}\n")
	return b.String()
}
