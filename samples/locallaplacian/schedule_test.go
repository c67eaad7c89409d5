package locallaplacian_test

import (
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/samples/locallaplacian"
)

// BenchmarkAutomaticSchedule times all that lux does to choose one, on the sample that has the most stages.
func BenchmarkAutomaticSchedule(b *testing.B) {
	sample, photo := locallaplacian.New(), buffer.Must(buffer.New[uint16](1536, 2560, 3))
	for _, target := range []string{"cpu", "vulkan"} {
		b.Run(target, func(b *testing.B) {
			p, err := lux.Compile(lux.Options{Target: target, Untuned: true}, sample.Out)
			if err != nil {
				b.Fatal(err)
			}
			defer p.Close()
			for b.Loop() {
				if _, err := p.Explain(sample.In.Bind(photo)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
