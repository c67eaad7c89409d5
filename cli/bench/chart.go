package bench

import (
	_ "embed"
	"errors"
	"html/template"
	"io"
	"math"
	"slices"
)

//go:embed chart.svg
var chartText string

var chartTemplate = template.Must(template.New("chart").Parse(chartText))

// The layout of a picture, in pixels.
const (
	panelsAcross          = 2
	panelWidth, barsWidth = 440, 190
	labelsWidth           = 140
	headHeight, rowHeight = 44, 21
	footHeight            = 32
)

type picture struct {
	Width, Height int
	Panels        []panel
}

// A panel is a chart in its place in a picture.
type panel struct {
	chart
	X, Y int
}

// Left and Top are where a bar starts.
func (panel) Left() int { return labelsWidth }

func (panel) Top(bar int) int { return headHeight + bar*rowHeight }

// Pixels is the length of a bar.
func (panel) Pixels(percent float64) float64 { return math.Round(percent*barsWidth/10) / 10 }

// Beyond is past both a bar and the line at 1.
func (p panel) Beyond(percent float64) float64 { return p.Pixels(max(percent, p.Unit)) }

// WriteChart draws the page's charts of lux against its peers as one SVG picture. It has no background, and reads on light and dark.
func (c *Comparison) WriteChart(out io.Writer) error {
	var pic picture
	for row := range slices.Chunk(c.againstPeers(), panelsAcross) {
		top := pic.Height
		for i, ch := range row {
			p := panel{ch, i * panelWidth, top}
			pic.Panels = append(pic.Panels, p)
			pic.Width, pic.Height = max(pic.Width, p.X+panelWidth), max(pic.Height, top+p.Top(len(ch.Bars))+footHeight)
		}
	}
	if len(pic.Panels) == 0 {
		return errors.New("the chart sets lux against its peers, and none has a time; measure with --peers")
	}
	return chartTemplate.Execute(out, pic)
}

// againstPeers has a chart for each device on which a peer has a time.
func (c *Comparison) againstPeers() (all []chart) {
	for i, col := range c.columns {
		ch, t := chart{Title: col.Device.Kind + ": " + col.Device.Name}, col.tableFor(col.Device)
		var peers []string
		for _, r := range t.results {
			if peer := r.quickestPeer(); r.ratio(peer.Name) > 0 {
				ch.Bars = append(ch.Bars, bar{Label: r.Workload, Text: times(r.ratio(peer.Name)), Colour: i, Length: r.ratio(peer.Name)})
				peers = append(peers, peer.Name)
			}
		}
		if len(peers) == 0 {
			continue
		}
		if ch.Flag = "lux's speed over " + peers[0] + "'s"; len(differing("", peers)) > 0 {
			ch.Flag = "lux's speed over the quickest peer's"
			for j, peer := range peers {
				ch.Bars[j].Text += " " + peer
			}
		}
		if col.Device.Software() {
			ch.Flag += ", on a processor, not a GPU"
		}
		mean := t.mean(func(r Result) float64 { return r.ratio(r.quickestPeer().Name) })
		ch.Bars = append(ch.Bars, bar{Label: "geometric mean", Text: times(mean), Colour: i, IsMean: true, Length: mean})
		ch.Unit = 1
		all = append(all, ch.scaled())
	}
	return all
}

// quickestPeer is zero if none has a time.
func (r Result) quickestPeer() (quickest PeerResult) {
	for _, peer := range r.Peers {
		if peer.MS > 0 && (quickest.MS == 0 || peer.MS < quickest.MS) {
			quickest = peer
		}
	}
	return quickest
}
