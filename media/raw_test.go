package media

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/lux/lux/internal/dng"
	"github.com/lux/lux/internal/fixtures"
)

func needLibRaw(t *testing.T) {
	t.Helper()
	if _, err := loadLibRaw(); err != nil {
		t.Skip(err)
	}
}

// frame comes from a sensor with sRGB's primaries. A site's thousands give its colour, 1 for red,
// and its black level depends on its place in the cell.
func frame(width, height int, pattern string) *dng.Frame {
	f := &dng.Frame{
		Width: width, Height: height, Pattern: pattern, Black: [4]uint16{100, 110, 120, 130}, White: 4195,
		Neutral:     [3]float64{0.5, 1, 0.8},
		XYZToCamera: [9]float64{3.2406, -1.5372, -0.4986, -0.9689, 1.8758, 0.0415, 0.0557, -0.2040, 1.0570},
	}
	for i := range width * height {
		site := i/width%2*2 + i%width%2
		colour := strings.IndexByte("RGB", pattern[site]) + 1
		f.Samples = append(f.Samples, f.Black[site]+uint16(1000*colour+i%1000))
	}
	return f
}

func near(t *testing.T, want, got []float32) {
	t.Helper()
	if !slices.EqualFunc(want, got, func(a, b float32) bool { return math.Abs(float64(a-b)) < 0.002 }) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestRawMetadata(t *testing.T) {
	needLibRaw(t)
	f := load(t, save(t, frame(32, 24, "GRBG").Encode()))
	equal(t, KindRaw, f.Kind)
	equal(t, []uint16{2000, 1001, 2002, 1003}, values[uint16](t, f.Buffer)[:4])
	equal(t, []uint16{3032, 2033}, values[uint16](t, f.Buffer)[32:34])
	equal(t, Raw{"lux Synthetic", Pattern{RedX: 1}, 0, 4095, f.Raw.Balance, f.Raw.Matrix}, *f.Raw)
	near(t, []float32{2, 1, 1.25}, f.Raw.Balance[:])
	near(t, []float32{1, 0, 0, 0, 1, 0, 0, 0, 1}, f.Raw.Matrix[:])
}

func TestRotatedRawFilesComeOutUpright(t *testing.T) {
	needLibRaw(t)
	for _, size := range [][2]int{{26, 24}, {27, 24}, {26, 23}} {
		for _, pattern := range patternNames {
			for value, order := range uprightOrders {
				t.Run(fmt.Sprint(size, pattern, value), func(t *testing.T) {
					w, h := size[0], size[1]
					stored := frame(w, h, pattern)
					stored.Orientation = uint16(value)
					f := load(t, save(t, stored.Encode()))
					got := values[uint16](t, f.Buffer)
					corners := map[uint16]int{1: 0, 3: w - 1, 4: w * (h - 1), 6: w*h - 1}
					equal(t, []int{corners[order[0]], corners[order[5]]}, []int{int(got[0] % 1000), int(got[len(got)-1] % 1000)})
					if value >= 5 {
						w, h = h, w
					}
					equal(t, []int{w, h}, f.Buffer.Extents())
					cell := mapSlice([]int{0, 1, w, w + 1}, func(i int) byte { return "RGB"[got[i]/1000-1] })
					equal(t, string(cell), f.Raw.Pattern.String())
				})
			}
		}
	}
}

func TestOtherSensorsAreRefusedByName(t *testing.T) {
	needLibRaw(t)
	xTrans := frame(48, 48, "GGRGGB"+"GGBGGR"+"BRGRBG"+"GGBGGR"+"GGRGGB"+"RBGBRG")
	refused(t, readError(t, xTrans.Encode()), "lux Synthetic", "X-Trans", "only Bayer")
	refused(t, readError(t, frame(48, 48, "RGBG").Encode()), "colour filter RGBG", "only Bayer")
	refused(t, readError(t, frame(48, 48, "RRGG"+"RRGG"+"GGBB"+"GGBB").Encode()), "does not repeat every 2x2", "only Bayer")
	refused(t, readError(t, frame(48, 48, "CYGM").Encode()), "colour filter", "only Bayer")
	refused(t, readError(t, frame(48, 48, "RGWB").Encode()), "colour filter", "only Bayer")
	for samples, cause := range map[int]string{1: "monochrome", 3: "linear DNG"} {
		linear := frame(48*samples, 48, "RGGB")
		linear.Width, linear.Linear = 48, samples
		refused(t, readError(t, linear.Encode()), cause, "only Bayer")
	}
}

func TestACameraOfUnknownColoursIsRefused(t *testing.T) {
	needLibRaw(t)
	const tagMake, tagModel, tagCell, tagPattern = 271, 272, 33421, 33422
	file := greyTIFF(64, 48, fields{
		tagPhotometric: {tiffMosaic}, tagBitsPerSample: {16}, tagCompression: {1}, tagSamplesPerPixel: {1},
		tagMake: octets("Pentax\x00"), tagModel: octets("K-9000\x00"), tagCell: {2, 2}, tagPattern: octets("\x00\x01\x01\x02"),
	}, strings.Repeat("\x01", 2*64*48))
	refused(t, readError(t, file), "does not know the colours of the Pentax K-9000", "DNG")
}

func TestTruncatedRawFilesAreRefused(t *testing.T) {
	needLibRaw(t)
	check := func(t *testing.T, whole []byte) {
		for _, length := range []int{20, 300, len(whole) / 2, len(whole) - 100} {
			refused(t, readError(t, whole[:length]), "input.JPG", "truncated")
		}
	}
	check(t, frame(64, 48, "RGGB").Encode())
	t.Run("camera", func(t *testing.T) { check(t, contents(t, fixtures.Path(t, "raw/colorchart.dng"))) })
}

func TestARawFilesPreviewIsNotTakenForThePicture(t *testing.T) {
	preview := greyTIFF(32, 32, fields{tagSubfileType: {1}}, strings.Repeat("x", 32*32))
	refused(t, readError(t, preview), "LibRaw")
}

func TestMissingLibRawSaysWhatToInstall(t *testing.T) {
	_, err := openLibRaw("libraw-absent")
	if refused(t, err, "apt install", "LUX_LIBRAW"); !errors.Is(err, ErrNoLibRaw) {
		t.Errorf("%v is not ErrNoLibRaw", err)
	}
}

// developCell gives the sRGB colour of the 2×2 cell at index i, following the steps that Raw documents.
func developCell(mosaic []uint16, width, i int, raw *Raw) (srgb [3]float64) {
	var camera [3]float64
	for site, letter := range raw.Pattern.String() {
		c := strings.IndexRune("RGB", letter)
		level := float64(int(mosaic[i+site/2*width+site%2])-raw.Black) / float64(raw.White-raw.Black)
		camera[c] += min(level*float64(raw.Balance[c]), 1) / float64(1+c%2)
	}
	for c := range srgb {
		var v float64
		for k, level := range camera {
			v += float64(raw.Matrix[3*c+k]) * level
		}
		v = max(0, min(v, 1))
		srgb[c] = 255 * min(12.92*v, 1.055*math.Pow(max(v, 0.0031308), 1/2.4)-0.055)
	}
	return srgb
}

func TestACamerasFileDevelopsLikeLibRaw(t *testing.T) {
	needLibRaw(t)
	f, reference := load(t, fixtures.Path(t, "raw/colorchart.dng")), load(t, fixtures.Path(t, "raw/colorchart.libraw.png"))
	width, height := reference.Buffer.Width(), reference.Buffer.Height()
	equal(t, []int{width, height}, f.Buffer.Extents())
	mosaic, want := values[uint16](t, f.Buffer), values[uint8](t, reference.Buffer)
	blocks := make([][3]float64, width/8*(height/8)) // the differences of 8×8 means
	for y := 0; y < height/8*8; y += 2 {
		for x := 0; x < width/8*8; x += 2 {
			for c, got := range developCell(mosaic, width, y*width+x, f.Raw) {
				for _, site := range []int{0, 1, width, width + 1} {
					blocks[y/8*(width/8)+x/8][c] += (got - float64(want[(c*height+y)*width+x+site])) / 64
				}
			}
		}
	}
	var squares float64
	for _, d := range blocks {
		squares += d[0]*d[0] + d[1]*d[1] + d[2]*d[2]
	}
	psnr := 10 * math.Log10(255*255*3*float64(len(blocks))/squares)
	if t.Logf("block means agree to %.1f dB", psnr); psnr < 42 {
		t.Error("that is too little")
	}
}

func TestDumps(t *testing.T) {
	path := save(t, []byte("\x89PNG\x01\x00\xff\x0f"))
	f, err := Read(path, Options{Dump: "2x2:gbrg:15"})
	must(t, err)
	sameBuffer(t, wrap([]uint16{0x5089, 0x474e, 1, 4095}, 2, 2), f.Buffer)
	equal(t, Raw{"", Pattern{RedY: 1}, 0, 32767, [3]float32{1, 1, 1}, [9]float32{1, 0, 0, 0, 1, 0, 0, 0, 1}}, *f.Raw)
	for spec, cause := range map[string]string{
		"4x2:RGGB:12":         "need 16 bytes, but it has 8",
		"2x1:RGGB:12":         "need 4 bytes, but it has 8",
		"2x2:RGBG:12":         "RGBG is not a Bayer pattern",
		"2x2:RGGB:12":         "2 of the dump's 4 samples do not fit 12 bits",
		"2x2:RGGB:17":         "1 to 16 bits",
		"0x2:RGGB:12":         "no pixels",
		"99999x99999:RGGB:12": "over the limit",
		"2x2":                 "WxH:PATTERN:BITS",
	} {
		_, err := Read(path, Options{Dump: spec})
		refused(t, err, path, cause)
	}
}
