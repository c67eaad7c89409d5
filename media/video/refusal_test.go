package video_test

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"testing"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/media/frame"
	"github.com/lux/lux/media/video"
)

func TestWhatIsNoVideoIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	ffmpeg(t, picture+tone+"-map 0"+quick+"whole.mp4 -map 1 song.mp3")
	put(t, "no-index.mp4", content("whole.mp4")[:5000])
	put(t, "empty.mp4", nil)
	put(t, "frames.yuv", make([]byte, 600))
	for name, cause := range map[string]string{
		"missing.mp4": "no such file", "empty.mp4": "it is empty", "song.mp3": "it has no video", "no-index.mp4": "damaged or cut short",
		".": "it is a folder", "frames.yuv": "give both their size and their format", "%04d.png": "0001.png", "concat:whole.mp4|whole.mp4": "no such file",
	} {
		_, err := video.Open(t.Context(), name, video.SourceOptions{})
		expectError(t, err, "cannot read "+name, cause)
	}
	for text, cause := range map[string]string{"": "it is empty", "hello, world": "not a video"} {
		_, err := video.Open(t.Context(), "-", video.SourceOptions{Stdin: bytes.NewBufferString(text)})
		expectError(t, err, "standard input", cause)
	}
}

func TestOnlyVideoNeedsFFmpeg(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("PATH", t.TempDir())
	put(t, "in.mp4", []byte("anything"))
	_, reading := video.Open(t.Context(), "in.mp4", video.SourceOptions{})
	_, writing := video.Create("out.mp4", video.SinkOptions{})
	_, listing := video.Cameras(t.Context())
	for _, err := range []error{reading, writing, listing} {
		if expectError(t, err, "not on the PATH", "install ffmpeg"); !errors.Is(err, video.ErrNoFFmpeg) {
			t.Error(err)
		}
	}
	for _, name := range []string{"out.raw", "%d.png"} {
		must(t, save(t, pattern(t, frame.RGB, 8, 8, 1), name, video.SinkOptions{}))
	}
}

func TestAClipThatIsCutShortKeepsItsGoodFrames(t *testing.T) {
	t.Chdir(t.TempDir())
	ffmpeg(t, picture+"-movflags faststart"+quick+"in.mp4"+quick+"in.mkv -c:v mjpeg in.avi -frames 29 in.y4m")
	for _, name := range []string{"in.mp4", "in.mkv", "in.avi", "in.y4m"} {
		put(t, name, content(name)[:len(content(name))*3/5])
		expectError(t, save(t, open(t, name, video.SourceOptions{}), "out.mp4", video.SinkOptions{}), "cannot read "+name, "damaged or cut short")
		if n := len(inspect(t, "out.mp4")[0].Times); n < 10 || n > 20 {
			t.Errorf("%s: %d frames were kept", name, n)
		}
	}
}

func TestABroadcastMayStartBetweenKeyFrames(t *testing.T) {
	t.Chdir(t.TempDir())
	ffmpeg(t, picture+"-c:v libx264 -g 10"+quick+"h264.ts -g 10 mpeg2.ts")
	for _, name := range []string{"h264.ts", "mpeg2.ts"} {
		const packet = 188
		put(t, name, content(name)[len(content(name))/5/packet*packet:])
		expect(t, len(pixelsOf(t, open(t, name, video.SourceOptions{})))/(96*96), 20)
	}
}

func TestAChangeOfResolutionEndsTheFrames(t *testing.T) {
	t.Chdir(t.TempDir())
	ffmpeg(t, picture+"-c:v libx264"+quick+"wide.ts -c:v libx264 -vf transpose"+quick+"tall.ts")
	put(t, "twice.ts", slices.Concat(content("wide.ts"), content("wide.ts")))
	put(t, "both.ts", slices.Concat(content("wide.ts"), content("tall.ts")))
	_, stamps, err := readAll(t, open(t, "both.ts", video.SourceOptions{}))
	expectError(t, err, "resolution changes from 96x64 after 30 frames")
	expect(t, len(stamps), 30)

	_, stamps, err = readAll(t, open(t, "twice.ts", video.SourceOptions{})) // whose clock jumps back
	if err != nil || len(stamps) != 60 || (stamps[59].Time-stamps[0].Time).Seconds() < 1.9 {
		t.Errorf("joined clips gave %v, %v", stamps, err)
	}
}

