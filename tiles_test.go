package lux_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/schedule"
	"github.com/lux/lux/vk"
	"github.com/lux/lux/vk/vktest"
)

const (
	smallMemory = 1 << 20
	// An image of int32 of this size takes more than that.
	tiledWidth, tiledHeight = 601, 523
)

func deviceWith(t *testing.T, options vk.Options) lux.Options {
	return lux.Options{Observe: func(_ string, s ir.Stmt) error { return ir.CheckStmt(s) }, Device: vktest.Open(t, options)}
}

func largeImage() *buffer.Buffer[int32] {
	return moved(noisy(blank[int32](tiledWidth, tiledHeight)), -7, 40)
}

func TestAJobLargerThanTheDeviceRunsInTiles(t *testing.T) {
	around := func(src lux.Source[int32]) lux.Expr[int32] {
		return src.At(x.SubK(3), y.AddK(2)).MulK(5).Add(src.At(x.AddK(1), y.SubK(9)))
	}
	define := func(name string, v lux.Expr[int32]) *lux.Func[int32] {
		return lux.Define(name, lux.Vars{x, y}, v).SizedLike(image)
	}
	edge := lux.RepeatEdge(image)
	scan, _, _ := lux.RunningSum(image, 1)
	own := define("own", image.At(x, y))
	for name, outputs := range map[string][]lux.Output{
		"edges of the whole":  {define("f", around(edge).Add(around(lux.Mirror(image)), around(lux.MirrorInterior(image)), around(lux.Constant(image, lux.I(9)))))},
		"shapes of the whole": {define("f", own.At(x, y).Add(image.Extent(0), image.Min(1), image.Buffer().Stride(1), own.Buffer().Extent(1))), own},
		"transposed":          {define("f", edge.At(y, x))},
		"two sizes and a table": {
			lux.Define("half", lux.Vars{x, y}, edge.At(x.MulK(2), y.MulK(2))).Sized(image.Extent(0).DivK(2), image.Extent(1).DivK(2)),
			define("f", lux.NewTable[int32]("table", 4, 5, 6).At(around(edge).ModK(3))),
		},
		"a scan down columns": {scan},
	} {
		t.Run(name, func(t *testing.T) {
			for _, profile := range []vk.Profile{vk.Native, vk.Minimum} {
				opts := deviceWith(t, vk.Options{Profile: profile, MemoryLimit: smallMemory})
				if stats := agree(t, opts, largeImage(), outputs...).Stats(); stats.Tiles < 4 || stats.Compiles != 1 || stats.HostStages != 0 || stats.Runs != 1 {
					t.Errorf("%+v", stats)
				}
			}
		})
	}
}

func TestLargeIntermediatesAndACrowdedDeviceTakeTiles(t *testing.T) {
	r, gain := lux.Range("r", lux.I(0), lux.I(64)), lux.NewParam[int32]("gain", 1)
	deep := lux.Define("deep", lux.Vars{x, y, z}, image.At(x, y).Add(z))
	f := lux.Define("f", lux.Vars{x, y}, lux.Sum(deep.At(x, y, r), r).Mul(gain))
	src := noisy(blank[int32](200, 200))
	for _, crowded := range []bool{false, true} {
		opts := deviceWith(t, vk.Options{MemoryLimit: smallMemory})
		if crowded {
			other := buffer.Must(buffer.NewWith[uint8](buffer.Options{Device: opts.Device}, smallMemory*3/4))
			defer other.Close()
		} else {
			opts.Schedule = schedule.New()
			opts.Schedule.Func(deep).ComputeRoot()
		}
		p, dst := compile(t, opts, f), blank[int32](200, 200)
		for k := range int32(3) {
			job, err := p.Start(t.Context(), image.Bind(src), gain.Bind(k), f.Into(dst))
			check(t, err)
			expect(t, dst, func(at ...int) int32 { return k * (64*noise(at...) + 63*32) })
			check(t, job.Wait())
		}
		if stats := p.Stats(); stats.Tiles == 0 || stats.Compiles != 2 {
			t.Errorf("%+v", stats)
		}
	}
}

func TestEveryTilePrintsAndRequires(t *testing.T) {
	var printed strings.Builder
	last := lux.NewParam[int32]("last", tiledHeight)
	v := lux.PrintWhen(x.EqK(0), lux.Require(y.Le(last), image.At(x, y), "too far"), "row", y)
	f, opts := lux.Define("f", lux.Vars{x, y}, v), deviceWith(t, vk.Options{MemoryLimit: 2 * smallMemory})
	opts.Print = &printed
	p, src, dst := compile(t, opts, f), noisy(blank[int32](tiledWidth, tiledHeight)), blank[int32](tiledWidth, tiledHeight)
	run(t, p, image.Bind(src), f.Into(dst))
	for row := range tiledHeight {
		if line := fmt.Sprintf("row: %d, %d\n", noise(0, row), row); !strings.Contains(printed.String(), line) {
			t.Fatalf("%d tiles did not print %s", p.Stats().Tiles, line)
		}
	}
	expectError(t, p.Run(t.Context(), image.Bind(src), last.Bind(tiledHeight-2), f.Into(dst)), "too far")
	// The log of prints takes half of the device in any tile, so finer ones would not help.
	if stats := p.Stats(); stats.Tiles > 2*128 || stats.Compiles > 2 {
		t.Errorf("%+v", stats)
	}
}

