package tuning

import (
	"context"
	"errors"
	"iter"
	"slices"
	"testing"
	"time"

	"github.com/lux/lux/plan"
	"github.com/lux/lux/schedule/auto"
)

// A hill is a subject with one number to choose, whose neighbours are one more and one less. It starts at 3.
type hill struct {
	// times has, for each number, the milliseconds of successive runs. The last repeats.
	times  map[int][]float64
	faults map[int]error
	built  []int
	open   int
	kept   []int
}

type spot struct {
	*hill
	at int
}

func strip(n int) []auto.Choice { return []auto.Choice{{Stage: "f", Strip: n}} }

func (h *hill) spot(choices []auto.Choice) spot {
	return spot{h, append(slices.Clip(choices), strip(3)...)[0].Strip}
}

func (h *hill) Settle(choices []auto.Choice) (Point, error) { return h.spot(choices), nil }

func (h *hill) Build(_ context.Context, choices []auto.Choice) (Runner, error) {
	s := h.spot(choices)
	if h.built = append(h.built, s.at); h.faults[s.at] != nil {
		return nil, h.faults[s.at]
	}
	h.open++
	return s, nil
}

func (s spot) Choices() []auto.Choice { return strip(s.at) }

func (s spot) Variations() iter.Seq[[]auto.Choice] {
	return slices.Values(slices.DeleteFunc([][]auto.Choice{strip(s.at - 1), strip(s.at + 1)}, func(c []auto.Choice) bool {
		return s.times[c[0].Strip] == nil && s.faults[c[0].Strip] == nil
	}))
}

func (s spot) Time(ctx context.Context) (time.Duration, error) {
	times := s.times[s.at]
	s.times[s.at] = times[min(1, len(times)-1):]
	return time.Duration(times[0] * float64(time.Millisecond)), ctx.Err()
}

func (s spot) Close() { s.open-- }

func (h *hill) search(earlier ...int) *Search {
	s := &Search{Subject: h, Next: func(Standing) bool { return true }, Keep: func(c []auto.Choice, _ Standing) error {
		h.kept = append(h.kept, c[0].Strip)
		return nil
	}}
	for _, n := range earlier {
		s.Earlier = append(s.Earlier, strip(n))
	}
	return s
}

func TestSearch(t *testing.T) {
	type times = map[int][]float64
	for name, c := range map[string]struct {
		hill
		earlier, built, kept []int
		want                 Standing
	}{
		"climbs and tries nothing twice": {
			hill: hill{times: times{2: {50}, 3: {40}, 4: {30}, 5: {20}, 6: {25}}}, built: []int{3, 2, 4, 5, 6}, kept: []int{3, 4, 5, 5},
			want: Standing{Candidates: 5, Untuned: 40, Best: 20},
		},
		"luck does not win": {
			hill: hill{times: times{2: {10, 10, 41}, 3: {40}, 4: {39.5}}}, built: []int{3, 2, 4}, kept: []int{3},
			want: Standing{Candidates: 3, Untuned: 40, Best: 40},
		},
		"one disturbed run does not lose": {
			hill: hill{times: times{3: {40}, 4: {400, 20}}}, built: []int{3, 4}, kept: []int{3, 4, 4},
			want: Standing{Candidates: 2, Untuned: 40, Best: 20},
		},
		"a win that does not last is undone": {
			hill: hill{times: times{3: {40}, 4: append(slices.Repeat([]float64{30}, rounds), 45)}}, built: []int{3, 4}, kept: []int{3, 4, 3},
			want: Standing{Candidates: 2, Untuned: 40, Best: 40},
		},
		"faults are counted": {
			hill: hill{times: times{3: {40}}, faults: map[int]error{2: ErrWrong, 4: errors.New("no")}}, built: []int{3, 2, 4}, kept: []int{3},
			want: Standing{Candidates: 3, Refused: 1, Wrong: 1, Untuned: 40, Best: 40},
		},
		"an earlier winner stays unless it is beaten": {
			hill: hill{times: times{3: {40}, 10: {39.5}, 20: {60}}}, earlier: []int{20, 10}, built: []int{3, 10, 20}, kept: []int{10, 10},
			want: Standing{Candidates: 3, Untuned: 40, Best: 39},
		},
	} {
		s := c.search(c.earlier...)
		err := s.Run(t.Context())
		s.Untuned, s.Best = s.Untuned/time.Millisecond, s.Best/time.Millisecond
		if err != nil || s.Standing != c.want || c.open != 0 || !slices.Equal(c.hill.built, c.built) || !slices.Equal(c.hill.kept, c.kept) {
			t.Errorf("%s: %v, %+v, %+v", name, err, s.Standing, c.hill)
		}
	}
}

