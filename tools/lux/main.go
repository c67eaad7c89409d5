// Command lux runs and measures the sample pipelines. docs/command.md describes it.
package main

import "github.com/lux/lux/cli"

func main() { cli.Command{Entries: entries(), NewWindow: newWindow}.Main() }
