package tutorial_test

import (
	"fmt"

	"github.com/lux/lux"
	"github.com/lux/lux/schedule"
)

// Lesson 9: schedules for a GPU, which runs a grid of workgroups, each a few hundred threads.
func Example_gpuSchedules() {
	b := newBoxBlur()
	xi, yi := lux.NewVar("xi"), lux.NewVar("yi")

	// A thread for each pixel, in workgroups of 32×8. Each workgroup first computes its part of rows, in shared memory.
	//
	//	for each workgroup (x, y) {
	//		shared rows [10][32]
	//		for each thread { rows[…][…] = … }
	//		barrier
	//		for each thread (xi, yi) { out[8*y+yi][32*x+xi] = … }
	//	}
	shared := schedule.New()
	shared.Func(b.out).GPUTile(b.x, b.y, xi, yi, 32, 8)
	shared.Func(b.rows).ComputeAt(b.out, b.x).GPUThreads(b.x, b.y)

	// A thread for each 8×4 pixels, which is usually quicker. It stores 16 bytes at a time,
	// and its pixels share their loads and sums in registers.
	registers := schedule.New()
	registers.Func(b.out).Vectorize(b.x, 8).Unroll(b.y, 4).GPUTile(b.x, b.y, xi, yi, 32, 4)

	fmt.Println(b.agrees("vulkan", shared), b.agrees("vulkan", registers))

	// Any schedule runs anywhere: on the processor, or within the limits of a Raspberry Pi's GPU.
	fmt.Println(b.agrees("cpu", shared), b.agrees("vulkan@pi", shared))

	// One that would race is refused.
	r := lux.Range("r", lux.I(1), lux.I(99))
	total := lux.Define("total", lux.Vars{b.x}, b.x)
	racing := schedule.New()
	racing.Update(lux.Update("scan", lux.Over{r}, total.Cell(r).Add(total.At(r.SubK(1))))).GPUBlocks(r)
	_, err := lux.Compile(lux.Options{Schedule: racing}, total)
	fmt.Println(err)

	// Output:
	// true true
	// true true
	// 09_gpu_test.go:41: GPUBlocks of scan: r runs over a range, whose iterations may touch the same cell, so they would race; choose a loop over a Var, or use Atomic, RFactor or ParallelScan
}
