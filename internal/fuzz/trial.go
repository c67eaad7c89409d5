package fuzz

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"

	"github.com/lux/lux"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
)

// Targets lists what a case can run on.
var Targets = luxtest.Compiled

// Compare makes the runs on the target and on the evaluator, and reports the first difference.
func Compare(setup Setup, s *schedule.Schedule, outputs ...lux.Output) error {
	return (&trial{Setup: setup, rigour: rigour{EveryPass: true}, reached: map[string]bool{}}).compare(s, outputs)
}

// A rigour says how much a trial spends.
type rigour struct {
	// EveryPass checks the IR after each pass, and not only after the last.
	EveryPass bool
	// MaxNodes, unless it is 0, is the largest program for which code is generated.
	MaxNodes int
	// Cached has a case that passes run twice more: into an empty disk cache, and out of it.
	Cached bool
}

// A trial is one case being run.
type trial struct {
	Setup
	rigour
	reached map[string]bool
	// lastSeen is the latest pass.
	lastSeen string
	// unshared counts the nodes before taps are shared.
	unshared int
	// automatic says that lux chose the whole schedule, which must then fit any device.
	automatic bool
	// explained says that the choices for one run have been noted, which is enough.
	explained bool
	// cache, if not empty, is the folder of the disk cache, and stats are those of the last pipeline.
	cache string
	stats lux.Stats
}

// A refusal is a schedule that is illegal, or needs more than the device has.
type refusal struct{ error }

func (t *trial) options(s *schedule.Schedule) (opts lux.Options, err error) {
	opts = lux.Options{Target: cmp.Or(t.Device, t.Target), Schedule: s, Dynamic: t.Dynamic, Observe: t.observe, Untuned: true, Print: io.Discard}
	if t.cache != "" {
		opts.Observe, opts.Cache = nil, t.cache
	}
	if open := devices[opts.Target]; open != nil {
		opts.Target = ""
		opts.Device, err = open()
	} else if device := luxtest.OpenInterpreter(opts.Target, t.Runs[0].Seed); device != nil {
		opts.Target, opts.Device = "", device // it has only Go's memory, so it need not be closed
	}
	return opts, err
}

// observe notes the nodes after the first pass, and after each that is checked.
func (t *trial) observe(pass string, program ir.Stmt) error {
	checked := t.EveryPass || pass == lux.LastPass
	if checked || t.lastSeen == "" || t.lastSeen == lux.LastPass {
		noteNodes(t.reached, program)
	}
	if pass == "words" {
		t.unshared = kernelNodes(program)
	} else if pass == "share" && kernelNodes(program) != t.unshared {
		t.reached[sharedTaps] = true
	}
	if t.lastSeen = pass; !checked {
		return nil
	}
	if pass == lux.LastPass && t.MaxNodes > 0 && kernelNodes(program) > t.MaxNodes {
		return errTooLarge
	}
	return ir.CheckStmt(program)
}

func kernelNodes(program ir.Stmt) (n int) {
	for _, l := range ir.All[*ir.Launch](program) {
		ir.Walk(func(*ir.Expr) { n++ }, ir.Exprs(l.Kernel.Body)...)
	}
	return n
}

func (t *trial) compare(s *schedule.Schedule, outputs []lux.Output) (err error) {
	if err := t.compareOnce(s, outputs); err != nil || !t.Cached {
		return err
	}
	if t.cache, err = os.MkdirTemp("", "luxfuzz"); err != nil {
		return err
	}
	defer os.RemoveAll(t.cache)
	if err := errors.Join(t.compareOnce(s, outputs), t.compareOnce(s, outputs)); err != nil {
		return fmt.Errorf("it fails with the disk cache\n%s", err.Error()) // and so is no refusal
	}
	if t.stats.Cached < t.stats.Compiles {
		return errors.New("the disk cache missed")
	}
	return nil
}

func (t *trial) compareOnce(s *schedule.Schedule, outputs []lux.Output) (err error) {
	t.automatic = s.Empty()
	opts, err := t.options(s)
	if err != nil {
		return err
	}
	reference, err := lux.Compile(lux.Options{Target: luxtest.Eval, Dynamic: true, Print: io.Discard}, outputs...)
	if err != nil {
		return fmt.Errorf("the algorithm is refused: %w", err)
	}
	defer func() { err = errors.Join(err, reference.Close()) }()
	p, err := lux.Compile(opts, outputs...)
	if _, placed := errors.AsType[*ir.Error](err); placed {
		return refusal{err}
	} else if err != nil {
		return err
	}
	if device := p.Device(); device != nil {
		earlier := len(device.Messages())
		defer func() { err = errors.Join(complaints(device.Messages()[earlier:]), err) }()
	}
	defer func() { err = errors.Join(err, p.Close()) }()
	for i, run := range t.Runs {
		if err := t.compareRun(run, p, reference); err != nil {
			return fmt.Errorf("%w\nin run %d", err, i)
		}
	}
	t.stats = p.Stats()
	return nil
}

