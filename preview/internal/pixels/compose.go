package pixels

import (
	"context"
	"image"
	"image/color"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/preview/internal/view"
	"github.com/lux/lux/vk"
)

// Background is the grey around a picture.
var Background = color.RGBA{0x17, 0x17, 0x17, 0xff}

// The greys of the squares that show through a transparent picture.
const darkSquare, lightSquare = 0xff666666, 0xff999999

// A Scene is what the screen shows.
type Scene struct {
	View view.View
	// Other shows left of the screen's column Split, and Main from there on. With a Split of 0,
	// Other fills in wherever Main does not reach, as it does not for a moment after a pan.
	Main, Other Layer
	Split       int
	// Controls lie over all that. They have the screen's size, and a layer's colours.
	Controls *buffer.Buffer[uint32]
	Order    vk.ByteOrder
}

// The places of compose's numbers.
const (
	coveredAt = 0 // left, top, right, bottom
	splitAt   = 4
	swapAt    = 5
	layersAt  = 6 // for each layer and axis: scale, offset, size
	layers    = 2 // the least device binds four buffers
)

var noPixels = buffer.Must(buffer.Wrap(make([]uint32, rowUnit), rowUnit, 1))

// Compose draws a scene into a frame, which it closes if it fails.
func (k *Kernels) Compose(ctx context.Context, s Scene, frame *buffer.Buffer[uint32]) error {
	covered, swap := s.View.Covered(), 0
	if s.Order == vk.BGRA {
		swap = 1
	}
	c := call{variety: variety{job: "compose"}, build: compose, inputs: []buffer.Any{s.Controls}, out: frame}
	for _, n := range []int{covered.Min.X, covered.Min.Y, covered.Max.X, covered.Max.Y, s.Split, swap} {
		c.numbers = append(c.numbers, float32(n))
	}
	for _, l := range [layers]Layer{s.Other, s.Main} {
		if l.Pixels == nil || s.View.IsEmpty() {
			c.inputs, c.numbers = append(c.inputs, noPixels), append(c.numbers, make([]float32, 6)...)
			continue
		}
		scale := view.Point{X: 1, Y: 1}.Div(l.Step.Times(s.View.Zoom))
		offset := s.View.ToPicture(view.Point{X: 0.5, Y: 0.5}).Sub(l.Corner).Div(l.Step)
		c.inputs = append(c.inputs, l.Pixels)
		c.numbers = append(c.numbers, float32(scale.X), float32(offset.X), float32(l.Size.X), float32(scale.Y), float32(offset.Y), float32(l.Size.Y))
	}
	return k.run(ctx, c)
}

func compose(variety) *kernel {
	k, vars := newKernel(layersAt+6*layers), lux.Vars{lux.NewVar("x"), lux.NewVar("y")}
	x, y := lux.Cast[float32](vars[0]), lux.Cast[float32](vars[1])
	controls := lux.As[uint32](k.input("controls", ir.Uint32, 2))
	background := lux.K(0xff000000 | uint32(Background.R)*0x010101)
	squares := lux.Select(vars[0].Xor(vars[1]).AndK(8).EqK(0), lux.K[uint32](darkSquare), lux.K[uint32](lightSquare))
	layer := func(i int, otherwise word) word {
		pixels := lux.As[uint32](k.input("layer", ir.Uint32, 2))
		inside, coords := lux.K(true), []lux.Value[int32]{}
		for dim, screen := range []float{x, y} {
			first := layersAt + 6*i + 3*dim
			at := screen.Mul(k.number(first)).Add(k.number(first + 1))
			inside = inside.And(at.GeK(0), at.Lt(k.number(first+2)))
			coords = append(coords, clamped(lux.Cast[int32](at), pixels, dim))
		}
		return lux.Select(inside, pixels.At(coords...), otherwise)
	}
	other := layer(0, background)
	main := layer(1, lux.Select(k.number(splitAt).GtK(0), background, other))
	covered := x.Ge(k.number(coveredAt)).And(y.Ge(k.number(coveredAt+1)), x.Lt(k.number(coveredAt+2)), y.Lt(k.number(coveredAt+3)))
	picture := lux.Select(covered, lux.Select(x.Lt(k.number(splitAt)), other, main), background)
	rgba := over(controls.At(vars[0], vars[1]), over(picture, squares))
	bgra := rgba.AndK(0xff00ff00).Or(rgba.AndK(0xff).ShlK(16), rgba.ShrK(16).AndK(0xff))
	return k.giving(lux.Define("frame", vars, lux.Select(k.number(swapAt).GtK(0), bgra, rgba)))
}

// over blends two of a layer's colours, two channels at a time.
func over(top, under word) word {
	const pair = 0x00ff00ff
	through := top.Not().ShrK(24)
	dim := func(channels word) word {
		product := channels.AndK(pair).Mul(through).AddK(0x00800080)
		return product.Add(product.ShrK(8).AndK(pair)).ShrK(8).AndK(pair) // divides by 255
	}
	return top.Add(dim(under), dim(under.ShrK(8)).ShlK(8))
}

// Draw lends a buffer of a layer's colours as an image.
func Draw(b *buffer.Buffer[uint32], draw func(*image.RGBA)) error {
	return b.Untyped().BorrowWrite(func(l buffer.Loan[byte]) error {
		draw(&image.RGBA{Pix: l.Data[l.First:], Stride: l.Dims[1].Stride, Rect: Bounds(b.Untyped())})
		return nil
	})
}
