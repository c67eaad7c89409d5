package main

import (
	"github.com/lux/lux"
	"github.com/lux/lux/cli"
	"github.com/lux/lux/engine/generated"
)

// precompiled is nil except in the archives that tools/dist builds.
var precompiled *generated.Code

// withCode lets each entry run from a generated package, if that has its algorithm and LLVM is missing.
func withCode(entries []cli.Entry, code *generated.Code) []cli.Entry {
	with := func(program lux.Program) lux.Program {
		program.Generated = code
		return program
	}
	for i, e := range entries {
		if e.Build != nil {
			entries[i].Build = func(f *cli.Form) lux.Program { return with(e.Build(f)) }
		} else {
			entries[i].Program = func() lux.Program { return with(e.Program()) }
		}
	}
	return entries
}
