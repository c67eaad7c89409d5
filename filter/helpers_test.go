package filter_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/filter"
	"github.com/lux/lux/internal/luxtest"
)

// A grid is a picture for plain Go loops. Its coordinates start at 0, and with no channels it is grey.
type grid struct {
	w, h, channels int
	values         []float64
}

func gridOf(w, h, channels int, value func(x, y, c int) float64) grid {
	g := grid{w: w, h: h, channels: channels}
	for c := range max(channels, 1) {
		for y := range h {
			for x := range w {
				g.values = append(g.values, value(x, y, c))
			}
		}
	}
	return g
}

func (g grid) at(x, y, c int) float64 { return g.values[(c*g.h+y)*g.w+x] }

// like is a grid of g's size.
func (g grid) like(value func(x, y, c int) float64) grid { return gridOf(g.w, g.h, g.channels, value) }

// sevens is the constant border that the tests use.
var sevens = filter.Constant(7)

var borders = []filter.Border{filter.RepeatEdge, filter.Mirror, filter.MirrorInterior, filter.Wrap, sevens}

// beyond is at for any x and y.
func (g grid) beyond(b filter.Border, x, y, c int) float64 {
	if b == sevens && (x < 0 || x >= g.w || y < 0 || y >= g.h) {
		return 7
	}
	inside := func(i, n int) int {
		for i < 0 || i >= n {
			switch {
			case b == filter.RepeatEdge || n == 1:
				return min(max(i, 0), n-1)
			case b == filter.Wrap:
				i = (i%n + n) % n
			case b == filter.Mirror:
				i = min(max(i, -1-i), 2*n-1-i)
			case i < 0:
				i = -i
			default:
				i = 2*n - 2 - i
			}
		}
		return i
	}
	return g.at(inside(x, g.w), inside(y, g.h), c)
}

// A shape is the size, layout and first coordinates of a test's picture. With no channels it is grey.
type shape struct {
	w, h, channels int
	interleaved    bool
	x, y, c        int
}

var (
	// awkward shapes are for the evaluator, and are smaller than many windows.
	awkward = []shape{{w: 1, h: 1}, {w: 2, h: 7, x: 3, y: -5}, {w: 13, h: 6, channels: 3, interleaved: true, x: -4, y: 9, c: 1}}
	// roomy is large enough for vectors, and has a tail.
	roomy = shape{w: 83, h: 37, channels: 3, interleaved: true, x: -3, y: 2}
)

// noise is a seeded picture: any integers of the type, or floats from 0 to 1.
func noise[T lux.Number](t testing.TB, s shape, seed uint64) (*buffer.Buffer[T], grid) {
	t.Helper()
	options, extents := buffer.Options{Mins: []int{s.x, s.y}}, []int{s.w, s.h}
	if s.channels > 0 {
		options.Mins, extents = append(options.Mins, s.c), append(extents, s.channels)
	}
	if s.interleaved {
		options.Order = []int{2, 0, 1}
	}
	b, random := buffer.Must(buffer.NewWith[T](options, extents...)), rand.New(rand.NewPCG(seed, 1))
	if err := b.FillFunc(func([]int) T {
		if buffer.TypeOf[T]().IsFloat() {
			return T(random.Float32())
		}
		return T(random.Uint64())
	}); err != nil {
		t.Fatal(err)
	}
	return b, gridFrom(t, b.Untyped())
}

func gridFrom(t testing.TB, b *buffer.Untyped) grid {
	extents := append(b.Extents(), 1, 0, 0)
	if b.Rank() == 2 {
		extents[2] = 0
	}
	return grid{extents[0], extents[1], extents[2], luxtest.Floats(t, b)}
}

// compute runs a pipeline whose output is f, over the region that f declares.
func compute[T lux.Scalar](t testing.TB, target string, f *lux.Func[T], args ...lux.Arg) grid {
	t.Helper()
	p := luxtest.Compile(t, lux.Program{Outputs: []lux.Output{f}}, luxtest.Options(t, target))
	outputs, err := p.NewOutputs(args...)
	if err == nil {
		err = p.Run(t.Context(), append(args, f.Untyped().Bind(outputs[0]))...)
	}
	if err != nil {
		t.Fatal(err)
	}
	return gridFrom(t, outputs[0])
}

// near fails unless each value of got, of type T, is within the tolerance of want. For integers
// want is saturated but not rounded, so a tolerance of 0.5 asks for a nearest integer.
func near[T lux.Scalar](t testing.TB, got, want grid, tolerance float64) {
	t.Helper()
	if got.w != want.w || got.h != want.h || got.channels != want.channels {
		t.Fatalf("the result is %d×%d×%d, want %d×%d×%d", got.w, got.h, got.channels, want.w, want.h, want.channels)
	}
	for i, v := range want.values {
		if typ := buffer.TypeOf[T](); !typ.IsFloat() {
			least, most := typ.Limits()
			v = min(max(v, float64(least)), float64(most))
		}
		if !(math.Abs(got.values[i]-v) <= tolerance) {
			t.Fatalf("%d×%d×%d: at %d, %d, %d is %v, want %v ± %v", got.w, got.h, got.channels, i%got.w, i/got.w%got.h, i/got.w/got.h, got.values[i], v, tolerance)
		}
	}
}

// matches checks a filter against a plain Go reference: on the evaluator at awkward shapes, and on any targets given at a roomy one.
func matches[T, R lux.Number](t *testing.T, build func(lux.Source[T]) *lux.Func[R], reference func(grid) grid, tolerance float64, targets ...string) {
	t.Helper()
	try := func(target string, s shape) {
		t.Helper()
		b, g := noise[T](t, s, 1)
		in := lux.NewInput[T]("in", b.Rank())
		near[R](t, compute(t, target, build(in), in.Bind(b)), reference(g), tolerance)
	}
	for _, s := range awkward {
		try(luxtest.Eval, s)
	}
	for _, target := range targets {
		try(target, roomy)
	}
}

// refused checks that Compile reports one mistake, which has the words and a line of a test's.
func refused(t *testing.T, f lux.Output, words ...string) {
	t.Helper()
	_, err := lux.Compile(lux.Options{Target: luxtest.Eval}, f)
	if err == nil || strings.Contains(err.Error(), "\n") || slices.ContainsFunc(append(words, "_test.go:"), func(w string) bool { return !strings.Contains(err.Error(), w) }) {
		t.Errorf("got %v, want one error with a test's line and %q", err, words)
	}
}

// runRefused checks that a run is refused, with the words and a line of a test's.
func runRefused(t *testing.T, f lux.Output, words string, args ...lux.Arg) {
	t.Helper()
	for _, target := range []string{luxtest.Eval, luxtest.CPU} {
		err := luxtest.Compile(t, lux.Program{Outputs: []lux.Output{f}}, luxtest.Options(t, target)).Run(t.Context(), args...)
		if err == nil || !strings.Contains(err.Error(), "_test.go:") || !strings.Contains(err.Error(), words) {
			t.Errorf("%s: got %v, want a test's line and %q", target, err, words)
		}
	}
}
