// Command lux runs and measures the sample pipelines. docs/command.md describes it.
package main

import "github.com/lux/lux/cli"

// version is set by the linker, in a release.
var version string

func main() {
	cli.Command{Entries: withCode(entries(), precompiled), NewWindow: newWindow, Version: version}.Main()
}
