package auto_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
	"github.com/lux/lux/schedule/auto"
)

var (
	counts = lux.NewInput[int32]("counts", 2)
	reach  = lux.NewParam[int32]("reach", 6).Within(1, 8)
)

func whole(name string, v lux.Value[int32]) *lux.Func[int32] {
	return lux.Define(name, lux.Vars{x, y}, v)
}

// mixed is costly, and cannot be rearranged.
func mixed(v lux.Expr[int32]) lux.Expr[int32] {
	for i := range int32(6) {
		v = v.Mul(v.ShrK(3)).XorK(i)
	}
	return v
}

func scanDown(name string, src lux.Source[int32]) *lux.Func[int32] {
	f, r := whole(name, lux.I(1)), lux.Range("r", lux.I(1), counts.Extent(1).SubK(1))
	lux.Update(name+"_scan", lux.Over{r}, f.Cell(x, r).Set(f.At(x, r.SubK(1)).MulK(3).Xor(src.At(x, r))))
	return f
}

// placings are what only a picture of some size brings about.
var placings = map[string]struct {
	build   func() lux.Output
	size    []int
	machine schedule.Machine
	words   []string
}{
	"a scan is computed for each stretch of the next": {
		func() lux.Output { return scanDown("out", scanDown("first", counts)) },
		[]int{2100, 1030}, cpu,
		[]string{"// first: computed for each patch", `Prefetch(n.Source("counts"), r`},
	},
	"wide line buffers are cut into columns": {
		func() lux.Output {
			d, planes := lux.NewVar("d"), lux.Range("planes", lux.I(0), lux.I(24))
			volume := lux.Define("volume", lux.Vars{x, y, d}, mixed(lux.RepeatEdge(counts).At(x, y).Add(d)))
			return whole("out", lux.Maximum(volume.At(x.SubK(1), y.SubK(1), planes).Xor(volume.At(x, y, planes)).Xor(volume.At(x.AddK(1), y.AddK(1), planes)), planes))
		},
		[]int{2100, 40}, cpu,
		[]string{`n.Stage("volume")).StoreAt(n.Stage("out"), column)`},
	},
	"an update with members shares its reader's patches": {
		func() lux.Output {
			d, shift, tap := lux.NewVar("d"), lux.Range("shift", lux.I(0), lux.I(24)), lux.Range("tap", lux.I(0), reach)
			cost := lux.Define("cost", lux.Vars{x, y, d}, mixed(lux.RepeatEdge(counts).At(x.Add(d), y)))
			total, term := lux.Define("total", lux.Vars{x, y, c}, lux.I(0)), lux.Sum(cost.At(x, y.Add(tap), shift), tap)
			lux.Update("add", lux.Over{shift}, total.Cell(x, y, lux.I(0)).Add(term), total.Cell(x, y, lux.I(1)).Add(term.Mul(shift)))
			return whole("out", total.At(x, y, lux.I(0)).Xor(total.At(x, y, lux.I(1))))
		},
		[]int{530, 200}, cpu,
		[]string{`n.Stage("cost")).ComputeAt(n.Stage("add"), shift)`, `n.Stage("total")).ComputeAt(n.Stage("out"), x)`},
	},
	"a row of a search window is swept at once": {
		func() lux.Output {
			dx, dy, edge := lux.NewVar("dx"), lux.NewVar("dy"), lux.RepeatEdge(counts)
			across, down, tap := lux.Range("across", lux.I(-2), lux.I(5)), lux.Range("down", lux.I(-1), lux.I(3)), lux.Range("tap", lux.I(0), reach)
			cost := lux.Define("cost", lux.Vars{x, y, dx, dy}, mixed(edge.At(x, y).Sub(edge.At(x.Add(dx), y.Add(dy)))))
			total := whole("total", lux.I(0))
			lux.Update("add", lux.Over{across, down}, total.Cell(x, y).Set(total.At(x, y).MulK(3).Xor(lux.Sum(cost.At(x, y.Add(tap), across, down), tap))))
			return total
		},
		[]int{203, 90}, cpu,
		[]string{`n.Stage("cost")).StoreAt(n.Stage("add"), down)`, "Unroll(dx, 5)"},
	},
	"totals are held for a tile and its halo": {
		func() lux.Output {
			r, total := lux.Range("r", lux.I(0), lux.I(32)), whole("total", lux.I(0))
			lux.Update("add", lux.Over{r}, total.Cell(x, y).Set(total.At(x, y).MulK(3).Add(lux.RepeatEdge(counts).At(r, y))))
			return whole("out", total.At(x, y).Xor(total.At(x.AddK(1), y)))
		},
		[]int{515, 70}, machines["software"],
		[]string{"// total: summed in registers", "Unroll(r, 4)"},
	},
	"interleaved channels share a vector": {
		func() lux.Output {
			edge := lux.RepeatEdge(counts)
			pairs := lux.Define("pairs", lux.Vars{c, x, y}, mixed(edge.At(x, y)).Add(c))
			rows := lux.Define("rows", lux.Vars{c, x, y}, mixed(pairs.At(c, x, y.SubK(1)).Xor(pairs.At(c, x, y.AddK(1)))))
			at := counts.At(x, y).AndK(63)
			return whole("out", rows.At(lux.I(0), at, y).Sub(rows.At(lux.I(1), at, y), rows.At(lux.I(2), at, y)))
		},
		[]int{515, 70}, cpu,
		[]string{"Fuse(c, x, x)"},
	},
	"a GPU counts a few histograms with atomics": {
		func() lux.Output {
			rx, ry := lux.Range("rx", lux.I(0), counts.Extent(0)), lux.Range("ry", lux.I(0), counts.Extent(1).DivK(4))
			bins := whole("bins", lux.I(0))
			lux.Update("count", lux.Over{rx, ry}, bins.Cell(counts.At(rx, ry.MulK(4).Add(y)).AndK(15), y).Add(lux.I(1)))
			return whole("out", bins.At(x.AndK(15), y.AndK(3)))
		},
		[]int{300, 70}, gpu,
		[]string{`s.Update(n.Stage("count")).Atomic()`},
	},
	"a window that a float places is stored, and its taps taken together": {
		func() lux.Output {
			scale := lux.NewParam[float32]("scale", 0.75).Within(0.25, 2)
			tap := lux.Range("tap", lux.I(0), lux.Cast[int32](lux.Ceil(lux.F(6).Div(scale))))
			first := lux.Cast[int32](lux.Floor(lux.Cast[float32](x).Mul(scale)))
			return whole("out", lux.Sum(whole("costly", mixed(lux.RepeatEdge(counts).At(x, y))).At(first.Add(tap), y).Mul(tap), tap))
		},
		[]int{515, 70}, cpu,
		[]string{"!RFactor", "!// costly: inlined", "Unroll(tap, 4)"},
	},
}

