package lux_test

import (
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/schedule"
)

// The names and shapes in this test are fixed: programs are written against them.
func TestTourOfTheLanguage(t *testing.T) {
	x, y := lux.NewVar("x"), lux.NewVar("y")
	in := lux.NewInput[uint8]("in", 2)
	gain := lux.NewParam[float32]("gain", 1).Within(0, 4)

	edge := lux.RepeatEdge(in)
	wide := lux.Define("wide", lux.Vars{x, y}, lux.Cast[float32](edge.At(x, y)))
	rows := lux.Define("rows", lux.Vars{x, y}, wide.At(x.SubK(1), y).Add(wide.At(x, y), wide.At(x.AddK(1), y)))
	dy := lux.Range("dy", lux.I(-1), lux.I(3))
	out := lux.Define("out", lux.Vars{x, y}, lux.Cast[uint8](lux.Sum(rows.At(x, y.Add(dy)), dy).Mul(gain).DivK(9)))

	rx, ry := lux.Range("rx", in.Min(0), in.Extent(0)), lux.Range("ry", in.Min(1), in.Extent(1))
	hist := lux.Define("hist", lux.Vars{x}, lux.I(0))
	count := lux.Update("count", lux.Over{rx, ry}, hist.Cell(lux.Cast[int32](in.At(rx, ry))).Add(lux.I(1)))

	xi, yi := lux.NewVar("xi"), lux.NewVar("yi")
	s := schedule.New()
	s.Func(out).GPUTile(x, y, xi, yi, 32, 4)
	s.Func(rows).ComputeAt(out, x).GPUThreads(x, y)
	s.Update(count).Atomic().GPUTile(rx, ry, xi, yi, 32, 4)

	const w, h = 67, 21
	pix, wantBins := make([]uint8, w*h), make([]int32, 256)
	for i := range pix {
		pix[i] = uint8(noise(i%w, i/w))
		wantBins[pix[i]]++
	}
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		for _, opts.Schedule = range []*schedule.Schedule{s, nil} {
			src, dst, bins := buffer.Must(buffer.Wrap(pix, w, h)), blank[uint8](w, h), blank[int32](256)
			run(t, compile(t, opts, out, hist), in.Bind(src), gain.Bind(1.2), out.Into(dst), hist.Into(bins))
			expectValues(t, bins, wantBins...)
			for i, got := range buffer.Must(dst.Values()) {
				sum := sumOf(0, 9, func(k int) int32 { return noise(clamp(i%w+k%3-1, 0, w-1), clamp(i/w+k/3-1, 0, h-1)) })
				// Where sum·1.2/9 is a whole number, rounding may leave it just below.
				if want := min(sum*2/15, 255); int32(got) != want && (sum%15 != 0 || int32(got) != want-1) {
					t.Fatalf("pixel %d is %d, want %d", i, got, want)
				}
			}
		}
	})
}
