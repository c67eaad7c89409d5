package filter

import (
	"math"
	"math/bits"
	"slices"

	"github.com/lux/lux"
)

// An Element is the shape of a window in morphology. The zero Element is one pixel.
type Element struct {
	shape  shape
	rx, ry int
}

type shape int

const (
	rectangle shape = iota
	cross
	ellipse
)

// Rectangle reaches rx pixels to each side, and ry up and down.
func Rectangle(rx, ry int) Element { return Element{rectangle, rx, ry} }

// Cross is the middle row and column of a [Rectangle].
func Cross(rx, ry int) Element { return Element{cross, rx, ry} }

// Ellipse is the one inside a [Rectangle]. It has the pixels of OpenCV's MORPH_ELLIPSE, but that with an ry of 0 it is a row.
func Ellipse(rx, ry int) Element { return Element{ellipse, rx, ry} }

// Erode is the least value under an element around each pixel. Like the other filters of morphology it
// ignores NaNs, and takes a [Border], by default one that has no effect.
func Erode[T Pixel](src lux.Source[T], e Element, options ...Option) *lux.Func[T] {
	return morphology("Erode", src, e, options, func(m morph[T], src lux.Source[T]) lux.Expr[T] { return m.erode(src) })
}

// Dilate is the greatest value under an element around each pixel.
func Dilate[T Pixel](src lux.Source[T], e Element, options ...Option) *lux.Func[T] {
	return morphology("Dilate", src, e, options, func(m morph[T], src lux.Source[T]) lux.Expr[T] { return m.dilate(src) })
}

// Open erodes and then dilates, which removes bright specks.
func Open[T Pixel](src lux.Source[T], e Element, options ...Option) *lux.Func[T] {
	return morphology("Open", src, e, options, func(m morph[T], src lux.Source[T]) lux.Expr[T] {
		return m.dilate(define(m.call, "eroded", m.erode(src)).SizedLike(src))
	})
}

// Close dilates and then erodes, which fills dark specks.
func Close[T Pixel](src lux.Source[T], e Element, options ...Option) *lux.Func[T] {
	return morphology("Close", src, e, options, func(m morph[T], src lux.Source[T]) lux.Expr[T] {
		return m.erode(define(m.call, "dilated", m.dilate(src)).SizedLike(src))
	})
}

// MorphGradient is [Dilate] less [Erode], which outlines shapes.
func MorphGradient[T Pixel](src lux.Source[T], e Element, options ...Option) *lux.Func[T] {
	return morphology("MorphGradient", src, e, options, func(m morph[T], src lux.Source[T]) lux.Expr[T] {
		if isFloat[T]() {
			return m.dilate(src).Sub(m.erode(src))
		}
		return saturated[T](lux.Cast[int32](m.dilate(src)).Sub(lux.Cast[int32](m.erode(src))))
	})
}

// A morph is a call with its element, and then with what it takes of the values under that.
type morph[T Pixel] struct {
	*call
	Element
	border Border
	of     func(lux.Value[T], ...lux.Value[T]) lux.Expr[T]
	over   func(lux.Value[T], ...lux.RVar) lux.Expr[T]
}

func morphology[T Pixel](name string, src lux.Source[T], e Element, options []Option, value func(morph[T], lux.Source[T]) lux.Expr[T]) *lux.Func[T] {
	c, src := begin(name, src, options...)
	within(c, "the element's rx", countOf(e.rx), 0, maxRadius)
	within(c, "the element's ry", countOf(e.ry), 0, maxRadius)
	m := morph[T]{call: c, Element: e, border: option(c, RepeatEdge)}
	if !c.ok() {
		return failed[T](c)
	}
	return result(c, "morphology", value(m, src))
}

func (m morph[T]) erode(src lux.Source[T]) lux.Expr[T] {
	m.of, m.over = lux.Min[T], lux.Minimum[T]
	return m.extreme("erode", src)
}

func (m morph[T]) dilate(src lux.Source[T]) lux.Expr[T] {
	m.of, m.over = lux.Max[T], lux.Maximum[T]
	return m.extreme("dilate", src)
}

func (m morph[T]) extreme(name string, src lux.Source[T]) lux.Expr[T] {
	along := func(radius int) func(line[T]) lux.Expr[T] {
		return func(tap line[T]) lux.Expr[T] {
			i := around("i", countOf(radius))
			return m.over(tap(i), i)
		}
	}
	if m.shape == rectangle || m.rx == 0 || m.ry == 0 {
		return twoPasses(m.call, name, src, m.border, along(m.ry), along(m.rx))
	}
	edge := extend(src, m.border)
	if m.shape == cross {
		return m.of(along(m.rx)(row(m.call, edge)), along(m.ry)(column(m.call, edge)))
	}
	return m.inEllipse(name, edge)
}

// inEllipse covers each column of the ellipse with two runs of pixels, whose length is a power of two.
func (m morph[T]) inEllipse(name string, src lux.Source[T]) lux.Expr[T] {
	heights := make([]int32, m.rx+1)
	for j := range m.ry + 1 {
		halfWidth := math.RoundToEven(float64(m.rx) * math.Sqrt(float64(m.ry*m.ry-j*j)/float64(m.ry*m.ry)))
		for i := range int(halfWidth) + 1 {
			heights[i] = int32(j) //nolint:gosec // It is at most maxRadius.
		}
	}
	var parts []lux.Value[T]
	for length, rest := 1, heights; len(rest) > 0; length *= 2 {
		// Columns get lower from the centre outwards, so the last are those that this length suits.
		first := slices.IndexFunc(rest, func(h int32) bool { return bits.Len(uint(2*h+1)) <= bits.Len(uint(length)) }) //nolint:gosec // Neither is negative.
		if first >= 0 {
			parts, rest = append(parts, m.inColumns(src, length, first, rest[first:])...), rest[:first]
		}
		src = define(m.call, name+"_runs", m.of(column(m.call, src)(whole(0)), column(m.call, src)(whole(length))))
	}
	return m.of(parts[0], parts[1:]...)
}

// inColumns covers the columns from first outwards on both sides, given the extremes of the runs that start at each pixel.
func (m morph[T]) inColumns(runs lux.Source[T], length, first int, heights []int32) (parts []lux.Value[T]) {
	pair := func(i, h index) lux.Expr[T] {
		top, bottom := h.Neg(), h.Sub(whole(length-1))
		return m.of(tap(m.call, runs, i.Neg(), top), tap(m.call, runs, i.Neg(), bottom), tap(m.call, runs, i, top), tap(m.call, runs, i, bottom))
	}
	if 4*len(heights) > maxWritten {
		i := lux.Range("i", lux.I(0), whole(len(heights)))
		h := lux.ClampK(lux.NewTable("heights", heights...).At(i), slices.Min(heights), slices.Max(heights))
		return []lux.Value[T]{m.over(pair(i.Add(whole(first)), h), i)}
	}
	for i, h := range heights {
		parts = append(parts, pair(whole(first+i), lux.I(h)))
	}
	return parts
}
