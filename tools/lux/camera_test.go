package main

import (
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/fixtures"
	"github.com/lux/lux/media"
)

func readPicture(t *testing.T, path string) *buffer.Buffer[uint8] {
	t.Helper()
	file, err := media.Read(path, media.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return buffer.Must(buffer.As[uint8](file.Buffer))
}

// psnr compares the means of the whole side×side blocks of two pictures.
func psnr(a, b *buffer.Buffer[uint8], side int) float64 {
	width, height := a.Width(), a.Height()
	columns, rows := width/side, height/side
	gaps, other := make([]float64, columns*rows*a.Channels()), buffer.Must(b.Values())
	for i, v := range buffer.Must(a.Values()) {
		if x, y, c := i%width/side, i/width%height/side, i/width/height; x < columns && y < rows {
			gaps[(c*rows+y)*columns+x] += (float64(v) - float64(other[i])) / float64(side*side)
		}
	}
	var squares float64
	for _, gap := range gaps {
		squares += gap * gap
	}
	return 10 * math.Log10(255*255*float64(len(gaps))/squares)
}

func TestCameraAgreesWithLibRaw(t *testing.T) {
	raw, want := fixtures.Path(t, "raw/colorchart.dng"), readPicture(t, fixtures.Path(t, "raw/colorchart.libraw.png"))
	for _, target := range []string{"vulkan", "cpu"} {
		out := filepath.Join(t.TempDir(), "out.png")
		if r := succeed(t, "run", "camera", raw, "-o", out, "--target", target); !strings.Contains(r.stderr, "ran on "+target) {
			t.Errorf("%s: it said %q", target, r.stderr)
		}
		got := readPicture(t, out)
		if !slices.Equal(got.Extents(), want.Extents()) {
			t.Fatalf("%s: the picture is %v, not %v", target, got, want)
		}
		pixels, blocks := psnr(got, want, 1), psnr(got, want, 8)
		t.Logf("%s: %.1f dB, and %.1f dB in blocks", target, pixels, blocks)
		if pixels < 36 || blocks < 45 {
			t.Errorf("%s: under 36 dB, or 45 dB in blocks", target)
		}
	}
}

func TestCameraTakesADumpsPatternAndDepth(t *testing.T) {
	t.Chdir(t.TempDir())
	const side = 8
	level := map[byte]uint16{'R': 4095, 'G': 884, 'B': 0} // 884/4095 is sRGB's 128
	for _, pattern := range []string{"RGGB", "GRBG", "GBRG", "BGGR"} {
		var dump []byte
		for i := range side * side {
			dump = binary.LittleEndian.AppendUint16(dump, level[pattern[i/side%2*2+i%2]])
		}
		if err := os.WriteFile("a dump", dump, 0o600); err != nil {
			t.Fatal(err)
		}
		succeed(t, "run", "camera", "a dump", "--raw", "8x8:"+pattern+":12", "-o", "out.png", "--target", "eval")
		for i, v := range buffer.Must(readPicture(t, "out.png").Values()) {
			if c := i / (side * side); v != []uint8{255, 128, 0}[c] {
				t.Fatalf("%s: channel %d has the value %d", pattern, c, v)
			}
		}
	}
}
