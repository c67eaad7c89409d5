// Package peers installs and runs the programs that lux is benchmarked against.
//
// They are written in Python and embedded here, so that the lux command can
// run them from anywhere. README.md describes the protocol.
package peers

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/lux/lux/cli/bench"
)

// pipeGrace bounds the wait for a dead child's pipes, which its own children may hold open.
const pipeGrace = 2 * time.Second

// Peers is an installation of the peer programs.
type Peers struct {
	root    string // holds the sources, the virtual environment and the cache of libraries
	sources string
	python  string
}

// Install unpacks the peers under $LUX_PEERS (by default lux/peers in the user's
// cache folder) and, if it is missing, creates their virtual environment,
// reporting to log. $LUX_PEERS_PYTHON names an interpreter to use instead.
func Install(ctx context.Context, log io.Writer) (*Peers, error) { return usual.install(ctx, log) }

func (e environment) install(ctx context.Context, log io.Writer) (*Peers, error) {
	root, err := rootFolder()
	if err != nil {
		return nil, fmt.Errorf("finding a folder for the peers (set LUX_PEERS): %w", err)
	}
	sources, err := unpack(root)
	if err != nil {
		return nil, fmt.Errorf("unpacking the peers: %w", err)
	}
	python, err := e.interpreter(ctx, root, sources, log)
	if err != nil {
		return nil, err
	}
	return &Peers{root: root, sources: sources, python: python}, nil
}

// Command returns the peers' own command line (build, check, time) with these arguments.
func (p *Peers) Command(ctx context.Context, args ...string) *exec.Cmd {
	//nolint:gosec // The interpreter is the user's own choice.
	cmd := exec.CommandContext(ctx, p.python, append([]string{"-m", "luxpeers"}, args...)...)
	path := p.sources
	if inherited := os.Getenv("PYTHONPATH"); inherited != "" {
		path += string(os.PathListSeparator) + inherited
	}
	// A row's process has the drivers' caches off. A peer is spared that, except while it times its compiling.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool { return slices.Contains(bench.ColdEnvironment(), setting) })
	// By default OpenBLAS's idle threads spin for 2²⁸ cycles, well into lux's turn.
	cmd.Env = append(cmd.Env, "PYTHONPATH="+path, "LUX_PEERS="+p.root, "OPENBLAS_THREAD_TIMEOUT=22")
	cmd.WaitDelay = pipeGrace
	return cmd
}

func rootFolder() (string, error) {
	if root := os.Getenv("LUX_PEERS"); root != "" {
		return filepath.Abs(root)
	}
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "lux", "peers"), err
}
