package video_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/media"
	"github.com/lux/lux/media/frame"
	"github.com/lux/lux/media/video"
)

func TestThePatternHasTheStandardsBars(t *testing.T) {
	// The first row of each plane, from BT.601 and BT.709, for bars at 75%.
	for matrix, want := range map[frame.Matrix][3][8]byte{
		frame.BT601: {{180, 162, 131, 112, 84, 65, 35, 16}, {128, 44, 156, 72, 184, 100, 212, 128}, {128, 142, 44, 58, 198, 212, 114, 128}},
		frame.BT709: {{180, 168, 145, 133, 63, 51, 28, 16}, {128, 44, 147, 63, 193, 109, 212, 128}, {128, 136, 44, 52, 204, 212, 120, 128}},
	} {
		l := frame.Layout{Format: frame.I444, Width: 8, Height: 6, Colour: frame.Colour{Matrix: matrix}}
		data := pixelsOf(t, open(t, "pattern", video.SourceOptions{Layout: l, Frames: 1}))
		expect(t, [3][8]byte{[8]byte(data), [8]byte(data[48:]), [8]byte(data[96:])}, want)
	}
	// Yellow, the second bar, has green and red but no blue.
	grbg := media.Pattern{RedX: 1}
	expect(t, pixelsOf(t, pattern(t, frame.MIPI(grbg, 12), 16, 6, 1))[24:][3:6], []byte{0, 0xbf, 0xf0})
	expect(t, pixelsOf(t, pattern(t, frame.Bayer(grbg, 10), 16, 6, 1))[32:][4:8], []byte{0, 0, 0xff, 2})
}

func TestThePatternMovesInEveryFormatAndSize(t *testing.T) {
	for _, format := range frame.Formats() {
		for side := 1; side < 14; side++ {
			source := pattern(t, format, side, side, 9)
			frames := slices.Collect(slices.Chunk(pixelsOf(t, source), source.Info().Bytes()))
			if len(frames) != 9 || side > 8 && bytes.Equal(frames[0], frames[1]) {
				t.Errorf("%v stands still, or has %d frames", source.Info().Layout, len(frames))
			}
		}
	}
}

func TestAPacedSourceKeepsTimeForASlowReader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		source := open(t, "pattern", video.SourceOptions{Layout: frame.Layout{Width: 8, Height: 8}, Rate: frame.Ratio{Num: 10, Den: 1}, Live: true})
		start, data := time.Now(), make([]byte, source.Info().Bytes())
		for i, arrives := range []int{0, 100, 350, 350, 400} {
			stamp := buffer.Must(source.Read(t.Context(), data))
			expect(t, stamp.Captured.Sub(start), time.Duration(i)*100*time.Millisecond)
			if expect(t, time.Since(start), time.Duration(arrives)*time.Millisecond); i == 1 {
				time.Sleep(250 * time.Millisecond)
			}
		}
		expect(t, source.Info().Live, true)
	})
}

func TestRawFramesKeepTheirBytesUntilAShortOne(t *testing.T) {
	t.Chdir(t.TempDir())
	l := frame.Layout{Format: frame.NV12, Width: 6, Height: 4, Stride: 8}
	want := pixelsOf(t, video.Generate(frame.Info{Layout: frame.Layout{Format: frame.Grey, Width: 48, Height: 1}, Frames: 3},
		func(_ context.Context, n int, data []byte) error {
			copy(data, fmt.Sprint("frame ", n))
			return nil
		}))
	put(t, "in.bin", append(slices.Clone(want), 1, 2, 3))
	var out bytes.Buffer
	for name, o := range map[string]video.SinkOptions{"out.yuv": {Stride: 8}, "-": {Stride: 8, Stdout: &out}} {
		err := save(t, open(t, "in.bin", video.SourceOptions{Layout: l}), name, o)
		expectError(t, err, "cannot read in.bin: after 3 whole frames of 6x4 nv12, the last has only 3 of its 48 bytes")
	}
	expectBytes(t, content("out.yuv"), want)
	expectBytes(t, out.Bytes(), want)
}

func TestAMosaicOfTheWrongDepthIsRefused(t *testing.T) {
	o := video.SourceOptions{Layout: frame.Layout{Format: "rggb10", Width: 16, Height: 8}}
	o.Stdin = bytes.NewReader(pixelsOf(t, pattern(t, "rggb12", 16, 8, 1)))
	_, _, err := readAll(t, open(t, "-", o))
	expectError(t, err, "do not fit 10 bits")
}

