// Command sharpen is the README's program: sharpen INPUT OUTPUT.
package main

import (
	"context"
	"log"
	"os"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/filter"
	"github.com/lux/lux/media"
)

func main() {
	x, y, c := lux.NewVar("x"), lux.NewVar("y"), lux.NewVar("c")
	in := lux.NewInput[float32]("in", 3)
	detail := in.At(x, y, c).Sub(filter.Gaussian(in, 2).At(x, y, c))
	sharp := lux.Define("sharp", lux.Vars{x, y, c}, in.At(x, y, c).Add(detail)).SizedLike(in)

	file := buffer.Must(media.Read(os.Args[1], media.Options{}))
	photo := buffer.Must(media.Pixels[float32](file, 3))
	result := buffer.Must(lux.Realize(context.Background(), lux.Options{}, sharp, in.Bind(photo))) // on a GPU, if there is one
	if err := media.Write(os.Args[2], result.Untyped(), media.WriteOptions{Source: file}); err != nil {
		log.Fatal(err)
	}
}
