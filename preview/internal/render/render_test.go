package render

import (
	"image"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/media"
	"github.com/lux/lux/preview/internal/pixels"
	"github.com/lux/lux/preview/internal/view"
)

var (
	x, y    = lux.NewVar("x"), lux.NewVar("y")
	xy      = lux.Vars{x, y}
	picture = image.Rect(0, 0, 1024, 512)
	fitted  = view.View{}.Showing(image.Rect(0, 0, 256, 128), picture)
	closeUp = fitted.Zoomed(2, fitted.Middle())
)

// ramp is a quarter of x.
func ramp() *Content {
	b := buffer.Must(buffer.New[uint8](picture.Dx(), picture.Dy()))
	_ = b.FillFunc(func(at []int) uint8 { return uint8(at[0] / 4) })
	return &Content{Inputs: []*buffer.Untyped{b.Untyped()}}
}

type rig struct {
	*Worker
	t       *testing.T
	results chan *Result
}

// start takes each stage to cost so many nanoseconds a pixel, until that is measured.
func start(t *testing.T, target string, perPixel float64, out lux.Output) rig {
	stages, err := NewStages(lux.Program{Outputs: []lux.Output{out}}, luxtest.Options(t, target))
	if err != nil {
		t.Fatal(err)
	}
	for _, st := range stages.list {
		st.perPixel = perPixel
	}
	r := rig{t: t, results: make(chan *Result, 100)}
	r.Worker = Start(stages, func(result *Result) { r.results <- result })
	t.Cleanup(func() {
		if a, b := r.Close(), stages.Close(); a != nil || b != nil {
			t.Error(a, b)
		}
	})
	return r
}

func (r rig) next() *Result {
	r.t.Helper()
	select {
	case result := <-r.results:
		return result
	case <-time.After(time.Minute):
		r.t.Fatal("there was no answer")
		return nil
	}
}

// exact skips any drafts.
func (r rig) exact() *Result {
	r.t.Helper()
	for {
		if result := r.next(); result.Err != nil {
			r.t.Fatal(result.Err)
		} else if result.After.Reduction == 1 {
			return result
		}
	}
}

func (r rig) expectAt(result *Result, p image.Point, want uint64) {
	r.t.Helper()
	if got, err := pixels.At(result.Values, p); err != nil || got[0] != want {
		r.t.Errorf("%v is %v, not %d: %v", p, got, want, err)
	}
}

func request(v view.View) Request { return Request{View: v, Params: &Params{}, Initial: &Params{}} }

func TestOnlyWhatShowsIsComputed(t *testing.T) {
	in, computed := lux.NewInput[uint8]("in", 2), make(chan image.Rectangle, 10)
	seen := lux.Inspect("seen", in, func(_ *lux.Call, b *buffer.Buffer[uint8]) error { computed <- pixels.Bounds(b.Untyped()); return nil })
	r := start(t, luxtest.CPU, 1, lux.Define("out", xy, seen.At(x, y)).SizedLike(in))
	r.Post(request(closeUp), ramp())
	r.expectAt(r.exact(), image.Pt(500, 250), 125)
	if got := <-computed; got != image.Rect(448, 224, 448+256, 288) {
		t.Errorf("%v was computed", got)
	}
	r.Post(request(closeUp.Stepped(1, closeUp.Middle())), nil)
	if r.exact(); len(computed) > 0 {
		t.Errorf("zooming in computed %v again", <-computed)
	}
	saved := make(chan image.Rectangle)
	r.Export(func(values *buffer.Untyped, _ media.WriteOptions, _ error) { saved <- pixels.Bounds(values) })
	if got := <-saved; got != picture {
		t.Errorf("%v was exported", got)
	}
}

func TestADraftGoesFirstAndANewRequestStopsTheExactRun(t *testing.T) {
	in, level := lux.NewInput[uint8]("in", 2), lux.NewParam[uint8]("level", 0)
	stuck := make(chan bool)
	seen := lux.Inspect("seen", in, func(call *lux.Call, b *buffer.Buffer[uint8]) error {
		if b.Width() == picture.Dx() && level.In(call) == 0 {
			stuck <- true
			<-call.Context().Done()
		}
		return call.Context().Err()
	}, level)
	r := start(t, luxtest.CPU, 500, lux.Define("out", xy, seen.At(x, y).Or(level)).SizedLike(in))
	r.Post(request(fitted), ramp())
	draft := r.next()
	if got, _ := draft.After.Layer.Pixels.At(100, 60); draft.After.Reduction != 4 || draft.Picture != picture || draft.Values != nil || got != 0xff646464 {
		t.Fatalf("the first answer is %+v, with %x", draft, got)
	}
	<-stuck
	newer := request(fitted)
	newer.Params = &Params{[]lux.Arg{level.Bind(1)}, 1}
	r.Post(newer, nil)
	if draft = r.next(); draft.After.Reduction != 4 || draft.Request != newer {
		t.Fatalf("the second answer is %+v", draft)
	}
	r.expectAt(r.exact(), image.Pt(400, 0), 101)
}

