// Package clib generates a C header and a static library that run a pipeline on the
// CPU, with the ABI of a function that Halide generated. It needs LLVM, but no C compiler.
//
// The library has three parts. Its kernels are those of the pipeline's plans, for each level of
// processor and each layout of pixels. Each plan is compiled into a script, which makes the plan's
// checks and lists its allocations and launches. The runtime, which is written in C, carries out the list.
package clib

//go:generate sh runtime/generate.sh

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/lux/lux"
	"github.com/lux/lux/aot"
	"github.com/lux/lux/engine"
	"github.com/lux/lux/hostcodegen"
	"github.com/lux/lux/plan"
)

// Options says what to generate. The zero value is for any processor of this machine's system and architecture.
type Options struct {
	// OS and Arch are as in GOOS and GOARCH.
	OS, Arch string
	// Levels are those of [hostcodegen.Levels] to generate code for. The default is all.
	Levels []string
	// Layouts get code of their own, and any other is slower. The default is [plan.UsualLayouts].
	Layouts []plan.Layout
	// Cores is as in [aot.Options].
	Cores int
	// UserContext gives the function a first argument that it passes to its callbacks.
	UserContext bool
	// Order names all the arguments, in the order in which the function takes them. The
	// default is the inputs and parameters as they were declared, and then the outputs.
	Order []string
	// Summary describes the function in the header.
	Summary string
}

// Generate gives the header and the library, by their file names, for a function of the given name.
func Generate(ctx context.Context, name string, program lux.Program, opts Options) (aot.Files, error) {
	opts.OS, opts.Arch = cmp.Or(opts.OS, runtime.GOOS), cmp.Or(opts.Arch, runtime.GOARCH)
	lib, err := newLibrary(name, program, opts)
	if err != nil {
		return nil, err
	}
	if err := lib.compile(ctx); err != nil {
		return nil, err
	}
	object, err := lib.levels[0].host.Link(append(runtimeFor(opts.OS, opts.Arch), lib.module())...)
	if err != nil {
		return nil, err
	}
	header, err := lib.header()
	file := "lib" + name + ".a"
	if opts.OS == "windows" {
		file = name + ".lib"
	}
	return aot.Files{name + ".h": header, file: archive(opts.OS, object, lib.symbols())}, err
}

// A library is one in the making.
type library struct {
	Options
	name      string
	takes     *engine.Interface
	arguments []argument
	// levels has the least first.
	levels []level
	// scripts are in the order of the runtime's library_t.
	scripts []*script
}

// A level is a set of instructions, with the pipeline as it is scheduled for them.
type level struct {
	// number is what the runtime's lux_level gives for the least processor that has them.
	number   int
	host     *hostcodegen.Host
	lowering *lux.Lowering
}

func newLibrary(name string, program lux.Program, opts Options) (lib *library, err error) {
	if err := checkName(name); err != nil {
		return nil, err
	}
	lib = &library{Options: opts, name: name}
	known := hostcodegen.Levels(opts.Arch)
	wanted := opts.Levels
	if len(wanted) == 0 {
		wanted = known
	}
	if len(wanted) == 0 {
		wanted = []string{""} // OpenTarget names what is unknown
	}
	for _, levelName := range slices.Compact(slices.Sorted(slices.Values(wanted))) {
		l := level{number: slices.Index(known, levelName) + 1}
		if l.host, err = hostcodegen.OpenTarget(hostcodegen.Target{OS: opts.OS, Arch: opts.Arch, Level: levelName}); err != nil {
			return nil, err
		}
		if l.lowering, err = program.Lower(lux.Machine{VectorBytes: l.host.VectorBytes(), PermuteBytes: l.host.PermuteBytes(), Cores: opts.Cores}); err != nil {
			return nil, err
		}
		lib.levels = append(lib.levels, l)
	}
	slices.SortFunc(lib.levels, func(a, b level) int { return a.number - b.number })
	lib.takes = lib.levels[0].lowering.Interface
	lib.arguments, err = argumentsOf(lib.takes, opts)
	return lib, err
}

// compile writes the scripts side by side, and gives them and their kernels machine code.
func (lib *library) compile(ctx context.Context) error {
	base := lib.levels[0]
	needs, err := base.lowering.Needs()
	if err != nil {
		return err
	}
	var all errgroup.Group
	all.SetLimit(runtime.GOMAXPROCS(0))
	add := func(l level, write func(*script) error) {
		s := lib.newScript(l)
		lib.scripts = append(lib.scripts, s)
		all.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := write(s); err != nil {
				return err
			}
			return s.compile(base.host)
		})
	}
	add(base, func(s *script) error { s.query(needs); return nil })
	add(base, func(s *script) error { s.size(); return nil })
	for _, l := range slices.Backward(lib.levels) {
		for _, signature := range lib.signatures(l) {
			add(l, func(s *script) error { return s.plan(signature) })
		}
	}
	return all.Wait()
}

// signatures leaves out the layouts that the pipeline's requirements rule out. Only the
// least level has code for any layout, which wider vectors would not help.
func (lib *library) signatures(l level) []plan.Signature {
	layouts := lib.Layouts
	if layouts == nil {
		layouts = plan.UsualLayouts
	}
	list := plan.Layouts(l.lowering.Interface.Planned, false, layouts...)
	if l.number != lib.levels[0].number && len(list) > 1 {
		list = list[:len(list)-1]
	}
	return slices.DeleteFunc(list, func(s plan.Signature) bool {
		known := s.Known()
		for _, spec := range lib.takes.Specs {
			for _, c := range spec.Fixed {
				if want, fixed := c.Value.AsInt(); fixed && known[c.Field] != nil && !known[c.Field].IsInt(want) {
					return true
				}
			}
		}
		return false
	})
}
