package cli

import (
	"errors"
	"fmt"
	"maps"

	"github.com/spf13/cobra"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/cli/bench"
	"github.com/lux/lux/media"
)

const (
	targetHelp   = "where to run: vulkan, vulkan:N, vulkan:NAME, vulkan@PROFILE@MEMORY, cpu or eval"
	sizeHelp     = "the synthetic inputs' size, as `WxH` (default: 1536x2560, unless the pipeline has its own)"
	scheduleHelp = "the `schedule`: auto; tuned, which is auto until there is one; or manual, the pipeline's own"
)

// A subject is the pipeline that a verb was asked to work on, with its inputs and parameters.
type subject struct {
	entry    Entry
	inputs   []string
	target   string
	schedule bench.Schedule
	settings Settings
	read     media.Options
	size     bench.Size
}

// command completes a verb whose words are NAME [INPUT...].
func (s *subject) command(entries catalog, cmd *cobra.Command, act func(*cobra.Command) error) *cobra.Command {
	var set []string
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return fmt.Errorf("name a pipeline to %s", cmd.Name())
		}
		return nil
	}
	cmd.RunE = verb(func(cmd *cobra.Command, args []string) error {
		picked, err := entries.pick(args[0])
		if err != nil {
			return err
		}
		s.entry, s.inputs = picked[0], args[1:]
		if s.settings, err = parseSettings(set); err != nil {
			return err
		}
		return act(cmd)
	})
	flags := cmd.Flags()
	flags.StringVar(&s.target, "target", "", targetHelp+" (default: the best device)")
	flags.StringArrayVar(&set, "set", nil, "set a parameter, as `param=value`; an array's values have commas between them")
	flags.StringVar(&s.read.Dump, "raw", "", "read the inputs as headerless dumps of `WxH:PATTERN:BITS`, such as 4056x3040:BGGR:12")
	flags.BoolVar(&s.read.IgnoreColour, "ignore-colour", false, "take the inputs' values as stored, whatever colour profile they declare")
	return cmd
}

func (s *subject) compile() (*lux.Pipeline, error) {
	return s.schedule.Compile(s.entry.Program(), s.target)
}

func (s *subject) checkCount(role string, buffers []lux.BufferInfo, paths []string) error {
	if len(paths) == len(buffers) {
		return nil
	}
	names := namesOf(buffers, func(b lux.BufferInfo) string { return b.Name })
	return usageError{fmt.Errorf("%s takes %d %s file(s) %v, not %d", s.entry.Name, len(buffers), role, names, len(paths))}
}

// loaded is a subject's inputs, and the parameters that they imply.
type loaded struct {
	buffers []*buffer.Untyped
	implied Settings
	source  *media.File // the first file, or nil
}

// load reads the files, once the words of the command have been found good.
func (s *subject) load(p *lux.Pipeline) (loaded, error) {
	l := loaded{implied: Settings{}}
	if err := s.checkCount("input", p.Inputs(), s.inputs); err != nil {
		return l, err
	}
	if _, err := s.settings.args(p.Params()); err != nil {
		return l, err
	}
	for i, in := range p.Inputs() {
		file, err := media.Read(s.inputs[i], s.read)
		if err != nil {
			return l, err
		}
		implied, err := s.entry.admit(file)
		if err != nil {
			return l, fmt.Errorf("cannot use %s: %w", file.Path, err)
		}
		pixels, err := file.As(in.Type, in.Rank)
		if err != nil {
			return l, err
		}
		if i == 0 {
			l.source = file
		}
		maps.Copy(l.implied, implied)
		l.buffers = append(l.buffers, pixels)
	}
	return l, nil
}

// allSettings gives what the files imply, and over that what the user set.
func (s *subject) allSettings(l loaded) Settings {
	settings := Settings{}
	maps.Copy(settings, l.implied)
	maps.Copy(settings, s.settings)
	return settings
}

func (s *subject) args(p *lux.Pipeline, l loaded) ([]lux.Arg, error) {
	args, err := s.allSettings(l).args(p.Params())
	for i, in := range p.Inputs() {
		args = append(args, in.Bind(l.buffers[i]))
	}
	return args, err
}

func (s *subject) residentArgs(p *lux.Pipeline) ([]lux.Arg, error) {
	l, err := s.resident(p)
	if err != nil {
		return nil, err
	}
	return s.args(p, l)
}

// resident gives the files, or else the benchmark's inputs, in memory that stays on a device.
func (s *subject) resident(p *lux.Pipeline) (l loaded, err error) {
	switch {
	case len(s.inputs) == 0:
		l.buffers, err = s.entry.Bench.Inputs(p, s.size)
	case s.size != bench.Size{}:
		err = usageError{errors.New("--size is for synthetic inputs; give either it or files")}
	default:
		l, err = s.load(p)
		for i := 0; i < len(l.buffers) && err == nil; i++ {
			l.buffers[i], err = l.buffers[i].Copy()
		}
	}
	return l, err
}
