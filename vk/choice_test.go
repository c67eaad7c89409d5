package vk

import (
	"errors"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/lux/lux/plan"
	"github.com/lux/lux/vk/internal/raw"
)

func TestChoosingADevice(t *testing.T) {
	var adapters []*adapter
	for i, name := range []string{"llvmpipe", "Intel Xe", "NVIDIA RTX 4090"} {
		adapters = append(adapters, &adapter{info: Info{Index: i, Name: name, Limits: plan.Capabilities{Class: plan.Software - plan.Class(i)}}})
	}
	for selector, want := range map[string]int{"": 2, "0": 0, "1": 1, "intel": 1, "4090": 2, "l": 1} {
		if a, err := choose(adapters, selector); err != nil || a.info.Index != want {
			t.Errorf("%q chose %v (%v), want %d", selector, a, err, want)
		}
	}
	for _, selector := range []string{"4", "-1", "radeon"} {
		if _, err := choose(adapters, selector); !errors.Is(err, ErrUnavailable) || !strings.Contains(err.Error(), "1: Intel Xe") {
			t.Errorf("%q gave %v", selector, err)
		}
	}
}

func TestMissingDriverSaysWhatToInstall(t *testing.T) {
	const noDrivers = "/nonexistent.json"
	if os.Getenv("VK_ICD_FILENAMES") != noDrivers { // the loader reads it once, so this takes a new process
		child := exec.Command(os.Args[0], "-test.run", "^"+t.Name()+"$")
		child.Env = append(os.Environ(), "VK_ICD_FILENAMES="+noDrivers, "VK_DRIVER_FILES="+noDrivers)
		if output, err := child.CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, output)
		}
		return
	}
	if _, err := Open(Options{}); !errors.Is(err, ErrUnavailable) || !strings.Contains(err.Error(), "install") {
		t.Errorf("got %v", err)
	}
}

func TestMemoryTypesOfRealCards(t *testing.T) {
	const host = visible | coherent
	for name, c := range map[string]struct {
		class plan.Class
		flags []uint32
		want  [purposes]memoryChoice
	}{
		"NVIDIA": {plan.Discrete, []uint32{0, local, host, host | cached, local | host},
			[purposes]memoryChoice{{1, false}, {3, true}, {4, true}, {3, true}}},
		"AMD APU": {plan.Integrated, []uint32{local, host, local | host, host | cached, local | host | cached | 0x40},
			[purposes]memoryChoice{{0, false}, {3, true}, {2, true}, {3, true}}},
		"Mali": {plan.Integrated, []uint32{local | host, local | visible | cached, local | 0x10},
			[purposes]memoryChoice{{1, true}, {1, true}, {0, true}, {0, true}}},
		"V3DV": {plan.Integrated, []uint32{local | host},
			[purposes]memoryChoice{{0, true}, {0, true}, {0, true}, {0, true}}},
	} {
		properties := raw.PhysicalDeviceMemoryProperties{MemoryTypeCount: uint32(len(c.flags))}
		for i, flags := range c.flags {
			properties.MemoryTypes[i].PropertyFlags = flags
		}
		if got := (memoryTypes{&properties, ^uint32(0)}).choose(c.class, false); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestFreeListNeverOverlapsAndRejoins(t *testing.T) {
	random, list := rand.New(rand.NewPCG(1, 2)), freeList{{0, 1000}}
	var taken []span
	for range 20000 {
		if i := random.IntN(2*len(taken) + 1); i < len(taken) {
			list.give(taken[i])
			taken = slices.Delete(taken, i, i+1)
			continue
		}
		size := 1 + random.IntN(60)
		if offset, ok := list.take(size); ok {
			if slices.ContainsFunc(taken, func(s span) bool { return s.offset < offset+size && offset < s.end() }) {
				t.Fatalf("%d bytes at %d overlap one of %v", size, offset, taken)
			}
			taken = append(taken, span{offset, size})
		}
	}
	for _, s := range taken {
		list.give(s)
	}
	if !slices.Equal(list, freeList{{0, 1000}}) {
		t.Errorf("got %v", list)
	}
}
