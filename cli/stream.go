package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lux/lux"
	"github.com/lux/lux/cli/bench"
	"github.com/lux/lux/internal/stopped"
	"github.com/lux/lux/media"
	"github.com/lux/lux/media/frame"
	"github.com/lux/lux/media/video"
	"github.com/lux/lux/stream"
)

// A streamRequest is what the stream verb was asked to do.
type streamRequest struct {
	subject
	frameFlags
	sources, sinks []string
	show           bool
}

func streamCommand(c Command) *cobra.Command {
	r := streamRequest{subject: subject{anyFiles: true}}
	cmd := &cobra.Command{
		Use:   "stream NAME -i SOURCE [-i SOURCE]... [-o SINK]... [--show]",
		Short: "Run a pipeline on every frame of a video or a camera",
	}
	flags := cmd.Flags()
	flags.StringArrayVarP(&r.sources, "input", "i", nil, "a `SOURCE` for each input: a file, -, frames/%04d.png, camera, camera:NAME, a URL or pattern")
	flags.StringArrayVarP(&r.sinks, "output", "o", nil, "a `SINK`: a file, -, frames/%04d.png or a URL (default: only measure)")
	flags.BoolVar(&r.show, "show", false, "show the frames in a window, with a slider for each parameter")
	flags.TextVar(&r.schedule, "schedule", bench.Tuned, scheduleHelp)
	r.declare(cmd)
	return r.command(c.Entries, cmd, func(cmd *cobra.Command) error {
		r.source.Stdin, r.sink.Stdout = cmd.InOrStdin(), cmd.OutOrStdout()
		if err := r.check(); err != nil {
			return usageError{err}
		}
		program, err := r.program()
		if err != nil {
			return err
		}
		v := View{Title: r.entry.Name, Mosaic: r.entry.Mosaic, Framing: r.entry.Framing}
		if v.Program, v.Compile = r.apply(program); !r.show {
			return r.do(cmd.Context(), cmd.ErrOrStderr(), v, nil)
		}
		w, err := c.window(v) // before a sink is opened, in case there is no display
		if err != nil {
			return err
		}
		defer w.Close()
		return r.do(cmd.Context(), cmd.ErrOrStderr(), v, w)
	})
}

// check finds the mistakes that show in the command line itself.
func (r *streamRequest) check() error {
	switch i := slices.Index(r.sources, "-"); {
	case len(r.inputs) > 0:
		return fmt.Errorf("name a source with -i, as in -i %s", r.inputs[0])
	case len(r.sources) == 0:
		return errors.New("name a source with -i")
	case i >= 0 && slices.Contains(r.sources[i+1:], "-"):
		return errors.New("standard input can be only one of the sources")
	case slices.Contains(r.sinks, "-") && isTerminal(r.sink.Stdout):
		return errors.New("standard output is a terminal; send it to a file or a pipe")
	}
	for i, name := range r.sinks {
		if name != os.DevNull && slices.ContainsFunc(r.sinks[:i], func(other string) bool { return samePlace(name, other) }) {
			return fmt.Errorf("the output %s is given twice", name)
		}
	}
	return r.parse(r.read.Dump)
}

// samePlace reports whether two names, which need not exist yet, are those of one file.
func samePlace(a, b string) bool {
	same := func(a, b string) bool {
		infoA, _ := os.Stat(a) // nil is the same file as nothing
		infoB, _ := os.Stat(b)
		return os.SameFile(infoA, infoB)
	}
	return a == b || same(a, b) || filepath.Base(a) == filepath.Base(b) && same(filepath.Dir(a), filepath.Dir(b))
}

