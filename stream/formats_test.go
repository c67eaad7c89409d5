package stream_test

import (
	"encoding/binary"
	"fmt"
	"slices"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/media"
	"github.com/lux/lux/media/frame"
	"github.com/lux/lux/stream"
)

// The 75% bars (white, yellow, cyan, green, magenta, red, blue, black) in 8 bits, by the equations of each standard.
var bars = map[frame.Colour][8][3]int{
	{Matrix: frame.BT601, Range: frame.Limited}:  {{180, 128, 128}, {162, 44, 142}, {131, 156, 44}, {112, 72, 58}, {84, 184, 198}, {65, 100, 212}, {35, 212, 114}, {16, 128, 128}},
	{Matrix: frame.BT709, Range: frame.Limited}:  {{180, 128, 128}, {168, 44, 136}, {145, 147, 44}, {133, 63, 52}, {63, 193, 204}, {51, 109, 212}, {28, 212, 120}, {16, 128, 128}},
	{Matrix: frame.BT2020, Range: frame.Limited}: {{180, 128, 128}, {171, 44, 135}, {137, 151, 44}, {127, 67, 51}, {69, 189, 205}, {59, 105, 212}, {26, 212, 121}, {16, 128, 128}},
	{Matrix: frame.BT601, Range: frame.Full}:     {{191, 128, 128}, {169, 32, 144}, {134, 160, 32}, {112, 65, 48}, {79, 191, 208}, {57, 96, 224}, {22, 224, 112}, {0, 128, 128}},
	{Matrix: frame.BT709, Range: frame.Full}:     {{191, 128, 128}, {177, 32, 137}, {151, 150, 32}, {137, 54, 41}, {54, 202, 215}, {41, 106, 224}, {14, 224, 119}, {0, 128, 128}},
	{Matrix: frame.BT2020, Range: frame.Full}:    {{191, 128, 128}, {180, 32, 136}, {141, 155, 32}, {130, 59, 40}, {62, 197, 216}, {50, 101, 224}, {11, 224, 120}, {0, 128, 128}},
}

var barsRGB = [8][3]int{{191, 191, 191}, {191, 191, 0}, {0, 191, 191}, {0, 191, 0}, {191, 0, 191}, {191, 0, 0}, {0, 0, 191}, {0, 0, 0}}

// visit calls f with the bytes of every sample of a frame that is not MIPI-packed.
func visit(l frame.Layout, data []byte, f func(component, x int, sample []byte)) {
	p, planes := l.Format.Packing(), l.Planes()
	for i, c := range p.Components {
		width, height := l.ComponentSize(i)
		for j := range width * height {
			at := planes[c.Plane].Offset + j/width*planes[c.Plane].Stride + (c.Offset+j%width*c.Step)*p.ElementBytes()
			f(i, j%width*l.Width/width, data[at:][:p.ElementBytes()])
		}
	}
}

func put(p frame.Packing, sample []byte, code int) {
	copy(sample, binary.LittleEndian.AppendUint16(nil, uint16(code<<p.Shift)))
}

func get(p frame.Packing, sample []byte) int {
	return int(binary.LittleEndian.Uint16(append(slices.Clone(sample), 0))) >> p.Shift
}

const barWidth = 10

func paintBars(l frame.Layout, codes [8][3]int) []byte {
	p, data := l.Format.Packing(), make([]byte, l.Bytes())
	visit(l, data, func(i, x int, sample []byte) { put(p, sample, codes[x/barWidth][i%3]<<(p.Bits-8)) })
	return data
}

func expectBars(t *testing.T, l frame.Layout, data []byte, codes [8][3]int) {
	t.Helper()
	p := l.Format.Packing()
	visit(l, data, func(i, x int, sample []byte) {
		got := float64(get(p, sample)) / float64(int(1)<<(p.Bits-8))
		if want := float64(codes[x/barWidth][i%3]); i < 3 && (got < want-2 || got > want+2) {
			t.Fatalf("%v %v: component %d is %v at x = %d, not %v", l, l.Colour, i, got, x, want)
		}
	})
}

func barsLayout(f frame.Format, colour frame.Colour) frame.Layout {
	return frame.Layout{Format: f, Width: 8 * barWidth, Height: 6, Colour: colour}
}

func testBars(t *testing.T, prog lux.Program, opts lux.Options, yuv, rgb frame.Format, colour frame.Colour) {
	t.Helper()
	from, via := barsLayout(yuv, colour), barsLayout(rgb, frame.Colour{})
	decoded := convert(t, prog, opts, from, via, paintBars(from, bars[colour]))
	expectBars(t, via, decoded, barsRGB)
	expectBars(t, from, convert(t, prog, opts, via, from, decoded), bars[colour])
}

