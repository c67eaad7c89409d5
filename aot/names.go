package aot

import (
	"cmp"
	"fmt"
	"go/build"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// words splits a name at all that cannot be in an identifier.
func words(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// camel joins a name's words, each with a capital.
func camel(name string) (joined string) {
	for _, word := range words(name) {
		first, size := utf8.DecodeRuneInString(word)
		joined += string(unicode.ToUpper(first)) + word[size:]
	}
	return joined
}

// exported makes a name an exported identifier, with a prefix if it cannot start one.
func exported(name, prefix string) string {
	if name = camel(name); !token.IsExported(name) {
		return prefix + name
	}
	return name
}

// local makes a name an identifier that is not exported.
func local(name, prefix string) string {
	name = camel(name)
	first, size := utf8.DecodeRuneInString(name)
	if !unicode.IsLetter(first) {
		return prefix + name
	}
	return string(unicode.ToLower(first)) + name[size:]
}

// plain keeps a name's words in lower case, if they are ASCII.
func plain(name, separator string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }), separator)
}

// Stem starts the name of each file that is generated for a pipeline. No system or tool reads more into it.
func Stem(name string) string {
	const longest = 64
	name = plain(name, "_")
	return cmp.Or(name[:min(len(name), longest)], "pipeline") + "_lux"
}

// PackageName is that of the Go package in a folder, or else one that follows from the folder's name.
func PackageName(dir string) (string, error) {
	if found, _ := build.ImportDir(dir, 0); found.Name != "" { // what is wrong with it is for the Go tool to say
		return found.Name, nil
	}
	dir, err := filepath.Abs(dir)
	name := plain(filepath.Base(dir), "")
	if !token.IsIdentifier(name) || name == "main" {
		name = "lux" + name + "gen"
	}
	return name, err
}

// A scope gives out identifiers.
type scope map[string]bool

// take gives a name, numbered if need be, such that each of its forms is free.
func (s scope) take(name string, forms ...string) string {
	forms = append(forms, "%s")
	for n, try := 2, name; ; n, try = n+1, fmt.Sprint(name, n) {
		taken := func(form string) bool { return s[fmt.Sprintf(form, try)] }
		if token.IsKeyword(try) || types.Universe.Lookup(try) != nil || slices.ContainsFunc(forms, taken) {
			continue
		}
		for _, form := range forms {
			s[fmt.Sprintf(form, try)] = true
		}
		return try
	}
}
