package lux_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/schedule"
)

// allocators are the two kinds of memory that a buffer can have.
var allocators = map[string]func(w, h int) *buffer.Buffer[int32]{
	"allocated": func(w, h int) *buffer.Buffer[int32] { return blank[int32](w, h) },
	"wrapped":   func(w, h int) *buffer.Buffer[int32] { return buffer.Must(buffer.Wrap(make([]int32, w*h), w, h)) },
}

func TestAWarmRunIsOneSubmission(t *testing.T) {
	rows, sum := blur()
	bias := lux.NewParam[int32]("bias", 0)
	out := lux.Define("out", lux.Vars{x, y}, sum.At(x, y).Add(bias, lux.NewTable[int32]("table", 0, 1).At(x.ModK(2))))
	each(t, onDevice, func(t *testing.T, opts lux.Options) {
		opts.Schedule = schedule.New()
		opts.Schedule.Func(rows).ComputeRoot()
		for name, allocate := range allocators {
			p, src, dst := compile(t, opts, out), noisy(allocate(70, 30)), allocate(70, 30)
			run(t, p, image.Bind(src), out.Into(dst))
			device, own := p.Device().Stats(), p.Stats()
			for i := range int32(5) {
				run(t, p, image.Bind(src), out.Into(dst), bias.Bind(i))
			}
			if now := p.Device().Stats(); now.Submissions != device.Submissions+5 || now.Allocations != device.Allocations {
				t.Errorf("%s: 5 runs took the device from %+v to %+v", name, device, now)
			}
			if now := p.Stats(); now.Submissions != own.Submissions+5 || now.DeviceAllocations != own.DeviceAllocations || now.Recordings != own.Recordings {
				t.Errorf("%s: 5 runs took the pipeline from %+v to %+v", name, own, now)
			}
			expect(t, dst, func(at ...int) int32 { return blurred(70, 30)(at...) + 4 + int32(at[0]%2) })
		}
	})
}

func expectCompiles(t *testing.T, p *lux.Pipeline, most int64) {
	t.Helper()
	if n := p.Stats().Compiles; n < 1 || n > most {
		t.Errorf("there were %d compiles, want 1 to %d", n, most)
	}
}

func TestNewValuesAndBuffersNeverCompile(t *testing.T) {
	shift, gain := lux.NewParam[int32]("shift", 0), lux.NewParam[int32]("gain", 1)
	f := over(lux.Wrap(line).At(x.Add(shift)).Mul(gain).Add(rowSum(shift)))
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		p := compile(t, opts, f)
		check(t, p.Prepare(line.Bind(blank[int32](64)), f.Into(blank[int32](10))))
		expectCompiles(t, p, 1)
		// There are more values than a pipeline keeps bindings for, and then the first come again.
		for i := range 50 {
			dst, k := blank[int32](10), i%40
			run(t, p, line.Bind(noisy(blank[int32](64))), f.Into(dst), shift.Bind(int32(k)), gain.Bind(int32(i)))
			expect(t, dst, func(at ...int) int32 {
				return noise(at[0]+k)*int32(i) + sumOf(at[0], k, func(i int) int32 { return noise(i) })
			})
		}
		expectCompiles(t, p, 1)
	})
}

func TestAThousandSizesTakeAFewCompiles(t *testing.T) {
	_, out := blur()
	each(t, []string{luxtest.CPU, luxtest.Vulkan}, func(t *testing.T, opts lux.Options) {
		for _, allocate := range allocators {
			p := compile(t, opts, out)
			for i, n := range append([]int{0, 3, 303}, rand.New(rand.NewPCG(1, 2)).Perm(1000)...) {
				w, h := 1+n%100, 1+n/100
				src, dst := noisy(allocate(w, h)), allocate(w, h)
				if i%20 > 2 {
					check(t, p.Prepare(image.Bind(src), out.Into(dst)))
					continue
				}
				run(t, p, image.Bind(src), out.Into(dst))
				expect(t, dst, blurred(w, h))
			}
			expectCompiles(t, p, 5)
		}
	})
}

func TestDynamicCompilesOnceForEachAlignment(t *testing.T) {
	in := lux.NewInput[uint8]("in", 3)
	f := lux.RepeatEdge(in)
	each(t, luxtest.Compiled, func(t *testing.T, opts lux.Options) {
		opts.Dynamic = true
		p := compile(t, opts, f)
		for i, size := range [][]int{{64, 16, 3}, {1, 1, 1}, {1, 9, 4}, {33, 1, 7}, {301, 5, 2}} {
			src, dst := noisy(moved(blank[uint8](size...), i, -i)), moved(blank[uint8](size...), i, -i)
			run(t, p, in.Bind(src), f.Into(dst))
			expect(t, dst, func(at ...int) uint8 { return uint8(noise(at...)) })
		}
		if opts.Device == nil {
			expectCompiles(t, p, 1)
		} else {
			expectCompiles(t, p, 2) // the first rows are whole groups of 16 bytes, and others are not
		}
	})
}

func TestHostAndDeviceStagesMix(t *testing.T) {
	rows, out := blur()
	each(t, onDevice, func(t *testing.T, opts lux.Options) {
		for _, onHost := range []*lux.Func[int32]{rows, out} {
			opts.Schedule = schedule.New()
			opts.Schedule.Func(rows).ComputeRoot()
			opts.Schedule.Func(onHost).Vectorize(x, 8).Parallel(y)
			p := compile(t, opts, out)
			runBlur(t, p, out, 50, 20)
			if stats := p.Stats(); stats.HostStages == 0 || stats.Dispatches == 0 {
				t.Errorf("the stats are %+v, want work on both sides", stats)
			}
		}
	})
}

