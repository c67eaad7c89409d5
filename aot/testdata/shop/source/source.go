// Package source has the pipelines. All but one sum are in integers, so every target gives the same bits.
package source

import "github.com/lux/lux"

var x, y, c = lux.NewVar("x"), lux.NewVar("y"), lux.NewVar("c")

// Tint has a stencil, a table, a parameter and an array.
func Tint() lux.Program {
	in := lux.NewInput[uint8]("in", 3)
	gain, offsets := lux.NewParam[uint16]("gain", 3).Within(1, 4), lux.NewParamArray[uint8]("offsets", 0, 10, 20)
	var curve []uint8
	for i := range 256 {
		curve = append(curve, uint8(i*(510-i)/255))
	}
	edge := lux.RepeatEdge(in, 0, 1)
	sum := lux.Cast[uint16](edge.At(x.SubK(1), y, c)).Add(lux.Cast[uint16](edge.At(x, y.AddK(1), c)))
	level := lux.Cast[int32](sum.Mul(gain).DivK(8))
	out := lux.Define("out", lux.Vars{x, y, c}, lux.NewTable("curve", curve...).At(lux.ClampK(level, 0, 255)).Add(offsets.At(c)))
	return lux.Program{Outputs: []lux.Output{out.SizedLike(in)}}
}

// Odd has names that are no identifiers, or are taken; two outputs; an input that can be too small; a requirement
// of it; a check and a line to print; a loop past lavapipe's cap; and a type that some devices lack.
func Odd() lux.Program {
	in := lux.NewInput[int32]("ctx", 1)
	in.Buffer().Require(in.Extent(0).ModK(2).EqK(0), "it is even\n*/ `", in.Extent(0))
	scale, loud := lux.NewParam[float64]("Code", 0.5), lux.NewParam("\"\nfunc init() { panic(0) } //", false)
	step := in.At(x.AddK(1)).Sub(in.At(x))
	checked := lux.Require(step.GeK(-1000), lux.PrintWhen(loud.And(x.EqK(0)), step, "first"), "it falls too fast", step)
	steps := lux.Define("type", lux.Vars{x}, checked).Sized(in.Extent(0).SubK(1))
	r := lux.Range("r", in.Min(0), in.Extent(0))
	sum := lux.Define("sum", lux.Vars{}, lux.Sum(in.At(r), r))
	total := lux.Define("type", lux.Vars{}, lux.Cast[float64](sum.At()).Mul(scale))
	return lux.Program{Outputs: []lux.Output{steps, total}}
}

// Trail has state.
func Trail() lux.Program {
	in, decay := lux.NewInput[uint8]("in", 2), lux.NewParam[uint8]("decay", 2).Within(1, 8)
	last := lux.Define("last", lux.Vars{x, y}, lux.K[uint8](0))
	out := lux.Define("out", lux.Vars{x, y}, lux.Max(in.At(x, y), last.At(x, y))).SizedLike(in)
	faded := lux.Define("faded", lux.Vars{x, y}, out.At(x, y).Div(decay)).SizedLike(in)
	return lux.Program{Outputs: []lux.Output{out}, State: []lux.State{lux.Carry(last, faded)}}
}
