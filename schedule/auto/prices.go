package auto

import (
	"cmp"

	"github.com/lux/lux/schedule"
)

// A class holds the prices, in nanoseconds on one processor, of a kind of machine.
// A processor is a core, or one lane of a GPU.
type class struct {
	// scalarLanes says that a vector is so many scalars, which share work, rather than one register.
	scalarLanes bool
	// picksWords says that a vector of unknown alignment is picked from the quads around it.
	picksWords bool
	// gangs says that invocations are best left for lowering to gather into workgroups, in the order of memory.
	gangs bool
	// op is an addition. A load or a store moves a register, or up to 16 bytes on a GPU.
	op, load, store float64
	// word is what each further word of a store adds, and reload the price of each word that
	// is loaded from a buffer that the kernel also writes.
	word, reload float64
	// lane is what each lane of a gather or a scatter adds, and apart each access for
	// which neighbouring invocations are not neighbours in memory.
	lane, apart float64
	// tile is the overhead of one, and iteration that of a reduction's loop, whose step takes latency at least.
	tile, iteration, latency float64
	// processors work at once, and occupancy tiles for each keep them busy.
	processors, occupancy float64
	// registers hold a tile's accumulators. Code past freeCode slows a tile, and so much more halves its speed.
	registers, freeCode, code float64
	// maxNodes bounds the code of a tile of more than one point, and so the time that it takes to compile.
	// A pipeline of fewer than roomyUnits gets more in proportion.
	maxNodes, roomyUnits float64
	// maxWords, unless it is 0, bounds what such a tile loads, all of which a GPU may want in registers at once.
	maxWords float64
	// maxGuards, unless it is 0, bounds the tests for its tails that a tile keeps through an update's loops.
	// Each is a mask of a subgroup, and those have few registers.
	maxGuards int64

	// These are for the whole machine. A byte of a buffer that fits in the cache has a price of its own.
	launch, cachedByte, byte, cacheBytes float64
	// bandBytes is what the intermediates of one band should take.
	bandBytes float64
	// compile is what a node of code adds to each of a thousand runs on a small picture.
	compile float64
	// bulk is what it adds for each point of the outputs, which keeps large code for the stages that take the most time.
	bulk float64
	// threads is the shape of a workgroup.
	threads [2]int
}

// classOf gives the prices for m. Those of processors and of software Vulkan are fitted to
// measurements; those of real GPUs follow from their published rates.
func classOf(m schedule.Machine) class {
	const fitted = 2 // the cores on which the prices were measured
	cores := float64(cmp.Or(max(m.Cores, 0), fitted))
	switch {
	case !m.GPU:
		return class{
			op: 0.12, load: 0.2, store: 0.35, lane: 0.5, tile: 0.3, iteration: 0.4, latency: 1.3, processors: cores, occupancy: 1,
			registers: float64(m.VectorBytes/64+1) * 13, freeCode: 200, code: 4000, maxNodes: 4000,
			launch: 3000, cachedByte: 0.006, byte: 0.014, cacheBytes: 8 << 20, compile: 30,
		}
	case m.Software:
		return class{
			scalarLanes: true, picksWords: true, gangs: true, op: 0.018, load: 1.1, store: 0.6, word: 0.2, reload: 7, tile: 2.5, processors: cores, occupancy: 32,
			registers: 64, freeCode: 600, code: 10000, maxNodes: 1600, roomyUnits: 64,
			launch: 20000, cachedByte: 0.014, byte: 0.032, cacheBytes: 8 << 20, bandBytes: 16 << 20, compile: 100, bulk: 2.5e-5, threads: [2]int{8, 4},
		}
	}
	c := class{
		scalarLanes: true, op: 0.6, load: 4, store: 4, word: 0.5, reload: 1, apart: 12, tile: 15, processors: 8192, occupancy: 6,
		registers: 64, code: 8000, maxNodes: 1200, maxWords: 128, maxGuards: 8,
		launch: 2500, cachedByte: 0.0005, byte: 0.0015, cacheBytes: 16 << 20, bandBytes: 128 << 20, compile: 0.3, threads: [2]int{32, 4},
	}
	if m.Integrated {
		c.op, c.processors, c.launch, c.cachedByte, c.byte, c.cacheBytes = 0.8, 768, 8000, 0.005, 0.02, 2<<20
	}
	return c
}

// compiling is the price of a stage's code. Those who give lux large pictures want quick runs above all.
func (m *model) compiling(nodes, points float64) float64 {
	const small = 1 << 14
	return nodes * (m.class.compile*min(small/points, 1) + m.class.bulk*m.outputPoints)
}

// traffic is the time to move so many bytes of a buffer of the given size.
func (c *class) traffic(bytes, size float64) float64 {
	const hog = 256 << 20 // past which the memory itself is worth saving
	switch {
	case size <= c.cacheBytes:
		return bytes * c.cachedByte
	case size > hog:
		return 4 * bytes * c.byte
	case size > 4*c.cacheBytes && !c.scalarLanes: // and so past a processor's last cache too
		return 2 * bytes * c.byte
	}
	return bytes * c.byte
}
