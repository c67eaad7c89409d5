package tutorial_test

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/filter"
	"github.com/lux/lux/media"
)

// Lesson 5: picture files, and ready-made filters.
func Example_files() {
	dir := buffer.Must(os.MkdirTemp("", "lesson"))
	defer os.RemoveAll(dir)
	before, after := filepath.Join(dir, "before.png"), filepath.Join(dir, "after.png")
	edge := buffer.Must(buffer.Wrap([]uint8{50, 50, 50, 200, 200, 200}, 6, 1))
	check(media.Write(before, edge.Untyped(), media.WriteOptions{}))

	// Read turns a photograph upright and into sRGB. Pixels gives it as a pipeline takes it: here as RGB, from 0 to 1.
	file := buffer.Must(media.Read(before, media.Options{}))
	photo := buffer.Must(media.Pixels[float32](file, 3))

	// A filter is a Func like your own, and is fused with them: the blurred picture is never whole in memory.
	x, y, c := lux.NewVar("x"), lux.NewVar("y"), lux.NewVar("c")
	in := lux.NewInput[float32]("in", 3)
	detail := in.At(x, y, c).Sub(filter.Gaussian(in, 1).At(x, y, c))
	sharp := lux.Define("sharp", lux.Vars{x, y, c}, in.At(x, y, c).Add(detail)).SizedLike(in)
	result := buffer.Must(lux.Realize(ctx, lux.Options{}, sharp, in.Bind(photo)))

	// With a Source, the new file keeps the old one's transparency and its 16 bits.
	check(media.Write(after, result.Untyped(), media.WriteOptions{Source: file}))

	saved := buffer.Must(media.Read(after, media.Options{}))
	fmt.Println(saved.Buffer)
	show(buffer.Must(media.Pixels[uint8](saved, 2)))

	// Output:
	// uint8[0..5, 0..0, 0..2]
	// [49 41 5 245 209 201]
}
