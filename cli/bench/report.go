package bench

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
	"time"

	"github.com/klauspost/cpuid/v2"

	"github.com/lux/lux/cli/device"
)

// Version is that of a [Report] as JSON. It rises when a field is removed or changes its meaning.
const Version = 1

// A Report is the results of one benchmark, and what they were measured on.
type Report struct {
	Version int             `json:"version"`
	Date    time.Time       `json:"date"`
	Machine Machine         `json:"machine"`
	Devices []device.Device `json:"devices"`
	Results []Result        `json:"results"`
}

// Machine describes the host and the program that measured.
type Machine struct {
	OS        string `json:"os"`
	Arch      string `json:"arch"`
	Processor string `json:"processor"`
	// Threads is how many processors the program may use at once.
	Threads int    `json:"threads"`
	Go      string `json:"go"`
	// Build is the version of the program's main module.
	Build string `json:"build"`
}

// A Result is one pipeline on one device.
type Result struct {
	Workload string `json:"workload"`
	// Size is that of the inputs, and OutputSize the extents of the first output.
	Size       [2]int   `json:"size"`
	OutputSize []int    `json:"output_size,omitempty"`
	Target     string   `json:"target"`
	Device     string   `json:"device"`
	Schedule   Schedule `json:"schedule"`
	Outcome
	// DeviceMS is like MS, by a Vulkan device's own clock.
	DeviceMS float64 `json:"device_ms,omitzero"`
	// FirstRunMS includes the upload, and any compiling that the driver put off.
	FirstRunMS float64 `json:"first_run_ms,omitzero"`
	// Every side was timed for as many Rounds of as many Runs.
	Rounds int          `json:"rounds,omitzero"`
	Runs   int          `json:"runs,omitzero"`
	Peers  []PeerResult `json:"peers"`
}

// A PeerResult is a peer's part of a [Result].
type PeerResult struct {
	Name string `json:"name"`
	// Schedule is the one that the peer chose, such as an autoscheduler's name.
	Schedule string `json:"schedule,omitempty"`
	Outcome
}

// An Outcome is what lux or a peer achieved. Only a correct one has a Timing.
type Outcome struct {
	Timing
	CompileMS float64 `json:"compile_ms,omitzero"`
	Correct   bool    `json:"correct"`
	// One that is not correct has Wrong, how it differs from the evaluator's, or Error, why it could not run.
	Wrong string `json:"wrong,omitempty"`
	Error string `json:"error,omitempty"`
}

func (s *side) outcome() Outcome {
	if wrong, ok := errors.AsType[wrongError](s.err); ok {
		return Outcome{Wrong: wrong.Error()}
	}
	if s.err != nil {
		return Outcome{Error: s.err.Error()}
	}
	return Outcome{Timing: s.timing(), Correct: true}
}

// NewReport starts a report on some devices of this machine.
func NewReport(devices []device.Device) *Report {
	return &Report{Version: Version, Date: time.Now().UTC().Truncate(time.Second), Machine: ThisMachine(), Devices: devices}
}

// ThisMachine describes the host and the program that is running.
func ThisMachine() Machine {
	m := Machine{OS: runtime.GOOS, Arch: runtime.GOARCH, Processor: cpuid.CPU.BrandName, Threads: runtime.GOMAXPROCS(0), Go: runtime.Version()}
	if build, ok := debug.ReadBuildInfo(); ok {
		m.Build = build.Main.Version
	}
	return m
}

// Err says which of lux's own results are not correct, or is nil.
func (r *Report) Err() error {
	var failures []string
	for _, result := range r.Results {
		if !result.Correct {
			failures = append(failures, fmt.Sprintf("%s on %s: %s", result.Workload, result.Target, result.Wrong+result.Error))
		}
	}
	switch len(failures) {
	case 0:
		return nil
	case 1:
		return errors.New(failures[0])
	}
	return fmt.Errorf("%d of %d rows failed:\n  %s", len(failures), len(r.Results), strings.Join(failures, "\n  "))
}
