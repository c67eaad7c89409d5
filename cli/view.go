package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/lux/lux"
	"github.com/lux/lux/media"
	"github.com/lux/lux/stream"
)

// A View is what a verb asks of a window. Its fields are those of preview.Options.
type View struct {
	Title         string
	Program       lux.Program
	Compile       lux.Options
	Args          []lux.Arg
	Stage, SaveAs string
	Mosaic        bool
	Framing       media.Framing
	Read          media.Options
	Metadata      func(*media.File) (map[string]string, error)
}

// A Window is the part of a preview.Window that the verbs use. This package does not import that one, which needs cgo.
type Window interface {
	Open(paths ...string) error
	Attach(context.Context, stream.Config) (*stream.Stream, error)
	Run(context.Context) error
	Close() error
}

func (c Command) window(v View) (Window, error) {
	if c.NewWindow == nil {
		return nil, errors.New("this program was built without the window; 'make view' builds lux with it, " +
			"as does 'CGO_ENABLED=1 go build -tags preview ./tools/lux', and a command of your own sets cli.Command.NewWindow")
	}
	return c.NewWindow(v)
}

func viewCommand(c Command) *cobra.Command {
	s := subject{anyFiles: true}
	var v View
	cmd := &cobra.Command{Use: "view NAME [INPUT...]", Short: "Show a pipeline in a window, with a slider for each parameter"}
	cmd.Flags().StringVar(&v.Stage, "stage", "", "show the stage with this `NAME` first, rather than the output")
	cmd.Flags().StringVarP(&v.SaveAs, "output", "o", "", "the `FILE` that the S key saves to; a number is added if it exists (default: INPUT-NAME.png)")
	return s.command(c.Entries, cmd, func(cmd *cobra.Command) error {
		if err := s.describeView(&v); err != nil {
			return err
		}
		w, err := c.window(v)
		if err != nil {
			return err
		}
		if len(s.inputs) > 0 {
			if err := abandonable(cmd.Context(), func() error { return w.Open(s.inputs...) }); err != nil {
				return errors.Join(err, w.Close())
			}
		}
		return w.Run(cmd.Context())
	})
}

// describeView checks the words of the command, before the window opens.
func (s *subject) describeView(v *View) error {
	program, err := s.program()
	if err != nil {
		return err
	}
	v.Title, v.Program, v.Compile = s.entry.Name, program, lux.Options{Target: s.target}
	v.Mosaic, v.Framing, v.Read = s.entry.Mosaic, s.entry.Framing, s.read
	v.Metadata = func(file *media.File) (map[string]string, error) { return s.entry.admit(file) }
	p, err := v.Program.Unscheduled().Compile(lux.Options{Target: "eval"})
	if err != nil {
		return err
	}
	defer p.Close()
	if len(s.inputs) > 0 {
		err = s.checkCount("input", p.Inputs(), s.inputs)
	}
	if err == nil && v.SaveAs != "" {
		err = media.CheckOutput(v.SaveAs, s.inputs...)
	}
	if err == nil {
		v.Args, err = s.settings.args(p.Params(), s.choices)
	}
	return err
}
