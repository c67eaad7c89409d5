package shaders

import (
	"cmp"
	"testing"

	"github.com/lux/lux/internal/luxtest"
)

// The quick part is most kinds of case with every feature and with none, and subgroups of each size.
func TestInterpretedConformance(t *testing.T) {
	const either = `^(kernels/(shared|stores|atomics|subgroups|scan|texels).*/odd|(strict/float32|arithmetic/int8|remainders/.*)/scalar)`
	quick := map[string]string{
		luxtest.Interpreter:   either + `|^(strict/(maths|float64)|maths/float.*|arithmetic/int32|conversions/float32.*)/scalar`,
		"interpreter:minimum": either,
	}
	for _, target := range luxtest.Interpreted() {
		t.Run(target, func(t *testing.T) {
			conform(t, luxtest.Options(t, target), unlessSoaking(cmp.Or(quick[target], `^kernels/(subgroups int32|shared uint8)/odd`)))
		})
	}
}
