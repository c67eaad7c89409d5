package preview_test

import (
	"context"
	"log"

	"github.com/lux/lux"
	"github.com/lux/lux/preview"
)

// This opens a window on a photograph, with a slider for gamma.
func Example() {
	x, y, c := lux.NewVar("x"), lux.NewVar("y"), lux.NewVar("c")
	in := lux.NewInput[float32]("in", 3)
	gamma := lux.NewParam[float32]("gamma", 1).Within(0.25, 4)
	out := lux.Define("out", lux.Vars{x, y, c}, lux.Pow(in.At(x, y, c), gamma)).SizedLike(in)

	w, err := preview.New(preview.Options{Title: "Gamma", Program: lux.Program{Outputs: []lux.Output{out}}})
	if err == nil {
		err = w.Open("photo.jpg")
	}
	if err == nil {
		err = w.Run(context.Background())
	}
	if err != nil {
		log.Fatal(err)
	}
}
