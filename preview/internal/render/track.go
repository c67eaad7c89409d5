package render

import (
	"context"
	"image"
	"time"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/media"
	"github.com/lux/lux/preview/internal/pixels"
	"github.com/lux/lux/preview/internal/view"
)

// budget is how long an answer may take before a smaller one goes first.
const budget = 25 * time.Millisecond

// A draft's input keeps at least so many pixels along each side.
const smallestDraft = 32

// A subject is all that some values depend on.
type subject struct {
	content *Content
	stage   *stage
	// version stands for the parameters' values.
	version int
	// given says that they are the content's own Output.
	given bool
	// middle is the source's.
	middle image.Point
}

// A look is all that a layer depends on, beyond its subject.
type look struct {
	sampling view.Sampling
	stretch  bool
}

// A track makes one side of the split, and keeps what it has made for as long as that is right.
type track struct {
	kernels *pixels.Kernels
	subject subject
	source  source
	// values are exact, over any part of the source. They are nil until some are computed.
	values *buffer.Untyped
	// shot has the look that is wanted if its Reduction is not 0.
	shot Shot
	look look
	view view.View
}

// A Shot is a layer, with what is known of the values in it.
type Shot struct {
	Layer pixels.Layer
	// Reduction is 1 if it is exact. For a draft, it is how many times smaller the inputs were.
	Reduction int
	// Type and Channels are the values'.
	Type     ir.Type
	Channels int
	// Took is the time to compute and sample them, compiling aside.
	Took      time.Duration
	Levels    pixels.Levels
	Histogram pixels.Histogram
}

// follow turns to a subject, of which src is the source.
func (t *track) follow(s subject, src source) error {
	if s == t.subject {
		return nil
	}
	t.forget()
	if err := src.measure(); err != nil {
		return err
	}
	t.subject, t.source = s, src
	return nil
}

func (t *track) forget() {
	closeAll(t.values)
	t.shot.Layer.Close()
	*t = track{kernels: t.kernels}
}

// step is the size of one of a source's pixels, where it is laid over the whole picture.
func (t *track) step(src *source) view.Point {
	return view.Pt(t.view.Picture.Size()).Div(view.Pt(src.whole.rect().Size()))
}

func (t *track) aim(v view.View, stretch bool) {
	t.view = v
	if l := (look{v.Sample(t.source.whole.rect(), t.step(&t.source)), stretch}); l != t.look {
		t.look, t.shot.Reduction = l, 0
	}
}

func (t *track) isExact() bool { return t.shot.Reduction == 1 }

// picture is a view of the exact shot's values, or nil.
func (t *track) picture() (values *buffer.Untyped) {
	if t.isExact() {
		values, _ = pixels.AsPicture(t.values) // as it just was for the layer
	}
	return values
}

func (t *track) hasValues() bool {
	return t.source.given != nil || t.values != nil && t.look.sampling.Region.In(pixels.Bounds(t.values))
}

func area(r image.Rectangle) float64 { return float64(r.Dx()) * float64(r.Dy()) }

// cost is the expected time to compute the values that the look needs.
func (t *track) cost() time.Duration {
	return time.Duration(t.subject.stage.perPixel * area(t.look.sampling.Region))
}

// reduction brings the cost within the budget, and leaves no detail that the screen would not show.
// It is 1 if a draft is needless or impossible.
func (t *track) reduction() int {
	c, factor := t.subject.content, 1
	if t.source.given != nil || !c.hasPicture() || t.cost() <= budget {
		return 1
	}
	side := min(c.Inputs[0].Width(), c.Inputs[0].Height())
	for side >= 2*factor*smallestDraft && factor < pixels.MaxFactor &&
		(t.cost() > budget*time.Duration(factor*factor) || float64(2*factor) <= t.look.sampling.Stride.X) {
		factor *= 2
	}
	return factor
}

