package pixels

import (
	"context"
	"image"
	"math"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/preview/internal/view"
	"github.com/lux/lux/schedule"
)

// A Layer is part of a picture in the screen's colours: 8-bit sRGB, times its alpha, with red in the low byte.
type Layer struct {
	view.Grid
	// Pixels may be wider than the grid. It is nil for no layer.
	Pixels *buffer.Buffer[uint32]
}

// Share gives the same layer, to be closed separately.
func (l Layer) Share() Layer {
	if l.Pixels != nil {
		l.Pixels, _ = l.Pixels.Alias() // of a closed layer, no layer
	}
	return l
}

// Close gives up the pixels.
func (l Layer) Close() {
	if l.Pixels != nil {
		l.Pixels.Close()
	}
}

// Levels are the values that show as black and as white, where 1 is an integer type's largest.
type Levels struct{ Black, White float32 }

// Plain shows values as they would be saved.
var Plain = Levels{0, 1}

// Level is how bright a value shows. NaN is black.
func (l Levels) Level(v float32) uint8 {
	if share := (v - l.Black) / (l.White - l.Black); share > 0 {
		return uint8(min(share, 1)*255 + 0.5)
	}
	return 0
}

func (l Levels) numbers() []float32 { return []float32{l.Black, 1 / (l.White - l.Black)} }

// rowUnit keeps every layer's rows aligned, so that a device needs only one version of each kernel.
const rowUnit = 64

func padded(size image.Point) image.Point {
	return image.Pt((size.X+rowUnit-1)/rowUnit*rowUnit, size.Y)
}

// Layer samples a picture, which must hold the sampling's region.
func (k *Kernels) Layer(ctx context.Context, picture *buffer.Untyped, s view.Sampling, levels Levels) (Layer, error) {
	size := padded(s.Grid.Size)
	// With the region's corner at 0, the kernels need no offsets, and a pan binds nothing anew.
	region, err := picture.WithMin(picture.Min(0)-s.Region.Min.X, picture.Min(1)-s.Region.Min.Y, 0)
	if err != nil {
		return Layer{}, err
	}
	defer region.Close()
	c := call{variety{"direct", picture.Type(), picture.Channels()}, direct, []buffer.Any{region}, levels.numbers(), nil}
	if !s.Direct {
		first, radius := s.First.Sub(view.Pt(s.Region.Min)), s.Radius()
		c.job, c.build = "filtered", filtered
		c.inputs = append(c.inputs, k.taps(tent{size.X, s.Region.Dx(), first.X, s.Stride.X, radius.X})...)
		c.inputs = append(c.inputs, k.taps(tent{size.Y, s.Region.Dy(), first.Y, s.Stride.Y, radius.Y})...)
	}
	made, err := k.compiled(c)
	if err != nil {
		return Layer{}, err
	}
	out, err := buffer.NewWith[uint32](buffer.Options{Allocator: k.layers.beside(made.pipeline)}, size.X, size.Y)
	if err != nil {
		return Layer{}, err
	}
	c.out = out
	if err := k.run(ctx, c); err != nil {
		return Layer{}, err
	}
	return Layer{s.Grid, out}, nil
}

// maxTaps suffices down to a zoom of 1/256. With no limit, the scheduler would take each sum for a long one, and split it.
const maxTaps = 512

// A tent is a triangular filter for each of n samples. Only the pixels from 0 to length count.
type tent struct {
	n, length             int
	first, stride, radius float64
}

// keptTents is enough for both axes of both sides of a split, and of their drafts.
const keptTents = 8

func (k *Kernels) taps(t tent) []buffer.Any {
	if k.tents[t] == nil {
		if len(k.tents) == keptTents {
			clear(k.tents)
		}
		k.tents[t] = t.taps()
	}
	return k.tents[t]
}

// taps gives each sample's first pixel, and a weight for each from there.
func (t tent) taps() []buffer.Any {
	n, length, radius := t.n, t.length, min(t.radius, maxTaps/2)
	taps, room := min(int(math.Ceil(2*radius)), length), padded(image.Pt(n, 1)).X
	starts, weights := make([]int32, room), make([]float32, room*taps)
	for i := range n {
		centre := min(max(t.first+float64(i)*t.stride-0.5, 0), float64(length-1))
		start := min(max(int(math.Floor(centre-radius))+1, 0), length-taps)
		weight := func(tap int) float64 { return max(radius-math.Abs(float64(start+tap)-centre), 0) }
		total := 0.0
		for tap := range taps {
			total += weight(tap)
		}
		for tap := range taps {
			weights[tap*room+i] = float32(weight(tap) / total)
		}
		starts[i] = int32(start)
	}
	return []buffer.Any{buffer.Must(buffer.Wrap(starts)), buffer.Must(buffer.Wrap(weights, room, taps))}
}

// A source is the picture that a kernel shows.
type source struct {
	*kernel
	unit     *lux.Func[float32]
	channels int
}

func newSource(v variety) source {
	k := newKernel(2)
	return source{k, k.input("picture", v.elem, 3).ToUnit(), v.channels}
}

