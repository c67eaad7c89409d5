package tutorial_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lux/lux/aot"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/media/frame"
)

// Lesson 13: shipping a pipeline without the compiler. With the command of lesson 12, one line generates a package:
//
//	//go:generate go run ./mytool gen posterize -o imaging
//
// It has SPIR-V and machine code in it, builds without cgo, and needs no LLVM where it runs:
//
//	err := imaging.Posterize(ctx, src, dst, imaging.PosterizeStep(32))
//
// With --lang c it is a header and a static library, for C and C++.
func Example_shipping() {
	// This is what gen calls. By default it writes code for every platform, processor and kind of GPU.
	few := aot.Options{
		Package: "imaging", Platforms: []string{"linux/amd64"}, Levels: []string{"sse4"},
		Vulkan: []string{"minimum"}, Frames: []frame.Format{},
	}
	files := buffer.Must(aot.Go(ctx, few, aot.Pipeline{Name: "posterize", Program: posterize()}))
	fmt.Println(slices.Sorted(maps.Keys(files)))

	// Its functions are typed, so Go refuses a buffer or a parameter of the wrong type.
	for line := range strings.Lines(string(files["posterize_lux.go"])) {
		if strings.HasPrefix(line, "func Posterize") {
			signature, _, _ := strings.Cut(line, " {")
			fmt.Println(signature)
		}
	}

	// Output:
	// [posterize_lux.bin posterize_lux.go posterize_lux.s posterize_lux_linux_amd64.syso]
	// func Posterize(ctx context.Context, in *buffer.Buffer[uint8], out *buffer.Buffer[uint8], params ...engine.Arg) error
	// func PosterizeStep(value uint8) engine.Arg
}
