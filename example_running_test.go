package lux_test

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
)

func ExampleExtern() {
	in := lux.NewInput[int32]("in", 1)
	all := lux.Reads(in, lux.Whole(in, 0))
	median := lux.Extern("median", nil, func(call *lux.Call, out *buffer.Buffer[int32]) error {
		values, err := all.In(call).Values()
		if err != nil {
			return err
		}
		slices.Sort(values)
		return out.Fill(values[len(values)/2])
	}, all)
	out := lux.Define("out", lux.Vars{x}, in.At(x).Sub(median.At()))

	p := buffer.Must(lux.Compile(lux.Options{Target: "eval"}, out))
	result := make([]int32, 3)
	err := p.Run(context.Background(), in.Bind(buffer.Must(buffer.From([]int32{9, 1, 4}))), out.Into(buffer.Must(buffer.Wrap(result))))
	fmt.Println(result, errors.Join(err, p.Close()))
	// Output: [5 -3 0] <nil>
}

func ExampleRequire() {
	in := lux.NewInput[float32]("in", 1)
	v := in.At(x)
	out := lux.Define("out", lux.Vars{x}, lux.Sqrt(lux.Require(v.GeK(0), v, "it is negative", v, x)))

	p := buffer.Must(lux.Compile(lux.Options{Target: "eval"}, out))
	err := p.Run(context.Background(), in.Bind(buffer.Must(buffer.From([]float32{4, -1.5}))), out.Into(buffer.Must(buffer.New[float32](2))))
	if broken, ok := errors.AsType[*lux.RequireError](err); ok {
		fmt.Println(broken.Message, broken.Values, p.Close())
	}
	// Output: it is negative [-1.5 1] <nil>
}

func ExamplePipeline_Bounds() {
	in := lux.NewInput[uint8]("in", 1)
	out := lux.Define("out", lux.Vars{x}, lux.Max(in.At(x.MulK(2)), in.At(x.MulK(2).AddK(1))))

	p := buffer.Must(lux.Compile(lux.Options{Target: "eval"}, out))
	needs, err := p.Bounds(out.Buffer().Region(buffer.Range{Min: 10, Extent: 5}))
	fmt.Printf("%+v %v\n", needs.Of(in), errors.Join(err, p.Close()))
	// Output: [{Min:20 Extent:10}] <nil>
}
