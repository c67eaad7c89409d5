package filter_test

import (
	"math"
	"slices"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/filter"
	"github.com/lux/lux/internal/luxtest"
)

func inEllipse(rx, ry int) func(i, j int) bool {
	return func(i, j int) bool {
		return ry == 0 || math.Abs(float64(i)) <= math.RoundToEven(float64(rx)*math.Sqrt(float64(ry*ry-j*j))/float64(ry))
	}
}

func TestErodeAndDilate(t *testing.T) {
	for k, r := range [][2]int{{0, 0}, {1, 1}, {3, 0}, {0, 2}, {2, 2}, {5, 3}, {2, 9}} {
		rx, ry, b := r[0], r[1], borders[k%len(borders)]
		for e, inside := range map[filter.Element]func(i, j int) bool{
			filter.Rectangle(rx, ry): nil, filter.Cross(rx, ry): func(i, j int) bool { return i*j == 0 }, filter.Ellipse(rx, ry): inEllipse(rx, ry),
		} {
			matches(t, func(in byteSource) byteFunc { return filter.Erode(in, e, b) }, windows(rx, ry, b, inside, slices.Min), 0)
			matches(t, func(in floatSource) floatFunc { return filter.Dilate(in, e, b) }, windows(rx, ry, b, inside, slices.Max), 0)
		}
	}
	// Floats, since a large window of bytes nearly always holds a 0.
	matches(t, func(in floatSource) floatFunc { return filter.Erode(in, filter.Ellipse(21, 12)) },
		windows(21, 12, filter.RepeatEdge, inEllipse(21, 12), slices.Min), 0, luxtest.CPU)
	refused(t, filter.Erode(lux.NewInput[uint8]("in", 2), filter.Ellipse(1, -1)), "filter.Erode: the element's ry is -1")
}

func TestOpenCloseAndGradient(t *testing.T) {
	e := filter.Rectangle(2, 1)
	erode, dilate := windows(2, 1, filter.RepeatEdge, nil, slices.Min), windows(2, 1, filter.RepeatEdge, nil, slices.Max)
	matches(t, func(in byteSource) byteFunc { return filter.Open(in, e) }, func(g grid) grid { return dilate(erode(g)) }, 0, luxtest.CPU, luxtest.Vulkan)
	matches(t, func(in floatSource) floatFunc { return filter.Close(in, e) }, func(g grid) grid { return erode(dilate(g)) }, 0)
	matches(t, func(in lux.Source[int8]) *lux.Func[int8] { return filter.MorphGradient(in, e) },
		windows(2, 1, filter.RepeatEdge, nil, func(v []float64) float64 { return slices.Max(v) - slices.Min(v) }), 0)
}
