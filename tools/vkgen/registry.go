package main

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A registry is vk.xml, indexed by C name.
type registry struct {
	types     map[string]typeDef
	commands  map[string]command
	constants map[string]string // as Go expressions
	results   []string          // the constants of VkResult
}

type typeDef struct {
	api
	Category string  `xml:"category,attr"`
	NameAttr string  `xml:"name,attr"`
	Alias    string  `xml:"alias,attr"`
	Name     string  `xml:"name"`
	Base     string  `xml:"type"`
	Members  []field `xml:"member"`
}

// sType names the constant that identifies a structure, or is empty.
func (t typeDef) sType() string {
	if len(t.Members) == 0 {
		return ""
	}
	return t.Members[0].Values
}

type command struct {
	api
	Proto  field   `xml:"proto"`
	Params []field `xml:"param"`
}

// A field is a member, a parameter or a result.
type field struct {
	api
	Type   string `xml:"type"`
	Name   string `xml:"name"`
	Length string `xml:"enum"`
	Text   string `xml:",chardata"`
	Values string `xml:"values,attr"`
}

type enum struct {
	api
	Name      string `xml:"name,attr"`
	Value     string `xml:"value,attr"`
	BitPos    string `xml:"bitpos,attr"`
	Offset    *int   `xml:"offset,attr"`
	Extension int    `xml:"extnumber,attr"`
	Dir       string `xml:"dir,attr"`
	Extends   string `xml:"extends,attr"`
}

// api marks the entries that exist only in Vulkan SC.
type api struct {
	API string `xml:"api,attr"`
}

func (a api) foreign() bool {
	return a.API != "" && !slices.Contains(strings.Split(a.API, ","), "vulkan")
}

type addition struct {
	Number string `xml:"number,attr"`
	Enums  []enum `xml:"require>enum"`
}

type document struct {
	Types    []typeDef `xml:"types>type"`
	Commands []command `xml:"commands>command"`
	Groups   []struct {
		Name  string `xml:"name,attr"`
		Enums []enum `xml:"enum"`
	} `xml:"enums"`
	Features   []addition `xml:"feature"`
	Extensions []addition `xml:"extensions>extension"`
}

func readRegistry(path string) (*registry, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%w (on Debian, install libvulkan-dev)", err)
	}
	var doc document
	if err := xml.Unmarshal(text, &doc); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	r := &registry{types: map[string]typeDef{}, commands: map[string]command{}, constants: map[string]string{}}
	for _, t := range slices.DeleteFunc(doc.Types, typeDef.foreign) {
		t.Name = cmp.Or(t.Name, t.NameAttr)
		t.Members = slices.DeleteFunc(t.Members, field.foreign)
		r.types[t.Name] = t
	}
	for _, c := range slices.DeleteFunc(doc.Commands, command.foreign) {
		c.Params = slices.DeleteFunc(c.Params, field.foreign)
		r.commands[c.Proto.Name] = c
	}
	for _, group := range doc.Groups {
		for _, e := range group.Enums {
			if r.addConstant(e); group.Name == "VkResult" && e.Value != "" {
				r.results = append(r.results, e.Name)
			}
		}
	}
	for _, a := range append(doc.Features, doc.Extensions...) {
		number, _ := strconv.Atoi(a.Number) // a feature's is a version, and its enums carry their own
		for _, e := range a.Enums {
			e.Extension = cmp.Or(e.Extension, number)
			r.addConstant(e)
		}
	}
	return r, nil
}

func (r *registry) addConstant(e enum) {
	switch {
	case e.foreign():
	case e.BitPos != "":
		r.constants[e.Name] = "1 << " + e.BitPos
	case e.Offset != nil:
		r.constants[e.Name] = e.Dir + strconv.Itoa(1_000_000_000+(e.Extension-1)*1000+*e.Offset)
	case e.Value != "":
		r.constants[e.Name] = strings.NewReplacer("(~0ULL)", "1<<64 - 1", "(~0U)", "1<<32 - 1").Replace(e.Value)
	}
}

var literalLength = regexp.MustCompile(`\[\d+\]`)

// arrayPrefix gives the Go prefix, such as "[3]", for a field that is an array.
func (r *registry) arrayPrefix(f field) string {
	if f.Length != "" {
		return "[" + r.constants[f.Length] + "]"
	}
	return strings.Join(literalLength.FindAllString(f.Text, -1), "")
}
