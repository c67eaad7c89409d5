package aot

import (
	"errors"
	"slices"

	"github.com/lux/lux"
	"github.com/lux/lux/hostcodegen"
	"github.com/lux/lux/internal/bundle"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/media/frame"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/plan/stored"
	"github.com/lux/lux/stream"
)

// A builder gathers what is to be compiled, and then compiles it.
type builder struct {
	Options
	layouts  []plan.Layout
	machines []machine
	// lowest compiles for each platform's lowest level.
	lowest map[string]*hostcodegen.Host
	// pipelines has the user's, and then the converters.
	pipelines []*pipeline
	// seen has the fingerprints of the converters.
	seen map[string]bool
}

type pipeline struct {
	name   string
	units  []*unit
	states []bundle.State
}

// A unit is one algorithm.
type unit struct {
	bundle.Unit
	fingerprint string
	targets     []*target
}

// A target is a unit on one machine.
type target struct {
	machine
	lowering *lux.Lowering
	versions []*version
	// refusal is why the program's own schedule does not suit the machine.
	refusal error
}

// A version is a target's plan for some shapes.
type version struct {
	signature plan.Signature
	plan      *stored.Plan
	// code has the machine code of each of the plan's kernels, by platform.
	code    map[string][][]byte
	refusal error
}

func newBuilder(opts Options) (*builder, error) {
	b := &builder{Options: opts, lowest: map[string]*hostcodegen.Host{}, seen: map[string]bool{}}
	if opts.Frames == nil {
		opts.Frames = UsualFrames()
	}
	var errs [5]error
	b.Platforms, errs[0] = choose("platform", opts.Platforms, Platforms())
	b.Vulkan, errs[1] = choose("kind of Vulkan device", opts.Vulkan, DeviceKinds())
	b.layouts, errs[2] = LayoutsOf(opts.Layouts)
	b.Frames, errs[3] = choose("frame format", opts.Frames, frame.Formats())
	b.Levels, errs[4] = choose("level", opts.Levels, Levels())
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	return b, b.openMachines()
}

func (b *builder) addPipeline(p Pipeline) error {
	if slices.ContainsFunc(b.pipelines, func(other *pipeline) bool { return other.name == p.Name }) {
		return errors.New("it is listed twice")
	}
	programs := []lux.Program{p.Program}
	if len(p.Program.State) > 0 {
		programs = append(programs, p.Program.Carrying())
	}
	added := &pipeline{name: p.Name}
	for _, program := range programs {
		u, err := describe(program)
		if err != nil {
			return err
		}
		u.aim(program, b.machines, b.layouts)
		added.units = append(added.units, u)
	}
	for _, state := range p.Program.State {
		stored, _ := state.Stored.Bind(nil).Buffer()
		added.states = append(added.states, bundle.State{Stored: stored, Fresh: state.Fresh.Bind(true).Param()})
	}
	b.pipelines = append(b.pipelines, added)
	return nil
}

// addConverters adds code for the CPU only, as lux needs no LLVM to compile for a device.
func (b *builder) addConverters(p Pipeline) error {
	formats := b.Frames
	if p.Mosaic && len(formats) > 0 {
		formats = slices.DeleteFunc(frame.Formats(), func(f frame.Format) bool {
			return f.Packing().Model != frame.ModelMosaic && !slices.Contains(b.Frames, f)
		})
	}
	processors := slices.DeleteFunc(slices.Clone(b.machines), func(m machine) bool { return m.Device != nil })
	if len(formats) == 0 || len(processors) == 0 {
		return nil
	}
	programs, err := stream.Converters(p.Program, formats)
	if err != nil {
		return err
	}
	for _, program := range programs {
		u, err := describe(program)
		if err != nil {
			return err
		}
		if !b.seen[u.fingerprint] {
			b.seen[u.fingerprint] = true
			u.aim(program, processors, nil)
			b.pipelines = append(b.pipelines, &pipeline{name: "a converter of frames", units: []*unit{u}})
		}
	}
	return nil
}

// describe checks a program's algorithm, and gives what is the same on every machine.
func describe(program lux.Program) (*unit, error) {
	l, err := program.Unscheduled().Lower(lux.Machine{VectorBytes: 16})
	if err != nil {
		return nil, err
	}
	for _, u := range l.Graph().Units {
		if s := u.Stages[0]; s.Routine != nil {
			return nil, ir.Errorf(s.Pos, "%s is an extern stage, whose Go code cannot be generated; cut the pipeline there, and generate the parts", s.Name)
		}
	}
	u := &unit{Unit: bundle.Unit{Interface: l.Interface}, fingerprint: bundle.Fingerprint(l.Graph())}
	u.Needs, err = l.Needs()
	return u, err
}

// aim lists what is to be compiled of a unit.
func (u *unit) aim(program lux.Program, machines []machine, layouts []plan.Layout) {
	for _, m := range machines {
		t := &target{machine: m}
		t.lowering, t.refusal = program.Lower(m.Machine)
		if u.targets = append(u.targets, t); t.refusal != nil {
			continue
		}
		wanted := layouts
		if m.name == "minimum" {
			wanted = nil // hardly any device has so little
		}
		signatures := plan.Layouts(t.lowering.Interface.Planned, m.Device != nil, wanted...)
		for i, signature := range signatures {
			if i == len(signatures)-1 || u.allows(signature) {
				t.versions = append(t.versions, &version{signature: signature})
			}
		}
	}
}

// allows reports whether any buffers in a layout could have the strides that are required.
func (u *unit) allows(signature plan.Signature) bool {
	known := signature.Known()
	for _, spec := range u.Interface.Specs {
		for _, c := range spec.Fixed {
			if value := known[c.Field]; value != nil && value.Op == ir.OpConst && c.Value.Op == ir.OpConst && value.Bits != c.Value.Bits {
				return false
			}
		}
	}
	return true
}
