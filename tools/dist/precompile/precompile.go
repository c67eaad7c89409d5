// Package precompile generates the CPU code that the archives carry.
package precompile

import (
	"context"
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/lux/lux/aot"
	"github.com/lux/lux/cli"
)

// Variants is an entry with some of its choices, each as choice=value|value. It stands for every combination of those.
type Variants struct {
	Entry   string
	Choices []string
}

func (v Variants) String() string {
	return strings.TrimSpace(fmt.Sprintf("%-14s %s", v.Entry, strings.Join(v.Choices, "  ")))
}

// Settings lists the combinations.
func (v Variants) Settings() []cli.Settings {
	all := []cli.Settings{{}}
	for _, choice := range v.Choices {
		name, values, _ := strings.Cut(choice, "=")
		var longer []cli.Settings
		for value := range strings.SplitSeq(values, "|") {
			for _, settings := range all {
				settings = maps.Clone(settings)
				settings[name], longer = value, append(longer, settings)
			}
		}
		all = longer
	}
	return all
}

// Pipelines builds each of [Common]. The first keeps its entry's name.
func Pipelines(entries []cli.Entry) (list []aot.Pipeline, err error) {
	for _, v := range Common {
		i := slices.IndexFunc(entries, func(e cli.Entry) bool { return e.Name == v.Entry })
		if i < 0 {
			return nil, fmt.Errorf("there is no entry %s", v.Entry)
		}
		for _, settings := range v.Settings() {
			program, err := entries[i].ProgramFor(settings)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", v.Entry, err)
			}
			name := v.Entry
			if len(list) > 0 {
				name = fmt.Sprint(name, len(list))
			}
			list = append(list, aot.Pipeline{Name: name, Program: program.Unscheduled(), Mosaic: entries[i].Mosaic})
		}
	}
	return list, nil
}

// Main writes a package into the folder that is the first argument, for the platforms that are the others.
func Main(entries []cli.Entry) {
	log.SetFlags(0)
	if err := write(entries, os.Args[1], os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}

func write(entries []cli.Entry, dir string, platforms []string) error {
	pipelines, err := Pipelines(entries)
	if err != nil {
		return err
	}
	files, err := aot.Go(context.Background(), aot.Options{
		Package: "precompiled", Platforms: platforms,
		Vulkan:  []string{},         // the command compiles SPIR-V by itself
		Layouts: []string{"planar"}, // as it reads files
		// AVX-512 would double the code, and reading and writing files takes longer than these pipelines.
		Levels: []string{"sse4", "avx2", "neon"},
	}, pipelines...)
	if err != nil {
		return err
	}
	return aot.Write(dir, "precompiled", files)
}