func TestColourBarsKeepTheStandardsValues(t *testing.T) {
	for colour := range bars {
		for _, f := range frame.Formats() {
			if f.Packing().Model == frame.ModelYUV {
				testBars(t, copier[float32](3), onEval, f, frame.RGB, colour)
			}
		}
	}
	hd := frame.Colour{Matrix: frame.BT709, Range: frame.Limited}
	luxtest.Each(t, luxtest.Compiled, func(t *testing.T, opts lux.Options) {
		testBars(t, copier[float32](3), opts, frame.NV12, frame.BGRA, hd)
		testBars(t, copier[uint8](3), opts, frame.YUYV, frame.RGB, hd)
		testBars(t, copier[uint16](3), opts, frame.P010, frame.RGB48, hd)
	})
}

func TestASinksMatrixAndRangeAreHonoured(t *testing.T) {
	sd, uhd := frame.Colour{Matrix: frame.BT601, Range: frame.Full}, frame.Colour{Matrix: frame.BT2020, Range: frame.Limited}
	from, to := barsLayout(frame.I420, sd), barsLayout(frame.I422P10, uhd)
	expectBars(t, to, convert(t, copier[float32](3), onEval, from, to, paintBars(from, bars[sd])), bars[uhd])
	out := &sink{layout: to}
	run(t, planeCopier[uint8](onEval, replay(from, paintBars(from, bars[sd])), out))
	expectBars(t, to, out.frames[0], bars[uhd])
}

func planeCopier[T lux.Scalar](opts lux.Options, from frame.Source, to frame.Sink) stream.Config {
	inY, outY := identity[T](2)
	inU, outU := identity[T](2)
	inV, outV := identity[T](2)
	return stream.Config{
		Program: program(outY, outU, outV), Options: opts,
		In: []stream.In{stream.From(from, inY, inU, inV)}, Out: []stream.Out{stream.To(to, outY, outU, outV)},
	}
}

// randomFrame has every code, those outside the limited range too, and noise in its padding.
func randomFrame(l frame.Layout) []byte {
	p, data := l.Format.Packing(), noise(1, l.Bytes())
	if p.Group == 0 {
		visit(l, data, func(_, _ int, sample []byte) { put(p, sample, get(p, sample)&(1<<p.Bits-1)) })
	}
	return data
}

func samplesOf(l frame.Layout, data []byte) (list []int) {
	visit(l, data, func(_, _ int, sample []byte) { list = append(list, get(l.Format.Packing(), sample)) })
	return list
}

func testIdentity(t *testing.T, opts lux.Options, from, to frame.Layout) {
	t.Helper()
	data, out := randomFrame(from), &sink{layout: to}
	src, p := replay(from, data), from.Format.Packing()
	switch rank := map[bool]int{true: 3, false: 2}[p.Model == frame.ModelRGB]; {
	case p.Model == frame.ModelYUV && p.Bits == 8:
		run(t, planeCopier[uint8](opts, src, out))
	case p.Model == frame.ModelYUV:
		run(t, planeCopier[uint16](opts, src, out))
	case p.Bits == 8:
		run(t, config(copier[uint8](rank), opts, src, out))
	default:
		run(t, config(copier[uint16](rank), opts, src, out))
	}
	if !slices.Equal(samplesOf(to, out.frames[0]), samplesOf(from, data)) {
		t.Errorf("%v with stride %d changed on its way to %v with stride %d", from, from.Stride, to, to.Stride)
	}
}

func TestAnIdentityReturnsEveryFormatUnchanged(t *testing.T) {
	for _, f := range frame.Formats() {
		for _, size := range [][2]int{{1, 1}, {7, 5}, {8, 4}} {
			if tight := (frame.Layout{Format: f, Width: size[0], Height: size[1]}); f.Packing().Group == 0 {
				padded := tight
				padded.Stride = 84
				testIdentity(t, onEval, tight, padded)
				testIdentity(t, onEval, padded, tight)
			}
		}
	}
	luxtest.Each(t, luxtest.Compiled, func(t *testing.T, opts lux.Options) {
		for from, to := range map[frame.Format]frame.Format{frame.I420: frame.NV12, frame.P010: frame.I420P10, frame.YUYV: frame.UYVY, frame.BGRA: frame.RGBA} {
			testIdentity(t, opts, frame.Layout{Format: from, Width: 67, Height: 9, Stride: 270}, frame.Layout{Format: to, Width: 67, Height: 9})
		}
	})
}

