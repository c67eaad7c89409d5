package modeltest

import (
	"errors"
	"flag"
	"runtime"
	"sync"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/vk"
	"github.com/lux/lux/vk/vktest"
)

var cycles = flag.Int("cycles", 2000, "the number of create-run-drop cycles")

func TestMemoryIsFlatWithoutClose(t *testing.T) {
	t.Run("cpu", func(t *testing.T) { cycle(t, lux.Options{Target: "cpu"}) })
	for name, staged := range map[string]bool{"mapped": false, "staged": true} {
		t.Run(name, func(t *testing.T) {
			device, err := vk.Open(vk.Options{ForceStaging: staged}) // without validation, which keeps records of its own
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { device.Close() })
			cycle(t, lux.Options{Device: device})
		})
	}
}

func cycle(t *testing.T, options lux.Options) {
	target := newTarget(t, t.Name(), options)
	var firstHeap uint64
	for quarter := range 4 {
		var held int64
		for range *cycles / 4 {
			in, out := buffer.Must(buffer.New[uint8](64, 8)), buffer.Must(buffer.New[uint8](128<<10, 8))
			corner := buffer.Must(out.Crop(0, 0, 64))
			if err := target.run(t.Context(), in, corner, 1); err != nil {
				t.Fatal(err)
			}
			if target.device != nil {
				held = max(held, target.device.Stats().BytesHeld)
			}
		}
		heap := liveHeap()
		t.Logf("quarter %d: at most %d MiB on the device, then %d KiB on Go's heap", quarter, held>>20, heap>>10)
		if quarter == 0 {
			firstHeap = heap
		}
		if held > 256<<20 || heap > firstHeap+1<<20 {
			t.Fatal("memory is growing")
		}
	}
}

func liveHeap() uint64 {
	runtime.GC()
	runtime.GC() // what the first one's cleanups let go
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

func TestNeighboursThatShareAWord(t *testing.T) {
	targets := allTargets(t)
	in := buffer.Must(buffer.New[uint8](1, 1))
	for _, whole := range []*picture{buffer.Must(buffer.New[uint8](19, 5)), buffer.Must(buffer.Wrap(make([]uint8, 95), 19, 5))} {
		var all sync.WaitGroup
		for i := range 6 {
			all.Go(func() {
				strip := buffer.Must(whole.Crop(0, 1+3*i, 3))
				for round := range 60 {
					target, k := targets[(round/10+i/2)%len(targets)], uint8(i+round)
					err := target.run(t.Context(), in, strip, k)
					if equal, readErr := strip.AllEqual(k); err != nil || !equal {
						t.Errorf("strip %d on %s is not all %d (%v, %v)", i, target.name, k, err, readErr)
						return
					}
				}
			})
		}
		all.Wait()
		for x := range 19 {
			want := uint8(min(x, 1) * ((x-1)/3 + 59))
			if equal, err := buffer.Must(whole.Slice(0, x)).AllEqual(want); !equal {
				t.Errorf("column %d is not all %d (%v)", x, want, err)
			}
		}
	}
}

// A pipeline keeps its recordings after the memory that they name has gone back to the driver.
func TestRecordingsOutliveTheirMemory(t *testing.T) {
	device := vktest.Open(t, vk.Options{})
	target, out := newTarget(t, "vulkan", lux.Options{Device: device}), buffer.Must(buffer.New[uint8](16, 1))
	for k := range uint8(2) {
		huge := buffer.Must(buffer.New[uint8](16, 17<<20))
		row := buffer.Must(huge.Crop(1, 0, 1))
		err := errors.Join(target.run(t.Context(), row, out, k), row.Close(), huge.Close())
		if equal, _ := out.AllEqual(k); err != nil || !equal || device.Stats().BytesHeld > 128<<20 {
			t.Errorf("run %d gave %v, and left %+v", k, err, device.Stats())
		}
	}
}
