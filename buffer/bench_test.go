package buffer_test

import (
	"fmt"
	"testing"

	"github.com/lux/lux/buffer"
)

// BenchmarkCopy has its NumPy counterpart in testdata/copies.py.
func BenchmarkCopy(b *testing.B) {
	for _, size := range [][2]int{{3840, 2160}, {64, 64}} {
		benchmarkCopies[uint8](b, size[0], size[1])
		benchmarkCopies[uint16](b, size[0], size[1])
		benchmarkCopies[float32](b, size[0], size[1])
	}
}

func benchmarkCopies[T uint8 | uint16 | float32](b *testing.B, w, h int) {
	measure := func(name string, body func() error) {
		b.Run(fmt.Sprintf("%dx%d/%v/%s", w, h, buffer.TypeOf[T](), name), func(b *testing.B) {
			for b.Loop() {
				if err := body(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	filled := func(b *buffer.Buffer[T], err error) *buffer.Buffer[T] {
		b = buffer.Must(b, err)
		return buffer.Must(b, b.Fill(1))
	}
	dst, src := filled(buffer.New[T](w, h)), filled(buffer.New[T](w, h))
	to, from := buffer.Must(dst.Values()), buffer.Must(src.Values())
	measure("go-copy", func() error { copy(to, from); return nil })
	measure("dense", func() error { return dst.CopyFrom(src) })
	measure("fill", func() error { return dst.Fill(3) })
	turned := buffer.Must(filled(buffer.New[T](h, w)).Transpose(0, 1))
	measure("transpose", func() error { return dst.CopyFrom(turned) })
	for _, c := range []int{3, 4} {
		planar, interleaved := filled(buffer.New[T](w, h, c)), filled(buffer.NewInterleaved[T](w, h, c))
		measure(fmt.Sprint("planar", c), func() error { return planar.CopyFrom(interleaved) })
		measure(fmt.Sprint("interleave", c), func() error { return interleaved.CopyFrom(planar) })
	}
}

func BenchmarkView(b *testing.B) {
	frame := buffer.Must(buffer.New[uint8](3840, 2160, 3))
	b.ReportAllocs()
	for b.Loop() {
		buffer.Must(frame.Crop(0, 1, 64))
	}
}
