package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lux/lux/media/video"
)

func camerasCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "cameras",
		Short: "List the cameras, with their sizes and formats",
		Args:  cobra.NoArgs,
		RunE: verb(func(cmd *cobra.Command, _ []string) error {
			cameras, err := video.Cameras(cmd.Context())
			switch {
			case err != nil:
				return err
			case asJSON:
				return writeJSON(cmd.OutOrStdout(), map[string][]video.Camera{"cameras": append([]video.Camera{}, cameras...)})
			}
			_, err = io.WriteString(cmd.OutOrStdout(), describeCameras(cameras))
			return err
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func describeCameras(cameras []video.Camera) string {
	if len(cameras) == 0 {
		return "No camera was found. '-i pattern --live' stands in for one.\n"
	}
	var text strings.Builder
	for i, c := range cameras {
		fmt.Fprintf(&text, "camera:%d  %s", i, c.Name)
		if c.Device != c.Name {
			fmt.Fprintf(&text, " (%s)", c.Device)
		}
		for j, mode := range c.Modes {
			if j == 0 || mode.Format != c.Modes[j-1].Format {
				fmt.Fprintf(&text, "\n  %-10s", mode.Format)
			}
			text.WriteString(" " + describeMode(mode))
		}
		if c.Problem != "" {
			fmt.Fprintf(&text, "\n  no modes: %s", c.Problem)
		}
		text.WriteString("\n")
	}
	return text.String()
}

func describeMode(m video.Mode) string {
	switch {
	case m.Width == 0:
		return "(a range of sizes)"
	case m.MaxRate == 0:
		return fmt.Sprintf("%dx%d", m.Width, m.Height)
	}
	return fmt.Sprintf("%dx%d@%.4g", m.Width, m.Height, m.MaxRate)
}
