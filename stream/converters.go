package stream

import (
	"errors"
	"slices"

	"github.com/lux/lux"
	"github.com/lux/lux/filter/planes"
	"github.com/lux/lux/media/frame"
)

// Converters lists the programs that a stream may put around a generated one, for sources and sinks of
// some formats, whatever their size and colour. Some may be alike. Package aot generates them too.
func Converters(program lux.Program, formats []frame.Format) (list []lux.Program, err error) {
	p, err := program.Compile(lux.Options{Target: "eval"})
	if err != nil {
		return nil, err
	}
	defer p.Close()
	inputs, outputs := examples(p)
	defer func() { err = errors.Join(err, inputs.closeWires(), outputs.closeWires()) }()
	for _, format := range formats {
		l := frame.Layout{Format: format, Width: exampleExtents[0], Height: exampleExtents[1]}
		for _, w := range inputs.wires {
			picture, _ := unpackPinned(l)
			if with, err := picture.As(w.buffer.Type(), w.buffer.Rank()); err == nil {
				list = append(list, lux.Program{Outputs: []lux.Output{pinned(with, w.buffer.Dims(), true)}})
			}
		}
		for _, w := range outputs.wires {
			list = append(list, packers(w, l)...)
		}
	}
	return list, nil
}

var exampleExtents = []int{1024, 768, 3}

// examples gives a pipeline's inputs and outputs the buffers that they might have in a stream. Those that cannot be sized so get none.
func examples(p *lux.Pipeline) (inputs, outputs chain) {
	var args []lux.Arg
	for i, info := range slices.Concat(p.Inputs(), p.Outputs()) {
		u, extents := info.Untyped(), slices.Repeat([]int{16}, info.Rank)
		if info.Rank == 2 || info.Rank == 3 {
			extents = exampleExtents[:info.Rank]
		}
		if i >= len(p.Inputs()) && u.IsSized() {
			continue
		}
		b, err := p.NewBuffer(u.Buffer().Sized(extents...))
		if err != nil {
			continue
		}
		if args = append(args, u.Bind(b)); i < len(p.Inputs()) {
			inputs.wires = append(inputs.wires, &wire{[]lux.Untyped{u}, b})
		} else {
			defer b.Close()
		}
	}
	all, _ := p.NewOutputs(args...)
	for i, b := range all {
		outputs.wires = append(outputs.wires, &wire{[]lux.Untyped{p.Outputs()[i].Untyped()}, b})
	}
	return inputs, outputs
}

// packers write an output as frames of a source's own layout, or of the one that a sink is offered; with the source's alpha, or with none.
func packers(w *wire, source frame.Layout) (list []lux.Program) {
	if w.tap().Check() != nil {
		return nil
	}
	for _, first := range []frame.Format{source.Format, frame.Grey} {
		for _, format := range []frame.Format{source.Format, pictureFormat(source.Format, w.tap())} {
			from, to, a := source, source, assembly{}
			from.Format, to.Format = first, format
			if to.Format.Packing().Model == frame.ModelMosaic {
				continue
			}
			a.first, _ = unpackPinned(from)
			list = append(list, lux.Program{Outputs: pinViews(a.picture([]planes.Image{w.tap()}, to, to).Pack())})
		}
	}
	return list
}
