package peers

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/lux/lux/internal/dynlib"
)

// An environment is a virtual one, for some of the peers.
type environment struct {
	folder, requirements string
	// needs is a library without which it is not worth installing, or is empty.
	needs string
}

var (
	usual = environment{"venv", "requirements.txt", ""}
	// PyTorch's is several gigabytes.
	forTorch = environment{"venv-torch", "torch-requirements.txt", "libcuda.so.1"}
)

// interpreter returns the Python that runs the peers.
func (e environment) interpreter(ctx context.Context, root, sources string, log io.Writer) (string, error) {
	if named := os.Getenv("LUX_PEERS_PYTHON"); named != "" {
		python, err := exec.LookPath(named)
		if err != nil {
			return "", fmt.Errorf("LUX_PEERS_PYTHON: %w", err)
		}
		return python, nil
	}
	if e.needs != "" {
		if _, err := dynlib.Open(e.needs); err != nil {
			return "", fmt.Errorf("%w, and so not installed: %w", ErrUnavailable, err)
		}
	}
	python, err := ensureVenv(ctx, filepath.Join(root, e.folder), filepath.Join(sources, e.requirements), log)
	if err != nil {
		return "", fmt.Errorf("installing the peers, which need Python 3.11 or newer with venv and pip "+
			"(on Debian: apt install python3-venv): %w", err)
	}
	return python, nil
}

// ensureVenv makes a virtual environment that holds the requirements, and returns its interpreter.
func ensureVenv(ctx context.Context, venv, requirements string, log io.Writer) (string, error) {
	python := filepath.Join(venv, "bin", "python")
	// The stamp is written last, so an interrupted install is made again.
	stamp := filepath.Join(venv, "installed.txt")
	wanted, err := os.ReadFile(filepath.Clean(requirements))
	if err != nil {
		return "", err
	}
	installed, err := os.ReadFile(filepath.Clean(stamp))
	if err == nil && bytes.Equal(installed, wanted) && exists(python) {
		return python, nil
	}
	if log == nil {
		log = io.Discard
	}
	_, _ = fmt.Fprintf(log, "installing the benchmark peers in %s\n", venv)
	if err := runLogged(ctx, log, "python3", "-m", "venv", "--clear", venv); err != nil {
		return "", err
	}
	err = runLogged(ctx, log, python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-r", requirements)
	if err != nil {
		return "", err
	}
	return python, os.WriteFile(stamp, wanted, 0o600)
}

func runLogged(ctx context.Context, log io.Writer, program string, args ...string) error {
	cmd := exec.CommandContext(ctx, program, args...) //nolint:gosec // Only Python is run.
	cmd.Stdout, cmd.Stderr = log, log
	cmd.WaitDelay = pipeGrace
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w", cmd, err)
	}
	return nil
}
