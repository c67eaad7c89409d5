package bench

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/cli/device"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/media"
)

func TestSidesTakeEqualTurns(t *testing.T) {
	var turns []string
	scripted := func(name string, bests ...float64) *side {
		return &side{time: func(runs int) ([]float64, error) {
			turns = append(turns, strings.Repeat(name, runs))
			times := slices.Repeat([]float64{1e6}, runs)
			times[runs-1], bests = bests[0], bests[1:]
			return times, nil
		}}
	}
	quick, slow := scripted("q", 9, 9, 4, 1, 2), scripted("s", 500, 500, 500, 500, 500)
	if rounds, runs := alternate(t.Context(), []*side{quick, slow}, time.Second); rounds != 3 || runs != 3 {
		t.Errorf("%d rounds of %d runs", rounds, runs)
	}
	if got := strings.Join(turns, " "); got != "q s q s qqq sss qqq sss qqq sss" {
		t.Errorf("the turns were %s", got)
	}
	if got := quick.timing(); got != (Timing{MS: 2, MinMS: 1, Spread: 1.5}) {
		t.Errorf("%+v", got)
	}
}

func TestBudgetIsDivided(t *testing.T) {
	for ms, want := range map[float64][2]int{0: {20, 1000}, 1: {20, 100}, 100: {6, 3}, 1500: {3, 3}, 5000: {3, 1}} {
		if rounds, runs := divide(2*time.Second, ms); [2]int{rounds, runs} != want {
			t.Errorf("runs of %v ms get %d rounds of %d, not %v", ms, rounds, runs, want)
		}
	}
}

func agrees[T buffer.Element](got, want []T, tolerance Tolerance) bool {
	wrap := func(values []T) []*buffer.Untyped {
		return []*buffer.Untyped{buffer.Must(buffer.Wrap(values)).Untyped()}
	}
	ref := reference{outputs: wrap(want), patches: choosePatches(wrap(want), Workload{}.Sides()), tolerance: tolerance}
	return ref.check(wrap(got)) == nil
}

func TestTolerance(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	for name, ok := range map[string]bool{
		"within":          agrees([]uint8{1, 5}, []uint8{1, 2}, Tolerance{Max: 3, Share: 0.5}),
		"beyond":          !agrees([]uint8{1, 2}, []uint8{1, 6}, Tolerance{Max: 3}),
		"too few exact":   !agrees([]uint8{1, 3}, []uint8{1, 2}, Tolerance{Max: 3, Share: 0.6}),
		"most are near":   agrees([]uint8{2, 9}, []uint8{1, 2}, Tolerance{Max: 7, Share: 0.5, Near: 1}),
		"too few near":    !agrees([]uint8{3, 9}, []uint8{1, 2}, Tolerance{Max: 7, Share: 0.5, Near: 1}),
		"relative":        agrees([]float32{-100, 1}, []float32{-100, 0}, Tolerance{Relative: 0.02}),
		"not to infinity": !agrees([]float32{inf, 100, 3}, []float32{inf, 100, 0}, Tolerance{Relative: 0.02}),
		"across zero":     agrees([]int16{-1}, []int16{1}, Tolerance{Max: 2}),
		"wide integers":   !agrees([]int64{1 << 60}, []int64{1<<60 + 1}, Tolerance{}),
		"floats":          agrees([]float32{1.25}, []float32{1}, Tolerance{Max: 0.25}),
		"NaN for number":  !agrees([]float32{nan}, []float32{1}, Tolerance{Max: 1e30}),
		"same non-finite": agrees([]float32{nan, inf}, []float32{nan, inf}, Tolerance{}),
		"another size":    !agrees([]uint8{1, 2, 3}, []uint8{1, 2}, Tolerance{}),
	} {
		if !ok {
			t.Errorf("%s is misjudged", name)
		}
	}
}

func TestPatches(t *testing.T) {
	out := []*buffer.Untyped{buffer.Must(buffer.New[uint8](100, 50, 9)).Untyped()}
	if got := choosePatches(out, Whole()); len(got) != 1 || len(got[0][0]) != 0 {
		t.Errorf("the whole output is checked as %v", got)
	}
	got, last := choosePatches(out, []int{10, 5, 2}), box{{Min: 90, Extent: 10}, {Min: 45, Extent: 5}, {Min: 7, Extent: 2}}
	if len(got) != corners+seededPatches || !slices.Equal(got[corners-1][0], last) {
		t.Errorf("the patches are %v", got)
	}
}

