package lux_test

import (
	"slices"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/schedule"
)

func TestHighHalvesOfAProductWithAParameter(t *testing.T) {
	const n, k = 200, 65003
	in, gain := lux.NewInput[uint16]("in", 1), lux.NewParam[uint16]("gain", k)
	out := lux.Define("out", lux.Vars{x}, lux.MulShr(in.At(x), gain, 16))
	values, want := make([]uint16, n), make([]uint16, n)
	for i := range values {
		values[i] = uint16(65535 - 331*i)
		want[i] = uint16(uint32(values[i]) * k >> 16)
	}
	for _, lanes := range []int{3, 32, 40, 96} {
		opts := luxtest.Options(t, luxtest.CPU)
		opts.Schedule = schedule.New()
		opts.Schedule.Func(out).Vectorize(x, lanes)
		dst := buffer.Must(buffer.New[uint16](n))
		p := luxtest.Compile(t, lux.Program{Outputs: []lux.Output{out}}, opts)
		if err := p.Run(t.Context(), in.Bind(buffer.Must(buffer.From(values, n))), out.Into(dst)); err != nil {
			t.Fatal(err)
		}
		if got := buffer.Must(dst.Values()); !slices.Equal(got, want) {
			t.Errorf("%d lanes give %v, want %v", lanes, got, want)
		}
	}
}
