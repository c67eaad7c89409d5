package video_test

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/media/frame"
	"github.com/lux/lux/media/video"
	"github.com/lux/lux/media/video/internal/mp4"
)

var toTheMicrosecond = cmpopts.EquateApprox(0, 2e-6)

func TestClipsKeepAllButTheirPixels(t *testing.T) {
	t.Chdir(t.TempDir())
	ffmpeg(t, picture+tone+"-pix_fmt yuv420p -colorspace bt709 -color_primaries bt709 -color_trc bt709 whole.mp4")
	for name, words := range map[string]string{
		"trimmed.mp4": "-ss 0.3 -i whole.mp4 -c copy",
		"screen.mp4":  picture + `-vf select='not(between(n,5,14))' -fps_mode vfr -bf 0 -bsf:v setts=duration='if(eq(N,19),30000,DURATION)'`,
		"hdr.mov":     picture + "-frames 5 -pix_fmt yuv420p10le -c:v libx265 -x265-params log-level=error:bframes=0 -colorspace bt2020nc -color_primaries bt2020 -color_trc arib-std-b67",
		"camera.avi":  picture + tone + "-c:v mjpeg -pix_fmt yuvj422p -c:a pcm_s16le",
		"tv.ts":       "-i whole.mp4 -c copy",
		"late.mkv":    picture + "-vf setsar=4/3 -pix_fmt yuvj420p -colorspace bt470bg -output_ts_offset 2" + quick,
		"sounds.mkv": "-i whole.mp4 -map 0:v -c:v copy" + strings.Repeat(" -map 0:a", 6) +
			" -c:a:0 mp2 -c:a:1 mp3 -c:a:2 ac3 -c:a:3 libvorbis -c:a:4 flac -c:a:5 pcm_s24le -ar 32000",
		"funny.gif": picture + "-r 10",
		"tracks.mp4": "-i whole.mp4 " + tone + "-f lavfi -i color=s=16x16:d=0.04 -map 2 -map 0 -map 1 -map 1 -c copy -c:v:0 png -disposition:v:0 attached_pic " +
			"-c:a:1 eac3 -c:a:2 alac -metadata:s:a:1 language=fra",
	} {
		t.Run(name, func(t *testing.T) {
			ffmpeg(t, words+" "+name)
			convert(t, name, "out-"+name)
			expect(t, inspect(t, "out-"+name), inspect(t, name), toTheMicrosecond)
		})
	}
}

func TestWebMKeepsItsFramesTimesAndOpus(t *testing.T) {
	t.Chdir(t.TempDir())
	ffmpeg(t, picture+tone+"-c:v libvpx-vp9 -deadline realtime -cpu-used 8 -c:a libopus in.webm")
	convert(t, "in.webm", "out.webm")
	got, want := inspect(t, "out.webm"), inspect(t, "in.webm")
	expect(t, got[0], want[0])
	expect(t, got[1].Hashes, want[1].Hashes)
	expect(t, got[1].Times, want[1].Times, cmpopts.EquateApprox(0, 0.008)) // Opus's lead-in
}

// orient gives a file a display matrix, as no option does in every version of ffmpeg.
func orient(t *testing.T, name string, a, b, c, d int32) {
	file := buffer.Must(os.OpenFile(name, os.O_RDWR, 0))
	defer file.Close()
	must(t, mp4.SetMatrix(file, [9]int32{a << 16, b << 16, 0, c << 16, d << 16, 0, 0, 0, 1 << 30}))
}

