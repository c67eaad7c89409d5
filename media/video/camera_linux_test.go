package video_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/media/frame"
	"github.com/lux/lux/media/video"
)

// standIn runs the real program with a filter graph in the place of a camera, and notes what the camera was asked for.
const standIn = `#!/bin/sh
case "$*" in
*-sources*) printf 'Auto-detected sources for video4linux2,v4l2:\n  /dev/video10 [Busy]\n* /dev/video2 [Front: Front Cam] (none)\n'; exit;;
*-list_formats*video10) echo '[error] /dev/video10: Device or resource busy' >&2; exit 1;;
*-list_formats*) cat >&2 <<END
[video4linux2,v4l2 @ 0x55] [info] Compressed:       mjpeg :          Motion-JPEG : 1280x720 640x480
[video4linux2,v4l2 @ 0x55] [info] Raw       :     yuyv422 :           YUYV 4:2:2 : {32-1920, 2}x{32-1080, 2}
[video4linux2,v4l2 @ 0x55] [info] Raw       : Unsupported :      10-bit Bayer : 640x480
END
exit 1;;
esac
for word; do
	shift
	case $before:$word in
	*:v4l2) set -- "$@" lavfi;;
	*:/dev/video2) set -- "$@" "$CAMERA";;
	*:-video_size|*:-framerate|*:-input_format) ;;
	-video_size:*|-framerate:*|-input_format:*) echo "$before $word" >>asked;;
	*) set -- "$@" "$word";;
	esac
	before=$word
done
exec REAL "$@"
`

func plugIn(t *testing.T, graph string) {
	t.Chdir(t.TempDir())
	bin := t.TempDir()
	for _, program := range []string{"ffmpeg", "ffprobe"} {
		put(t, bin+"/"+program, []byte(strings.Replace(standIn, "REAL", buffer.Must(exec.LookPath(program)), 1)))
	}
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	t.Setenv("CAMERA", graph)
}

func TestCamerasAreListedWithTheirModes(t *testing.T) {
	plugIn(t, "")
	expect(t, buffer.Must(video.Cameras(t.Context())), []video.Camera{
		{Device: "/dev/video2", Name: "Front: Front Cam", Modes: []video.Mode{
			{Format: "mjpeg", Width: 1280, Height: 720}, {Format: "mjpeg", Width: 640, Height: 480}, {Format: "yuyv422"},
		}},
		{Device: "/dev/video10", Name: "Busy", Problem: "/dev/video10: Device or resource busy"},
	})
	_, err := video.Open(t.Context(), "camera:back", video.SourceOptions{})
	expectError(t, err, "no such camera; choose from 0 (Front: Front Cam), 1 (Busy)")
}

func TestACameraIsRecordedUntilItIsUnplugged(t *testing.T) {
	plugIn(t, "testsrc=s=64x48:r=15:d=0.4,format=yuyv422")
	o := video.SourceOptions{Layout: frame.Layout{Format: frame.YUYV, Width: 64, Height: 48}, Rate: frame.Ratio{Num: 15, Den: 1}}
	source := open(t, "camera:front", o)
	expect(t, string(content("asked")), "-video_size 64x48\n-framerate 15/1\n-input_format yuyv422\n")
	if info := source.Info(); !info.Live || info.Layout != o.Layout {
		t.Errorf("%+v", info)
	}
	expectError(t, save(t, source, "out.mp4", video.SinkOptions{}), "after 6 frames", "unplugged")
	if out := inspect(t, "out.mp4")[0]; len(out.Times) != 6 || out.Duration != 0.4 || out.Format != "yuv420p" {
		t.Errorf("%+v", out)
	}
	o.Rate.Num = 60
	_, err := video.Open(t.Context(), "camera", o)
	expectError(t, err, "cannot give 60 frames a second", "offers 15")
	o.Width = 1920
	_, err = video.Open(t.Context(), "camera:0", o)
	expectError(t, err, "no mode of 1920x48, and offers 64x48")
}

func TestASilentCameraTimesOutAndLeavesNoProcess(t *testing.T) {
	plugIn(t, "testsrc=s=64x48")
	source := open(t, "camera", video.SourceOptions{Timeout: 1500 * time.Millisecond})
	t.Setenv("CAMERA", "testsrc=s=64x48,setpts='PTS+gte(N,10)*600/TB',realtime=limit=1000")
	_, _, err := readAll(t, source)
	expectError(t, err, "the camera", "it sent no frame for 1.5s")
	must(t, source.Close())
	for _, task := range buffer.Must(os.ReadDir("/proc/self/task")) {
		if children, _ := os.ReadFile("/proc/self/task/" + task.Name() + "/children"); len(children) > 0 {
			t.Errorf("processes are left: %s", children)
		}
	}
}

func TestAFullDeviceIsAnError(t *testing.T) {
	for _, container := range []string{"raw", "mkv", "mp4"} {
		err := save(t, pattern(t, frame.I420, 32, 32, 3), "/dev/full", video.SinkOptions{Container: container})
		expectError(t, err, "cannot write /dev/full", "o space left on device")
	}
}
