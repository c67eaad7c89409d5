// Package spv writes a pipeline as SPIR-V files and a JSON [Description] of how
// to run them at any size, for programs that have a Vulkan engine of their own.
package spv

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lux/lux"
	"github.com/lux/lux/aot"
	"github.com/lux/lux/aot/internal/plain"
	"github.com/lux/lux/engine"
	"github.com/lux/lux/hostcodegen"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/plan"
)

// Options says what to generate. The zero value runs on any device with Vulkan 1.1.
type Options struct {
	// Device is the one of [aot.DeviceKinds] whose limits and features the shaders may use. The default is "minimum".
	Device string
	// Layouts get shaders of their own, and any other is slower. The default is planar.
	Layouts []plan.Layout
}

// A writer is a Description in the making, with the files that it names.
type writer struct {
	Description
	files  aot.Files
	device plan.Capabilities
	errs   []error

	plain   *ir.Rewriter
	refs    map[*ir.Expr]Ref
	known   map[string]Ref
	buffers map[*ir.Func]int
	shaders map[string]int
}

// Generate gives NAME.json and the files that it names.
func Generate(name string, program lux.Program, opts Options) (aot.Files, error) {
	kind := cmp.Or(opts.Device, "minimum")
	switch {
	case !hostcodegen.IsIdentifier(name):
		return nil, fmt.Errorf("%q cannot name the files; use letters, digits and underscores", name)
	case !slices.Contains(aot.DeviceKinds(), kind):
		return nil, fmt.Errorf("there is no kind of Vulkan device %q; choose from %s", kind, strings.Join(aot.DeviceKinds(), " "))
	case opts.Layouts == nil:
		opts.Layouts = plan.UsualLayouts[:1]
	}
	w := &writer{
		Description: Description{Format: "lux-spirv", Version: Version, Name: name, Device: kind, Params: []Param{}},
		files:       aot.Files{}, device: aot.Device(kind), plain: ir.NewRewriter(plain.Node),
		refs: map[*ir.Expr]Ref{}, known: map[string]Ref{}, buffers: map[*ir.Func]int{}, shaders: map[string]int{},
	}
	w.Features = featuresOf(w.device)
	lowering, err := program.Lower(lux.Machine{VectorBytes: 16, Device: &w.device})
	if err != nil {
		return nil, err
	}
	takes := lowering.Interface
	w.Steps = w.declare(takes)
	versions, err := w.choose(lowering, plan.Layouts(takes.Planned, true, opts.Layouts...))
	if err != nil {
		return nil, err
	}
	w.Steps = append(w.Steps, Step{If: &If{Condition: w.ref(plain.Wanted(takes.Planned[takes.Inputs:][:takes.Outputs])), Then: versions}})

	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	err = encoder.Encode(w.Description)
	w.files[name+".json"] = text.Bytes()
	return w.files, err
}

// choose gives the steps of the first signature that accepts the shapes. The last accepts any.
func (w *writer) choose(lowering *lux.Lowering, signatures []plan.Signature) ([]Step, error) {
	pl, err := lowering.Plan(signatures[0])
	if err != nil {
		return nil, err
	}
	steps := w.steps(pl.Body)
	if len(w.errs) > 0 || len(signatures) == 1 {
		return steps, errors.Join(w.errs...)
	}
	others, err := w.choose(lowering, signatures[1:])
	accepts := plain.Accepts(signatures[0], pl.Buffers[:lowering.Interface.Inputs+lowering.Interface.Outputs])
	return []Step{{If: &If{w.ref(accepts), steps, others}}}, err
}

// declare lists the buffers and the parameters, and gives the checks of them that a plan takes for granted.
func (w *writer) declare(takes *engine.Interface) (checks []Step) {
	for i, v := range takes.Params {
		p := Param{Name: v.Name, Variable: w.variable(v), Default: v.Type.Format(v.Default.Bits)}
		if v.Array != nil {
			p.Element = new(slices.Index(v.Array, takes.Params[i]))
		}
		if w.Params = append(w.Params, p); v.Min != nil {
			checks = append(checks, w.check(v.Min.Le(v.Expr()).And(v.Expr().Le(v.Max)), v.Name, fmt.Sprintf("it is outside its range, %v to %v", v.Min, v.Max))...)
		}
	}
	for i, f := range takes.Planned {
		b := Buffer{Name: f.Name, Kind: "input", Type: f.Type.String()}
		if w.buffers[f] = i; f.Table != nil {
			b.Kind, b.File = "table", fmt.Sprintf("%s.table%d.bin", w.Name, i)
			w.files[b.File] = plain.TableBytes(f, -len(f.Table)*f.Type.Bytes()&(quadBytes-1))
			plain.SettleTable(w.plain, f)
		} else {
			b.Origin = new(w.variable(f.Origin))
			for _, dim := range f.Dims {
				b.Dims = append(b.Dims, Dim{Range{w.variable(dim.Min), w.variable(dim.Extent)}, w.variable(dim.Stride)})
			}
			checks = append(checks, w.checkShape(f)...)
		}
		w.Buffers = append(w.Buffers, b)
	}
	for i := takes.Inputs; i < takes.Inputs+takes.Outputs; i++ {
		w.Buffers[i].Kind = "output"
		for _, span := range takes.Specs[i].Region {
			w.Buffers[i].Region = append(w.Buffers[i].Region, w.rangeOf(span))
		}
	}
	return checks
}

func (w *writer) checkShape(f *ir.Func) []Step {
	inRange, limit := ir.True, ir.Coord(ir.MaxCoordinate)
	for _, span := range f.Extents() {
		inRange = inRange.And(span.Min.MulK(-1).Le(limit)).And(span.Max.Le(limit))
	}
	return w.check(inRange, f.Name, fmt.Sprintf("its coordinates are past the limit of ±%d", ir.MaxCoordinate))
}

func featuresOf(c plan.Capabilities) []string {
	names := []string{}
	for name, on := range map[string]bool{
		"shaderInt64": c.Int64, "shaderFloat64": c.Float64, "storageBuffer8BitAccess": c.Storage8, "storageBuffer16BitAccess": c.Storage16,
		"shaderBufferInt64Atomics": c.Atomics64, "shaderSharedInt64Atomics": c.Atomics64,
		"shaderBufferFloat32AtomicAdd": c.AtomicFloatAdd, "shaderSharedFloat32AtomicAdd": c.AtomicFloatAdd,
		"VK_SUBGROUP_FEATURE_ARITHMETIC_BIT": c.SubgroupArithmetic, "VK_SUBGROUP_FEATURE_VOTE_BIT": c.SubgroupArithmetic,
		"shaderSignedZeroInfNanPreserveFloat32": c.PreserveNaN32, "shaderSignedZeroInfNanPreserveFloat64": c.PreserveNaN64,
		"shaderRoundingModeRTEFloat32": c.RoundToEven32, "shaderRoundingModeRTEFloat64": c.RoundToEven64,
	} {
		if on {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
