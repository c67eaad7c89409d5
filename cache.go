package lux

import (
	"github.com/lux/lux/engine"
	"github.com/lux/lux/internal/diskcache"
	"github.com/lux/lux/internal/plancache"
	"github.com/lux/lux/plan"
)

// NoCache turns the disk cache off, as Options.Cache or LUX_CACHE.
const NoCache = diskcache.Off

// openCache gives nil if plans are not cached.
func openCache(opts Options, t target) *plancache.Cache {
	if opts.Observe != nil || t.isEvaluator() {
		return nil
	}
	return plancache.Open(opts.Cache, t.compile, func() (string, error) {
		host, err := t.compiler()
		if err != nil {
			return "", err
		}
		return host.Identity(), nil
	})
}

// A generator compiles a variant.
type generator func(scheduled, plan.Signature) (*engine.Variant, error)

// obtain is generate, through the cache.
func (p *Pipeline) obtain(s scheduled, signature plan.Signature) (*engine.Variant, error) {
	if p.cache == nil {
		return p.generate(s, signature)
	}
	place := p.cache.Locate(&plancache.Recipe{
		Graph: s.graph, Schedule: s.given, Choices: s.choices, Signature: signature, Machine: s.target.machine(), Device: s.target.capabilities(),
	})
	if pl := place.Load(); pl != nil {
		p.cached.Add(1)
		return engine.NewVariant(signature, pl), nil
	}
	v, err := p.generate(s, signature)
	if err == nil {
		place.Save(v.Plan)
	}
	return v, err
}
