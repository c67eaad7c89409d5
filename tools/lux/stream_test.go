package main

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/media"
	"github.com/lux/lux/media/frame"
	"github.com/lux/lux/media/video"
	"github.com/lux/lux/stream"
)

// tool runs ffmpeg or ffprobe, which must have no complaint.
func tool(t *testing.T, program, line string) []byte {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), program, strings.Fields("-v error "+line)...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil || stderr.Len() > 0 {
		t.Fatalf("%s %s: %v\n%s", program, line, err, &stderr)
	}
	return out
}

func TestAClipKeepsItsShapeAndSound(t *testing.T) {
	t.Chdir(t.TempDir())
	tool(t, "ffmpeg", "-f lavfi -i testsrc2=s=96x64:r=24000/1001:d=0.5 -f lavfi -i sine=d=0.5 -pix_fmt yuv420p in.mp4")
	if r := succeed(t, strings.Fields("stream unsharp -i in.mp4 -o out.mp4")...); !strings.Contains(r.stderr, ": 12 frames, 0 dropped") {
		t.Errorf("%+v", r)
	}
	const facts = "-of csv -show_entries stream=codec_name,width,height,pix_fmt,color_space,r_frame_rate,start_time,duration,nb_frames "
	if got, want := tool(t, "ffprobe", facts+"out.mp4"), tool(t, "ffprobe", facts+"in.mp4"); !bytes.Equal(got, want) {
		t.Errorf("%s came out as\n%s", want, got)
	}
	if !bytes.Equal(tool(t, "ffmpeg", "-i out.mp4 -vn -f s16le -"), tool(t, "ffmpeg", "-i in.mp4 -vn -f s16le -")) {
		t.Error("the sound differs")
	}
}

func TestFlatColourLooksTheSameInEveryOutput(t *testing.T) {
	t.Chdir(t.TempDir())
	tool(t, "ffmpeg", "-f lavfi -i color=0xc03060:s=32x32:d=0.08,format=rgb24 -vf scale=out_color_matrix=bt709,format=yuv420p -colorspace bt709 -qp 0 in.mp4")
	for _, name := range []string{"out.avi", "out.y4m", "out.gif", "out.webm --out-matrix bt2020 --out-range full"} {
		succeed(t, strings.Fields("stream iir_blur --target eval -i in.mp4 -o "+name)...)
		got := tool(t, "ffmpeg", "-i "+strings.Fields(name)[0]+" -sws_flags accurate_rnd+full_chroma_int -pix_fmt rgb24 -f rawvideo -")[:3]
		for i, want := range []int{0xc0, 0x30, 0x60} {
			if d := int(got[i]) - want; d*d > 9 {
				t.Errorf("%s shows %x", name, got)
			}
		}
	}
}

func TestAnIdentityOnThePlanesChangesNoSampleOfAClip(t *testing.T) {
	t.Chdir(t.TempDir())
	tool(t, "ffmpeg", "-f lavfi -i testsrc=s=49x33:d=0.2,format=yuv420p10le,noise=alls=60 -pix_fmt yuv420p10le -c:v ffv1 in.mkv")
	x, y := lux.NewVar("x"), lux.NewVar("y")
	var inputs []lux.Any
	var outputs []lux.Output
	for _, name := range []string{"y", "cb", "cr"} {
		in := lux.NewInput[uint16](name, 2)
		inputs, outputs = append(inputs, in), append(outputs, lux.Define("same_"+name, lux.Vars{x, y}, in.At(x, y)).SizedLike(in))
	}
	if _, err := stream.Run(t.Context(), stream.Config{
		Program: lux.Program{Outputs: outputs}, Options: lux.Options{Target: "cpu"},
		In:  []stream.In{stream.From(buffer.Must(video.Open(t.Context(), "in.mkv", video.SourceOptions{})), inputs...)},
		Out: []stream.Out{stream.To(buffer.Must(video.Create("out.mkv", video.SinkOptions{Lossless: true})), outputs...)},
	}); err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(tool(t, "ffmpeg", "-i out.mkv -f rawvideo -"), tool(t, "ffmpeg", "-i in.mkv -f rawvideo -")) {
		t.Error("the samples differ")
	}
}

func TestADumpStreamsAsItRuns(t *testing.T) {
	t.Chdir(t.TempDir())
	source := buffer.Must(video.Pattern(video.SourceOptions{Layout: frame.Layout{Format: "gbrg9", Width: 32, Height: 24}}))
	dump := make([]byte, source.Info().Bytes())
	buffer.Must(source.Read(t.Context(), dump))
	for i := range len(dump) / 2 { // 8 bits in two bytes
		dump[2*i], dump[2*i+1] = dump[2*i]>>1|dump[2*i+1]<<7, 0
	}
	if err := os.WriteFile("in.raw", dump, 0o666); err != nil {
		t.Fatal(err)
	}
	const options = " --raw 32x24:GBRG:8 --target cpu --set exposure=-0.5"
	succeed(t, strings.Fields("run camera in.raw -o run.png"+options)...)
	succeed(t, strings.Fields("stream camera -i in.raw -o stream.png"+options)...)
	read := func(name string) []byte {
		return buffer.Must(buffer.Must(media.Read(name, media.Options{})).Buffer.Bytes())
	}
	got, want := read("stream.png"), read("run.png")
	for i := range max(len(got), len(want)) {
		if d := int(got[i]) - int(want[i]); d*d > 1 {
			t.Fatalf("sample %d is %d, not %d", i, got[i], want[i])
		}
	}
}
