package conformance

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"sync"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/gap"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
)

var x, y, xi, yi = lux.NewVar("x"), lux.NewVar("y"), lux.NewVar("xi"), lux.NewVar("yi")

// An operation is one row of a batch's output.
type operation[R lux.Scalar] struct {
	name  string
	value lux.Value[R]
	// holds is the type whose bits the value has, and ulps how far off a float may be.
	holds ir.Type
	ulps  float64
	// exact, if not nil, is what the evaluator must give.
	exact func(a, b uint64) uint64
}

// A batch computes many operations on operands of type T in one kernel, since
// compiling is what takes the time.
type batch[T, R lux.Scalar] struct {
	name string
	in   *lux.Input[T]
	// a and b take each of the pairs, and p each of the params in a run of its own.
	a, b, p lux.Expr[T]
	param   lux.Param[T]
	pairs   [][2]uint64
	params  []uint64
	ops     []operation[R]
}

const threads, mostLanes = 8, 8

func newBatch[T, R lux.Scalar](name string, pairs [][2]uint64) *batch[T, R] {
	// With no tail, a vectorized kernel has no scalar copy to compile.
	for i := 0; len(pairs)%(threads*mostLanes) != 0; i++ {
		pairs = append(pairs, pairs[i])
	}
	in, p := lux.NewInput[T]("in", 2), lux.NewParam("p", *new(T))
	return &batch[T, R]{name: name, in: in, a: in.At(x, lux.I(0)), b: in.At(x, lux.I(1)), p: p.Expr, param: p, pairs: pairs, params: []uint64{0}}
}

func (b *batch[T, R]) add(name string, value lux.Expr[R], ulps float64) {
	b.ops = append(b.ops, operation[R]{name, value, buffer.TypeOf[R](), ulps, nil})
}

// define adds an operation whose meaning is checked too.
func (b *batch[T, R]) define(name string, value lux.Expr[R], exact func(a, b uint64) uint64) {
	b.ops = append(b.ops, operation[R]{name, value, buffer.TypeOf[R](), 0, exact})
}

// program has one store, whichever operation y picks.
func (b *batch[T, R]) program(lanes int) (*lux.Func[R], *schedule.Schedule) {
	var values []lux.Value[R]
	for _, op := range b.ops {
		values = append(values, op.value)
	}
	out, s := lux.Define("out", lux.Vars{x, y}, lux.Mux(y, values...)), schedule.New()
	if lanes > 1 {
		s.Func(out).Vectorize(x, lanes)
	}
	s.Func(out).GPUTile(x, y, xi, yi, threads, 1)
	return out, s
}

// run gives, for each value of the parameter, all that the outputs hold.
func (b *batch[T, R]) run(ctx context.Context, opts lux.Options, outputs []lux.Output, extents ...int) (results [][]uint64, err error) {
	p, err := lux.Compile(opts, outputs...)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	operands := make([]T, 2*len(b.pairs))
	for i, pair := range b.pairs {
		operands[i], operands[len(b.pairs)+i] = fromBits[T](pair[0]), fromBits[T](pair[1])
	}
	src := buffer.Must(buffer.From(operands, len(b.pairs), 2))
	defer src.Close()
	args := []lux.Arg{b.in.Bind(src)}
	var buffers []*buffer.Untyped
	for _, out := range p.Outputs() {
		dst := buffer.Must(buffer.NewUntyped(out.Type, buffer.Options{}, extents...))
		defer dst.Close()
		buffers, args = append(buffers, dst), append(args, out.Bind(dst))
	}
	for _, param := range b.params {
		all := args
		if len(p.Params()) > 0 {
			all = append(all, b.param.Bind(fromBits[T](param)))
		}
		bits, err := runForBits(ctx, p, all, buffers)
		if err != nil {
			return nil, err
		}
		results = append(results, bits)
	}
	return results, nil
}

// runForBits gives the elements of all the outputs, one after another.
func runForBits(ctx context.Context, p *lux.Pipeline, args []lux.Arg, outputs []*buffer.Untyped) (all []uint64, err error) {
	if err := p.Run(ctx, args...); err != nil {
		return nil, err
	}
	if kind, _ := p.Target(); kind == "vulkan" && p.Stats().HostStages != 0 {
		return nil, fmt.Errorf("%d stages ran on the host", p.Stats().HostStages)
	}
	for _, out := range outputs {
		bits, err := gap.Elements(out)
		if err != nil {
			return nil, err
		}
		all = append(all, bits...)
	}
	return all, nil
}

// evaluate gives the bits of each operation at each pair, for each run. Each operation
// has an output, as the evaluator would compute all sides of a Mux.
func (b *batch[T, R]) evaluate() ([][]uint64, error) {
	var outputs []lux.Output
	for _, op := range b.ops {
		outputs = append(outputs, lux.Define(op.name, lux.Vars{x}, op.value))
	}
	// The results serve every target, so no one's context may cut them short.
	results, err := b.run(context.Background(), lux.Options{Target: "eval"}, outputs, len(b.pairs))
	if err != nil {
		return nil, fmt.Errorf("the evaluator: %w", err)
	}
	for row, op := range b.ops {
		if op.exact == nil {
			continue
		}
		if wrong := b.compare(row, results, func(_, i int) uint64 { return op.exact(b.pairs[i][0], b.pairs[i][1]) }); wrong != nil {
			err = errors.Join(err, fmt.Errorf("the evaluator's %w", wrong))
		}
	}
	return results, err
}

// A judge says what is wrong with a batch's results, and may note how close they came.
type judge[T, R lux.Scalar] func(ran *batch[T, R], rows []int, results [][]uint64) (notes []string, err error)

