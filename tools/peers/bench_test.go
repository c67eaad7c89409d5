package peers

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lux/lux/cli/device"
	"github.com/lux/lux/vk"
)

func TestAnEnvironmentIsNotInstalledWithoutTheLibraryThatItNeeds(t *testing.T) {
	root, e := t.TempDir(), forTorch
	t.Setenv("LUX_PEERS", root)
	t.Setenv("LUX_PEERS_PYTHON", "")
	e.needs = "libmissing.so"
	if _, err := e.install(t.Context(), nil); !errors.Is(err, ErrUnavailable) || exists(filepath.Join(root, e.folder)) {
		t.Errorf("got %v", err)
	}
}

func TestPeersKeepToTheirDevices(t *testing.T) {
	for want, d := range map[string]device.Device{
		"cpu":         {Kind: device.CPU},
		"vulkan":      {Kind: device.Vulkan, Vulkan: &vk.Info{VendorID: 0x1002}},
		"vulkan cuda": {Kind: device.Vulkan, Vulkan: &vk.Info{VendorID: 0x10de}},
		"":            {Kind: device.Eval},
	} {
		var backends []string
		for _, peer := range For("canny") {
			if peer.RunsOn(d) {
				backends = append(backends, peer.(backend).backend)
			}
		}
		if got := strings.Join(backends, " "); got != want {
			t.Errorf("%+v has the peers %q, not %q", d, got, want)
		}
	}
}
