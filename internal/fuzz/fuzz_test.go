package fuzz

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/ir"
)

// A shape describes a view inside a larger allocation.
type shape struct {
	mins, extents, order []int
	margin               int
	dense, flipped       bool
}

func (g *generator) shape() shape {
	s := shape{margin: pick(g, 0, 0, 1, 3), dense: g.IntN(2) == 0, flipped: g.IntN(10) == 0}
	for d := range g.vars {
		extent := pick(g, g.between(1, 5), g.between(1, 70), 16*g.between(1, 5), g.between(60, 300-220*min(d, 1)))
		s.mins, s.order = append(s.mins, pick(g, 0, 0, g.between(-9, 9))), append(s.order, d)
		s.extents = append(s.extents, []int{extent, extent, g.between(1, 4)}[d])
	}
	if g.IntN(5) == 0 {
		s.order = append(s.order[len(s.order)-1:], s.order[:len(s.order)-1]...)
	}
	return s
}

// allocate gives a buffer of random values and the view of it that the shape describes.
func (s shape) allocate(t *testing.T, elem ir.Type, seed uint64) (whole, view *buffer.Untyped) {
	var extents []int
	var crop []buffer.Range
	for _, extent := range s.extents {
		extents, crop = append(extents, extent+2*s.margin), append(crop, buffer.Range{Min: s.margin, Extent: extent})
	}
	whole = buffer.Must(buffer.NewUntyped(elem, buffer.Options{Order: s.order}, extents...))
	if s.dense {
		dims, size := whole.Dims(), 1
		for _, d := range s.order {
			dims[d].Stride, size = size, size*extents[d]
		}
		whole = buffer.Must(buffer.WrapBytes(elem, buffer.Must(buffer.HostBytes(size*elem.Bytes())), 0, dims...))
	}
	luxtest.Fill(t, whole, func() uint64 {
		seed = seed*6364136223846793005 + 1442695040888963407
		return seed >> 40
	})
	view = buffer.Must(buffer.Must(whole.CropBox(crop...)).WithMin(s.mins...))
	if s.flipped {
		view = buffer.Must(view.Flip(int(seed >> 63)))
	}
	return whole, view
}

// run gives all of the output's allocation, so that a stray write shows too.
func (g *generator) run(t *testing.T, p *lux.Pipeline, in, out shape, count int32) ([]uint64, error) {
	_, src := in.allocate(t, p.Inputs()[0].Type, 1)
	whole, dst := out.allocate(t, p.Outputs()[0].Type, 2)
	args := []lux.Arg{p.Inputs()[0].Bind(src), p.Outputs()[0].Bind(dst)}
	if len(p.Params()) > 0 {
		args = append(args, g.count.Bind(count))
	}
	if err := p.Run(t.Context(), args...); err != nil {
		return nil, err
	}
	values := luxtest.Bits(t, whole)
	for i, bits := range values {
		if elem := whole.Type(); elem.IsFloat() && elem.FloatOf(bits) == 0 {
			values[i] = 0 // the sign of a zero is not defined
		}
	}
	return values, nil
}

// pastALimit reports whether a device refused a legal schedule for want of room.
func pastALimit(err error) bool {
	_, placed := errors.AsType[*ir.Error](err)
	return placed && slices.ContainsFunc([]string{"no constant bound", "bytes of shared memory", "bytes in each invocation", "storage buffers", "would loop about"},
		func(cause string) bool { return strings.Contains(err.Error(), cause) })
}

// check reports whether the case ran, rather than being refused.
func check(t *testing.T, seed uint64, opts lux.Options) bool {
	g := newGenerator(seed)
	output := g.nodes[len(g.nodes)-1].f
	reference := luxtest.Compile(t, lux.Program{Outputs: []lux.Output{output}}, lux.Options{Target: luxtest.Eval})
	var p *lux.Pipeline
	for algorithm := len(g.log); p == nil; {
		g.log = g.log[:algorithm]
		opts.Schedule = g.schedule()
		p, _ = lux.Compile(opts, output)
	}
	defer p.Close()
	for round := range 3 {
		in, out, count := g.shape(), g.shape(), int32(g.IntN(6))
		g.note("round %d: in %+v, out %+v, count %d", round, in, out, count)
		want, err := g.run(t, reference, in, out, count)
		if err != nil {
			t.Fatalf("the evaluator: %v\n%s", err, strings.Join(g.log, "\n"))
		}
		got, err := g.run(t, p, in, out, count)
		if pastALimit(err) {
			return round > 0
		}
		if err != nil {
			t.Fatalf("%v\n%s", err, strings.Join(g.log, "\n"))
		}
		for i := range want {
			if got[i] != want[i] {
				t.Fatalf("element %d is %d, want %d\n%s", i, int64(got[i]), int64(want[i]), strings.Join(g.log, "\n"))
			}
		}
	}
	return true
}

func TestRandomPipelinesMatchTheEvaluator(t *testing.T) {
	first, count := uint64(0), uint64(24)
	if seeds := os.Getenv("LUX_FUZZ"); seeds != "" {
		if _, err := fmt.Sscanf(seeds, "%d:%d", &first, &count); err != nil {
			t.Fatalf("LUX_FUZZ must be FIRST:COUNT: %v", err)
		}
	}
	luxtest.Each(t, luxtest.Compiled, func(t *testing.T, opts lux.Options) {
		t.Parallel()
		refused := uint64(0)
		for seed := first; seed < first+count; seed++ {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				if !check(t, seed, opts) {
					refused++
				}
			})
		}
		if t.Logf("%d of %d cases were past a limit of the device", refused, count); refused > count/4+1 {
			t.Error("too few cases ran")
		}
	})
}
