package samples_test

import (
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/samples/bilateralgrid"
	"github.com/lux/lux/samples/nlmeans"
	"github.com/lux/lux/samples/stereo"
)

// sized stands in for inputs of 80 megapixels, or so many times fewer on each side.
func sized(p *lux.Pipeline, shrink int) (args []lux.Arg) {
	for _, in := range p.Inputs() {
		args = append(args, in.Buffer().Sized([]int{10944 / shrink, 7296 / shrink, 3}[:in.Rank]...))
	}
	return args
}

func TestShortRowsAreNotCountedAsPadded(t *testing.T) {
	p := luxtest.Compile(t, bilateralgrid.New().Unscheduled(), luxtest.Options(t, luxtest.CPU))
	if err := p.Prepare(sized(p, 1)...); err != nil {
		t.Error(err)
	}
}

func TestWhatIsTooLargeToStoreIsStillFused(t *testing.T) {
	for name, prog := range map[string]lux.Program{"nl_means": nlmeans.New().Program, "stereo": stereo.New().Program} {
		p := luxtest.Compile(t, prog.Unscheduled(), luxtest.Options(t, luxtest.CPU))
		perPixel := func(shrink int) float64 {
			e, err := p.Explain(sized(p, shrink)...)
			if err != nil {
				t.Fatal(err)
			}
			return e.Predicted.Seconds() * float64(shrink*shrink)
		}
		if ratio := perPixel(1) / perPixel(3); ratio > 1.3 {
			t.Errorf("%s: the model gives a pixel %.1f times as long", name, ratio)
		}
	}
}
