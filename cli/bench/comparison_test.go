package bench

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/cli/device"
	"github.com/lux/lux/internal/chromium"
)

const hostile = `<img src=x onerror=alert(1)>`

func twoMachines() *Comparison {
	row := func(name string, width int, ms float64, peers ...PeerResult) Result {
		return Result{
			Workload: name, Size: [2]int{width, 3}, Target: "cpu", Device: "chip", Schedule: Auto, Peers: peers,
			Outcome: Outcome{Timing: Timing{MS: ms}, Correct: true},
		}
	}
	report := func(build string, results ...Result) *Report {
		return &Report{
			Date: time.Date(2027, 1, 2, 0, 0, 0, 0, time.UTC), Machine: Machine{"linux", "amd64", "a processor", 2, "go", build},
			Devices: []device.Device{{Kind: "cpu", Name: "chip"}}, Probes: []Result{row(latencyProbe, 1, 0.002)}, Results: results,
		}
	}
	peer := PeerResult{Name: "other", Outcome: Outcome{Timing: Timing{MS: 16}, RoundsMS: []float64{15, 17}, Correct: true}}
	wrong := row("d", 4, 0)
	wrong.Outcome = Outcome{Wrong: hostile}
	return SideBySide(
		Named{"old.json", report("v1", row("a", 4, 8, peer), row("b", 4, 8), row("c", 4, 1), row("d", 4, 1))},
		Named{"new.json", report("v2", row("a", 4, 4), row("b", 4, 1), row("c", 5, 1), wrong, row(hostile, 4, 1))})
}

func TestComparisonTable(t *testing.T) {
	want := `A  old.json  cpu: chip (a processor, 2 threads, linux/amd64; lux v1; 2027-01-02)
B  new.json  cpu: chip (a processor, 2 threads, linux/amd64; lux v2; 2027-01-02)

ms                            A        B
a                             8.00     4.00 (2.00x)
b                             8.00     1.00 (8.00x)
c                             1.00     1.00  not alike: sizes 4x3, 5x3
d                             1.00     wrong
<img src=x onerror=alert(1)>  -        1.00
geometric mean of 2           1.00x    4.00x
latency                       2.00 µs  2.00 µs
not alike: versions of lux v1, v2
`
	var got strings.Builder
	if err := twoMachines().WriteTable(&got); err != nil || got.String() != want {
		t.Error(err, cmp.Diff(want, got.String()))
	}
}

func TestBenchstatHasEachRound(t *testing.T) {
	want := `Benchmark_a/size=4x3/target=cpu/by=lux 1 8000000 ns/op
Benchmark_a/size=4x3/target=cpu/by=other 1 15000000 ns/op
Benchmark_a/size=4x3/target=cpu/by=other 1 17000000 ns/op
`
	var got strings.Builder
	if err := twoMachines().WriteBenchstat(&got); err != nil || !strings.Contains(got.String(), want) || strings.Count(got.String(), "Benchmark_d/") != 1 {
		t.Error(err, got.String())
	}
}

func TestThePageDrawsBarsToScaleAndKeepsTextAsText(t *testing.T) {
	var page bytes.Buffer
	if err := twoMachines().WritePage(&page); err != nil {
		t.Fatal(err)
	}
	type seen struct {
		Images   int
		Titles   []string
		Quarters []int
	}
	got := chromium.Drive[seen](t, page.Bytes(), `
		const widths = [...doc.querySelectorAll('figure')[3].querySelectorAll('.bar')].map(b => b.getBoundingClientRect().width)
		return {
			Images: doc.images.length, Titles: [...doc.querySelectorAll('h3')].map(h => h.textContent.trim()),
			Quarters: widths.map(w => Math.round(4 * w / Math.max(...widths))),
		}`)
	want := seen{0, []string{
		"Each device, over A, on 2 workloads", "lux, over each peer on its device", "cpu: chip lux's speed over other's",
		"a", "b", "c not alike: sizes 4x3, 5x3", "d", hostile, "latency",
	}, []int{2, 4, 1}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestTheChartIsAnSVGOfRatios(t *testing.T) {
	c := twoMachines()
	c.columns[0].Results[0].Workload = hostile
	var text bytes.Buffer
	var picture struct {
		Bars []struct {
			Texts []string `xml:"text"`
			Rect  struct {
				Width float64 `xml:"width,attr"`
			} `xml:"rect"`
		} `xml:"g>g"`
	}
	if err := errors.Join(c.WriteChart(&text), xml.Unmarshal(text.Bytes(), &picture)); err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(picture.Bars); got != "[{["+hostile+" 2.00x] {190}} {[geometric mean 2.00x] {190}} {[1x] {0}}]" {
		t.Error(got)
	}
	if err := SideBySide(c.columns[1].Named).WriteChart(io.Discard); err == nil || !strings.Contains(err.Error(), "--peers") {
		t.Errorf("with no peers: %v", err)
	}
}

func TestTheRooflineIsTheHigherBound(t *testing.T) {
	// The device moves 10 GB/s, and computes 100 GFLOP/s.
	report := Report{Probes: []Result{
		{Workload: bandwidthProbe, Bytes: 1e7, ColdMS: 1},
		{Workload: arithmeticProbe, Flops: 1e8, DeviceMS: 1},
		{Workload: bandwidthProbe, On: "another", Bytes: 1, ColdMS: 1},
	}}
	timed := Outcome{Timing: Timing{MS: 8}, Correct: true}
	for _, c := range []struct {
		Result
		want float64
	}{
		{Result{Outcome: timed, Bytes: 2e7, ColdMS: 16}, 0.125},
		{Result{Outcome: timed, Bytes: 2e7, Flops: 4e8}, 0.5},
		{Result{Outcome: timed, Bytes: 2e7, DeviceMS: 4}, 0.5},
		{Result{Outcome: timed, Bytes: 100}, 0},
		{Result{Bytes: 2e7}, 0},
	} {
		if got := report.roofline(c.Result); got != c.want {
			t.Errorf("%v for %+v", got, c)
		}
	}
}

func TestEveryProbeIsRightAndHasAFinding(t *testing.T) {
	// A profile's limit on memory keeps the ring short.
	for target, count := range map[string]int{"cpu": 3, "vulkan@nvidia@768MiB": 5} {
		d := buffer.Must(device.Open(target))
		if n := len(Probes(d)); n != count {
			t.Errorf("%s has %d probes", target, n)
		}
		for _, probe := range Probes(d) {
			if r := probe.Run(t.Context(), d, Options{Budget: time.Millisecond, Log: io.Discard}); !r.Correct || r.finding().value <= 0 {
				t.Errorf("%+v", r)
			}
		}
	}
}
