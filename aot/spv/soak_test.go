//go:build soak

package spv_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/aot/spv"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/samples/bilateralgrid"
	"github.com/lux/lux/samples/camera"
	"github.com/lux/lux/samples/hist"
	"github.com/lux/lux/samples/iirblur"
	"github.com/lux/lux/vk"
	"github.com/lux/lux/vk/vktest"
)

// The files must give the bytes that lux gives with the same kernels on the same device.
func TestSamplesRunFromTheirFiles(t *testing.T) {
	for name, program := range map[string]lux.Program{
		"hist": hist.New().Program, "iir_blur": iirblur.New().Program, "bilateral_grid": bilateralgrid.New().Program, "camera": camera.New().Program,
	} {
		t.Run(name, func(t *testing.T) {
			device := vktest.Open(t, vk.Options{Profile: vk.Minimum})
			p := luxtest.Compile(t, program, lux.Options{Device: device, Dynamic: true, Untuned: true})
			info, random := p.Inputs()[0], rand.New(rand.NewPCG(1, 2))
			in := buffer.Must(buffer.NewUntyped(info.Type, buffer.Options{}, []int{70, 46, 3}[:info.Rank]...))
			luxtest.Fill(t, in, func() uint64 {
				if info.Type.IsFloat() {
					return uint64(math.Float32bits(float32(random.IntN(256)) / 256))
				}
				return random.Uint64()
			})
			outputs, err := p.NewOutputs(info.Bind(in))
			must(t, err)
			must(t, p.Run(t.Context(), info.Bind(in), p.Outputs()[0].Bind(outputs[0])))
			want := buffer.Must(outputs[0].Bytes())

			files, err := spv.Generate(name, program, spv.Options{})
			must(t, err)
			e := newEngine(t, device, files, name)
			e.shape(0, 0, dense(in.Dims()))
			e.shape(1, 0, dense(outputs[0].Dims()))
			e.fill(0, buffer.Must(in.Bytes()))
			e.fill(1, make([]byte, len(want)))
			must(t, e.run(e.Steps))
			if !bytes.Equal(e.read(1)[:len(want)], want) {
				t.Error("the results differ")
			}
			must(t, in.Close())
			must(t, outputs[0].Close())
		})
	}
}

// dense gives the strides that Bytes has.
func dense(dims []buffer.Dim) []buffer.Dim {
	for d, stride := 0, 1; d < len(dims); d, stride = d+1, stride*dims[d].Extent {
		dims[d].Stride = stride
	}
	return dims
}
