package engine

import (
	"errors"
	"fmt"
	"slices"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/eval"
	"github.com/lux/lux/plan"
)

// A Sketch is a call in which some buffers are only shapes, or are yet to be worked out.
type Sketch struct {
	*Call
	p *Pipeline
	// regions has those of the buffers that are only shapes.
	regions [][]buffer.Range
}

func (p *Pipeline) blankSketch() *Sketch {
	return &Sketch{p.takes.newCall(), p, make([][]buffer.Range, len(p.takes.Buffers))}
}

// Sketch checks args, in which regions may stand in for buffers and anything may be left out.
func (p *Pipeline) Sketch(args []Arg) (*Sketch, error) {
	if err := p.Usable(); err != nil {
		return nil, err
	}
	s, k := p.takes, p.blankSketch()
	if err := p.fill(k.Call, slices.DeleteFunc(slices.Clone(args), Arg.isRegion), 0); err != nil {
		return nil, err
	}
	for _, arg := range args {
		if !arg.isRegion() {
			continue
		}
		i, err := s.indexOf(arg.f)
		if err == nil && k.has(i) {
			err = argErrorf(arg.f.Name, givenTwice)
		}
		if err == nil {
			err = k.set(i, arg.region)
		}
		if err != nil {
			return nil, err
		}
	}
	return k, nil
}

func (k *Sketch) has(i int) bool { return k.Buffers[i] != nil || k.regions[i] != nil }

// set gives a buffer the shape that buffer.New would.
func (k *Sketch) set(i int, region []buffer.Range) error {
	f := k.p.takes.Buffers[i]
	if err := CheckRegion(f, region); err != nil {
		return &ArgError{f.Name, err}
	}
	k.regions[i] = append([]buffer.Range{}, region...)
	return k.layOut(i, buffer.Options{})
}

// Known lists the buffers that have shapes so far.
func (k *Sketch) Known() (funcs []*ir.Func, shapes []plan.Shape) {
	for i, f := range k.p.takes.Planned {
		if k.has(i) {
			funcs, shapes = append(funcs, f), append(shapes, k.Shapes[i])
		}
	}
	return funcs, shapes
}

func (k *Sketch) env() *eval.Env {
	funcs, shapes := k.Known()
	return k.p.takes.Env(funcs, shapes, k.Scalars)
}

// evaluate gives the coordinates of a box, or else a buffer whose shape they wait for.
func (k *Sketch) evaluate(box ir.Box) ([]buffer.Range, *ir.Func) {
	env, region := k.env(), []buffer.Range{}
	for _, span := range box {
		for _, e := range ir.Find(ir.OpVar, span.Min, span.Max) {
			if _, ok := env.Lookup(e.Var); !ok {
				return nil, e.Var.Owner
			}
		}
		region = append(region, buffer.Range{Min: int(env.Int(span.Min)), Extent: int(env.Int(span.Extent()))})
	}
	return region, nil
}

// sizeOutputs gives the outputs that have no shape their declared sizes. NoSize says what to do about one that has none.
func (k *Sketch) sizeOutputs(noSize string) error {
	s := k.p.takes
	for {
		// One output's size may wait for another's.
		var waiting error
		progress := false
		for i := s.Inputs; i < len(s.Specs); i++ {
			f, box := s.Buffers[i], s.Specs[i].Region
			if k.has(i) {
				continue
			}
			if len(box) < f.Rank() {
				return &ArgError{f.Name, errors.New(noSize)}
			}
			region, unknown := k.evaluate(box)
			if unknown != nil {
				waiting = argErrorf(unknown.Name, "the size of %s depends on this buffer's shape; give it a buffer, or a size with Buffer().Sized", f.Name)
				continue
			}
			if err := k.checkDeclared(region); err != nil {
				return &ArgError{f.Name, err}
			}
			if err := k.conform(i, region); err != nil {
				return err
			}
			progress = true
		}
		if waiting == nil || !progress {
			return waiting
		}
	}
}

// checkDeclared refuses the region of an output for which the inputs leave no room.
func (k *Sketch) checkDeclared(region []buffer.Range) error {
	inputs := k.Shapes[:k.p.takes.Inputs]
	for d, r := range region {
		if r.Extent < 0 || r.Extent == 0 && !slices.ContainsFunc(inputs, plan.Shape.IsEmpty) {
			return fmt.Errorf("the input is too small: from %s, this output would have an extent of %d in dimension %d", k.describeInputs(), r.Extent, d)
		}
	}
	return nil
}

func (k *Sketch) describeInputs() string {
	var list []string
	for i, b := range k.Buffers[:k.p.takes.Inputs] {
		if b != nil {
			list = append(list, b.String())
		} else if k.has(i) {
			list = append(list, fmt.Sprint(k.regions[i]))
		}
	}
	return fmt.Sprint(list)
}

const noOutputSize = noOutput + ", or a size with Buffer().Sized"

// Complete gives everything that was left out its estimate, or else the shape that follows from the rest.
func (k *Sketch) Complete() error {
	s := k.p.takes
	for i, estimate := range s.Estimates {
		if estimate != nil && !k.Call.set[i] {
			k.Scalars[i] = estimate.Bits
		}
	}
	for i, spec := range s.Specs {
		if spec.Estimate != nil && !k.has(i) {
			if err := k.set(i, spec.Estimate); err != nil {
				return err
			}
		}
	}
	if err := k.sizeOutputs(noOutputSize); err != nil {
		return err
	}
	if err := k.sizeInputs(); err != nil {
		return err
	}
	for i := range s.Specs {
		k.assumeStrides(i)
	}
	return nil
}

func (k *Sketch) sizeInputs() error {
	var boxes []ir.Box
	for i := range k.p.takes.Inputs {
		if k.has(i) {
			continue
		}
		var err error
		if boxes == nil {
			if boxes, err = k.inputRegions(); err != nil {
				return err
			}
		}
		region, unknown := k.evaluate(boxes[i])
		if unknown != nil {
			return argErrorf(unknown.Name, NoInput+", or a size with Buffer().Sized or Buffer().Estimate")
		}
		if err = k.conform(i, region); err != nil {
			return err
		}
	}
	return nil
}

// CheckRegion refuses a region that no buffer of f could have.
func CheckRegion(f *ir.Func, region []buffer.Range) error {
	if len(region) != f.Rank() {
		return fmt.Errorf("it has %d dimensions, but the region has %d: %w", f.Rank(), len(region), buffer.ErrRank)
	}
	mins, extents := unzip(region)
	_, err := buffer.Layout(f.Type, buffer.Options{Mins: mins}, extents...)
	return err
}

func unzip(region []buffer.Range) (mins, extents []int) {
	for _, r := range region {
		mins, extents = append(mins, r.Min), append(extents, r.Extent)
	}
	return mins, extents
}
