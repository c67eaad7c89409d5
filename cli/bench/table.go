package bench

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/lux/lux/cli/device"
	"github.com/lux/lux/internal/printable"
)

// WriteTable prints a table for each device. A ratio is a peer's time over lux's.
func (r *Report) WriteTable(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for i, d := range r.Devices {
		if i > 0 {
			fmt.Fprintln(w)
		}
		fmt.Fprintf(w, "%s: %s\n", d.Kind, d.Name)
		if probes := r.probeFigures(d); probes != nil {
			fmt.Fprintln(w, strings.Join(probes, ", "))
		}
		t := r.tableFor(d)
		writeCells(w, slices.Concat(t.lines(), t.compileLines()))
		for _, note := range t.notes() {
			fmt.Fprintln(w, note)
		}
	}
	for _, remark := range r.remarks() {
		fmt.Fprintln(w, remark)
	}
	return w.Flush()
}

func writeCells(w *tabwriter.Writer, lines [][]string) {
	for _, cells := range lines {
		var line strings.Builder
		for _, cell := range cells {
			line.WriteString(printable.Text(cell) + "\t")
		}
		fmt.Fprintln(w, strings.TrimRight(line.String(), "\t"))
	}
}

// probeFigures says what each of a device's probes found.
func (r *Report) probeFigures(d device.Device) (figures []string) {
	for _, probe := range r.Probes {
		if probe.ranOn(d) {
			figures = append(figures, probe.Workload+" "+probe.finding().String())
		}
	}
	return figures
}

// A table is the results on one device.
type table struct {
	results []Result
	peers   []string
}

func (r *Report) tableFor(d device.Device) (t table) {
	for _, result := range r.Results {
		if !result.ranOn(d) {
			continue
		}
		t.results = append(t.results, result)
		for _, peer := range result.Peers {
			if !slices.Contains(t.peers, peer.Name) {
				t.peers = append(t.peers, peer.Name)
			}
		}
	}
	return t
}

func (t table) lines() [][]string {
	header := []string{"workload", "size", "schedule", "compile ms", "device ms", "ms", "spread"}
	means := []string{"geometric mean", "", "", "", "", figure(t.mean(func(r Result) float64 { return r.MS })), ""}
	if t.hasRoofline() {
		header = append(header, "GB/s", "roofline")
		means = append(means, "", percent(t.mean(func(r Result) float64 { return r.Roofline })))
	}
	for _, name := range t.peers {
		header = append(header, name+" ms", "ratio", "schedule")
		means = append(means, "", times(t.meanRatio(name)), "")
	}
	lines := [][]string{header}
	for _, r := range t.results {
		lines = append(lines, t.cells(r))
	}
	if len(t.results) > 1 {
		lines = append(lines, means)
	}
	return lines
}

func (t table) hasRoofline() bool {
	return slices.ContainsFunc(t.results, func(r Result) bool { return r.Roofline > 0 })
}

func (t table) cells(r Result) []string {
	spread := "-"
	if r.Correct {
		spread = fmt.Sprintf("%.0f%%", 100*r.Spread)
	}
	cells := []string{
		r.Workload, fmt.Sprintf("%dx%d", r.Size[0], r.Size[1]), string(r.Schedule),
		figure(r.CompileMS), figure(r.DeviceMS), r.cell("failed"), spread,
	}
	if t.hasRoofline() {
		cells = append(cells, figure(r.bandwidth()), percent(r.Roofline))
	}
	for _, name := range t.peers {
		cells = append(cells, r.peer(name).cell("unavailable"), times(r.ratio(name)), cmp.Or(r.peer(name).Schedule, "-"))
	}
	return cells
}

// notes says why peers have no time, and explains the marks.
func (t table) notes() (notes []string) {
	var marks []string
	for _, r := range t.results {
		for _, peer := range r.Peers {
			if !peer.Correct {
				notes = append(notes, fmt.Sprintf("%s, %s: %s", peer.Name, r.Workload, peer.Wrong+peer.Error))
			} else if peer.Recalled {
				marks = []string{"* " + recalledNote}
			}
		}
	}
	return append(marks, notes...)
}

// mean is geometric, over the rows that have the value. It is 0 if none has.
func (t table) mean(value func(Result) float64) float64 {
	var values []float64
	for _, r := range t.results {
		if v := value(r); v > 0 {
			values = append(values, v)
		}
	}
	return geometricMean(values)
}

func (t table) meanRatio(peer string) float64 {
	return t.mean(func(r Result) float64 { return r.ratio(peer) })
}

func geometricMean(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	var logs float64
	for _, v := range values {
		logs += math.Log(v)
	}
	return math.Exp(logs / float64(len(values)))
}

// peer is zero for a peer that the row does not list.
func (r Result) peer(name string) PeerResult {
	if i := slices.IndexFunc(r.Peers, func(p PeerResult) bool { return p.Name == name }); i >= 0 {
		return r.Peers[i]
	}
	return PeerResult{}
}

// ratio is 0 unless both sides have a time.
func (r Result) ratio(peer string) float64 {
	if r.MS == 0 {
		return 0
	}
	return r.peer(peer).MS / r.MS
}

func (o Outcome) cell(onError string) string {
	switch {
	case o.Wrong != "":
		return "wrong"
	case o.Error != "":
		return onError
	}
	return figure(o.MS)
}

// figure has three significant digits and no exponent, or is a dash for 0.
func figure(v float64) string {
	if v == 0 {
		return "-"
	}
	return strconv.FormatFloat(v, 'f', max(0, 2-int(math.Floor(math.Log10(v)))), 64)
}

func percent(share float64) string {
	if share == 0 {
		return "-"
	}
	return strconv.FormatFloat(100*share, 'f', max(0, 1-int(math.Floor(math.Log10(100*share)))), 64) + "%"
}

func times(ratio float64) string {
	if ratio == 0 {
		return "-"
	}
	return fmt.Sprintf("%.2fx", ratio)
}
