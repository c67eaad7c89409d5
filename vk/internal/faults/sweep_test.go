//go:build linux

package faults

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"runtime/debug"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"github.com/lux/lux/vk"
	"github.com/lux/lux/vk/internal/raw"
)

var soak = flag.Bool("soak", false, "fail every call in every way, and look for leaks at full length")

// validating is false on a machine without Khronos's layer.
var validating = os.Getenv("LUX_TEST_NO_VALIDATION") == ""

func TestMain(m *testing.M) {
	err := interpose(vulkan.handle)
	if err == nil && os.Getenv(fresh) == "" {
		// This stays open, so that the layer's functions keep their addresses.
		_, err = vk.Open(vk.Options{Validate: validating})
	}
	if err != nil {
		log.Fatal(err)
	}
	debug.SetTraceback("all") // for a trial that hangs
	m.Run()
}

// patience is how long a trial may take before it counts as hung.
const patience = 2 * time.Minute

// tried holds the kinds of fault that some scenario has had, so that a quick sweep repeats none.
var tried = map[fault]bool{}

// sweep runs a scenario untouched, and then with each fault that it can have.
func sweep(t *testing.T, scenario func(*trial)) {
	t.Helper()
	sites, _ := attempt(t, scenario, fault{})
	planned, fired := 0, 0
	for _, s := range sites {
		for _, f := range faultsAt(s) {
			if t.Failed() {
				return
			}
			if !*soak && tried[f.kind()] {
				continue
			}
			tried[f.kind()] = true
			planned++
			if _, did := attempt(t, scenario, f); did {
				fired++
			}
		}
	}
	// Only how often a wait polls, and how goroutines share the work, may differ between runs.
	if t.Logf("%d calls, %d faults, of which %d were reached", len(sites), planned, fired); fired < planned*3/4 {
		t.Error("the scenario does not repeat its calls")
	}
}

func faultsAt(s site) (faults []fault) {
	if s.Name == "vkGetFenceStatus" && s.nth > 0 { // the same poll again
		return nil
	}
	for _, result := range slices.Sorted(maps.Keys(injected)) {
		// Lux treats the two shortages alike, so the host's passes at once, and the device's outlasts any retry.
		if s.allows(result) {
			faults = append(faults, fault{s, result, result == raw.ErrorOutOfDeviceMemory || result == raw.ErrorSurfaceLostKHR})
		}
	}
	return faults
}

// kind is the same for faults of which a quick sweep tries only one. The path matters for those that reach the user.
func (f fault) kind() fault {
	if f.nth = 0; !f.lasting && f.result != raw.ErrorDeviceLost {
		f.path = ""
	}
	return f
}

// attempt runs a scenario with one fault, and checks that it leaves nothing behind.
func attempt(t *testing.T, scenario func(*trial), f fault) (sites []site, fired bool) {
	t.Helper()
	name := "without a fault"
	if f.command != nil {
		name = "with " + f.String()
	}
	defer time.AfterFunc(patience, func() { panic(fmt.Sprintf("%s hangs %s", t.Name(), name)) }).Stop()
	defer func() {
		if t.Failed() {
			t.Log(name)
		}
	}()
	defer leavesNothing(t)()
	tr := &trial{T: t, fault: f}
	defer tr.end()
	vulkan.arm(f)
	scenario(tr)
	sites, fired = vulkan.disarm()
	tr.afterwards()
	return sites, fired
}

// leavesNothing gives a check that the Vulkan objects and the goroutines are again those of now.
func leavesNothing(t *testing.T) func() {
	objects, goroutines := vulkan.census(), goleak.IgnoreCurrent()
	return func() {
		t.Helper()
		// The crew for host kernels stays, with a goroutine for each processor.
		goleak.VerifyNone(t, goroutines, goleak.IgnoreAnyFunction("github.com/lux/lux/plan.help"))
		if diff := cmp.Diff(objects, vulkan.census()); diff != "" {
			t.Errorf("Vulkan objects are left:\n%s", diff)
		}
		for _, complaint := range vulkan.takeComplaints() {
			t.Error(complaint)
		}
	}
}
