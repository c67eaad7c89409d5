package profile

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/lux/lux/internal/printable"
)

// A Total is the sum of the spans of one stage, or of one other kind.
type Total struct {
	Kind Kind
	// Name and OnDevice are set only for a stage.
	Name     string
	OnDevice bool
	Count    int
	Duration time.Duration
}

// Totals gives the stages, slowest first, and the other kinds in the order in which they began.
func (p *Profile) Totals() (stages, others []Total) {
	var all []Total
	places := map[Total]int{}
	for _, s := range p.Spans() {
		key := Total{Kind: s.Kind}
		if s.Kind == Stage {
			key.Name, key.OnDevice = s.Name, s.OnDevice
		}
		i, known := places[key]
		if !known {
			i, all = len(all), append(all, key)
			places[key] = i
		}
		all[i].Count++
		all[i].Duration += s.Duration
	}
	for _, t := range all {
		if t.Kind == Stage {
			stages = append(stages, t)
		} else {
			others = append(others, t)
		}
	}
	slices.SortStableFunc(stages, func(a, b Total) int { return cmp.Compare(b.Duration, a.Duration) })
	return stages, others
}

// WriteTable writes the totals for a reader.
func (p *Profile) WriteTable(out io.Writer) error {
	stages, others := p.Totals()
	var all time.Duration
	for _, t := range stages {
		all += t.Duration
	}
	var table strings.Builder
	w := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "stage\t%10s\t%6s\t%5s\ton\t\n", "ms", "share", "calls")
	for _, t := range stages {
		fmt.Fprintf(w, "%s\t%10.3f\t%5.1f%%\t%5d\t%s\t%s\n", printable.Text(t.Name), t.Duration.Seconds()*1000,
			100*float64(t.Duration)/float64(max(all, 1)), t.Count, side(t.OnDevice), printable.Text(p.noteOf(Stage, t.Name)))
	}
	fmt.Fprintf(w, "all stages\t%10.3f\t\n\t\t\n", all.Seconds()*1000)
	for _, t := range others {
		fmt.Fprintf(w, "%s\t%10.3f\t\n", printable.Text(string(t.Kind)), t.Duration.Seconds()*1000)
	}
	w.Flush()
	for line := range strings.Lines(table.String()) {
		if _, err := fmt.Fprintln(out, strings.TrimRight(line, " \n")); err != nil {
			return err
		}
	}
	return nil
}

func side(onDevice bool) string {
	if onDevice {
		return "device"
	}
	return "host"
}
