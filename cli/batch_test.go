package cli_test

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/cli"
	"github.com/lux/lux/media"
)

// brighten adds a choice and a parameter to each value, in the file's own type and rank.
var brighten = cli.Entry{
	Name: "brighten", Summary: "add to each value", Group: "tone",
	Build: cli.ByType(brightenAs[uint8], brightenAs[uint16], nil),
	Metadata: func(file *media.File) (cli.Settings, error) {
		if strings.HasPrefix(filepath.Base(file.Path), "dark") {
			return cli.Settings{"lift": "100"}, nil
		}
		return nil, nil
	},
}

func brightenAs[T uint8 | uint16](f *cli.Form) lux.Program {
	at := lux.Vars{lux.NewVar("x"), lux.NewVar("y"), lux.NewVar("c")}[:f.Rank()]
	in, step := lux.NewInput[T]("in", len(at)), f.Int("step", 1, 0, 9, "what to add")
	if f.OneOf("way", "which way", "up", "down") == "down" {
		step = -step
	}
	var coordinates []lux.Value[int32]
	for _, v := range at {
		coordinates = append(coordinates, v)
	}
	out := lux.Define("out", at, in.At(coordinates...).AddK(T(step)).Add(lux.NewParam[T]("lift", 0)))
	return lux.Program{Outputs: []lux.Output{out.SizedLike(in)}}
}

func save[T uint8 | uint16](t *testing.T, path string, values []T, extents ...int) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, media.Write(path, buffer.Must(buffer.From(values, extents...)).Untyped(), media.WriteOptions{}))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tree gives all that is under the working folder.
func tree(t *testing.T) map[string]string {
	files := map[string]string{}
	must(t, filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path) // a folder has none
		files[filepath.ToSlash(path)] = string(data)
		return err
	}))
	return files
}

func expectNames(t *testing.T, dir, want string) {
	t.Helper()
	var names []string
	for _, e := range buffer.Must(os.ReadDir(dir)) {
		names = append(names, e.Name())
	}
	if got := strings.Join(names, " "); got != want {
		t.Errorf("%s holds %q, not %q", dir, got, want)
	}
}

func TestEachFileHasItsOwnTypeRankAndMetadata(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "grey.png", []uint8{1, 2}, 2, 1)
	save(t, "dark.TIF", []uint8{1, 2}, 1, 2)
	save(t, "deep.pgm", []uint16{0x1234}, 1, 1)
	save(t, "colour.ppm", []uint8{1, 2, 3}, 1, 1, 3)
	r := command(t.Context(), brighten, "run brighten *.* -o new/out --target eval --set step=2")
	if r.status != 0 || strings.Count(r.stderr, "\n") != 1 || !strings.Contains(r.stderr, "wrote 4 of 4 in new/out") || strings.Contains(r.stderr, "\r") {
		t.Fatalf("%+v", r)
	}
	expectNames(t, "new/out", "colour.ppm dark.TIF deep.png grey.png")
	expectPixels(t, "new/out/grey.png", 3, 4)
	expectPixels(t, "new/out/dark.TIF", 103, 104)
	expectPixels(t, "new/out/deep.png", 0x36, 0x12)
	expectPixels(t, "new/out/colour.ppm", 3, 4, 5)

	if r := command(t.Context(), brighten, "run brighten grey.png -o one --format npy --target eval --set type=uint16 --set way=down"); r.status != 0 {
		t.Fatalf("%+v", r)
	}
	expectPixels(t, "one/grey.npy", 0, 1, 1, 2)
}

func TestAStreamKeepsDeepFrames(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "in0.png", []uint16{0x1234, 0x1234, 0x1234}, 1, 1, 3)
	if r := command(t.Context(), brighten, "stream brighten -i in%d.png -o out%d.png --target eval"); r.status != 0 {
		t.Fatalf("%+v", r)
	}
	expectPixels(t, buffer.Must(filepath.Glob("out*"))[0], 0x35, 0x12, 0x35, 0x12, 0x35, 0x12)
}

