package page

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/lux/lux"
)

func TestEdgesGoDownAndNothingCrossesABox(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for n := 1; n < 80; n += 3 {
		stages := make([]lux.Stage, n)
		for id := range stages {
			stages[id] = lux.Stage{Name: strings.Repeat("é", random.IntN(40)), Place: []lux.Place{lux.Stored, lux.Inlined}[random.IntN(2)]}
			stages[id].Reads = random.Perm(id)[:min(id, random.IntN(4))]
		}
		d := draw(stages, n%2 == 0)
		covered := func(x, y, width float64) (boxes int) {
			for _, b := range d.Boxes {
				if b.Y == y && math.Abs(b.X-x) < (b.Width+width)/2 {
					boxes++
				}
			}
			return boxes
		}
		for _, b := range d.Boxes {
			if covered(b.X, b.Y, b.Width) != 1 || b.X+1 < b.Width/2 || b.X+b.Width/2 > d.Width+1 || b.Y > d.Height {
				t.Fatalf("%d stages: %+v overlaps another box or the edge", n, b)
			}
		}
		for _, e := range d.Edges {
			for i, p := range e.Points {
				end := i == 0 || i == len(e.Points)-1
				if (covered(p[0], p[1], 0) == 1) != end || i > 0 && p[1] != e.Points[i-1][1]+rowHeight {
					t.Fatalf("%d stages: %+v is wrong at point %d", n, e, i)
				}
			}
		}
	}
}
