package bench

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/cli/device"
	"github.com/lux/lux/media"
	"github.com/lux/lux/schedule"
)

// identity copies its input. On Vulkan, its own schedule does so on the host.
func identity() lux.Program {
	x, y := lux.NewVar("x"), lux.NewVar("y")
	in := lux.NewInput[uint16]("in", 2)
	out := lux.Define("out", lux.Vars{x, y}, in.At(x, y)).SizedLike(in)
	return lux.Program{Outputs: []lux.Output{out}, GPU: func(schedule.Machine) *schedule.Schedule {
		s := schedule.New()
		s.Func(out).Parallel(y)
		return s
	}}
}

// A fake is a peer for identity on the evaluator, whose runs all take 2 ms.
type fake struct {
	name              string
	elsewhere, closed bool
	spoil             func(*buffer.Buffer[uint16]) error
	dies              error
}

func (f *fake) Name() string              { return f.name }
func (f *fake) RunsOn(device.Device) bool { return !f.elsewhere }
func (f *fake) Version() string           { return "1.2" }
func (f *fake) Schedule() string          { return "tiled" }
func (f *fake) Compiling() Compiling      { return Compiling{CompileMS: 7} }

func (f *fake) Time(runs int) ([]float64, error) { return slices.Repeat([]float64{2}, runs), f.dies }

func (f *fake) Close() error {
	f.closed = true
	return nil
}

func (f *fake) Start(_ context.Context, task Task) (Session, error) {
	file, err := media.Read(task.Inputs[0], media.Options{})
	if err == nil && f.spoil != nil {
		err = f.spoil(buffer.Must(buffer.As[uint16](file.Buffer)))
	}
	if err != nil {
		return nil, err
	}
	return f, media.Write(task.Outputs[0], file.Buffer, media.WriteOptions{})
}

func measure(t *testing.T, target string, schedule Schedule, peers ...Peer) Result {
	t.Helper()
	d, err := device.Open(target)
	if err != nil {
		t.Fatal(err)
	}
	report := NewReport([]device.Device{d})
	job := Job{Subject: Subject{"identity", identity, Workload{Size: Size{200, 100}, Peers: peers}}}
	report.Add(job, job.Run(t.Context(), d, Options{Schedule: schedule, Peers: true, Budget: time.Millisecond, Log: io.Discard}))
	if (report.Err() == nil) != report.Results[0].Correct {
		t.Errorf("the report's error is %v for %+v", report.Err(), report.Results[0])
	}
	return report.Results[0]
}

func TestPeersAreCheckedAndTimed(t *testing.T) {
	good := &fake{name: "good"}
	wrong := &fake{name: "wrong", spoil: func(b *buffer.Buffer[uint16]) error { return b.Set(buffer.Must(b.At(199, 99))+1, 199, 99) }}
	absent := &fake{name: "absent", spoil: func(*buffer.Buffer[uint16]) error { return errors.New("not installed") }}
	dying := &fake{name: "dying", dies: errors.New("killed")}
	result := measure(t, "eval", Manual, good, wrong, absent, dying, &fake{name: "elsewhere", elsewhere: true})
	want := []PeerResult{
		{
			"good", "1.2", "tiled", Outcome{Timing: Timing{MS: 2, MinMS: 2}, RoundsMS: []float64{2, 2, 2}, Compiling: Compiling{CompileMS: 7}, Correct: true},
			2 / result.MS, 7 / result.CompileMS,
		},
		{Name: "wrong", Version: "1.2", Schedule: "tiled", Outcome: Outcome{Wrong: "wrong result: the value at [199 99] is off by 1, and the tolerance is 0"}},
		{Name: "absent", Outcome: Outcome{Error: "not installed"}},
		{Name: "dying", Version: "1.2", Schedule: "tiled", Outcome: Outcome{Error: "killed"}},
	}
	if diff := cmp.Diff(want, result.Peers); diff != "" {
		t.Error(diff)
	}
	if !result.Correct || !good.closed || !wrong.closed || !dying.closed {
		t.Errorf("correct: %v; closed: %v, %v, %v", result.Correct, good.closed, wrong.closed, dying.closed)
	}
}

func TestAPeerIsAbsentIfNoneOfItsNameRunsOnADevice(t *testing.T) {
	report := NewReport([]device.Device{{Kind: device.CPU}})
	for range 2 {
		report.NoteAbsent([]Peer{&fake{name: "a", elsewhere: true}, &fake{name: "a"}, &fake{name: "b", elsewhere: true}})
	}
	if !slices.Equal(report.AbsentPeers, []string{"b"}) {
		t.Error(report.AbsentPeers)
	}
}

func TestCompilingRunsFromTheDefinitionToTheFirstResult(t *testing.T) {
	const delay = 20 * time.Millisecond
	slow := func() lux.Program {
		time.Sleep(delay)
		out := lux.Extern("out", lux.Vars{lux.NewVar("x")}, func(_ *lux.Call, out *buffer.Buffer[uint8]) error {
			time.Sleep(delay)
			return out.Fill(1)
		})
		return lux.Program{Outputs: []lux.Output{out.Sized(lux.I(1))}}
	}
	own := runner{schedule: Auto}
	defer own.close()
	err := own.firstResult(t.Context(), slow, buffer.Must(device.Open(device.Eval)), nil)
	if ms := own.compiling.CompileMS; err != nil || ms < milliseconds(2*delay) {
		t.Errorf("it took %v ms: %v", ms, err)
	}
}

func TestAGPUTimesFurtherRunsByItsOwnClock(t *testing.T) {
	d := buffer.Must(device.Open(device.Vulkan))
	d.Vulkan.Class = "discrete"
	job := Job{Subject: Subject{"identity", identity, Workload{Size: Size{200, 100}}}}
	if r := job.Run(t.Context(), d, Options{Schedule: Auto, Budget: time.Millisecond, Log: io.Discard}); !d.HasClock() || !r.Correct || r.DeviceMS == 0 {
		t.Errorf("%+v", r)
	}
}

func TestVulkanRowsStayOnTheDevice(t *testing.T) {
	if r := measure(t, "vulkan", Manual); r.Correct || r.MS != 0 || r.HostStages != 1 || r.Schedule != Manual || !strings.Contains(r.Error, "on the host") {
		t.Errorf("a stage on the host: %+v", r)
	}
	if r := measure(t, "vulkan", Auto); !r.Correct || r.DeviceMS == 0 || r.Schedule != Auto {
		t.Errorf("the automatic schedule: %+v", r)
	}
}