// The bytes are written out here, so that a mistake in the table of formats cannot hide in the tests' own use of it.
func TestSamplesLieWhereTheirFormatsPutThem(t *testing.T) {
	for f, want := range map[frame.Format][]byte{
		frame.I420: {1, 2, 3, 4, 5, 6}, frame.NV12: {1, 2, 3, 4, 5, 6}, frame.NV21: {1, 2, 3, 4, 6, 5},
	} {
		out := &sink{layout: frame.Layout{Format: f, Width: 2, Height: 2}}
		run(t, planeCopier[uint8](onEval, replay(frame.Layout{Format: frame.I420, Width: 2, Height: 2, Stride: 4}, []byte{1, 2, 0, 0, 3, 4, 0, 0, 5, 0, 6, 0}), out))
		expectBytes(t, out.frames[0], want...)
	}
	for f, want := range map[frame.Format][]byte{frame.YUYV: {1, 3, 2, 4}, frame.UYVY: {3, 1, 4, 2}} {
		out := &sink{layout: frame.Layout{Format: f, Width: 2, Height: 1}}
		run(t, planeCopier[uint8](onEval, replay(frame.Layout{Format: frame.I422, Width: 2, Height: 1}, []byte{1, 2, 3, 4}), out))
		expectBytes(t, out.frames[0], want...)
	}
	pixel := func(f frame.Format) frame.Layout { return frame.Layout{Format: f, Width: 1, Height: 1} }
	expectBytes(t, convert(t, copier[uint8](3), onEval, pixel(frame.RGB), pixel(frame.BGRA), []byte{1, 2, 3}), 3, 2, 1, 255)
	expectBytes(t, convert(t, copier[uint8](3), onEval, pixel(frame.RGB), pixel(frame.P010), []byte{255, 255, 255}), 0, 940<<6>>8, 0, 512<<6>>8, 0, 512<<6>>8)
	expectBytes(t, convert(t, copier[uint8](2), onEval, pixel(frame.RGB), pixel(frame.I420), []byte{0, 255, 0}), 145, 128, 128)
}

func TestMIPIPacking(t *testing.T) {
	for bits, packed := range map[int][]byte{10: {0x12, 0x34, 0x56, 0x78, 0b11_10_01_00}, 12: {0x12, 0x34, 0x10, 0x56, 0x78, 0x32}} {
		var plain []byte
		for i, high := range []uint16{0x12, 0x34, 0x56, 0x78} {
			plain = binary.LittleEndian.AppendUint16(plain, high<<(bits-8)|uint16(i))
		}
		const groups, rows = 19, 3
		from := frame.Layout{Format: frame.MIPI(media.Pattern{}, bits), Width: 4 * groups, Height: rows}
		to := frame.Layout{Format: frame.Bayer(media.Pattern{}, bits), Width: 4 * groups, Height: rows}
		packed, plain = slices.Repeat(packed, groups*rows), slices.Repeat(plain, groups*rows)
		t.Run(fmt.Sprint(bits), func(t *testing.T) {
			luxtest.Each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
				expectBytes(t, convert(t, copier[uint16](2), opts, from, to, packed), plain...)
				expectBytes(t, convert(t, copier[uint16](2), opts, to, from, plain), packed...)
			})
		})
	}
}

func TestAColouredPictureBecomesAMosaic(t *testing.T) {
	from, to := frame.Layout{Format: frame.RGB, Width: 2, Height: 2}, frame.Layout{Format: frame.Bayer(media.Pattern{RedX: 1}, 8), Width: 2, Height: 2}
	expectBytes(t, convert(t, copier[uint8](3), onEval, from, to, slices.Repeat([]byte{1, 2, 3}, 4)), 2, 1, 3, 2)
}

func TestAnUntaggedSourceKeepsItsMatrixAtAnotherSize(t *testing.T) {
	in := lux.NewInput[uint8]("in", 3)
	out := &sink{}
	crop := lux.Define("crop", xyc, in.At(x, y, c)).Spanning([]lux.Value[int32]{lux.I(5), lux.I(1), lux.I(0)}, []lux.Value[int32]{lux.I(4), lux.I(1), lux.I(3)})
	run(t, config(program(crop), onEval, replay(frame.Layout{Format: frame.NV12, Width: 1280, Height: 2}, nil), out))
	if want := (frame.Layout{Format: frame.NV12, Width: 4, Height: 1, Colour: frame.Colour{Matrix: frame.BT709, Range: frame.Limited}}); out.offer.Layout != want {
		t.Errorf("the offer is %v %v", out.offer.Layout, out.offer.Colour)
	}
}
