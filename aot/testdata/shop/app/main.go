// App is a product. It links two generated packages that are alike, and no compiler.
package main

import (
	"context"
	"fmt"

	"github.com/lux/lux/buffer"

	first "shop/first/twin"
	second "shop/second/twin"
)

func main() {
	in, steps := buffer.Must(buffer.Wrap([]int32{1, 4, 9, 16}, 4)), make([]int32, 3)
	out, total := buffer.Must(buffer.Wrap(steps, 3)), buffer.Scalar[float64](0)
	fmt.Println(first.Pipeline2OddÉ(context.Background(), in, out, total), steps, buffer.Must(total.Values()))
	fmt.Println(second.Pipeline2OddÉ(context.Background(), in, out, total, second.Pipeline2OddÉCode2(2)), steps, buffer.Must(total.Values()))
}
