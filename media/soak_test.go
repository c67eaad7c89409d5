//go:build soak

package media

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Here other programs write the files, and ImageMagick, with Little CMS, says what they hold.

// shell runs a recipe in dir, where $P is a folder of colour profiles.
func shell(t *testing.T, dir, recipe string) []byte {
	t.Helper()
	cmd, problems := exec.CommandContext(t.Context(), "sh", "-ec", recipe), new(bytes.Buffer)
	cmd.Dir, cmd.Stderr, cmd.Env = dir, problems, append(os.Environ(), "P="+profileFolder(t))
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", recipe, err, problems)
	}
	return out
}

// agreesWithImageMagick allows the largest difference in 8-bit steps. With steps, it is after those.
func agreesWithImageMagick(t *testing.T, f *File, steps string, tolerance float64) {
	t.Helper()
	raw := shell(t, "", fmt.Sprintf("convert '%s[0]' -auto-orient %s -alpha on -depth 16 -endian LSB -interlace plane rgba:-", f.Path, steps))
	got, want := rgba16(t, f), make([]uint16, len(raw)/2)
	if _, err := binary.Decode(raw, binary.LittleEndian, want); err != nil || len(got) != len(want) {
		t.Fatalf("%v, but ImageMagick has %d pixels", f.Buffer, len(want)/4)
	}
	worst, alpha := 0.0, want[len(want)/4*3:]
	for i := range want {
		if alpha[i%len(alpha)] != 0 || i >= 3*len(alpha) {
			worst = max(worst, math.Abs(float64(got[i])-float64(want[i]))/257)
		}
	}
	if worst > tolerance {
		t.Errorf("differs by up to %.2f", worst)
	}
}

// sources makes smooth pictures, so that lossy formats and their chroma filters change them little.
const sources = `
convert -size 75x53 xc: -sparse-color bilinear '0,0 #c84 74,0 #4a6 0,52 #46b 74,52 #ddd' -strip -depth 16 deep.ppm
convert deep.ppm -depth 8 rgb.ppm
convert rgb.ppm -colorspace Gray grey.pgm
convert deep.ppm \( -size 75x53 gradient:white-gray20 \) -alpha off -compose CopyOpacity -composite -strip deepalpha.png
convert deepalpha.png -strip -depth 8 alpha.png`

type recipe struct {
	command   string // which writes a file named out
	tolerance float64
}

const (
	exact   = 0
	rounded = 1 // to 8 bits
	lossy   = 8 // libjpeg and libwebp interpolate chroma
)

func plainRecipes() []recipe {
	list := []recipe{
		{"cjpeg -progressive -quality 95 rgb.ppm >out", lossy},
		{"cjpeg -progressive -restart 1 -sample 1x1 -quality 95 rgb.ppm >out", 3},
		{"cjpeg -restart 3B -quality 95 rgb.ppm >out", lossy},
		{"cjpeg -progressive -restart 1 grey.pgm >out", rounded},
		{"cjpeg -progressive grey.pgm >out", rounded},
		{"cjpeg -grayscale -sample 2x2 rgb.ppm >out", rounded},
		{"cjpeg -rgb -optimize rgb.ppm >out", rounded},
		{"cjpeg -quality 1 grey.pgm >out", rounded}, // an extended frame
		{"cjpeg rgb.ppm | cat - deep.ppm >out", lossy},
		{"convert rgb.ppm -colorspace CMYK -sampling-factor 1x1 jpg:out", 3},
		{"convert rgb.ppm -colorspace CMYK -quality 89 -interlace JPEG jpg:out", lossy},
		{"cwebp -q 95 alpha.png -o out", lossy},
		{"cwebp -lossless alpha.png -o out", exact},
		{"img2webp rgb.ppm alpha.png -o out", exact},
		{"convert rgb.ppm -colors 200 bmp:out", exact},
		{"convert rgb.ppm -colors 16 bmp2:out", exact},
		{"convert rgb.ppm bmp3:out", exact},
		{"convert rgb.ppm -monochrome bmp:out", exact},
		{"convert rgb.ppm -define bmp:subtype=RGB565 bmp:out", 2},
		{"convert alpha.png bmp:out", exact},
		{"convert deep.ppm -compress none ppm:out", exact},
		{"convert rgb.ppm -monochrome -compress Group4 tif:out", exact},
		{"convert rgb.ppm -monochrome -depth 1 a.tif; tiffcp -c g3 -f lsb2msb a.tif out", exact},
		{"convert rgb.ppm -monochrome -define quantum:polarity=min-is-white -compress RLE tif:out", exact},
		{"convert rgb.ppm -colors 13 tif:out", rounded},
		{"convert rgb.ppm -colors 200 -type Palette tif:out", rounded},
		{"convert grey.pgm -depth 4 tif:out", exact},
		{"convert deep.ppm -depth 12 tif:out", 0.01},
		{"convert alpha.png -colorspace Gray tif:out", exact},
		{"convert deepalpha.png -define tiff:alpha=associated tif:out", 0.02},
		{"convert deep.ppm -colorspace CMYK tif:out", 0.01},
		{"convert alpha.png -colorspace CMYK -compress LZW tif:out", rounded},
		{"convert deep.ppm -interlace plane -compress Zip tif:out", exact},
		{"convert rgb.ppm grey.pgm tif:out", exact},
		{"convert rgb.ppm a.tif; tiffcp -p separate -t -w 32 -l 16 -c lzw:2 a.tif out", exact},
		{"convert rgb.ppm -resize 96x64! a.tif; tiffcp -c jpeg:95 -t -w 32 -l 32 a.tif out", lossy},
		{"convert rgb.ppm a.tif; tiffcp -c jpeg:r -r 16 a.tif out", rounded},
		{"convert grey.pgm -compress JPEG tif:out", rounded},
	}
	for _, sampling := range strings.Fields("1x1 2x1 1x2 2x2 4x1 2x2,2x1,1x1") {
		list = append(list, recipe{"cjpeg -quality 95 -sample " + sampling + " rgb.ppm >out", lossy})
	}
	for _, source := range strings.Fields("grey.pgm rgb.ppm deepalpha.png") {
		for _, options := range []string{"-B -c zip:2", "-t -w 16 -l 32 -c lzw:2", "-t -c packbits", "-8 -B -t -c none", "-f lsb2msb -r 7 -c lzw"} {
			list = append(list, recipe{fmt.Sprintf("convert %s a.tif; tiffcp %s a.tif out", source, options), exact})
		}
	}
	return list
}

