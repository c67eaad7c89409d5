package render

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"time"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/media"
	"github.com/lux/lux/preview/internal/pixels"
)

// A box is a region of any rank.
type box []buffer.Range

func boxOf(b *buffer.Untyped) (region box) {
	for _, dim := range b.Dims() {
		region = append(region, buffer.Range{Min: dim.Min, Extent: dim.Extent})
	}
	return region
}

// rect is the first two dimensions, as a picture has them.
func (b box) rect() image.Rectangle {
	b = append(slices.Clone(b), buffer.Range{Extent: 1}, buffer.Range{Extent: 1})
	return image.Rect(b[0].Min, b[1].Min, b[0].Min+b[0].Extent, b[1].Min+b[1].Extent)
}

// narrowed is b with r for its first two dimensions.
func (b box) narrowed(r image.Rectangle) box {
	b = slices.Clone(b)
	copy(b, box{{Min: r.Min.X, Extent: r.Dx()}, {Min: r.Min.Y, Extent: r.Dy()}})
	return b
}

// centred is a rectangle of some size in the middle of r.
func centred(size image.Point, r image.Rectangle) image.Rectangle {
	return image.Rectangle{Max: size}.Add(r.Min.Add(r.Size().Sub(size).Div(2)))
}

// A source is a stage with values for all that it depends on.
type source struct {
	stages *Stages
	stage  *stage
	inputs []*buffer.Untyped
	params []lux.Arg
	// given is the stage's values, if they need no computing.
	given *buffer.Untyped
	// framing says how it lies on the first input, if their sizes differ.
	framing media.Framing
	// middle, if not zero, is the size of the only part of the given values that counts.
	middle image.Point
	// whole is its region.
	whole box
}

// args picks those that a pipeline takes.
func (s *source) args(p *lux.Pipeline, more ...lux.Arg) (args []lux.Arg) {
	for _, in := range p.Inputs() {
		if i := slices.Index(s.stages.inputs, in.Untyped()); i >= 0 {
			args = append(args, in.Bind(s.inputs[i]))
		}
	}
	for _, param := range p.Params() {
		if arg, err := param.Parse(param.In(s.params)); err == nil { // a default may lie outside the range
			args = append(args, arg)
		}
	}
	if p.IsGenerated() {
		args = append(args, unwanted(p, args)...)
	}
	return append(args, more...)
}

// unwanted gives buffers to a pipeline's other outputs, which generated code cannot leave out. They are empty if they may be.
func unwanted(p *lux.Pipeline, inputs []lux.Arg) (args []lux.Arg) {
	for i, out := range p.Outputs()[1:] {
		b := buffer.Must(buffer.NewUntyped(out.Type, buffer.Options{}, make([]int, out.Rank)...))
		if len(out.Requirements) > 0 {
			if all, err := p.NewOutputs(inputs...); err == nil { // or else the run says what is required
				b = all[i+1]
			}
		}
		args = append(args, out.Bind(b))
	}
	return args
}

// measure finds the source's region.
func (s *source) measure() (err error) {
	if s.stage.input >= 0 {
		s.given = s.inputs[s.stage.input]
	}
	if s.given != nil {
		s.whole = boxOf(s.given)
		if r := centred(s.middle, s.whole.rect()); !r.Empty() && r.In(s.whole.rect()) {
			s.whole = s.whole.narrowed(r)
		}
	} else if err = s.stages.compile(s.stage); err == nil {
		s.whole, err = s.computedRegion()
	}
	if err == nil && slices.ContainsFunc(s.whole, func(r buffer.Range) bool { return r.Extent <= 0 }) {
		err = fmt.Errorf("%s is empty", s.stage.name)
	}
	return err
}

func (s *source) computedRegion() (box, error) {
	if st := s.stage; st.of.IsSized() {
		blank, err := st.pipeline.NewOutputs(s.args(st.pipeline)...) // which have no memory until they are used
		if err != nil {
			return nil, err
		}
		defer closeAll(blank...)
		return boxOf(blank[0]), nil
	}
	if s.stage == s.stages.list[0] {
		return s.likeInput()
	}
	output := source{stages: s.stages, stage: s.stages.list[0], inputs: s.inputs, params: s.params}
	if err := output.measure(); err != nil {
		return nil, err
	}
	needed, err := s.needed(output.whole)
	if err != nil { // as when other stages' coordinates come from this one's values
		return s.likeInput()
	}
	// A stencil's margin is left off, so that the picture holds still from stage to stage.
	if r, inner := needed.rect(), output.whole.rect(); inner.In(r) && r.Dx() < 2*inner.Dx() && r.Dy() < 2*inner.Dy() {
		return needed.narrowed(inner), nil
	}
	return needed, nil
}

// needed is what the program's outputs read of the stage, if the first has the given region.
func (s *source) needed(output box) (box, error) {
	st := s.stage
	if err := s.stages.compileProbe(st); err != nil {
		return nil, err
	}
	needs, err := st.probe.Bounds(s.args(st.probe, s.stages.list[0].of.Buffer().Region(output...))...)
	if err == nil && needs.Of(st.standIn) == nil {
		err = errors.New("it is not read")
	}
	return needs.Of(st.standIn), err
}

