package tuning_test

import "github.com/lux/lux"

// The explanation of a pipeline that takes every algebraic rewrite can be pasted too.
func init() {
	explained["rewritten"] = func() lux.Output {
		radius, gamma := lux.NewParam[int32]("radius", 8).Within(1, 9), lux.NewParam[float32]("gamma", 2.2)
		i, j := lux.Range("i", radius.Neg(), radius.MulK(2).AddK(1)), lux.Range("j", lux.I(-2), lux.I(5))
		level := lux.Define("level", lux.Vars{x, y}, lux.Cast[int32](lux.Cast[uint8](lux.RepeatEdge(in).At(x, y))))
		mean := lux.Cast[uint8](lux.Sum(level.At(x.Add(i), y.Add(j)), i, j).DivK(85))
		return lux.Define("out", lux.Vars{x, y}, lux.Pow(lux.ToUnit(mean), gamma)).SizedLike(in)
	}
}