func TestOtherProgramsFiles(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, sources)
	for _, r := range plainRecipes() {
		t.Run(r.command, func(t *testing.T) {
			shell(t, dir, r.command)
			agreesWithImageMagick(t, load(t, filepath.Join(dir, "out")), "-colorspace sRGB", r.tolerance)
		})
	}
}

func TestExifToolsOrientations(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, sources+"\nconvert rgb.ppm a.jpg; convert deepalpha.png a.png; convert deep.ppm a.tif; cwebp -lossless alpha.png -o a.webp")
	turns := []string{"", "-flop", "-rotate 180", "-flip", "-transpose", "-rotate 90", "-transverse", "-rotate 270"}
	for i, turn := range turns {
		order := []string{"II", "MM"}[i%2]
		shell(t, dir, fmt.Sprintf("exiftool -n -ExifByteOrder=%s -Orientation=%d -o %d.%%e a.*", order, i+1, i+1))
		for extension, tolerance := range map[string]float64{".jpg": lossy, ".png": exact, ".tif": exact, ".webp": exact} {
			f := load(t, filepath.Join(dir, fmt.Sprint(i+1, extension)))
			f.Path = filepath.Join(dir, "a"+extension)
			t.Run(fmt.Sprint(i+1, extension), func(t *testing.T) { agreesWithImageMagick(t, f, turn, tolerance) })
		}
	}
}

func TestProfilesAgreeWithLittleCMS(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, sources)
	const toSRGB = "-intent Relative -black-point-compensation -profile $P/sRGB-v4.icc"
	var list []recipe
	for _, profile := range strings.Fields("displayp3.icc adobergb.icc prophoto.icc sRGB_ICC_v4_Appearance.icc") {
		tag := " -profile $P/" + profile
		list = append(list,
			recipe{"convert deepalpha.png" + tag + " png:out", 0.5}, recipe{"convert deep.ppm" + tag + " tif:out", 0.5},
			recipe{"convert rgb.ppm -profile $P/sRGB-v4.icc" + tag + " -quality 100 jpg:out", lossy}, recipe{"convert rgb.ppm" + tag + " bmp:out", rounded},
			recipe{"convert alpha.png" + tag + " a.png; cwebp -lossless -metadata icc a.png -o out", rounded})
	}
	for _, profile := range strings.Fields("gray-v2-gamma1.8-d65.icc gray-v2-tabulated-prtr.icc gray-v4-lab-gamma2.2.icc gray-v4-lut.icc") {
		list = append(list, recipe{"convert grey.pgm -profile $P/" + profile + " tif:out", rounded},
			recipe{"convert grey.pgm -profile $P/" + profile + " jpg:out", 2})
	}
	const inks = "convert rgb.ppm -profile $P/sRGB-v4.icc -profile $P/cmyk.icc"
	list = append(list, recipe{inks + " tif:out", 2}, recipe{inks + " -quality 100 jpg:out", lossy})
	for _, r := range list {
		t.Run(r.command, func(t *testing.T) {
			shell(t, dir, r.command)
			agreesWithImageMagick(t, load(t, filepath.Join(dir, "out")), toSRGB, r.tolerance)
		})
	}
}

func TestOtherProgramsFilesThatAreRefused(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, sources)
	for command, cause := range map[string]string{
		"cjpeg -arithmetic rgb.ppm >out":                                                        "arithmetic coding",
		"cjpeg -progressive -restart 1 rgb.ppm >out":                                            "restart markers",
		"cjpeg -sample 3x1 rgb.ppm >out":                                                        "subsampling",
		"convert rgb.ppm -colorspace CMYK -sampling-factor 2x2,1x1,1x1,1x1 jpg:out":             "subsampling",
		"convert rgb.ppm -colorspace Lab tif:out":                                               "Lab colour",
		"convert rgb.ppm -define quantum:format=floating-point -depth 32 -compress Zip tif:out": "floating-point",
		"convert rgb.ppm a.tif; tiffcp -c zstd a.tif out":                                       "Zstandard",
		"convert rgb.ppm gif:out":                                                               "GIF",
		"convert rgb.ppm pam:out":                                                               "PAM",
		"convert rgb.ppm pfm:out":                                                               "PFM",
		"convert rgb.ppm psd:out":                                                               "Photoshop",
	} {
		shell(t, dir, command)
		refused(t, readError(t, contents(t, filepath.Join(dir, "out"))), cause, "not supported")
	}
}

func TestAllOfPngSuite(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(os.Getenv("LUX_PNGSUITE"), "????????.png"))
	if must(t, err); len(paths) < 175 {
		t.Fatalf("LUX_PNGSUITE has %d of the files; run make soak-files", len(paths))
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			shown, err := Read(path, Options{})
			if strings.HasPrefix(filepath.Base(path), "x") {
				refused(t, err, "PNG")
				return
			}
			must(t, err)
			agreesWithImageMagick(t, shown, "-set colorspace sRGB", exact)
		})
	}
}
