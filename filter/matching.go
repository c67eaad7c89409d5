package filter

import (
	"github.com/lux/lux"
	"github.com/lux/lux/ir"
)

// matching checks a second picture, which has the source's region and is grey or has its channels.
func matching[T lux.Scalar](c *call, what string, other lux.Source[T]) lux.Source[T] {
	other = picture(c, what, other)
	if c.ok() && c.check(other.Rank() == 2 || other.Rank() == len(c.vars), "%s has %d dimensions, and the source %d; it must be grey or have as many", what, other.Rank(), len(c.vars)) {
		c.requireRegion(what, other, "the source's", c.src)
	}
	return other
}

// requireRegion refuses a run in which other differs from like in any of its own dimensions. A Func with no size suits any.
func (c *call) requireRegion(what string, other lux.Shaped, whose string, like lux.Shaped) {
	if f, ok := other.(interface{ IRFunc() *ir.Func }); other == like || ok && f.IRFunc().Sizes == nil {
		return
	}
	for d := range other.Rank() {
		c.require(other.Min(d).Eq(like.Min(d)).And(other.Extent(d).Eq(like.Extent(d))),
			what+" must have "+whose+" region (dimension, its min and extent, "+whose+")", whole(d), other.Min(d), other.Extent(d), like.Min(d), like.Extent(d))
	}
}
