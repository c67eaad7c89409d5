package cli

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lux/lux/aot"
	"github.com/lux/lux/aot/clib"
	"github.com/lux/lux/aot/spv"
)

func (g *generation) addCFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringSliceVar(&g.c.Order, "args", nil, "for C, the `names` of all the arguments, in order (default: as declared, with the outputs last)")
	flags.BoolVar(&g.c.UserContext, "user-context", false, "for C, add a first argument that is passed to the callbacks")
	flags.Lookup("platforms").Usage += "; for C, one (default: this machine's)"
	flags.Lookup("vulkan").Usage += "; for spirv, one (default: minimum)"
}

// languagesOf lists those that take a flag, unless all do.
var languagesOf = map[string][]string{
	"package": {"go"}, "frames": {"go"}, "platforms": {"go", "c"}, "vulkan": {"go", "spirv"},
	"levels": {"go", "c"}, "cores": {"go", "c"}, "args": {"c"}, "user-context": {"c"},
}

// checkFlags refuses those that the language would ignore.
func (g *generation) checkFlags(cmd *cobra.Command) error {
	for _, flag := range slices.Sorted(maps.Keys(languagesOf)) {
		if takers := languagesOf[flag]; cmd.Flags().Changed(flag) && !slices.Contains(takers, g.lang) {
			return fmt.Errorf("--%s is only for --lang %s", flag, strings.Join(takers, " or "))
		}
	}
	switch {
	case g.lang == "c" && g.Platforms != nil && (len(g.Platforms) != 1 || !slices.Contains(aot.Platforms(), g.Platforms[0])):
		return fmt.Errorf("a C library is for one platform; choose from %s", strings.Join(aot.Platforms(), " "))
	case g.lang == "spirv" && g.Vulkan != nil && len(g.Vulkan) != 1:
		return fmt.Errorf("the shaders are for one kind of device; choose from %s", strings.Join(aot.DeviceKinds(), " "))
	}
	return nil
}

func (g *generation) cFiles(ctx context.Context, pipelines []aot.Pipeline) (_ aot.Files, err error) {
	if g.Platforms != nil {
		g.c.OS, g.c.Arch, _ = strings.Cut(g.Platforms[0], "/")
	}
	g.c.Levels, g.c.Cores = g.Levels, g.Cores
	if g.c.Layouts, err = aot.LayoutsOf(g.Layouts); err != nil {
		return nil, err
	}
	return eachApart(pipelines, functionName, func(name string, p aot.Pipeline) (aot.Files, error) {
		g.c.Summary = p.Summary
		return clib.Generate(ctx, name, p.Program, g.c)
	})
}

func (g *generation) spirvFiles(_ context.Context, pipelines []aot.Pipeline) (_ aot.Files, err error) {
	opts := spv.Options{Device: strings.Join(g.Vulkan, "")}
	if g.Layouts != nil {
		if opts.Layouts, err = aot.LayoutsOf(g.Layouts); err != nil {
			return nil, err
		}
	}
	return eachApart(pipelines, identifier, func(name string, p aot.Pipeline) (aot.Files, error) { return spv.Generate(name, p.Program, opts) })
}

var notInCName = regexp.MustCompile(`^\d|\W`)

func identifier(name string) string {
	return notInCName.ReplaceAllStringFunc(name, func(bad string) string {
		if bad[0] >= '0' && bad[0] <= '9' {
			return "f" + bad
		}
		return "_"
	})
}

// functionName keeps a pipeline such as close or gamma from taking the place of the C library's function.
func functionName(name string) string {
	if name = identifier(name); clib.Taken(name) {
		return name + "_pipeline"
	}
	return name
}

// eachApart gathers the files of each pipeline, under the name that rename gives it.
func eachApart(pipelines []aot.Pipeline, rename func(string) string, generate func(name string, p aot.Pipeline) (aot.Files, error)) (aot.Files, error) {
	all, owners := aot.Files{}, map[string]string{}
	for _, p := range pipelines {
		name := rename(p.Name)
		// Some systems do not tell files apart by case.
		if other, taken := owners[strings.ToLower(name)]; taken && other != p.Name {
			return nil, fmt.Errorf("%q and %q would both be named %s; generate them into different folders", other, p.Name, name)
		}
		files, err := generate(name, p)
		if err != nil {
			return nil, fmt.Errorf("cannot generate %s: %w", p.Name, err)
		}
		owners[strings.ToLower(name)] = p.Name
		maps.Copy(all, files)
	}
	return all, nil
}
