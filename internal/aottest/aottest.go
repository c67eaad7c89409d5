//go:build unix

// Package aottest runs generated code in the process that generated it, which spares a test the Go tool.
package aottest

import (
	"bytes"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/lux/lux"
	"github.com/lux/lux/aot"
	"github.com/lux/lux/engine/generated"
	"github.com/lux/lux/internal/bundle"
	"github.com/lux/lux/media/frame"
	"github.com/lux/lux/plan/native"
)

// Generate gives the code of a pipeline for this platform. The object is mapped, in the place of being linked.
func Generate(tb testing.TB, opts aot.Options, p aot.Pipeline) *generated.Code {
	tb.Helper()
	opts.Package, opts.Platforms = "test", []string{runtime.GOOS + "/" + runtime.GOARCH}
	files, err := aot.Go(tb.Context(), opts, p)
	must(tb, err)
	stem := aot.Stem(p.Name)
	plans, object := files[stem+".bin"], files[stem+"_"+runtime.GOOS+"_"+runtime.GOARCH+".syso"]
	index, err := bundle.ReadIndex(plans)
	must(tb, err)
	start := bytes.Index(object, index.Stamp[:])
	if start < 0 {
		tb.Fatal("the object lacks the stamp")
	}
	code := object[start:]
	pages, err := unix.Mmap(-1, 0, len(code), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	must(tb, err)
	tb.Cleanup(func() { must(tb, unix.Munmap(pages)) })
	copy(pages, code)
	must(tb, unix.Mprotect(pages, unix.PROT_READ|unix.PROT_EXEC))
	return generated.NewLibrary(plans, (*generated.Kernels)(pages)).Code(0)
}

// Program is Generate, as a program with no source.
func Program(tb testing.TB, opts aot.Options, p aot.Pipeline) lux.Program {
	tb.Helper()
	program, err := lux.FromGenerated(Generate(tb, opts, p))
	must(tb, err)
	return program
}

// Least asks for the least code that runs on this processor.
func Least() aot.Options {
	return aot.Options{Levels: native.Levels()[:1], Vulkan: []string{}, Layouts: []string{}, Frames: []frame.Format{}}
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