// casesJudgedBy runs the batch one point at a time, and then in vectors.
func (b *batch[T, R]) casesJudgedBy(check judge[T, R]) (list []Case) {
	for _, form := range []string{"scalar", "vector"} {
		run := func(ctx context.Context, opts lux.Options) ([]string, error) {
			if lacks(opts, buffer.TypeOf[T]()) || lacks(opts, buffer.TypeOf[R]()) {
				return nil, ErrLacking
			}
			ran, rows := b.without(func(op operation[R]) bool { return lacks(opts, op.holds) })
			out, s := ran.program(lanesFor(opts, form))
			opts.Schedule = s
			results, err := ran.run(ctx, opts, []lux.Output{out}, len(b.pairs), len(rows))
			if err != nil {
				return nil, err
			}
			return check(ran, rows, results)
		}
		list = append(list, Case{b.name + "/" + form, run})
	}
	return list
}

func lanesFor(opts lux.Options, form string) int {
	switch {
	case form == "scalar":
		return 1
	case opts.Device != nil:
		return 4
	}
	return mostLanes
}

// without also gives the rows of b that are left.
func (b *batch[T, R]) without(drop func(operation[R]) bool) (rest *batch[T, R], rows []int) {
	rest = new(*b)
	rest.ops = nil
	for row, op := range b.ops {
		if !drop(op) {
			rest.ops, rows = append(rest.ops, op), append(rows, row)
		}
	}
	return rest, rows
}

// lacks reports whether a type would move the work to the host, which has its own tests.
func lacks(opts lux.Options, t ir.Type) bool {
	if opts.Device == nil || t.Bits < 64 {
		return false
	}
	caps := opts.Device.Capabilities()
	return !caps.Int64 || t.IsFloat() && !caps.Float64
}

// cases hold the batch to the evaluator's results.
func (b *batch[T, R]) cases() []Case {
	evaluated := sync.OnceValues(b.evaluate)
	return b.casesJudgedBy(func(ran *batch[T, R], rows []int, got [][]uint64) ([]string, error) {
		want, err := evaluated()
		if err != nil {
			return nil, err
		}
		for at, row := range rows {
			err = errors.Join(err, ran.compare(at, got, func(run, i int) uint64 { return want[run][row*len(b.pairs)+i] }))
		}
		return nil, err
	})
}

// compare reports the first wrong result of one operation.
func (b *batch[T, R]) compare(row int, results [][]uint64, wanted func(run, pair int) uint64) error {
	op, show := b.ops[row], buffer.TypeOf[T]().Format
	for run, param := range b.params {
		for i, pair := range b.pairs {
			got, want := results[run][row*len(b.pairs)+i], wanted(run, i)
			if got != want && (!op.holds.IsFloat() || ulpsApart(op.holds, op.holds.FloatOf(got), op.holds.FloatOf(want)) > op.ulps) {
				return fmt.Errorf("%s at a=%s b=%s p=%s is %s, want %s", op.name, show(pair[0]), show(pair[1]), show(param), op.holds.Format(got), op.holds.Format(want))
			}
		}
	}
	return nil
}

// ulpsApart measures an error in units of the last place that want has in type t.
// Infinity counts as the float after the greatest, and a denormal may be flushed, but for Float16's.
func ulpsApart(t ir.Type, got, want float64) float64 {
	greatest, least, precision := t.FloatOf(t.Infinity()-1), leastNormal(t), t.Mantissa()+1
	flushed := got == 0 && t != ir.Float16
	switch {
	case got == t.FloatOf(t.FloatBits(want)), math.IsNaN(got) && math.IsNaN(want), flushed && math.Abs(want) < least:
		return 0
	case math.IsNaN(got) || math.IsNaN(want) || want == 0 || got == -want && math.IsInf(got, 0):
		return math.Inf(1)
	case math.IsInf(want, 0) && !math.IsInf(got, 0):
		got, want = want, got
	}
	_, exponent := math.Frexp(max(math.Abs(want), least))
	ulp := math.Ldexp(1, exponent-precision)
	if flushed { // the greatest denormal, flushed
		return (math.Abs(want)-least)/ulp + 1
	}
	if math.IsInf(got, 0) {
		return math.Abs(math.Copysign(greatest, got)-want)/ulp + 1
	}
	return math.Abs(got-want) / ulp
}

func leastNormal(t ir.Type) float64 { return math.Ldexp(1, 1-t.Bias()) }

// A suite is a batch of any types.
type suite interface{ cases() []Case }

func fromBits[T lux.Scalar](bits uint64) (v T) {
	switch field, t := reflect.ValueOf(&v).Elem(), buffer.TypeOf[T](); {
	case t.IsBool():
		field.SetBool(bits != 0)
	case t == ir.Float16:
		field.Set(reflect.ValueOf(buffer.Float16FromBits(uint16(bits))))
	case t == ir.BFloat16:
		field.Set(reflect.ValueOf(buffer.BFloat16FromBits(uint16(bits))))
	case t.IsFloat():
		field.SetFloat(t.FloatOf(bits))
	case t.IsSigned():
		field.SetInt(int64(bits))
	default:
		field.SetUint(bits)
	}
	return v
}

func distinct(list []uint64) []uint64 { return slices.Compact(slices.Sorted(slices.Values(list))) }

func allPairs(as, bs []uint64) (pairs [][2]uint64) {
	for _, a := range as {
		for _, b := range bs {
			pairs = append(pairs, [2]uint64{a, b})
		}
	}
	return pairs
}
