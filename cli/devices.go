package cli

import (
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/lux/lux/cli/device"
)

type inventory struct {
	Devices []device.Device  `json:"devices"`
	Missing []device.Missing `json:"missing,omitempty"`
}

func devicesCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "devices",
		Short: "List the targets that this machine has, and what to install for the others",
		Args:  cobra.NoArgs,
		RunE: verb(func(cmd *cobra.Command, _ []string) error {
			var all inventory
			all.Devices, all.Missing = device.List()
			if asJSON {
				return writeJSON(cmd.OutOrStdout(), all)
			}
			return all.print(cmd.OutOrStdout())
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON, with each Vulkan device's limits")
	return cmd
}

func (all inventory) print(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, d := range all.Devices {
		fmt.Fprintf(w, "%s\t%s", d.Target, d.Name)
		if v := d.Vulkan; v != nil {
			fmt.Fprintf(w, ": %s, %d MiB, Vulkan %s, %s %s", v.Class, v.MemoryBytes>>20, v.APIVersion, v.Driver, v.DriverVersion)
		}
		fmt.Fprintln(w)
	}
	for _, m := range all.Missing {
		fmt.Fprintf(w, "%s\tmissing: %s\n", m.Kind, m.Reason)
	}
	return w.Flush()
}
