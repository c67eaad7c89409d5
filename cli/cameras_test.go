package cli

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lux/lux/media/video"
)

func TestCamerasAreDescribedByFormat(t *testing.T) {
	got := describeCameras([]video.Camera{
		{Device: "/dev/video0", Name: "Front", Modes: []video.Mode{
			{Format: "mjpeg", Width: 1280, Height: 720, MaxRate: 60.0002}, {Format: "mjpeg", Width: 640, Height: 480}, {Format: "nv12"},
		}},
		{Device: "Back", Name: "Back", Problem: "it is busy"},
	})
	want := `camera:0  Front (/dev/video0)
  mjpeg      1280x720@60 640x480
  nv12       (a range of sizes)
camera:1  Back
  no modes: it is busy
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