func TestFramesAreUprightAndFilesKeepTheirRotation(t *testing.T) {
	t.Chdir(t.TempDir())
	ffmpeg(t, picture+tone+"-t 0.1 -vf setsar=2 -pix_fmt yuv420p -bf 0 phone.mov")
	for i, m := range [][4]int32{{0, 1, -1, 0}, {0, -1, 1, 0}, {-1, 0, 0, -1}, {0, 1, 1, 0}, {0, -1, -1, 0}, {-1, 0, 0, 1}, {1, 0, 0, -1}} {
		orient(t, "phone.mov", m[0], m[1], m[2], m[3])
		shown := ffmpeg(t, "-i phone.mov -f rawvideo -")
		expectBytes(t, pixelsOf(t, open(t, "phone.mov", video.SourceOptions{})), shown)
		if i > 0 {
			continue
		}
		for _, name := range []string{"out.mov", "out.mkv"} {
			must(t, save(t, open(t, "phone.mov", video.SourceOptions{}), name, video.SinkOptions{Lossless: true}))
			expectBytes(t, ffmpeg(t, "-i "+name+" -fps_mode passthrough -f rawvideo -"), shown)
		}
		expect(t, inspect(t, "out.mov"), inspect(t, "phone.mov"), toTheMicrosecond)
		upright := inspect(t, "out.mkv")[0]
		expect(t, fmt.Sprintln(upright.Width, upright.Height, upright.Aspect, upright.Side), "64 96 1:2 []\n")
	}
}

// lead is how long the sound starts before the first frame.
func lead(tracks []track) float64 { return tracks[0].Times[0] - tracks[1].Times[0] }

func TestSoundStaysInStepInAnotherContainer(t *testing.T) {
	t.Chdir(t.TempDir())
	ffmpeg(t, picture+"-itsoffset 0.25 "+tone+"-c:v libx264 -c:a aac -output_ts_offset 5000"+quick+"in.ts")
	in := inspect(t, "in.ts")
	for name, codec := range map[string]string{"out.mp4": "aac", "out.mkv": "aac", "out.webm": "opus"} {
		convert(t, "in.ts", name)
		out := inspect(t, name)
		if out[1].Codec != codec || len(out[0].Times) != 30 || out[0].Times[0] != 0 || math.Abs(lead(out)-lead(in)) > 0.015 {
			t.Errorf("%s: the sound leads by %v, not %v: %+v", name, lead(out), lead(in), out)
		}
	}
}

func TestSoundEndsWithTheFramesOnlyIfTheyStopEarly(t *testing.T) {
	t.Chdir(t.TempDir())
	ffmpeg(t, picture+"-f lavfi -i sine=d=3 -c:a wmav2 -c:v wmv2 in.wmv")
	for frames, want := range map[int]float64{9: 0.3, 30: 3} {
		must(t, save(t, open(t, "in.wmv", video.SourceOptions{Frames: frames}), "out.mp4", video.SinkOptions{}))
		if out := inspect(t, "out.mp4"); len(out[0].Times) != frames || math.Abs(out[1].Duration-want) > 0.1 {
			t.Errorf("%d frames have %v s of sound", len(out[0].Times), out[1].Duration)
		}
	}
}

func TestContainersCrossPipes(t *testing.T) {
	t.Chdir(t.TempDir())
	ffmpeg(t, picture+tone+"-pix_fmt yuv420p -qp 0"+quick+"in.mp4") // its index is last, and far away
	ffmpeg(t, "-i in.mp4 -c copy in.ts")
	want := ffmpeg(t, "-i in.mp4 -f rawvideo -")
	for name, container := range map[string]string{"in.mp4": "mp4", "in.ts": ""} {
		var out bytes.Buffer
		source := open(t, "-", video.SourceOptions{Stdin: bytes.NewReader(content(name))})
		must(t, save(t, source, "-", video.SinkOptions{Stdout: &out, Container: container, Lossless: true}))
		put(t, "out", out.Bytes())
		expect(t, len(inspect(t, "out")), 2)
		expectBytes(t, pixelsOf(t, open(t, "-", video.SourceOptions{Stdin: &out})), want)
	}
}

