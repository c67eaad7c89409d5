// Package ffmpeg runs ffmpeg and ffprobe as child processes.
package ffmpeg

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
)

// ErrMissing means that ffmpeg or ffprobe is not on the PATH.
var ErrMissing = errors.New("install ffmpeg 5.1 or later, with its ffprobe (apt install ffmpeg, brew install ffmpeg or winget install ffmpeg)")

// A Command is a run of ffmpeg or ffprobe.
type Command struct {
	Probe  bool
	Args   []string
	Stdin  io.Reader
	Stdout io.Writer
	// Hear, if not nil, is given every message, on another goroutine.
	Hear func(Message)
	// Finishes lets it outlive this process, since it ends by itself when its input does.
	Finishes bool
}

// A Process is a running Command. The terminal's Ctrl-C does not reach it.
type Process struct {
	cmd  *exec.Cmd
	log  log
	done chan struct{}
	err  error
}

// Find gives the path of the command's program.
func (c Command) Find() (string, error) {
	program := "ffmpeg"
	if c.Probe {
		program = "ffprobe"
	}
	path, err := exec.LookPath(program)
	if err != nil {
		return "", fmt.Errorf("%s is not on the PATH: %w", program, ErrMissing)
	}
	return path, nil
}

// Start starts the command.
func (c Command) Start() (*Process, error) {
	path, err := c.Find()
	if err != nil {
		return nil, err
	}
	args := []string{"-hide_banner", "-loglevel", "repeat+level+info"}
	if !c.Probe {
		args = append(args, "-nostdin", "-nostats")
	}
	p := &Process{cmd: exec.Command(path, slices.Concat(args, c.Args)...), log: log{hear: c.Hear}, done: make(chan struct{})}
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = c.Stdin, c.Stdout, &p.log
	p.cmd.Env = append(os.Environ(), "AV_LOG_FORCE_NOCOLOR=1")
	started := make(chan error)
	go func() {
		runtime.LockOSThread() // Linux ties a child to the thread that started it
		defer runtime.UnlockOSThread()
		defer close(p.done)
		err := start(p.cmd, !c.Finishes)
		if started <- err; err == nil {
			p.err = p.cmd.Wait()
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return p, nil
}

// StartReading starts the command, and gives its standard output.
func (c Command) StartReading() (p *Process, ours *os.File, err error) {
	ours, theirs, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	c.Stdout = theirs
	return c.startWith(ours, theirs)
}

// StartWriting starts the command, and gives its standard input.
func (c Command) StartWriting() (p *Process, ours *os.File, err error) {
	theirs, ours, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	c.Stdin = theirs
	return c.startWith(ours, theirs)
}

func (c Command) startWith(ours, theirs *os.File) (*Process, *os.File, error) {
	defer theirs.Close()
	p, err := c.Start()
	if err != nil {
		ours.Close()
		return nil, nil, err
	}
	// This makes it block, so that a frame crosses in the kernel and does not wait for
	// Go's poller, which busy processors seldom ask. Only the child's end interrupts a call.
	ours.Fd()
	return p, ours, nil
}

// Output runs the command to its end, or to that of ctx.
func (c Command) Output(ctx context.Context) ([]byte, error) {
	var out bytes.Buffer
	c.Stdout = &out
	p, err := c.Start()
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, p.Kill)()
	err = p.Wait()
	return out.Bytes(), cmp.Or(context.Cause(ctx), err)
}

// Wait waits for the end. If the process failed, the error has its reason.
func (p *Process) Wait() error {
	<-p.done
	exit, exited := errors.AsType[*exec.ExitError](p.err)
	switch {
	case p.err == nil && !p.log.writeFailed:
		return nil
	case exited && !exit.Exited() || len(p.log.errors) == 0:
		return fmt.Errorf("ffmpeg stopped (%w)", p.err)
	}
	return p.log.reason()
}

// Kill ends the process at once, if there is one, and waits for it.
func (p *Process) Kill() {
	if p != nil {
		_ = p.cmd.Process.Kill() // it may have ended already
		<-p.done
	}
}

// Done is closed when the process has ended.
func (p *Process) Done() <-chan struct{} { return p.done }