func TestTypesThatTheDeviceLacksRunOnTheHost(t *testing.T) {
	wide := lux.Define("wide", lux.Vars{x}, lux.Cast[int64](line.At(x)).ShlK(40).DivK(3))
	third := lux.Define("third", lux.Vars{x}, lux.Cast[int32](lux.Cast[float64](wide.At(x)).DivK(1<<30)))
	f := over(third.At(x).Add(line.At(x)))
	each(t, minimum, func(t *testing.T, opts lux.Options) {
		opts.Schedule = schedule.New()
		opts.Schedule.Func(third).ComputeRoot()
		p, dst := compile(t, opts, f), blank[int32](99)
		check(t, p.Run(t.Context(), line.Bind(noisy(blank[int32](99))), f.Into(dst)))
		expect(t, dst, func(at ...int) int32 { return noise(at...)<<10/3 + noise(at...) })
		if stats := p.Stats(); stats.HostStages != 1 || stats.Dispatches == 0 {
			t.Errorf("the stats are %+v, want one stage on each side", stats)
		}
	})
}

// What lux adds to the loops of a stage must not make the user's directives illegal on any target.
func TestPartialSchedulesRunEverywhere(t *testing.T) {
	rows, out := blur()
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		for _, place := range []func(*schedule.Stage) *schedule.Stage{
			func(s *schedule.Stage) *schedule.Stage { return s.ComputeAt(out, y) },
			func(s *schedule.Stage) *schedule.Stage { return s.ComputeAt(out, y).StoreRoot() },
			func(s *schedule.Stage) *schedule.Stage { return s.ComputeAt(out, y).Parallel(x) },
			func(s *schedule.Stage) *schedule.Stage { return s.ComputeAt(out, y).GPUThreads(x) },
		} {
			opts.Schedule = schedule.New()
			place(opts.Schedule.Func(rows))
			p := compile(t, opts, out)
			runBlur(t, p, out, 30, 9)
			runBlur(t, p, out, 11, 12)
		}
	})
}

func TestJobsTakeEffectInOrder(t *testing.T) {
	f := over(line.At(x).MulK(2).AddK(1))
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		p, from, to := compile(t, opts, f), blank[int32](1000), blank[int32](1000)
		var jobs []*lux.Job
		for range 10 {
			jobs = append(jobs, buffer.Must(p.Start(t.Context(), line.Bind(from), f.Into(to))))
			from, to = to, from
		}
		expect(t, from, func(...int) int32 { return 1023 })
		for _, job := range append(jobs, jobs...) {
			check(t, job.Wait())
		}
		_, err := p.Start(t.Context(), line.Bind(from))
		expectArgError(t, err, "f", "has no buffer")
	})
}

func TestCancellation(t *testing.T) {
	f := over(x)
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		p, dst := compile(t, opts, f), blank[int32](3)
		job, err := p.Start(ctx, f.Into(dst))
		if err == nil {
			err = job.Wait()
		}
		for _, err := range []error{err, p.Run(ctx, f.Into(dst))} {
			if !errors.Is(err, context.Canceled) {
				t.Errorf("a cancelled run gives: %v", err)
			}
		}
		run(t, p, f.Into(dst))
		expectValues(t, dst, 0, 1, 2)
	})
}

func TestClose(t *testing.T) {
	f := over(lux.NewTable[int32]("table", 4, 5, 6).At(x)).Sized(lux.I(3))
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		p, dst := compile(t, opts, f), blank[int32](3)
		job := buffer.Must(p.Start(t.Context(), f.Into(dst)))
		check(t, errors.Join(p.Close(), p.Close(), job.Wait()))
		_, startErr := p.Start(t.Context(), f.Into(dst))
		_, newErr := p.NewOutputs()
		for _, err := range []error{p.Run(t.Context(), f.Into(dst)), p.Prepare(f.Into(dst)), startErr, newErr} {
			if !errors.Is(err, lux.ErrClosed) {
				t.Errorf("use after Close gives: %v", err)
			}
		}
		expectValues(t, dst, 4, 5, 6)
	})
}

// Each goroutine runs at its own sizes until the pipeline is closed under it.
func TestManyGoroutines(t *testing.T) {
	k := lux.NewParam[int32]("k", 0)
	f := over(lux.RepeatEdge(line).At(x).Add(k, lux.NewTable[int32]("table", 0, 0).At(x.ModK(2))))
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		p, src := compile(t, opts, f), line.Bind(noisy(blank[int32](50)))
		var all, busy sync.WaitGroup
		for g := range 8 {
			busy.Add(1)
			all.Go(func() {
				done := sync.OnceFunc(busy.Done)
				defer done()
				for i := 0; ; i++ {
					dst := blank[int32](1 + (g*7+i)%60)
					if err := p.Run(t.Context(), src, k.Bind(int32(g)), f.Into(dst)); err != nil {
						if !errors.Is(err, lux.ErrClosed) {
							t.Error(err)
						}
						return
					}
					last := dst.Len() - 1
					if got, want := buffer.Must(dst.At(last)), noise(min(last, 49))+int32(g); got != want {
						t.Errorf("goroutine %d got %d, want %d", g, got, want)
					}
					if i == 20 {
						done()
					}
				}
			})
		}
		busy.Wait()
		check(t, p.Close())
		all.Wait()
	})
}

func TestOneAlgorithmCompilesInManyGoroutines(t *testing.T) {
	rows, out := blur()
	opts := lux.Options{Target: luxtest.CPU, Schedule: schedule.New()}
	opts.Schedule.Func(rows).ComputeRoot()
	for range 4 {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			runBlur(t, compile(t, opts, out), out, 20, 5)
		})
	}
}