func wrapped(w, h int) *buffer.Buffer[int32] {
	return buffer.Must(buffer.Wrap(make([]int32, w*h), w, h))
}

func TestTilesMakeRoomAfterAWholeRunAndTakeTurns(t *testing.T) {
	_, out := blur()
	p := compile(t, deviceWith(t, vk.Options{MemoryLimit: smallMemory}), out)
	// Its staging memory stays with the pipeline.
	run(t, p, image.Bind(wrapped(352, 352)), out.Into(wrapped(352, 352)))
	if p.Stats().Tiles != 0 {
		t.Fatal("the first run took tiles")
	}
	runBlur(t, p, out, tiledWidth, tiledHeight)

	src, jobs := noisy(blank[int32](640, 768)), map[*buffer.Buffer[int32]]*lux.Job{}
	other := buffer.Must(buffer.NewWith[uint8](buffer.Options{Device: p.Device()}, smallMemory*5/8))
	defer other.Close()
	for range 4 {
		dst := blank[int32](640, 768)
		job, err := p.Start(t.Context(), image.Bind(src), out.Into(dst))
		check(t, err)
		jobs[dst] = job
	}
	for dst, job := range jobs {
		check(t, job.Wait())
		expect(t, dst, blurred(640, 768))
	}
}

func TestAnInputThatReachedACrowdedDeviceMakesRoomForTiles(t *testing.T) {
	_, out := blur()
	p := compile(t, deviceWith(t, vk.Options{Profile: vk.NVIDIA, MemoryLimit: smallMemory}), out)
	other := buffer.Must(buffer.NewWith[uint8](buffer.Options{Device: p.Device()}, smallMemory/2))
	defer other.Close()
	runBlur(t, p, out, 352, 352)
}

// A trigger is a writer that acts at its first write.
type trigger struct {
	once sync.Once
	act  func()
}

func (w *trigger) Write(p []byte) (int, error) {
	w.once.Do(w.act)
	return len(p), nil
}

func TestClosingTheDeviceWaitsForAllTheTiles(t *testing.T) {
	device, closed := buffer.Must(vk.Open(vk.Options{MemoryLimit: 2 * smallMemory})), make(chan error, 1)
	midway := &trigger{act: func() {
		go func() { closed <- device.Close() }()
		for device.Admit() == nil {
			device.Dismiss()
		}
	}}
	f, dst := lux.Define("f", lux.Vars{x, y}, lux.PrintWhen(x.EqK(0), image.At(x, y), "row")), blank[int32](tiledWidth, tiledHeight)
	run(t, compile(t, lux.Options{Device: device, Print: midway}, f), image.Bind(noisy(blank[int32](tiledWidth, tiledHeight))), f.Into(dst))
	check(t, <-closed)
	expect(t, dst, noise)
}

func TestIntermediatesAreCutBesideAnInputThatIsNeededWhole(t *testing.T) {
	const entries, depth = 150_000, 256
	r, gain := lux.Range("r", lux.I(0), lux.I(depth)), lux.NewParam[int32]("gain", 1)
	// Its update keeps it from being inlined.
	deep := lux.Define("deep", lux.Vars{z, x, y}, lux.RepeatEdge(line).At(image.At(x, y).MulK(500).Add(z)))
	lux.Update("mix", lux.Over{r}, deep.Cell(r, x, y).Add(gain))
	f := lux.Define("f", lux.Vars{x, y}, deep.At(image.At(x, y).ModK(depth), x, y))
	p, dst := compile(t, deviceWith(t, vk.Options{MemoryLimit: smallMemory}), f), blank[int32](64, 64)
	var compiles []int64
	for k := range int32(2) {
		run(t, p, line.Bind(noisy(blank[int32](entries))), image.Bind(noisy(blank[int32](64, 64))), gain.Bind(k), f.Into(dst))
		expect(t, dst, func(at ...int) int32 { return noise(501*int(noise(at...))) + k })
		compiles = append(compiles, p.Stats().Compiles)
	}
	if p.Stats().Tiles == 0 || compiles[0] != compiles[1] {
		t.Errorf("%d tiles, and compiles %d", p.Stats().Tiles, compiles)
	}
}

