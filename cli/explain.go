package cli

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lux/lux"
	"github.com/lux/lux/cli/bench"
	"github.com/lux/lux/cli/page"
	"github.com/lux/lux/internal/wholefile"
)

func explainCommand(entries catalog) *cobra.Command {
	var s subject
	var html string
	cmd := &cobra.Command{Use: "explain NAME [INPUT...]", Short: "Print the schedule that lux chooses, or write a page of all that it compiles"}
	cmd.Flags().TextVar(&s.size, "size", bench.Size{}, sizeHelp)
	cmd.Flags().TextVar(&s.schedule, "schedule", bench.Tuned, scheduleHelp)
	cmd.Flags().StringVar(&html, "html", "", "write a `FILE` with the stages, loops, IR, SPIR-V and assembly; with no --target, for both vulkan and cpu")
	return s.command(entries, cmd, func(cmd *cobra.Command) error {
		if cmd.Flags().Changed("html") {
			return s.writePage(cmd.Context(), cmd.ErrOrStderr(), html)
		}
		var text string
		if err := abandonable(cmd.Context(), func() error {
			return s.withArgs(func(p *lux.Pipeline, args []lux.Arg, _ loaded) (err error) {
				text, err = s.explain(p, args)
				return err
			})
		}); err != nil {
			return err
		}
		_, err := fmt.Fprint(cmd.OutOrStdout(), text)
		return err
	})
}

// withArgs calls use with the compiled pipeline and the arguments of a run.
func (s *subject) withArgs(use func(*lux.Pipeline, []lux.Arg, loaded) error) error {
	p, err := s.compile()
	if err != nil {
		return err
	}
	defer p.Close()
	l, err := s.resident(p)
	if err != nil {
		return err
	}
	defer closeAll(l.buffers)
	args, err := s.argsInLayout(p, l)
	if err != nil {
		return err
	}
	if err := use(p, args, l); err != nil {
		return fmt.Errorf("cannot explain %s: %w", s.entry.Name, err)
	}
	return nil
}

// explain quotes names, so that none can end a comment.
func (s *subject) explain(p *lux.Pipeline, args []lux.Arg) (string, error) {
	e, err := p.Explain(args...)
	if err != nil {
		return "", err
	}
	kind, device := p.Target()
	text := fmt.Sprintf("// The schedule of %q on %s, %q.\n// The stages below should take about %v.\n", s.entry.Name, kind, device, e.Predicted)
	if e.File != "" {
		text += fmt.Sprintf("// It is tuned: a run took %s, says %q.\n", milliseconds(e.Measured), e.File)
	}
	return text + "\n" + e.Source, nil
}

func (s *subject) writePage(ctx context.Context, log io.Writer, path string) error {
	if err := checkReport(path, ".html", []job{{inputs: s.inputs}}); err != nil {
		return err
	}
	devices, err := devicesFor(s.target, "explain it on", log)
	if err != nil {
		return err
	}
	var html strings.Builder
	if err := abandonable(ctx, func() error {
		whole := page.Page{Name: s.entry.Name, Summary: s.entry.Summary}
		for _, d := range devices {
			s.target = d.Target
			if err := s.withArgs(func(p *lux.Pipeline, args []lux.Arg, l loaded) error {
				inspection, err := p.Inspect(args...)
				whole.Inputs, whole.Targets = describeInputs(p, l), append(whole.Targets, page.Target{Kind: d.Kind, Device: d.Name, Inspection: inspection})
				return err
			}); err != nil {
				return err
			}
		}
		return whole.Write(ctx, &html)
	}); err != nil {
		return err
	}
	return wholefile.Error("write", path, wholefile.Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, html.String())
		return err
	}))
}

func describeInputs(p *lux.Pipeline, l loaded) (list []string) {
	for i, in := range p.Inputs() {
		extents := namesOf(l.buffers[i].Extents(), func(n int) string { return fmt.Sprint(n) })
		list = append(list, fmt.Sprintf("%s: %s %v", in.Name, strings.Join(extents, "×"), in.Type))
	}
	return list
}