func TestMixedSizesTakeFewCompiles(t *testing.T) {
	t.Chdir(t.TempDir())
	for n := 5; n < 25; n++ {
		save(t, fmt.Sprintf("%d.png", n), make([]uint8, n*(n+1)), n, n+1)
	}
	if r := command(t.Context(), brighten, "run brighten *.png -o out --target cpu"); r.status != 0 || !strings.Contains(r.stderr, "with 2 compile(s)") {
		t.Errorf("%+v", r)
	}
}

func TestBadFilesAreListedAndTheRestAreDone(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"a.png", "c.png", "d.png", "out/b.png", "out/d.png/x.png"} {
		save(t, name, []uint8{1}, 1, 1)
	}
	save(t, "line.npy", []uint8{1}, 1)
	must(t, os.WriteFile("b.png", []byte("\x89PNG"), 0o600))
	r := command(t.Context(), brighten, "run brighten a.png b.png gone.png line.npy c.png d.png -o out --target eval")
	lines := strings.Split(r.stderr, "\n")
	if r.status != 1 || len(lines) != 7 {
		t.Fatalf("%+v", r)
	}
	for i, want := range []string{"cannot read b.png", "cannot read gone.png", "cannot use line.npy", "d.png: cannot write out", "wrote 2 of 6", "tool: 4 of 6 failed"} {
		if !strings.Contains(lines[i], want) {
			t.Errorf("%q lacks %q", lines[i], want)
		}
	}
	expectNames(t, "out", "a.png b.png c.png d.png")
	expectPixels(t, "out/b.png", 1)
	expectPixels(t, "out/c.png", 2)
}

func TestAnOddNameIsListedAsText(t *testing.T) {
	t.Chdir(t.TempDir())
	if r := command(t.Context(), brighten, "run brighten \x1b[2J.png -o out --target eval"); !strings.HasPrefix(r.stderr, `cannot read "\x1b[2J.png": `) {
		t.Errorf("%+v", r)
	}
}

func TestNumbersGoToArraysUnlessAFormatIsGiven(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "a.jpg", []uint8{1}, 1, 1)
	counts := cli.Entry{Name: "counts", Build: func(f *cli.Form) lux.Program {
		f.Numbers()
		return brightenAs[uint8](f)
	}}
	for _, flags := range []string{"", " --format png"} {
		if r := command(t.Context(), counts, "run counts a.jpg -o out --target eval"+flags); r.status != 0 {
			t.Fatalf("%+v", r)
		}
	}
	expectNames(t, "out", "a.npy a.png")
}

func TestSeveralInputsAreTakenInTurnOrFixed(t *testing.T) {
	t.Chdir(t.TempDir())
	for i, name := range []string{"1a", "1b", "2a", "2b"} {
		save(t, name+".png", []uint8{uint8(40 - i*i)}, 1, 1)
	}
	if r := command(t.Context(), pair, "run pair ??.png -o sums -o differences --target eval"); r.status != 0 {
		t.Fatalf("%+v", r)
	}
	expectNames(t, "sums", "1a.png 2a.png")
	expectPixels(t, "differences/1a.png", 1)
	expectPixels(t, "differences/2a.png", 5)
	if r := command(t.Context(), pair, "run pair ?b.png --input a=1a.png -o sums -o differences --target eval"); r.status != 0 {
		t.Fatalf("%+v", r)
	}
	expectPixels(t, "differences/1b.png", 1)
	expectPixels(t, "differences/2b.png", 9)
}

