// Package generated runs the pipelines in a package that lux gen wrote. It imports no compiler and loads no LLVM.
//
// Users call the typed functions of that package, and need only [Options] from this one.
package generated

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/lux/lux/engine"
	"github.com/lux/lux/internal/bundle"
	"github.com/lux/lux/ir"
)

// Kernels is the start of the machine code that is linked into a program.
type Kernels bundle.Stamp

// A Library is all that one lux gen wrote. Each part is decoded when it is first used.
type Library struct {
	data    []byte
	kernels *Kernels
	open    func() (*contents, error)
}

type contents struct {
	*bundle.Index
	codes []func() (*Contents, error)
}

// NewLibrary takes the plans and the machine code, which is nil on a platform that has none.
func NewLibrary(data []byte, kernels *Kernels) *Library {
	l := &Library{data: data, kernels: kernels}
	l.open = sync.OnceValues(l.readIndex)
	return l
}

func unusable(err error) error {
	return fmt.Errorf("the generated code cannot be used, so run lux gen again: %w", err)
}

func (l *Library) readIndex() (*contents, error) {
	index, err := bundle.ReadIndex(l.data)
	if err != nil {
		return nil, unusable(err)
	}
	if l.kernels != nil && *l.kernels != Kernels(index.Stamp) {
		return nil, unusable(errors.New("its plans and its machine code were not generated together"))
	}
	c := &contents{Index: index}
	for _, entry := range index.Pipelines {
		c.codes = append(c.codes, sync.OnceValues(func() (*Contents, error) { return l.readPipeline(entry.Span) }))
	}
	return c, nil
}

// Contents is what a [Code] holds.
type Contents struct {
	// Plain is the program. Carrying, if it has States, is the same with an output more for each.
	Plain, Carrying *Unit
	States          []bundle.State
}

func (l *Library) readPipeline(span bundle.Span) (*Contents, error) {
	p, err := bundle.Read[bundle.Pipeline](l.data, span)
	if err != nil {
		return nil, unusable(err)
	}
	c := &Contents{Plain: l.newUnit(p.Name, p.Units[0]), States: p.States}
	if len(p.Units) > 1 {
		c.Carrying = l.newUnit(p.Name, p.Units[1])
	}
	return c, nil
}

// A Code is one pipeline of a library.
type Code struct {
	library *Library
	number  int

	mu     sync.Mutex
	shared *engine.Pipeline
}

// Code gives the pipeline with a number.
func (l *Library) Code(number int) *Code { return &Code{library: l, number: number} }

// Contents decodes what the pipeline takes, though none of its plans.
func (c *Code) Contents() (*Contents, error) {
	if c == nil || c.library == nil {
		return nil, errors.New("the generated code is not set; take it from a package that lux gen wrote")
	}
	all, err := c.library.open()
	if err != nil {
		return nil, err
	}
	if c.number >= len(all.codes) {
		return nil, unusable(errors.New("its plans and its Go file were not generated together"))
	}
	return all.codes[c.number]()
}

// Find gives the unit that has an algorithm, from all that were generated along with c, or nil.
func (c *Code) Find(g *ir.Graph) (*Unit, error) {
	if _, err := c.Contents(); err != nil {
		return nil, err
	}
	all, _ := c.library.open() // Contents has opened it
	wanted := bundle.Fingerprint(g)
	for i, entry := range all.Pipelines {
		if unit := slices.Index(entry.Fingerprints, wanted); unit >= 0 {
			found, err := all.codes[i]()
			if err != nil {
				return nil, err
			}
			return []*Unit{found.Plain, found.Carrying}[unit], nil
		}
	}
	return nil, nil
}
