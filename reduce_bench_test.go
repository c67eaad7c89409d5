package lux_test

import (
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
)

// BenchmarkReductions times whole-image reductions under the default schedule.
func BenchmarkReductions(b *testing.B) {
	in := lux.NewInput[float32]("in", 2)
	rx, ry := lux.Range("rx", lux.I(0), in.Extent(0)), lux.Range("ry", lux.I(0), in.Extent(1))
	_, at := lux.ArgMin(in.At(rx, ry), rx, ry)
	bins := lux.Define("bins", lux.Vars{x}, lux.I(0)).Sized(lux.I(256))
	lux.Update("count", lux.Over{rx, ry}, bins.Cell(lux.Cast[int32](lux.Cast[uint8](in.At(rx, ry)))).Add(lux.I(1)))
	flat := lux.Define("flat", lux.Vars{x}, in.At(x.ModK(1536), x.DivK(1536))).Sized(in.Extent(0).Mul(in.Extent(1)))
	scan, _, _ := lux.RunningSum(flat, 0)
	src := noisy(blank[float32](1536, 2560))
	for _, target := range []string{luxtest.CPU, luxtest.Vulkan} {
		for _, out := range []lux.Output{
			lux.Define("sum", nil, lux.Sum(in.At(rx, ry), rx, ry)), lux.Define("maximum", nil, lux.Maximum(in.At(rx, ry), rx, ry)),
			lux.Define("argmin", nil, at[0]), bins, scan,
			lux.Define("row_sums", lux.Vars{y}, lux.Sum(in.At(rx, y), rx)).Sized(in.Extent(1)),
			lux.Define("column_sums", lux.Vars{x}, lux.Sum(in.At(x, ry), ry)).Sized(in.Extent(0)),
		} {
			b.Run(target+"/"+out.IRStage().Name, func(b *testing.B) {
				p := luxtest.Compile(b, lux.Program{Outputs: []lux.Output{out}}, lux.Options{Target: target})
				args := []lux.Arg{in.Bind(src), p.Outputs()[0].Bind(buffer.Must(p.NewOutputs(in.Bind(src)))[0])}
				for first := true; first || b.Loop(); first = false {
					if err := p.Run(b.Context(), args...); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