func TestABatchIsRefusedBeforeAnythingIsWritten(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"in/a.png", "in/b.png", "in/b.tif", "other/a.png", "twins/a.png", "soft/x.png", "hard/x.png"} {
		save(t, name, []uint8{1}, 1, 1)
	}
	must(t, os.Symlink("in", "link"))
	must(t, os.Symlink("../in/a.png", "soft/b.png"))
	must(t, os.Symlink("a.png", "twins/b.png"))
	must(t, os.Link("in/a.png", "hard/b.png"))
	before := tree(t)
	for _, c := range []struct {
		status      int
		line, cause string
	}{
		{1, "brighten in/*.png -o in", "would replace the input in/a.png"},
		{1, "brighten in/*.png -o link/", "would replace the input"},
		{1, "brighten in/*.png -o new/../in", "would replace the input"},
		{1, "brighten link/*.png -o " + buffer.Must(filepath.Abs("in")), "would replace the input"},
		{1, "brighten in/*.png -o soft", "would replace the input in/a.png"},
		{1, "brighten in/*.png -o hard", "would replace the input in/a.png"},
		{1, "brighten in/*.png -o twins", "both in/a.png and in/b.png"},
		{1, "brighten in/a.png other/a.png -o new", "both in/a.png and other/a.png"},
		{1, "brighten in/a.png in/a.png -o new", "both in/a.png and in/a.png"},
		{1, "brighten in/b.* -o new --format jpg", "both in/b.png and in/b.tif"},
		{1, "pair in/a.png --input b=other/a.png -o new -o other", "would replace the input other/a.png"},
		{1, "pair in/a.png --input b=gone.png -o new -o newer", "cannot read gone.png"},
		{1, "brighten in/*.png -o new --set step=10", "whole number from 0 to 9"},
		{1, "brighten in/*.png -o new --set way=left", "choose from up, down"},
		{1, "brighten in/*.png -o new --set type=float32", "choose from uint8, uint16"},
		{1, "brighten in/*.png -o new --set stop=1", "choose from lift, rank, step, type, way"},
		{1, "brighten in/*.png -o new --target gpu", "no target"},
		{1, "brighten in/*.png -o other/a.png/new", "cannot write in other/a.png/new"},
		{2, "pair in/*.png -o in/new -o link/new", "given twice"},
		{2, "pair in/* -o new -o newer", "at a time, and there are 3"},
		{2, "pair in/*.png -o new -o x.png", "all files or all folders"},
		{2, "pair in/*.png -o new", "takes 2 output"},
		{2, "pair in/a.png --input c=in/a.png -o new -o newer", "choose from a, b"},
		{2, "brighten -o in/a.png in/b.png in/b.tif", "give -o a folder"},
		{2, "brighten in/*.png -o new --format gif", "choose from jpeg"},
		{2, "brighten in/a.png -o x.png --format jpg", "is for a folder"},
		{2, "brighten in/a.png -o -", "standard output"},
		{2, "brighten in/*.png -o new -j 0", "positive"},
	} {
		entry := map[bool]cli.Entry{true: pair, false: brighten}[strings.HasPrefix(c.line, "pair")]
		if r := command(t.Context(), entry, "run --target eval "+c.line); r.status != c.status || !strings.Contains(r.stderr, c.cause) || strings.Count(r.stderr, "\n") != 1 {
			t.Errorf("%s: %+v", c.line, r)
		}
		if diff := cmp.Diff(before, tree(t)); diff != "" {
			t.Fatalf("%s: %s", c.line, diff)
		}
	}
}

func TestInterruptKeepsOnlyWholeFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"a.png", "b.png", "c.png"} {
		save(t, name, []uint8{1}, 1, 1)
	}
	ctx, cancel := context.WithCancel(t.Context())
	stuck := brighten
	stuck.Metadata = func(file *media.File) (cli.Settings, error) {
		if file.Path == "b.png" {
			cancel()
			<-t.Context().Done()
		}
		return nil, nil
	}
	want := reply{status: 130, stderr: "brighten wrote 1 of 3 in out\ntool: interrupted\n"}
	if r := command(ctx, stuck, "run brighten *.png -o out -j 1 --target eval"); r != want {
		t.Errorf("%+v", r)
	}
	expectNames(t, "out", "a.png")
}
