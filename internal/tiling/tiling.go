// Package tiling cuts a run into tiles whose buffers are smaller than the whole.
package tiling

import (
	"slices"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/bounds"
	"github.com/lux/lux/ir/eval"
	"github.com/lux/lux/ir/simplify"
	"github.com/lux/lux/plan"
)

// maxTiles bounds the time and the memory of planning.
const maxTiles = 1 << 14

// A Job is a run, and how finely it is cut so far.
type Job struct {
	// funcs and shapes are those of the inputs and then the outputs.
	funcs  []*ir.Func
	shapes []plan.Shape
	inputs int
	units  []*ir.Unit
	// needs gives the region of each Func, in terms of the outputs' shapes.
	needs map[*ir.Func]ir.Box
	env   *eval.Env
	// cuts is the number of tiles along each dimension of the outputs.
	cuts []int
}

// NewJob takes a graph that reads no shape variable, as those are a tile's. Env has the parameters.
func NewJob(g *ir.Graph, shapes []plan.Shape, env *eval.Env) (*Job, error) {
	regions, err := bounds.Analyze(simplify.New(), g).Infer(g, (*ir.Func).Extents)
	if err != nil {
		return nil, err
	}
	j := &Job{funcs: slices.Concat(g.Inputs, g.Outputs), inputs: len(g.Inputs), units: g.Units, needs: regions.Funcs, env: env}
	j.shapes = shapes[:len(j.funcs)]
	for _, f := range g.Outputs {
		for len(j.cuts) < f.Rank() {
			j.cuts = append(j.cuts, 1)
		}
	}
	return j, nil
}

// Cut halves the tiles until their buffers take no more than some bytes, or that stops helping. It reports whether it cut any.
func (j *Job) Cut(bytes int64) bool {
	return j.cutUntil(func() float64 { return float64(j.Bytes()) }, float64(bytes))
}

// Shrink is Cut for the regions of the computed Funcs, until they are so many times smaller.
func (j *Job) Shrink(times int64) bool { return j.cutUntil(j.computed, j.computed()/float64(times)) }

func (j *Job) cutUntil(size func() float64, aim float64) (cut bool) {
	for now := size(); now > aim && 2*j.count() <= maxTiles; now, cut = size(), true {
		best, least := -1, now
		// An outer dimension keeps rows whole, so an inner one has to do clearly better.
		for d := range slices.Backward(j.cuts) {
			j.cuts[d] *= 2
			if after := size(); after < least-least/16 {
				best, least = d, after
			}
			j.cuts[d] /= 2
		}
		if best < 0 {
			break
		}
		j.cuts[best] *= 2
	}
	return cut
}

// Resume starts from the cuts of an earlier job of the same graph.
func (j *Job) Resume(earlier *Job) { copy(j.cuts, earlier.cuts) }

func (j *Job) count() int {
	n := 1
	for _, cuts := range j.cuts {
		n *= cuts
	}
	return n
}

// Bytes is about the size of a tile's buffers.
func (j *Job) Bytes() (bytes int64) {
	for i, box := range j.even(j.samples())[0] {
		size := int64(j.funcs[i].Type.Bytes())
		for _, r := range box {
			size *= int64(r.Extent)
		}
		bytes += size
	}
	return bytes
}

// computed is the bytes that the middle tile's Funcs would take, if all were stored.
func (j *Job) computed() (bytes float64) {
	j.tileAt(func(d int) int { return j.cuts[d] / 2 })
	for _, u := range j.units {
		for _, f := range u.Funcs {
			size := float64(f.Type.Bytes())
			for _, span := range j.needs[f] {
				size *= float64(max(j.env.Int(span.Extent()), 0))
			}
			bytes += size
		}
	}
	return bytes
}

// A tile has a region of each input and output.
type tile [][]buffer.Range

// samples gives the first tile, one in the middle and the last.
func (j *Job) samples() (tiles []tile) {
	for halves := range 3 {
		tiles = append(tiles, j.tileAt(func(d int) int { return (j.cuts[d] - 1) * halves / 2 }))
	}
	return tiles
}

// tileAt spreads tiles of one size evenly, so that they overlap by less than one coordinate each.
func (j *Job) tileAt(index func(dim int) int) tile {
	t := make(tile, len(j.funcs))
	for i := j.inputs; i < len(j.funcs); i++ {
		dims := slices.Clone(j.shapes[i].Dims)
		for d, whole := range dims {
			n := j.cuts[d]
			dims[d].Extent = (whole.Extent + n - 1) / n
			dims[d].Min += index(d) * (whole.Extent - dims[d].Extent) / max(n-1, 1)
			t[i] = append(t[i], buffer.Range{Min: dims[d].Min, Extent: dims[d].Extent})
		}
		plan.SetShape(j.env, j.funcs[i], plan.Shape{Dims: dims})
	}
	for i, f := range j.funcs[:j.inputs] {
		t[i] = make([]buffer.Range, f.Rank())
		for d, span := range j.needs[f] {
			t[i][d] = buffer.Range{Min: int(j.env.Int(span.Min)), Extent: int(j.env.Int(span.Extent()))}
		}
	}
	return t
}

// even gives each input one size in all the tiles, within its whole, so that they share their memory and their code.
func (j *Job) even(tiles []tile) []tile {
	for i := range j.inputs {
		for d, whole := range j.shapes[i].Dims {
			extent := 0
			for _, t := range tiles {
				extent = min(max(extent, t[i][d].Extent), whole.Extent)
			}
			for _, t := range tiles {
				t[i][d] = buffer.Range{Min: max(min(t[i][d].Min, whole.Min+whole.Extent-extent), whole.Min), Extent: extent}
			}
		}
	}
	return tiles
}

// Tiles gives, for each tile, the shapes of the inputs and outputs. They differ only in their minima.
func (j *Job) Tiles() (all [][]plan.Shape, err error) {
	var tiles []tile
	for n := range j.count() {
		index := make([]int, len(j.cuts))
		for d, cuts := range j.cuts {
			index[d], n = n%cuts, n/cuts
		}
		tiles = append(tiles, j.tileAt(func(d int) int { return index[d] }))
	}
	for _, t := range j.even(tiles) {
		shapes := make([]plan.Shape, len(t))
		for i, box := range t {
			if shapes[i], err = compact(j.funcs[i].Type, j.shapes[i].Dims, box); err != nil {
				return nil, err
			}
		}
		all = append(all, shapes)
	}
	return all, nil
}

// compact lays out a box in the storage order of its whole, so that copies between them move long runs.
func compact(t ir.Type, whole []buffer.Dim, box []buffer.Range) (plan.Shape, error) {
	options := buffer.Options{Order: plan.StorageOrder(whole)}
	var extents []int
	for _, r := range box {
		options.Mins, extents = append(options.Mins, r.Min), append(extents, r.Extent)
	}
	dims, err := buffer.Layout(t, options, extents...)
	return plan.ShapeFor(t, dims), err
}
