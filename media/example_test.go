package media_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/media"
)

// A picture is kept in its own depth, and converted to whatever a pipeline takes.
func Example() {
	dir := buffer.Must(os.MkdirTemp("", "example"))
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "grey.png")

	grey := buffer.Must(buffer.Wrap([]uint16{0, 13107, 65535}, 3, 1))
	if err := media.Write(path, grey.Untyped(), media.WriteOptions{}); err != nil {
		log.Print(err)
	}
	file := buffer.Must(media.Read(path, media.Options{}))
	pixels := buffer.Must(media.Pixels[float32](file, 2))
	fmt.Println(file.Buffer, buffer.Must(pixels.Values()))
	// Output: uint16[0..2, 0..0] [0 0.2 1]
}
