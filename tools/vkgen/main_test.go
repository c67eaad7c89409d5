package main

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestOnlyWhatIsUsedIsDeclared(t *testing.T) {
	const registry = "/usr/share/vulkan/registry/vk.xml"
	if _, err := os.Stat(registry); err != nil {
		t.Skip("needs libvulkan-dev")
	}
	users := t.TempDir()
	const user = "package p\nvar _ = api.CreateFence(raw.ErrorOutOfPoolMemory, raw.QueueComputeBit, other.SubmitInfo{})"
	if err := os.WriteFile(filepath.Join(users, "p.go"), []byte(user), 0o644); err != nil {
		t.Fatal(err)
	}
	files, err := generate(registry, "raw", users)
	if err != nil {
		t.Fatal(err)
	}
	all := bytes.Join(bytes.Fields(slices.Concat(slices.Collect(maps.Values(files))...)), []byte(" "))
	for text, want := range map[string]bool{
		"CreateFence(device Device, pCreateInfo *FenceCreateInfo,": true, "type FenceCreateInfo struct": true,
		"ErrorOutOfPoolMemory = -1000069000": true, "QueueComputeBit = 1 << 1": true,
		"DestroyFence": false, "SubmitInfo": false,
	} {
		if bytes.Contains(all, []byte(text)) != want {
			t.Errorf("%q should be there: %v", text, want)
		}
	}
}
