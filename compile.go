package lux

import (
	"errors"
	"io"
	"io/fs"
	"math"
	"slices"
	"unsafe"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/lower"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/bounds"
	"github.com/lux/lux/ir/eval"
	"github.com/lux/lux/plan"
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
	// Print takes the lines of [Print] and [PrintWhen], in one Write for each run. The default is standard error.
	Print io.Writer
	// Observe, if not nil, sees the program after each pass of each compile. An
	// error from it stops that compile.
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
	target, noTarget := openTarget(opts)
	given := prog.scheduleFor(target.machine(), opts)
	funcs, badList := outputFuncs(prog.Outputs)
	replacements, badPairs := prog.replacements()
	g, mistakes := ir.NewGraphWith(replacements, funcs...)
	if badList = errors.Join(badList, badPairs); badList != nil {
		return nil, errors.Join(badList, mistakes, noTarget)
	}
	if len(g.Outputs) == 0 { // it is past a limit
		return nil, errors.Join(mistakes, noTarget)
	}
	if mistakes != nil {
		return nil, errors.Join(mistakes, auto.Check(g, given), noTarget)
	}
	p := &Pipeline{target: target, dynamic: opts.Dynamic}
	if err := p.snapshot(g, replacements); err != nil {
		return nil, err
	}
	if len(p.graph.Reports()) > 0 {
		p.printer = printerTo(opts.Print)
	}
	p.scheduled = scheduled{graph: p.graph, given: given.Clone(), target: target, observe: opts.Observe}
	if err := errors.Join(p.scheduled.check(), noTarget); err != nil {
		return nil, errors.Join(err, p.closeTables())
	}
	p.tunings.open(opts, target)
	p.executor, p.memory = plan.NewExecutor(target.device), math.MaxInt64
	if device := p.Device(); device != nil {
		p.memory, p.tiles.turn = device.Info().MemoryBytes, make(chan struct{}, 1)
	}
	p.useSharedDevice()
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

// snapshot fills in the graph, and what it takes, from a graph with no mistakes.
func (p *Pipeline) snapshot(written *ir.Graph, replacements []ir.Replacement) error {
	funcs := written.Outputs
	g, err := ir.NewGraphWith(replacements, withCopies(written)...)
	if err != nil {
		return err
	}
	p.graph = bounds.Normalize(g)
	p.takes = signature{buffers: slices.Concat(g.Inputs, funcs, g.Tables), inputs: len(g.Inputs), outputs: len(funcs), params: g.Params}
	for _, f := range slices.Concat(g.Inputs, funcs) {
		p.takes.specs = append(p.takes.specs, spec{g.SpecOf(f), f.Texture})
	}
	for _, v := range g.Params {
		p.takes.estimates = append(p.takes.estimates, v.Estimate)
	}
	p.idle = plan.Idle(p.planBuffers())
	for _, f := range funcs {
		p.declared = append(p.declared, declaredRegion(f).Map(g.Replaced(f)))
	}
	for _, f := range g.Tables {
		memory := unsafe.Slice((*byte)(eval.TableArray(f).Data), len(f.Table)*f.Type.Bytes())
		table, err := buffer.WrapBytes(f.Type, memory, 0, buffer.Dim{Extent: len(f.Table), Stride: 1})
		if err == nil {
			// A copy is lux's own, so it is uploaded once rather than for every run.
			table, err = table.Copy()
		}
		if err != nil {
			return err
		}
		p.takes.tables = append(p.takes.tables, table)
	}
	return nil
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
