//go:build linux

package faults

import (
	"errors"
	"io"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/schedule"
	"github.com/lux/lux/vk"
	"github.com/lux/lux/vk/vktest"
)

// n is the length of the scenarios' buffers.
const n = 8

var (
	x    = lux.NewVar("x")
	line = lux.NewInput[int32]("line", 1)
	gain = lux.NewParam[int32]("gain", 1)

	staged = vk.Options{ForceStaging: true}
)

// A program computes line(x) + x*gain, in some way.
type program struct {
	out      *lux.Func[int32]
	schedule *schedule.Schedule
}

func define(name string, value lux.Value[int32]) *lux.Func[int32] {
	return lux.Define(name, lux.Vars{x}, value)
}

func plain() program { return program{out: define("out", line.At(x).Add(x.Mul(gain)))} }

// mixed has a memo on the device, then a stage of Go, then a report on the device.
func mixed() program {
	memo := define("memo", x.Mul(gain))
	seen := lux.Inspect("seen", memo, func(*lux.Call, *buffer.Buffer[int32]) error { return nil })
	sum := seen.At(x).Add(line.At(x))
	p := program{define("out", lux.Require(sum.LtK(1000), lux.PrintWhen(x.EqK(0), sum, "first"), "too large")), schedule.New()}
	p.schedule.Func(memo).ComputeRoot().Memoize()
	return p
}

func expected(in []int32, gain int32) (out []int32) {
	for i, value := range in {
		out = append(out, value+int32(i)*gain)
	}
	return out
}

type pipeline struct {
	*lux.Pipeline
	program
}

func (t *trial) compile(prog program) pipeline {
	return t.compileWith(prog, lux.Options{Device: t.device})
}

func (t *trial) compileWith(prog program, opts lux.Options) pipeline {
	opts.Schedule, opts.Print, opts.Untuned, opts.Dynamic = prog.schedule, io.Discard, true, true
	p, err := lux.Compile(opts, prog.out)
	t.must(err)
	t.later(p.Close)
	return pipeline{p, prog}
}

func (p pipeline) args(in, out *content, k int32) []lux.Arg {
	return []lux.Arg{line.Bind(in.Buffer), gain.Bind(k), p.out.Into(out.Buffer)}
}

// run is a step. One that fails leaves its output as it was or unfinished, or if that is wrapped, in any state.
func (t *trial) run(p pipeline, in, out *content, k int32) {
	t.Helper()
	t.step(func() error {
		err := p.Run(t.Context(), p.args(in, out, k)...)
		switch {
		case err == nil:
			out.values = expected(in.values, k)
		case out.Ownership() == buffer.Wrapped:
			vulkan.relent()
			out.values, _ = out.Values()
		default:
			if vulkan.relent(); errors.Is(out.CopyToHost(), buffer.ErrUnfinished) {
				out.values = nil
			}
		}
		return err
	})
}

// recoverWith has a new device repeat the work of a lost one, with the same buffers.
func (t *trial) recoverWith(in, out *content) {
	t.recovery = func() {
		t.run(t.compile(plain()), in, out, 9)
		t.read(out)
	}
}

// eachMode sweeps a scenario on a device that starts in each way of reaching its memory.
func eachMode(t *testing.T, scenario func(*trial)) {
	for _, mode := range vktest.Modes() {
		t.Run(mode.Name, func(t *testing.T) {
			sweep(t, func(t *trial) {
				t.on(mode.Options)
				scenario(t)
			})
		})
	}
}

func TestRunsOnAllocatedBuffers(t *testing.T) {
	eachMode(t, func(t *trial) {
		p, in, middle, out := t.compile(plain()), t.input(ramp(1, n)), t.output(n), t.output(n)
		t.recoverWith(in, out)
		t.run(p, in, middle, 1)
		t.run(p, middle, out, 2)
		t.run(p, middle, out, 3)
		p.Stats()
		t.read(out)
	})
}

func TestRunsOnWrappedBuffers(t *testing.T) {
	eachMode(t, func(t *trial) {
		p := t.compile(plain())
		for _, n := range []int{n, 20 * n} { // the second outgrows the workspace
			in, out := t.watch(buffer.Must(buffer.Wrap(ramp(1, n))), ramp(1, n)), t.watch(buffer.Must(buffer.Wrap(ramp(0, n))), ramp(0, n))
			in.safe = true
			t.recoverWith(in, out)
			t.run(p, in, out, 2)
			t.read(out)
		}
	})
}

func TestMemosHostStagesAndReports(t *testing.T) {
	eachMode(t, func(t *trial) {
		p, in, out := t.compile(mixed()), t.input(ramp(1, n)), t.output(n)
		for _, k := range []int32{1, 1, 2} {
			t.run(p, in, out, k)
			t.read(out)
		}
		t.step(func() error {
			spare := &content{Buffer: buffer.Must(buffer.New[int32](n))}
			defer spare.Close()
			err := p.Run(t.Context(), p.args(in, spare, 1000)...)
			if err == nil {
				t.Fatal("a requirement that does not hold was passed over")
			}
			if _, reported := errors.AsType[*lux.RequireError](err); reported {
				return nil
			}
			return err
		})
		t.run(p, in, out, 2)
		t.read(out)
	})
}

// A job's failure comes after its output has been promised to later jobs and reads, which must not get the older values.
func TestAChainOfJobs(t *testing.T) {
	eachMode(t, func(t *trial) {
		p, in, middle, out := t.compile(plain()), t.input(ramp(1, n)), t.output(n), t.output(n)
		t.recoverWith(in, out)
		t.step(func() error { return p.Prepare(p.args(in, out, 1)...) })
		t.step(func() error {
			first, err := p.Start(t.Context(), p.args(in, middle, 1)...)
			t.must(err)
			second, err := p.Start(t.Context(), p.args(middle, out, 2)...)
			t.must(err)
			middle.values, out.values = nil, nil
			if first.Wait() == nil {
				middle.values = expected(in.values, 1)
			}
			if second.Wait() == nil {
				out.values = expected(in.values, 3)
			}
			return errors.Join(first.Wait(), second.Wait())
		})
		t.read(out)
	})
}

// On a card, a wait polls before it sleeps.
func TestRunsOnACard(t *testing.T) {
	vulkan.discrete = true
	defer func() { vulkan.discrete = false }()
	sweep(t, func(t *trial) {
		t.on(vk.Options{ForceStaging: true, Poison: true})
		p, in, out := t.compile(plain()), t.input(ramp(1, n)), t.output(n)
		t.run(p, in, out, 2)
		t.read(out)
	})
}

func TestRunsInTiles(t *testing.T) {
	const long = 1024
	sweep(t, func(t *trial) {
		t.on(vk.Options{ForceStaging: true, MemoryLimit: 6 * long})
		t.run(t.compile(plain()), t.input(ramp(1, long)), t.output(long), 2)
	})
}
