//go:build cgo && linux

package cliwindow_test

import (
	"fmt"
	"image/color"
	"os"
	"strings"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/cli"
	"github.com/lux/lux/internal/xvfb"
	"github.com/lux/lux/media"
	"github.com/lux/lux/preview/cliwindow"
)

var command = cli.Command{NewWindow: cliwindow.New, Entries: []cli.Entry{{
	Name: "add",
	Program: func() lux.Program {
		x, y, in := lux.NewVar("x"), lux.NewVar("y"), lux.NewInput[uint8]("in", 2)
		a, b := lux.NewParam[uint8]("a", 0).Within(0, 99), lux.NewParam[uint8]("b", 0).Within(0, 99)
		return lux.Program{Outputs: []lux.Output{lux.Define("out", lux.Vars{x, y}, in.At(x, y).Add(a, b)).SizedLike(in)}}
	},
	Metadata: func(*media.File) (cli.Settings, error) { return cli.Settings{"a": "1", "b": "2"}, nil },
}}}

// run gives the exit status and the messages.
func run(t *testing.T, c cli.Command, line string) string {
	var log strings.Builder
	status := c.Run(t.Context(), strings.Fields("tool "+line+" --target cpu"), &log, &log)
	return fmt.Sprint(status, " ", log.String())
}

func enterFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := media.Write("in.png", buffer.Must(buffer.From([]uint8{100}, 1, 1)).Untyped(), media.WriteOptions{}); err != nil {
		t.Fatal(err)
	}
}

func TestViewStartsAtTheFilesValuesAndTheCommands(t *testing.T) {
	enterFolder(t)
	display, ended := xvfb.Start(t), make(chan string, 1)
	go func() { ended <- run(t, command, "view add in.png --set b=50 -o out.npy") }()
	user := display.Window()
	xvfb.Until(t, func() string {
		if got := user.Screenshot().RGBAAt(500, 380); got != (color.RGBA{151, 151, 151, 255}) {
			return fmt.Sprint("the screen has ", got)
		}
		return ""
	})
	user.Type("sq")
	if got := <-ended; got != "0 " {
		t.Fatal(got)
	}
	if saved, err := media.Read("out.npy", media.Options{}); err != nil || buffer.Must(saved.Buffer.Bytes())[0] != 151 {
		t.Errorf("saved %v: %v", saved, err)
	}
}

func TestAShownStreamStillWritesEveryFrame(t *testing.T) {
	enterFolder(t)
	xvfb.Start(t)
	got := run(t, command, "stream add -i pattern --size 32x16 --format grey --frames 40 -o out.raw --show")
	if written, _ := os.ReadFile("out.raw"); !strings.HasPrefix(got, "0 ") || !strings.Contains(got, "40 frames") || len(written) != 40*32*16 {
		t.Errorf("%d bytes were written: %s", len(written), got)
	}
}

func TestRefusals(t *testing.T) {
	enterFolder(t)
	t.Setenv("DISPLAY", "")
	for line, want := range map[string]string{
		"view add in.png":                          "1 tool: cannot open a window: there is no display",
		"stream add -i pattern -o kept.raw --show": "1 tool: cannot open a window: there is no display",
		"view add in.png --stage nope":             `1 tool: there is no stage "nope"; choose from out, in`,
		"view add in.png --set a=100":              "1 tool: cannot set a",
		"view add in.png -o in.png":                "1 tool: cannot write in.png",
		"view add in.png in.png":                   "2 tool: add takes 1 input file(s)",
	} {
		if got := run(t, command, line); !strings.HasPrefix(got, want) || strings.Count(got, "\n") != 1 {
			t.Errorf("%s gave %q", line, got)
		}
	}
	if _, err := os.Stat("kept.raw"); err == nil {
		t.Error("a sink was opened though there was no display")
	}
	if got := run(t, cli.Command{Entries: command.Entries}, "view add in.png"); !strings.Contains(got, "-tags preview") {
		t.Errorf("with no window: %s", got)
	}
}
