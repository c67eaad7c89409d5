package cli_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/lux/lux/buffer"
)

func TestStreamTakesAStillAsAConstant(t *testing.T) {
	enterFolder(t)
	if err := os.WriteFile("in.raw", []byte{5, 6, 7, 8, 9, 10}, 0o666); err != nil {
		t.Fatal(err)
	}
	r := command(t.Context(), pair, "stream pair --target eval -i a.png -i in.raw --size 2x1 --format gray --frames 2 --set gain=1 -o - -o %d.png")
	summary := regexp.MustCompile(`^pair on eval, .*: 2 frames, 0 dropped, in .* frames per second; latency median .* ms, 99th percentile .* ms\n$`)
	if r.status != 0 || r.stdout != string([]byte{16, 28, 18, 30}) || !summary.MatchString(r.stderr) {
		t.Fatalf("%+v", r)
	}
	expectPixels(t, "1.png", 5, 14)
	expectPixels(t, "2.png", 3, 12)
}

func TestStreamRefusals(t *testing.T) {
	enterFolder(t)
	before := buffer.Must(os.ReadFile("a.png"))
	const good = "-i pattern -i a.png --size 2x1 --frames 1 "
	for status, cases := range map[int]map[string]string{
		1: {
			good + "-o ./a.png":                 "would replace the input a.png",
			good + "-o out.doc":                 "extension .doc is not supported",
			good + "--set gian=2":               `no parameter "gian"`,
			good + "--format rggb8":             "it is a raw frame, but pair takes a picture",
			"-i pattern -i gone.mp4 -o out.raw": "cannot read gone.mp4",
		},
		2: {
			"":                             "name a source with -i",
			"in.mp4":                       "as in -i in.mp4",
			"-i pattern":                   "takes 2 source(s) [a b], not 1",
			"-i - -i -":                    "only one of the sources",
			"-i a.png -i a.png --size 4x4": "keeps its own size",
			good + "-o x.raw -o ./x.raw":   "given twice",
			good + "--format nv13":         `no frame format "nv13"`,
			good + "--rate 1/0":            "a rate is a positive number",
			good + "--out-range wide":      `no colour range "wide"`,
			good + "--frames 0":            "must be positive",
			good + "--raw 2x2:RGGB:10":     "use either it or them",
		},
	} {
		for line, cause := range cases {
			if r := command(t.Context(), pair, "stream pair --target eval "+line); r.status != status || !strings.Contains(r.stderr, cause) {
				t.Errorf("%s: %+v", line, r)
			}
		}
	}
	if len(buffer.Must(os.ReadDir("."))) != 2 || string(buffer.Must(os.ReadFile("a.png"))) != string(before) {
		t.Error("a refusal changed the folder")
	}
}
