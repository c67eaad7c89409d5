package ffmpeg

import (
	"os/exec"
	"syscall"
)

// start gives the child a process group of its own. It is not tied to this
// process, but it ends as soon as it writes to a pipe that has no reader.
func start(cmd *exec.Cmd, _ bool) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
	return cmd.Start()
}
