package media

import (
	"runtime"
	"sync"
)

// stripPixels is about the size of the pieces that are encoded side by side.
// It does not follow the number of processors, so that every machine writes the same file.
const stripPixels = 1 << 18

// inStrips encodes the rows from top to bottom-1 of each strip on all processors, and emits
// the results in order. It holds only a few at once, and stops at the first error.
func inStrips[R any](height, rows int, encode func(top, bottom int) R, emit func(R) error) error {
	var pending []chan R
	var workers sync.WaitGroup
	defer workers.Wait() // as the picture may be only lent
	for top := 0; top < height || len(pending) > 0; pending = pending[1:] {
		for ; top < height && len(pending) <= runtime.GOMAXPROCS(0); top += rows {
			done, from, to := make(chan R, 1), top, min(top+rows, height)
			workers.Go(func() { done <- encode(from, to) })
			pending = append(pending, done)
		}
		if err := emit(<-pending[0]); err != nil {
			return err
		}
	}
	return nil
}

// inPieces calls work for each piece of a range, on all processors if there are several pieces.
func inPieces(length, piece int, work func(from, to int)) {
	_ = inStrips(length, piece, func(from, to int) error { work(from, to); return nil }, func(error) error { return nil }) // nothing fails
}

// stripRows is the height of a strip, as a multiple of unit.
func stripRows(width, unit int) int { return max(stripPixels/max(width, 1)/unit, 1) * unit }
