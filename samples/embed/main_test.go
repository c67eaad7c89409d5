package main

import (
	"bytes"
	"os"
	"os/exec"
	"slices"
	"testing"
)

// The test runs itself again under the validation layer, which the loader adds to the
// application's instance and which writes to standard output.
func TestFrameStaysOnTheDevice(t *testing.T) {
	if os.Getenv("VK_INSTANCE_LAYERS") == "" {
		child := exec.Command(os.Args[0], "-test.run", "^"+t.Name()+"$")
		child.Env = append(os.Environ(), "VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation",
			"VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT")
		if output, err := child.CombinedOutput(); err != nil || bytes.Contains(output, []byte("Validation")) {
			t.Errorf("%v\n%s", err, output)
		}
		return
	}
	got, stats, err := run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	want := slices.Concat(bytes.Repeat([]byte{40}, width*height/2), bytes.Repeat([]byte{200}, width*height/2))
	if !bytes.Equal(got, want) || stats.Uploaded+stats.Downloaded != 0 {
		t.Errorf("got %v with %+v", got, stats)
	}
}
