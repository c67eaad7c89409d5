package page

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"os/exec"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/lux/lux"
)

// contents is what the page's script reads.
type contents struct {
	Targets []targetData
	Texts   [][]byte
	texts   *shelf
}

// A text is a listing on the shelf.
type text struct {
	Title, Language string
	Place, Lines    int
}

type targetData struct {
	Kind, Device, Predicted, Measured string
	Stages                            []stageData
	// Graphs has all the stages, and then only those that are not inlined.
	Graphs          [2]drawing
	Schedule, Loops text
	Passes, Kernels []item
}

type stageData struct {
	Name, Type, Pos, Reason, Predicted string
	Place                              lux.Place
	Rank                               int
	Output                             bool
	Reads, Within                      []int
	Formulas                           text
}

// An item is a pass or a kernel, which can be seen in several forms. A pass that changed nothing has none.
type item struct {
	Name, Note string
	Forms      []text
}

func (c *contents) text(title, language, listing string) text {
	listing = strings.TrimRight(listing, "\n")
	return text{title, language, c.texts.put(listing), strings.Count(listing, "\n") + 1}
}

func (c *contents) add(ctx context.Context, t Target) {
	d := targetData{
		Kind: t.Kind, Device: t.Device, Graphs: [2]drawing{draw(t.Stages, true), draw(t.Stages, false)},
		Schedule: c.text("Go", "go", t.Source), Loops: c.text("Loops", "ir", t.Loops),
	}
	if t.Predicted > 0 {
		d.Predicted = t.Predicted.String()
	}
	if t.File != "" {
		d.Measured = t.Measured.String()
	}
	for _, s := range t.Stages {
		d.Stages = append(d.Stages, c.stage(s))
	}
	before := ""
	for _, p := range t.Passes {
		if p.Name == t.Passes[0].Name {
			before = ""
		}
		d.Passes, before = append(d.Passes, c.pass(p, before)), p.IR
	}
	for _, k := range t.Kernels {
		d.Kernels = append(d.Kernels, c.kernel(ctx, k))
	}
	c.Targets = append(c.Targets, d)
}

func (c *contents) stage(s lux.Stage) stageData {
	d := stageData{
		Name: s.Name, Type: s.Type.String(), Reason: s.Reason, Place: s.Place, Rank: s.Rank, Output: s.Output,
		Reads: s.Reads, Within: s.Within, Formulas: c.text("Definition", "ir", strings.Join(s.Formulas(), "\n")),
	}
	if s.Pos.Line > 0 {
		d.Pos = s.Pos.String()
	}
	if s.Predicted > 0 {
		d.Predicted = s.Predicted.String()
	}
	return d
}

func (c *contents) pass(p lux.Pass, before string) item {
	if p.IR == before {
		return item{Name: p.Name}
	}
	whole := c.text("IR", "ir", p.IR)
	if before == "" {
		return item{p.Name, fmt.Sprint(whole.Lines, " lines"), []text{whole}}
	}
	_, changes, _ := strings.Cut(string(diff.Diff("before", []byte(before), "after", []byte(p.IR))), "+++ after\n")
	note := fmt.Sprintf("+%d −%d", strings.Count(changes, "\n+"), strings.Count(changes, "\n-"))
	return item{p.Name, note, []text{whole, c.text("Changes", "diff", changes)}}
}

func (c *contents) kernel(ctx context.Context, k lux.Kernel) item {
	lowered := c.text("IR", "ir", k.IR)
	if k.SPIRV == nil {
		return item{k.Name, "host", []text{c.text("Assembly", "assembly", k.Assembly), lowered}}
	}
	return item{k.Name, fmt.Sprint(k.Threads, " threads"), []text{c.text("SPIR-V", "spirv", disassemble(ctx, k.SPIRV)), lowered}}
}

// disassemble gives a module's text, or a comment that says why there is none.
func disassemble(ctx context.Context, words []uint32) string {
	module, _ := binary.Append(nil, binary.LittleEndian, words) // they have a fixed size
	cmd := exec.CommandContext(ctx, "spirv-dis", "--no-color")
	cmd.Stdin = bytes.NewReader(module)
	listing, err := cmd.Output()
	if err != nil {
		return fmt.Sprintf("; %d words of SPIR-V. To read them, install SPIRV-Tools, which is in the Vulkan SDK, and write this page again.\n; %v", len(words), err)
	}
	return string(listing)
}
