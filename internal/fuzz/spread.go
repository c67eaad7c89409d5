package fuzz

import (
	"slices"

	"github.com/lux/lux/ir"
)

// spread makes some loops run together, in a way that suits where the stage is computed.
func (n *nest) spread() {
	switch run := n.freeRun(); {
	case n.at.within(ir.GPUThread) && n.chance(98):
	case n.at.within(ir.GPUBlock):
		if len(run) > 0 && n.chance(85) {
			n.threads(run[n.IntN(len(run)):]...)
		}
	case n.gpu && !n.at.within(ir.Parallel) && n.chance(94):
		n.kernel(run)
	case len(run) > 0 && n.chance(50):
		n.mark("Parallel", ir.Parallel, run[len(run)-n.between(1, min(len(run), 2)):]...)
	case n.chance(30):
		n.mark("Serial", ir.Serial, pick(n.dice, n.loops))
	}
}

// freeRun is the outermost loops that are next to each other and may run in any order.
func (n *nest) freeRun() (run []*loop) {
	free := n.free()
	for _, l := range slices.Backward(n.loops) {
		if slices.Contains(free, l) {
			run = slices.Insert(run, 0, l)
		} else if run != nil {
			break
		}
	}
	return run
}

func (n *nest) mark(directive string, kind ir.LoopKind, loops ...*loop) {
	if len(loops) > 0 {
		setKind(kind, loops...)
		n.say("%s(%s)", directive, names(loops))
	}
}

// threads makes the innermost of the loops lanes now and then, most of all in an update.
func (n *nest) threads(loops ...*loop) {
	if n.chance(20) || n.def.shape == folding && n.chance(60) {
		n.mark("GPULanes", ir.GPUThread, loops[0])
		loops = loops[1:]
	}
	n.mark("GPUThreads", ir.GPUThread, loops...)
}

func setKind(kind ir.LoopKind, loops ...*loop) {
	for _, l := range loops {
		l.kind = kind
	}
}

func (n *nest) singleThread() {
	n.say("GPUSingleThread()")
	n.loops = append(n.loops, &loop{kind: ir.GPUBlock})
}

// kernel makes a grid of the given loops.
func (n *nest) kernel(run []*loop) {
	if len(run) == 0 || n.chance(4) {
		n.singleThread()
		return
	}
	if len(run) > 1 && n.chance(6) {
		run = run[:len(run)-1]
	}
	n.launches = n.launches || run[len(run)-1] != n.loops[len(n.loops)-1]
	run = run[n.among(0, 0, n.IntN(len(run))):]
	switch kind := n.IntN(10); {
	case n.def.shape == folding && n.chance(40):
		n.threads(n.splitLoop(run[0]))
	case kind < 4 && len(run) >= 2:
		four := n.tiled(run[0], run[1])
		n.say("GPUTile(%s, %s, %d, %d)", names(four[2:]), names(four[:2]), n.among(2, 4, 8, 8, 16, 5), n.among(1, 2, 3, 4, 4, 16))
		setKind(ir.GPUThread, four[:2]...)
		setKind(ir.GPUBlock, four[2:]...)
		run = run[2:]
	case kind < 6:
		inner := n.divide(run[0])
		n.say("GPUSplit(%s, %s, %d)", run[0].name, inner.name, n.among(3, 4, 8, 16, 32, 200))
		inner.kind, run[0].kind, run = ir.GPUThread, ir.GPUBlock, run[1:]
	case kind < 8:
		n.threads(n.splitLoop(run[0]))
	case kind < 9:
		threads := n.between(1, len(run))
		n.threads(run[:threads]...)
		if run = run[threads:]; len(run) == 0 {
			n.loops = append(n.loops, &loop{kind: ir.GPUBlock})
		}
	}
	n.mark("GPUBlocks", ir.GPUBlock, run...)
}
