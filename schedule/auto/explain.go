package auto

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
)

// A weighing is the predicted time, of a Func and its readers, for both ways of computing it.
type weighing struct{ storing, inlining float64 }

// Predicted is the time that the model expects the stages that it scheduled to take.
func (r *Result) Predicted() time.Duration {
	total := 0.0
	for _, p := range r.model.plans {
		if p.stage.Writes[0].Func.Copies == nil {
			total += p.cost
		}
	}
	return duration(total)
}

// duration keeps three digits, which is more than the model knows.
func duration(nanoseconds float64) time.Duration {
	nanoseconds = min(nanoseconds, math.MaxInt64/2)
	return time.Duration(nanoseconds).Round(time.Duration(math.Pow(10, max(math.Floor(math.Log10(nanoseconds+1))-2, 0))))
}

// Source gives what was added to the user's schedule s as Go statements, with the reason and the predicted
// time for each stage. They take the algorithm's schedule.Names as n.
func (r *Result) Source() string {
	m, sc := r.model, schedule.NewScript(schedule.NamesIn(r.written))
	for _, rewrites := range m.rewrites {
		sc.AddAll(rewrites)
	}
	for _, u := range m.g.Units {
		for i, s := range u.Stages {
			if note := m.note(u, i); note != "" {
				sc.Comment(m.pinned[s].Stage + ": " + note + ".")
			}
			sc.Add(m.s, r.given, s.Source)
		}
	}
	for _, c := range m.packed {
		sc.Comment(c.IRStage().Name + ": its terms are far apart, so each block's are copied together once.")
		sc.AddWrapper(c)
		sc.Add(m.s, nil, c.IRStage())
	}
	return sc.String()
}

// Reason says why a unit of Graph has its place, if the model chose that, and how long its own loops should take.
func (r *Result) Reason(u *ir.Unit) (why string, predicted time.Duration) {
	m := r.model
	if u = m.g.Unit(u.Funcs[0]); u == nil || u.Funcs[0].Copies != nil {
		return "", 0
	}
	total := 0.0
	for _, s := range u.Stages {
		if p := m.planOf[s]; p != nil && p.tally != nil {
			total += p.cost
		}
	}
	return m.reason(u), duration(total)
}

// note says why the i'th stage of u is as it is.
func (m *model) note(u *ir.Unit, i int) string {
	var parts []string
	if u.Funcs[0].Copies != nil {
		return ""
	}
	if i == 0 {
		parts = append(parts, m.reason(u))
	}
	if p := m.planOf[u.Stages[i]]; p != nil && p.tally != nil {
		parts = append(parts, fmt.Sprintf("about %v, at %d points a step", duration(p.cost), p.tile.points()))
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "; ")
}

func (m *model) reason(u *ir.Unit) string {
	where := map[Place]string{Inline: "inlined", Root: "stored", Fused: "computed inside its readers' loops"}[m.placeOf(u)]
	if p := m.planOf[u.Stages[len(u.Stages)-1]]; p != nil && p.host != nil {
		where = "computed for each patch of its reader"
	}
	w, weighed := m.weighed[u]
	switch {
	case m.g.HasOutput(u):
		return "an output"
	case m.s.Nested(u) && m.inlined[u]:
		return "summed in registers, a tile at a time"
	case m.s.Nested(u) && m.placeOf(u) == Root && m.movable[u]:
		return "stored a band at a time, as the whole is large"
	case m.reasons[u] != "":
		return where + ", " + m.reasons[u]
	case !m.movable[u]:
		return ""
	case !weighed && !m.inlinable[u]:
		return where
	case !weighed:
		return where + ", as the loops that read it are the user's"
	case math.IsInf(w.storing, 1):
		return where + ", as its readers may touch little of a large region"
	case math.IsInf(w.inlining, 1):
		return where + ", as recomputing it would take far longer"
	}
	return fmt.Sprintf("%s, as it and its readers take about %v if it is stored and %v if it is inlined", where, duration(w.storing), duration(w.inlining))
}
