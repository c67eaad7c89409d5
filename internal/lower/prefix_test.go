package lower_test

import (
	"slices"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
)

func TestRunningSumsAlongRowsTakeVectors(t *testing.T) {
	in := lux.NewInput[uint16]("in", 2)
	sums, _, _ := lux.RunningSum(in, 0)
	checkRunningSums(t, in, sums)

	inPlace, i := lux.Define("sums", xy, in.At(x, y)), lux.Range("i", lux.I(1), in.Extent(0).SubK(1))
	lux.Update("add", lux.Over{i}, inPlace.Cell(i, y).Add(inPlace.At(i.SubK(1), y)))
	checkRunningSums(t, in, inPlace)
}

func checkRunningSums(t *testing.T, in *lux.Input[uint16], sums *lux.Func[uint16]) {
	if count(kernel(lowered(t, sums, schedule.New(), nil, "running sums"), 1).Body, ir.OpShuffle) == 0 {
		t.Error("the sum has no doublings")
	}
	opts := luxtest.Options(t, luxtest.CPU)
	opts.Dynamic = true
	p := luxtest.Compile(t, lux.Program{Outputs: []lux.Output{sums}}, opts)
	for _, width := range []int{1, 31, 32, 33, 64, 101} {
		values, want := make([]uint16, 2*width), make([]uint16, 2*width)
		for i := range values {
			if values[i], want[i] = uint16(i*40503+9), uint16(i*40503+9); i%width > 0 {
				want[i] += want[i-1]
			}
		}
		dst := buffer.Must(buffer.New[uint16](width, 2))
		if err := p.Run(t.Context(), in.Bind(buffer.Must(buffer.From(values, width, 2))), sums.Into(dst)); err != nil {
			t.Fatal(err)
		}
		if got := buffer.Must(dst.Values()); !slices.Equal(got, want) {
			t.Errorf("rows of %d: got %v, want %v", width, got, want)
		}
	}
}
