package bench

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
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
	// Interrupted says that it lacks the rows that had not finished.
	Interrupted bool `json:"interrupted,omitzero"`
	// AbsentPeers are those that have one of the workloads, but are for none of the devices.
	AbsentPeers []string `json:"absent_peers,omitempty"`
	// Probes measure the devices themselves.
	Probes  []Result `json:"probes,omitempty"`
	Results []Result `json:"results"`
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
	Size       [2]int `json:"size"`
	OutputSize []int  `json:"output_size,omitempty"`
	Target     string `json:"target"`
	Device     string `json:"device"`
	// On is the target that chose the device, which tells two of one name apart.
	On       string   `json:"on,omitempty"`
	Schedule Schedule `json:"schedule"`
	Outcome
	// HostStages is how many stages of a run on Vulkan were on the host. A row that has any has no time.
	HostStages int64 `json:"host_stages,omitzero"`
	// Bytes, those of the inputs and the outputs, and Flops are the least that a run must do.
	Bytes int64   `json:"bytes,omitzero"`
	Flops float64 `json:"flops,omitzero"`
	// ColdMS is the time of a run whose buffers no cache holds, by a Vulkan device's own clock.
	ColdMS float64 `json:"cold_ms,omitzero"`
	// Roofline is the time that the probes allow for Bytes and Flops, over the time that was taken.
	Roofline float64 `json:"roofline,omitzero"`
	// DeviceMS is like MS, by a Vulkan device's own clock.
	DeviceMS float64 `json:"device_ms,omitzero"`
	// FirstRunMS is the part of CompileMS that the first run took, with any compiling that the driver put off.
	FirstRunMS float64 `json:"first_run_ms,omitzero"`
	// Every side was timed for as many Rounds of as many Runs.
	Rounds int          `json:"rounds,omitzero"`
	Runs   int          `json:"runs,omitzero"`
	Peers  []PeerResult `json:"peers"`
}

// A PeerResult is a peer's part of a [Result].
type PeerResult struct {
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
	// Schedule is the one that the peer chose, such as an autoscheduler's name.
	Schedule string `json:"schedule,omitempty"`
	Outcome
	// Ratio is its MS over lux's, and CompileRatio its CompileMS over lux's.
	Ratio        float64 `json:"ratio,omitzero"`
	CompileRatio float64 `json:"compile_ratio,omitzero"`
}

// An Outcome is what lux or a peer achieved. Only a correct one has a Timing.
type Outcome struct {
	Timing
	// RoundsMS has the best run of each round.
	RoundsMS []float64 `json:"rounds_ms,omitempty"`
	Compiling
	Correct bool `json:"correct"`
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
	return Outcome{Timing: s.timing(), RoundsMS: s.bests, Compiling: s.compiling, Correct: true}
}

// NewReport starts a report on some devices of this machine.
func NewReport(devices []device.Device) *Report {
	return &Report{Version: Version, Date: time.Now().UTC().Truncate(time.Second), Machine: ThisMachine(), Devices: devices}
}

// Add records the result of a job. A device's probes must come before its other jobs.
func (r *Report) Add(j Job, result Result) {
	if j.IsProbe {
		r.Probes = append(r.Probes, result)
		return
	}
	result.Roofline = r.roofline(result)
	r.Results = append(r.Results, result)
}

// NoteAbsent records those of a workload's peers that are for other devices. Several may have one name.
func (r *Report) NoteAbsent(peers []Peer) {
	for _, peer := range peers {
		runs := func(p Peer) bool { return p.Name() == peer.Name() && slices.ContainsFunc(r.Devices, p.RunsOn) }
		if !slices.ContainsFunc(peers, runs) && !slices.Contains(r.AbsentPeers, peer.Name()) {
			r.AbsentPeers = append(r.AbsentPeers, peer.Name())
		}
	}
}

// remarks says what the report lacks.
func (r *Report) remarks() (remarks []string) {
	if len(r.AbsentPeers) > 0 {
		remarks = append(remarks, "peers that are absent, as they are for other devices: "+strings.Join(r.AbsentPeers, ", "))
	}
	if r.Interrupted {
		remarks = append(remarks, "interrupted, so some rows are missing")
	}
	return remarks
}

// ranOn reports whether r is from d.
func (r Result) ranOn(d device.Device) bool {
	return r.Target == d.Kind && r.Device == d.Name && (r.On == "" || r.On == d.Target)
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
	rows := slices.Concat(r.Probes, r.Results)
	for _, result := range rows {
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
	return fmt.Errorf("%d of %d rows failed:\n  %s", len(failures), len(rows), strings.Join(failures, "\n  "))
}
