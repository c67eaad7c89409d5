//go:build unix && !linux

package ffmpeg

import (
	"os/exec"
	"syscall"
)

// start gives the child a process group of its own. Nothing here can tie it to
// this process, but it ends as soon as it writes to a pipe that has no reader.
func start(cmd *exec.Cmd, _ bool) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return cmd.Start()
}
