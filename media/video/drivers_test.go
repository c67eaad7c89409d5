package video

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lux/lux/media/frame"
)

func TestOtherSystemsListings(t *testing.T) {
	for system, c := range map[string]struct {
		devices, modes string
		want           Camera
		input          string
	}{
		"darwin": {
			"AVFoundation video devices:\n[0] Built-in Camera\nAVFoundation audio devices:\n[0] Built-in Microphone",
			"Supported modes:\n  1280x720@[1.000000 30.000000]fps\n  1280x720@[1.000000 30.000000]fps",
			Camera{Device: "0", Name: "Built-in Camera", Modes: []Mode{{"", 1280, 720, 30}}},
			"-f avfoundation -fpsprobesize 0 -framerate 30/1 -pixel_format nv12 -i 0:none",
		},
		"windows": {
			"\"USB Cam\" (video)\n  Alternative name \"@device_pnp_x\"\n\"Microphone\" (audio)",
			"  vcodec=mjpeg  min s=640x480 fps=5 max s=640x480 fps=60.0002\n  pixel_format=nv12  min s=320x240 fps=5 max s=320x240 fps=30 (tv, bt470bg/bt709/unknown, topleft)",
			Camera{Device: "USB Cam", Name: "USB Cam", Modes: []Mode{{"mjpeg", 640, 480, 60.0002}, {"nv12", 320, 240, 30}}},
			"-f dshow -fpsprobesize 0 -pixel_format nv12 -i video=USB Cam",
		},
	} {
		v := drivers[system]
		got := v.parseList(strings.Split(c.devices, "\n"))
		got[0].Modes = v.parseModes(strings.Split(c.modes, "\n"))
		if diff := cmp.Diff([]Camera{c.want}, got); diff != "" {
			t.Errorf("%s: %s", system, diff)
		}
		if input := strings.Join(v.input(got[0].Device, SourceOptions{Layout: frame.Layout{Format: frame.NV12}}), " "); input != c.input {
			t.Errorf("%s: %s", system, input)
		}
	}
}
