package lux

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/schedule/auto"
)

// maxBindings is the most that a variant keeps. The oldest makes way for a new one.
const maxBindings = 32

// A variant is the pipeline compiled for some shapes.
type variant struct {
	signature plan.Signature
	plan      *plan.Plan
	// shaping lists the scalars that are part of a binding's key.
	shaping []int

	mu       sync.Mutex
	bindings map[string]*plan.Binding
	keys     []string // oldest first
}

func (p *Pipeline) loadVariants() []*variant {
	if list := p.variants.Load(); list != nil {
		return *list
	}
	return nil
}

func (p *Pipeline) findVariant(c *call, exact bool) *variant {
	for _, v := range p.loadVariants() {
		if v.signature.Accepts(c.shapes) && (!exact || v.signature.IsExact()) {
			return v
		}
	}
	return nil
}

// planBuffers lists the buffers of a call as the graph knows them.
func (p *Pipeline) planBuffers() []*ir.Func {
	return slices.Concat(p.graph.Inputs, p.graph.Outputs, p.graph.Tables)
}

// binding finds or makes the tasks for a call.
func (p *Pipeline) binding(c *call) (*plan.Binding, error) {
	if p.takes.wantsNothing(c) {
		return p.idle, nil
	}
	if need := spannedBytes(c.shapes); need > p.memory {
		return p.bindTiles(c, p.tooLarge(need))
	}
	b, err := p.bindWhole(c)
	if _, ofSize := errors.AsType[plan.SizeError](err); ofSize && p.Device() != nil {
		return p.bindTiles(c, err)
	}
	return b, err
}

func (p *Pipeline) bindWhole(c *call) (*plan.Binding, error) {
	if p.tunings.find(c) == nil {
		if b := p.findVariant(c, false).remembered(c); b != nil {
			return b, nil
		}
	}
	if b := p.bindTuned(c); b != nil {
		return b, nil
	}
	b, err := p.bindVariant(c, false)
	// Known sizes can narrow what is needed of an input, as of in(x % n). Whether a
	// run is legal must not depend on which sizes ran before.
	if _, refused := errors.AsType[*plan.SlotError](err); refused {
		return p.bindVariant(c, true)
	}
	return b, err
}

func (p *Pipeline) bindVariant(c *call, exact bool) (*plan.Binding, error) {
	v := p.findVariant(c, exact)
	if v == nil {
		var err error
		if v, err = p.addVariant(c, exact); err != nil {
			return nil, err
		}
	}
	return p.bind(v, c)
}

func (p *Pipeline) bind(v *variant, c *call) (*plan.Binding, error) {
	if b := v.remembered(c); b != nil {
		return b, nil
	}
	b, err := v.plan.Bind(c.shapes, c.scalars)
	if err != nil {
		return nil, err
	}
	if p.target.isEvaluator() {
		p.addEvaluation(b, slices.Clone(c.shapes))
	}
	if p.Device() != nil {
		if need := b.DeviceBytes(); need > p.memory {
			return nil, plan.SizeError{Err: p.tooLarge(need)}
		}
		b.Frugal = p.frugal(slices.Clone(c.shapes))
	}
	return v.remember(string(v.appendKey(nil, c)), b, p.executor), nil
}

// remembered gives nil if v, which may be nil, has no binding for a call.
func (v *variant) remembered(c *call) *plan.Binding {
	if v == nil {
		return nil
	}
	key := v.appendKey(make([]byte, 0, 256), c)
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.bindings[string(key)]
}

func appendShapes(key []byte, shapes []plan.Shape) []byte {
	for _, shape := range shapes {
		key = binary.AppendVarint(key, shape.Origin)
		for _, dim := range shape.Dims {
			key = binary.AppendVarint(binary.AppendVarint(binary.AppendVarint(key, int64(dim.Min)), int64(dim.Extent)), int64(dim.Stride))
		}
	}
	return key
}

func (v *variant) appendKey(key []byte, c *call) []byte {
	key = appendShapes(key, c.shapes)
	for _, i := range v.shaping {
		key = binary.AppendUvarint(key, c.scalars[i])
	}
	return key
}

