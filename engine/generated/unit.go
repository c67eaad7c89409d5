package generated

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/lux/lux/engine"
	"github.com/lux/lux/internal/bundle"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/plan/native"
)

// A Unit is one algorithm, with plans for many machines.
type Unit struct {
	bundle.Unit
	name    string
	library *Library
}

// newUnit gives the outputs a definition which says that they have none.
func (l *Library) newUnit(name string, u bundle.Unit) *Unit {
	for _, f := range u.Interface.Buffers[u.Interface.Inputs:][:u.Interface.Outputs] {
		stage := &ir.Stage{Name: f.Name, Pos: f.Pos}
		write := ir.Write{Func: f, Value: ir.Mistake(f.Type, f.Pos, f.Name+" is generated code, so it can only be run as it is; to change it or to build on it, use its source")}
		for d := range f.Rank() {
			v := ir.NewVar(fmt.Sprint("v", d), ir.Index, ir.Pure)
			stage.Vars, write.Args = append(stage.Vars, v), append(write.Args, v.Expr())
		}
		stage.Writes, f.Stages = []ir.Write{write}, []*ir.Stage{stage}
	}
	return &Unit{u, name, l}
}

const platform = runtime.GOOS + "/" + runtime.GOARCH

// forCPU gives the plans for a level of instructions, or for the best that this processor has.
func (u *Unit) forCPU(level string) (*bundle.Machine, error) {
	if u.library.kernels == nil {
		return nil, fmt.Errorf("%s was generated with no code for %s; add that to the --platforms of lux gen", u.name, platform)
	}
	var choices, generated []string
	for _, have := range native.Levels() {
		i := slices.IndexFunc(u.Machines, func(m bundle.Machine) bool { return m.Level == have })
		if i >= 0 && (level == "" || level == have) {
			return &u.Machines[i], nil
		} else if i >= 0 {
			choices = append(choices, "cpu:"+have)
		}
	}
	if level != "" {
		return nil, fmt.Errorf("%s has no code at the level %q that this processor runs; choose %s", u.name, level, strings.Join(append(choices, "cpu"), " or "))
	}
	for _, m := range u.Machines {
		generated = append(generated, strings.Fields(m.Level)...)
	}
	return nil, fmt.Errorf("%s was generated for the levels %v, and this processor has none of them", u.name, generated)
}

// forDevice gives the best plans that a device can run, or nil.
func (u *Unit) forDevice(device engine.Device) *bundle.Machine {
	has := device.Capabilities()
	for i, m := range u.Machines {
		if m.Device != nil && has.Runs(*m.Device) {
			return &u.Machines[i]
		}
	}
	return nil
}

// choose opens the target that some options ask for, and gives the plans for its processor, if there are any.
func (u *Unit) choose(opts Options) (t engine.Target, cpu *bundle.Machine, err error) {
	openCPU := func(level string) (name string, err error) {
		if cpu, err = u.forCPU(level); err != nil {
			return "", err
		}
		return cpu.Level + " (generated code)", nil
	}
	free := opts.Target == "" && opts.Device == nil && os.Getenv("LUX_TARGET") == ""
	if !free || slices.ContainsFunc(u.Machines, func(m bundle.Machine) bool { return m.Device != nil }) {
		t, err = engine.Choose(opts.Target, opts.Device, openCPU)
	}
	switch _, name := t.Names(); {
	case err != nil, t.CPU != "":
	case t.Device != nil && u.forDevice(t.Device) != nil:
		cpu, _ = u.forCPU("") // it is only for what the device cannot run
	case free:
		t = engine.Target{}
		t.CPU, err = openCPU("")
	case t.Device != nil:
		err = fmt.Errorf("%s was generated with no code that %s can run; add to the --vulkan of lux gen, or choose the target cpu", u.name, name)
	default:
		err = fmt.Errorf("%s is generated code, which the evaluator cannot run; choose the target cpu or vulkan", u.name)
	}
	return t, cpu, err
}

// PrefersCPU reports whether a target's name and a device, either of which may be unset, lead to the processor.
func (u *Unit) PrefersCPU(name string, device engine.Device) bool {
	t, err := engine.Choose(name, device, func(level string) (string, error) {
		_, err := u.forCPU(level)
		return "cpu", err
	})
	return err == nil && t.CPU != ""
}

// Open makes a pipeline that takes its arguments as an interface says: u's own, or that of a program with the same fingerprint.
func (u *Unit) Open(takes *engine.Interface, opts Options) (*engine.Pipeline, error) {
	target, cpu, err := u.choose(opts)
	if err != nil {
		return nil, err
	}
	r := &runner{}
	if cpu != nil {
		r.cpu = u.versions(cpu, nil)
	}
	if target.Device != nil {
		r.device = u.versions(u.forDevice(target.Device), new(target.Device.Capabilities()))
	}
	needs := func([]*ir.Func, []plan.Shape) ([]ir.Box, error) { return u.needs(takes), nil }
	r.core, err = engine.New(takes, target, opts.Print, engine.Source{Bind: r.bind, Needs: needs})
	return r.core, err
}

// needs gives u.Needs in terms of another interface's shapes and parameters.
func (u *Unit) needs(takes *engine.Interface) (boxes []ir.Box) {
	theirs, same := takes.Vars(), map[*ir.Var]*ir.Expr{}
	for i, v := range u.Interface.Vars() {
		same[v] = theirs[i].Expr()
	}
	rename := ir.BottomUp(func(e *ir.Expr) *ir.Expr {
		if e.Op == ir.OpVar && same[e.Var] != nil {
			return same[e.Var]
		}
		return e
	})
	for _, box := range u.Needs {
		if box != nil {
			box = box.Map(rename.Expr)
		}
		boxes = append(boxes, box)
	}
	return boxes
}