func TestAStalledPipeYieldsToTheContext(t *testing.T) {
	l := frame.Layout{Format: frame.I420, Width: 1024, Height: 1024}
	for name, stall := range map[string]func(ctx context.Context, r, w *os.File) error{
		"raw in": func(ctx context.Context, r, _ *os.File) error {
			_, err := open(t, "-", video.SourceOptions{Layout: l, Stdin: r}).Read(ctx, make([]byte, l.Bytes()))
			return err
		},
		"video in": func(ctx context.Context, r, _ *os.File) error {
			_, err := video.Decode(ctx, "a pipe", r, video.SourceOptions{})
			return err
		},
		"raw out": func(ctx context.Context, _, w *os.File) error {
			return pump(ctx, pattern(t, l.Format, 256, 256, 0), buffer.Must(video.WriteRaw("a pipe", w, video.SinkOptions{})))
		},
		"video out": func(ctx context.Context, _, w *os.File) error {
			return pump(ctx, pattern(t, l.Format, 256, 256, 0), buffer.Must(video.Encode("a pipe", w, video.SinkOptions{Container: "y4m"})))
		},
	} {
		r, w, err := os.Pipe()
		must(t, err)
		r.Fd() // they block, as standard input and output do
		w.Fd()
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		if err := stall(ctx, r, w); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: %v", name, err)
		}
		cancel()
		must(t, errors.Join(r.Close(), w.Close()))
	}
}

func TestPicturesKeepTheirSamplesAndNumbers(t *testing.T) {
	for _, format := range []frame.Format{frame.Grey, frame.Grey16, frame.RGB, frame.RGB48, frame.RGBA, frame.RGBA64} {
		t.Chdir(t.TempDir())
		frames := func() frame.Source {
			return video.Generate(frame.Info{Layout: frame.Layout{Format: format, Width: 3, Height: 2}, Frames: 3}, func(_ context.Context, n int, data []byte) error {
				for i := range data {
					data[i] = byte(5*i + n)
				}
				return nil
			})
		}
		must(t, save(t, frames(), "in%d.png", video.SinkOptions{}))
		must(t, errors.Join(os.Rename("in3.png", "in10.png"), os.Link("in1.png", "in01.png")))
		convert(t, "in%d.png", "100%-%03d.tif")
		expectFiles(t, "100%-001.tif", "100%-002.tif", "100%-010.tif", "in01.png", "in1.png", "in10.png", "in2.png")
		expectBytes(t, pixelsOf(t, open(t, "100%-%03d.tif", video.SourceOptions{})), pixelsOf(t, frames()))

		must(t, os.Link("in2.png", "in%d.png"))
		expect(t, open(t, "in%d.png", video.SourceOptions{}).Info().Frames, 1)
	}
}

func TestPicturesMayChangeTheirKindButNotTheirSize(t *testing.T) {
	t.Chdir(t.TempDir())
	for i, source := range []frame.Source{pattern(t, frame.RGB, 1, 3, 1), pattern(t, frame.Grey16, 1, 3, 1), pattern(t, frame.RGB, 3, 1, 1)} {
		must(t, save(t, source, fmt.Sprint(i, ".png"), video.SinkOptions{}))
	}
	pixels, _, err := readAll(t, open(t, "%d.png", video.SourceOptions{}))
	expectError(t, err, "cannot read 2.png: it is 3x1 rgb24, but the first frame is 1x3 rgb24")
	expectBytes(t, pixels[9:], pixels[:9])
	expectError(t, save(t, pattern(t, frame.RGB, 2, 2, 2), "one.png", video.SinkOptions{}), "a picture holds one frame")
}

func TestEachFileOfASequenceMayBeARawFrame(t *testing.T) {
	t.Chdir(t.TempDir())
	put(t, "0.raw", []byte{1, 2, 3, 4})
	put(t, "1.raw", []byte{5, 6, 7, 8})
	put(t, "2.raw", make([]byte, 5))
	source := open(t, "%d.raw", video.SourceOptions{Layout: frame.Layout{Format: "bggr8", Width: 2, Height: 2}})
	expect(t, video.Sensor(source), media.Dumped{Bits: 8, Pattern: media.Pattern{RedX: 1, RedY: 1}}.Raw())
	pixels, _, err := readAll(t, source)
	expectError(t, err, "cannot read 2.raw: it is longer")
	expectBytes(t, pixels, []byte{1, 2, 3, 4, 5, 6, 7, 8})
}