func TestFramesComeAsTheyAreStoredOrLoseNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	cases := map[string]frame.Format{
		"nv12": frame.NV12, "yuyv422": frame.YUYV, "yuv444p12le": frame.I444P12, "gray16le": frame.Grey16, "bgra": frame.BGRA,
		"yuv411p": frame.I422, "yuv420p9le": frame.I420P10, "gbrp10le": frame.RGB48, "pal8": frame.RGBA,
	}
	words := "-f lavfi -i testsrc=s=34x18:d=0.08"
	for stored, format := range cases {
		words += fmt.Sprintf(" -c:v rawvideo -pix_fmt %s %[1]s.nut -vf format=%[1]s,scale=flags=bicubic+accurate_rnd+full_chroma_int -pix_fmt %s -f rawvideo %[1]s.want", stored, format)
	}
	ffmpeg(t, words)
	for stored, format := range cases {
		source := open(t, stored+".nut", video.SourceOptions{})
		expect(t, source.Info().Format, format)
		expectBytes(t, pixelsOf(t, source), content(stored+".want"))
	}
}

func TestLosslessFilesReturnEverySample(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, format := range map[string]frame.Format{
		"a.mkv": frame.I420, "b.mp4": frame.I444P10, "c.webm": frame.I420P12, "d.mkv": frame.RGB48, "e.y4m": frame.I422, "f.avi": frame.RGBA, "g.mp4": frame.RGB,
	} {
		must(t, save(t, pattern(t, format, 35, 19, 3), name, video.SinkOptions{Lossless: true}))
		expectBytes(t, ffmpeg(t, fmt.Sprintf("-i %s -pix_fmt %s -f rawvideo -", name, format)), pixelsOf(t, pattern(t, format, 35, 19, 3)))
	}
}

func TestSinksAskForWhatTheirEncodersTake(t *testing.T) {
	t.Chdir(t.TempDir())
	for line, want := range map[string]string{
		"a.mp4 nv12 1280 720":        "yuv420p bt709 limited",
		"a.mp4 rgb24 640 480":        "yuv420p bt601 limited",
		"a.mp4 yuv420p 641 480":      "yuv444p bt601 limited",
		"a.mp4 yuv420p 640 481":      "yuv422p bt601 limited",
		"a.webm yuv420p 641 481":     "yuv420p bt601 limited",
		"a.mov p010le 1920 1080":     "yuv420p10le bt709 limited",
		"a.mkv rgb48le 1920 1080":    "yuv420p10le bt709 limited",
		"a.mkv yuv422p10le 640 480":  "yuv422p10le bt601 limited",
		"a.ts gray 640 480":          "yuv420p bt601 limited",
		"a.avi yuv420p 1920 1080":    "yuv420p bt601 full",
		"a.gif yuv420p 64 48":        "rgb24  ",
		"a.yuv nv12 1280 720":        "nv12 bt709 limited",
		"a.yuv rgb24 1280 720":       "yuv420p bt709 limited",
		"a.nv12 yuv420p 64 48":       "nv12 bt601 limited",
		"a.rgb yuv420p 64 48":        "rgb24  ",
		"a.gray p010le 64 48":        "gray16le  ",
		"a.raw yuv422p 64 48":        "yuv422p bt601 limited",
		"%d.png yuv420p10le 640 480": "rgb48le  ",
	} {
		var name string
		var offer frame.Info
		buffer.Must(fmt.Sscan(line, &name, &offer.Format, &offer.Width, &offer.Height))
		sink := buffer.Must(video.Create(name, video.SinkOptions{}))
		l, err := sink.Open(t.Context(), offer, nil)
		if got := fmt.Sprintf("%s %s %s", l.Format, l.Colour.Matrix, l.Colour.Range); err != nil || got != want {
			t.Errorf("%s: %s, %v", line, got, err)
		}
		must(t, sink.Close())
	}
	expectFiles(t)
}

func TestEveryCodecWritesItsFrames(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, o := range map[string]video.SinkOptions{
		"av1.mkv": {Codec: "av1", Quality: 40}, "prores.mov": {Codec: "prores"}, "mpeg4.avi": {Codec: "mpeg4"}, "h264.flv": {}, "ffv1.nut": {},
	} {
		must(t, save(t, pattern(t, frame.I420, 32, 32, 3), name, o))
		out := inspect(t, name)[0]
		expect(t, fmt.Sprint(out.Codec, len(out.Times)), strings.TrimSuffix(name, filepath.Ext(name))+"3")
	}
}

