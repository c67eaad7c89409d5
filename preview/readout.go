package preview

import (
	"fmt"
	"image"
	"image/color"
	"strings"

	"github.com/lux/lux/preview/internal/pixels"
	"github.com/lux/lux/preview/internal/render"
	"github.com/lux/lux/preview/internal/ui"
	"github.com/lux/lux/preview/internal/view"
)

// A probe is a pixel of a result. The zero value is none.
type probe struct {
	of *render.Result
	at image.Point
	// before says that the pointer is on that side of the split, where it is over the pixel original.
	before   bool
	original image.Point
}

func (s *session) underPointer() probe {
	at, over := s.ui.Pointer()
	if !over || s.shown == nil || !at.Floor().In(s.ui.View.Picture) {
		return probe{}
	}
	p := probe{of: s.shown, at: at.Floor()}
	if r := s.shown; r.Request.Split && s.ui.View.ToScreen(at).X < float64(s.ui.SplitColumn()) {
		scale := view.Pt(r.Original.Size()).Div(view.Pt(r.Picture.Size()))
		p.before, p.original = true, at.Sub(view.Pt(r.Picture.Min)).Mul(scale).Floor().Add(r.Original.Min)
	}
	return p
}

// readOut describes the pixel under the pointer. Its value is the stage's own, never a draft's or the screen's.
func (s *session) readOut() {
	p := s.underPointer()
	if p == s.probed {
		return
	}
	if s.probed, s.ui.Readout = p, (ui.Readout{}); p.of == nil {
		return
	}
	s.ui.Readout.Place = fmt.Sprintf("%d, %d", p.at.X, p.at.Y)
	values, at, shot := p.of.Values, p.at, p.of.After
	if p.before {
		values, at, shot = p.of.Originals, p.original, p.of.Before
	}
	if values == nil {
		return
	}
	channels, err := pixels.At(values, at)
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
		words, levels[c] = append(words, word), shot.Levels.Level(float32(unit))
	}
	if len(channels) == 1 {
		levels[1], levels[2] = levels[0], levels[0]
	}
	s.ui.Readout.Value, s.ui.Readout.Swatch = strings.Join(words, "   "), color.RGBA{levels[0], levels[1], levels[2], 0xff}
}
