package buffer_test

import (
	"errors"
	"fmt"
	"image"
	"image/color"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
)

func Example() {
	b := buffer.Must(buffer.From([]uint8{1, 2, 3, 4, 5, 6}, 3, 2))
	right := buffer.Must(b.Crop(0, 1, 2)) // keeps the coordinates 1 and 2
	row := buffer.Must(right.Slice(1, 1))
	fmt.Println(right, row.Fill(9))
	fmt.Println(right.Values())
	fmt.Println(b.Values())
	// Output:
	// uint8[1..2, 0..1] <nil>
	// [2 3 9 9] <nil>
	// [1 2 3 4 9 9] <nil>
}

func ExampleNew() {
	b := buffer.Must(buffer.New[float32](100, 2, 3)) // rows of 400 bytes are padded to 448
	defer b.Close()
	fmt.Println(b.Width(), b.Height(), b.Channels(), b.Len(), b.ByteSpan())
	fmt.Println(b.Dims(), b.Contains(99, 1, 2), b.Contains(100, 0, 0))
	// Output:
	// 100 2 3 600 2640
	// [{0 100 1} {0 2 112} {0 3 224}] true false
}

func ExampleNewWith() {
	columns := buffer.Must(buffer.NewWith[int16](buffer.Options{Order: []int{1, 0}, Mins: []int{-1, 5}}, 3, 4))
	fmt.Println(columns.Dims())
	fmt.Println(buffer.Must(buffer.NewLike[float64](columns)).Dims())
	fmt.Println(buffer.Must(buffer.NewInterleaved[uint8](4, 2, 3)).Dims())
	fmt.Println(buffer.Scalar(buffer.NewFloat16(0.1)).At())
	// Output:
	// [{-1 3 4} {5 4 1}]
	// [{-1 3 4} {5 4 1}]
	// [{0 4 3} {0 2 12} {0 3 1}]
	// 0.099975586 <nil>
}

func ExampleWrap() {
	values := []int32{1, 2, 3, 4, 5, 6}
	whole := buffer.Must(buffer.Wrap(values))
	everyOtherBackwards := buffer.Must(buffer.WrapStrided(values, 5, buffer.Dim{Extent: 3, Stride: -2}))
	values[1] = 20
	fmt.Println(everyOtherBackwards.Values())
	fmt.Println(whole.Set(10, 0), values)
	// Output:
	// [6 4 20] <nil>
	// <nil> [10 20 3 4 5 6]
}

func ExampleAs() {
	u := buffer.Must(buffer.NewUntyped(ir.Uint16, buffer.Options{}, 2))
	_, err := buffer.As[float32](u)
	fmt.Println(err)
	b := buffer.Must(buffer.As[uint16](u))
	fmt.Println(b.Fill(0x0102), b.Untyped() == u)
	fmt.Println(u.Bytes())
	// Output:
	// wrong element type: the buffer holds uint16, not float32
	// <nil> true
	// [2 1 2 1] <nil>
}

func ExampleBuffer_ReadOnly() {
	view := buffer.Must(buffer.Must(buffer.New[bool](4)).ReadOnly())
	fmt.Println(view.Fill(true))
	fmt.Println(errors.Is(buffer.Must(view.Crop(0, 1, 1)).Set(true, 1), buffer.ErrReadOnly))
	// Output:
	// buffer is read-only
	// true
}

