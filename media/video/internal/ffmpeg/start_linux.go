package ffmpeg

import (
	"os/exec"
	"syscall"
)

// start gives the child a process group of its own. A tied one is killed when this process ends.
func start(cmd *exec.Cmd, tied bool) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if tied {
		cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL
	}
	return cmd.Start()
}
