package filter

import "github.com/lux/lux"

// A Border is an [Option] that says what lies past the edges of a picture.
type Border struct {
	kind  borderKind
	value float32
}

func (Border) option() string { return "a Border" }

type borderKind int

const (
	repeatEdge borderKind = iota
	mirror
	mirrorInterior
	wrap
	constant
	noBorder
)

// The borders. All but the last are lux's boundary conditions of the same names.
var (
	// RepeatEdge, the default, is a a a | a b c | c c c, as OpenCV's BORDER_REPLICATE.
	RepeatEdge = Border{kind: repeatEdge}
	// Mirror is c b a | a b c | c b a, as BORDER_REFLECT.
	Mirror = Border{kind: mirror}
	// MirrorInterior is c b | a b c | b a, as BORDER_REFLECT_101, which is OpenCV's default.
	MirrorInterior = Border{kind: mirrorInterior}
	// Wrap is a b c | a b c | a b c, as BORDER_WRAP.
	Wrap = Border{kind: wrap}
	// NoBorder reads the source past its region. It is for a Func that has values there,
	// or for an output that is smaller than the input.
	NoBorder = Border{kind: noBorder}
)

// Constant is the border that has one value in every channel, as BORDER_CONSTANT.
func Constant(value float64) Border { return Border{constant, float32(value)} }

// extend gives src a value all along some dimensions, or by default along x and y.
func extend[T lux.Number | lux.Half](src lux.Source[T], b Border, dims ...int) lux.Source[T] {
	if dims == nil {
		dims = []int{0, 1}
	}
	switch b.kind {
	case mirror:
		return lux.Mirror(src, dims...)
	case mirrorInterior:
		return lux.MirrorInterior(src, dims...)
	case wrap:
		return lux.Wrap(src, dims...)
	case constant:
		return lux.Constant(src, rounded[T](lux.F(b.value)), dims...)
	case noBorder:
		return src
	}
	return lux.RepeatEdge(src, dims...)
}