func TestPlacings(t *testing.T) {
	for name, p := range placings {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			out := p.build()
			expectIn(t, completeFor(t, out, nil, auto.Target{Machine: p.machine}, p.size).Source(), p.words...)
			want := computed(t, out, lux.Options{Target: luxtest.Eval}, p.size)
			luxtest.Each(t, luxtest.Compiled, func(t *testing.T, opts lux.Options) {
				if !slices.Equal(computed(t, out, opts, p.size), want) {
					t.Error("the result is not the evaluator's")
				}
			})
		})
	}
}

func computed(t *testing.T, out lux.Output, opts lux.Options, size []int) []int32 {
	t.Helper()
	p, rng := luxtest.Compile(t, lux.Program{Outputs: []lux.Output{out}}, opts), rand.New(rand.NewPCG(1, 2))
	src, dst := buffer.Must(buffer.New[int32](size...)), buffer.Must(buffer.New[int32](size...))
	luxtest.Fill(t, src.Untyped(), func() uint64 { return ir.Int(ir.Int32, rng.Int64N(1000)).Bits })
	if err := p.Run(t.Context(), counts.Bind(src), p.Outputs()[0].Bind(dst.Untyped())); err != nil {
		t.Fatal(err)
	}
	return buffer.Must(dst.Values())
}

func TestAMemoIsSmallWhateverItsParameters(t *testing.T) {
	for most, words := range map[int32]string{1: "Memoize", 100: "!Memoize"} {
		k := lux.NewParam[int32]("k", 1).Within(1, most)
		falloff := define("falloff", lux.Pow(lux.Cast[float32](x.Add(y)).AddK(1), lux.F(0.3)))
		expect(t, define("out", in.At(x, y).Mul(falloff.At(x.Mul(k), y.Mul(k)))), nil, cpu, words)
	}
}

// Pasted, the directive would look through the Func that the user stores, and so drop it.
func TestARewriteThatTheUsersScheduleHindersIsNotMade(t *testing.T) {
	pixels := lux.NewInput[uint8]("pixels", 2)
	unit := define("unit", lux.ToUnit(pixels.At(x, y)))
	out := define("out", lux.Pow(unit.At(x, y), lux.F(2.2)).Add(lux.Pow(lux.ToUnit(pixels.At(x, y.AddK(1))), lux.F(0.4))))
	expect(t, out, nil, cpu, ".Tabulate(")
	s := schedule.New()
	s.Func(unit).ComputeRoot()
	expect(t, out, s, cpu, "!.Tabulate(")
}

func TestATotalWithTwoReadersIsNoBlock(t *testing.T) {
	r, total := lux.Range("r", lux.I(0), lux.I(4)), lux.Define("total", nil, lux.I(0))
	lux.Update("add", lux.Over{r}, total.Cell().Add(counts.At(r, r)))
	first := whole("first", mixed(total.At().Add(x)))
	expect(t, whole("out", first.At(x, y).Add(total.At())), nil, cpu, "!summed in registers")
}

func TestScatteredBytesStayUnderTheLoopCap(t *testing.T) {
	rx, ry := lux.Range("rx", lux.I(0), counts.Extent(0)), lux.Range("ry", lux.I(0), counts.Extent(1))
	bytes := lux.Define("bytes", lux.Vars{x, y}, lux.K[int8](0))
	lux.Update("add", lux.Over{ry, rx}, bytes.Cell(rx, counts.At(lux.I(0), lux.I(0)).ModK(7)).Add(lux.K[int8](1)))
	out, size := whole("out", lux.Cast[int32](bytes.At(x, y))), []int{25, 9}
	opts := luxtest.Options(t, luxtest.Vulkan)
	if opts.Dynamic = true; !slices.Equal(computed(t, out, opts, size), computed(t, out, lux.Options{Target: luxtest.Eval}, size)) {
		t.Error("the result is not the evaluator's")
	}
}
