// Package opencv has the suites of lux bench that check package filter against OpenCV, and time both.
package opencv

import (
	"slices"

	"github.com/lux/lux"
	"github.com/lux/lux/cli"
	"github.com/lux/lux/cli/bench"
	"github.com/lux/lux/tools/peers"
)

// Entries are the cases, in three suites. Those of 16 bits are apart, as OpenCV is so slow at some that they would flatter a mean.
func Entries() []cli.Entry {
	return slices.Concat(suite("opencv_filters", slices.Concat(stencilCases(), pixelCases())), suite("opencv_chains", chainCases()), suite("opencv_16_bits", wordCases()))
}

func suite(name string, cases []bench.Subject) (entries []cli.Entry) {
	for _, c := range cases {
		c.Suite, c.Judge = name, peers.OpenCV()
		entries = append(entries, cli.Entry{Name: c.Name, Summary: "a case of the suite " + name, Unlisted: true, Program: c.Program, Bench: c.Workload})
	}
	return entries
}

// The ranks of pictures.
const (
	grey   = 2
	colour = 3
)

// of is the case that applies a filter to a photograph. OpenCV's side has the same name in luxpeers/opencv.
func of[T, U lux.Scalar](name string, rank int, tolerance bench.Tolerance, apply func(lux.Source[T]) *lux.Func[U]) bench.Subject {
	return ofProgram(name, tolerance, bench.Photo, func() lux.Output { return apply(lux.NewInput[T]("in", rank)) })
}

// ofProgram is a case with any inputs. OpenCV is given them in the order of Pipeline.Inputs.
func ofProgram(name string, tolerance bench.Tolerance, input bench.InputFunc, output func() lux.Output) bench.Subject {
	return bench.Subject{
		Name:    name,
		Program: func() lux.Program { return lux.Program{Outputs: []lux.Output{output()}} },
		// This checks all of 640×480, and about a third of 4K.
		Workload: bench.Workload{Input: input, Interleaved: true, Patch: []int{640, 480}, Tolerance: tolerance},
	}
}

// exact allows no difference.
var exact bench.Tolerance

// within allows any value to differ by that much.
func within(most float64) bench.Tolerance { return bench.Tolerance{Max: most} }
