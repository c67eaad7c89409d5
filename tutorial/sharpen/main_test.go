package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/media"
)

func TestTheREADMEShowsThisProgram(t *testing.T) {
	_, program, _ := strings.Cut(string(buffer.Must(os.ReadFile("main.go"))), "\n")
	if !strings.Contains(string(buffer.Must(os.ReadFile("../../README.md"))), program) {
		t.Error("the README's program differs from main.go")
	}
}

func TestAnEdgeIsSharpened(t *testing.T) {
	before, after := filepath.Join(t.TempDir(), "before.png"), filepath.Join(t.TempDir(), "after.png")
	if err := media.Write(before, buffer.Must(buffer.Wrap([]uint8{100, 150}, 2, 1)).Untyped(), media.WriteOptions{}); err != nil {
		t.Fatal(err)
	}
	defer func(args []string) { os.Args = args }(os.Args)
	os.Args = []string{"sharpen", before, after}
	main()
	// The Gaussian's middle weight is 0.2, so 0.4 of the step reaches each pixel.
	got := buffer.Must(buffer.Must(media.Pixels[uint8](buffer.Must(media.Read(after, media.Options{})), 2)).Values())
	if want := []uint8{80, 170}; !slices.Equal(got, want) {
		t.Errorf("got %d, want %d", got, want)
	}
}
