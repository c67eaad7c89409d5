package bench

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/cli/device"
	"github.com/lux/lux/media"
)

// A Peer is another program that computes a workload.
type Peer interface {
	Name() string
	// RunsOn reports whether the peer is meant for a device, installed or not.
	RunsOn(device.Device) bool
	// Start runs the task once and writes its outputs. An error is the reason why the peer is unavailable.
	Start(context.Context, Task) (Session, error)
}

// A Task is one row of a benchmark, for a peer.
type Task struct {
	Workload string
	Device   device.Device
	// Inputs and Outputs are the paths of .npy files, which last until Start returns.
	Inputs, Outputs []string
	// Recompile says that the peer must not recall its time to a first result from an earlier benchmark.
	Recompile bool
	// Log is for the progress of an installation.
	Log io.Writer
}

// A Session is a peer that holds its inputs resident, and is idle between calls.
type Session interface {
	// Schedule names the way that the peer chose to run. It may be empty.
	Schedule() string
	Compiling() Compiling
	// Version is that of the peer's library.
	Version() string
	// Time gives the milliseconds of each of that many runs, from call to completion.
	Time(runs int) ([]float64, error)
	Close() error
}

// A rival is a peer in one row.
type rival struct {
	side
	name    string
	session Session // nil if it did not start
}

// start runs the peer once, and gives its count outputs. The caller closes them, even after an error.
func (r *rival) start(ctx context.Context, peer Peer, task Task, w Workload, inputs []*buffer.Untyped, count int) (outputs []*buffer.Untyped, err error) {
	dir, err := os.MkdirTemp("", "lux-bench-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	for i, in := range inputs {
		task.Inputs = append(task.Inputs, filepath.Join(dir, fmt.Sprintf("in%d.npy", i)))
		if err := w.write(task.Inputs[i], in); err != nil {
			return nil, err
		}
	}
	for i := range count {
		task.Outputs = append(task.Outputs, filepath.Join(dir, fmt.Sprintf("out%d.npy", i)))
	}
	session, err := peer.Start(ctx, task)
	if err != nil {
		return nil, err
	}
	r.session, r.time, r.compiling = session, session.Time, session.Compiling()
	for _, path := range task.Outputs {
		out, err := w.read(path)
		if err != nil {
			return outputs, err
		}
		outputs = append(outputs, out)
	}
	return outputs, nil
}

// write saves an input for a peer, in the workload's layout.
func (w Workload) write(path string, in *buffer.Untyped) (err error) {
	if w.interleaves(in) {
		if in, err = in.Permute(2, 0, 1); err != nil {
			return err
		}
		defer in.Close()
	}
	return media.Write(path, in, media.WriteOptions{})
}

// read is the reverse of write.
func (w Workload) read(path string) (*buffer.Untyped, error) {
	file, err := media.Read(path, media.Options{})
	if err != nil {
		return nil, err
	}
	if !w.interleaves(file.Buffer) {
		return file.Buffer, nil
	}
	defer file.Buffer.Close()
	return file.Buffer.Permute(1, 2, 0)
}

func (r *rival) result() PeerResult {
	result := PeerResult{Name: r.name, Outcome: r.outcome()}
	if r.session != nil {
		result.Schedule, result.Version = r.session.Schedule(), r.session.Version()
	}
	return result
}

func closeRivals(rivals []*rival) {
	for _, r := range rivals {
		if r.session != nil {
			r.session.Close()
		}
	}
}
