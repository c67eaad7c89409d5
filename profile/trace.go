package profile

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"time"
)

// An event is one of Chrome's Trace Event Format. Its times are in microseconds.
type event struct {
	Name     string            `json:"name"`
	Category Kind              `json:"cat,omitempty"`
	Phase    string            `json:"ph"`
	Start    float64           `json:"ts"`
	Duration float64           `json:"dur"`
	Process  int               `json:"pid"`
	Thread   int               `json:"tid"`
	Args     map[string]string `json:"args,omitempty"`
}

// A track holds spans that do not overlap, since viewers drop those that do without nesting.
type track struct {
	onDevice bool
	busyTill time.Time
}

// WriteTrace writes the spans as JSON that Perfetto and chrome://tracing open.
func (p *Profile) WriteTrace(w io.Writer) error {
	spans, events := p.Spans(), []event{{Name: "process_name", Phase: "M", Process: 1, Args: map[string]string{"name": "lux"}}}
	var tracks []track
	counts := map[bool]int{}
	for _, s := range spans {
		i := slices.IndexFunc(tracks, func(t track) bool { return t.onDevice == s.OnDevice && !t.busyTill.After(s.Start) })
		if i < 0 {
			i, tracks = len(tracks), append(tracks, track{onDevice: s.OnDevice})
			counts[s.OnDevice]++
			name := fmt.Sprint(side(s.OnDevice), " ", counts[s.OnDevice])
			events = append(events, event{Name: "thread_name", Phase: "M", Process: 1, Thread: i + 1, Args: map[string]string{"name": name}})
		}
		tracks[i].busyTill = s.Start.Add(s.Duration)
		// A viewer rounds both to nanoseconds, which must not make a span outlast the next one's start.
		e := event{s.title(), s.Kind, "X", micros(s.Start.Sub(spans[0].Start)), micros(max(s.Duration-2, 0)), 1, i + 1, nil}
		if note := p.noteOf(s.Kind, s.Name); note != "" {
			e.Args = map[string]string{"note": note}
		}
		events = append(events, e)
	}
	return json.NewEncoder(w).Encode(struct {
		Events []event `json:"traceEvents"`
	}{events})
}

func micros(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }

func (s Span) title() string {
	if s.Kind == Stage || s.Name == "" {
		return cmp.Or(s.Name, string(s.Kind))
	}
	return string(s.Kind) + " " + s.Name
}
