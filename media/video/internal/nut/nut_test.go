package nut

import (
	"bytes"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

var header = Header{
	Streams: []Stream{
		{Video, "I420", TimeBase{1001, 30000}, []byte{}, []int64{64, 48, 4, 3, 0}},
		{Audio, "\xff\x00\x00\x00", TimeBase{1, 48000}, bytes.Repeat([]byte{7}, 5000), []int64{48000, 1, 2}},
	},
	Infos: []Info{{Chapter: 1, Start: time.Second, Length: time.Minute, Tags: [][2]string{{"title", "Début"}}}},
}

var packets = []Packet{{Size: 4608}, {Stream: 1, PTS: 1 << 40, Size: 3, SkipStart: 312}, {Stream: 1, PTS: 127, SkipEnd: 9}, {PTS: 128, Size: 1}}

func sample(t testing.TB) []byte {
	var out bytes.Buffer
	w := NewWriter(&out, header)
	for i, p := range packets {
		if err := w.Write(p, bytes.Repeat([]byte{'N' + byte(i)}, p.Size)); err != nil {
			t.Fatal(err)
		}
	}
	return out.Bytes()
}

func readAll(data []byte) (h Header, list []Packet, err error) {
	r, err := NewReader(bytes.NewReader(data))
	if err != nil {
		return h, nil, err
	}
	for {
		p, err := r.Next()
		if err == nil && p.Size <= len(data) {
			err = r.Data(make([]byte, p.Size))
		}
		if err != nil {
			return r.Header, list, err
		}
		list = append(list, p)
	}
}

func TestWhatIsWrittenIsRead(t *testing.T) {
	data := sample(t)
	h, list, err := readAll(data)
	if diff := cmp.Diff(header, h) + cmp.Diff(packets, list); diff != "" || !errors.Is(err, io.EOF) {
		t.Errorf("%v\n%s", err, diff)
	}
	if _, _, err := readAll(data[:len(data)-1]); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("a short packet gave %v", err)
	}
}

func TestTicksSurviveBeingTimes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 10_000 {
		base, ticks := TimeBase{1 + random.Int64N(1001), 1 + random.Int64N(1e9)}, random.Int64N(2e6)-1e6
		if back := base.Ticks(base.Time(ticks)); back != ticks {
			t.Fatalf("%d ticks of %v came back as %d", ticks, base, back)
		}
	}
	if got := (TimeBase{1000, 1}).Time(math.MaxInt64); got != math.MaxInt64 {
		t.Errorf("an overflow gave %v", got)
	}
}

func FuzzReader(f *testing.F) {
	whole, random := sample(f), rand.New(rand.NewPCG(3, 4))
	for range 200 {
		data := bytes.Clone(whole)
		data[random.IntN(120)], data[5100+random.IntN(130)] = byte(random.Uint32()), byte(random.Uint32())
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		h, list, _ := readAll(data)
		for _, p := range list {
			if p.Stream < 0 || p.Stream >= len(h.Streams) || p.Size < 0 {
				t.Fatalf("%+v is in none of %d streams", p, len(h.Streams))
			}
		}
	})
}
