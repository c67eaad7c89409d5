package cli

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/media"
	"github.com/lux/lux/profile"
)

// A workshop does a request's jobs, from many goroutines. Decoding and encoding go on side by
// side, but one job computes at a time, as that takes the whole device.
type workshop struct {
	*request
	profile *profile.Profile // nil unless one is wanted
	// ahead holds the files that are read only once. It does not change after the first job starts.
	ahead map[string]func() (*media.File, error)

	building  sync.Mutex               // an entry's functions need not be safe for several goroutines
	pipelines map[string]*lux.Pipeline // by the program's key

	computing sync.Mutex
	spent     tally
}

// A tally is what the jobs took so far.
type tally struct {
	device       string
	compile, run time.Duration
	compiles     int64
	tuned        bool
}

func newWorkshop(r *request) *workshop {
	w := &workshop{request: r, ahead: map[string]func() (*media.File, error){}, pipelines: map[string]*lux.Pipeline{}}
	if r.table || r.trace != "" {
		w.profile = new(profile.Profile)
	}
	return w
}

// close leaves the pipelines to the process's end after an interruption, as a compile may hold them for long.
func (w *workshop) close(ctx context.Context) {
	_ = abandonable(ctx, func() error { // the outputs are safe by now
		w.building.Lock()
		defer w.building.Unlock()
		for _, p := range w.pipelines {
			p.Close()
		}
		return nil
	})
}

func (w *workshop) tally() tally {
	t := w.spent
	for _, p := range w.pipelines {
		kind, device := p.Target()
		stats := p.Stats()
		t.device, t.compiles, t.tuned = kind+", "+device, t.compiles+stats.Compiles, t.tuned || stats.Tuned > 0
	}
	return t
}

// readAhead starts to read a file in the background.
func (w *workshop) readAhead(path string) {
	if w.ahead[path] == nil {
		read := sync.OnceValues(func() (*media.File, error) { return w.decode(path) })
		w.ahead[path] = read
		go read() //nolint:errcheck // whoever needs the file gets the error
	}
}

func (w *workshop) checkAhead() (err error) {
	for _, read := range w.ahead {
		_, bad := read()
		err = errors.Join(err, bad)
	}
	return err
}

func (w *workshop) readFile(path string) (*media.File, error) {
	if read := w.ahead[path]; read != nil {
		return read()
	}
	return w.decode(path)
}

func (w *workshop) decode(path string) (*media.File, error) {
	defer w.profile.Since(w.profile.Now(), spanDecode, path)
	file, err := media.Read(path, w.read)
	if err == nil && w.entry.Alpha {
		return file.RGBA()
	}
	return file, err
}

// open finds the mistakes that no file would mend: in the program, the target or the settings.
func (w *workshop) open(ctx context.Context, b built) error {
	return abandonable(ctx, func() error {
		w.building.Lock()
		defer w.building.Unlock()
		p, err := w.pipeline(b)
		if err == nil {
			err = w.checkCount("output", p.Outputs(), w.outputs)
		}
		if err == nil {
			_, err = w.settings.args(p.Params(), b.choices)
		}
		return err
	})
}

// pipeline compiles a program, unless it has one that is alike. The caller holds building.
func (w *workshop) pipeline(b built) (p *lux.Pipeline, err error) {
	if p = w.pipelines[b.key()]; p != nil {
		return p, nil
	}
	start := time.Now()
	program, options := w.apply(b.Program)
	if p, err = program.Compile(options); err != nil {
		return nil, err
	}
	w.pipelines[b.key()] = p
	w.profile.Since(start, profile.Compile, "the program, and open the device")
	w.computing.Lock()
	defer w.computing.Unlock()
	w.spent.compile += time.Since(start)
	return p, nil
}

// setUp gives the pipeline for some files, and the parameters that it is to run with.
func (w *workshop) setUp(files []*media.File) (*lux.Pipeline, []lux.Arg, error) {
	w.building.Lock()
	defer w.building.Unlock()
	implied, err := w.entry.admitAll(files)
	if err != nil {
		return nil, nil, err
	}
	settings, b := implied.under(w.settings), built{}
	if w.entry.Build != nil { // or else open has compiled the only program
		if b, err = w.entry.build(settings, files...); err != nil {
			return nil, nil, err
		}
	}
	p, err := w.pipeline(b)
	if err != nil {
		return nil, nil, err
	}
	args, err := settings.args(p.Params(), b.choices)
	return p, args, err
}

// do reads, computes and writes. Once it returns, even for a cancelled ctx, nothing more is written.
func (w *workshop) do(ctx context.Context, j job) error {
	var files []*media.File
	var outputs []*buffer.Untyped
	if err := abandonable(ctx, func() error {
		for _, path := range j.inputs {
			file, err := w.readFile(path)
			if err != nil {
				return err
			}
			files = append(files, file)
		}
		p, args, err := w.setUp(files)
		if err == nil {
			outputs, err = w.compute(ctx, p, args, files, j)
		}
		return err
	}); err != nil {
		return err
	}
	defer closeAll(outputs)
	options := media.WriteOptions{Framing: w.entry.Framing}
	if len(files) > 0 {
		options.Source = files[0]
	}
	for i, out := range outputs {
		start := w.profile.Now()
		if err := media.WriteContext(ctx, j.outputs[i], out, options); err != nil {
			return err
		}
		w.profile.Since(start, spanEncode, j.outputs[i])
	}
	return nil
}

func closeAll(buffers []*buffer.Untyped) {
	for _, b := range buffers {
		b.Close()
	}
}

func (w *workshop) compute(ctx context.Context, p *lux.Pipeline, args []lux.Arg, files []*media.File, j job) ([]*buffer.Untyped, error) {
	start := w.profile.Now()
	inputs, err := convert(files, p.Inputs())
	if err != nil {
		return nil, err
	}
	w.profile.Since(start, spanConvert, j.name)
	for i, in := range p.Inputs() {
		args = append(args, in.Bind(inputs[i]))
	}
	outputs, err := p.NewOutputs(args...)
	if err != nil {
		return nil, fmt.Errorf("cannot run %s: %w", w.entry.Name, err)
	}
	for i, out := range p.Outputs() {
		if args = append(args, out.Bind(outputs[i])); err == nil {
			err = media.CheckShape(j.outputs[i], outputs[i])
		}
	}
	if err == nil {
		if err = w.execute(ctx, p, args, outputs); err == nil {
			return outputs, nil
		}
		err = fmt.Errorf("cannot run %s: %w", w.entry.Name, err)
	}
	closeAll(outputs)
	return nil, err
}

func (w *workshop) execute(ctx context.Context, p *lux.Pipeline, args []lux.Arg, outputs []*buffer.Untyped) error {
	w.computing.Lock()
	defer w.computing.Unlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	start, before := time.Now(), p.Stats()
	if err := p.Prepare(args...); err != nil {
		return err
	}
	w.spent.compile += time.Since(start)
	w.profile.Since(start, profile.Compile, "for the shapes")
	if w.profile != nil && (before.Runs == 0 || p.Stats().Compiles > before.Compiles) {
		if err := w.warmUp(ctx, p, args); err != nil {
			return err
		}
	}
	start = time.Now()
	if err := p.Run(profile.With(ctx, w.profile), args...); err != nil {
		return err
	}
	w.spent.run += time.Since(start)
	return w.download(p, outputs)
}