// at gives channel c in 0…1. NaN is black.
func (s source) at(x, y lux.Value[int32], c int) float {
	v := s.unit.At(x, y, lux.I(int32(c)))
	if c < 3 {
		v = v.Sub(s.number(0)).Mul(s.number(1))
	}
	return lux.Select(v.GtK(0), lux.Min(v, lux.F(1)), lux.F(0))
}

// pack takes one channel as grey, two as red and green, and a fourth as straight alpha.
func pack(channels []float) word {
	colour, alpha := channels, lux.F(1)
	switch len(channels) {
	case 1:
		colour = []float{channels[0], channels[0], channels[0]}
	case 4:
		colour, alpha = channels[:3], channels[3]
	}
	level := func(v float) word { return lux.Cast[uint32](lux.Cast[int32](lux.ClampK(v, 0, 1).MulK(255).AddK(0.5))) }
	packed := level(alpha).ShlK(24)
	for c, v := range colour {
		packed = packed.Or(level(v.Mul(alpha)).ShlK(uint32(8 * c)))
	}
	return packed
}

func direct(v variety) *kernel {
	s, x, y := newSource(v), lux.NewVar("x"), lux.NewVar("y")
	var channels []float
	for c := range v.channels {
		channels = append(channels, s.at(clamped(x, s.inputs[0], 0), y, c))
	}
	return s.giving(lux.Define("layer", lux.Vars{x, y}, pack(channels)))
}

// filtered averages light rather than its encoding, so fine detail keeps its brightness from afar.
func filtered(v variety) *kernel {
	s, x, y := newSource(v), lux.NewVar("x"), lux.NewVar("y")
	axis := func(name string, dim int, at lux.Var) func(func(lux.Value[int32]) float) float {
		starts, weights := lux.As[int32](s.input(name+" starts", ir.Int32, 1)), lux.As[float32](s.input(name+" weights", ir.Float32, 2))
		return func(term func(lux.Value[int32]) float) float {
			tap := lux.Range("tap", lux.I(0), lux.Min(weights.Extent(1), lux.I(maxTaps)))
			return lux.Sum(weights.At(at, tap).Mul(term(clamped(starts.At(at).Add(tap), s.inputs[0], dim))), tap)
		}
	}
	across, down := axis("column", 0, x), axis("row", 1, y)
	channels, columns := make([]float, v.channels), make([]schedule.Definition, v.channels)
	for c := range channels {
		f := lux.Define("columns", lux.Vars{x, y}, down(func(row lux.Value[int32]) float { return s.light(x, row, c) }))
		columns[c], channels[c] = f, across(func(column lux.Value[int32]) float { return f.At(column, y) })
	}
	for c := range min(v.channels, 3) {
		if v.channels == 4 {
			channels[c] = channels[c].Div(lux.Max(channels[3], lux.F(1e-6)))
		}
		channels[c] = encode(channels[c])
	}
	out := lux.Define("layer", lux.Vars{x, y}, pack(channels))
	s.program.CPU = func(m schedule.Machine) *schedule.Schedule {
		loops, strip, lanes := schedule.New(), lux.NewVar("strip"), m.VectorBytes/4
		loops.Func(out).Vectorize(x, lanes).Split(y, strip, y, 8).Parallel(strip)
		for _, f := range columns {
			loops.Func(f).ComputeAt(out, y).Vectorize(x, 4*lanes)
		}
		return loops
	}
	s.program.GPU = func(schedule.Machine) *schedule.Schedule {
		loops := schedule.New()
		for _, f := range append([]schedule.Definition{out}, columns...) {
			tile(loops.Func(f), x, y)
		}
		return loops
	}
	return s.giving(out)
}

// light is a colour in linear light, times its alpha, or else the alpha.
func (s source) light(x, y lux.Value[int32], c int) float {
	switch v := s.at(x, y, c); {
	case c == 3:
		return v
	case s.channels == 4:
		return decode(v).Mul(s.at(x, y, 3))
	default:
		return decode(v)
	}
}

// decode undoes sRGB's curve. It runs for every pixel of the picture, so a fitted
// polynomial stands in for the power. Encoded again, that is off by under a quarter of a level.
func decode(v float) float {
	curve := lux.F(-0.1096551)
	for _, coefficient := range []float32{0.5116042, 0.5698362, 0.02645526, 0.00114411} {
		curve = curve.Mul(v).AddK(coefficient)
	}
	return lux.Select(v.LeK(0.04045), v.DivK(12.92), curve)
}

func encode(v float) float {
	return lux.Select(v.LeK(0.0031308), v.MulK(12.92), lux.FastPow(v, lux.F(1/2.4)).MulK(1.055).SubK(0.055))
}

// Prepare compiles both ways of sampling pictures like this one, so that a zoom waits for neither.
func (k *Kernels) Prepare(ctx context.Context, picture *buffer.Untyped) error {
	for job, isDirect := range map[string]bool{"direct": true, "filtered": false} {
		if k.made[variety{job, picture.Type(), picture.Channels()}] != nil {
			continue
		}
		corner, one := Bounds(picture).Min, image.Pt(1, 1)
		s := view.Sampling{Grid: view.Grid{Size: one}, Region: image.Rectangle{Min: corner, Max: corner.Add(one)}, Direct: isDirect}
		l, err := k.Layer(ctx, picture, s, Plain)
		if err != nil {
			return err
		}
		l.Close()
	}
	return nil
}
