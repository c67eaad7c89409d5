package bench

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
)

//go:embed page.html
var pageText string

var pageTemplate = template.Must(template.New("page").Parse(pageText))

type page struct {
	Columns  []column
	Cautions []string
	Sections []section
}

type section struct {
	Title, Note string
	Charts      []chart
}

type chart struct {
	Title, Flag string
	Bars        []bar
	// Unit, in a chart of ratios, is the length of 1.
	Unit float64
}

type bar struct {
	Label, Text, Detail string
	// Colour is that of a column. A peer's bar has it too, faded.
	Colour         int
	IsPeer, IsMean bool
	// Length is in the chart's unit, until scaled makes it a percentage of the longest.
	Length float64
}

// Fill is the bar's colour, from a palette that the colour-blind can tell apart.
func (b bar) Fill() string {
	palette := []string{"#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"}
	return palette[b.Colour%len(palette)]
}

// WritePage writes one HTML page of charts, which needs no other file and runs no script.
func (c *Comparison) WritePage(out io.Writer) error {
	sections := []section{
		{"Summary", "Geometric means of speed. Longer is better.", c.summary()},
		{"Against the peers", "The quickest peer's time over lux's. Longer is better.", c.againstPeers()},
		{"Workloads", "The time of a run, with inputs resident and the result checked. Shorter is better.", charts(c.workloads, c.timeBars)},
		{"Compiling", "The time from a pipeline's definition to its first result, with every cache cold. Shorter is better.", charts(c.workloads, c.compileBars)},
		{"Devices", "Longer is better, except for latency.", charts(c.probes, c.probeBars)},
	}
	sections = slices.DeleteFunc(sections, func(s section) bool { return len(s.Charts) == 0 })
	return pageTemplate.Execute(out, page{c.columns, c.cautions(), sections})
}

func charts(lines []line, bars func(column int, r Result) []bar) (all []chart) {
	for _, l := range lines {
		ch := chart{Title: l.name, Flag: l.flag()}
		for i, r := range l.results {
			if r != nil {
				ch.Bars = append(ch.Bars, bars(i, *r)...)
			}
		}
		if len(ch.Bars) > 0 {
			all = append(all, ch.scaled())
		}
	}
	return all
}

func (ch chart) scaled() chart {
	longest := ch.Unit
	for _, b := range ch.Bars {
		longest = max(longest, b.Length)
	}
	if longest == 0 {
		return ch
	}
	for i := range ch.Bars {
		ch.Bars[i].Length *= 100 / longest
	}
	ch.Unit *= 100 / longest
	return ch
}

func (c *Comparison) timeBars(column int, r Result) []bar {
	own := r.bar(c.columns[column].Label+" lux", "failed", column)
	if r.Correct {
		details := []string{fmt.Sprintf("%dx%d, %s schedule, spread %.0f%%", r.Size[0], r.Size[1], r.Schedule, 100*r.Spread)}
		if r.DeviceMS > 0 {
			details = append(details, figure(r.DeviceMS)+" ms on the device")
		}
		if r.Roofline > 0 {
			details = append(details, percent(r.Roofline)+" of the roofline")
		}
		own.Detail = strings.Join(details, ", ")
	}
	bars := []bar{own}
	for _, peer := range r.Peers {
		other := peer.bar(c.columns[column].Label+" "+peer.Name, "unavailable", column)
		if other.IsPeer = true; r.ratio(peer.Name) > 0 {
			other.Detail = times(r.ratio(peer.Name)) + " lux's time"
		}
		bars = append(bars, other)
	}
	return bars
}

func (o Outcome) bar(label, onError string, column int) bar {
	b := bar{Label: label, Text: o.cell(onError), Detail: o.Wrong + o.Error, Colour: column, Length: o.MS}
	if o.Correct {
		b.Text += " ms"
	}
	return b
}

func (c *Comparison) compileBars(column int, r Result) (bars []bar) {
	for i, side := range r.sides() {
		if side.CompileMS == 0 {
			continue
		}
		b := bar{Label: c.columns[column].Label + " " + side.Name, Text: figure(side.CompileMS) + " ms", Colour: column, IsPeer: i > 0, Length: side.CompileMS}
		if ratio := r.compileRatio(side.Name); ratio > 0 {
			b.Detail = times(ratio) + " lux's time"
		}
		if side.Recalled {
			b.Detail += ", " + recalledNote
		}
		bars = append(bars, b)
	}
	return bars
}

func (c *Comparison) probeBars(column int, r Result) []bar {
	found := r.finding()
	return []bar{{Label: c.columns[column].Label, Text: found.String(), Detail: r.Wrong + r.Error, Colour: column, Length: found.value}}
}

// summary sets the columns against the first, and lux against its peers.
func (c *Comparison) summary() (all []chart) {
	var devices chart
	for i, col := range c.columns {
		if mean, count := c.meanSpeed(i); count > 0 && len(c.columns) > 1 {
			devices.Title = fmt.Sprintf("Each device, over A, on %d workloads", count)
			devices.Bars = append(devices.Bars, bar{Label: col.Label, Text: times(mean), Colour: i, Length: mean})
		}
	}
	all = []chart{
		devices.scaled(),
		c.overPeers("lux, over each peer on its device", table.meanRatio),
		c.overPeers("lux, over each peer, to a first result", table.meanCompileRatio),
	}
	return slices.DeleteFunc(all, func(ch chart) bool { return len(ch.Bars) == 0 })
}

func (c *Comparison) overPeers(title string, meanOf func(t table, peer string) float64) chart {
	ch := chart{Title: title}
	for i, col := range c.columns {
		t := col.tableFor(col.Device)
		for _, name := range t.peers {
			if mean := meanOf(t, name); mean > 0 {
				ch.Bars = append(ch.Bars, bar{Label: col.Label + " " + name, Text: times(mean), Colour: i, Length: mean})
			}
		}
	}
	return ch.scaled()
}
