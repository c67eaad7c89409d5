package clib

import (
	"embed"
	"io/fs"
	"regexp"
	"slices"
)

//go:embed runtime/*.ll
var modules embed.FS

//go:embed runtime/types.h
var halideTypes string

// These are the numbers in runtime/core.h and runtime/types.h.
const (
	tapeUsed, tapeCapacity, tapeFailed, tapeThreads, tapeHeader = 0, 1, 2, 3, 4
	recordHeader, slotWords                                     = 2, 7

	failureRecord, keyRecord, slotRecord, launchRecord, clearLogRecord, decodeLogRecord = 0, 1, 2, 3, 4, 5

	outOfBounds, allocationTooLarge, extentsTooLarge, constraintsShrinkRegion = -4, -5, -6, -7
	constraintViolated, paramTooSmall, paramTooLarge                          = -8, -9, -10
)

func moduleAt(path string) string {
	text, _ := modules.ReadFile(path) // OpenTarget has refused other systems and architectures
	return string(text)
}

func runtimeFor(os, arch string) []string {
	return []string{moduleAt("runtime/core.ll"), moduleAt("runtime/" + os + ".ll"), moduleAt("runtime/" + arch + ".ll")}
}

// runtimeUses reports whether the runtime calls a function of that name on some system.
func runtimeUses(name string) bool {
	paths, _ := fs.Glob(modules, "runtime/*.ll")
	// LLVM's own functions become calls too.
	declared := regexp.MustCompile(`(?m)^declare .*@(llvm\.)?` + regexp.QuoteMeta(name) + `[(.]`)
	return slices.ContainsFunc(paths, func(path string) bool { return declared.MatchString(moduleAt(path)) })
}
