package peers_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lux/lux/tools/peers"
)

// The test binary stands in for Python, so these tests need neither it nor Halide.
func TestMain(m *testing.M) {
	if slices.Equal(os.Args[1:], []string{"-m", "luxpeers", "serve"}) {
		fakePeer()
		return
	}
	m.Run()
}

// fakePeer speaks the protocol, and misbehaves as the workload's name says.
func fakePeer() {
	in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	var req peers.Request
	_ = in.Decode(&req)
	switch req.Workload {
	case "unavailable", "error":
		_ = out.Encode(map[string]string{req.Workload: "the reason"})
		return
	case "crash":
		crash()
	case "silent":
		return
	case "stuck":
		time.Sleep(time.Minute)
	}
	_ = out.Encode(map[string]any{"name": "halide-" + req.Backend, "schedule": "tiled", "compile_ms": 12.5})
	var timing struct{ Runs int }
	for in.Decode(&timing) == nil {
		if req.Workload == "crash later" {
			crash()
		}
		_ = out.Encode(map[string]any{"ms": slices.Repeat([]float64{1.5}, timing.Runs)})
	}
}

func crash() {
	fmt.Fprintln(os.Stderr, strings.Repeat("noise ", 50_000), "last words")
	os.Exit(3)
}

func install(t *testing.T) *peers.Peers {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("LUX_PEERS", t.TempDir())
	t.Setenv("LUX_PEERS_PYTHON", self)
	p, err := peers.Install(t.Context(), io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one with %q", err, text)
	}
}

func TestInstallUnpacksOnce(t *testing.T) {
	install(t)
	if _, err := peers.Install(t.Context(), io.Discard); err != nil {
		t.Fatal(err)
	}
	found, _ := filepath.Glob(filepath.Join(os.Getenv("LUX_PEERS"), "sources", "*", "luxpeers", "__main__.py"))
	if len(found) != 1 {
		t.Errorf("unpacked %v, want one copy", found)
	}
}

func TestInstallWithoutPython(t *testing.T) {
	t.Setenv("LUX_PEERS", t.TempDir())
	t.Setenv("PATH", t.TempDir())
	for named, text := range map[string]string{"": "python3-venv", "absent": "LUX_PEERS_PYTHON"} {
		t.Setenv("LUX_PEERS_PYTHON", named)
		_, err := peers.Install(t.Context(), io.Discard)
		wantError(t, err, text)
	}
}

func TestSession(t *testing.T) {
	s, err := install(t).Start(t.Context(), peers.Request{Workload: "blur", Backend: "cuda"})
	if err != nil {
		t.Fatal(err)
	}
	if s.Name != "halide-cuda" || s.Schedule != "tiled" || s.CompileMS != 12.5 {
		t.Errorf("got name %q, schedule %q and compile time %v", s.Name, s.Schedule, s.CompileMS)
	}
	for _, runs := range []int{3, 0, 1} {
		if ms, err := s.Time(runs); err != nil || len(ms) != runs {
			t.Errorf("Time(%d) = %v, %v", runs, ms, err)
		}
	}
	_, err = s.Time(-1)
	wantError(t, err, "-1 runs")
	if err := errors.Join(s.Close(), s.Close()); err != nil {
		t.Error(err)
	}
	_, err = s.Time(1)
	wantError(t, err, "has ended")
}

func TestStartFails(t *testing.T) {
	p := install(t)
	for workload, text := range map[string]string{
		"unavailable": "the reason", "error": "the reason", "crash": "last words", "silent": "no reply",
	} {
		_, err := p.Start(t.Context(), peers.Request{Workload: workload})
		wantError(t, err, text)
		if got, want := errors.Is(err, peers.ErrUnavailable), workload == "unavailable"; got != want {
			t.Errorf("%s: is ErrUnavailable = %v, want %v", workload, got, want)
		}
	}
}

func TestCrashWhileTiming(t *testing.T) {
	s, err := install(t).Start(t.Context(), peers.Request{Workload: "crash later"})
	if err != nil {
		t.Fatal(err)
	}
	_, err = s.Time(1)
	wantError(t, err, "exit status 3")
}

func TestContextEndsStuckPeer(t *testing.T) {
	p := install(t)
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := p.Start(ctx, peers.Request{Workload: "stuck"}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want the context's error", err)
	}
}
