package main

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/dng"
	"github.com/lux/lux/media"
)

// enterFolder moves to a new folder of small files, good and bad.
func enterFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, side := range map[string]int{"in.png": 32, "out.png": 4, "tiny.png": 2, "bytes.npy": 8} {
		if err := media.Write(name, buffer.Must(buffer.New[uint8](side, side)).Untyped(), media.WriteOptions{}); err != nil {
			t.Fatal(err)
		}
	}
	writeArray(t, "wide.npy", make([]float32, 6), 3, 2)
	frame := dng.Frame{
		Width: 96, Height: 64, Samples: make([]uint16, 96*64), Pattern: "GRBG", White: 1023,
		Neutral: [3]float64{1, 1, 1}, XYZToCamera: [9]float64{1, 0, 0, 0, 1, 0, 0, 0, 1},
	}
	for name, data := range map[string][]byte{
		"in.dng": frame.Encode(), "cut.dng": frame.Encode()[:4000], "cut.png": buffer.Must(os.ReadFile("in.png"))[:50],
		"notes.txt": []byte("not a picture"), "dump.bin": make([]byte, 2*96*64),
	} {
		if err := os.WriteFile(name, data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Link("in.png", "link.png"); err != nil {
		t.Fatal(err)
	}
}

func folderContents() map[string]string {
	files := map[string]string{}
	for _, entry := range buffer.Must(os.ReadDir(".")) {
		files[entry.Name()] = string(buffer.Must(os.ReadFile(entry.Name())))
	}
	return files
}

// expectRefusal holds a run to one line that names the cause, and no change to any file.
func expectRefusal(t *testing.T, status int, cause string, run func() reply) {
	t.Helper()
	before := folderContents()
	r := run()
	if r.status != status || r.stdout != "" || strings.Count(r.stderr, "\n") != 1 || !strings.Contains(r.stderr, cause) {
		t.Errorf("want status %d and one line with %q, got %+v", status, cause, r)
	}
	if diff := cmp.Diff(before, folderContents()); diff != "" {
		t.Errorf("files changed along with %q: %s", r.stderr, diff)
	}
}

func TestBadInput(t *testing.T) {
	enterFolder(t)
	for line, cause := range map[string]string{
		"run blur gone.png -o out.png":                       "cannot read gone.png",
		"run blur cut.png -o out.png":                        "truncated",
		"run camera cut.dng -o out.png":                      "cannot read cut.dng",
		"run blur notes.txt -o out.png":                      "not a PNG",
		"run blur bytes.npy -o out.png":                      "is uint8 with 2 dimensions, but uint16",
		"run blur tiny.png -o out.png":                       "too small",
		"run camera dump.bin --raw 96x65:RGGB:12 -o out.png": "wrong length",
		"run camera dump.bin --raw 96x64:RGB:12 -o out.png":  "RGB",
		"run camera in.png -o out.png":                       "finished picture",
		"run camera in.dng --set balance=nan,1,1 -o out.png": "not a number",
		"run blur in.dng -o out.png":                         "raw frame",
		"run isp in.dng -o out.png":                          "only a GRBG:10 dump",
		"run isp dump.bin --raw 96x64:RGGB:10 -o out.png":    "only a GRBG:10 dump",
		"run isp dump.bin --raw 96x64:GRBG:12 -o out.png":    "only a GRBG:10 dump",
		"run blurr in.png -o out.png":                        `no pipeline "blurr"; choose from blur, unsharp`,
		"run blur in.png -o out.png --target gpu":            `no target "gpu"`,
		"run blur in.png -o out.png --target vulkan:99":      `no device matches "99"`,
		"run blur in.png -o in.png":                          "would replace the input",
		"run blur in.png -o link.png":                        "would replace the input",
		"run nl_means in.png -o out.png --set patch=4":       "must be odd",
		"run matmul wide.npy wide.npy -o out.npy":            "as many rows as a has columns",
		"tune blur --size 8x8 --target eval":                 "follows no schedule",
		"tune blur --size 8x8 --dir notes.txt":               "cannot write in notes.txt",
		"tune blur tiny.png":                                 "too small",
		"explain blur in.png --target eval":                  "follows no schedule",
		"explain blur --size 8x8 --set gain=1":               "has none",
		"bench blur blurr":                                   `no pipeline "blurr"`,
		"bench --target gpu":                                 `no target "gpu"`,
		"bench --json gone/r.json":                           "cannot write gone/r.json",
		// The input is missing too, so these are found before it is read.
		"run blur gone.png -o out.gif":                       "extension .gif",
		"run blur gone.png -o gone/out.png":                  "folder gone does not exist",
		"run blur gone.png -o out.png --set gain=1":          "has none",
		"run camera gone.dng -o out.png --set gain=1":        `no parameter "gain"; choose from balance, black`,
		"run camera gone.dng -o out.png --set exposure=99":   "exposure: 99 is outside its range",
		"run camera gone.dng -o out.png --set exposure=high": `"high" is not a valid float32`,
		"run camera gone.dng -o out.png --set balance=1,2":   "takes 3",
	} {
		expectRefusal(t, 1, cause, func() reply { return command(t, strings.Fields(line)...) })
	}
}

func TestBadUsage(t *testing.T) {
	enterFolder(t)
	for line, cause := range map[string]string{
		"rnu":                                   "Did you mean this? run",
		"run":                                   "name a pipeline",
		"run blur in.png":                       "with -o",
		"run blur -o out.png":                   "takes 1 input",
		"run blur in.png -o out.png -o two.png": "takes 1 output",
		"run blur in.png -o out.png --set gain": "param=value",
		"run blur in.png -o out.png --fast":     "unknown flag",
		"bench --size 0x4":                      "WxH",
		"bench --size 99999x99999":              "megapixels",
		"bench --schedule best":                 "auto, tuned or manual",
		"tune":                                  "name a pipeline to tune",
		"tune blur --time 0s":                   "positive",
		"tune blur --candidates -1":             "positive",
		"tune blur in.png --size 64x64":         "either it or files",
		"explain blur in.png in.png":            "takes 1 input",
		"bench --time 0s":                       "positive",
	} {
		expectRefusal(t, 2, cause, func() reply { return command(t, strings.Fields(line)...) })
	}
}

func TestMissingLibrary(t *testing.T) {
	enterFolder(t)
	for _, c := range []struct{ variables, line, cause string }{
		{"LUX_LLVM", "run blur in.png -o out.png --target cpu", "LLVM"},
		{noVulkan, "run blur in.png -o out.png --target vulkan", "install"},
		{"LUX_LIBRAW", "run camera in.dng -o out.png", "LibRaw"},
		{noVulkan + " LUX_LLVM", "bench", "no device to measure"},
	} {
		expectRefusal(t, 1, c.cause, func() reply { return without(t, c.variables, c.line) })
	}
}
