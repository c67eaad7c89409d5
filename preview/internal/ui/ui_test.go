package ui

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/preview/internal/native"
	"github.com/lux/lux/preview/internal/paint"
	"github.com/lux/lux/preview/internal/pixels"
	"github.com/lux/lux/preview/internal/view"
)

func sliderOf[T lux.Scalar](p lux.Param[T]) *Slider {
	return NewSlider(lux.Program{Outputs: []lux.Output{lux.Define("out", lux.Vars{lux.NewVar("x")}, p)}}.Params()[0])
}

func sliders() []*Slider {
	return []*Slider{
		sliderOf(lux.NewParam[float32]("even", 0).Within(-8, 8)),
		sliderOf(lux.NewParam[float32]("ratio", 0.12).Within(1e-6, 1e6)),
		sliderOf(lux.NewParam[float32]("wide", 1.0/7).Within(-100, 100)),
		sliderOf(lux.NewParam[float32]("odd", 0.5).Within(1.0/3, 2.0/3)),
		sliderOf(lux.NewParam[float32]("level", 0).Within(0, 65535)),
		sliderOf(lux.NewParam[int32]("count", 8).Within(2, 32)),
		sliderOf(lux.NewParam[int64]("vast", 0).Within(math.MinInt64, math.MaxInt64)),
		sliderOf(lux.NewParam("switch", false)),
	}
}

func TestEveryPlaceOnATrackIsALegalValue(t *testing.T) {
	for _, s := range sliders() {
		last := math.Inf(-1)
		for i := -10; i <= 1010; i++ {
			place := float64(i) / 1000
			value := s.valueAt(place)
			if _, err := s.Param.Parse(value); err != nil || number(value) < last {
				t.Fatalf("%s at %v is %s, after %v: %v", s.Param.Name, place, value, last, err)
			}
			if last = number(value); s.Param.Type.IsFloat() && math.Abs(s.place(value)-min(max(place, 0), 1)) > 0.001 {
				t.Fatalf("%s at %v is %s, which is at %v", s.Param.Name, place, value, s.place(value))
			}
		}
		if up := s.nudged(1); number(up) <= number(s.Value) {
			t.Errorf("a nudge takes %s from %s to %s", s.Param.Name, s.Value, up)
		}
	}
	if sliderOf(lux.NewParam[float32]("free", 1)) != nil || sliderOf(lux.NewParam[float32]("endless", 1).Within(0, float32(math.Inf(1)))) != nil {
		t.Error("a parameter with no end has a slider")
	}
}

func TestTheListOfKeysHasEachOnce(t *testing.T) {
	var keys []string
	for _, b := range bindings {
		keys = append(keys, b.keys...)
	}
	for _, b := range buttons {
		if !slices.Contains(keys, b.key) {
			t.Errorf("%s has no key", b.label)
		}
	}
	if slices.Sort(keys); len(slices.Compact(slices.Clone(keys))) != len(keys) {
		t.Errorf("a key is bound twice: %q", keys)
	}
}

// The controls must stay in order whatever the user does, in a window of any size.
func TestRandomUse(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	u := &UI{Sliders: sliders(), Stages: strings.Fields("out in a ab b c d e f g h i j k"), CanSplit: true, Histogram: make(pixels.Histogram, 3), Do: func(Command) {}}
	u.Set = func(s *Slider, value string) {
		if _, err := s.Param.Parse(value); err != nil {
			t.Fatal(err)
		}
		s.Value = value
	}
	u.Fault = strings.Repeat("né", 200) + "\n\xff two words"
	keys := strings.Fields("+ - 0 1 left up down r b tab [ ] n p ? a backspace enter escape")
	for i := range 20000 {
		if i%100 == 0 {
			u.Resize(image.Pt(1+random.IntN(900), 1+random.IntN(600)), 1+float64(i/5000)/2)
			u.Show(image.Rect(0, 0, random.IntN(3)*random.IntN(3000), 1+random.IntN(3000)))
			u.Draw(paint.Canvas{RGBA: image.NewRGBA(image.Rectangle{Max: u.Size})})
		}
		e := native.Event{
			Kind: native.Kind(random.IntN(int(native.Leave) + 1)), Key: keys[random.IntN(len(keys))], Wheel: 2 * random.NormFloat64(),
			At: view.Pt(u.Size).Mul(view.Point{X: 1.2*random.Float64() - 0.1, Y: 1.2*random.Float64() - 0.1}),
		}
		u.Follow(e)
		if u.Handle(e); !u.View.IsEmpty() && (u.View.Covered().Empty() || math.IsNaN(u.splitAt)) {
			t.Fatalf("after %+v, the picture is lost: %+v", e, u.State)
		}
	}
}
