package tuning

import (
	"math"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/schedule/auto"
)

var unsharp = Key{
	Pipeline: "out", Outline: "5dc6fb079fee36a2", Target: "cpu", Shapes: []string{"in: float32 [640 480 3]", "out: float32 [640 480 3]"},
	Device: "znver3, 2 cores", Fingerprint: "46ddfea8be4d5761fea365e7a7065da6",
}

// Users commit these files, so this one must never be written anew.
func TestVersion1Opens(t *testing.T) {
	found := Folders{{FS: os.DirFS("testdata")}}.Find(unsharp)
	if len(found) != 1 || len(found[0].Choices) != 5 {
		t.Fatalf("%+v", found)
	}
	if diff := cmp.Diff(auto.Choice{Stage: "out", Lanes: 16, Unroll: [4]int{1, 1, 3, 1}, Strip: 60}, found[0].Choices[4]); diff != "" {
		t.Error(diff)
	}
}

func TestWritersAtOnceLoseNothing(t *testing.T) {
	dir := t.TempDir()
	shared := buffer.Must(Save(dir, Record{Key: unsharp, TunedMS: 0.5}, nil))
	var wg sync.WaitGroup
	for _, ms := range []float64{3, 1, 4, 2} {
		wg.Go(func() {
			first := buffer.Must(Save(dir, Record{Key: unsharp, TunedMS: 10 * ms}, []File{shared}))
			buffer.Must(Save(dir, Record{Key: unsharp, TunedMS: ms}, []File{first}))
		})
	}
	wg.Wait()
	var times []float64
	for _, file := range (Folders{OnDisk(dir)}).Find(unsharp) {
		times = append(times, file.TunedMS)
	}
	if !slices.Equal(times, []float64{1, 2, 3, 4}) {
		t.Errorf("the folder has the times %v", times)
	}
}

func TestAnyNameMakesAFileInTheFolder(t *testing.T) {
	for _, name := range []string{"", "../up", "a/b-c", ".", "%d\n*?", string(make([]byte, 999))} {
		dir, key := t.TempDir(), Key{Pipeline: name, Target: "cpu"}
		if _, err := Save(dir, Record{Key: key}, nil); err != nil || len(Folders{OnDisk(dir)}.Find(key)) != 1 {
			t.Errorf("%q: %v", name, err)
		}
	}
}

func agrees[T buffer.Element](rounding bool, want []T, at int, got T) bool {
	changed := slices.Clone(want)
	changed[at] = got
	bytes := func(values []T) []byte { return buffer.Must(buffer.Must(buffer.Wrap(values)).Untyped().Bytes()) }
	return Agree(buffer.TypeOf[T](), bytes(changed), bytes(want), rounding)
}

func TestAgree(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	floats, levels := append(make([]float32, 99), 100, nan, inf), append(make([]uint8, 99), 200)
	for i, c := range []struct{ got, want bool }{
		{agrees(false, levels, 0, 0), true},
		{agrees(false, levels, 0, 1), false},
		{agrees(true, levels, 0, 1), true},
		{agrees(true, levels, 0, 2), false},
		{agrees(true, []bool{true, false}, 1, true), false},
		{agrees(true, floats, 0, 0.05), true},
		{agrees(true, floats, 0, 0.2), false},
		{agrees(true, floats, 0, nan), false},
		{agrees(true, floats, 100, -nan), true},
		{agrees(true, floats, 101, 1e30), false},
	} {
		if c.got != c.want {
			t.Errorf("case %d gives %v", i, c.got)
		}
	}
}
