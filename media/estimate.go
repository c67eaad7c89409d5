package media

import (
	"bufio"
	"image"
	"io"
	"os"
)

// EstimatePixels says about how many pixels a file holds, from its header and its length, so that
// memory can be budgeted before it is read. It is 0 for a file that cannot be opened.
func EstimatePixels(path string) (pixels int64) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return 0
	}
	file, err := os.Open(path)
	if err != nil {
		return 0
	}
	defer file.Close()
	// Arrays and raw frames take about a byte or more for each. A raw file's header may be a thumbnail's.
	pixels = info.Size()
	defer func() { _ = recover() }() // as in Read, which will say that it is damaged
	config, format, err := image.DecodeConfig(struct {
		*bufio.Reader
		io.ReaderAt // or TIFF's reader holds all that comes before its header
	}{bufio.NewReader(file), file})
	if err == nil && format != "tiff" {
		pixels = 0
	}
	return max(pixels, int64(config.Width)*int64(config.Height))
}
