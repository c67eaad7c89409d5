package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/lux/lux/cli/device"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/vk"
)

type inventory struct {
	Devices  []device.Device  `json:"devices"`
	Missing  []device.Missing `json:"missing,omitempty"`
	Profiles []deviceProfile  `json:"profiles,omitempty"`
}

type deviceProfile struct {
	Name   vk.Profile        `json:"name"`
	Limits plan.Capabilities `json:"limits"`
}

func takeInventory() (all inventory) {
	all.Devices, all.Missing = device.List()
	if slices.ContainsFunc(all.Devices, func(d device.Device) bool { return d.Kind == device.Vulkan }) {
		for _, p := range vk.Profiles() {
			all.Profiles = append(all.Profiles, deviceProfile{p, p.Capabilities()})
		}
	}
	return all
}

func devicesCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "devices",
		Short: "List the targets that this machine has, and what to install for the others",
		Args:  cobra.NoArgs,
		RunE: verb(func(cmd *cobra.Command, _ []string) error {
			all := takeInventory()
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
	if len(all.Profiles) > 0 {
		fmt.Fprintf(w, "vulkan@PROFILE\ta Vulkan device, held to another's limits: %s\n", strings.Join(namesOf(all.Profiles, func(p deviceProfile) string { return string(p.Name) }), ", "))
	}
	for _, m := range all.Missing {
		fmt.Fprintf(w, "%s\tmissing: %s\n", m.Kind, m.Reason)
	}
	return w.Flush()
}