func TestRandomInputs(t *testing.T) {
	input := Random(map[string][]int{"a": {40, 30}, "b": {40, 30}})
	values := func(name string) []float32 {
		b := buffer.Must(input(lux.BufferInfo{Name: name, Type: ir.Float32, Rank: 2}, Size{}))
		return buffer.Must(buffer.Must(buffer.As[float32](b)).Values())
	}
	a := values("a")
	if lo, hi := slices.Min(a), slices.Max(a); len(a) != 1200 || lo < -1 || hi > 1 || hi-lo < 1.9 {
		t.Errorf("%d values span %v to %v", len(a), lo, hi)
	}
	if !slices.Equal(a, values("a")) || slices.Equal(a, values("b")) {
		t.Error("the values do not follow from the input's name")
	}
	if _, err := input(lux.BufferInfo{Name: "c", Type: ir.Float32, Rank: 2}, Size{}); err == nil || !strings.Contains(err.Error(), "no extents for the input c") {
		t.Errorf("an unknown input gives %v", err)
	}
}

func valuesOf[T buffer.Element](input InputFunc, t ir.Type, rank int) []T {
	return buffer.Must(buffer.Must(buffer.As[T](buffer.Must(input(lux.BufferInfo{Type: t, Rank: rank}, Size{300, 200})))).Values())
}

func TestInputsAreSeededAndInRange(t *testing.T) {
	photo := valuesOf[float32](Photo, ir.Float32, 3)
	if lo, hi := slices.Min(photo), slices.Max(photo); lo < 0.05 || hi > 1 || hi-lo < 0.5 {
		t.Errorf("the photo spans %v to %v", lo, hi)
	}
	if !slices.Equal(photo, valuesOf[float32](Photo, ir.Float32, 3)) {
		t.Error("two photos differ")
	}
	if hi := slices.Max(valuesOf[uint16](Mosaic(media.Pattern{RedX: 1}, 10), ir.Uint16, 2)); hi < 512 || hi > 1023 {
		t.Errorf("a 10-bit mosaic reaches %d", hi)
	}
}

func TestMovedInputIsThePhotoShifted(t *testing.T) {
	picture := func(name string) []uint8 {
		b := buffer.Must(Moved("second", 2, -1)(lux.BufferInfo{Name: name, Type: ir.Uint8, Rank: 2}, Size{4, 2}))
		return buffer.Must(buffer.Must(buffer.As[uint8](b)).Values())
	}
	row := picture("first")[4:]
	if got, want := picture("second"), slices.Repeat([]uint8{row[0], row[0], row[0], row[1]}, 2); !slices.Equal(got, want) {
		t.Errorf("got %v, not %v", got, want)
	}
}

func TestTable(t *testing.T) {
	timed := func(ms float64) Outcome {
		return Outcome{Timing: Timing{MS: ms, Spread: 0.1}, Compiling: Compiling{CompileMS: 1234.25}, Correct: true}
	}
	row := func(name string, own, peer Outcome) Result {
		return Result{Workload: name, Size: [2]int{4, 3}, Target: "cpu", Device: "chip", Schedule: Manual, Outcome: own, Peers: []PeerResult{{Name: "other", Schedule: "tiled", Outcome: peer}}}
	}
	recalled := timed(16)
	recalled.Compiling = Compiling{4937, true}
	report := Report{Devices: []device.Device{{Kind: "cpu", Name: "chip"}}, Results: []Result{
		row("a", timed(0.5), timed(1)), row("b", timed(2), recalled),
		row("c", timed(27), Outcome{Error: "not installed"}), row("d", Outcome{Wrong: "off by 1"}, timed(1)),
	}}
	want := `cpu: chip
workload        size  schedule  compile ms  device ms  ms     spread  other ms     ratio  schedule
a               4x3   manual    1234        -          0.500  10%     1.00         2.00x  tiled
b               4x3   manual    1234        -          2.00   10%     16.0         8.00x  tiled
c               4x3   manual    1234        -          27.0   10%     unavailable  -      tiled
d               4x3   manual    -           -          wrong  -       1.00         -      tiled
geometric mean                                         3.00                        4.00x

to a first result  lux ms  other ms  ratio
a                  1234    1234      1.00x
b                  1234    4937*     4.00x
c                  1234    -         -
d                  -       1234      -
geometric mean     1234              2.00x
* measured in an earlier run; --recompile measures it again
other, c: not installed
`
	var got strings.Builder
	if err := report.WriteTable(&got); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got.String()); diff != "" {
		t.Error(diff)
	}
}
