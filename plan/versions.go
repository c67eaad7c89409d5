package plan

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/lux/lux/ir"
)

// A Version is a kernel for one way of binding its buffers. Those past a device's
// limits take several bindings, or cannot be read as texels.
type Version struct {
	Kernel  *ir.Kernel
	Buffers []ir.KernelBuffer
	// Code does its work once, however often it is called.
	Code func() (*Code, error)
}

func (v Version) key() (key string) {
	for _, b := range v.Buffers {
		key += fmt.Sprint(b.Parts, b.Texture, " ")
	}
	return key
}

// Precompile compiles all the kernels side by side, so that Bind need not.
func (p *Plan) Precompile() error {
	launches := ir.All[*ir.Launch](p.Body)
	errs := make([]error, len(launches))
	var wg sync.WaitGroup
	for i, l := range launches {
		wg.Go(func() { _, errs[i] = p.Code(l.Kernel, l.Kernel.Buffers) })
	}
	wg.Wait()
	return errors.Join(errs...)
}

// Code finds or compiles a version of one of p's kernels.
func (p *Plan) Code(k *ir.Kernel, buffers []ir.KernelBuffer) (*Code, error) {
	return p.Supply(k, buffers, func() (*Code, error) { return p.compile(k, buffers) }).Code()
}

func (p *Plan) compile(k *ir.Kernel, buffers []ir.KernelBuffer) (_ *Code, err error) {
	if p.Recall != nil {
		if k, err = p.Recall(k); err != nil {
			return nil, err
		}
	}
	version := *k
	version.Buffers = slices.Clone(buffers)
	for i, own := range k.Buffers {
		version.Buffers[i].Func = own.Func
	}
	return p.Compile(&version)
}

// Supply says where a version's code comes from, in the place of Compile, unless p has that version already.
func (p *Plan) Supply(k *ir.Kernel, buffers []ir.KernelBuffer, code func() (*Code, error)) Version {
	v := Version{k, buffers, sync.OnceValues(code)}
	key := v.key()
	p.mu.Lock()
	defer p.mu.Unlock()
	if old, ok := p.versions[k][key]; ok {
		return old
	}
	if p.versions == nil {
		p.versions = map[*ir.Kernel]map[string]Version{}
	}
	if p.versions[k] == nil {
		p.versions[k] = map[string]Version{}
	}
	p.versions[k][key] = v
	return v
}

// Versions lists those that were compiled or supplied so far, in the order of their kernels' first launches.
func (p *Plan) Versions() (list []Version) {
	p.mu.Lock()
	defer p.mu.Unlock()
	left := maps.Clone(p.versions)
	for _, l := range ir.All[*ir.Launch](p.Body) {
		for _, key := range slices.Sorted(maps.Keys(left[l.Kernel])) {
			list = append(list, left[l.Kernel][key])
		}
		delete(left, l.Kernel)
	}
	return list
}
