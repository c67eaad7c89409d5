package preview

import (
	"fmt"
	"image"
	"image/color"
	"strings"

	"github.com/lux/lux/preview/internal/pixels"
	"github.com/lux/lux/preview/internal/render"
	"github.com/lux/lux/preview/internal/ui"
)

// A probe is a pixel of a result. The zero value is none.
type probe struct {
	of *render.Result
	at image.Point
}

// readOut describes the pixel under the pointer. Its value is the stage's own, never a draft's or the screen's.
func (s *session) readOut() {
	var p probe
	if at, over := s.ui.Pointer(); over && at.Floor().In(s.ui.View.Picture) {
		p = probe{s.shown, at.Floor()}
	}
	if p == s.probed {
		return
	}
	if s.probed, s.ui.Readout = p, (ui.Readout{}); p.of == nil {
		return
	}
	s.ui.Readout.Place = fmt.Sprintf("%d, %d", p.at.X, p.at.Y)
	values := p.of.Values
	if values == nil {
		return
	}
	channels, err := pixels.At(values, p.at)
	if err != nil { // it is yet to be computed
		return
	}
	var words []string
	var levels [4]uint8
	for c, bits := range channels {
		word, unit := values.Type().Format(bits), pixels.Unit(values.Type(), bits)
		if values.Type().IsFloat() {
			word = ui.Number(unit)
		}
		words, levels[c] = append(words, word), p.of.After.Levels.Level(float32(unit))
	}
	if len(channels) == 1 {
		levels[1], levels[2] = levels[0], levels[0]
	}
	s.ui.Readout.Value, s.ui.Readout.Swatch = strings.Join(words, "   "), color.RGBA{levels[0], levels[1], levels[2], 0xff}
}
