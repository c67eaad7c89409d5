package media

import (
	"slices"
	"strings"
	"testing"
)

// The parsers are called directly, where no recover hides a panic.

// fuzz also damages the first bytes of each seed in turn, which reaches every field of a header at once.
func fuzz(f *testing.F, check func(testing.TB, []byte), seeds ...[]byte) {
	f.Helper()
	for _, seed := range seeds {
		f.Add(seed)
		for i := range min(len(seed), 300) {
			for _, b := range []byte{0, 0xff, seed[i] + 1} {
				check(f, slices.Replace(slices.Clone(seed), i, i+1, b))
			}
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) { check(t, data) })
}

// readsOrRefuses wants a result or one line of error.
func readsOrRefuses(t testing.TB, data []byte) {
	if !worthFuzzing(data) {
		return
	}
	file, err := readByContent(inMemory(data), Options{})
	switch {
	case err != nil && strings.Contains(err.Error(), "\n"):
		t.Errorf("the error has several lines: %q", err)
	case err == nil && file.Alpha != nil && !slices.Equal(file.Alpha.Extents(), file.Buffer.Extents()[:2]):
		t.Errorf("%v has the alpha %v", file.Buffer, file.Alpha)
	}
}

// worthFuzzing leaves out what LibRaw would get, and the few bytes that are rightly a vast picture.
func worthFuzzing(data []byte) bool {
	const most = 1 << 20
	switch file := inMemory(data); {
	case hasMagic(file, "II") || hasMagic(file, "MM"):
		d, _ := readTIFFDirectory(file)
		fax := d.number(tagCompression, 0) == tiffFax3 || d.number(tagCompression, 0) == tiffFax4
		vast := float64(max(d.number(tagWidth, 0), d.number(tagTileWidth, 0)))*float64(d.number(tagHeight, 0)) > most
		if d.isRaw() || fax && vast {
			return false
		}
	case hasMagic(file, "RIFF????WEBP"):
		chunks, _ := splitWebP(data[webpHeader:])
		if canvas := chunks["VP8X"]; len(canvas) >= webpExtension && number24(canvas[4:])*number24(canvas[7:]) > most {
			return false
		}
	}
	for _, reader := range readers {
		if slices.ContainsFunc(reader.magics, func(magic string) bool { return hasMagic(inMemory(data), magic) }) {
			return true
		}
	}
	return false
}

func FuzzPNM(f *testing.F) {
	fuzz(f, readsOrRefuses, []byte("P1 2 1 01"), []byte("P3 1 1 #x\n9 1 2 3"), []byte("P4 9 1\n\xff\x80"), []byte("P5 1 1 999\r\n\x01\x02"))
}

func FuzzNPY(f *testing.F) {
	fuzz(f, readsOrRefuses, npyFile("|b1", false, "(3,)", "abc"), npyFile(">i2", true, "(2, 1, 2)", "12345678"), npyFile("<f4", true, "()", "1234"))
}

func FuzzTIFF(f *testing.F) {
	seeds := mapSlice(tiffCases(f), func(c tiffCase) []byte { return c.file })
	for _, compression := range []int{tiffFax3, tiffFax4, tiffLZW} {
		seeds = append(seeds, greyTIFF(8, 1, fields{tagBitsPerSample: {1}, tagCompression: {compression}}, "\x80\x08\x00\x80"))
	}
	fuzz(f, readsOrRefuses, seeds...)
}

func FuzzPNG(f *testing.F) {
	fuzz(f, readsOrRefuses, pngWith(f, ramp[uint8](1, 1, 3), numbersChunk("gAMA", 100_000), numbersChunk("cHRM", 3, 3, 6, 3, 3, 6, 1, 1)),
		pngWith(f, ramp[uint8](2, 2, 4), pngChunk("cICP", []byte{12, 13, 0, 1}), pngChunk("eXIf", tiffOf(fields{tagOrientation: {6}}))))
}

func FuzzJPEG(f *testing.F) {
	exif := jpegSegment(markerEXIF, exifPrefix+string(tiffOf(fields{tagOrientation: {6}, 34665: {8}})))
	fuzz(f, readsOrRefuses, jpegWith(f, ramp[uint8](3, 2), exif), jpegWith(f, brown, profileSegments(realProfile(f, "sRGB-v2-nano.icc"))...))
}

func FuzzWebP(f *testing.F) {
	// One grey pixel, without loss and with.
	still := webpChunks{
		"VP8L":    []byte("\x2f\x00\x00\x00\x00\x07\x50\xc0\x02\x16\xb0\xff\x81\x88\xe8\x7f\x00\x00"),
		webpLossy: []byte("\x50\x01\x00\x9d\x01\x2a\x01\x00\x01\x00\x02\x00\x34\x25\xa4\x00\x04\x74\x00\x00\xe4\x40\x00\x00"),
		"ALPH":    {0, 0x80}, "EXIF": tiffOf(fields{tagOrientation: {6}}),
	}
	seeds := [][]byte{still.join("VP8L", "EXIF"), still.join("ALPH", webpLossy), animatedWebP(still, 3, 2)}
	for _, seed := range seeds {
		decoded(f, seed)
	}
	fuzz(f, readsOrRefuses, seeds...)
}

func FuzzBMP(f *testing.F) {
	fuzz(f, readsOrRefuses, bmpOf(40, 8, 1, "\x07\x07\x07\x00", "\x02\x00\x00\x01"),
		bmpOf(124, 24, 0, strings.Repeat("\x00", 16)+"DEBM"+strings.Repeat("\x00", 64), "12345678"))
}

func FuzzProfile(f *testing.F) {
	names := []string{"displayp3.icc", "sRGB-v2-nano.icc", "gray-v4-lab-gamma2.2.icc", "lcms-stress.icc"}
	fuzz(f, func(t testing.TB, data []byte) {
		used := allocated(func() {
			if space, err := iccProfile(data).space(3); err == nil {
				_, _ = toSRGB(planes[uint8]{2, 1, 3, []uint8{0, 255, 0, 9, 9, 99}}, space) // it may fail, but not panic
			}
		})
		if used > 64<<20 {
			t.Errorf("%d bytes took %d", len(data), used)
		}
	}, mapSlice(names, func(name string) []byte { return realProfile(f, name) })...)
}

func FuzzDump(f *testing.F) {
	f.Add("2x1:RGGB:12", []byte("\x01\x00\x02\x00"))
	f.Fuzz(func(t *testing.T, spec string, data []byte) {
		if file, err := readDump(inMemory(data), spec); err == nil && 2*file.Buffer.Len() != len(data) {
			t.Errorf("%q and %d bytes gave %v", spec, len(data), file.Buffer)
		}
	})
}
