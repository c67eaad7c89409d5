package common

import "github.com/lux/lux"

// Around is the offsets from -radius to radius.
func Around(name string, radius lux.Value[int32]) lux.RVar {
	return lux.Range(name, lux.I(0).Sub(radius), lux.I(2).Mul(radius).AddK(1))
}

// RequireSameSize refuses a run in which two pictures differ in width or height.
func RequireSameSize[T lux.Scalar](first, second *lux.Input[T]) {
	second.Buffer().RequireExtent(0, first.Extent(0)).RequireExtent(1, first.Extent(1))
}
