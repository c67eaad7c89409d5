package peers

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"github.com/lux/lux/cli/bench"
)

const (
	exitGrace = 5 * time.Second // how long a child may take to leave once its input is closed
	tailBytes = 2000            // how much of its standard error goes into an error
)

// child is a peer process, which answers each line of JSON with another.
type child struct {
	cmd      *exec.Cmd
	cause    func() error // why the caller's context ended, if it has
	requests io.WriteCloser
	replies  *json.Decoder
	stderr   tail
	stopped  bool
}

type reply struct {
	Name     string `json:"name"`
	Version  string `json:"version"`
	Schedule string `json:"schedule"`
	bench.Compiling
	MS          []float64 `json:"ms"`
	Unavailable string    `json:"unavailable"`
	Error       string    `json:"error"`
}

func startChild(ctx context.Context, p *Peers) (*child, error) {
	c := &child{cmd: p.Command(ctx, "serve"), cause: ctx.Err}
	c.cmd.Stderr = &c.stderr
	requests, err := c.cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	replies, err := c.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	c.requests, c.replies = requests, json.NewDecoder(replies)
	return c, c.cmd.Start()
}

func (c *child) call(request any) (reply, error) {
	if c.stopped {
		return reply{}, errors.New("the peer has ended")
	}
	var r reply
	err := json.NewEncoder(c.requests).Encode(request)
	if err == nil {
		err = c.replies.Decode(&r)
	}
	switch {
	case err != nil:
		return reply{}, c.explain(err)
	case r.Unavailable != "":
		return reply{}, fmt.Errorf("%w: %s", ErrUnavailable, r.Unavailable)
	case r.Error != "":
		return reply{}, fmt.Errorf("peer: %s", r.Error)
	}
	return r, nil
}

// explain stops a child whose pipe broke, and returns the most telling cause.
func (c *child) explain(broken error) error {
	exit := c.stop()
	if cause := c.cause(); cause != nil {
		return cause
	}
	if exit != nil {
		return exit
	}
	return fmt.Errorf("the peer gave no reply: %w", broken)
}

// stop closes the child's input, which asks it to leave, and kills it if it does not.
func (c *child) stop() error {
	if c.stopped {
		return nil
	}
	c.stopped = true
	_ = c.requests.Close() // Wait reports whatever went wrong.
	kill := time.AfterFunc(exitGrace, func() { _ = c.cmd.Process.Kill() })
	defer kill.Stop()
	if err := c.cmd.Wait(); err != nil && c.cause() == nil {
		return fmt.Errorf("the peer crashed: %w%s", err, c.stderr.quote())
	}
	return nil
}

// tail keeps the end of what is written to it.
type tail struct{ kept []byte }

func (t *tail) Write(p []byte) (int, error) {
	t.kept = append(t.kept, p...)
	t.kept = t.kept[max(0, len(t.kept)-tailBytes):]
	return len(p), nil
}

func (t *tail) quote() string {
	if text := strings.TrimSpace(string(t.kept)); text != "" {
		return ": " + text
	}
	return ""
}
