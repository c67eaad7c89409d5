package video_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lux/lux/media/frame"
	"github.com/lux/lux/media/video"
)

func entries(t *testing.T, name, which string) string {
	t.Helper()
	return strings.Join(strings.Fields(string(run(t, "ffprobe", "-of", "default=nw=1:nk=1", "-show_entries", which, name))), " ")
}

func TestAFileKeepsItsDateAndTags(t *testing.T) {
	t.Chdir(t.TempDir())
	const date = "2020-01-02T03:04:05.000000Z"
	ffmpeg(t, picture+"-t 0.2 -metadata creation_time="+date+" -metadata com.apple.quicktime.model=Pear -movflags use_metadata_tags "+
		"-metadata:s:v language=ita -timecode 01:02:03;04"+quick+"in.mov")
	for _, name := range []string{"out.mov", "out.mkv"} {
		convert(t, "in.mov", name)
		for which, want := range map[string]string{"format_tags=creation_time": date, "format_tags=com.apple.quicktime.model": "Pear", "stream_tags=language": "ita"} {
			if got := entries(t, name, which); !strings.HasPrefix(got, want) {
				t.Errorf("%s of %s is %q", which, name, got)
			}
		}
	}
	expect(t, entries(t, "out.mov", "stream_tags=timecode"), entries(t, "in.mov", "stream_tags=timecode"))
}

func TestSubtitlesGoAsFarAsTheFrames(t *testing.T) {
	t.Chdir(t.TempDir())
	const early, late = "1\n00:00:00,100 --> 00:00:00,300\nhello\n\n", "2\n00:00:00,700 --> 00:00:00,900\nagain\n\n"
	put(t, "in.srt", []byte(early+late))
	ffmpeg(t, picture+"-i in.srt -c:s mov_text"+quick+"in.mp4 -c:s srt"+quick+"in.mkv")
	for _, c := range []struct {
		from, to string
		frames   int
		want     string
	}{{"in.mp4", "out.mkv", 0, early + late}, {"in.mkv", "out.mp4", 0, early + late}, {"in.mkv", "out.webm", 15, early}, {"in.mp4", "out.mov", 15, early}} {
		must(t, save(t, open(t, c.from, video.SourceOptions{Frames: c.frames}), c.to, video.SinkOptions{}))
		expect(t, string(ffmpeg(t, "-i "+c.to+" -c:s text -f srt -")), c.want)
	}
}

func TestInterlacedFramesStaySo(t *testing.T) {
	t.Chdir(t.TempDir())
	ffmpeg(t, picture+"-t 0.1 -vf setfield=tff -flags +ildct top.ts -t 0.1 -vf setfield=bff -flags +ildct bottom.ts")
	for name, want := range map[string]string{"top.ts": "1 1", "bottom.ts": "1 0"} {
		convert(t, name, "out.mp4")
		expect(t, entries(t, "out.mp4", "frame=interlaced_frame,top_field_first"), strings.Join([]string{want, want, want}, " "))
	}
}

func TestAVideoWithNoContainerTakesARate(t *testing.T) {
	t.Chdir(t.TempDir())
	ffmpeg(t, picture+"-frames 6 in.h264 -frames 6 in.mjpeg")
	rate := frame.Ratio{Num: 50, Den: 1}
	for _, name := range []string{"-", "in.mjpeg"} {
		source := open(t, name, video.SourceOptions{Rate: rate, Stdin: bytes.NewReader(content("in.h264"))})
		_, stamps, err := readAll(t, source)
		must(t, err)
		expect(t, source.Info().Rate, rate)
		expect(t, len(stamps), 6)
		expect(t, stamps[5].Time, 100*time.Millisecond)
	}
}

func TestY4MHoldsAFrameUntilTheNext(t *testing.T) {
	t.Chdir(t.TempDir())
	ffmpeg(t, picture+"-t 0.3 -vf select='not(between(n,3,5))' -fps_mode vfr -pix_fmt yuv420p"+quick+"in.mp4")
	convert(t, "in.mp4", "out.y4m")
	f := slices.Collect(slices.Chunk(ffmpeg(t, "-i in.mp4 -fps_mode passthrough -f rawvideo -"), 96*96))
	expectBytes(t, ffmpeg(t, "-i out.y4m -f rawvideo -"), slices.Concat(slices.Concat(f[:3], f[2:3], f[2:3], f[2:])...))
}
