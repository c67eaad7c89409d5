package main

import (
	"maps"
	"slices"
	"strings"
)

// A selection is the part of the registry to declare, as C names.
type selection struct {
	*registry
	chosenTypes     map[string]bool
	chosenCommands  []string
	chosenConstants []string
}

func choose(r *registry, u uses) *selection {
	s := &selection{registry: r, chosenTypes: map[string]bool{}}
	for _, name := range slices.Sorted(maps.Keys(r.commands)) {
		if c := r.commands[name]; name != "" && (u.selected[goName(name)] || name == "vkGetDeviceProcAddr") {
			s.chosenCommands = append(s.chosenCommands, name)
			for _, p := range c.Params {
				s.addType(p.Type)
			}
		}
	}
	for name := range r.types {
		if u.qualified[goName(name)] {
			s.addType(name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.constants)) {
		if u.qualified[constantName(name)] {
			s.chosenConstants = append(s.chosenConstants, name)
		}
	}
	return s
}

// addType chooses a struct or a handle, and those that it contains.
func (s *selection) addType(name string) {
	t := s.types[name]
	if s.chosenTypes[name] || t.Alias != "" || t.Category != "struct" && t.Category != "handle" {
		return
	}
	s.chosenTypes[name] = true
	for _, m := range t.Members {
		s.addType(m.Type)
	}
}

// goName turns VkBuffer into Buffer, and vkCreateBuffer into CreateBuffer.
func goName(name string) string { return strings.TrimPrefix(strings.TrimPrefix(name, "Vk"), "vk") }

// constantName turns VK_QUEUE_COMPUTE_BIT into QueueComputeBit.
func constantName(name string) string {
	words := strings.Split(strings.TrimPrefix(name, "VK_"), "_")
	for i, word := range words {
		if word != "KHR" && word != "EXT" {
			words[i] = exported(strings.ToLower(word))
		}
	}
	return strings.Join(words, "")
}

func exported(name string) string {
	if name == "" {
		return ""
	}
	return strings.ToUpper(name[:1]) + name[1:]
}

var scalarTypes = map[string]string{
	"char": "byte", "uint8_t": "uint8", "uint16_t": "uint16", "uint32_t": "uint32", "uint64_t": "uint64",
	"int32_t": "int32", "int64_t": "int64", "size_t": "uintptr", "float": "float32", "VkResult": "Result",
}

// goType gives the Go type of a field. Enumerations and flags become plain integers.
func (s *selection) goType(f field) string {
	pointers := strings.Repeat("*", strings.Count(f.Text, "*"))
	if f.Type == "void" {
		return s.arrayPrefix(f) + pointers[1:] + "unsafe.Pointer"
	}
	return s.arrayPrefix(f) + pointers + s.baseType(f.Type)
}

func (s *selection) baseType(name string) string {
	if scalar, ok := scalarTypes[name]; ok {
		return scalar
	}
	switch t := s.types[name]; {
	case t.Alias != "":
		return s.baseType(t.Alias)
	case t.Category == "enum":
		return "uint32"
	case t.Category == "union": // as its bits; the test against the headers refuses a larger one
		return "uint64"
	case t.Category == "funcpointer":
		return "uintptr"
	case t.Category == "basetype" || t.Category == "bitmask":
		return s.baseType(t.Base)
	}
	return goName(name)
}