func TestDemandingPipelinesShow(t *testing.T) {
	in := lux.NewInput[uint8]("in", 2)
	in.Buffer().Require(in.Extent(0).GeK(1000), "it is too small")
	half := lux.Define("half", xy, in.At(x.MulK(2), y.MulK(2))).Sized(in.Extent(0).DivK(2), in.Extent(1).DivK(2))
	half.Buffer().RequireMin(0, lux.I(0)).RequireExtent(0, in.Extent(0).DivK(2))
	r := start(t, luxtest.CPU, 1e4, half)
	small := image.Rect(0, 0, 512, 256)
	r.Post(request(fitted.Showing(fitted.Area, small).Zoomed(4, fitted.Middle())), ramp())
	result := r.exact()
	if r.expectAt(result, image.Pt(256, 128), 128); result.Picture != small {
		t.Errorf("the picture is %v", result.Picture)
	}
	r.Post(request(fitted), &Content{Inputs: []*buffer.Untyped{buffer.Must(buffer.New[uint8](8, 8)).Untyped()}})
	if err := r.next().Err; err == nil || !strings.Contains(err.Error(), "it is too small") {
		t.Errorf("a refused input gave %v", err)
	}
}

func TestEachStageHasItsOwnRegion(t *testing.T) {
	in := lux.NewInput[uint8]("in", 2)
	coarse := lux.Define("level", xy, lux.RepeatEdge(in).At(x.MulK(4), y.MulK(4)))
	fine := lux.Define("level", xy, coarse.At(x.DivK(4), y.DivK(4)))
	table := lux.Define("table", lux.Vars{x}, lux.Cast[uint8](x).Not())
	r := start(t, luxtest.CPU, 1, lux.Define("out", xy, table.At(lux.Cast[int32](lux.Max(fine.At(x.SubK(4), y), fine.At(x.AddK(4), y))))).SizedLike(in))
	content := ramp()
	for name, want := range map[string]struct {
		region image.Rectangle
		value  uint64
	}{"in": {picture, 5}, "level": {image.Rect(-1, 0, 257, 128), 20}, "level#2": {picture, 5}, "table": {image.Rect(0, 0, 256, 1), 235}} {
		q := request(fitted)
		q.Stage = slices.Index(r.stages.Names(), name)
		r.Post(q, content)
		result := r.exact()
		if content = nil; result.Picture != want.region {
			t.Errorf("%s is %v, not %v", name, result.Picture, want.region)
		}
		r.expectAt(result, image.Pt(20, 0), want.value)
	}
}

func TestADeviceComputesInBandsUnlessEachNeedsEverything(t *testing.T) {
	in := lux.NewInput[uint8]("in", 2)
	row := lux.Range("row", in.Min(1), in.Extent(1))
	for bands, value := range map[int64]lux.Expr[uint8]{8: in.At(x, y), 1: lux.Maximum(in.At(x, row), row)} {
		r := start(t, luxtest.Vulkan, 1e3, lux.Define("out", xy, value).SizedLike(in))
		src := source{stages: r.stages, stage: r.stages.list[0], inputs: ramp().Inputs}
		if err := src.measure(); err != nil {
			t.Fatal(err)
		}
		if got := src.bands(src.whole); int64(len(got)) != bands {
			t.Errorf("there are %d bands, not %d", len(got), bands)
		}
		if bands == 1 {
			continue
		}
		values, _, err := src.compute(t.Context(), picture)
		if err != nil || !slices.Equal(buffer.Must(values.Bytes()), buffer.Must(src.inputs[0].Bytes())) {
			t.Errorf("the bands do not make up the picture: %v", err)
		}
	}
}

// gated adds a parameter to its input. Each run waits to be let through, twice.
func gated() (_ lux.Output, level lux.Param[uint8], gate chan bool) {
	in, level, gate := lux.NewInput[uint8]("in", 2), lux.NewParam[uint8]("level", 0), make(chan bool)
	seen := lux.Inspect("seen", in, func(*lux.Call, *buffer.Buffer[uint8]) error { <-gate; <-gate; return nil })
	return lux.Define("out", xy, seen.At(x, y).Add(level)).SizedLike(in), level, gate
}

func TestAnExportIsOfWhatWasAskedForAtTheTime(t *testing.T) {
	out, level, gate := gated()
	r := start(t, luxtest.CPU, 1, out)
	r.Post(request(fitted), ramp())
	gate <- true // the worker is busy

	wanted, saved := request(fitted), make(chan *buffer.Untyped, 1)
	wanted.Params = &Params{[]lux.Arg{level.Bind(7)}, 1}
	r.Post(wanted, nil)
	r.Export(func(values *buffer.Untyped, _ media.WriteOptions, _ error) { saved <- values })
	r.Post(request(fitted), &Content{Inputs: []*buffer.Untyped{buffer.Must(buffer.New[uint8](8, 8)).Untyped()}})
	close(gate)
	r.expectAt(&Result{Values: <-saved}, image.Pt(400, 0), 107)
}

func TestAPictureThatWasFinishedAsItWasInterruptedStillShows(t *testing.T) {
	out, level, gate := gated()
	r := start(t, luxtest.CPU, 1e9, out)
	small := &Content{Mosaic: true, Inputs: []*buffer.Untyped{buffer.Must(buffer.New[uint8](8, 8)).Untyped()}} // too small for a draft
	// New content is never interrupted, so it arrives while the window is hidden.
	r.Post(request(view.View{}), small)
	r.Export(func(*buffer.Untyped, media.WriteOptions, error) {})
	gate <- true
	gate <- true

	q := request(fitted)
	q.Split, q.Params = true, &Params{[]lux.Arg{level.Bind(7)}, 1}
	r.Post(q, nil)
	for range 3 { // "after" is done, and "before" has begun
		gate <- true
	}
	q.Split = false
	r.Post(q, nil)
	close(gate)
	r.expectAt(r.exact(), image.Pt(1, 1), 7)
}
