package plan

import (
	"fmt"
	"math"
	"runtime"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/eval"
)

// maxTasks is the most dispatches and host loops in one run.
const maxTasks = 1 << 18

// A binder interprets a plan for one set of shapes.
type binder struct {
	*Plan
	*Binding
	env    *eval.Env
	shapes []Shape
	slots  map[*ir.Func]int
	args   argBlock
	// gridOpen says that the last task is a piece of the last launch's grid.
	gridOpen bool
	// fork is that of the tasks being added, and forks how many there have been.
	fork, forks int
}

// Bind runs the plan's checks on the shapes of a run's buffers and on its
// scalars, and lists the tasks that the run consists of.
func (p *Plan) Bind(shapes []Shape, scalars []uint64) (*Binding, error) {
	b := &binder{Plan: p, Binding: Idle(p.Buffers), env: eval.NewEnv(), shapes: shapes, slots: map[*ir.Func]int{}}
	b.env.Threads = runtime.GOMAXPROCS(0)
	for i, f := range p.Buffers {
		b.slots[f] = i
		if err := checkShape(f, shapes[i]); err != nil {
			return nil, &SlotError{f.Name, err}
		}
		SetShape(b.env, f, shapes[i])
	}
	for i, v := range p.Params {
		b.env.Set(v, scalars[i])
	}
	if err := b.stmt(p.Body); err != nil {
		return nil, err
	}
	b.ArgBytes, b.WriteArgs = len(b.args.fixed), b.args.writer(p.Params)
	return b.Binding, nil
}

// Idle is the binding of the given buffers that does nothing.
func Idle(buffers []*ir.Func) *Binding {
	b := &Binding{WriteArgs: func([]byte, []uint64) {}}
	for _, f := range buffers {
		role := Input
		if f.Stages != nil {
			role = Output
		}
		b.Slots = append(b.Slots, Slot{Name: f.Name, Role: role})
	}
	return b
}

// SetShape gives f's shape variables their values.
func SetShape(env *eval.Env, f *ir.Func, s Shape) {
	env.Set(f.Origin, uint64(s.Origin))
	for d, dim := range s.Dims {
		env.Set(f.Dims[d].Min, uint64(dim.Min))
		env.Set(f.Dims[d].Extent, uint64(dim.Extent))
		env.Set(f.Dims[d].Stride, uint64(dim.Stride))
	}
}

func checkShape(f *ir.Func, s Shape) error {
	if n := s.Bytes / int64(f.Type.Bytes()); n > math.MaxInt32 {
		return fmt.Errorf("it spans %d elements, past the limit of %d; run the pipeline on crops of it", n, math.MaxInt32)
	}
	for d, dim := range s.Dims {
		if dim.Min < -ir.MaxCoordinate || dim.Max() > ir.MaxCoordinate {
			return fmt.Errorf("its coordinates in dimension %d, %d..%d, are past the limit of ±%d", d, dim.Min, dim.Max(), ir.MaxCoordinate)
		}
	}
	return nil
}

func (b *binder) stmt(s ir.Stmt) error {
	switch s := s.(type) {
	case ir.Block:
		for _, c := range s {
			if err := b.stmt(c); err != nil {
				return err
			}
		}
	case *ir.Assert:
		return b.assert(s)
	case *ir.If:
		if b.env.Int(s.Cond) != 0 {
			return b.stmt(s.Then)
		}
		return b.stmt(s.Else)
	case *ir.For:
		for span := b.span(s.Var.Span()); span.first <= span.last; span.first++ {
			b.env.Set(s.Var, uint64(span.first))
			if err := b.stmt(s.Body); err != nil {
				return err
			}
		}
	case *ir.Allocate:
		bytes := padTo(int(max(b.env.Int(s.Size), 1))*s.Func.Type.Bytes(), quadBytes)
		b.slots[s.Func], b.Slots = len(b.Slots), append(b.Slots, Slot{Name: s.Func.Name, Role: Temp, Bytes: int64(bytes)})
		return b.stmt(s.Body)
	case *ir.Produce:
		return b.produce(s)
	case *ir.Evaluate:
		return b.evaluate(s)
	case *ir.Launch:
		if s.Kernel.Device {
			return b.dispatch(s)
		}
		return b.call(s)
	}
	return nil
}

func (b *binder) assert(s *ir.Assert) error {
	if b.env.Int(s.Cond) != 0 {
		return nil
	}
	args := make([]any, len(s.Args))
	for i, e := range s.Args {
		args[i] = b.env.Int(e)
	}
	switch err := fmt.Errorf(s.Format, args...); {
	case s.Fault == ir.TooLarge:
		return SizeError{err}
	case s.About != "":
		return &SlotError{s.About, err}
	default:
		return err
	}
}

// A SizeError refuses a run that smaller outputs would get through.
type SizeError struct{ Err error }

func (e SizeError) Error() string { return e.Err.Error() }

// Unwrap gives the cause.
func (e SizeError) Unwrap() error { return e.Err }

// A span is an inclusive range of iterations.
type span struct{ first, last int64 }

func (s span) count() int64 { return max(s.last-s.first+1, 0) }

func (b *binder) span(i ir.Interval) span { return span{b.env.Int(i.Min), b.env.Int(i.Max)} }

func (b *binder) spans(box ir.Box) []span {
	list := make([]span, len(box))
	for d, i := range box {
		list[d] = b.span(i)
	}
	return list
}

func (b *binder) add(t Task) error {
	if len(b.Tasks) == maxTasks {
		return fmt.Errorf("%s would take over %d launches in one run; give it larger tiles, or move its serial loops inside its parallel ones",
			t.Code.Name, maxTasks)
	}
	t.Fork = b.fork
	b.Tasks = append(b.Tasks, t)
	return nil
}

func (b *binder) call(l *ir.Launch) error {
	k := l.Kernel
	t := Task{Count: b.span(l.Spans[0]).count(), ScratchBytes: b.env.Int(l.Scratch)}
	if b.gridOpen = false; t.Count == 0 {
		return nil
	}
	for _, buf := range k.Buffers {
		t.Uses = append(t.Uses, Use{Slot: b.slots[buf.Func], Read: buf.Read, Write: buf.Write})
	}
	// A host kernel is handed the address of a buffer's first element.
	b.setOrigins(func(Shape) int64 { return 0 })
	t.ArgOffset, t.ArgBytes = b.args.add(l.Scalars, b.env)
	b.setOrigins(func(s Shape) int64 { return s.Origin })
	var err error
	if t.Code, err = b.Code(k, k.Buffers); err != nil {
		return err
	}
	return b.add(t)
}

func (b *binder) setOrigins(origin func(Shape) int64) {
	for i, f := range b.Buffers {
		b.env.Set(f.Origin, uint64(origin(b.shapes[i])))
	}
}
