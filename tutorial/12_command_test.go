package tutorial_test

import (
	"io"
	"os"
	"path/filepath"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/cli"
	"github.com/lux/lux/media"
)

// posterize is a pipeline as the command wants it: a function that builds a Program whose outputs have sizes.
func posterize() lux.Program {
	x, y := lux.NewVar("x"), lux.NewVar("y")
	in := lux.NewInput[uint8]("in", 2)
	step := lux.NewParam[uint8]("step", 64).Within(1, 128)
	out := lux.Define("out", lux.Vars{x, y}, in.At(x, y).Div(step).Mul(step)).SizedLike(in)
	return lux.Program{Outputs: []lux.Output{out}}
}

// Lesson 12: a command of your own. This is all of its main function:
//
//	cli.Main(cli.Entry{Name: "posterize", Program: posterize})
//
// It has every verb that lux has, for your pipeline:
//
//	mytool run posterize *.jpg -o done --set step=32
//	mytool run posterize photo.jpg -o out.png --profile
//	mytool stream posterize -i in.mp4 -o out.mp4
//	mytool check posterize
//	mytool explain posterize --html page.html
//
// For a window with a slider for step, build with cgo and give the command one, and then run "mytool view posterize photo.jpg":
//
//	cli.Command{Entries: entries, NewWindow: cliwindow.New}.Main()
func Example_command() {
	dir := buffer.Must(os.MkdirTemp("", "lesson"))
	defer os.RemoveAll(dir)
	before, after := filepath.Join(dir, "before.png"), filepath.Join(dir, "after.png")
	check(media.Write(before, ramp(8, 1).Untyped(), media.WriteOptions{}))

	// cli.Run is cli.Main with the arguments and the output in your hands.
	args := []string{"mytool", "run", "posterize", before, "-o", after, "--set", "step=3"}
	cli.Run(ctx, args, io.Discard, os.Stderr, cli.Entry{Name: "posterize", Program: posterize})

	show(buffer.Must(media.Pixels[uint8](buffer.Must(media.Read(after, media.Options{})), 2)))

	// Output: [0 0 0 3 3 3 6 6]
}
