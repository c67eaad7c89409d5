package view

import (
	"image"
	"math"
	"math/rand/v2"
	"testing"
)

func TestZoomStepsAndHoldsItsAnchor(t *testing.T) {
	v := View{}.Showing(image.Rect(0, 0, 1000, 1000), image.Rect(0, 0, 5000, 5000))
	anchor := Point{300, 800}
	held := v.ToPicture(anchor)
	for _, want := range []float64{0.25, 0.375, 0.5, 0.75, 1, 1.5, 2, 3} {
		if v = v.Stepped(1, anchor); v.Zoom != want {
			t.Fatalf("the zoom is %v, not %v", v.Zoom, want)
		}
		if off := v.ToScreen(held).Sub(anchor); math.Hypot(off.X, off.Y) > 1 {
			t.Errorf("at %v, the anchor is off by %v", want, off)
		}
	}
	if v = v.Stepped(-1, anchor); v.Zoom != 2 {
		t.Errorf("a step out from 3 is %v", v.Zoom)
	}
	if v = v.Stepped(-20, anchor); v != v.Fitted() || v.Zoom != 0.2 {
		t.Errorf("zooming out ends at %+v", v)
	}
}

func TestASamplingCoversWhatShowsAndLittleMore(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	side := func() int { return 1 + random.IntN(1<<random.IntN(14)) }
	for range 5000 {
		picture := image.Rect(0, 0, side(), side()).Add(image.Pt(side()-100, side()-100))
		v := View{}.Showing(image.Rect(0, 0, side(), side()), picture)
		v = v.Stepped(random.IntN(24)-4, v.Middle()).Panned(Point{random.NormFloat64(), random.NormFloat64()}.Times(2000))
		s, covered := v.Sample(picture, Point{1, 1}), v.Covered()
		if covered.Empty() || s.Region.Empty() || !s.Region.In(picture) {
			t.Fatalf("%+v gives %+v", v, s)
		}
		for _, p := range []image.Point{covered.Min, covered.Max.Sub(image.Pt(1, 1))} {
			at := v.ToPicture(Pt(p).Add(Point{0.5, 0.5})).Sub(s.Grid.Corner).Div(s.Grid.Step)
			if at.X < 0 || at.Y < 0 || at.X > float64(s.Grid.Size.X) || at.Y > float64(s.Grid.Size.Y) {
				t.Fatalf("%v of %+v is outside %+v", p, v, s)
			}
		}
		if most := float64(covered.Dx()+2)/v.Zoom + 4; float64(s.Region.Dx()) > most {
			t.Fatalf("%+v needs %v", v, s.Region)
		}
	}
}