func TestARecordingWithGapsPlaysAtTheRightSpeed(t *testing.T) {
	t.Chdir(t.TempDir())
	offer := frame.Info{Layout: frame.Layout{Format: frame.I420, Width: 32, Height: 32}, Rate: frame.Ratio{Num: 25, Den: 1}, Live: true}
	kept := []float64{0, 0.04, 0.2, 0.24, 0.48}
	var filled []float64
	for i := range 13 {
		filled = append(filled, float64(i)*0.04)
	}
	for name, want := range map[string][]float64{"a.mp4": kept, "a.mkv": kept, "a.avi": kept, "a.y4m": filled} {
		sink := buffer.Must(video.Create(name, video.SinkOptions{}))
		l := buffer.Must(sink.Open(t.Context(), offer, nil))
		for _, at := range kept {
			must(t, sink.Write(t.Context(), make([]byte, l.Bytes()), frame.Stamp{Time: 90*time.Hour + time.Duration(at*1e9)}))
		}
		must(t, sink.Close())
		expect(t, inspect(t, name)[0].Times, want, toTheMicrosecond)
	}
}

func TestStampsAreExact(t *testing.T) {
	t.Chdir(t.TempDir())
	ffmpeg(t, picture+"-frames 3 -output_ts_offset 1.001"+quick+"in.mp4")
	source := open(t, "in.mp4", video.SourceOptions{})
	rate := frame.Ratio{Num: 30000, Den: 1001}
	expect(t, source.Info(), frame.Info{
		Name: "in.mp4", Rate: rate, Aspect: frame.Ratio{Num: 1, Den: 1}, Frames: 3,
		Layout: frame.Layout{Format: frame.I420, Width: 96, Height: 64, Colour: frame.Colour{Siting: "left"}},
	})
	_, stamps, err := readAll(t, source)
	must(t, err)
	expect(t, len(stamps), 3)
	for i, stamp := range stamps {
		expect(t, stamp.Time, rate.Times(30+i))
		expect(t, stamp.Duration, rate.Period(), cmp.Comparer(func(a, b time.Duration) bool { return (a - b).Abs() < time.Millisecond }))
	}
}

func TestAFrameAllocatesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	ffmpeg(t, "-f lavfi -i color=s=32x32:d=16 -f lavfi -i sine=d=16:r=8000 -c:a flac"+quick+"in.mkv")
	raw := video.SourceOptions{Layout: frame.Layout{Format: frame.I420, Width: 32, Height: 32}}
	for _, names := range [][2]string{{"in.mkv", "out.mkv"}, {"pattern", "out.yuv"}, {"out.yuv", os.DevNull}} {
		source, sink := open(t, names[0], raw), buffer.Must(video.Create(names[1], video.SinkOptions{}))
		data := make([]byte, buffer.Must(sink.Open(t.Context(), source.Info(), []frame.Source{source})).Bytes())
		step := func() { must(t, sink.Write(t.Context(), data, buffer.Must(source.Read(t.Context(), data)))) }
		for range 100 {
			step()
		}
		if n := testing.AllocsPerRun(299, step); n > 0 {
			t.Errorf("%v: %v allocations for each frame", names, n)
		}
		must(t, sink.Close())
	}
}

func TestNamesAreOnlyNames(t *testing.T) {
	t.Chdir(t.TempDir())
	names := []string{"-y é: 'a b'%d.mp4", "concat:a|b.mkv", "pipe:1.ts"}
	source := pattern(t, frame.I420, 32, 32, 2)
	for _, name := range names {
		must(t, save(t, source, name, video.SinkOptions{}))
		source = open(t, name, video.SourceOptions{})
	}
	expectFiles(t, slices.Sorted(slices.Values(names))...)
	must(t, os.Rename(names[1], "pattern"))
	expect(t, len(pixelsOf(t, open(t, "pattern", video.SourceOptions{}))), 2*32*48)
}
