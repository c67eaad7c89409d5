package plan

import (
	"slices"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
)

// A Signature says which shapes a plan was compiled for: what it assumes of each
// field of each of the caller's buffers.
type Signature struct {
	buffers []*ir.Func
	// fields has, for each buffer, its origin and then the min, extent and stride of each dimension.
	fields []field
}

// A field is either a fixed value, or any multiple of one.
type field struct {
	value int64
	fixed bool
	kind  fieldKind
}

type fieldKind uint8

const (
	originField fieldKind = iota
	minField
	// sizeField is an extent or a stride that follows the size of an image.
	sizeField
	// channelsField is an extent that is small and not the width or height.
	channelsField
	// layoutField is a stride that says how pixels are stored.
	layoutField
)

// maxChannels is the largest extent or stride that is not taken for a size.
const maxChannels = 4

func (f field) accepts(v int64) bool { return f.fixed && v == f.value || !f.fixed && v%f.value == 0 }

// leastBindingBytes is the range of a binding that every device has.
const leastBindingBytes = 128 << 20

// MaxSignatures is the most that Specialize gives for one pipeline: the last accepts any shapes.
const MaxSignatures = 12

// Specialize gives the signature to compile for shapes that none of the earlier
// ones accepts. It is exact, except that once a kind of field has
// varied all fields of that kind are left open, so that few compiles serve any
// number of shapes. Dynamic leaves sizes and minima open from the start.
func Specialize(buffers []*ir.Func, shapes []Shape, earlier []Signature, onDevice, dynamic bool) Signature {
	s := exactSignature(buffers, shapes)
	if len(earlier) >= MaxSignatures-1 {
		s.openAll()
		return s
	}
	// A kernel need test only the bindings that each access can reach, if it knows where that starts.
	huge := slices.ContainsFunc(shapes, func(s Shape) bool { return s.Bytes > leastBindingBytes })
	open := map[fieldKind]bool{originField: onDevice && (dynamic || !huge), minField: dynamic, sizeField: dynamic, channelsField: dynamic}
	aligned := map[fieldKind]bool{originField: onDevice, sizeField: onDevice}
	for _, old := range earlier {
		if !slices.EqualFunc(old.fields, s.fields, sameLayout) {
			continue
		}
		for i, f := range old.fields {
			kind := s.fields[i].kind
			open[kind] = open[kind] || !f.fixed || f.value != s.fields[i].value
		}
	}
	units := s.alignments()
	for i, f := range s.fields {
		aligned[f.kind] = aligned[f.kind] && f.value%units[i] == 0
	}
	for i, f := range s.fields {
		switch {
		case open[f.kind] && aligned[f.kind] && (!dynamic || aligned[originField] && aligned[sizeField]):
			s.fields[i] = field{units[i], false, f.kind}
		case open[f.kind], f.kind == originField && !onDevice:
			s.fields[i] = field{1, false, f.kind}
		}
	}
	return s
}

func (s Signature) openAll() {
	for i, f := range s.fields {
		s.fields[i] = field{1, false, f.kind}
	}
}

// Covering gives the narrowest signature that accepts each of some sets of shapes.
func Covering(buffers []*ir.Func, sets [][]Shape) Signature {
	s := exactSignature(buffers, sets[0])
	for _, shapes := range sets[1:] {
		for i, f := range exactSignature(buffers, shapes).fields {
			if own := &s.fields[i]; !own.accepts(f.value) {
				own.value, own.fixed = ir.GCD(own.value, f.value), false
			}
		}
	}
	return s
}

func sameLayout(a, b field) bool { return a.kind != layoutField && b.kind != layoutField || a == b }

func exactSignature(buffers []*ir.Func, shapes []Shape) Signature {
	s := Signature{buffers: buffers}
	for _, shape := range shapes {
		s.fields = append(s.fields, field{shape.Origin, true, originField})
		for d, dim := range shape.Dims {
			extent, stride := field{int64(dim.Extent), true, sizeField}, field{int64(dim.Stride), true, sizeField}
			if d >= 2 && dim.Extent <= maxChannels {
				extent.kind = channelsField
			}
			if isLayout(shape.Dims, d) {
				stride.kind = layoutField
			}
			s.fields = append(s.fields, field{int64(dim.Min), true, minField}, extent, stride)
		}
	}
	return s
}

// isLayout reports whether a stride says how pixels are stored. The rows of an
// image that is one pixel wide are 1 apart too, but that says only its size.
func isLayout(dims []buffer.Dim, d int) bool {
	step := func(d int) int { return max(dims[d].Stride, -dims[d].Stride) }
	if d == 0 {
		return step(0) <= maxChannels
	}
	return step(d) == 1 && step(0) != 1
}

// alignments gives, for each field, what it must be a multiple of for a device to use its widest accesses.
func (s Signature) alignments() (units []int64) {
	for _, f := range s.buffers {
		quad := int64(quadBytes / f.Type.Bytes())
		units = append(units, quad)
		for range f.Dims {
			units = append(units, 1, 1, quad)
		}
	}
	return units
}

// Bare is s without its buffers. It serves only to accept shapes.
func (s Signature) Bare() Signature { return Signature{fields: s.fields} }

// IsExact reports whether s fixes every minimum, extent and stride.
func (s Signature) IsExact() bool {
	return !slices.ContainsFunc(s.fields, func(f field) bool { return !f.fixed && f.kind != originField })
}

// Accepts reports whether a plan compiled for s can run on the shapes.
func (s Signature) Accepts(shapes []Shape) bool {
	fields := s.fields
	for _, shape := range shapes {
		if !fields[0].accepts(shape.Origin) {
			return false
		}
		fields = fields[1:]
		for _, dim := range shape.Dims {
			if !fields[0].accepts(int64(dim.Min)) || !fields[1].accepts(int64(dim.Extent)) || !fields[2].accepts(int64(dim.Stride)) {
				return false
			}
			fields = fields[3:]
		}
	}
	return true
}

// Known gives what the compiler may put in the place of shape variables.
func (s Signature) Known() map[*ir.Var]*ir.Expr {
	var vars []*ir.Var
	for _, f := range s.buffers {
		vars = append(vars, f.ShapeVars()...)
	}
	known := map[*ir.Var]*ir.Expr{}
	for i, f := range s.fields {
		if v := vars[i]; f.fixed {
			known[v] = ir.Coord(f.value)
		} else if f.value > 1 {
			known[v] = v.Expr().DivK(f.value).MulK(f.value)
		}
	}
	return known
}
