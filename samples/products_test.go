package samples_test

import (
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/cli/bench"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/samples/convlayer"
	"github.com/lux/lux/samples/matmul"
)

// An array is a random input, with its values as float64.
type array struct {
	*buffer.Buffer[float32]
	extents []int
	values  []float64
}

func randomArray(t *testing.T, name string, extents ...int) array {
	b := buffer.Must(bench.Random(map[string][]int{name: extents})(lux.BufferInfo{Name: name}, bench.Size{}))
	return array{buffer.Must(buffer.As[float32](b)), extents, luxtest.Floats(t, b)}
}

func (a array) at(coords ...int) float64 {
	index, stride := 0, 1
	for d, c := range coords {
		index, stride = index+c*stride, stride*a.extents[d]
	}
	return a.values[index]
}

// A product is some inputs, and what float64 arithmetic makes of them.
type product struct {
	args []lux.Arg
	want *buffer.Untyped
}

func tabulate[T float32 | uint8](t *testing.T, value func(at []int) float64, extents ...int) *buffer.Untyped {
	b := buffer.Must(buffer.New[T](extents...))
	if err := b.FillFunc(func(at []int) T { return T(value(at)) }); err != nil {
		t.Fatal(err)
	}
	return b.Untyped()
}

// checkProducts runs one pipeline on each in turn, so all but the first have open sizes.
func checkProducts(t *testing.T, program lux.Program, products ...product) {
	eachSchedule(t, program, func(t *testing.T, what string, p *lux.Pipeline) {
		for _, product := range products {
			compare(t, what, run(t, p, product.args...), product.want, bench.Tolerance{Relative: 1e-4})
		}
	})
}

func TestMatmulMatchesFloat64(t *testing.T) {
	t.Parallel()
	p := matmul.New()
	sized := func(width, height, depth int) product {
		a, b := randomArray(t, "a", depth, height), randomArray(t, "b", width, depth)
		return product{[]lux.Arg{p.A.Bind(a.Buffer), p.B.Bind(b.Buffer)}, tabulate[float32](t, func(at []int) (sum float64) {
			for k := range depth {
				sum += a.at(k, at[1]) * b.at(at[0], k)
			}
			return sum
		}, width, height)}
	}
	checkProducts(t, p.Program, sized(256, 32, 1024), sized(269, 37, 43), sized(1, 1, 1))
}

func TestConvLayerMatchesFloat64(t *testing.T) {
	t.Parallel()
	p := convlayer.New()
	sized := func(from, to, width, height, batch int) product {
		in, filter, bias := randomArray(t, "in", from, width+2, height+2, batch), randomArray(t, "filter", to, 3, 3, from), randomArray(t, "bias", to)
		args := []lux.Arg{p.In.Bind(in.Buffer), p.Filter.Bind(filter.Buffer), p.Bias.Bind(bias.Buffer)}
		return product{args, tabulate[float32](t, func(at []int) float64 {
			sum := bias.at(at[0])
			for term := range 9 * from {
				i, j, ci := term%3, term/3%3, term/9
				sum += filter.at(at[0], i, j, ci) * in.at(ci, at[1]+i, at[2]+j, at[3])
			}
			return max(sum, 0)
		}, to, width, height, batch)}
	}
	checkProducts(t, p.Program, sized(128, 128, 20, 2, 2), sized(7, 69, 23, 3, 1), sized(1, 3, 1, 1, 1))
}
