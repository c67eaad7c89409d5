// Package plancache keeps compiled plans on disk, under a hash of all that went into them.
package plancache

import (
	"crypto/sha256"
	"slices"

	"github.com/lux/lux/internal/diskcache"
	"github.com/lux/lux/internal/flat"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/plan/native"
	"github.com/lux/lux/plan/stored"
	"github.com/lux/lux/schedule"
	"github.com/lux/lux/schedule/auto"
)

// A Recipe is all that scheduling and lowering read. Every field that it reaches is part of the key,
// names and positions too, so a plan's errors and prints are those of a new one.
type Recipe struct {
	// Graph is first because it lists producers first, which keeps the hashing shallow.
	Graph     *ir.Graph
	Schedule  *schedule.Schedule
	Choices   []auto.Choice
	Signature plan.Signature
	Machine   schedule.Machine
	Device    *plan.Capabilities
}

// recipes leaves out only indexes of what it keeps, and the code of extern stages, which Load puts back.
var recipes = &flat.Format{OneWay: true, Omit: []string{"ir.Graph.units", "schedule.Schedule.byDef", "ir.Routine.Run"}}

// A Cache is a folder of plans, and the back ends that their code came from.
type Cache struct {
	folder  *diskcache.Folder
	compile func(*ir.Kernel) (*plan.Code, error)
	host    func() (string, error)
}

// Open gives the cache that [diskcache.Choose] does, or nil. Host describes the processor and LLVM,
// and is called only for plans that have host kernels.
func Open(option string, compile func(*ir.Kernel) (*plan.Code, error), host func() (string, error)) *Cache {
	folder := diskcache.Choose(option)
	if folder == nil {
		return nil
	}
	if _, err := diskcache.Build(); err != nil {
		return nil
	}
	return &Cache{folder, compile, host}
}

// A Place is where the plan for a Recipe is, or would be.
type Place struct {
	cache  *Cache
	recipe *Recipe
	key    diskcache.Key
}

// Locate works out the key.
func (c *Cache) Locate(r *Recipe) Place {
	known, _ := diskcache.Build()
	if r.Device == nil {
		// Machines that share a home folder then keep an entry each.
		host, _ := c.host()
		known += host
	}
	return Place{c, r, sha256.Sum256(recipes.Append([]byte(known+"\x00"), r, nil))}
}

// An entry is what a file holds.
type entry struct {
	// key keeps a file that was renamed from passing for another.
	key  diskcache.Key
	plan *stored.Plan
	// host is what the host kernels were compiled by and for, if there are any.
	host string
	// externs are the graph's, in its order.
	externs []*ir.Routine
	sources sources
}

func externsOf(g *ir.Graph) (list []*ir.Routine) {
	for _, u := range g.Units {
		for _, s := range u.Stages {
			if s.Routine != nil {
				list = append(list, s.Routine)
			}
		}
	}
	return list
}

func (c *Cache) hostOf(s *stored.Plan) (string, error) {
	if !slices.ContainsFunc(s.Kernels, func(k stored.Kernel) bool { return !k.Kernel.Device }) {
		return "", nil
	}
	return c.host()
}

// Save stores the recipe's plan, if it can.
func (p Place) Save(pl *plan.Plan) {
	s, err := stored.Of(pl, p.recipe.Signature)
	if err != nil {
		return
	}
	host, err := p.cache.hostOf(s)
	if err != nil {
		return
	}
	if data, err := stored.Encode(&entry{p.key, s, host, externsOf(p.recipe.Graph), sourcesOf(s)}, stored.Options{}); err == nil {
		p.cache.folder.Put(p.key, data)
	}
}

// Load gives the recipe's plan with its code in place, or nil if there is no sound one.
func (p Place) Load() *plan.Plan {
	e, err := stored.Decode[entry](p.cache.folder.Get(p.key))
	if err != nil || e.key != p.key {
		return nil
	}
	if host, err := p.cache.hostOf(e.plan); err != nil || host != e.host {
		return nil
	}
	for i, extern := range externsOf(p.recipe.Graph) {
		e.externs[i].Run = extern.Run
	}
	pl, err := e.plan.Load(link)
	if err != nil || pl.Precompile() != nil {
		return nil
	}
	pl.Compile, pl.Recall = p.cache.compile, e.sources.recall(e.plan)
	return pl
}

func link(_ int, k stored.Kernel) (plan.HostFunc, error) {
	code, err := native.Load(k.Kernel.Name, k.Object)
	if err != nil {
		return nil, err
	}
	return code.Host, nil
}