func TestSearchEndsEarlyWithTheBestKept(t *testing.T) {
	for _, want := range []error{nil, context.Canceled, plan.ErrDeviceLost} {
		ctx, cancel := context.WithCancel(t.Context())
		h := &hill{times: map[int][]float64{3: {40}, 4: {30}, 5: {20}}, faults: map[int]error{5: want}}
		s := h.search()
		s.Next = func(now Standing) bool {
			if now.Candidates == 2 && errors.Is(want, context.Canceled) {
				cancel()
			}
			return now.Candidates < 2 || want != nil
		}
		if err := s.Run(ctx); !errors.Is(err, want) || h.kept[len(h.kept)-1] != 4 || h.open != 0 || s.Refused != 0 {
			t.Errorf("for %v: %v, %+v", want, err, h)
		}
		cancel()
	}
}

// A fixed point is its first set of choices, and its variations are the rest.
type fixed [][]auto.Choice

func (f fixed) Choices() []auto.Choice              { return f[0] }
func (f fixed) Variations() iter.Seq[[]auto.Choice] { return slices.Values(f[1:]) }

func TestPlacesAreStillTriedAfterAWin(t *testing.T) {
	with := func(place auto.Place, lanes int) []auto.Choice {
		return []auto.Choice{{Stage: "f", Place: place}, {Stage: "out", Lanes: lanes}}
	}
	automatic := fixed{with(auto.Inline, 8), with(auto.Inline, 16), with(auto.Fused, 8)}
	winner := fixed{with(auto.Inline, 16), with(auto.Inline, 32), with(auto.Inline, 8)}
	want := [][]auto.Choice{with(auto.Inline, 32), with(auto.Fused, 16), with(auto.Inline, 8)}
	if got := neighbours(winner, automatic); !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("%+v", got)
	}
}

// switches is a subject whose stages each save 1% if their Strip is 2.
type switches []auto.Choice

func (s switches) Settle(choices []auto.Choice) (Point, error) {
	return switches(graft(s, choices)), nil
}

func (s switches) Build(_ context.Context, choices []auto.Choice) (Runner, error) {
	return switches(graft(s, choices)), nil
}

func (s switches) Choices() []auto.Choice { return slices.Clone(s) }

func (s switches) Variations() iter.Seq[[]auto.Choice] {
	var list [][]auto.Choice
	for _, c := range s {
		list = append(list, graft(s, []auto.Choice{{Stage: c.Stage, Strip: 3 - c.Strip}}))
	}
	return slices.Values(list)
}

func (s switches) Time(context.Context) (time.Duration, error) {
	took := 100 * time.Millisecond
	for _, c := range s {
		took -= time.Duration(c.Strip-1) * time.Millisecond
	}
	return took, nil
}

func (switches) Close() {}

func TestSmallGainsAddUp(t *testing.T) {
	s := &Search{
		Subject: switches{{Stage: "a", Strip: 1}, {Stage: "b", Strip: 1}, {Stage: "c", Strip: 1}, {Stage: "d", Strip: 1}},
		Next:    func(Standing) bool { return true }, Keep: func([]auto.Choice, Standing) error { return nil },
	}
	if err := s.Run(t.Context()); err != nil || s.Best != 96*time.Millisecond {
		t.Errorf("%v, %+v", err, s.Standing)
	}
}