func TestAnOutputNeverReplacesAnInput(t *testing.T) {
	t.Chdir(t.TempDir())
	small := video.SourceOptions{Layout: frame.Layout{Format: frame.RGB, Width: 16, Height: 16}}
	for _, name := range []string{"in.mkv", "in.raw", "in%d.png"} {
		must(t, save(t, pattern(t, frame.RGB, 16, 16, 2), name, video.SinkOptions{}))
	}
	must(t, errors.Join(os.Symlink("in.mkv", "soft.mp4"), os.Link("in.mkv", "hard.raw"), os.Link("in2.png", "out7.png")))
	clip, file := open(t, "in.mkv", video.SourceOptions{Frames: 1, Live: true}), buffer.Must(os.OpenFile("in.raw", os.O_RDWR, 0))
	defer file.Close()
	redirected := small
	redirected.Stdin = file
	for name, source := range map[string]frame.Source{
		"./in.mkv": clip, "soft.mp4": clip, "hard.raw": clip, "in.raw": open(t, "-", redirected), "-": open(t, "in.raw", small),
		"out%d.png": open(t, "in%d.png", video.SourceOptions{}), "in1.png": pattern(t, frame.RGB, 16, 16, 1),
	} {
		expectError(t, save(t, source, name, video.SinkOptions{Stdout: file, Spare: []string{"in1.png"}}), "it would replace the input")
	}
}

func TestAnEarlyFailureLeavesAnOutputAsItWas(t *testing.T) {
	t.Chdir(t.TempDir())
	old := []byte("a holiday")
	for _, name := range []string{"old.mp4", "old.raw", "old.webm"} {
		put(t, name, old)
	}
	for cause, o := range map[string]video.SinkOptions{
		"no codec \"h263x\"": {Codec: "h263x"}, "from 1, the best, to 51": {Quality: 52}, "cannot be lossless": {Codec: "mjpeg", Lossless: true},
		"takes the formats": {Format: frame.NV12}, "a side is odd": {Format: frame.I420}, "only raw frames": {Stride: 64},
		"extension .doc is not supported": {Container: "doc"}, "no colour matrix": {Matrix: "bt1"},
	} {
		expectError(t, save(t, pattern(t, frame.I420, 33, 32, 2), "old.mp4", o), "cannot write old.mp4", cause)
	}
	expectError(t, save(t, pattern(t, frame.I420, 32, 32, 2), "old.webm", video.SinkOptions{Codec: "h264"}), "cannot write old.webm", "supported for WebM")
	expectError(t, save(t, pattern(t, frame.I420, 32, 32, 2), "old.mp4", video.SinkOptions{Codec: "prores"}), "cannot write old.mp4", "prores")
	expectError(t, save(t, pattern(t, frame.I420, 32, 32, 2), "missing/new.mp4", video.SinkOptions{}), "the folder missing does not exist")
	for _, name := range []string{"old.mp4", "old.raw"} {
		empty := open(t, "-", video.SourceOptions{Layout: frame.Layout{Format: frame.I420, Width: 32, Height: 32}, Stdin: new(bytes.Buffer)})
		expectError(t, save(t, empty, name, video.SinkOptions{}), "it is empty")
	}
	expectFiles(t, "old.mp4", "old.raw", "old.webm")
	expectBytes(t, slices.Concat(content("old.mp4"), content("old.raw"), content("old.webm")), bytes.Repeat(old, 3))
}

func TestAClosedPipeIsAnError(t *testing.T) {
	for _, container := range []string{"raw", "mkv"} {
		r, w, err := os.Pipe()
		must(t, errors.Join(err, r.Close()))
		err = save(t, pattern(t, frame.I420, 64, 64, 0), "-", video.SinkOptions{Stdout: w, Container: container})
		expectError(t, err, "cannot write standard output", "roken pipe")
		must(t, w.Close())
	}
}
