package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/lux/lux/buffer"
)

// shell starts a line in which $0 is lux, in a process group of its own as a terminal would.
func shell(t *testing.T, line string) (*exec.Cmd, *strings.Builder) {
	stderr := new(strings.Builder)
	cmd := exec.CommandContext(t.Context(), "sh", "-c", line, buffer.Must(os.Executable()))
	cmd.Env, cmd.Stderr = append(os.Environ(), asCommand+"=1", "LUX_TARGET=cpu"), stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	return cmd, stderr
}

func await(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for start := time.Now(); !happened(); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatalf("still waiting for %s", what)
		}
	}
}

// othersHere counts the other processes that work in this folder.
func othersHere() int {
	here, n := buffer.Must(os.Readlink("/proc/self/cwd")), -1
	for _, link := range buffer.Must(filepath.Glob("/proc/[0-9]*/cwd")) {
		if folder, _ := os.Readlink(link); folder == here {
			n++
		}
	}
	return n
}

// framesOf decodes a file, which must play without complaint.
func framesOf(t *testing.T, name string) int {
	t.Helper()
	return bytes.Count(tool(t, "ffprobe", "-of csv -select_streams v -show_entries frame=pts "+name), []byte("frame,"))
}

func TestARecordingPlaysAfterASignal(t *testing.T) {
	t.Chdir(t.TempDir())
	tool(t, "ffmpeg", "-f lavfi -i testsrc2=s=64x48:r=50:d=40 -f lavfi -i sine=d=40:r=8000 -c:a mp3 -ar 16000 -preset ultrafast in.mkv")
	for name, signal := range map[string]syscall.Signal{"interrupted.mp4": syscall.SIGINT, "killed.mp4": syscall.SIGKILL} {
		cmd, stderr := shell(t, `exec "$0" stream blur --live -i in.mkv -o `+name)
		await(t, name, func() bool { _, err := os.Stat(name); return err == nil })
		if err := syscall.Kill(-cmd.Process.Pid, signal); err != nil {
			t.Fatal(err)
		}
		_ = cmd.Wait()
		await(t, "ffmpeg to end", func() bool { return othersHere() == 0 })
		n := framesOf(t, name)
		said := strings.Contains(stderr.String(), fmt.Sprintf(": %d frames, ", n)) && strings.HasSuffix(stderr.String(), ": interrupted\n")
		if n == 0 || signal == syscall.SIGINT && (!said || cmd.ProcessState.ExitCode() != 130) {
			t.Errorf("%s has %d frames, after %v: %s", name, n, cmd.ProcessState, stderr)
		}
	}
	if left := buffer.Must(filepath.Glob(".lux*")); left != nil {
		t.Errorf("%v are left", left)
	}
}

func TestWhatFitsOnTheDiskPlays(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"out.mp4", "out.yuv"} {
		cmd, stderr := shell(t, `ulimit -f 100; exec "$0" stream blur -i pattern --size 64x48 -o `+name)
		if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 1 || !strings.Contains(stderr.String(), "cannot write "+name+": ") || !strings.Contains(stderr.String(), "file ") {
			t.Errorf("%v: %s", cmd.ProcessState, stderr)
		}
	}
	if n, raw := framesOf(t, "out.mp4"), len(buffer.Must(os.ReadFile("out.yuv"))); n < 15 || raw == 0 || raw%(62*46*3/2) != 0 {
		t.Errorf("%d frames and %d bytes were kept", n, raw)
	}
}
