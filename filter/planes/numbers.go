package planes

import "github.com/lux/lux"

// numbers makes those that follow from a frame's size and colour.
type numbers struct {
	// open makes each a parameter with that default, so that frames of one format all get the same algorithm.
	open bool
}

func (n numbers) whole(v int) coord {
	if n.open {
		return lux.NewParam("a size of the frames", int32(v)).Expr
	}
	return constant(v)
}

// within is the coordinate step×x + j, kept below size.
func (n numbers) within(x coord, step, j, size int) coord {
	if x = x.MulK(int32(step)).AddK(int32(j)); j > 0 && n.open || !n.open && size%step != 0 {
		return lux.Min(x, n.whole(size-1))
	}
	return x
}
