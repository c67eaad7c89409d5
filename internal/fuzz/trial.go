package fuzz

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/lux/lux"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
	"github.com/lux/lux/vk"
)

// Targets lists what a case can run on.
var Targets = luxtest.Compiled

// Compare makes the runs on the target and on the evaluator, and reports the first difference.
func Compare(setup Setup, s *schedule.Schedule, outputs ...lux.Output) error {
	return (&trial{Setup: setup, everyPass: true, reached: map[string]bool{}}).compare(s, outputs)
}

// A trial is one case being run.
type trial struct {
	Setup
	// everyPass checks the IR after each pass, and not only after the last.
	everyPass bool
	reached   map[string]bool
}

// A refusal is a schedule that is illegal, or needs more than the device has.
type refusal struct{ error }

// A process keeps its devices, which take long to open.
var devices = map[string]func() (*vk.Device, error){luxtest.Vulkan: opener(vk.Native), luxtest.Minimum: opener(vk.Minimum)}

func opener(profile vk.Profile) func() (*vk.Device, error) {
	return sync.OnceValues(func() (*vk.Device, error) {
		return vk.Open(vk.Options{Profile: profile, Validate: os.Getenv("LUX_TEST_NO_VALIDATION") == "", Poison: true, Select: os.Getenv("LUX_TEST_DEVICE")})
	})
}

func (t *trial) options(s *schedule.Schedule) (opts lux.Options, err error) {
	opts = lux.Options{Target: t.Target, Schedule: s, Dynamic: t.Dynamic, Observe: t.observe}
	if open := devices[t.Target]; open != nil {
		opts.Target = ""
		opts.Device, err = open()
	}
	return opts, err
}

func (t *trial) observe(pass string, program ir.Stmt) error {
	if !t.everyPass && pass != lux.LastPass {
		return nil
	}
	noteNodes(t.reached, program)
	return ir.CheckStmt(program)
}

func (t *trial) compare(s *schedule.Schedule, outputs []lux.Output) (err error) {
	opts, err := t.options(s)
	if err != nil {
		return err
	}
	reference, err := lux.Compile(lux.Options{Target: luxtest.Eval, Dynamic: true}, outputs...)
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
	if opts.Device != nil {
		earlier := len(opts.Device.Messages())
		defer func() { err = errors.Join(complaints(opts.Device.Messages()[earlier:]), err) }()
	}
	defer func() { err = errors.Join(err, p.Close()) }()
	for i, run := range t.Runs {
		if err := compareRun(run, p, reference); err != nil {
			return fmt.Errorf("%w\nin run %d", err, i)
		}
	}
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
var deviceLimits = []string{"no constant bound", "bytes of shared memory", "bytes in each invocation", "storage buffers", "would loop about"}

func pastALimit(err error) bool {
	_, placed := errors.AsType[*ir.Error](err)
	return placed && slices.ContainsFunc(deviceLimits, func(words string) bool { return strings.Contains(err.Error(), words) })
}

func compareRun(run Run, p, reference *lux.Pipeline) (err error) {
	want, run, err := evaluate(run, reference)
	defer func() { err = errors.Join(err, want.close()) }()
	if err != nil {
		return fmt.Errorf("the evaluator failed: %w", err)
	}
	got, err := execute(run, p)
	defer func() { err = errors.Join(err, got.close()) }()
	if pastALimit(err) {
		return refusal{err}
	} else if err != nil {
		return fmt.Errorf("the run failed: %w", err)
	}
	for i, info := range buffersOf(p) {
		if err := got[i].differs(info.Name, want[i]); err != nil {
			return err
		}
	}
	return nil
}

var neededRegion = regexp.MustCompile(`but \[(.*)\] is needed`)

// evaluate runs the reference, and gives the run with each input that is to Fit made to.
func evaluate(run Run, reference *lux.Pipeline) (blocks, Run, error) {
	run = Setup{Runs: []Run{run}}.clone().Runs[0]
	for {
		memory, err := execute(run, reference)
		small, ok := errors.AsType[*lux.ArgError](err)
		if !ok || !run.Shapes[small.Name].Fit || !neededRegion.MatchString(err.Error()) {
			return memory, run, err
		}
		shape := run.Shapes[small.Name]
		shape.Mins, shape.Extents, shape.Fit = nil, nil, false
		for span := range strings.SplitSeq(neededRegion.FindStringSubmatch(err.Error())[1], ", ") {
			first, last, _ := strings.Cut(span, "..")
			lo, _ := strconv.Atoi(first)
			hi, _ := strconv.Atoi(last)
			shape.Mins, shape.Extents = append(shape.Mins, lo), append(shape.Extents, hi-lo+1)
		}
		run.Shapes[small.Name] = shape
		if err := memory.close(); err != nil {
			return nil, run, err
		}
	}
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
func execute(run Run, p *lux.Pipeline) (memory blocks, err error) {
	var args []lux.Arg
	for _, info := range buffersOf(p) {
		b, err := newBlock(info.Type, run.Shapes[info.Name])
		if err != nil {
			return memory, err
		}
		b.fill(rand.New(rand.NewPCG(run.Seed, hash(info.Name))))
		memory, args = append(memory, b), append(args, info.Bind(b.view))
	}
	for _, info := range p.Params() {
		if given, ok := run.Params[info.Name]; ok {
			arg, err := info.Parse(given)
			if err != nil {
				return memory, err
			}
			args = append(args, arg)
		}
	}
	return memory, p.Run(context.Background(), args...)
}
