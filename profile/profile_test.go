package profile_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/profile"
	"github.com/lux/lux/schedule"
)

func TestOnlyRunsWithAProfileAreRecordedByStage(t *testing.T) {
	luxtest.Each(t, []string{"cpu", "vulkan", "minimum"}, func(t *testing.T, opts lux.Options) {
		x, in := lux.NewVar("x"), lux.NewInput[int32]("in", 1)
		first := lux.Define("step", lux.Vars{x}, in.At(x).AddK(1))
		second := lux.Define("step", lux.Vars{x}, first.At(x).MulK(2))
		opts.Schedule = schedule.New()
		opts.Schedule.Func(first).ComputeRoot()
		p := luxtest.Compile(t, lux.Program{Outputs: []lux.Output{second}}, opts)
		var times profile.Profile
		for i, record := range []*profile.Profile{nil, &times, nil, &times} {
			got := make([]int32, 2)
			src, dst := buffer.Must(buffer.Wrap([]int32{0, int32(i)}, 2)), buffer.Must(buffer.Wrap(got, 2))
			if err := p.Run(profile.With(t.Context(), record), in.Bind(src), second.Into(dst)); err != nil || got[1] != 2*int32(i+1) {
				t.Fatal(got, err)
			}
		}
		stages, others := times.Totals()
		slices.SortFunc(stages, func(a, b profile.Total) int { return strings.Compare(a.Name, b.Name) })
		onDevice, kinds := p.Device() != nil, []profile.Kind{profile.Compile, profile.SetUp}
		if onDevice {
			kinds = append(kinds, profile.Upload, profile.Download)
		}
		if len(stages) != 2 || !slices.EqualFunc(others, kinds, func(t profile.Total, k profile.Kind) bool { return t.Kind == k }) {
			t.Fatalf("%+v and %+v", stages, others)
		}
		for i, name := range []string{"step", "step#2"} {
			if s := stages[i]; s.Name != name || s.Count != 2 || s.OnDevice != onDevice || s.Duration < 0 || s.Duration > time.Hour {
				t.Errorf("%+v", s)
			}
		}
	})
}

func known() *profile.Profile {
	p, zero := new(profile.Profile), time.Unix(0, 0)
	add := func(kind profile.Kind, name string, start, took int, onDevice bool) {
		p.Add(profile.Span{Kind: kind, Name: name, Start: zero.Add(time.Duration(start) * time.Millisecond), Duration: time.Duration(took) * time.Millisecond, OnDevice: onDevice})
	}
	add(profile.Stage, "a\nb", 10, 1, true)
	add(profile.Stage, "rows", 11, 2, true)
	add(profile.Stage, "rows", 13, 1, true)
	add(profile.Compile, "", 0, 9, false)
	add("decode", "x.png", 5, 5, false)
	p.Note("rows", "with wide")
	return p
}

func TestTable(t *testing.T) {
	const want = `stage               ms   share  calls  on
rows             3.000   75.0%      2  device  with wide
"a\nb"           1.000   25.0%      1  device
all stages       4.000

compile          9.000
decode           5.000
`
	var got strings.Builder
	if err := known().WriteTable(&got); err != nil || got.String() != want {
		t.Error(err, cmp.Diff(want, got.String()))
	}
}

func TestATraceHasNoOverlapOnATrack(t *testing.T) {
	var text strings.Builder
	type event struct {
		Name, Ph string
		Tid      int
		Ts       float64
	}
	var trace struct{ TraceEvents []event }
	if err := known().WriteTrace(&text); err != nil || json.Unmarshal([]byte(text.String()), &trace) != nil {
		t.Fatal(err, text.String())
	}
	want := []event{{"compile", "X", 1, 0}, {"decode x.png", "X", 2, 5000}, {"a\nb", "X", 3, 10000}, {"rows", "X", 3, 11000}, {"rows", "X", 3, 13000}}
	if diff := cmp.Diff(want, slices.DeleteFunc(trace.TraceEvents, func(e event) bool { return e.Ph == "M" })); diff != "" {
		t.Error(diff)
	}
}
