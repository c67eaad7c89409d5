package strided

import "encoding/binary"

const (
	// fillSeed bytes are stored word by word; beyond that, copying is faster.
	fillSeed = 256
	// fillBlock keeps the source of those copies in the first-level cache.
	fillBlock = 16 << 10
)

// Fill repeats value, of 1, 2, 4 or 8 bytes, over r's bytes of memory.
func (r Region) Fill(memory, value []byte) {
	first := memory[r.Offset : r.Offset+r.Run]
	fillRun(first, value)
	if len(r.Axes) == 0 {
		return
	}
	var room [MaxRank]Step
	for i, a := range r.Axes {
		room[i] = Step{a.Extent, a.Stride, 0}
	}
	Copy{r.Offset, r.Offset, r.Run, room[:len(r.Axes)]}.Do(memory, memory)
}

func fillRun(run, value []byte) {
	var pattern uint64
	for i, b := range value {
		pattern |= uint64(b) << (8 * i)
	}
	for bits := 8 * len(value); bits < 64; bits *= 2 {
		pattern |= pattern << bits
	}
	if pattern == 0 {
		clear(run)
		return
	}
	seed := run[:min(len(run), fillSeed)]
	for ; len(seed) >= 32; seed = seed[32:] {
		binary.LittleEndian.PutUint64(seed, pattern)
		binary.LittleEndian.PutUint64(seed[8:], pattern)
		binary.LittleEndian.PutUint64(seed[16:], pattern)
		binary.LittleEndian.PutUint64(seed[24:], pattern)
	}
	for i := range seed {
		seed[i] = byte(pattern >> (i % 8 * 8))
	}
	for done := fillSeed; done < len(run); {
		done += copy(run[done:], run[:min(done, fillBlock)])
	}
}
