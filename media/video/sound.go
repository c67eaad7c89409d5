package video

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/lux/lux/media/video/internal/nut"
)

// Sound goes the way of the frames, from the decoder's pipe through a queue to the encoder's. So any source
// is read once, and a recording that stops early has the sound of its frames and no more.

// A track is one of a source's sounds, in the codec in which it crosses the pipes.
type track struct {
	probedStream
	end time.Duration // 0 if it is not known
}

// portable are the codecs whose packets can be copied with no more than NUT says of them. Others are decoded.
var portable = strings.Fields("aac ac3 eac3 mp2 mp3 opus vorbis flac alac dts pcm_u8 pcm_s16le pcm_s16be pcm_s24le pcm_s24be pcm_s32le pcm_f32le")

// A soundtrack hands a decoder's sound to the encoders that listen.
type soundtrack struct {
	tracks  []track
	decoded []bool
	header  nut.Header
	scratch []byte

	mutex     sync.Mutex
	queues    []*soundQueue
	lastFrame time.Duration
	complete  bool
}

func (s *soundtrack) choose(p *probe) {
	for _, stream := range p.Streams {
		if stream.Type != "audio" || stream.Codec == "" || stream.Channels == 0 { // such as one that is announced but never sent
			continue
		}
		t, decoded := track{stream, p.end(stream)}, !slices.Contains(portable, stream.Codec)
		if decoded {
			t.Codec = "pcm_s24le"
		}
		s.tracks, s.decoded = append(s.tracks, t), append(s.decoded, decoded)
	}
}

func (s *soundtrack) decoderArgs() (args []string) {
	for i, t := range s.tracks {
		codec := "copy"
		if s.decoded[i] {
			codec = t.Codec
		}
		args = append(args, "-map", fmt.Sprint("0:", t.Index), "-c:a:"+strconv.Itoa(i), codec)
		if t.Codec == "alac" { // NUT has no name for it; the encoder is told every track's codec
			args = append(args, "-tag:a:"+strconv.Itoa(i), "alac")
		}
	}
	return args
}

func (s *soundtrack) setHeader(h nut.Header) error {
	if s.header = h; len(h.Streams) != 1+len(s.tracks) {
		return nut.ErrDamaged
	}
	return nil
}

// hasBareAAC reports whether a track is described only by its packets, which is too late for a header that cannot be rewritten.
func (s *soundtrack) hasBareAAC() bool {
	for i, t := range s.tracks {
		if t.Codec == aac && len(s.header.Streams[i+1].Setup) == 0 {
			return true
		}
	}
	return false
}

// listen must come before the first frame is read.
func (s *soundtrack) listen() *soundQueue {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	q := &soundQueue{from: s}
	s.queues = append(s.queues, q)
	return q
}

func (s *soundtrack) pass(p nut.Packet, from *nut.Reader) error {
	s.scratch = slices.Grow(s.scratch[:0], p.Size)[:p.Size]
	if err := from.Data(s.scratch); err != nil {
		return err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, q := range s.queues {
		q.arriving.packets, q.arriving.data = append(q.arriving.packets, p), append(q.arriving.data, s.scratch...)
	}
	return nil
}

// reach notes the time of the latest frame, and end that it was the last.
func (s *soundtrack) reach(frame time.Duration) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.lastFrame = frame
}

func (s *soundtrack) end() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.complete = true
}

// endsWith reports whether the source ended with the frame at that time.
func (s *soundtrack) endsWith(frame time.Duration) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.complete && s.lastFrame == frame
}

type soundBatch struct {
	packets []nut.Packet
	data    []byte
}

// A soundQueue holds the packets that an encoder has yet to write.
type soundQueue struct {
	from     *soundtrack
	arriving soundBatch // under from's mutex
	leaving  soundBatch
	later    soundBatch
}

// drain gives out the packets that start before a time. It stops at an error.
func (q *soundQueue) drain(until time.Duration, write func(nut.Packet, []byte) error) error {
	q.from.mutex.Lock()
	q.leaving.packets, q.leaving.data = append(q.leaving.packets, q.arriving.packets...), append(q.leaving.data, q.arriving.data...)
	q.arriving = soundBatch{q.arriving.packets[:0], q.arriving.data[:0]}
	q.from.mutex.Unlock()

	data := q.leaving.data
	q.later = soundBatch{q.later.packets[:0], q.later.data[:0]}
	for _, p := range q.leaving.packets {
		base := q.from.header.Streams[p.Stream].TimeBase
		if base.Time(p.PTS)-bias >= until {
			q.later.packets, q.later.data = append(q.later.packets, p), append(q.later.data, data[:p.Size]...)
		} else if err := write(p, data[:p.Size]); err != nil {
			return err
		}
		data = data[p.Size:]
	}
	q.leaving, q.later = q.later, q.leaving
	return nil
}

// leave stops the queue from filling.
func (q *soundQueue) leave() {
	q.from.mutex.Lock()
	defer q.from.mutex.Unlock()
	q.from.queues = slices.DeleteFunc(q.from.queues, func(other *soundQueue) bool { return other == q })
}
