package lux_test

import (
	"context"
	"fmt"
	"log"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/schedule"
)

// A first pipeline inverts a picture, on the best device that there is.
func Example() {
	x, y := lux.NewVar("x"), lux.NewVar("y")
	in := lux.NewInput[uint8]("in", 2)
	out := lux.Define("out", lux.Vars{x, y}, lux.K[uint8](255).Sub(in.At(x, y)))

	p, err := lux.Compile(lux.Options{}, out)
	if err != nil {
		log.Fatal(err)
	}
	defer p.Close()

	src := buffer.Must(buffer.Wrap([]uint8{0, 1, 2, 253, 254, 255}, 3, 2))
	dst := buffer.Must(buffer.New[uint8](3, 2))
	if err := p.Run(context.Background(), in.Bind(src), out.Into(dst)); err != nil {
		fmt.Println(err)
	}
	fmt.Printf("%d\n", buffer.Must(dst.Values()))
	// Output: [255 254 253 2 1 0]
}

// show computes n values of f and prints them, or else what went wrong.
func show[T lux.Scalar](opts lux.Options, f *lux.Func[T], n int, args ...lux.Arg) {
	dst := buffer.Must(buffer.New[T](n))
	p, err := lux.Compile(opts, f)
	if err == nil {
		defer p.Close()
		err = p.Run(context.Background(), append(args, f.Into(dst))...)
	}
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(buffer.Must(dst.Values()))
}

// A boundary condition says what lies outside an input. Without one, reading there is refused.
func ExampleRepeatEdge() {
	x := lux.NewVar("x")
	in := lux.NewInput[int32]("in", 1)
	src := buffer.Must(buffer.Wrap([]int32{1, 2, 3}))
	for _, source := range []lux.Source[int32]{
		lux.RepeatEdge(in), lux.Constant(in, lux.I(0)), lux.Wrap(in), lux.Mirror(in), lux.MirrorInterior(in), in,
	} {
		show(lux.Options{}, lux.Define("out", lux.Vars{x}, source.At(x.SubK(2))), 7, in.Bind(src))
	}
	// Output:
	// [1 1 1 2 3 3 3]
	// [0 0 1 2 3 0 0]
	// [2 3 1 2 3 1 2]
	// [2 1 1 2 3 3 2]
	// [3 2 1 2 3 2 1]
	// in: the input is too small: it covers [0..2], but [-2..4] is needed; crop the output, or add a boundary condition such as lux.RepeatEdge
}

// A convolution is a sum over a range.
func ExampleSum() {
	x := lux.NewVar("x")
	in := lux.NewInput[int32]("in", 1)
	weights := lux.NewTable[int32]("weights", 1, 2, 1)
	r := lux.Range("r", lux.I(0), weights.Extent(0))
	out := lux.Define("out", lux.Vars{x}, lux.Sum(in.At(x.Add(r)).Mul(weights.At(r)), r))

	show(lux.Options{}, out, 4, in.Bind(buffer.Must(buffer.Wrap([]int32{0, 0, 10, 0, 0, 1}))))
	// Output: [10 20 10 1]
}

// A histogram starts at zero, and an update adds one to a cell for each pixel.
func ExampleUpdate() {
	x := lux.NewVar("x")
	in := lux.NewInput[uint8]("in", 1)
	r := lux.Range("r", in.Min(0), in.Extent(0))
	hist := lux.Define("hist", lux.Vars{x}, lux.I(0))
	lux.Update("count", lux.Over{r}, hist.Cell(lux.Cast[int32](in.At(r))).Add(lux.I(1)))

	show(lux.Options{}, hist, 4, in.Bind(buffer.Must(buffer.Wrap([]uint8{3, 1, 3, 0, 3}))))
	// Output: [1 1 0 3]
}

// Each workgroup computes the squares that it needs into shared memory. On a
// processor, the same schedule makes a parallel loop over tiles.
func ExampleOptions_schedule() {
	x, xi := lux.NewVar("x"), lux.NewVar("xi")
	squares := lux.Define("squares", lux.Vars{x}, x.Mul(x))
	steps := lux.Define("steps", lux.Vars{x}, squares.At(x.AddK(1)).Sub(squares.At(x)))

	s := schedule.New()
	s.Func(steps).GPUSplit(x, xi, 64)
	s.Func(squares).ComputeAt(steps, x).GPUThreads(x)

	show(lux.Options{Schedule: s}, steps, 5)
	// Output: [1 3 5 7 9]
}

// A run may set a parameter, or leave it at its default.
func ExampleNewParam() {
	x := lux.NewVar("x")
	step := lux.NewParam[int32]("step", 1).Within(0, 10)
	ramp := lux.Define("ramp", lux.Vars{x}, x.Mul(step))

	show(lux.Options{}, ramp, 4)
	show(lux.Options{}, ramp, 4, step.Bind(5))
	show(lux.Options{}, ramp, 4, step.Bind(11))
	// Output:
	// [0 1 2 3]
	// [0 5 10 15]
	// step: 11 is outside its range, 0 to 10
}

// An output that declares its size can be allocated from the inputs.
func ExamplePipeline_NewOutputs() {
	x := lux.NewVar("x")
	in := lux.NewInput[uint8]("in", 1)
	half := lux.Define("half", lux.Vars{x}, in.At(x.MulK(2))).Sized(in.Extent(0).DivK(2))

	p, err := lux.Compile(lux.Options{}, half)
	if err != nil {
		log.Fatal(err)
	}
	defer p.Close()

	src := in.Bind(buffer.Must(buffer.Wrap([]uint8{1, 2, 3, 4, 5, 6, 7})))
	dst := buffer.Must(buffer.As[uint8](buffer.Must(p.NewOutputs(src))[0]))
	if err := p.Run(context.Background(), src, half.Into(dst)); err != nil {
		fmt.Println(err)
	}
	fmt.Printf("%v %d\n", dst, buffer.Must(dst.Values()))
	// Output: uint8[0..2] [1 3 5]
}
