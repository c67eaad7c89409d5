package lux

import (
	"errors"
	"io"
	"io/fs"
	"slices"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/engine"
	"github.com/lux/lux/engine/generated"
	"github.com/lux/lux/internal/lower"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/bounds"
	"github.com/lux/lux/schedule"
	"github.com/lux/lux/schedule/auto"
)

// Options says how to compile. The zero value picks the best device and a schedule.
type Options struct {
	// Target is "vulkan", "vulkan:N" (an index, or part of a device's name), "cpu"
	// or "eval". If it is empty, LUX_TARGET is used, or else a real GPU, LLVM,
	// software Vulkan or the evaluator, whichever is found first. A Vulkan target
	// may end in a [vk.Profile], a size of memory or both, as "vulkan@pi@256MiB" does.
	Target string
	// Device, if not nil, is the Vulkan device to run on. Closing a pipeline leaves it open.
	Device Device
	// Schedule fixes as much of the loops as it mentions.
	Schedule *schedule.Schedule
	// Dynamic compiles for any size at once, rather than first for the sizes of the first
	// run. A GPU still has one version for rows at multiples of 16 bytes, and one for others.
	Dynamic bool
	// Tuned holds files that [Pipeline.Tune] wrote, at any depth, such as an embed.FS. They count along
	// with those in the user's folder, which is LUX_TUNED, or else lux/tuned under [os.UserConfigDir].
	Tuned fs.FS
	// Untuned ignores all such files.
	Untuned bool
	// Cache is the folder in which compiled code is kept for later processes, or [NoCache]. If it is empty,
	// LUX_CACHE is used, or else lux/plans under [os.UserCacheDir]; but a test or a benchmark then has none.
	Cache string
	// Print takes the lines of [Print] and [PrintWhen], in one Write for each run. The default is standard error.
	Print io.Writer
	// Observe, if not nil, sees the program after each pass of each compile. An
	// error from it stops that compile. The cache is then not used.
	Observe func(pass string, program ir.Stmt) error
}

// LastPass is the name that Options.Observe sees with the finished program.
const LastPass = lower.LastPass

// A Program is an algorithm with the schedules that were written for it.
type Program struct {
	Outputs []Output
	// GPU and CPU make the schedule for each kind of machine. Either may be nil.
	GPU, CPU func(schedule.Machine) *schedule.Schedule
	// Replace puts Funcs in the place of some inputs or Funcs, so that programs fuse without being rewritten.
	Replace []Replacement
	// State is what a stream carries from each frame to the next. Any other run is a first frame.
	State []State
	// Generated, if not nil, is from a package that lux gen wrote. If any pipeline there has just
	// this algorithm, it runs on the CPU where LLVM is missing. See also [FromGenerated].
	Generated *generated.Code

	// sealed is the code of a program that has no definitions.
	sealed *generated.Unit
}

// Compile checks an algorithm and its schedule, and reports every mistake in
// them. It takes a snapshot: later changes to either do not affect the Pipeline.
// Code is generated once the shapes of the buffers are known, by Prepare or Run.
func Compile(opts Options, outputs ...Output) (*Pipeline, error) {
	return Program{Outputs: outputs}.Compile(opts)
}

// Compile is the function [Compile], with the program's own schedule for the
// target unless the options give one.
func (prog Program) Compile(opts Options) (*Pipeline, error) {
	if prog.sealed != nil {
		return prog.openSealed(opts)
	}
	if prog.Generated != nil {
		if p, err := prog.openStandIn(opts); p != nil || err != nil {
			return p, err
		}
	}
	target, noTarget := openTarget(opts)
	s, takes, err := prog.check(target, opts)
	if err = errors.Join(err, noTarget); err != nil {
		return nil, err
	}
	p := &Pipeline{takes: takes, graph: s.graph, scheduled: s, target: target, dynamic: opts.Dynamic}
	if p.core, err = engine.New(takes, target.chosen(), opts.Print, engine.Source{Bind: p.binding, Needs: s.inputRegions}); err != nil {
		return nil, err
	}
	p.tunings.open(opts, target)
	p.cache = openCache(opts, target)
	p.tiles.turn = make(chan struct{}, 1)
	return p, nil
}