func TestWhatCannotBeTiledIsRefusedWithItsSizes(t *testing.T) {
	rx, ry := wholeImage()
	total := lux.Define("total", nil, lux.Sum(image.At(rx, ry), rx, ry))
	inspected := lux.Inspect("look", image, func(*lux.Call, *buffer.Buffer[int32]) error { return nil })
	for want, v := range map[string]lux.Expr[int32]{"with 1.2 MiB of image": total.At(), "extern stage look": inspected.At(x, y)} {
		f := lux.Define("f", lux.Vars{x, y}, image.At(x, y).Add(v))
		dst := noisy(blank[int32](tiledWidth, tiledHeight))
		err := compile(t, deviceWith(t, vk.Options{MemoryLimit: smallMemory}), f).Run(t.Context(), image.Bind(noisy(blank[int32](tiledWidth, tiledHeight))), f.Into(dst))
		expectError(t, err, "needs 2.4 MiB", "has 1.0 MiB", want)
		if expect(t, dst, noise); !errors.Is(err, buffer.ErrOutOfMemory) {
			t.Error(err)
		}
	}
}

func TestMoreBindingsThanAKernelHasTakeTiles(t *testing.T) {
	opts := deviceWith(t, vk.Options{Profile: vk.Minimum, Restrict: func(c *plan.Capabilities) { c.MaxBindingBytes = 256 << 10 }})
	if p := agree(t, opts, largeImage(), lux.Define("f", lux.Vars{x, y}, image.At(x, y).MulK(3)).SizedLike(image)); p.Stats().Tiles == 0 {
		t.Error("it ran whole")
	}
}

func TestLongWorkTakesSeveralSubmissions(t *testing.T) {
	rx, ry := wholeImage()
	serial := lux.Define("serial", lux.Vars{x}, lux.I(0)).Sized(lux.I(2))
	lux.Update("fold", lux.Over{rx, ry}, serial.Cell(x).Set(serial.At(x).MulK(3).Add(image.At(rx, ry))))
	wide := lux.Define("wide", lux.Vars{x, y}, costly(image.At(x, y), 1)).SizedLike(image)
	summed := lux.Define("summed", lux.Vars{x}, lux.Sum(image.At(rx, ry).Xor(x), rx, ry).Add(x)).Sized(lux.I(64))
	for _, f := range []*lux.Func[int32]{serial, wide, summed} {
		opts := deviceWith(t, vk.Options{Profile: vk.NVIDIA, Restrict: func(c *plan.Capabilities) { c.MaxWork, c.MaxSerialWork = 1<<20, 1<<14 }})
		if stats := agree(t, opts, noisy(blank[int32](300, 200)), f).Stats(); stats.Submissions < 3 || stats.Submissions > 400 {
			t.Errorf("%s took %d submissions", f.Untyped().Name(), stats.Submissions)
		}
	}
}

// A fuse is a context that is cancelled once it has been looked at so many times.
type fuse struct {
	context.Context
	looks atomic.Int32
}

func (f *fuse) Err() error {
	if f.looks.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancellingInterruptsOneIteration(t *testing.T) {
	// Each step needs the one before, so this is one call of a kernel, and would take days.
	inner, outer := lux.Range("inner", lux.I(0), lux.I(1<<14)), lux.Range("outer", lux.I(0), lux.I(1<<29))
	state := lux.Define("state", nil, lux.I(1))
	lux.Update("step", lux.Over{inner, outer}, state.Cell().Set(state.At().MulK(69069).Add(inner).Xor(outer)))
	for _, dynamic := range []bool{false, true} {
		p, dst := compile(t, lux.Options{Target: "cpu", Dynamic: dynamic}, state), blank[int32]()
		if err := p.Prepare(state.Into(dst)); err != nil {
			t.Fatal(err)
		}
		for range 2 {
			ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
			err := p.Run(ctx, state.Into(dst))
			if cancel(); !errors.Is(err, context.DeadlineExceeded) {
				t.Error(err)
			}
		}
	}
}

func TestCancellingStopsLongWork(t *testing.T) {
	// This would take many minutes.
	r := lux.Range("r", lux.I(0), lux.I(4000))
	f := lux.Define("f", lux.Vars{x, y}, lux.Sum(costly(costly(x.Add(y, r), 1), 2), r))
	each(t, luxtest.Compiled, func(t *testing.T, opts lux.Options) {
		ctx, dst := &fuse{Context: t.Context()}, blank[int32](256, 100_000)
		ctx.looks.Store(5)
		if err := compile(t, opts, f).Run(ctx, f.Into(dst)); !errors.Is(err, context.Canceled) {
			t.Error(err)
		}
		if _, err := dst.At(0, 0); !errors.Is(err, buffer.ErrUnfinished) {
			t.Error(err)
		}
	})
}
