// Package filter has the common operations on pictures, as stages of a pipeline. Each takes
// a [lux.Source] and gives a [lux.Func] that has a size, so filters chain with each other and
// with formulas of your own. They have no schedules: lux fuses a chain as a whole.
//
//	in := lux.NewInput[uint8]("in", 3)
//	p, err := lux.Compile(lux.Options{}, filter.Gaussian(in, 1.5))
//
// These rules hold for every filter, unless it says otherwise.
//
//   - A picture has x in dimension 0, y in 1, and any channels in 2. Its layout in memory and
//     its first coordinates do not matter. Each channel is filtered alone.
//   - The result has the source's region and its [Pixel] type. Integers are rounded to
//     nearest and saturated. Floats are not clamped.
//   - Values such as thresholds are in the pixels' own units: up to 255 for uint8.
//   - A window is given by its radius, so a radius of 2 means 5×5.
//   - Past its edges a picture repeats its nearest pixel. A [Border] among the last arguments changes that.
//   - An [Amount] or a [Count] is a Go number, or a [lux.Param] that each run sets. A number gives faster code.
//   - No filter panics or returns an error. [lux.Compile] reports each mistake, with the line of your call.
package filter
