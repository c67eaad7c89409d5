package video_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/media/frame"
	"github.com/lux/lux/media/video"
)

// Words for ffmpeg: a second of moving picture, and of sound.
const (
	picture = "-f lavfi -i testsrc2=s=96x64:r=30000/1001:d=1 "
	tone    = "-f lavfi -i sine=d=1:r=48000 "
	quick   = " -preset ultrafast "
)

func run(t testing.TB, program string, args ...string) []byte {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), program, append([]string{"-v", "error"}, args...)...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", program, args, err, &stderr)
	}
	return out
}

func ffmpeg(t testing.TB, line string) []byte {
	t.Helper()
	return run(t, "ffmpeg", strings.Fields("-y "+line)...)
}

// A track is what ffprobe says of a stream.
type track struct {
	Type          string `json:"codec_type"`
	Codec         string `json:"codec_name"`
	Width, Height int
	Format        string  `json:"pix_fmt"`
	Aspect        string  `json:"sample_aspect_ratio"`
	Range         string  `json:"color_range"`
	Matrix        string  `json:"color_space"`
	Transfer      string  `json:"color_transfer"`
	Primaries     string  `json:"color_primaries"`
	Rate          string  `json:"r_frame_rate"`
	Duration      float64 `json:",string"`
	Tags          struct{ Language string }
	Disposition   struct {
		Cover int `json:"attached_pic"`
	}
	Side []struct{ DisplayMatrix string } `json:"side_data_list"`
	// Times are those of the packets that are shown, in order. Hashes are of each packet of sound.
	Times  []float64
	Hashes []string
}

func inspect(t testing.TB, name string) []track {
	t.Helper()
	var all struct {
		Streams []track
		Packets []struct {
			Stream int     `json:"stream_index"`
			Time   float64 `json:"pts_time,string"`
			Flags  string
			Hash   string `json:"data_hash"`
		}
	}
	if err := json.Unmarshal(run(t, "ffprobe", "-of", "json", "-show_streams", "-show_packets", "-show_data_hash", "crc32", "file:"+name), &all); err != nil {
		t.Fatal(err)
	}
	for _, p := range all.Packets {
		s := &all.Streams[p.Stream]
		if s.Type == "audio" {
			s.Hashes = append(s.Hashes, p.Hash)
		}
		if !strings.Contains(p.Flags, "D") {
			s.Times = append(s.Times, p.Time)
		}
	}
	for i := range all.Streams {
		s := &all.Streams[i]
		slices.Sort(s.Times)
		s.Side = slices.DeleteFunc(s.Side, func(side struct{ DisplayMatrix string }) bool { return side.DisplayMatrix == "" })
	}
	return slices.DeleteFunc(all.Streams, func(s track) bool { return s.Disposition.Cover != 0 })
}

func expect[T any](t testing.TB, got, want T, options ...cmp.Option) {
	t.Helper()
	if diff := cmp.Diff(want, got, options...); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func expectError(t testing.TB, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) || strings.Contains(err.Error(), "\n") {
			t.Errorf("want a line with %q, got %v", word, err)
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, name string, o video.SourceOptions) frame.Source {
	t.Helper()
	source, err := video.Open(t.Context(), name, o)
	must(t, err)
	t.Cleanup(func() { source.Close() })
	return source
}

func pattern(t testing.TB, format frame.Format, width, height, frames int) frame.Source {
	return open(t, "pattern", video.SourceOptions{Layout: frame.Layout{Format: format, Width: width, Height: height}, Frames: frames})
}

// pump is a stream with no pipeline. A sink that asks for another format gets blank frames.
func pump(ctx context.Context, source frame.Source, sink frame.Sink) (err error) {
	defer func() { err = errors.Join(err, sink.Close()) }()
	info := source.Info()
	l, err := sink.Open(ctx, info, []frame.Source{source})
	if err != nil {
		return err
	}
	in := make([]byte, info.Bytes())
	out := in
	if l.Format != info.Format || l.Stride != info.Stride {
		out = make([]byte, l.Bytes())
	}
	for n := 0; ; n++ {
		stamp, err := source.Read(ctx, in)
		if err == io.EOF { //nolint:errorlint // a wrapped one is a failure
			return nil
		}
		if stamp.Number = n; err == nil {
			err = sink.Write(ctx, out, stamp)
		}
		if err != nil {
			return err
		}
	}
}

func save(t testing.TB, source frame.Source, name string, o video.SinkOptions) error {
	sink, err := video.Create(name, o)
	if err != nil {
		return err
	}
	return pump(t.Context(), source, sink)
}

func convert(t testing.TB, from, to string) {
	t.Helper()
	must(t, save(t, open(t, from, video.SourceOptions{}), to, video.SinkOptions{}))
}

func readAll(t testing.TB, source frame.Source) (pixels []byte, stamps []frame.Stamp, err error) {
	err = pump(t.Context(), source, video.Consume("", func(_ frame.Layout, data []byte, stamp frame.Stamp) error {
		pixels, stamps = append(pixels, data...), append(stamps, stamp)
		return nil
	}))
	return pixels, stamps, err
}

func pixelsOf(t testing.TB, source frame.Source) []byte {
	t.Helper()
	pixels, _, err := readAll(t, source)
	must(t, err)
	return pixels
}

func expectBytes(t testing.TB, got, want []byte) {
	t.Helper()
	if len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("%d bytes differ from the %d that were expected", len(got), len(want))
	}
}

func content(name string) []byte { return buffer.Must(os.ReadFile(name)) }

func put(t testing.TB, name string, data []byte) {
	t.Helper()
	must(t, os.WriteFile(name, data, 0o777))
}

func expectFiles(t testing.TB, want ...string) {
	t.Helper()
	var names []string
	for _, entry := range buffer.Must(os.ReadDir(".")) {
		names = append(names, entry.Name())
	}
	expect(t, fmt.Sprint(names), fmt.Sprint(want))
}
