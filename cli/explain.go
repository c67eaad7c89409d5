package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/lux/lux/cli/bench"
)

func explainCommand(entries catalog) *cobra.Command {
	var s subject
	cmd := &cobra.Command{Use: "explain NAME [INPUT...]", Short: "Print the schedule that lux chooses, as Go source"}
	cmd.Flags().TextVar(&s.size, "size", bench.Size{}, sizeHelp)
	cmd.Flags().TextVar(&s.schedule, "schedule", bench.Tuned, scheduleHelp)
	return s.command(entries, cmd, func(cmd *cobra.Command) error {
		var text string
		if err := abandonable(cmd.Context(), func() (err error) {
			text, err = s.explain()
			return err
		}); err != nil {
			return err
		}
		_, err := fmt.Fprint(cmd.OutOrStdout(), text)
		return err
	})
}

// explain quotes names, so that none can end a comment.
func (s *subject) explain() (string, error) {
	p, err := s.compile()
	if err != nil {
		return "", err
	}
	defer p.Close()
	args, err := s.residentArgs(p)
	if err != nil {
		return "", err
	}
	e, err := p.Explain(args...)
	if err != nil {
		return "", fmt.Errorf("cannot explain %s: %w", s.entry.Name, err)
	}
	kind, device := p.Target()
	text := fmt.Sprintf("// The schedule of %q on %s, %q.\n// The stages below should take about %v.\n", s.entry.Name, kind, device, e.Predicted)
	if e.File != "" {
		text += fmt.Sprintf("// It is tuned: a run took %s, says %q.\n", milliseconds(e.Measured), e.File)
	}
	return text + "\n" + e.Source, nil
}