// do runs the view's program, in a window unless that is nil.
func (r *streamRequest) do(ctx context.Context, log io.Writer, v View, w Window) error {
	var s *stream.Stream
	var total int
	open, run := stream.New, func(ctx context.Context) error { _, err := s.Run(ctx); return err }
	if w != nil {
		open, run = w.Attach, w.Run
	}
	err := abandonable(ctx, func() error {
		config, expected, err := r.configure(ctx, v)
		if err != nil {
			return err
		}
		if s, err = open(ctx, config); err == nil && ctx.Err() != nil {
			return s.Close()
		}
		total = expected
		return err
	})
	if err != nil {
		return err
	}
	kind, device := s.Pipeline().Target()
	erase := showProgress(log, s, total)
	err = run(ctx)
	stats := s.Stats()
	if erase(); err == nil || stats.Frames > 0 {
		fmt.Fprintf(log, "%s on %s, %s: %s\n", r.entry.Name, kind, device, summary(stats))
	}
	if others := stopped.Besides(err); ctx.Err() != nil && others != nil {
		fmt.Fprintln(log, others) // the word "interrupted" would hide them
	}
	return err
}

// configure goes from cheap steps to slow ones, and gives the number of frames to expect, or 0.
func (r *streamRequest) configure(ctx context.Context, v View) (c stream.Config, total int, err error) {
	c.Program, c.Options = v.Program, v.Compile
	inputs, params := c.Program.Inputs(), c.Program.Params()
	if len(inputs) != len(r.sources) {
		return c, 0, usageError{fmt.Errorf("%s takes %d source(s) %v, not %d", r.entry.Name, len(inputs), namesOf(inputs, lux.Untyped.Name), len(r.sources))}
	}
	if _, err := r.settings.args(params, r.choices); err != nil {
		return c, 0, err
	}
	r.sink.Spare = r.sources
	for _, name := range r.sinks {
		sink, err := video.Create(name, r.sink)
		if err != nil {
			return c, 0, err
		}
		c.Out = append(c.Out, stream.To(sink))
	}
	fed := feeding{implied: Settings{}}
	if err = r.feed(ctx, inputs, &fed); err == nil {
		maps.Copy(fed.implied, r.settings)
		c.Args, err = fed.implied.args(params, r.choices)
	}
	if err != nil {
		for _, source := range fed.sources {
			source.Close()
		}
		return c, 0, err
	}
	c.In, c.Args = fed.in, append(c.Args, fed.constants...)
	return c, fed.sources[0].Info().Frames, nil
}

// feeding is what a pipeline's inputs are given.
type feeding struct {
	sources   []frame.Source
	in        []stream.In
	constants []lux.Arg
	implied   Settings
}

// feed makes a constant of each still file. If there is nothing else, the first is a source of one frame.
func (r *streamRequest) feed(ctx context.Context, inputs []lux.Untyped, fed *feeding) error {
	moving := slices.ContainsFunc(r.sources, func(name string) bool { return !video.IsStill(name) })
	for i, name := range r.sources {
		var file *media.File
		var err error
		if video.IsStill(name) && (moving || i > 0) {
			file, err = media.Read(name, media.Options{})
		} else {
			file, err = r.open(ctx, name, inputs[i], fed)
		}
		if err != nil {
			return err
		}
		implied, err := r.entry.admit(file)
		if err != nil {
			return fmt.Errorf("cannot use %s: %w", file.Path, err)
		}
		if maps.Copy(fed.implied, implied); file.Buffer != nil {
			pixels, err := file.As(inputs[i].Type(), inputs[i].Rank())
			if err != nil {
				return err
			}
			fed.constants = append(fed.constants, inputs[i].Bind(pixels))
		}
	}
	return r.checkUsed(fed.sources)
}

// open adds a source, and describes its frames as a file with no Buffer.
func (r *streamRequest) open(ctx context.Context, name string, input lux.Untyped, fed *feeding) (*media.File, error) {
	options := r.source
	if name == "pattern" && options.Format == "" && r.entry.Mosaic {
		options.Format = frame.Bayer(media.Pattern{}, 12)
	}
	source, err := video.Open(ctx, name, options)
	if err != nil {
		return nil, err
	}
	fed.sources, fed.in = append(fed.sources, source), append(fed.in, stream.From(source, input))
	file := &media.File{Path: source.Info().Name, Kind: media.KindPicture, Raw: video.Sensor(source)}
	if file.Raw != nil {
		if file.Kind = media.KindRaw; r.dump.Bits != 0 && !video.IsStill(name) {
			file.Raw = r.dump.Raw()
		}
	}
	return file, nil
}
