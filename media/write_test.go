package media

import (
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
)

func TestLosslessFormatsRoundTrip(t *testing.T) {
	for _, name := range []string{"a.png", "a.TIFF", "a.pnm"} {
		for _, want := range []*buffer.Untyped{
			ramp[uint8](67, 5), ramp[uint16](1, 1), ramp[uint8](7, 5, 3), ramp[uint16](7, 5, 3),
		} {
			f := load(t, written(t, name, want, WriteOptions{}))
			if sameBuffer(t, want, f.Buffer); f.Alpha != nil || f.Kind != KindPicture {
				t.Errorf("%s: %v came back as a %v with alpha %v", name, want, f.Kind, f.Alpha)
			}
		}
	}
}

func TestViewsAreWrittenByCoordinate(t *testing.T) {
	interleaved := buffer.Must(buffer.WrapInterleaved([]uint8("rgbRGB123"), 3, 1, 3))
	crop := buffer.Must(interleaved.Crop(0, 1, 2)).Untyped()
	equal(t, "P6\n2 1\n255\nRGB123", string(contents(t, written(t, "a.ppm", crop, WriteOptions{}))))
}

func TestPGMAndPPMFixTheChannels(t *testing.T) {
	equal(t, "P6\n1 1\n255\naaa", string(contents(t, written(t, "a.ppm", wrap([]uint8("a"), 1, 1), WriteOptions{}))))
	equal(t, "P5\n1 1\n255\na", string(contents(t, written(t, "a.pgm", wrap([]uint8("aaa"), 1, 1, 3), WriteOptions{}))))
}

func TestJPEGIsClose(t *testing.T) {
	flat := slices.Concat(slices.Repeat([]uint16{0xc000}, 64), slices.Repeat([]uint16{0x4000}, 128))
	want := &File{Kind: KindPicture, Buffer: wrap(flat, 8, 8, 3)}
	if d := meanDifference(t, want, load(t, written(t, "a.jpeg", want.Buffer, WriteOptions{}))); d > 1.5 {
		t.Errorf("differs by %.2f on average", d)
	}
}

func TestValuesAreRoundedAndSaturated(t *testing.T) {
	floats := wrap([]float32{-1, float32(math.NaN()), 0.499, 0.5, 2, float32(math.Inf(1))}, 6, 1)
	equal(t, []uint8{0, 0, 127, 128, 255, 255}, values[uint8](t, load(t, written(t, "a.png", floats, WriteOptions{})).Buffer))
	signed := wrap([]int16{-5, 0, math.MaxInt16}, 3, 1)
	equal(t, []uint16{0, 0, 0xffff}, values[uint16](t, load(t, written(t, "a.png", signed, WriteOptions{})).Buffer))
}

func TestAlphaAndDepthSurviveAFloatPipeline(t *testing.T) {
	for _, name := range []string{"a.png", "a.tif"} {
		for _, rgba := range []*buffer.Untyped{ramp[uint8](5, 4, 4), ramp[uint16](5, 4, 4)} {
			source := load(t, written(t, name, rgba, WriteOptions{}))
			floats := buffer.Must(source.As(ir.Float32, 3))
			result := load(t, written(t, name, floats, WriteOptions{Source: source}))
			sameBuffer(t, buffer.Must(rgba.Crop(2, 0, 3)), result.Buffer)
			sameBuffer(t, buffer.Must(rgba.Slice(2, 3)), result.Alpha)

			smaller := buffer.Must(floats.Crop(0, 0, 4))
			if load(t, written(t, name, smaller, WriteOptions{Source: source})).Alpha != nil {
				t.Error("alpha was put on a picture of another size")
			}
		}
	}
}

func TestAFailedWriteLeavesTheOldFile(t *testing.T) {
	path := save(t, []byte("precious"))
	refused(t, Write(path, ramp[uint8](4, 4, 2), WriteOptions{}), path, "1, 3 or 4 channels", "(4, 4, 2)")
	refused(t, Write(path, ramp[uint8](4, 4), WriteOptions{Bits: 12}), "8 or 16 bits")
	refused(t, Write(path, ramp[uint8](70000, 1), WriteOptions{}), "at most 65535 pixels a side")
	equal(t, "precious", string(contents(t, path)))
	equal(t, 1, len(buffer.Must(os.ReadDir(filepath.Dir(path)))))
}

func symlink(t *testing.T, target string) string {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("symbolic links need privileges on Windows")
	}
	link := filepath.Join(t.TempDir(), "link.png")
	must(t, os.Symlink(target, link))
	return link
}

func TestWriteKeepsLinksAndPermissions(t *testing.T) {
	target, want := save(t, []byte("old")), ramp[uint8](2, 2)
	must(t, Write(symlink(t, target), want, WriteOptions{}))
	sameBuffer(t, want, load(t, target).Buffer)
	equal(t, 0o600, buffer.Must(os.Stat(target)).Mode().Perm())
}

func TestCheckOutput(t *testing.T) {
	input, dir := save(t, []byte("input")), t.TempDir()
	hard, folder := filepath.Join(dir, "hard.png"), filepath.Join(dir, "folder.png")
	must(t, os.Link(input, hard))
	must(t, os.Mkdir(folder, 0o700))
	must(t, CheckOutput(filepath.Join(dir, "new.PNG"), input))
	must(t, CheckOutput(save(t, []byte("an older result")), input, "absent.png"))
	for path, cause := range map[string]string{
		"a.gif":                           "the extension .gif is not supported; use one of .jpeg .jpg .npy",
		"a":                               "no extension",
		filepath.Join(dir, "no", "a.png"): "the folder " + filepath.Join(dir, "no") + " does not exist",
		folder:                            "it is a folder",
		input:                             "would replace the input",
		hard:                              "would replace the input",
		symlink(t, input):                 "would replace the input",
	} {
		refused(t, CheckOutput(path, input), path, cause)
	}
}

func TestAlphaFollowsAPictureOfAnotherSize(t *testing.T) {
	source := &File{Kind: KindPicture, Buffer: ramp[uint8](4, 3), Alpha: wrap([]uint8{0, 0, 80, 80, 0, 0, 80, 80, 0, 0, 80, 80}, 4, 3)}
	alphaOf := func(framing Framing, width, height int) *buffer.Untyped {
		return load(t, written(t, "a.png", ramp[uint8](width, height), WriteOptions{Source: source, Framing: framing})).Alpha
	}
	sameBuffer(t, wrap([]uint8{0, 80}, 2, 1), alphaOf(Centred, 2, 1))
	sameBuffer(t, wrap([]uint8{0, 0, 0, 20, 60, 80, 80, 80}, 8, 1), alphaOf(Stretched, 8, 1))
	equal(t, true, alphaOf(Unrelated, 2, 1) == nil)
}

func TestAReadOnlyFileIsNotReplaced(t *testing.T) {
	path := save(t, []byte("precious"))
	must(t, os.Chmod(path, 0o444))
	refused(t, Write(path, ramp[uint8](2, 2), WriteOptions{}), "read-only")
	equal(t, "precious", string(contents(t, path)))
}
