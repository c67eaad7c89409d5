package check

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"
)

// replyMark starts each of a worker's replies, as drivers and layers print to the same stream.
const replyMark = "lux check reply: "

// Serve runs the cases that [Suite.Run], in another process, sends it.
func (s Suite) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	for orders := json.NewDecoder(in); orders.More(); {
		var o order
		if err := orders.Decode(&o); err != nil {
			return err
		}
		reply, err := json.Marshal(s.try(ctx, o))
		if err == nil {
			_, err = fmt.Fprintf(out, "\n%s%s\n", replyMark, reply)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// A worker runs cases in another process. It starts a new one after each failure, which may have left the driver unsound.
type worker struct {
	command  []string
	patience time.Duration

	cmd     *exec.Cmd
	orders  io.Writer
	replies *bufio.Reader
	stderr  bytes.Buffer
}

func (w *worker) start() error {
	cmd := exec.Command(w.command[0], w.command[1:]...)
	w.stderr.Reset()
	cmd.Stderr, cmd.WaitDelay = &w.stderr, time.Second
	stdin, noInput := cmd.StdinPipe()
	stdout, noOutput := cmd.StdoutPipe()
	if err := errors.Join(noInput, noOutput, cmd.Start()); err != nil {
		return err
	}
	w.cmd, w.orders, w.replies = cmd, stdin, bufio.NewReader(stdout)
	return nil
}

// stop gives how the process ended.
func (w *worker) stop() (err error) {
	if w.cmd != nil {
		_ = w.cmd.Process.Kill() // it may be dead already
		w.cmd, err = nil, w.cmd.Wait()
	}
	return err
}

func (w *worker) try(ctx context.Context, o order) Outcome {
	if w.cmd == nil {
		if err := w.start(); err != nil {
			return Outcome{Failure: fmt.Sprint("cannot start a process for it: ", err)}
		}
	}
	ctx, cancel := context.WithTimeout(ctx, w.patience)
	defer cancel()
	process := w.cmd.Process
	spare := context.AfterFunc(ctx, func() { _ = process.Kill() })
	outcome, err := w.ask(o)
	if spared := spare(); spared && err == nil && outcome.Failure == "" {
		return outcome
	}
	switch end := w.stop(); {
	case err == nil:
	case ctx.Err() != nil:
		outcome.Failure = fmt.Sprintf("it did not end within %v", w.patience)
	default:
		outcome.Failure = strings.TrimSpace(fmt.Sprintf("it crashed (%v)\n%s", end, &w.stderr))
	}
	return outcome
}

func (w *worker) ask(o order) (outcome Outcome, err error) {
	for err = json.NewEncoder(w.orders).Encode(o); err == nil; {
		var line string
		line, err = w.replies.ReadString('\n')
		if reply, ours := strings.CutPrefix(line, replyMark); ours && err == nil {
			err = json.Unmarshal([]byte(reply), &outcome)
			break
		}
	}
	return outcome, err
}
