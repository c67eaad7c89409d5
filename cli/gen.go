package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lux/lux/aot"
	"github.com/lux/lux/aot/clib"
	"github.com/lux/lux/cli/bench"
	"github.com/lux/lux/media/frame"
)

// A generation is what gen was asked for.
type generation struct {
	dir, lang string
	schedule  bench.Schedule
	set       []string
	frames    []string
	aot.Options
	// c has the flags that only a C library takes.
	c clib.Options
}

// languages gives the files for some pipelines in each.
var languages = map[string]func(*generation, context.Context, []aot.Pipeline) (aot.Files, error){
	"go": (*generation).goFiles, "c": (*generation).cFiles, "spirv": (*generation).spirvFiles,
}

func genCommand(entries catalog) *cobra.Command {
	var g generation
	cmd := &cobra.Command{
		Use:   "gen NAME... -o DIR",
		Short: "Compile pipelines ahead of time, to code that needs no compiler",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name a pipeline to generate")
			}
			return errors.Join(g.check(), g.checkFlags(cmd))
		},
		RunE: verb(func(cmd *cobra.Command, args []string) error { return g.run(cmd, entries, args) }),
	}
	flags, list := cmd.Flags(), func(all []string) string { return "some of " + strings.Join(all, ",") + ", or none (default: all)" }
	flags.StringVarP(&g.dir, "output", "o", "", "the `folder` to write to")
	flags.StringVar(&g.lang, "lang", "go", "the `language`: "+strings.Join(slices.Sorted(maps.Keys(languages)), " or "))
	flags.TextVar(&g.schedule, "schedule", bench.Auto, "the `schedule`: auto, or manual, the pipeline's own")
	flags.StringArrayVar(&g.set, "set", nil, "make one of a pipeline's choices, as `choice=value`")
	flags.StringVar(&g.Package, "package", "", "the Go package's `name` (default: that of the folder)")
	flags.StringSliceVar(&g.Platforms, "platforms", nil, "the `platforms` that get machine code: "+list(aot.Platforms()))
	flags.StringSliceVar(&g.Levels, "levels", nil, "the `levels` of instructions that get code: some of "+strings.Join(aot.Levels(), ",")+" (default: all)")
	flags.IntVar(&g.Cores, "cores", 0, "the `number` of cores to weigh computing against storing for; any threads are used (default: no number in particular)")
	flags.StringSliceVar(&g.Vulkan, "vulkan", nil, "the `kinds` of device that get SPIR-V: "+list(aot.DeviceKinds()))
	flags.StringSliceVar(&g.Layouts, "layouts", nil, "the `layouts` of pixels that get code of their own: "+list(aot.Layouts()))
	flags.StringSliceVar(&g.frames, "frames", nil, fmt.Sprintf("the `formats` that a stream converts without LLVM, or all, or none (default: %s)",
		strings.Join(namesOf(aot.UsualFrames(), func(f frame.Format) string { return string(f) }), ",")))
	g.addCFlags(cmd)
	return cmd
}

// check finds the mistakes in usage, and completes the options.
func (g *generation) check() error {
	switch {
	case g.dir == "":
		return errors.New("name a folder to write to, with -o")
	case languages[g.lang] == nil:
		return fmt.Errorf("there is no language %q; choose %s", g.lang, strings.Join(slices.Sorted(maps.Keys(languages)), " or "))
	case g.Cores < 0:
		return fmt.Errorf("--cores must not be negative, as %d is", g.Cores)
	case g.schedule == bench.Tuned:
		return errors.New("a tuned schedule is for one size, but generated code is for any; choose auto or manual")
	}
	for _, list := range []*[]string{&g.Platforms, &g.Vulkan, &g.Layouts, &g.frames} {
		if slices.Equal(*list, []string{"none"}) {
			*list = []string{}
		}
	}
	if slices.Equal(g.frames, []string{"all"}) {
		g.Frames = frame.Formats()
		return nil
	}
	if g.frames != nil {
		g.Frames = []frame.Format{}
	}
	for _, name := range g.frames {
		format, err := frame.ParseFormat(name)
		if err != nil {
			return err
		}
		g.Frames = append(g.Frames, format)
	}
	return nil
}

func (g *generation) run(cmd *cobra.Command, entries catalog, names []string) error {
	if info, err := os.Stat(g.dir); err == nil && !info.IsDir() { // the work is long
		return fmt.Errorf("cannot write to %s: it is not a folder", g.dir)
	}
	pipelines, err := g.pipelines(entries, names)
	if err != nil {
		return err
	}
	g.Note = func(note string) { cmd.PrintErrf("%s: %s\n", cmd.Root().Name(), note) }
	var files aot.Files
	if err := abandonable(cmd.Context(), func() (err error) {
		files, err = languages[g.lang](g, cmd.Context(), pipelines)
		return err
	}); err != nil {
		return err
	}
	// Each language has its own record, so that they can share a folder.
	return aot.Write(g.dir, aot.Stem(pipelines[0].Name)+"_"+g.lang, files)
}

func (g *generation) pipelines(entries catalog, names []string) (list []aot.Pipeline, err error) {
	picked, err := entries.pick(names...)
	if err != nil {
		return nil, err
	}
	settings, err := parseSettings(g.set)
	if err != nil {
		return nil, err
	}
	unused := maps.Clone(settings)
	for _, entry := range picked {
		b, err := entry.build(settings)
		if err != nil {
			return nil, err
		}
		for _, c := range b.choices {
			delete(unused, c.name)
		}
		program, _ := g.schedule.Apply(b.Program, "")
		list = append(list, aot.Pipeline{Name: entry.Name, Summary: entry.Summary, Program: program, Mosaic: entry.Mosaic})
	}
	if len(unused) > 0 {
		return nil, fmt.Errorf("there is no choice %q to make; a parameter is set by the code that runs the pipeline", slices.Min(slices.Collect(maps.Keys(unused))))
	}
	return list, nil
}

func (g *generation) goFiles(ctx context.Context, pipelines []aot.Pipeline) (files aot.Files, err error) {
	if g.Package == "" {
		if g.Package, err = aot.PackageName(g.dir); err != nil {
			return nil, err
		}
	}
	return aot.Go(ctx, g.Options, pipelines...)
}
