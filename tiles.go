package lux

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/engine"
	"github.com/lux/lux/internal/tiling"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/schedule"
)

// tileBytes is enough of a device's memory for a tile: a larger one is no quicker.
const tileBytes = 256 << 20

// tiles is what a pipeline keeps of the runs that were too large for its device.
type tiles struct {
	// planning guards the last such run's key and binding, and the cuts and the code for its shapes.
	planning      sync.Mutex
	shapes, whole string
	binding       *plan.Binding
	job           *tiling.Job
	variant       *engine.Variant

	// turn is held by the run that has tiles on the device, as a tile may take half of it.
	turn chan struct{}

	mu    sync.Mutex
	stats Stats
}

// frugal is the way out for a run that would fit the device, if nothing else were on it.
func (p *Pipeline) frugal(shapes []plan.Shape) func([]uint64) (*plan.Binding, error) {
	return func(scalars []uint64) (*plan.Binding, error) {
		return p.bindTiles(&engine.Call{Shapes: shapes, Scalars: scalars}, buffer.ErrOutOfMemory)
	}
}

// bindTiles gives the binding that makes a call in tiles. Why is the reason that it cannot be made whole.
func (p *Pipeline) bindTiles(c *engine.Call, why error) (*plan.Binding, error) {
	t := &p.tiles
	t.planning.Lock()
	defer t.planning.Unlock()
	shapes := string(engine.AppendShapes(nil, c.Shapes))
	whole := fmt.Sprint(shapes, c.Scalars)
	if t.binding != nil && t.whole == whole {
		return t.binding, nil
	}
	if err := p.checkCall(c, p.exactSignature(c)); err != nil {
		return nil, err
	}
	if t.shapes != shapes {
		t.shapes, t.job, t.variant = shapes, nil, nil
	}
	run, err := p.planTiles(c)
	if err != nil {
		return nil, fmt.Errorf("%w; and it cannot run in tiles: %w", why, err)
	}
	p.core.Executor().Forget(t.binding)
	b := plan.Idle(p.takes.Planned)
	p.addRoutine(b, plan.Code{Name: "the tiles", Chore: true}, run.inTurn)
	// It is worth a second try once the executor has freed what earlier runs left on the device.
	b.Frugal = func([]uint64) (*plan.Binding, error) { return b, nil }
	t.whole, t.binding = whole, b
	return b, nil
}

// planTiles cuts until a tile, with its intermediates, takes a modest share of the device.
func (p *Pipeline) planTiles(c *engine.Call) (*tiledRun, error) {
	for _, u := range p.graph.Units {
		if u.Stages[0].Routine != nil {
			return nil, fmt.Errorf("the extern stage %s is called once for all its region", u.Name())
		}
	}
	// The algorithm sees the shapes of the whole, which have been checked.
	g, _ := p.graph.Specialize(p.exactSignature(c).Known())
	g.Constraints = nil
	job, err := tiling.NewJob(g, c.Shapes, p.takes.Env(nil, nil, c.Scalars))
	if err != nil {
		return nil, err
	}
	if last := p.tiles.job; last != nil {
		job.Resume(last) // so that its code serves
	}
	job.Cut(min(p.core.Memory()/4, tileBytes, engine.SpannedBytes(c.Shapes)/8))
	run, err := p.refine(g, job, c)
	if err == nil {
		p.tiles.job = job
	}
	return run, err
}

// refine goes on cutting for the sake of the intermediates, whose size only a schedule tells.
func (p *Pipeline) refine(g *ir.Graph, job *tiling.Job, c *engine.Call) (*tiledRun, error) {
	for before := int64(math.MaxInt64); ; {
		run, need, err := p.bindEach(g, job, c)
		if _, ofSize := errors.AsType[plan.SizeError](err); err != nil && !ofSize {
			return nil, err
		}
		// What every tile needs, such as a table, is no smaller in finer ones. The cuts of an earlier run stay if they fit.
		stalled := need > before-before/4 || p.tiles.job != nil
		if err == nil && (need <= min(p.core.Memory()/2, 2*tileBytes) || stalled && need <= p.core.Memory()) {
			return run, nil
		}
		if err == nil {
			before = need
		}
		times := max(need/max(p.core.Memory()/4, 1), 4)
		if job.Cut(job.Bytes() / times) {
			continue
		}
		// An input that every tile needs whole can hide what finer cuts would save.
		if (err != nil || need > p.core.Memory()) && job.Bytes() < p.core.Memory() && job.Shrink(times) {
			continue
		}
		if err == nil && need > p.core.Memory() {
			err = p.unbounded(run, need)
		}
		return run, err
	}
}

func (p *Pipeline) unbounded(run *tiledRun, need int64) error {
	shapes, largest := run.tiles[0], 0
	for i, s := range shapes {
		if s.Bytes > shapes[largest].Bytes {
			largest = i
		}
	}
	return fmt.Errorf("even one of %d needs %s, with %s of %s; use a smaller input, or the target cpu",
		len(run.tiles), engine.Mebibytes(need), engine.Mebibytes(shapes[largest].Bytes), p.takes.Buffers[largest].Name)
}

// bindEach compiles for a job's tiles, if the last code does not serve, and gives the most memory that one needs.
// The schedule is the automatic one, as the user's may speak of the shapes of the whole.
func (p *Pipeline) bindEach(g *ir.Graph, job *tiling.Job, c *engine.Call) (run *tiledRun, need int64, err error) {
	run = &tiledRun{p: p, whole: slices.Clone(c.Shapes)}
	if run.tiles, err = job.Tiles(); err != nil {
		return nil, 0, err
	}
	if need = engine.SpannedBytes(run.tiles[0]); need > p.core.Memory() {
		return run, need, nil
	}
	var sets [][]plan.Shape
	for _, shapes := range run.tiles {
		sets = append(sets, slices.Concat(shapes, c.Shapes[len(shapes):]))
	}
	t := &p.tiles
	if t.variant == nil || slices.ContainsFunc(sets, func(s []plan.Shape) bool { return !t.variant.Signature.Accepts(s) }) {
		v, err := p.obtain(scheduled{graph: g, given: schedule.New(), target: p.target, observe: p.scheduled.observe}, plan.Covering(p.takes.Planned, sets))
		if err != nil {
			return nil, 0, err
		}
		t.variant = v
		p.compiles.Add(1)
	}
	for _, shapes := range sets {
		b, err := t.variant.Plan.Bind(shapes, c.Scalars)
		if err != nil {
			return nil, 0, err
		}
		run.bindings, need = append(run.bindings, b), max(need, b.DeviceBytes())
	}
	return run, need, nil
}

// count adds what one run's tiles did.
func (t *tiles) count(inner Stats) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stats = sum(t.stats, inner)
}

func (t *tiles) addTo(s Stats) Stats {
	t.mu.Lock()
	defer t.mu.Unlock()
	return sum(s, t.stats)
}

// sum leaves out the runs of tiles, which are not the user's.
func sum(s, tiles Stats) Stats {
	runs := s.Runs
	s.Add(tiles.Stats)
	s.Runs, s.Tiles = runs, s.Tiles+tiles.Tiles
	return s
}
