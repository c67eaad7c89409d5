package fuzz

import (
	"os"
	"testing"
)

func TestMain(m *testing.M) {
	ServeIfWorker()
	os.Exit(m.Run())
}

// BenchmarkCases runs cases in this process, so that they can be profiled.
func BenchmarkCases(b *testing.B) {
	for _, target := range Targets {
		b.Run(target, func(b *testing.B) {
			for seed := uint64(0); b.Loop(); seed++ {
				c := draw(target, seed, 0)
				judge(request{c.source(), c.outputs, c.setup, seed%thoroughEvery == 0})
			}
		})
	}
}
