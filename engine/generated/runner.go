package generated

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"unsafe"

	"github.com/lux/lux/engine"
	"github.com/lux/lux/internal/bundle"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/plan/native"
	"github.com/lux/lux/plan/stored"
)

// A runner picks the plan for each call.
type runner struct {
	core *engine.Pipeline
	// Either may be empty.
	device, cpu []version
}

// A version is a plan that is decoded when some shapes first need it.
type version struct {
	signature plan.Signature
	load      func() (*engine.Variant, error)
}

func (u *Unit) versions(m *bundle.Machine, device *plan.Capabilities) (list []version) {
	for _, v := range m.Versions {
		list = append(list, version{v.Signature, sync.OnceValues(func() (*engine.Variant, error) { return u.load(v, device) })})
	}
	return list
}

func (u *Unit) load(v bundle.Version, device *plan.Capabilities) (*engine.Variant, error) {
	p, err := bundle.Read[bundle.Plan](u.library.data, v.Span)
	if err != nil {
		return nil, unusable(err)
	}
	here := slices.IndexFunc(p.Places, func(places bundle.Places) bool { return places.Platform == platform })
	pl, err := p.Load(func(i int, k stored.Kernel) (plan.HostFunc, error) {
		if _, err := u.forCPU(""); err != nil || here < 0 {
			return nil, errors.Join(fmt.Errorf("%s runs on the host", k.Kernel.Name), err)
		}
		return native.Linked(k.Kernel.Name, uintptr(unsafe.Pointer(u.library.kernels))+uintptr(p.Places[here].Offsets[i])).Host, nil
	})
	if err != nil {
		return nil, err
	}
	if device != nil {
		pl.Device = new(device.Running(*pl.Device))
	}
	return engine.NewVariant(v.Signature, pl), nil
}

// bind leaves to the processor what is too much for the device: its memory, the range of a binding, or its cap on loops.
func (r *runner) bind(c *engine.Call) (*plan.Binding, error) {
	if len(r.device) == 0 {
		return r.bindFirst(r.cpu, c, nil)
	}
	b, err := r.bindFirst(r.device, c, func(b *plan.Binding) {
		if shapes := slices.Clone(c.Shapes); len(r.cpu) > 0 {
			b.Frugal = func(scalars []uint64) (*plan.Binding, error) {
				return r.bindFirst(r.cpu, &engine.Call{Shapes: shapes, Scalars: scalars}, nil)
			}
		}
	})
	if _, refused := errors.AsType[*plan.SlotError](err); err == nil || refused || len(r.cpu) == 0 {
		return b, err
	}
	return r.bindFirst(r.cpu, c, nil)
}

func (r *runner) bindFirst(versions []version, c *engine.Call, finish func(*plan.Binding)) (*plan.Binding, error) {
	v, err := versions[slices.IndexFunc(versions, func(v version) bool { return v.signature.Accepts(c.Shapes) })].load()
	if err != nil {
		return nil, err
	}
	return r.core.Bind(v, c, finish)
}
