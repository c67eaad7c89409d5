package lux

import (
	"errors"
	"fmt"
	"slices"

	"github.com/lux/lux/engine"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/schedule/auto"
)

func (p *Pipeline) loadVariants() []*engine.Variant {
	if list := p.variants.Load(); list != nil {
		return *list
	}
	return nil
}

func (p *Pipeline) findVariant(c *engine.Call, exact bool) *engine.Variant {
	for _, v := range p.loadVariants() {
		if v.Signature.Accepts(c.Shapes) && (!exact || v.Signature.IsExact()) {
			return v
		}
	}
	return nil
}

// binding finds or makes the tasks for a call.
func (p *Pipeline) binding(c *engine.Call) (*plan.Binding, error) {
	if need := engine.SpannedBytes(c.Shapes); need > p.core.Memory() {
		return p.bindTiles(c, p.core.TooLarge(need))
	}
	b, err := p.bindWhole(c)
	if _, ofSize := errors.AsType[plan.SizeError](err); ofSize && p.Device() != nil {
		return p.bindTiles(c, err)
	}
	return b, err
}

func (p *Pipeline) bindWhole(c *engine.Call) (*plan.Binding, error) {
	if p.tunings.find(c) == nil {
		if b := p.findVariant(c, false).Remembered(c); b != nil {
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

func (p *Pipeline) bindVariant(c *engine.Call, exact bool) (*plan.Binding, error) {
	v := p.findVariant(c, exact)
	if v == nil {
		var err error
		if v, err = p.addVariant(c, exact); err != nil {
			return nil, err
		}
	}
	return p.bind(v, c)
}

func (p *Pipeline) bind(v *engine.Variant, c *engine.Call) (*plan.Binding, error) {
	return p.core.Bind(v, c, func(b *plan.Binding) {
		if p.target.isEvaluator() {
			p.addEvaluation(b, slices.Clone(c.Shapes))
		}
		if p.Device() != nil {
			b.Frugal = p.frugal(slices.Clone(c.Shapes))
		}
	})
}

func (p *Pipeline) signatureFor(c *engine.Call, earlier []plan.Signature, dynamic bool) plan.Signature {
	return plan.Specialize(p.takes.Planned, c.Shapes, earlier, p.target.device != nil, dynamic)
}

func (p *Pipeline) exactSignature(c *engine.Call) plan.Signature {
	return p.signatureFor(c, nil, false)
}

func (p *Pipeline) addVariant(c *engine.Call, exact bool) (*engine.Variant, error) {
	p.compiling.Lock()
	defer p.compiling.Unlock()
	if v := p.findVariant(c, exact); v != nil {
		return v, nil
	}
	variants := p.loadVariants()
	var earlier []plan.Signature
	for _, v := range variants {
		earlier = append(earlier, v.Signature)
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

func (p *Pipeline) compileVariant(c *engine.Call, signature plan.Signature) (*engine.Variant, error) {
	// The checks come first, alone, so that a run that is refused costs no code.
	if err := p.checkCall(c, signature); err != nil {
		return nil, err
	}
	return p.obtain(p.scheduled, signature)
}

// checkCall refuses a call that no schedule could run.
func (p *Pipeline) checkCall(c *engine.Call, signature plan.Signature) error {
	pl, err := p.lower(p.scheduled, signature, true)
	if err == nil {
		_, err = pl.Bind(c.Shapes, c.Scalars)
	}
	return err
}

func (p *Pipeline) lower(s scheduled, signature plan.Signature, checksOnly bool) (*plan.Plan, error) {
	body, err := s.lower(signature.Known(), checksOnly)
	return &plan.Plan{Buffers: p.takes.Planned, Params: p.graph.Params, Body: body, Device: p.target.capabilities(), Compile: p.target.compile}, err
}

func (p *Pipeline) generate(s scheduled, signature plan.Signature) (*engine.Variant, error) {
	pl, err := p.lower(s, signature, p.target.isEvaluator())
	if err != nil {
		return nil, err
	}
	return engine.NewVariant(signature, pl), pl.Precompile()
}

// withChoices compiles for a call's exact shapes with choices in the place of the model's, and binds it.
func (p *Pipeline) withChoices(c *engine.Call, choices []auto.Choice, generate generator) (v *engine.Variant, b *plan.Binding, err error) {
	defer refuseOnPanic(&err)
	if v, err = generate(p.scheduled.choosing(choices), p.exactSignature(c)); err == nil {
		b, err = v.Plan.Bind(c.Shapes, c.Scalars)
	}
	return v, b, err
}

// refuseOnPanic is deferred around choices that the model did not make, as no file or candidate may end the program.
func refuseOnPanic(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("internal error: %v", cause)
	}
}
