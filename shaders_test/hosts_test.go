package shaders

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/internal/dynlib"
	"github.com/lux/lux/internal/luxtest"
)

// The quick part has what takes special instructions. The oldest level has none that
// converts a Float16 or counts leading zeros, and no library may stand in.
const specialInstructions = `^(halves/float16|fixedpoint/int64|maths/float64 circular|maths/float32 fast)/|^kernels/(stores|atomics float32).*/odd`

func TestConformanceAtEachLevel(t *testing.T) {
	levels := map[string][]string{"amd64": {"cpu:sse4", "cpu:avx2"}, "arm64": {"cpu:neon"}}[runtime.GOARCH]
	luxtest.Each(t, levels, func(t *testing.T, opts lux.Options) { conform(t, opts, unlessSoaking(specialInstructions)) })
}

// All other tests use the newest LLVM that is installed.
func TestConformanceWithTheOldestLLVM(t *testing.T) {
	var names []string
	for version := 15; version <= 30; version++ {
		names = append(names, fmt.Sprintf("libLLVM-%d.so", version), fmt.Sprintf("libLLVM-%d.so.1", version))
	}
	var environment []string
	if oldest, err := dynlib.Open(names...); err == nil { // other systems have only one
		environment = append(environment, "LUX_LLVM="+oldest.Name())
	}
	luxtest.Apart(t, environment, func(t *testing.T) {
		t.Log(environment)
		conform(t, luxtest.Options(t, luxtest.CPU), unlessSoaking(specialInstructions))
	})
}
