package check

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/lux/lux/cli/bench"
	"github.com/lux/lux/cli/device"
)

// maxLines is how much is shown of one failure. A broken operation spoils many rows of a case, and a crash dumps every goroutine.
const maxLines = 8

// Describe writes what a report of a bug needs to say of the program, the machine and a device.
func Describe(out io.Writer, d device.Device) error {
	w, m := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0), bench.ThisMachine()
	fmt.Fprintf(w, "build\t%s, %s\n", cmp.Or(m.Build, "unknown"), m.Go)
	fmt.Fprintf(w, "machine\t%s/%s, %s\n", m.OS, m.Arch, cmp.Or(m.Processor, "an unknown processor"))
	fmt.Fprintf(w, "target\t%s, %s\n", d.Kind, d.Name)
	if v := d.Vulkan; v != nil {
		fmt.Fprintf(w, "device\t%04x:%04x, %s, %d MiB\n", v.VendorID, v.DeviceID, v.Class, v.MemoryBytes>>20)
		fmt.Fprintf(w, "driver\t%s %s, Vulkan %s\n", v.Driver, v.DriverVersion, v.APIVersion)
		label := "limits"
		for words := range slices.Chunk(strings.Fields(strings.Trim(fmt.Sprintf("%+v", v.Limits), "{}")), 5) {
			fmt.Fprintf(w, "%s\t%s\n", label, strings.Join(words, " "))
			label = ""
		}
	}
	return w.Flush()
}

// Summarize writes the counts of each group, and then each failure. It gives the number of those.
func Summarize(out io.Writer, outcomes []Outcome) (failures int, err error) {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "group\tpassed\tfailed\tnot run")
	lacking := 0
	for _, g := range groups {
		var passed, failed, notRun int
		for _, o := range outcomes {
			switch {
			case o.Group != g.Name:
			case o.Failure != "":
				failed++
			case o.Lacking:
				notRun++
			default:
				passed++
			}
		}
		if failures, lacking = failures+failed, lacking+notRun; passed+failed+notRun > 0 {
			fmt.Fprintf(w, "%s\t%d\t%d\t%d\n", g.Name, passed, failed, notRun)
		}
	}
	if lacking > 0 {
		fmt.Fprintln(w, "Those not run need a 64-bit type that the device lacks; lux computes such stages on the host.")
	}
	if err := w.Flush(); err != nil {
		return failures, err
	}
	for _, o := range outcomes {
		if o.Failure != "" && err == nil {
			_, err = fmt.Fprintf(out, "\nFAILED %s\n  %s\n", o.Name, strings.Join(firstLines(o.Failure), "\n  "))
		}
	}
	return failures, err
}

func firstLines(text string) []string {
	lines := strings.Split(text, "\n")
	if more := len(lines) - maxLines; more > 0 {
		return append(lines[:maxLines], fmt.Sprintf("and %d more line(s)", more))
	}
	return lines
}
