package aot

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/lux/lux/hostcodegen"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/plan/stored"
	"github.com/lux/lux/spirv"
)

// compile makes every version, side by side.
func (b *builder) compile(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, p := range b.pipelines {
		for _, u := range p.units {
			for _, t := range u.targets {
				for _, v := range t.versions {
					group.Go(func() error { return v.compile(ctx, t) })
				}
			}
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, p := range b.pipelines {
		for _, u := range p.units {
			if err := b.dropRefused(p.name, u); err != nil {
				return fmt.Errorf("cannot generate %s: %w", p.name, err)
			}
		}
	}
	return nil
}

// compile keeps a mistake in the schedule as v's refusal.
func (v *version) compile(ctx context.Context, t *target) (err error) {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	pl, err := t.lowering.Plan(v.signature)
	if v.refusal = err; err != nil {
		return nil //nolint:nilerr // dropRefused decides what comes of it
	}
	pl.Compile = func(k *ir.Kernel) (*plan.Code, error) {
		if k.Device {
			return spirv.Emit(k, *t.Device), nil
		}
		return &plan.Code{Name: k.Name}, nil
	}
	if v.plan, err = stored.Of(pl, v.signature); err != nil {
		return err
	}
	v.code = map[string][][]byte{}
	for _, platform := range slices.Sorted(maps.Keys(t.hosts)) {
		if twin, ok := v.code["darwin/"+path.Base(platform)]; ok && path.Dir(platform) == "linux" {
			v.code[platform] = twin // the two call functions alike
		} else if v.code[platform], err = machineCode(t.hosts[platform], v.plan.Kernels); err != nil {
			return err
		}
	}
	return nil
}

// machineCode has nil for each device kernel.
func machineCode(host *hostcodegen.Host, kernels []stored.Kernel) (code [][]byte, err error) {
	code = make([][]byte, len(kernels))
	for i, k := range kernels {
		if !k.Kernel.Device {
			if code[i], err = host.MachineCode(k.Kernel); err != nil {
				return nil, err
			}
		}
	}
	return code, nil
}

// dropRefused leaves out the kinds of device that are too small for a schedule, as long as one is left.
func (b *builder) dropRefused(name string, u *unit) error {
	var kept []*target
	var refusals []error
	for _, t := range u.targets {
		for _, v := range t.versions {
			t.refusal = cmp.Or(t.refusal, v.refusal)
		}
		switch {
		case t.refusal == nil:
			kept = append(kept, t)
		case t.Device == nil:
			return t.refusal
		default:
			refusals = append(refusals, fmt.Errorf("for %s Vulkan devices: %w", t.name, t.refusal))
		}
	}
	if len(refusals) > 0 && len(refusals) == len(b.Vulkan) {
		return refusals[0]
	}
	for _, refusal := range refusals {
		if b.Note != nil {
			b.Note(fmt.Sprintf("%s has no code %v", name, refusal))
		}
	}
	u.targets = kept
	return nil
}
