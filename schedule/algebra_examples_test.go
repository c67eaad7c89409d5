package schedule_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
)

var (
	x, y = lux.NewVar("x"), lux.NewVar("y")
	// Every example reads these pixels.
	pixels = lux.NewInput[uint8]("pixels", 2)
	edge   = lux.RepeatEdge(pixels)
	wide   = define("wide", lux.Cast[int32](edge.At(x, y)))
	floats = define("floats", lux.Cast[float32](edge.At(x, y)))
	radius = lux.NewParam[int32]("radius", 12).Within(0, 40)
	gamma  = lux.NewParam[float32]("gamma", 2.2).Within(0.1, 10)
)

func define[T lux.Scalar](name string, v lux.Value[T]) *lux.Func[T] {
	return lux.Define(name, lux.Vars{x, y}, v)
}

func output[T lux.Scalar](v lux.Value[T]) lux.Output { return define("out", v).SizedLike(pixels) }

// square gives the ranges of a window.
func square(radius lux.Expr[int32]) (i, j lux.RVar) {
	return lux.Range("i", radius.Neg(), radius.MulK(2).AddK(1)), lux.Range("j", radius.Neg(), radius.MulK(2).AddK(1))
}

// box reduces f over a window.
func box[T lux.Number](reduce func(lux.Value[T], ...lux.RVar) lux.Expr[T], f *lux.Func[T], radius lux.Expr[int32]) lux.Expr[T] {
	i, j := square(radius)
	return reduce(f.At(x.Add(i), y.Add(j)), i, j)
}

// writtenOut adds up the taps of f whose weights are not zero.
func writtenOut[T lux.Number](f *lux.Func[T], down, across []T) lux.Expr[T] {
	sum := lux.K[T](0)
	for j, v := range down {
		for i, u := range across {
			if u*v != 0 {
				sum = sum.Add(f.At(x.AddK(int32(i-len(across)/2)), y.AddK(int32(j-len(down)/2))).MulK(u * v))
			}
		}
	}
	return sum
}

func gaussian(r lux.RVar) lux.Expr[float32] {
	d := lux.Cast[float32](r)
	return lux.Exp(d.Mul(d).Neg().Div(gamma.Mul(gamma).MulK(2)))
}

func stereo() lux.Output {
	i, j := square(lux.I(4))
	d := lux.Range("d", lux.I(0), lux.I(16))
	_, at := lux.ArgMin(lux.Sum(lux.Abs(wide.At(x.Add(i), y.Add(j)).Sub(wide.At(x.Add(i).Sub(d), y.Add(j).AddK(1)))), i, j), d)
	return output(lux.Cast[uint8](at[0]))
}

func sobel() lux.Output {
	gx, gy := define("gx", writtenOut(wide, []int32{1, 2, 1}, []int32{-1, 0, 1})), define("gy", writtenOut(wide, []int32{-1, 0, 1}, []int32{1, 2, 1}))
	return output(lux.Cast[uint8](lux.Min(lux.Abs(gx.At(x, y)).Add(lux.Abs(gy.At(x, y))).DivK(3), lux.I(255))))
}

func vignette() lux.Output {
	u, v := lux.Cast[float32](x).DivK(1000), lux.Cast[float32](y).DivK(1000)
	gain := define("gain", lux.Pow(u.Mul(u).Add(v.Mul(v)).AddK(1), gamma.Neg()))
	return output(floats.At(x, y).Mul(gain.At(x, y)))
}

// examples are natural programs that the rewrites are for.
var examples = map[string]func() lux.Output{
	"binomial": func() lux.Output {
		return output(writtenOut(floats, []float32{1, 6, 15, 20, 15, 6, 1}, []float32{1, 6, 15, 20, 15, 6, 1}))
	},
	"gaussian": func() lux.Output {
		i, j := square(lux.I(4))
		return output(lux.Sum(gaussian(i).Mul(gaussian(j), floats.At(x.Add(i), y.Add(j))), i, j))
	},
	"gaussianRadius": func() lux.Output {
		i, j := square(radius.Expr)
		weight := func(r lux.RVar) lux.Expr[float32] { return gaussian(r).Div(lux.Sum(gaussian(r), r)) }
		return output(lux.Sum(weight(i).Mul(weight(j), floats.At(x.Add(i), y.Add(j))), i, j))
	},
	"mean5":     func() lux.Output { return output(lux.Cast[uint8](box(lux.Sum, wide, lux.I(2)).DivK(25))) },
	"box17":     func() lux.Output { return output(box(lux.Sum, floats, lux.I(8))) },
	"box51":     func() lux.Output { return output(box(lux.Sum, wide, lux.I(25))) },
	"boxRadius": func() lux.Output { return output(box(lux.Sum, wide, radius.Expr)) },
	"dilate":    func() lux.Output { return output(box(lux.Maximum, edge, lux.I(5))) },
	"stereo":    stereo,
	"sobel":     sobel,
	"gamma": func() lux.Output {
		unit := define("unit", lux.ToUnit(pixels.At(x, y)))
		return output(lux.FromUnit[uint8](lux.Pow(unit.At(x, y), gamma)))
	},
	"similarity": func() lux.Output {
		d := lux.Cast[float32](wide.At(x, y).Sub(wide.At(x.AddK(1), y)))
		return output(lux.Exp(d.Mul(d).Neg().Div(gamma.MulK(1000))))
	},
	"vignette": vignette,
}

func picture(w, h int) *buffer.Buffer[uint8] {
	b := buffer.Must(buffer.New[uint8](w, h))
	return buffer.Must(b, b.FillFunc(func(at []int) uint8 { return uint8(uint32(at[0]*at[0]*31+at[1]*(at[0]+977)) * 0x9E3779B1 >> 24) }))
}

func BenchmarkRewrites(b *testing.B) {
	src := picture(1536, 2560)
	for _, target := range []string{luxtest.CPU, luxtest.Vulkan} {
		for _, name := range slices.Sorted(maps.Keys(examples)) {
			b.Run(target+"/"+name, func(b *testing.B) {
				p := luxtest.Compile(b, lux.Program{Outputs: []lux.Output{examples[name]()}}, lux.Options{Target: target, Untuned: true})
				args := []lux.Arg{pixels.Bind(src), p.Outputs()[0].Bind(buffer.Must(p.NewOutputs(pixels.Bind(src)))[0])}
				for first := true; first || b.Loop(); first = false {
					if err := p.Run(b.Context(), args...); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
