package samples_test

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/media"
	"github.com/lux/lux/media/frame"
	"github.com/lux/lux/samples/camera"
	"github.com/lux/lux/samples/temporaldenoise"
	"github.com/lux/lux/stream"
)

var (
	smallRGB    = frame.Layout{Format: frame.RGB, Width: 32, Height: 16}
	smallMosaic = frame.Layout{Format: frame.Bayer(media.Pattern{RedX: 1}, 12), Width: 32, Height: 16}
)

// play streams frames, and gives them back as smallRGB.
func play(t *testing.T, c stream.Config, l frame.Layout, frames [][]byte) [][]byte {
	t.Helper()
	out := noisyReel(smallRGB, len(frames))
	c.In, c.Out = []stream.In{stream.From(&reel{layout: l, frames: frames, length: len(frames)})}, []stream.Out{stream.To(out)}
	if _, err := stream.Run(t.Context(), c); err != nil {
		t.Fatal(err)
	}
	return out.frames
}

// deviation is the root mean square of a frame's differences from another.
func deviation(got, want []byte) float64 {
	var squares float64
	for i, v := range got {
		squares += math.Pow(float64(v)-float64(want[i]), 2)
	}
	return math.Sqrt(squares / float64(len(got)))
}

func TestTemporalDenoisingAveragesOnlyWhatIsStill(t *testing.T) {
	const sigma = 0.03 * 255
	// A bright bar, at a place that is not negative, moves over a grey ground.
	scene := func(ground byte, bar int) []byte {
		data := slices.Repeat([]byte{ground}, smallRGB.Bytes())
		for i := range data {
			if bar >= 0 && i/3%smallRGB.Width/4 == bar {
				data[i] = 200
			}
		}
		return data
	}
	still := slices.Repeat([][]byte{scene(100, -1)}, 16)
	clean := slices.Concat(still, [][]byte{scene(100, 1), scene(100, 2), scene(0, -1), scene(255, -1)}, still)
	rng := rand.New(rand.NewPCG(1, 2))
	var noisy [][]byte
	for _, data := range clean {
		data = slices.Clone(data)
		for i, v := range data {
			data[i] = byte(min(max(float64(v)+sigma*rng.NormFloat64()+0.5, 0), 255))
		}
		noisy = append(noisy, data)
	}
	luxtest.Each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		got := play(t, stream.Config{Program: temporaldenoise.New().Program, Options: opts}, smallRGB, noisy)
		if !slices.Equal(got[0], noisy[0]) {
			t.Error("the first frame changed")
		}
		for i := range got {
			limit := 1.1 * sigma // a ghost would be far more
			if i == len(still)-1 || i == len(got)-1 {
				limit = sigma / 2.5
			}
			if d := deviation(got[i], clean[i]); d > limit {
				t.Errorf("frame %d is off by %.1f", i, d)
			}
		}
	})
}

// lit is a mosaic of a grey wall in a light of some colour.
func lit(frames int, red, green, blue uint16) [][]byte {
	var data []byte
	for i := range smallMosaic.Width * smallMosaic.Height {
		data = binary.LittleEndian.AppendUint16(data, []uint16{green, red, blue, green}[i/smallMosaic.Width%2*2+i%2])
	}
	return slices.Repeat([][]byte{data}, frames)
}

func TestTheCameraAdaptsToTheLight(t *testing.T) {
	const grey = 118 // 18% in sRGB
	warm, cold := lit(2, 200, 100, 40), lit(60, 900, 1600, 2400)
	frames := slices.Concat(lit(3, 0, 0, 0), warm, lit(20, 0, 0, 0), warm, lit(20, 4095, 4095, 4095), warm, cold)
	p := camera.New()
	sensor := []lux.Arg{p.White.Bind(4095), p.RedX.Bind(1), p.Balance.Bind(2, 1, 1.5)}
	luxtest.Each(t, luxtest.Compiled, func(t *testing.T, opts lux.Options) {
		got := play(t, stream.Config{Program: p.Unscheduled(), Options: opts, Args: append(sensor, p.AutoExposure.Bind(true), p.AutoBalance.Bind(true))}, smallMosaic, frames)
		// It is right one frame after the light comes, and at once after the black frames and the blown ones, which stay white.
		for i, want := range map[int]byte{4: grey, 24: 0, 25: grey, 46: 255, 47: grey, len(got) - 1: grey} {
			if d := deviation(got[i], slices.Repeat([]byte{want}, smallRGB.Bytes())); d > 1 {
				t.Errorf("frame %d starts %v, which is not %d", i, got[i][:3], want)
			}
		}
		if first, second := got[50][1], got[60][1]; first <= second || second < grey+10 {
			t.Errorf("the change to a brighter light is not gradual: %d, then %d", first, second)
		}
	})
	// Off, as by default, every frame is developed alone. The hand schedule serves a stream too.
	got := play(t, stream.Config{Program: p.Program, Options: luxtest.Options(t, luxtest.CPU), Args: sensor}, smallMosaic, frames)
	if want := slices.Repeat([]byte{88, 43, 32}, smallRGB.Bytes()/3); !slices.Equal(got[3], want) || !slices.Equal(got[48], want) {
		t.Errorf("frames start %v and %v", got[3][:3], got[48][:3])
	}
}
