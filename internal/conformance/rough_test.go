package conformance

import (
	"flag"
	"math"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/eval"
	"github.com/lux/lux/ir/formula"
)

func init() {
	flag.IntVar(&Samples, "samples", Samples, "how many operands of each kind the maths functions are tried on")
}

// A roughness is some of the liberties that a device may take, and lavapipe does not.
type roughness struct {
	// division and root are the units in the last place that are added to a rounded result.
	division, root int64
	fused, flushed bool
}

var roughnesses = []roughness{{2, 6, false, true}, {-2, 6, true, false}, {2, -6, true, true}, {-2, -6, false, false}}

func (r roughness) rewrite(w *ir.Rewriter, e *ir.Expr) *ir.Expr {
	strict := e.Op == ir.OpStrict
	if strict {
		e = e.Args[0]
	}
	out := w.Operands(e)
	if !e.Type.IsFloat() || e.Type.IsHalf() || !e.Op.Rounds() {
		return out
	}
	switch {
	case e.Op == ir.OpDiv:
		out = nudged(out, r.division)
	case e.Op == ir.OpSqrt:
		out = nudged(out, r.root)
	case r.fused && !strict && e.Op != ir.OpMul && e.Type == ir.Float32:
		out = ir.Cast(e.Type, ir.New(e.Op, ir.MapExprs(e.Args, func(a *ir.Expr) *ir.Expr { return unrounded(w, a) })...))
	}
	if r.flushed {
		return isNormal(out).Or(out.K(1).Lt(ir.New(ir.OpAbs, out))).Or(out.Ne(out)).Select(out, out.MulK(0))
	}
	return out
}

// unrounded is a float32 as a float64, which holds a product exactly.
func unrounded(w *ir.Rewriter, e *ir.Expr) *ir.Expr {
	if e.Op == ir.OpMul {
		return ir.Cast(ir.Float64, w.Expr(e.Args[0])).Mul(ir.Cast(ir.Float64, w.Expr(e.Args[1])))
	}
	return ir.Cast(ir.Float64, w.Expr(e))
}

func isNormal(e *ir.Expr) *ir.Expr {
	size := ir.New(ir.OpAbs, e)
	return ir.Float(e.Type, leastNormal(e.Type)).Le(size).And(size.Lt(ir.Float(e.Type, math.Inf(1))))
}

func nudged(e *ir.Expr, by int64) *ir.Expr {
	bits := ir.Reinterpret(e.Type.WithKind(ir.KindInt), e)
	// Past the next power of two the units would be twice as large.
	moved := ir.Reinterpret(e.Type, bits.AddK(by).Min(bits.Or(bits.K(1<<e.Type.Mantissa()-1)).AddK(1)))
	return isNormal(e).And(isNormal(moved)).Select(moved, e)
}

// writtenOut is the formula for a function of the language.
func writtenOut[T anyFloat](f func(a, b lux.Value[T]) lux.Expr[T]) func(a, b *ir.Expr) *ir.Expr {
	op := lux.Define("f", nil, f(lux.Nearest[T](1), lux.Nearest[T](1))).IRStage().Writes[0].Value
	return func(a, b *ir.Expr) *ir.Expr { return formula.Maths(op.With([]*ir.Expr{a, b}[:len(op.Args)]...)) }
}

// roughResults evaluates f at the pairs, once for each roughness.
func roughResults(t ir.Type, f func(a, b *ir.Expr) *ir.Expr, pairs [][2]uint64) (results [][]uint64) {
	a, b := ir.NewVar("a", t, ir.Param).Expr(), ir.NewVar("b", t, ir.Param).Expr()
	for _, r := range roughnesses {
		e := ir.NewRewriter(r.rewrite).Expr(f(a, b))
		const width = mostLanes * threads
		p := eval.NewProgram(width, e)
		var all []uint64
		for first := 0; first < len(pairs); first += width {
			chunk := pairs[first:min(first+width, len(pairs))]
			for i, pair := range chunk {
				p.Row(a)[i], p.Row(b)[i] = pair[0], pair[1]
			}
			p.Run(len(chunk))
			all = append(all, p.Row(e)[:len(chunk)]...)
		}
		results = append(results, all)
	}
	return results
}

// nearTies has quotients and roots that are as close to halfway between two floats as any.
func nearTies(t ir.Type) [][2]uint64 {
	return append(points(t), sample(t, false, func(s *sampler, i int) {
		b := t.FloatOf(t.FloatBits(1 + s.Float64()))
		tie := plus(precise(t.FloatOf(t.FloatBits(1+s.Float64()))), scaled(unit, -t.Mantissa()-1))
		s.add(rounded(times(tie, precise(b))), b)
		s.add(rounded(times(tie, tie)), b)
		step := math.Ldexp(float64(i), -t.Mantissa())
		s.add(1+step, 2-step)
		s.add(4-2*step, 1+step)
	})...)
}

func TestRoughDivisionAndRootsAreCorrected(t *testing.T) {
	for _, typ := range []ir.Type{ir.Float32, ir.Float64} {
		pairs := nearTies(typ)
		check := func(name string, f func(a, b *ir.Expr) *ir.Expr, exact func(a, b float64) float64) {
			for _, results := range roughResults(typ, f, pairs) {
				for i, pair := range pairs {
					a, b := typ.FloatOf(pair[0]), typ.FloatOf(pair[1])
					got, want := typ.FloatOf(results[i]), typ.FloatOf(typ.FloatBits(exact(a, b)))
					denormal := math.Abs(want) < leastNormal(typ)
					if off := ulpsApart(typ, got, want); off > 1 || off > 0 && !denormal {
						t.Fatalf("the %v %s at %v, %v is %v, want %v", typ, name, a, b, got, want)
					}
				}
			}
		}
		check("quotient", formula.Quotient, func(a, b float64) float64 { return a / b })
		check("root", func(a, _ *ir.Expr) *ir.Expr { return formula.Root(a) }, func(a, _ float64) float64 { return math.Sqrt(a) })
	}
}

func (tr trial[T]) roughly(t *testing.T) {
	t.Run(tr.name, func(t *testing.T) {
		for row, f := range tr.functions {
			if f.name == "Sqrt" {
				continue // it has no formula
			}
			for _, results := range roughResults(buffer.TypeOf[T](), writtenOut(f.apply), tr.pairs) {
				if note, err := f.check(tr.pairs, results, tr.exact()[row]); err != nil {
					t.Error(err)
				} else {
					t.Log(note)
				}
			}
		}
	})
}

func TestMathsWithTheWorstArithmeticAllowed(t *testing.T) {
	for _, s := range maths() {
		s.(interface{ roughly(*testing.T) }).roughly(t)
	}
}