// draft runs the stage on smaller inputs, if the exact values would be slow to come. It reports whether
// that gave a new shot. A pipeline may well refuse such inputs, and then only the exact run counts.
func (t *track) draft(ctx context.Context) bool {
	factor := t.reduction()
	if t.shot.Reduction != 0 || t.hasValues() || factor == 1 {
		return false
	}
	small := t.source
	var err error
	if small.inputs, err = t.subject.content.reduce(ctx, t.kernels, factor); err != nil || small.measure() != nil {
		return false
	}
	// Where the output's size follows the input's, only rounding and margins set them apart.
	step, n := t.step(&small), float64(factor)
	if spare := view.Pt(small.whole.rect().Size()).Times(n).Sub(view.Pt(t.source.whole.rect().Size())); min(spare.X, spare.Y) >= 0 && max(spare.X, spare.Y) < 2*n {
		step = t.step(&t.source).Times(n)
	}
	sampling := t.view.Sample(small.whole.rect(), step)
	values, took, err := small.compute(ctx, sampling.Region)
	if err != nil {
		return false
	}
	defer values.Close()
	return t.shoot(ctx, values, small.whole, sampling, Shot{Reduction: factor, Took: took}) == nil
}

// refine makes the exact shot.
func (t *track) refine(ctx context.Context) error {
	if t.isExact() {
		return nil
	}
	var took time.Duration
	if t.values == nil || !t.hasValues() {
		closeAll(t.values)
		var err error
		if t.values, took, err = t.source.compute(ctx, t.look.sampling.Region); err != nil {
			return err
		}
	}
	err := t.shoot(ctx, t.values, t.source.whole, t.look.sampling, Shot{Reduction: 1, Took: took})
	if err == nil && took > 0 {
		t.subject.stage.perPixel = float64(t.shot.Took) / area(t.look.sampling.Region)
	}
	return err
}

// shoot completes a shot from values of a source whose region is whole, and keeps it.
func (t *track) shoot(ctx context.Context, values *buffer.Untyped, whole box, sampling view.Sampling, shot Shot) error {
	start, compiles := time.Now(), t.kernels.Compiles()
	picture, err := pixels.AsPicture(values)
	if err != nil {
		return err
	}
	defer picture.Close()
	survey, err := t.kernels.Survey(ctx, picture, sampling.Region)
	if err != nil {
		return err
	}
	shot.Type, shot.Channels, shot.Levels = values.Type(), values.Channels(), pixels.Plain
	if t.look.stretch {
		shot.Levels = survey.Range()
	}
	if alpha, ok := t.alpha(whole); ok {
		if picture, err = t.kernels.WithAlpha(ctx, picture, sampling.Region, alpha); err != nil {
			return err
		}
		defer picture.Close()
	}
	if shot.Layer, err = t.kernels.Layer(ctx, picture, sampling, shot.Levels); err != nil {
		return err
	}
	if shot.Histogram = survey.Histogram(shot.Levels); t.kernels.Compiles() == compiles {
		shot.Took += time.Since(start)
	}
	t.shot.Layer.Close()
	t.shot = shot
	return nil
}

// alpha lays the file's on the source, or on a draft of it, wherever saving would keep it.
func (t *track) alpha(whole box) (_ pixels.Alpha, ok bool) {
	plane := t.subject.content.Alpha
	if plane == nil || len(whole) != 2 && (len(whole) != 3 || whole[2].Extent != 1 && whole[2].Extent != 3) {
		return pixels.Alpha{}, false
	}
	part, size := pixels.Bounds(plane), t.source.whole.rect().Size()
	if t.source.framing == media.Centred {
		part = centred(size, part)
	}
	scale := view.Pt(part.Size()).Div(view.Pt(whole.rect().Size()))
	offset := view.Pt(part.Min).Sub(view.Pt(whole.rect().Min).Mul(scale))
	return pixels.Alpha{Plane: plane, Scale: scale, Offset: offset}, part.Size() == size || t.source.framing == media.Stretched
}

// anticipate does, while there is nothing else to do, what the next zoom or drag would wait for.
// Any failure will show itself then.
func (t *track) anticipate(ctx context.Context) {
	if factor := t.reduction(); factor > 1 {
		_, _ = t.subject.content.reduce(ctx, t.kernels, factor)
	}
	if picture, err := pixels.AsPicture(t.values); err == nil {
		_ = t.kernels.Prepare(ctx, picture)
		picture.Close()
	}
}
