package main

import (
	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/cli/bench"
	"github.com/lux/lux/ir"
)

// The ranks of pictures.
const (
	grey   = 2
	colour = 3
)

// of is the case that applies a filter to a photograph. OpenCV's side has the same name in luxpeers/opencv.
func of[T, U lux.Scalar](name string, rank int, tolerance bench.Tolerance, apply func(lux.Source[T]) *lux.Func[U]) bench.Subject {
	return ofProgram(name, tolerance, photo, func() lux.Output { return apply(lux.NewInput[T]("in", rank)) })
}

// ofProgram is a case with any inputs. OpenCV is given them in the order of Pipeline.Inputs.
func ofProgram(name string, tolerance bench.Tolerance, input bench.InputFunc, output func() lux.Output) bench.Subject {
	return bench.Subject{
		Name:    name,
		Program: func() lux.Program { return lux.Program{Outputs: []lux.Output{output()}} },
		// The small size is checked whole, and about a third of the large one.
		Workload: bench.Workload{Input: input, Interleaved: true, Patch: []int{640, 480}, Tolerance: tolerance},
	}
}

// exact allows no difference.
var exact bench.Tolerance

// within allows any value to differ by that much.
func within(most float64) bench.Tolerance { return bench.Tolerance{Max: most} }

type photoKey struct {
	elem ir.Type
	rank int
	size bench.Size
}

// photos are kept, as a large one takes longer to make than a case takes to time.
var photos = map[photoKey]*buffer.Untyped{}

// photo is [bench.Photo].
func photo(in lux.BufferInfo, size bench.Size) (*buffer.Untyped, error) {
	key := photoKey{in.Type, in.Rank, size}
	if photos[key] == nil {
		made, err := bench.Photo(in, size)
		if err != nil {
			return nil, err
		}
		photos[key] = made
	}
	return photos[key].Alias()
}
