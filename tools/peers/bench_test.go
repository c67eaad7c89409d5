package peers

import (
	"strings"
	"testing"

	"github.com/lux/lux/cli/device"
	"github.com/lux/lux/vk"
)

func TestPeersKeepToTheirDevices(t *testing.T) {
	for want, d := range map[string]device.Device{
		"cpu":         {Kind: device.CPU},
		"vulkan":      {Kind: device.Vulkan, Vulkan: &vk.Info{VendorID: 0x1002}},
		"vulkan cuda": {Kind: device.Vulkan, Vulkan: &vk.Info{VendorID: 0x10de}},
		"":            {Kind: device.Eval},
	} {
		var backends []string
		for _, peer := range Halide() {
			if peer.RunsOn(d) {
				backends = append(backends, peer.(backend).backend)
			}
		}
		if got := strings.Join(backends, " "); got != want {
			t.Errorf("%+v has the peers %q, not %q", d, got, want)
		}
	}
}
