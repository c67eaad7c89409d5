package samples_test

import (
	"strings"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/samples/convlayer"
	"github.com/lux/lux/samples/hist"
	"github.com/lux/lux/samples/locallaplacian"
	"github.com/lux/lux/samples/matmul"
)

func zeros[T lux.Scalar](extents ...int) *buffer.Buffer[T] {
	return buffer.Must(buffer.New[T](extents...))
}

func TestShapesThatAFormulaDoesNotCoverAreRefused(t *testing.T) {
	h, l, m, c := hist.New(), locallaplacian.New(), matmul.New(), convlayer.New()
	for _, tc := range []struct {
		want    string
		program lux.Program
		args    []lux.Arg
	}{
		{"requires 3", h.Program, []lux.Arg{h.In.Bind(zeros[uint8](2, 2, 4)), h.Out.Into(zeros[uint8](2, 2, 4))}},
		{"requires 3", l.Program, []lux.Arg{l.In.Bind(zeros[uint16](2, 2, 4)), l.Out.Into(zeros[uint16](2, 2, 4))}},
		{"requires 1", m.Program, []lux.Arg{
			m.A.Bind(buffer.Must(zeros[float32](3, 2).Crop(0, 1, 2))), m.B.Bind(zeros[float32](2, 2)), m.Out.Into(zeros[float32](2, 2)),
		}},
		{"smaller than the filter", c.Program, []lux.Arg{
			c.In.Bind(zeros[float32](1, 2, 2, 1)), c.Filter.Bind(zeros[float32](1, 3, 3, 1)), c.Bias.Bind(zeros[float32](1)), c.Out.Into(zeros[float32](1, 1, 1, 1)),
		}},
	} {
		p, err := tc.program.Compile(lux.Options{Target: "eval"})
		if err != nil {
			t.Fatal(err)
		}
		if err := p.Run(t.Context(), tc.args...); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("want %q, got %v", tc.want, err)
		}
	}
}
