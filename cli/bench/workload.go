// Package bench checks and times pipelines, beside other programs that compute the same thing.
package bench

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/media"
)

// A Workload says how to measure a pipeline. Its parameters keep their defaults.
type Workload struct {
	// Suite, if not empty, leaves the pipeline out of a benchmark that names none.
	// Given as a name, it stands for all the pipelines that have it.
	Suite string
	// Size is the inputs' size unless the options give one. Zero means 1536×2560.
	Size Size
	// Fixed says that the options do not change Size.
	Fixed bool
	// Input makes each input. Nil means [Photo].
	Input InputFunc
	// Interleaved says that inputs and outputs of three dimensions have the third densest in
	// memory. A peer's files then have that order too.
	Interleaved bool
	// Patch gives the sides of the boxes that are checked; further dimensions are
	// checked whole. Nil means 24×24. See also [Whole].
	Patch     []int
	Tolerance Tolerance
	// Flops, for a Fixed workload that arithmetic bounds, is the operations that its formula needs.
	Flops float64
	// Peers are the programs that compute the same thing.
	Peers []Peer
	// Judge, if not nil, is a peer with a formula of its own, as another library has. Its result is the right
	// one, in place of the evaluator's, so it always runs. It is timed on the devices that it is meant for.
	Judge Peer
}

// Whole is the Patch for an output of which any part needs much of the input, so
// that evaluating all of it once costs less than evaluating several parts.
func Whole() []int { return []int{} }

// Sides is Patch, or its default.
func (w Workload) Sides() []int {
	if w.Patch == nil {
		return []int{patchSide, patchSide}
	}
	return w.Patch
}

// size is that of the inputs, given the one asked for, which may be zero.
func (w Workload) size(asked Size) Size {
	if w.Fixed {
		asked = Size{}
	}
	return cmp.Or(asked, w.Size, defaultSize)
}

// Inputs makes those of p, given the size asked for, which may be zero. The caller closes them, even after an error.
func (w Workload) Inputs(p *lux.Pipeline, asked Size) (inputs []*buffer.Untyped, err error) {
	if w.Input == nil {
		w.Input = Photo
	}
	for _, in := range p.Inputs() {
		values, err := w.Input(in, w.size(asked))
		if err != nil {
			return inputs, err
		}
		// Only memory that lux allocated stays on a device between runs.
		resident, err := w.resident(values)
		if values.Close(); err != nil {
			return inputs, err
		}
		inputs = append(inputs, resident)
	}
	return inputs, nil
}

// resident copies values into new memory, in the workload's layout.
func (w Workload) resident(values *buffer.Untyped) (*buffer.Untyped, error) {
	if w.interleaves(values) {
		return values.ToInterleaved()
	}
	return values.Copy()
}

func (w Workload) interleaves(b *buffer.Untyped) bool { return w.Interleaved && b.Rank() == 3 }

// Outputs allocates those of p, in the workload's layout. The caller closes them, even after an error.
func (w Workload) Outputs(p *lux.Pipeline, inputs []lux.Arg) ([]*buffer.Untyped, error) {
	outputs, err := p.NewOutputs(inputs...)
	for i, planar := range outputs {
		if err == nil && w.interleaves(planar) {
			mins := []int{planar.Min(0), planar.Min(1), planar.Min(2)}
			var mixed *buffer.Untyped
			if mixed, err = buffer.NewUntyped(planar.Type(), buffer.Options{Order: []int{2, 0, 1}, Mins: mins}, planar.Extents()...); err == nil {
				outputs[i], err = mixed, planar.Close()
			}
		}
	}
	return outputs, err
}

// A Subject is a pipeline to measure.
type Subject struct {
	Name    string
	Program func() lux.Program
	Workload
}

// Options adjust a measurement.
type Options struct {
	// Size, if not zero, replaces each workload's own, unless that is fixed.
	Size     Size
	Schedule Schedule
	// Peers says to run the workload's peers too.
	Peers bool
	// Recompile is for each peer's [Task].
	Recompile bool
	// Cold says to time lux once more, on a ring of buffers that no cache holds.
	Cold bool
	// Budget is about how long to time the slowest side of a row.
	Budget time.Duration
	// Log is told of progress. It must not be nil.
	Log io.Writer
}

// Size is a width and a height. As text it is WxH.
type Size struct{ Width, Height int }

var defaultSize = Size{1536, 2560}

// MarshalText gives WxH, or nothing for the zero Size.
func (s Size) MarshalText() ([]byte, error) {
	if s == (Size{}) {
		return nil, nil
	}
	return fmt.Appendf(nil, "%dx%d", s.Width, s.Height), nil
}

// UnmarshalText reads WxH.
func (s *Size) UnmarshalText(text []byte) error {
	first, second, _ := strings.Cut(string(text), "x")
	width, badWidth := strconv.Atoi(first)
	height, badHeight := strconv.Atoi(second)
	if badWidth != nil || badHeight != nil || width < 1 || height < 1 || width > media.MaxPixels/height {
		return fmt.Errorf("a size is WxH, such as 1920x1080, of at most %d megapixels", media.MaxPixels/1_000_000)
	}
	*s = Size{width, height}
	return nil
}

// Schedule says where a pipeline's schedule comes from.
type Schedule string

// The sources of schedules.
const (
	// Manual is the program's own schedule for the device, or Auto if it has none.
	Manual Schedule = "manual"
	// Auto is the compiler's choice.
	Auto Schedule = "auto"
	// Tuned is the one that tuning found for the shapes and the device, or Auto if there is none.
	Tuned Schedule = "tuned"
)

// Compile compiles a program with a schedule from s.
func (s Schedule) Compile(program lux.Program, target string) (*lux.Pipeline, error) {
	program, options := s.Apply(program, target)
	return program.Compile(options)
}

// Apply gives what is to be compiled, and how, for a schedule from s. It is compiled anew, whatever the disk cache holds.
func (s Schedule) Apply(program lux.Program, target string) (lux.Program, lux.Options) {
	if s != Manual {
		program = program.Unscheduled()
	}
	return program, lux.Options{Target: target, Untuned: s != Tuned, Cache: lux.NoCache}
}

// MarshalText gives the name.
func (s Schedule) MarshalText() ([]byte, error) { return []byte(s), nil }

// UnmarshalText reads a name.
func (s *Schedule) UnmarshalText(text []byte) error {
	if *s = Schedule(text); *s != Manual && *s != Auto && *s != Tuned {
		return fmt.Errorf("choose %s, %s or %s", Auto, Tuned, Manual)
	}
	return nil
}
