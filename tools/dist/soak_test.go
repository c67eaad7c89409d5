//go:build soak && linux

package main

import (
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/media"
	"github.com/lux/lux/tools/dist/precompile"
)

// A newcomer has a home folder, and nothing else in the environment.
type newcomer struct {
	*testing.T
	home string
}

var bare = []string{"LUX_LLVM=/missing", "VK_ICD_FILENAMES=/missing"}

func (n newcomer) run(environment []string, words ...string) string {
	n.Helper()
	cmd := exec.CommandContext(n.Context(), words[0], words[1:]...)
	cmd.Dir, cmd.Env = n.home, append([]string{"HOME=" + n.home, "PATH=" + os.Getenv("PATH")}, environment...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		n.Fatalf("%v: %v\n%s", words, err, out)
	}
	return string(out)
}

// compare runs a pipeline with neither LLVM nor Vulkan, and then with LLVM. The two may round differently.
func (n newcomer) compare(words ...string) {
	said := n.run(bare, append(words, "-o", "got.npy")...)
	n.run(nil, append(words, "-o", "want.npy", "--target", "cpu")...)
	read := func(name string) (values []float64, tolerance float64) {
		b := must(media.Read(filepath.Join(n.home, name), media.Options{})).Buffer
		if b.Type().IsFloat() {
			return luxtest.Floats(n, b), 1e-5
		}
		return luxtest.Floats(n, b), 1
	}
	got, tolerance := read("got.npy")
	want, _ := read("want.npy")
	if near := slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= tolerance }); !near || !strings.Contains(said, "generated code") {
		n.Errorf("%v: the results agree: %v; it said %s", words[1:], near, said)
	}
	n.Log(words[4:], strings.TrimSpace(said))
}

// writeTranslucent writes noise in four channels.
func (n newcomer) writeTranslucent(name string) {
	picture := must(buffer.New[uint8](320, 200, 4)).Untyped()
	luxtest.Fill(n, picture, rand.New(rand.NewPCG(1, 2)).Uint64)
	if err := media.Write(filepath.Join(n.home, name), picture, media.WriteOptions{}); err != nil {
		n.Fatal(err)
	}
}

func TestTheArchiveIsQuickOnABareMachine(t *testing.T) {
	t.Chdir("../..")
	n := newcomer{t, t.TempDir()}
	if err := (release{dir: n.home, version: "v0", platforms: []string{native}}).build(); err != nil {
		t.Fatal(err)
	}
	must(runGo(nil, "run", "./tools/demo", "-o", filepath.Join(n.home, "photo.dng")))
	name := "lux-v0-" + strings.ReplaceAll(native, "/", "-")
	n.run(nil, "sha256sum", "--check", name+".tar.gz.sha256")
	n.run(nil, "tar", "xzf", name+".tar.gz", "--strip-components=1")
	if said := n.run(bare, "./lux", "--version"); !strings.Contains(said, "v0") || !strings.Contains(said, "without the window") {
		t.Errorf("the version is %q", said)
	}
	n.run(bare, "./lux", "run", "camera", "photo.dng", "-o", "photo.png")
	n.writeTranslucent("translucent.png")
	for _, v := range precompile.Common {
		for _, settings := range v.Settings() {
			words := []string{"./lux", "run", v.Entry, "photo.png"}
			if v.Entry == "camera" {
				words[3] = "photo.dng"
			}
			if settings["alpha"] == "yes" {
				words[3] = "translucent.png"
			}
			for choice, value := range settings {
				words = append(words, "--set", choice+"="+value)
			}
			n.compare(words...)
		}
	}
	if cached, _ := filepath.Glob(filepath.Join(n.home, ".cache/lux/plans/*")); len(cached) == 0 {
		t.Error("the runs with LLVM left nothing in the cache")
	}
}
