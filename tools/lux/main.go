// Command lux runs and measures the sample pipelines. docs/command.md describes it.
package main

import (
	"slices"

	"github.com/lux/lux/cli"
)

// version is set by the linker, in a release.
var version string

func main() {
	cli.Command{Entries: withCode(slices.Concat(entries(), pixelEntries()), precompiled), NewWindow: newWindow, Version: version}.Main()
}