func Example_views() {
	b := buffer.Must(buffer.From([]int16{1, 2, 3, 4, 5, 6}, 3, 2))
	show := func(view *buffer.Buffer[int16], err error) { fmt.Println(view, buffer.Must(view.Values()), err) }
	show(b.Alias())
	show(b.CropBox(buffer.Range{Min: 1, Extent: 2}, buffer.Range{Min: 1, Extent: 1}))
	show(b.Slice(0, 2))
	show(b.Translate(0, 10))
	show(b.WithMin(-1, -1))
	show(b.Transpose(0, 1))
	show(b.Flip(1))
	show(b.Embed(1, 7))
	show(buffer.Must(b.AddDim()).Permute(1, 2, 0))
	// Output:
	// int16[0..2, 0..1] [1 2 3 4 5 6] <nil>
	// int16[1..2, 1..1] [5 6] <nil>
	// int16[0..1] [3 6] <nil>
	// int16[10..12, 0..1] [1 2 3 4 5 6] <nil>
	// int16[-1..1, -1..0] [1 2 3 4 5 6] <nil>
	// int16[0..1, 0..2] [1 4 2 5 3 6] <nil>
	// int16[0..2, 0..1] [4 5 6 1 2 3] <nil>
	// int16[0..2, 7..7, 0..1] [1 2 3 4 5 6] <nil>
	// int16[0..1, 0..0, 0..2] [1 4 2 5 3 6] <nil>
}

func ExampleBuffer_ToPlanar() {
	rgb := buffer.Must(buffer.WrapInterleaved([]uint16{1, 2, 3, 4, 5, 6}, 2, 1, 3))
	planar := buffer.Must(rgb.ToPlanar())
	for _, b := range []*buffer.Buffer[uint16]{planar, buffer.Must(planar.ToInterleaved()), buffer.Must(rgb.Copy())} {
		_ = b.Borrow(func(l buffer.Loan[uint16]) error {
			fmt.Println(l.Data)
			return nil
		})
	}
	// Output:
	// [1 4 2 5 3 6]
	// [1 2 3 4 5 6]
	// [1 2 3 4 5 6]
}

func ExampleBuffer_CopyFrom() {
	b := buffer.Must(buffer.From([]uint8{1, 2, 3, 4, 5}))
	shifted := buffer.Must(b.Translate(0, 2))
	fmt.Println(b.CopyFrom(shifted)) // over 2..4, which both have
	fmt.Println(b.Values())
	// Output:
	// <nil>
	// [1 2 1 2 3] <nil>
}

func ExampleBuffer_BorrowWrite() {
	b := buffer.Must(buffer.New[int32](2, 2))
	err := b.BorrowWrite(func(l buffer.Loan[int32]) error {
		for coords := range b.Coords() {
			l.Data[l.Index(coords...)] = int32(10*coords[1] + coords[0])
		}
		return b.Fill(0) // refused, where waiting would never end
	})
	fmt.Println(err)
	fmt.Println(b.Values())
	// Output:
	// buffer is lent out
	// [0 1 10 11] <nil>
}

func ExampleEach() {
	sum, a := buffer.Must(buffer.New[int32](2, 2)), buffer.Must(buffer.New[int32](2, 2))
	_ = a.FillFunc(func(c []int) int32 { return int32(c[0] - c[1]) })
	turned := buffer.Must(buffer.Must(a.Transpose(0, 1)).ReadOnly())
	_ = buffer.Each(func(v []int32) { v[0] = v[1] + v[2] + 5 }, sum, buffer.Must(a.ReadOnly()), turned)
	fmt.Println(sum.AllEqual(5))

	positive := buffer.Must(buffer.NewLike[bool](a))
	_ = buffer.Map(positive, a, func(v int32) bool { return v > 0 })
	fmt.Println(positive.Values())
	// Output:
	// true <nil>
	// [false true false false] <nil>
}

func ExampleWrapImage() {
	img := image.NewRGBA(image.Rect(0, 0, 4, 4))
	corner := buffer.Must(buffer.WrapImage(img.SubImage(image.Rect(2, 2, 4, 4))))
	fmt.Println(corner, buffer.Must(corner.Slice(2, 0)).Fill(200))
	fmt.Println(img.At(1, 1), img.At(3, 3))
	// Output:
	// uint8[2..3, 2..3, 0..3] <nil>
	// {0 0 0 0} {200 0 0 0}
}

func ExampleToGray() {
	b := buffer.Must(buffer.New[uint8](2, 2))
	img := buffer.Must(buffer.ToGray(b))
	img.SetGray(1, 0, color.Gray{Y: 9})
	fmt.Println(buffer.Must(b.At(1, 0)), b.Ownership())
	// Output: 9 wrapped
}
