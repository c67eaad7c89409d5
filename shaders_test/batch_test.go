package shaders

import (
	"math"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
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
	// want gives the bits of each operation at each pair, for each run.
	want   [][]uint64
	wanted sync.Once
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
func (b *batch[T, R]) run(t *testing.T, opts lux.Options, outputs []lux.Output, extents ...int) (results [][]uint64) {
	p := luxtest.Compile(t, lux.Program{Outputs: outputs}, opts)
	operands := make([]T, 2*len(b.pairs))
	for i, pair := range b.pairs {
		operands[i], operands[len(b.pairs)+i] = fromBits[T](pair[0]), fromBits[T](pair[1])
	}
	args := []lux.Arg{b.in.Bind(closing(t, buffer.Must(buffer.From(operands, len(b.pairs), 2))))}
	var buffers []*buffer.Untyped
	for _, out := range p.Outputs() {
		dst := closing(t, buffer.Must(buffer.NewUntyped(out.Type, buffer.Options{}, extents...)))
		buffers, args = append(buffers, dst), append(args, out.Bind(dst))
	}
	for _, param := range b.params {
		all := args
		if len(p.Params()) > 0 {
			all = append(all, b.param.Bind(fromBits[T](param)))
		}
		if err := p.Run(t.Context(), all...); err != nil {
			t.Fatal(err)
		}
		var bits []uint64
		for _, dst := range buffers {
			bits = append(bits, luxtest.Bits(t, dst)...)
		}
		results = append(results, bits)
	}
	if n := p.Stats().HostStages; opts.Device != nil && n != 0 {
		t.Errorf("%d stages ran on the host", n)
	}
	return results
}

func closing[B interface{ Close() error }](t *testing.T, b B) B {
	t.Cleanup(func() {
		if err := b.Close(); err != nil {
			t.Error(err)
		}
	})
	return b
}

// evaluate gives each operation an output, as the evaluator would compute all sides of a Mux.
func (b *batch[T, R]) evaluate(t *testing.T) [][]uint64 {
	var outputs []lux.Output
	for _, op := range b.ops {
		outputs = append(outputs, lux.Define(op.name, lux.Vars{x}, op.value))
	}
	results := b.run(t, luxtest.Options(t, luxtest.Eval), outputs, len(b.pairs))
	for row, op := range b.ops {
		if op.exact != nil {
			b.compare(t, row, results, func(_, i int) uint64 { return op.exact(b.pairs[i][0], b.pairs[i][1]) })
		}
	}
	return results
}

// results runs the batch on a target, one point at a time and then in vectors.
func (b *batch[T, R]) results(t *testing.T, opts lux.Options, check func(t *testing.T, got [][]uint64)) {
	if lacks(opts, buffer.TypeOf[T]()) || lacks(opts, buffer.TypeOf[R]()) {
		return
	}
	vector := mostLanes
	if opts.Device != nil {
		vector = 4
	}
	for i, lanes := range []int{1, vector} {
		t.Run(b.name+[]string{"/scalar", "/vector"}[i], func(t *testing.T) {
			t.Parallel()
			out, s := b.program(lanes)
			scheduled := opts
			scheduled.Schedule = s
			check(t, b.run(t, scheduled, []lux.Output{out}, len(b.pairs), len(b.ops)))
		})
	}
}

// lacks reports whether a type would move the work to the host, which has its own tests.
func lacks(opts lux.Options, t ir.Type) bool {
	return opts.Device != nil && t.Bits == 64 && (!opts.Device.Capabilities().Int64 || !opts.Device.Capabilities().Float64)
}

func (b *batch[T, R]) conforms(t *testing.T, opts lux.Options) {
	b.results(t, opts, func(t *testing.T, got [][]uint64) {
		b.wanted.Do(func() { b.want = b.evaluate(t) })
		if b.want == nil {
			t.Fatal("the evaluator failed")
		}
		for row := range b.ops {
			b.compare(t, row, got, func(run, i int) uint64 { return b.want[run][row*len(b.pairs)+i] })
		}
	})
}

// compare reports the first wrong result of one operation.
func (b *batch[T, R]) compare(t *testing.T, row int, results [][]uint64, wanted func(run, pair int) uint64) {
	op, show := b.ops[row], buffer.TypeOf[T]().Format
	for run, param := range b.params {
		for i, pair := range b.pairs {
			got, want := results[run][row*len(b.pairs)+i], wanted(run, i)
			if got != want && (!op.holds.IsFloat() || ulpsApart(op.holds, op.holds.FloatOf(got), op.holds.FloatOf(want)) > op.ulps) {
				t.Errorf("%s at a=%s b=%s p=%s is %s, want %s", op.name, show(pair[0]), show(pair[1]), show(param), op.holds.Format(got), op.holds.Format(want))
				return
			}
		}
	}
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
type suite interface {
	conforms(*testing.T, lux.Options)
	shader() (lux.Output, *schedule.Schedule)
}

func (b *batch[T, R]) shader() (lux.Output, *schedule.Schedule) { return b.program(1) }

func conform(t *testing.T, suites ...suite) {
	luxtest.Each(t, luxtest.Compiled, func(t *testing.T, opts lux.Options) {
		for _, s := range suites {
			s.conforms(t, opts)
		}
	})
}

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
