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
)

// A workshop does a request's jobs, from many goroutines. Decoding and encoding go on side by
// side, but one job computes at a time, as that takes the whole device.
type workshop struct {
	*request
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
	return &workshop{request: r, ahead: map[string]func() (*media.File, error){}, pipelines: map[string]*lux.Pipeline{}}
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
		read := sync.OnceValues(func() (*media.File, error) { return media.Read(path, w.read) })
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
	return media.Read(path, w.read)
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
	if p, err = w.schedule.Compile(b.Program, w.target); err != nil {
		return nil, err
	}
	w.pipelines[b.key()] = p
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
		if err := media.WriteContext(ctx, j.outputs[i], out, options); err != nil {
			return err
		}
	}
	return nil
}

func closeAll(buffers []*buffer.Untyped) {
	for _, b := range buffers {
		b.Close()
	}
}

func (w *workshop) compute(ctx context.Context, p *lux.Pipeline, args []lux.Arg, files []*media.File, j job) ([]*buffer.Untyped, error) {
	inputs, err := convert(files, p.Inputs())
	if err != nil {
		return nil, err
	}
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
		if err = w.execute(ctx, p, args); err == nil {
			return outputs, nil
		}
		err = fmt.Errorf("cannot run %s: %w", w.entry.Name, err)
	}
	closeAll(outputs)
	return nil, err
}

func (w *workshop) execute(ctx context.Context, p *lux.Pipeline, args []lux.Arg) error {
	w.computing.Lock()
	defer w.computing.Unlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	start := time.Now()
	if err := p.Prepare(args...); err != nil {
		return err
	}
	prepared := time.Now()
	err := p.Run(ctx, args...)
	w.spent.compile += prepared.Sub(start)
	w.spent.run += time.Since(prepared)
	return err
}