// Unscheduled is the program without its own schedules.
func (prog Program) Unscheduled() Program {
	prog.GPU, prog.CPU = nil, nil
	return prog
}

func (prog Program) scheduleFor(m schedule.Machine, opts Options) *schedule.Schedule {
	manual := prog.CPU
	if m.GPU {
		manual = prog.GPU
	}
	if opts.Schedule != nil || manual == nil {
		return opts.Schedule
	}
	return manual(m)
}

// check is snapshot, with the mistakes that only scheduling and lowering find.
func (prog Program) check(on target, opts Options) (s scheduled, takes *engine.Interface, err error) {
	if s, takes, err = prog.snapshot(on, opts); err == nil {
		err = s.check()
	}
	return s, takes, err
}

// snapshot gives the program's graph, its schedule for a target, and what it takes.
func (prog Program) snapshot(on target, opts Options) (s scheduled, takes *engine.Interface, err error) {
	given := prog.scheduleFor(on.machine(), opts)
	funcs, badList := outputFuncs(prog.Outputs)
	replacements, badPairs := prog.replacements()
	written, mistakes := ir.NewGraphWith(replacements, funcs...)
	if badList = errors.Join(badList, badPairs); badList != nil {
		return s, nil, errors.Join(badList, mistakes)
	}
	if len(written.Outputs) == 0 { // it is past a limit
		return s, nil, mistakes
	}
	if mistakes != nil {
		return s, nil, errors.Join(mistakes, auto.Check(written, given))
	}
	g, err := ir.NewGraphWith(replacements, withCopies(written)...)
	if err != nil {
		return s, nil, err
	}
	s = scheduled{graph: bounds.Normalize(g), given: given.Clone(), target: on, observe: opts.Observe}
	return s, interfaceOf(g, s.graph, written.Outputs), nil
}

// outputFuncs gives the outputs that can be compiled, and what is wrong with the others.
func outputFuncs(outputs []Output) (funcs []*ir.Func, err error) {
	fail := func(format string, args ...any) { err = errors.Join(err, ir.Errorf(ir.Caller(), format, args...)) }
	if len(outputs) == 0 {
		fail("there are no outputs to compile; pass at least one Func")
	}
	for i, out := range outputs {
		if isNil(out) || out.IRStage() == nil {
			fail("output %d is not set; make it with lux.Define", i)
			continue
		}
		switch f := out.IRStage().Writes[0].Func; {
		case slices.Contains(funcs, f):
			fail("%s is listed twice as an output; list it once", f.Name)
		case f.Rank() > buffer.MaxRank:
			fail("output %s has %d dimensions, but a buffer has at most %d", f.Name, f.Rank(), buffer.MaxRank)
		default:
			funcs = append(funcs, f)
		}
	}
	return funcs, err
}

// withCopies lists g's outputs, with a copy in the place of each that updates or
// readers could need more of than its buffer holds.
func withCopies(g *ir.Graph) []*ir.Func {
	read := map[*ir.Func]bool{}
	for _, u := range g.Units {
		for _, s := range u.Stages {
			for _, call := range s.Reads() {
				read[call.Func] = true
			}
		}
	}
	outputs := slices.Clone(g.Outputs)
	for i, f := range outputs {
		if read[f] || len(f.Stages) > 1 || len(f.Stages[0].Writes) > 1 {
			outputs[i] = copyOf(f)
		}
	}
	return outputs
}

func copyOf(f *ir.Func) *ir.Func {
	out := ir.NewFunc(f.Name, f.Type, f.Rank(), f.Pos)
	stage, write := &ir.Stage{Name: f.Name + " (copied out)", Pos: f.Pos}, ir.Write{Func: out}
	for _, v := range newVars(f.Rank()) {
		stage.Vars, write.Args = append(stage.Vars, v.v), append(write.Args, v.node)
	}
	write.Value = ir.Call(f, write.Args...)
	stage.Writes = []ir.Write{write}
	out.Stages, out.Copies, out.Starts, out.Sizes = []*ir.Stage{stage}, f, f.Starts, f.Sizes
	out.Dims, out.Origin, out.Spec = f.Dims, f.Origin, f.Spec
	return out
}
