package hostcodegen

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/lux/lux/hostcodegen/internal/llvm"
)

// A level is a set of instructions that many processors have.
type level struct {
	name, arch string
	llvm.Processor
}

const (
	sse4   = "+sse3,+ssse3,+sse4.1,+sse4.2,+popcnt"
	avx2   = sse4 + ",+avx,+avx2,+fma,+f16c,+bmi,+bmi2,+lzcnt,+movbe"
	avx512 = avx2 + ",+avx512f,+avx512bw,+avx512cd,+avx512dq,+avx512vl"
)

var levels = []level{
	{"sse4", "amd64", llvm.Processor{CPU: "x86-64-v2", Features: sse4}},
	{"avx2", "amd64", llvm.Processor{CPU: "x86-64-v3", Features: avx2}},
	{"avx512", "amd64", llvm.Processor{CPU: "x86-64-v4", Features: avx512}},
	// Ice Lake, Zen 4 and later permute bytes, which makes a table of them five times as fast.
	{"vbmi", "amd64", llvm.Processor{CPU: "x86-64-v4", Features: avx512 + ",+avx512vbmi,+avx512vbmi2,+avx512vnni"}},
	// Every arm64 processor has NEON.
	{"neon", "arm64", llvm.Processor{CPU: "generic"}},
}

// OpenLevel is Open for code that uses only the instructions of a level, such as "avx2", which this processor must have.
func OpenLevel(name string) (*Host, error) {
	h, err := Open()
	if err != nil {
		return nil, err
	}
	var names []string
	for _, l := range levels {
		lacks := func(feature string) bool { return feature != "" && !h.has(feature[1:]) }
		if l.arch != runtime.GOARCH || slices.ContainsFunc(strings.Split(l.Features, ","), lacks) {
			continue
		}
		if names = append(names, "cpu:"+l.name); l.name == name {
			return &Host{h.llvm, l.Processor, h.os, h.arch, nil}, nil
		}
	}
	return nil, fmt.Errorf("this processor (%s) has no level %q; choose %s", h.processor.CPU, name, strings.Join(append(names, "cpu"), " or "))
}