func (v *variant) remember(key string, b *plan.Binding, e *plan.Executor) *plan.Binding {
	v.mu.Lock()
	defer v.mu.Unlock()
	if raced := v.bindings[key]; raced != nil {
		return raced
	}
	if len(v.keys) == maxBindings {
		e.Forget(v.bindings[v.keys[0]])
		delete(v.bindings, v.keys[0])
		v.keys = v.keys[1:]
	}
	v.bindings[key], v.keys = b, append(v.keys, key)
	return b
}

func (v *variant) forgetAll(e *plan.Executor) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, b := range v.bindings {
		e.Forget(b)
	}
	clear(v.bindings)
	v.keys = nil
}

func (p *Pipeline) signatureFor(c *call, earlier []plan.Signature, dynamic bool) plan.Signature {
	return plan.Specialize(p.planBuffers(), c.shapes, earlier, p.target.device != nil, dynamic)
}

func (p *Pipeline) exactSignature(c *call) plan.Signature { return p.signatureFor(c, nil, false) }

func (p *Pipeline) addVariant(c *call, exact bool) (*variant, error) {
	p.compiling.Lock()
	defer p.compiling.Unlock()
	if v := p.findVariant(c, exact); v != nil {
		return v, nil
	}
	variants := p.loadVariants()
	var earlier []plan.Signature
	for _, v := range variants {
		earlier = append(earlier, v.signature)
	}
	narrowest := p.exactSignature(c)
	signature := narrowest
	if !exact {
		signature = p.signatureFor(c, earlier, p.dynamic)
	}
	v, err := p.compileVariant(c, signature)
	// A schedule that needs constant sizes, as of shared memory, must not be
	// refused merely because other sizes ran before.
	if _, refused := errors.AsType[*ir.Error](err); refused && !signature.IsExact() && !p.dynamic {
		v, err = p.compileVariant(c, narrowest)
	}
	if err != nil {
		return nil, err
	}
	p.compiles.Add(1)
	kept := variants[max(len(variants)-plan.MaxSignatures+1, 0):]
	place := len(kept)
	if exact {
		place = 0 // ahead of the one that refused
	}
	p.variants.Store(new(slices.Insert(slices.Clone(kept), place, v)))
	return v, nil
}

func (p *Pipeline) compileVariant(c *call, signature plan.Signature) (*variant, error) {
	// The checks come first, alone, so that a run that is refused costs no code.
	if err := p.checkCall(c, signature); err != nil {
		return nil, err
	}
	return p.generate(p.scheduled, signature)
}

// checkCall refuses a call that no schedule could run.
func (p *Pipeline) checkCall(c *call, signature plan.Signature) error {
	pl, err := p.lower(p.scheduled, signature, true)
	if err == nil {
		_, err = pl.Bind(c.shapes, c.scalars)
	}
	return err
}

func (p *Pipeline) lower(s scheduled, signature plan.Signature, checksOnly bool) (*plan.Plan, error) {
	body, err := s.lower(signature.Known(), checksOnly)
	return &plan.Plan{Buffers: p.planBuffers(), Params: p.graph.Params, Body: body, Device: p.target.capabilities(), Compile: p.target.compile}, err
}

func (p *Pipeline) generate(s scheduled, signature plan.Signature) (*variant, error) {
	pl, err := p.lower(s, signature, p.target.isEvaluator())
	if err != nil {
		return nil, err
	}
	return &variant{signature: signature, plan: pl, shaping: pl.Shaping(), bindings: map[string]*plan.Binding{}}, pl.Precompile()
}

// withChoices compiles for a call's exact shapes with choices in the place of the model's, and binds it.
func (p *Pipeline) withChoices(c *call, choices []auto.Choice) (v *variant, b *plan.Binding, err error) {
	defer refuseOnPanic(&err)
	if v, err = p.generate(p.scheduled.choosing(choices), p.exactSignature(c)); err == nil {
		b, err = v.plan.Bind(c.shapes, c.scalars)
	}
	return v, b, err
}

// refuseOnPanic is deferred around choices that the model did not make, as no file or candidate may end the program.
func refuseOnPanic(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("internal error: %v", cause)
	}
}
