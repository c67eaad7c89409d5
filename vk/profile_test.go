package vk

import (
	"reflect"
	"strings"
	"testing"

	"github.com/lux/lux/plan"
)

// A limit or a feature that is added to plan.Capabilities must be added to clamp too.
func TestAProfileGivesWhatBothHave(t *testing.T) {
	var boundless plan.Capabilities
	for _, field := range reflect.ValueOf(&boundless).Elem().Fields() {
		if field.Kind() == reflect.Bool {
			field.SetBool(true)
		} else if field.CanInt() {
			field.SetInt(1 << 40)
		}
	}
	for _, p := range Profiles() {
		want := p.Capabilities()
		want.SubgroupSize, want.MaxLoopTrips = boundless.SubgroupSize, boundless.MaxLoopTrips
		if got := p.clamp(boundless); got != want {
			t.Errorf("%s makes the best of devices %+v, want %+v", p, got, want)
		}
		if got := p.clamp(plan.Capabilities{}); got != (plan.Capabilities{Class: want.Class}) {
			t.Errorf("%s adds %+v", p, got)
		}
		least := Minimum.Capabilities()
		if least.Class, least.SubgroupSize = want.Class, 1; p.clamp(least) != least {
			t.Errorf("%s has less than the specification allows", p)
		}
	}
}

func TestProfilesOpen(t *testing.T) {
	infos, err := Devices()
	if err != nil {
		t.Fatal(err)
	}
	native := infos[0]
	if strings.Contains(native.Name, "llvmpipe") && native.Limits.MaxLoopTrips != 65535 {
		t.Errorf("lavapipe's loop cap is missing from %+v", native.Limits)
	}
	for _, p := range Profiles() {
		d, err := Open(Options{Select: "0", Profile: p})
		if err != nil {
			t.Fatal(err)
		}
		got := d.Capabilities()
		if got != p.clamp(native.Limits) || got.Class == plan.Discrete && d.heap.choices[forStorage].mapped {
			t.Errorf("%s gives %+v, and memory %+v", p, got, d.heap.choices)
		}
		if want := native.Name + " @" + string(p); d.Info().Label() != want {
			t.Errorf("the label is %q, want %q", d.Info().Label(), want)
		}
		if err := d.Close(); err != nil {
			t.Error(err)
		}
	}
	if _, err := Open(Options{Profile: "tiny"}); err == nil {
		t.Error("an unknown profile was accepted")
	}
}

func TestParseOptions(t *testing.T) {
	for text, want := range map[string]string{
		"": "", "1": "1", "GTX 1060": "GTX 1060", "@MALI": "@mali", "0@1.5GiB@pi": "0@pi@1536MiB", "@256 MiB": "@256MiB", "@1MB": "@1000000B",
	} {
		o, err := ParseOptions(text)
		if got := o.Select + (Info{Profile: o.Profile, MemoryLimit: o.MemoryLimit}).Guise(); err != nil || got != want {
			t.Errorf("%q gives %q, %v; want %q", text, got, err, want)
		}
	}
	for text, want := range map[string]string{
		"@": "no profile or size", "@pi@mali": "more than one", "@1GiB@2GiB": "more than one", "@voodoo": "choose from",
		"@256": "not a size", "@0MiB": "not a size", "@-1GiB": "not a size", "@2parsecs": "not a size", "@15EiB": "not a size",
	} {
		if _, err := ParseOptions(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}
