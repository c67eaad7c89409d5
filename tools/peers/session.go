package peers

import (
	"context"
	"errors"
	"fmt"

	"github.com/lux/lux/cli/bench"
)

// ErrUnavailable marks a row that the peer cannot run. The error that wraps it gives the reason.
var ErrUnavailable = errors.New("peer unavailable")

// Request names one row of a benchmark.
type Request struct {
	Peer       string   `json:"peer,omitempty"`    // a module of luxpeers/peers; by default "halide"
	Threads    int      `json:"threads,omitempty"` // how many OpenCV is to use
	Workload   string   `json:"workload"`
	Backend    string   `json:"backend"`     // "cpu", "vulkan" or "cuda"
	DeviceName string   `json:"device_name"` // the Vulkan device that lux uses; the peer uses the same one
	Software   bool     `json:"software"`    // whether that device is a software one, which has its own schedules
	Inputs     []string `json:"inputs"`      // .npy files, in the workload's order, with the densest axis last
	Output     string   `json:"output"`      // the .npy file to write the result to
	// Recompile says to measure the time to a first result even if it is known, in a process that has ColdEnvironment.
	Recompile       bool     `json:"recompile,omitempty"`
	ColdEnvironment []string `json:"cold_environment,omitempty"`
}

// Session is a peer that has run once and holds its inputs resident. It uses no
// processor time between calls. It is not safe for concurrent use.
type Session struct {
	Name     string // such as "halide-cuda"
	Version  string
	Schedule string // the quickest of its schedules, or the autoscheduler that wrote it
	bench.Compiling

	child *child
}

// Start loads a peer in a child process, compiling it first if it is not cached,
// runs it once and writes req.Output. Cancelling ctx ends the session.
func (p *Peers) Start(ctx context.Context, req Request) (*Session, error) {
	child, err := startChild(ctx, p)
	if err != nil {
		return nil, fmt.Errorf("starting the peer: %w", err)
	}
	ready, err := child.call(req)
	if err != nil {
		_ = child.stop() // The first error is the cause.
		return nil, err
	}
	return &Session{Name: ready.Name, Version: ready.Version, Schedule: ready.Schedule, Compiling: ready.Compiling, child: child}, nil
}

// Time runs the workload that many times, and returns each run's milliseconds:
// the call and the wait for the device, without transfers.
func (s *Session) Time(runs int) ([]float64, error) {
	if runs < 0 {
		return nil, fmt.Errorf("cannot time %d runs", runs)
	}
	timed, err := s.child.call(map[string]int{"runs": runs})
	return timed.MS, err
}

// Close ends the child process. It may be called more than once.
func (s *Session) Close() error {
	return s.child.stop()
}
