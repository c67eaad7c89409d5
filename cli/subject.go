package cli

import (
	"errors"
	"fmt"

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

	anyFiles bool          // may come later, as frames or by being dropped on a window
	files    []*media.File // once they are read
	choices  []choice      // once the program is built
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
		s.entry, s.inputs = picked[0], expandWildcards(args[1:])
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

// program builds the entry. It reads the input files first if they may have a say.
func (s *subject) program() (lux.Program, error) {
	l := loaded{}
	if s.entry.Build != nil {
		var err error
		if l, err = s.readFiles(); err != nil {
			return lux.Program{}, err
		}
	}
	b, err := s.entry.buildFor(Form{files: s.files, settings: s.allSettings(l), anyFiles: s.anyFiles})
	s.choices = b.choices
	return b.Program, err
}

func (s *subject) compile() (*lux.Pipeline, error) {
	program, err := s.program()
	if err != nil {
		return nil, err
	}
	program, options := s.apply(program)
	return program.Compile(options)
}

// apply gives what is to be compiled, and how. Unlike a benchmark, it uses the disk cache.
func (s *subject) apply(program lux.Program) (lux.Program, lux.Options) {
	program, options := s.schedule.Apply(program, s.target)
	options.Cache = ""
	return program, options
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
}

// readFiles reads those that are not read yet, and gives all but the buffers.
func (s *subject) readFiles() (l loaded, err error) {
	for _, path := range s.inputs[len(s.files):] {
		file, err := media.Read(path, s.read)
		if err != nil {
			return l, err
		}
		s.files = append(s.files, file)
	}
	l.implied, err = s.entry.admitAll(s.files)
	return l, err
}

// load reads and converts the files, once the words of the command have been found good.
func (s *subject) load(p *lux.Pipeline) (l loaded, err error) {
	if err := s.checkCount("input", p.Inputs(), s.inputs); err != nil {
		return l, err
	}
	if _, err := s.settings.args(p.Params(), s.choices); err != nil {
		return l, err
	}
	if l, err = s.readFiles(); err == nil {
		l.buffers, err = convert(s.files, p.Inputs())
	}
	return l, err
}

func convert(files []*media.File, inputs []lux.BufferInfo) (buffers []*buffer.Untyped, err error) {
	for i, in := range inputs {
		pixels, err := files[i].As(in.Type, in.Rank)
		if err != nil {
			return nil, err
		}
		buffers = append(buffers, pixels)
	}
	return buffers, nil
}

// allSettings gives what the files imply, and over that what the user set.
func (s *subject) allSettings(l loaded) Settings { return l.implied.under(s.settings) }

func (s *subject) args(p *lux.Pipeline, l loaded) ([]lux.Arg, error) {
	args, err := s.allSettings(l).args(p.Params(), s.choices)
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
	return s.argsInLayout(p, l)
}

// argsInLayout adds outputs to args, if the benchmark's are not those that the pipeline would assume.
func (s *subject) argsInLayout(p *lux.Pipeline, l loaded) ([]lux.Arg, error) {
	args, err := s.args(p, l)
	if err != nil || len(s.inputs) > 0 || !s.entry.Bench.Interleaved {
		return args, err
	}
	outputs, err := s.entry.Bench.Outputs(p, args)
	for i, out := range outputs {
		args = append(args, p.Outputs()[i].Bind(out))
	}
	return args, err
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
