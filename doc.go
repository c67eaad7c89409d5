// Package lux compiles and runs image and array pipelines, on GPUs through Vulkan
// and on processors through LLVM.
//
// An algorithm says what each value is, as a pure function of coordinates:
//
//	x, y := lux.NewVar("x"), lux.NewVar("y")
//	in := lux.NewInput[uint8]("in", 2)
//	out := lux.Define("out", lux.Vars{x, y}, lux.K[uint8](255).Sub(in.At(x, y)))
//
// [Compile] turns it into a [Pipeline], which runs on the buffers of package buffer.
// A schedule, from package schedule, can say how to loop; it never changes results.
//
// Building an expression never fails. Compile reports every mistake at once, each
// with the line that made it.
package lux
