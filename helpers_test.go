package lux_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
)

var (
	x, y, z = lux.NewVar("x"), lux.NewVar("y"), lux.NewVar("z")
	xi, yi  = lux.NewVar("xi"), lux.NewVar("yi")

	// Inputs never change, so tests can share them.
	line  = lux.NewInput[int32]("line", 1)
	image = lux.NewInput[int32]("image", 2)

	onDevice  = []string{luxtest.Vulkan, luxtest.Minimum}
	evaluator = lux.Options{Target: luxtest.Eval}
)

// each runs a test on the given targets, alongside other tests.
func each(t *testing.T, targets []string, test func(t *testing.T, opts lux.Options)) {
	t.Helper()
	t.Parallel()
	luxtest.Each(t, targets, test)
}

func compile(t *testing.T, opts lux.Options, outputs ...lux.Output) *lux.Pipeline {
	t.Helper()
	return luxtest.Compile(t, lux.Program{Outputs: outputs}, opts)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// run runs p, which must keep all its stages on the device if it has one.
func run(t *testing.T, p *lux.Pipeline, args ...lux.Arg) {
	t.Helper()
	check(t, p.Run(t.Context(), args...))
	if kind, _ := p.Target(); kind == "vulkan" && p.Stats().HostStages != 0 {
		t.Fatalf("%d stages ran on the host", p.Stats().HostStages)
	}
}

// realize compiles f and computes it into dst, which it returns.
func realize[T lux.Scalar](t *testing.T, opts lux.Options, f *lux.Func[T], dst *buffer.Buffer[T], args ...lux.Arg) *buffer.Buffer[T] {
	t.Helper()
	run(t, compile(t, opts, f), append(args, f.Into(dst))...)
	return dst
}

func blank[T lux.Scalar](extents ...int) *buffer.Buffer[T] {
	return buffer.Must(buffer.New[T](extents...))
}

func moved[T lux.Scalar](b *buffer.Buffer[T], mins ...int) *buffer.Buffer[T] {
	return buffer.Must(b.WithMin(mins...))
}

// noise is a value from 0 to 255 that looks random, for any coordinates.
func noise(at ...int) int32 {
	h := uint64(1)
	for _, c := range at {
		h = (h ^ h>>29 + uint64(c)) * 0x9E3779B97F4A7C15
	}
	return int32((h ^ h>>32) * 0x9E3779B97F4A7C15 >> 56)
}

// noisy fills b with the noise of its coordinates, and returns it.
func noisy[T lux.Number](b *buffer.Buffer[T]) *buffer.Buffer[T] {
	return buffer.Must(b, b.FillFunc(func(at []int) T { return T(noise(at...)) }))
}

func clamp(v, lo, hi int) int { return min(max(v, lo), hi) }

// sumOf adds up term from first, for n values.
func sumOf(first, n int, term func(i int) int32) (sum int32) {
	for i := range n {
		sum += term(first + i)
	}
	return sum
}

// expect compares each element of b with want of its coordinates.
func expect[T lux.Scalar](t *testing.T, b *buffer.Buffer[T], want func(at ...int) T) {
	t.Helper()
	values, err := b.Values()
	check(t, err)
	for at := range b.Coords() {
		if values[0] != want(at...) {
			t.Fatalf("%v at %v is %v, want %v", b, at, values[0], want(at...))
		}
		values = values[1:]
	}
}

func expectValues[T lux.Scalar](t *testing.T, b *buffer.Buffer[T], want ...T) {
	t.Helper()
	got, err := b.Values()
	check(t, err)
	if !slices.Equal(got, want) {
		t.Fatalf("%v holds %v, want %v", b, got[:min(len(got), 300)], want[:min(len(want), 300)])
	}
}

// expectError wants an error that has all the words.
func expectError(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, w := range words {
		if err == nil || !strings.Contains(err.Error(), w) {
			t.Errorf("the error is: %v\nwant one with: %s", err, w)
		}
	}
}

// expectArgError wants an ArgError about the named argument.
func expectArgError(t *testing.T, err error, name string, words ...string) {
	t.Helper()
	if arg, ok := errors.AsType[*lux.ArgError](err); !ok || arg.Name != name {
		t.Errorf("the error is %T: %v\nwant an ArgError about %s", err, err, name)
	}
	expectError(t, err, words...)
}

// blur is a small pipeline of two stages over image.
func blur() (rows, out *lux.Func[int32]) {
	edge := lux.RepeatEdge(image)
	rows = lux.Define("rows", lux.Vars{x, y}, edge.At(x.SubK(1), y).Add(edge.At(x.AddK(1), y)))
	return rows, lux.Define("out", lux.Vars{x, y}, rows.At(x, y.SubK(1)).Add(rows.At(x, y.AddK(1))))
}

// blurred is the value of blur for a noisy image of the given size.
func blurred(w, h int) func(at ...int) int32 {
	return func(at ...int) (sum int32) {
		for _, d := range [][2]int{{-1, -1}, {1, -1}, {-1, 1}, {1, 1}} {
			sum += noise(clamp(at[0]+d[0], 0, w-1), clamp(at[1]+d[1], 0, h-1))
		}
		return sum
	}
}

// runBlur checks a pipeline of blur at one size, wherever its stages run.
func runBlur(t *testing.T, p *lux.Pipeline, out *lux.Func[int32], w, h int) {
	t.Helper()
	dst := blank[int32](w, h)
	check(t, p.Run(t.Context(), image.Bind(noisy(blank[int32](w, h))), out.Into(dst)))
	expect(t, dst, blurred(w, h))
}
