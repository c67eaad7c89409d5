// Package bundle is the form of the plans in a generated package, which aot writes and engine/generated reads.
//
// A bundle is a row of parts, each encoded apart, so that a program decodes only what it runs.
// The last part is the [Index], and the four bytes after that give its length.
package bundle

import (
	"encoding/binary"

	"github.com/lux/lux/engine"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/plan/stored"
)

// A Span locates a part.
type Span struct{ Start, End int }

// A Stamp starts the machine code that belongs with a bundle.
type Stamp [32]byte

// An Index lists a bundle's pipelines: the user's, and then the stages that a stream puts around them.
type Index struct {
	Stamp     Stamp
	Pipelines []Entry
}

// An Entry locates a [Pipeline], and has the fingerprint of each of its units.
type Entry struct {
	Span
	Fingerprints []string
}

// A Pipeline is a program.
type Pipeline struct {
	Name string
	// Units has the program as it is and, if it has States, as it carries them: with an output more for each.
	Units  []Unit
	States []State
}

// A State has the input and the parameter through which one is recalled.
type State struct {
	Stored *ir.Func
	Fresh  *ir.Var
}

// A Unit is one algorithm, compiled for many machines and layouts.
type Unit struct {
	Interface *engine.Interface
	// Needs has the region that is read of each input.
	Needs []ir.Box
	// Machines are in order of preference.
	Machines []Machine
}

// A Machine is a kind of Vulkan device, or else a level of instructions, with the plans for it.
type Machine struct {
	Device *plan.Capabilities
	Level  string
	// Versions end with one that accepts any shapes.
	Versions []Version
}

// A Version locates the [Plan] for some shapes.
type Version struct {
	Span
	Signature plan.Signature
}

// A Plan has the SPIR-V of its device kernels, and the places of its host kernels in each platform's machine code.
type Plan struct {
	*stored.Plan
	Places []Places
}

// Places has an offset for each of a plan's kernels.
type Places struct {
	// Platform is GOOS/GOARCH.
	Platform string
	Offsets  []int
}

const trailerBytes = 4

func encode[T any](v *T) ([]byte, error) { return stored.Encode(v, stored.Options{BaseNames: true}) }

// Append adds a part to a bundle.
func Append[T any](data *[]byte, v *T) (Span, error) {
	part, err := encode(v)
	*data = append(*data, part...)
	return Span{len(*data) - len(part), len(*data)}, err
}

// AppendPlan is Append without the values of tables, which the [Unit] has.
func AppendPlan(data *[]byte, p *Plan) (Span, error) {
	whole, err := encode(p)
	if err == nil {
		p, err = stored.Decode[Plan](whole) // a copy, as the tables are the user's
	}
	if err != nil {
		return Span{}, err
	}
	for _, f := range p.Buffers {
		f.Table = f.Table[:min(len(f.Table), 1)]
	}
	return Append(data, p)
}

// Finish ends a bundle.
func Finish(data []byte, index *Index) ([]byte, error) {
	span, err := Append(&data, index)
	return binary.LittleEndian.AppendUint32(data, uint32(span.End-span.Start)), err
}

// Read decodes a part.
func Read[T any](data []byte, span Span) (*T, error) {
	if span.Start < 0 || span.Start > span.End || span.End > len(data) {
		return nil, stored.ErrDamaged
	}
	return stored.Decode[T](data[span.Start:span.End])
}

// ReadIndex decodes the last part.
func ReadIndex(data []byte) (*Index, error) {
	end := len(data) - trailerBytes
	if end < 0 {
		return nil, stored.ErrDamaged
	}
	return Read[Index](data, Span{end - int(binary.LittleEndian.Uint32(data[end:])), end})
}
