package media

import (
	"math"
	"slices"
	"testing"

	"github.com/lux/lux/buffer"
)

// brown is 0.6, 0.4 and 0.2.
var brown = wrap([]uint16{0x9999, 0x6666, 0x3333}, 1, 1, 3)

// What brown is in sRGB, of 255, according to Little CMS's transicc.
var (
	brownInP3       = []float64{161.79, 99.11, 38.32}
	brownInAdobeRGB = []float64{169.93, 102.16, 43.39}
	brownInProPhoto = []float64{211.39, 106.37, 49.41}
)

func shows(t *testing.T, data []byte, tolerance float64, want ...float64) {
	t.Helper()
	f := decoded(t, data)
	all := quantize[uint16](buffer.Must(arrayOf(f.Buffer)))
	var got []float64
	for c := range all.channels {
		got = append(got, float64(all.plane(c)[0])/257)
	}
	if !slices.EqualFunc(want, got, func(a, b float64) bool { return math.Abs(a-b) <= tolerance }) {
		t.Errorf("got %.2f, want %v", got, want)
	}
}

func profileSegments(profile []byte) (segments [][]byte) {
	parts := slices.Collect(slices.Chunk(profile, 60_000))
	for i, part := range slices.Backward(parts) {
		segments = append(segments, jpegSegment(markerProfile, "ICC_PROFILE\x00"+string([]byte{byte(i + 1), byte(len(parts))})+string(part)))
	}
	return segments
}

func TestColourProfilesAreApplied(t *testing.T) {
	for name, want := range map[string][]float64{
		"displayp3-with-srgb-transfer.icc": brownInP3, "adobergb.icc": brownInAdobeRGB, "prophoto.icc": brownInProPhoto,
	} {
		profile := realProfile(t, name)
		shows(t, pngWith(t, brown, profileChunk(t, profile)), 0.1, want...)
		shows(t, jpegWith(t, brown, profileSegments(profile)...), 2, want...)
		shows(t, greyTIFF(1, 1, fields{tagPhotometric: {tiffRGB}, tagSamplesPerPixel: {3}, tagICCProfile: octets(string(profile))},
			"\x99\x66\x33"), 0.6, want...)
	}
}

func TestAWebPProfileIsApplied(t *testing.T) {
	chunks, profile := webpChunksOf(t, "gopher-doc.8bpp.lossless.webp"), realProfile(t, "prophoto.icc")
	chunks["ICCP"] = profile
	sameBuffer(t, decoded(t, pngWith(t, decoded(t, chunks.join("VP8L")).Buffer, profileChunk(t, profile))).Buffer,
		decoded(t, chunks.join("ICCP", "VP8L")).Buffer)
}

func TestInksGoThroughTheirProfile(t *testing.T) {
	inks := fields{tagPhotometric: {tiffInks}, tagSamplesPerPixel: {4}, tagICCProfile: octets(string(realProfile(t, "cmyk.icc")))}
	shows(t, greyTIFF(1, 1, inks, "\x99\x66\x33\x33"), 1, 95.14, 116.99, 143.95)
}

func TestGreyStaysGreyThroughAProfile(t *testing.T) {
	level := 255 * linearToSRGB(math.Pow(0.4, 1.8))
	for _, name := range []string{"gray-v2-gamma1.8-d65.icc", "prophoto.icc"} {
		shows(t, pngWith(t, wrap([]uint8{0x66}, 1, 1), profileChunk(t, realProfile(t, name))), 0.6, level)
	}
}

func TestTagsThatChangeNothing(t *testing.T) {
	want := ramp[uint8](63, 63, 3)
	tags := [][]byte{
		numbersChunk("gAMA", 100_000),
		numbersChunk("cHRM", 34570, 35850, 73470, 26530, 15960, 84040, 3660, 10),
		pngChunk("sRGB", []byte{0}),
		append(profileChunk(t, realProfile(t, "prophoto.icc")), pngChunk("cICP", []byte{1, 13, 0, 1})...),
	}
	for _, name := range []string{
		"sRGB.icc", "sRGB.icm", "sRGB2014.icc", "sRGB-v4.icc", "sRGB-v2-micro.icc", "sRGB-v2-nano.icc", "tinyrgb.icc",
		"cmyk.icc", "gray-v2-gamma1.8-d65.icc", // left over from before a conversion
	} {
		tags = append(tags, profileChunk(t, realProfile(t, name)))
	}
	for i, tag := range tags {
		if !slices.Equal(values[uint8](t, want), values[uint8](t, decoded(t, pngWith(t, want, tag)).Buffer)) {
			t.Errorf("tag %d changes pixels", i)
		}
	}
}

func TestColoursThatAreDescribedWithoutAProfile(t *testing.T) {
	shows(t, pngWith(t, brown, pngChunk("cICP", []byte{1, 8, 0, 1})), 0.01, 203.42, 169.62, 123.55)
	shows(t, pngWith(t, brown, pngChunk("cICP", []byte{12, 13, 0, 1})), 0.1, brownInP3...)
	shows(t, pngWith(t, brown, pngChunk("cICP", []byte{1, 13, 0, 0})), 0.01, 159.52, 100.14, 40.75)

	// The camera's directory stands at 8, and points to the next at 34.
	camera := "\x02\x00" + "\x01\xa0\x03\x00\x01\x00\x00\x00\xff\xff\x00\x00" + "\x05\xa0\x04\x00\x01\x00\x00\x00\x22\x00\x00\x00" +
		"\x01\x00" + "\x01\x00\x02\x00\x04\x00\x00\x00R03\x00"
	shows(t, jpegWith(t, brown, jpegSegment(markerEXIF, exifPrefix+string(tiffOf(fields{34665: {8}}, camera)))), 2, brownInAdobeRGB...)
}

func TestColoursThatCannotBeConvertedAreRefused(t *testing.T) {
	for cause, data := range map[string][]byte{
		"high dynamic range": pngWith(t, brown, pngChunk("cICP", []byte{9, 16, 0, 1})),
		"profile is damaged": pngWith(t, brown, profileChunk(t, realProfile(t, "adobergb.icc")[:400])),
	} {
		refused(t, readError(t, data), cause, "--ignore-colour")
		sameBuffer(t, brown, buffer.Must(Read(save(t, data), Options{IgnoreColour: true})).Buffer)
	}
}

func BenchmarkProfile(b *testing.B) {
	const side = 1000
	for name, channels := range map[string]int{"displayp3.icc": 3, "cmyk.icc": 4} {
		space := buffer.Must(iccProfile(realProfile(b, name)).space(channels))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				buffer.Must(toSRGB(planes[uint8]{side, side, channels, values[uint8](b, ramp[uint8](side, side, channels))}, space))
			}
		})
	}
}