const validationFailed = "Vulkan's validation failed"

// complaints reports what the validation layer said. It runs spirv-val on each module too.
func complaints(messages []string) error {
	if len(messages) == 0 {
		return nil
	}
	return fmt.Errorf("%s\n%s", validationFailed, messages[0])
}

// deviceLimits are the words with which a run may refuse a legal schedule.
var deviceLimits = []string{"no constant bound", "bytes of shared memory", "bytes in each invocation", tooManyBuffers, "would loop about", "FoldStorage of"}

// tooManyBuffers may be the algorithm's own fault, as no schedule binds less than the caller's buffers that one formula reads.
const tooManyBuffers = "storage buffers"

func pastALimit(err error) bool {
	_, placed := errors.AsType[*ir.Error](err)
	return placed && slices.ContainsFunc(deviceLimits, func(words string) bool { return strings.Contains(err.Error(), words) })
}

func (t *trial) compareRun(run Run, p, reference *lux.Pipeline) (err error) {
	if run, err = fitted(run, reference); err != nil {
		return fmt.Errorf("the bounds query failed: %w", err)
	}
	want, unmet := execute(run, reference)
	defer func() { err = errors.Join(err, want.close()) }()
	if unmet != nil && !isUnmet(unmet) {
		return fmt.Errorf("the evaluator failed: %w", unmet)
	}
	got, err := execute(run, p)
	defer func() { err = errors.Join(err, got.close()) }()
	switch {
	case pastALimit(err) && (!t.automatic || strings.Contains(err.Error(), tooManyBuffers)):
		return refusal{err}
	case unmet != nil && isUnmet(err):
		return nil
	case err != nil:
		return fmt.Errorf("the run failed: %w", err)
	case unmet != nil:
		return fmt.Errorf("a Require was ignored\n%w", unmet)
	}
	for i, info := range buffersOf(p) {
		if err := got[i].differs(info.Name, want[i]); err != nil {
			return err
		}
	}
	if t.explained {
		return nil
	}
	t.explained = true
	return t.noteRewrites(run, p)
}

func isUnmet(err error) bool {
	_, ok := errors.AsType[*lux.RequireError](err)
	return ok
}

// fitted gives each input that is to Fit the region that the run needs of it.
func fitted(run Run, p *lux.Pipeline) (_ Run, err error) {
	if !slices.ContainsFunc(p.Inputs(), func(in lux.BufferInfo) bool { return run.Shapes[in.Name].Fit }) {
		return run, nil
	}
	memory, args, err := bind(run, p)
	defer func() { err = errors.Join(err, memory.close()) }()
	if err != nil {
		return run, err
	}
	needs, err := p.Bounds(args...)
	run.Shapes = maps.Clone(run.Shapes)
	for _, need := range needs {
		if shape := run.Shapes[need.Name]; shape.Fit {
			shape.Fit = false
			for _, span := range need.Region {
				shape.Mins, shape.Extents = append(shape.Mins, span.Min), append(shape.Extents, span.Extent)
			}
			run.Shapes[need.Name] = shape
		}
	}
	return run, err
}

type blocks []*block

func (list blocks) close() (err error) {
	for _, b := range list {
		err = errors.Join(err, b.close())
	}
	return err
}

func buffersOf(p *lux.Pipeline) []lux.BufferInfo { return slices.Concat(p.Inputs(), p.Outputs()) }

// execute runs p on fresh memory, which the caller closes.
func execute(run Run, p *lux.Pipeline) (blocks, error) {
	memory, args, err := bind(run, p)
	if err != nil {
		return memory, err
	}
	for i, info := range buffersOf(p) {
		memory[i].fill(rand.New(rand.NewPCG(run.Seed, hash(info.Name))))
	}
	return memory, p.Run(context.Background(), args...)
}

// bind gives the arguments of a run, but for the inputs that are yet to Fit.
func bind(run Run, p *lux.Pipeline) (memory blocks, args []lux.Arg, err error) {
	for _, info := range buffersOf(p) {
		if shape := run.Shapes[info.Name]; !shape.Fit {
			b, err := newBlock(info.Type, shape)
			if err != nil {
				return memory, nil, err
			}
			memory, args = append(memory, b), append(args, info.Bind(b.view))
		}
	}
	for _, info := range p.Params() {
		if given, ok := run.Params[info.Name]; ok {
			arg, err := info.Parse(given)
			if err != nil {
				return memory, nil, err
			}
			args = append(args, arg)
		}
	}
	return memory, args, nil
}
