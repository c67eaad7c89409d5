package bench

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/lux/lux/cli/device"
	"github.com/lux/lux/internal/printable"
)

// Named is a report, and where it came from.
type Named struct {
	Name string
	*Report
}

// A Comparison has a column for each device of some reports, and a line for each probe and workload.
type Comparison struct {
	columns           []column
	probes, workloads []line
}

type column struct {
	// Label is its letter.
	Label string
	Named
	Device device.Device
}

// A line has each column's result, or nil.
type line struct {
	name    string
	results []*Result
}

// SideBySide sets reports beside each other.
func SideBySide(reports ...Named) *Comparison {
	c := new(Comparison)
	for _, report := range reports {
		for _, d := range report.Devices {
			c.columns = append(c.columns, column{label(len(c.columns)), report, d})
		}
	}
	c.probes = c.lines(func(r *Report) []Result { return r.Probes })
	c.workloads = c.lines(func(r *Report) []Result { return r.Results })
	return c
}

// label counts as a spreadsheet's columns do.
func label(i int) string {
	if i < 0 {
		return ""
	}
	return label(i/26-1) + string(rune('A'+i%26))
}

func (c *Comparison) lines(of func(*Report) []Result) (lines []line) {
	place := map[string]int{}
	for i, col := range c.columns {
		for _, result := range of(col.Report) {
			if !result.ranOn(col.Device) {
				continue
			}
			if _, seen := place[result.Workload]; !seen {
				place[result.Workload], lines = len(lines), append(lines, line{result.Workload, make([]*Result, len(c.columns))})
			}
			lines[place[result.Workload]].results[i] = &result
		}
	}
	return lines
}

// Description names the device, its driver or processor, and the lux that measured it.
func (c column) Description() string {
	host := fmt.Sprintf("%s, %d threads, %s/%s", c.Machine.Processor, c.Machine.Threads, c.Machine.OS, c.Machine.Arch)
	if info := c.Device.Vulkan; info != nil {
		host = fmt.Sprintf("%s %s, Vulkan %s; %s", info.Driver, info.DriverVersion, info.APIVersion, host)
	}
	return fmt.Sprintf("%s: %s (%s; lux %s; %s)", c.Device.Kind, c.Device.Name, host, c.Machine.Build, c.Date.Format("2006-01-02"))
}

// unlike says in what the line's results did different work, or is empty.
func (l line) unlike() string {
	var sizes, schedules []string
	for _, r := range l.results {
		if r != nil {
			sizes, schedules = append(sizes, fmt.Sprintf("%dx%d", r.Size[0], r.Size[1])), append(schedules, string(r.Schedule))
		}
	}
	return strings.Join(slices.Concat(differing("sizes", sizes), differing("schedules", schedules)), "; ")
}

func differing(what string, values []string) []string {
	if len(slices.Compact(slices.Clone(values))) < 2 {
		return nil
	}
	return []string{what + " " + strings.Join(values, ", ")}
}

// speed is column i's over the first's, or 0 if the two cannot be compared.
func (l line) speed(i int) float64 {
	first, other := l.results[0], l.results[i]
	if first == nil || other == nil || other.MS == 0 || (line{results: []*Result{first, other}}).unlike() != "" {
		return 0
	}
	return first.MS / other.MS
}

// meanSpeed is over the workloads for which every column has a speed, so that the means can be compared too.
func (c *Comparison) meanSpeed(column int) (mean float64, count int) {
	var speeds []float64
	for _, l := range c.workloads {
		whole := true
		for i := range c.columns {
			whole = whole && l.speed(i) > 0
		}
		if whole {
			speeds = append(speeds, l.speed(column))
		}
	}
	return geometricMean(speeds), len(speeds)
}

// cautions says what makes whole columns unlike.
func (c *Comparison) cautions() (cautions []string) {
	var builds []string
	for i, col := range c.columns {
		builds = append(builds, col.Machine.Build)
		if col.Device.StandsIn() {
			cautions = append(cautions, col.Label+" was held to another device's limits, and does not have that device's speed")
		}
		if col.Device.Software() {
			cautions = append(cautions, col.Label+" is Vulkan on a processor, not a GPU")
		}
		if i == 0 || col.Report != c.columns[i-1].Report {
			for _, remark := range col.remarks() {
				cautions = append(cautions, cmp.Or(col.Name, "this run")+": "+remark)
			}
		}
	}
	return append(cautions, differing("not alike: versions of lux", builds)...)
}

// WriteTable prints the columns' times, and their speeds over the first's.
func (c *Comparison) WriteTable(out io.Writer) error {
	header, means := []string{"ms"}, []string{""}
	for i, col := range c.columns {
		fmt.Fprintf(out, "%s  %s  %s\n", col.Label, printable.Text(col.Name), printable.Text(col.Description()))
		mean, count := c.meanSpeed(i)
		header, means = append(header, col.Label), append(means, times(mean))
		means[0] = fmt.Sprintf("geometric mean of %d", count)
	}
	lines := [][]string{nil, header}
	for _, l := range c.workloads {
		lines = append(lines, append(l.cells(l.time), l.flag()))
	}
	lines = append(lines, means)
	for _, l := range c.probes {
		lines = append(lines, l.cells(func(i int) string { return l.results[i].finding().String() }))
	}
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	writeCells(w, lines)
	for _, caution := range c.cautions() {
		fmt.Fprintln(w, printable.Text(caution))
	}
	return w.Flush()
}

func (l line) cells(text func(i int) string) []string {
	cells := []string{l.name}
	for i, r := range l.results {
		if r == nil {
			cells = append(cells, "-")
		} else {
			cells = append(cells, text(i))
		}
	}
	return cells
}

func (l line) time(i int) string {
	if i == 0 || l.speed(i) == 0 {
		return l.results[i].cell("failed")
	}
	return fmt.Sprintf("%s (%s)", figure(l.results[i].MS), times(l.speed(i)))
}

func (l line) flag() string {
	if unlike := l.unlike(); unlike != "" {
		return "not alike: " + unlike
	}
	return ""
}

// WriteBenchstat prints each round in the format of Go's benchmarks.
func (c *Comparison) WriteBenchstat(out io.Writer) error {
	var text strings.Builder
	word := func(s string) string {
		return printable.Text(strings.Join(strings.Fields(strings.ReplaceAll(s, "/", " ")), "_"))
	}
	for i, col := range c.columns {
		fmt.Fprintf(&text, "goos: %s\ngoarch: %s\ndevice: %s\n", word(col.Machine.OS), word(col.Machine.Arch), word(col.Device.Name))
		for _, l := range slices.Concat(c.probes, c.workloads) {
			r := l.results[i]
			if r == nil {
				continue
			}
			for _, side := range r.sides() {
				for _, ms := range side.rounds() {
					fmt.Fprintf(&text, "Benchmark_%s/size=%dx%d/target=%s/by=%s %d %.0f ns/op\n",
						word(l.name), r.Size[0], r.Size[1], word(r.Target), word(side.Name), cmp.Or(r.Runs, 1), ms*1e6)
				}
			}
		}
	}
	_, err := io.WriteString(out, text.String())
	return err
}

// sides is lux, and then its peers.
func (r Result) sides() []PeerResult {
	return append([]PeerResult{{Name: "lux", Outcome: r.Outcome}}, r.Peers...)
}

// rounds is their median alone, for a file that does not list them.
func (o Outcome) rounds() []float64 {
	if o.RoundsMS == nil && o.Correct {
		return []float64{o.MS}
	}
	return o.RoundsMS
}
