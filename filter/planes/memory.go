// Package planes has the stages between the bytes of a video frame and a pipeline's
// pixels: unpacking, colour conversion, and the way back.
package planes

import (
	"fmt"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/media/frame"
)

type (
	code  = lux.Expr[uint16]
	value = lux.Expr[float32]
	coord = lux.Expr[int32]
)

// A Picture is a frame's components, each at its own resolution and from the origin, as the codes of its format.
type Picture struct {
	layout frame.Layout
	codes  []func(x, y coord) code
	numbers
}

// A View is the part of a frame's bytes that one input or output stands for.
type View struct {
	Of lux.Untyped
	// First and the strides count elements, as [buffer.WrapBytes] takes them.
	First int
	Dims  []buffer.Dim
}

func define[T lux.Scalar](name string, at func(x, y coord) lux.Expr[T]) *lux.Func[T] {
	x, y := lux.NewVar("x"), lux.NewVar("y")
	return lux.Define(name, lux.Vars{x, y}, at(x.Expr, y.Expr))
}

// defineChannels makes a Func of x, y and c from the value of each channel.
func defineChannels[T lux.Scalar](name string, at func(x, y coord) []lux.Expr[T]) *lux.Func[T] {
	x, y := lux.NewVar("x"), lux.NewVar("y")
	return stack[T](name, x, y, at(x.Expr, y.Expr))
}

func stack[To, From lux.Scalar](name string, x, y lux.Var, values []lux.Expr[From]) *lux.Func[To] {
	var channels []lux.Value[To]
	for _, v := range values {
		channels = append(channels, lux.Cast[To](v))
	}
	if len(channels) == 1 {
		return lux.Define(name, lux.Vars{x, y}, channels[0])
	}
	c := lux.NewVar("c")
	return lux.Define(name, lux.Vars{x, y, c}, lux.Mux(c, channels...))
}

// defineCodes is defineChannels in elements of so many bytes. With one channel, there is no c.
func defineCodes(name string, bytes int, at func(x, y coord) []code) (f lux.Untyped, channels int) {
	x, y := lux.NewVar("x"), lux.NewVar("y")
	codes := at(x.Expr, y.Expr)
	if bytes == 1 {
		return stack[uint8](name, x, y, codes).Untyped(), len(codes)
	}
	return stack[uint16](name, x, y, codes).Untyped(), len(codes)
}

// codesOf reads a source of uint8 or uint16.
func codesOf(u lux.Untyped) func(...lux.Value[int32]) code {
	if u.Type() == ir.Uint16 {
		return lux.As[uint16](u).At
	}
	return func(coords ...lux.Value[int32]) code { return lux.Cast[uint16](lux.As[uint8](u).At(coords...)) }
}

func constant(n int) coord { return lux.I(int32(n)) }

// Unpack gives the picture in frames of a layout, and the inputs that hold them.
func Unpack(l frame.Layout) (Picture, []View) { return unpack(l, numbers{}) }

// UnpackAny is Unpack with the layout's size and colour as the defaults of parameters, so that the code serves any frames of its format.
func UnpackAny(l frame.Layout) (Picture, []View) { return unpack(l, numbers{open: true}) }

func unpack(l frame.Layout, n numbers) (Picture, []View) {
	p, picture := l.Format.Packing(), Picture{layout: l, numbers: n}
	var views []View
	for i, plane := range l.Planes() {
		name, size := fmt.Sprint("plane", i), p.ElementBytes()
		in := lux.NewInput[uint8](name, 2).Untyped()
		if size == 2 {
			in = lux.NewInput[uint16](name, 2).Untyped()
		}
		dims := []buffer.Dim{{Extent: plane.RowBytes / size, Stride: 1}, {Extent: plane.Rows, Stride: plane.Stride / size}}
		views = append(views, View{in, plane.Offset / size, dims})
	}
	for _, c := range p.Components {
		element := codesOf(views[c.Plane].Of)
		picture.codes = append(picture.codes, func(x, y coord) code {
			if p.Group > 0 {
				return unpackGroup(p, element, x, y)
			}
			return element(x.MulK(int32(c.Step)).AddK(int32(c.Offset)), y).ShrK(uint16(p.Shift))
		})
	}
	return picture, views
}

func unpackGroup(p frame.Packing, bytes func(...lux.Value[int32]) code, x, y coord) code {
	group, low := int32(p.Group), uint16(p.Bits-8)
	start, i := x.DivK(group).MulK(group+1), x.ModK(group)
	rest := bytes(start.AddK(group), y).Shr(lux.Cast[uint16](i).MulK(low)).AndK(1<<low - 1)
	return bytes(start.Add(i), y).ShlK(low).Or(rest)
}

// Pack gives the outputs that write the picture in its layout. They leave the padding of rows alone.
func (picture Picture) Pack() (views []View) {
	size := picture.layout.Format.Packing().ElementBytes()
	for i, plane := range picture.layout.Planes() {
		f, group := defineCodes(fmt.Sprint("packed", i), size, func(x, y coord) []code { return picture.elements(i, x, y) })
		dims := []buffer.Dim{{Extent: plane.RowBytes / size / group, Stride: group}, {Extent: plane.Rows, Stride: plane.Stride / size}, {Extent: group, Stride: 1}}
		views = append(views, View{f, plane.Offset / size, dims[:f.Rank()]})
	}
	return views
}

// elements gives the x'th of the groups of elements that repeat along a row of a plane.
func (picture Picture) elements(plane int, x, y coord) []code {
	p := picture.layout.Format.Packing()
	if p.Group > 0 {
		return picture.packGroup(p, x, y)
	}
	group := 1
	for _, c := range p.Components {
		if c.Plane == plane {
			group = max(group, c.Step)
		}
	}
	elements := make([]code, group)
	for i, c := range p.Components {
		for j := 0; c.Plane == plane && j < group/c.Step; j++ {
			elements[c.Offset+j*c.Step] = picture.nth(i, group/c.Step, j, x, y).ShlK(uint16(p.Shift))
		}
	}
	return elements
}

func (picture Picture) packGroup(p frame.Packing, x, y coord) (elements []code) {
	low, rest := uint16(p.Bits-8), lux.K[uint16](0)
	for j := range p.Group {
		v := picture.nth(0, p.Group, j, x, y)
		elements, rest = append(elements, v.ShrK(low)), rest.Or(v.AndK(1<<low-1).ShlK(low*uint16(j)))
	}
	return append(elements, rest)
}

// nth is the j'th sample of the x'th group of n. A last group that is short repeats the edge.
func (picture Picture) nth(component, n, j int, x, y coord) code {
	width, _ := picture.layout.ComponentSize(component)
	return picture.codes[component](picture.within(x, n, j, width), y)
}