// likeInput is the region of a stage of which nothing else is known.
func (s *source) likeInput() (box, error) {
	rank := s.stage.of.Rank()
	if len(s.inputs) == 0 || !isPicture(s.inputs[0]) || rank != 2 && rank != 3 {
		return nil, fmt.Errorf("%s has no size; declare one with Sized or SizedLike", s.stage.name)
	}
	return append(boxOf(s.inputs[0]), buffer.Range{Extent: 3})[:rank], nil
}

// compute gives values for at least a rectangle, and the time that took, compiling aside.
func (s *source) compute(ctx context.Context, r image.Rectangle) (*buffer.Untyped, time.Duration, error) {
	if s.given != nil {
		values, err := s.given.Alias()
		return values, 0, err
	}
	// Rows this long are padded, so a device runs them all with the same code.
	const shortestRow = 256
	r.Max.X = min(max(r.Max.X, r.Min.X+shortestRow), s.whole.rect().Max.X)
	r.Min.X = max(min(r.Min.X, r.Max.X-shortestRow), s.whole.rect().Min.X)
	out, err := s.prepare(s.whole.narrowed(r))
	if _, refused := errors.AsType[*lux.ArgError](err); refused { // the output may have to be whole
		out, err = s.prepare(s.whole)
	}
	if err != nil {
		return nil, 0, err
	}
	bands, start := s.bands(boxOf(out)), time.Now()
	if s.stage.pipeline.Device() == nil {
		err = allocate(ctx, out)
	}
	for i := 0; i < len(bands) && err == nil; i++ {
		err = s.run(ctx, out, bands[i])
	}
	if err != nil {
		out.Close()
		return nil, 0, err
	}
	return out, time.Since(start), nil
}

// allocate gives a buffer its host memory. Clearing a large one takes as long as a whole draft, so ctx cuts the wait short.
func allocate(ctx context.Context, b *buffer.Untyped) error {
	done := make(chan error, 1)
	go func() { done <- b.Borrow(func(buffer.Loan[byte]) error { return nil }) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// prepare allocates an output as the pipeline requires it, and compiles.
func (s *source) prepare(region box) (*buffer.Untyped, error) {
	st, options, extents := s.stage, buffer.Options{}, []int{}
	for _, r := range region {
		options.Mins, extents = append(options.Mins, r.Min), append(extents, r.Extent)
	}
	shape, err := buffer.NewUntyped(st.of.Type(), options, extents...)
	if err != nil {
		return nil, err
	}
	defer shape.Close()
	outs, err := st.pipeline.NewOutputs(s.args(st.pipeline, st.of.Bind(shape))...)
	if err != nil {
		return nil, err
	}
	err = st.pipeline.Prepare(s.args(st.pipeline, st.of.Bind(outs[0]))...)
	if _, illegal := errors.AsType[*ir.Error](err); illegal && st.scheduled { // it may need sizes that are fixed
		if err = s.stages.compileAutomatic(st); err == nil {
			err = st.pipeline.Prepare(s.args(st.pipeline, st.of.Bind(outs[0]))...)
		}
	}
	if err == nil && !region.rect().In(pixels.Bounds(outs[0])) {
		err = &lux.ArgError{Name: st.name, Err: errors.New("it is required to have another region")}
	}
	if err != nil {
		closeAll(outs...)
		return nil, err
	}
	return outs[0], nil
}

func (s *source) run(ctx context.Context, out *buffer.Untyped, band box) error {
	part, err := out.CropBox(band...)
	if err != nil {
		return err
	}
	defer part.Close()
	return s.stage.pipeline.Run(ctx, s.args(s.stage.pipeline, s.stage.of.Bind(part))...)
}

// bands cuts a long run on a device, where nothing interrupts it and the screen waits for the same queue.
// A pipeline of which a band needs most of the input anyway stays whole.
func (s *source) bands(region box) (list []box) {
	p, r := s.stage.pipeline, region.rect()
	rows := max(int(float64(budget)/s.stage.perPixel)/r.Dx(), 64)
	if p.Device() == nil || r.Dy() < 4*rows || len(p.Outputs()[0].Requirements) > 0 {
		return []box{region}
	}
	for y := r.Min.Y; y < r.Max.Y; y += rows {
		list = append(list, region.narrowed(image.Rect(r.Min.X, y, r.Max.X, min(y+rows, r.Max.Y))))
	}
	if 2*s.rowsRead(list[len(list)/2]) > s.rowsRead(region) {
		return []box{region}
	}
	return list
}

// rowsRead is the most rows of an input that a region needs, and at least 1.
func (s *source) rowsRead(region box) int {
	p, rows := s.stage.pipeline, 1
	needs, _ := p.Bounds(s.args(p, s.stage.of.Buffer().Region(region...))...) // the run reports what is wrong
	for _, need := range needs {
		rows = max(rows, box(need.Region).rect().Dy())
	}
	return rows
}
