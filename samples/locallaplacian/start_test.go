package locallaplacian_test

import (
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/samples/locallaplacian"
)

// With these in its environment, the test binary times one start and ends.
const targetVariable, cacheVariable = "LUX_TEST_START_ON", "LUX_TEST_START_FROM"

func TestMain(m *testing.M) {
	if target := os.Getenv(targetVariable); target != "" {
		start(lux.Options{Target: target, Cache: os.Getenv(cacheVariable)})
		return
	}
	m.Run()
}

func start(opts lux.Options) {
	sample, photo := locallaplacian.New(), buffer.Must(buffer.New[uint16](1536, 2560, 3))
	began := time.Now()
	p, err := lux.Compile(opts, sample.Out)
	compiled := time.Since(began)
	if err == nil {
		err = p.Prepare(sample.In.Bind(photo))
	}
	if err != nil {
		panic(err)
	}
	fmt.Println(compiled.Seconds(), time.Since(began).Seconds(), p.Stats().Cached)
}

// BenchmarkStart times new processes from Compile to the end of Prepare, with loading LLVM or opening the device.
func BenchmarkStart(b *testing.B) {
	for _, target := range []string{"cpu", "vulkan"} {
		once := func(b *testing.B, cache string) (compile, ready float64, cached int) {
			cmd := exec.CommandContext(b.Context(), os.Args[0])
			cmd.Env = append(os.Environ(), targetVariable+"="+target, cacheVariable+"="+cache)
			out, err := cmd.CombinedOutput()
			if _, unread := fmt.Sscan(string(out), &compile, &ready, &cached); err != nil || unread != nil {
				b.Fatalf("%v: %s", err, out)
			}
			return compile, ready, cached
		}
		for _, state := range []string{"off", "cold", "warm"} {
			b.Run(target+"/"+state, func(b *testing.B) {
				folder := map[string]func() string{"off": func() string { return lux.NoCache }, "cold": b.TempDir}[state]
				if state == "warm" {
					dir := b.TempDir()
					folder = func() string { return dir }
					once(b, dir)
				}
				var inCompile, inAll float64
				for b.Loop() {
					compile, ready, cached := once(b, folder())
					if inCompile, inAll = inCompile+compile, inAll+ready; (cached == 1) != (state == "warm") {
						b.Fatalf("%d plans came from the cache", cached)
					}
				}
				b.ReportMetric(1000*inCompile/float64(b.N), "ms-in-Compile")
				b.ReportMetric(1000*inAll/float64(b.N), "ms-to-ready")
			})
		}
	}
}
