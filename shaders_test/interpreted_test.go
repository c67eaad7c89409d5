package shaders

import (
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/internal/luxtest"
)

func TestInterpretedConformance(t *testing.T) {
	luxtest.Each(t, luxtest.Interpreted(), func(t *testing.T, opts lux.Options) { conform(t, opts, "") })
}
